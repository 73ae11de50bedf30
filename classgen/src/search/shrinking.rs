//! The finds that are yet to be shrunk. Their statements are taken out one at a time, the largest
//! first, and each stays out if the run still shows all the features that the find is kept for.

use std::collections::VecDeque;

use super::corpus::{Corpus, EntryId};
use crate::full::mutators::shrinking_step;
use crate::input::TreeInput;

/// The most runs that one find gets. The statements that are left by then are small.
const MAX_RUNS: usize = 6;

#[derive(Default)]
pub(super) struct Queue(VecDeque<Find>);

struct Find {
    entry: EntryId,
    /// How many of its largest statements have proved necessary.
    needed: usize,
    runs: usize,
}

pub(super) enum Step {
    /// Run this smaller form of the first find, and tell [`Queue::accept`] if it will do.
    Try(EntryId, TreeInput),
    /// This find is as small as it will get, and has left the queue.
    Done(EntryId),
}

impl Queue {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn push(&mut self, entry: EntryId) {
        self.0.push_back(Find {
            entry,
            needed: 0,
            runs: 0,
        });
    }

    /// Moves a waiting find to second place, behind the one being shrunk. Until it is shrunk,
    /// mutations are wasted on its needless parts.
    pub(super) fn hurry(&mut self, entry: EntryId) {
        if let Some(position) = self
            .0
            .iter()
            .position(|find| find.entry == entry)
            .filter(|&it| it > 1)
        {
            let find = self.0.remove(position).expect("it was just found");
            self.0.insert(1, find);
        }
    }

    pub(super) fn next_step(&mut self, corpus: &Corpus) -> Option<Step> {
        let find = self.0.front_mut()?;
        let best = TreeInput::decode(corpus.bytes(find.entry));
        let size = best.sketch.size();
        while find.runs < MAX_RUNS
            && let Some(candidate) = shrinking_step(&best, find.needed)
        {
            find.needed += 1;
            // Without most of its code, a program will not do the same.
            if (size / 4..size).contains(&candidate.sketch.size()) {
                find.runs += 1;
                return Some(Step::Try(find.entry, candidate));
            }
        }
        self.0.pop_front().map(|find| Step::Done(find.entry))
    }

    /// Takes note that the latest candidate has replaced its find.
    pub(super) fn accept(&mut self) {
        self.0
            .front_mut()
            .expect("a candidate was proposed for it")
            .needed -= 1;
    }
}
