//! Where the engine's programs come from. Each job has a [`Source`] of its own, and those of one command share state.
//!
//! | source | its programs |
//! |---|---|
//! | [`Listed`] | Seeds, or [stored inputs](files), in order |
//! | [`Searching`] | Those of a guided search among generated programs or among [variants] of the user's tests |

mod blocks;
pub(super) mod files;
mod searching;
mod variants;

use std::collections::VecDeque;
use std::sync::Mutex;

use jitfuzz_classgen::Cost;

use super::engine::{Engine, Job, Judged};
use crate::model::Error;
use crate::process::lock;
use crate::report::Origin;
pub use searching::SearchOptions;
pub(super) use searching::{Searching, SharedSearch};

pub(super) trait Source {
    /// The next program, if there is one. It may use the job's VMs to make it.
    fn propose(&mut self, job: &mut Job, engine: &Engine) -> Result<Option<Proposal>, Error>;

    /// Where the error of the latest proposal belongs, if results are consumed in order.
    fn position(&self) -> Option<usize> {
        None
    }

    /// Keeps a program that has failed, before the time is spent on its triage.
    fn save(&mut self, _origin: &Origin) -> Result<(), Error> {
        Ok(())
    }

    /// Takes note of what became of a program, given its tables of counters. It says whether the program belongs in a
    /// corpus.
    fn learn(
        &mut self,
        _judged: &mut Judged,
        _tables: &[&[u8]],
        _cost: Cost,
    ) -> Result<bool, Error> {
        Ok(false)
    }
}

pub(super) struct Proposal {
    pub(super) origin: Origin,
    /// Whether one quick run comes first, and settles it if that agrees.
    pub(super) is_screened: bool,
    /// Its place among all, if results are consumed in order.
    pub(super) position: Option<usize>,
}

impl Proposal {
    /// One of a search, whose results come in any order.
    pub(super) fn unordered(origin: Origin, is_screened: bool) -> Self {
        Self {
            origin,
            is_screened,
            position: None,
        }
    }
}

/// Programs from a list of batches. One job takes a whole batch.
pub(super) struct Listed<'l, I> {
    /// The batches that are left, and how many programs the others had.
    list: &'l Mutex<(I, usize)>,
    batch: VecDeque<Result<Origin, Error>>,
    /// That of the next program of the batch.
    next: usize,
}

impl<'l, I> Listed<'l, I> {
    pub(super) fn of(list: &'l Mutex<(I, usize)>) -> Self {
        Self {
            list,
            batch: VecDeque::new(),
            next: 0,
        }
    }
}

impl<I: Iterator<Item = Result<Vec<Origin>, Error>>> Source for Listed<'_, I> {
    fn propose(&mut self, _: &mut Job, _: &Engine) -> Result<Option<Proposal>, Error> {
        if self.batch.is_empty() {
            let (batches, taken) = &mut *lock(self.list);
            self.batch = match batches.next() {
                Some(Ok(batch)) => batch.into_iter().map(Ok).collect(),
                Some(Err(error)) => [Err(error)].into(),
                None => return Ok(None),
            };
            self.next = *taken;
            *taken += self.batch.len();
        }
        self.next += 1;
        let origin = self.batch.pop_front().transpose()?;
        Ok(origin.map(|origin| Proposal {
            origin,
            is_screened: false,
            position: self.position(),
        }))
    }

    fn position(&self) -> Option<usize> {
        self.next.checked_sub(1)
    }
}
