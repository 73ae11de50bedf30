//! Reduces class files against a predicate. It knows nothing of generators or VMs.
//!
//! It is a greedy search. A *step* proposes a changed program: a method without a statement, a branch
//! decided one way, a constant in place of an expression. The proposal becomes the new best if three
//! things hold, which are checked from the cheapest to the dearest:
//!
//! 1. It weighs less than the best (`weight`). So the search ends, even though some steps add code.
//! 2. It is new, and passes the verifier once its stack maps have been computed again. So a step need
//!    not know whether it is legal, and no VM is run on a class that it would refuse. It also passes
//!    no more arguments outside their types than before (`narrow`).
//! 3. The predicate holds. No step has to keep the program's meaning, since only the failure matters.
//!
//! The steps are in [`STAGES`], the coarse ones first. After any success the search starts again from
//! the first stage, and it ends when a whole round finds nothing. To add a step, write a [`Rule`] for
//! one instruction or a [`Reducer`] for the whole program, and give it a row there.

mod body;
mod branches;
mod calls;
mod hierarchy;
mod loops;
mod members;
mod meter;
mod narrow;
mod ranges;
mod values;
mod weight;

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use jitfuzz_classfile::{ClassFile, verify};

use crate::model::{Error, Testcase};

use body::{Body, Edit, MethodAt};
use hierarchy::look_up;
pub(super) use meter::Metered;
use narrow::wide_arguments;
use weight::weight;

/// Whether a candidate still shows the failure.
pub(crate) type Holds<'a> = &'a mut dyn FnMut(&Testcase) -> Result<bool, Error>;

/// The edits to try at one instruction, the boldest first.
type Rule = fn(&Body, usize) -> Vec<Edit>;

type Reducer = fn(&mut Search<'_>) -> Result<(), Error>;

/// A stage runs when those before it can do no more, so that the costly ones meet a small program.
const STAGES: [&[Reducer]; 3] = [
    &[
        members::drop_attributes,
        |search| search.each_method(ranges::empty_body),
        members::drop_unused,
        |search| search.each_method(ranges::delete_statements),
        |search| search.sweep(branches::decide),
        |search| search.each_method(branches::drop_handlers),
    ],
    &[
        |search| search.sweep(values::simplify_expression),
        |search| search.sweep(ranges::return_early),
        |search| search.sweep(values::forward_store),
        |search| search.sweep(ranges::delete_window),
        members::drop_each,
        calls::drop_parameters,
        calls::inline,
    ],
    &[
        |search| search.sweep(loops::keep_one_trip),
        |search| search.sweep(values::reuse_value),
        |search| search.sweep(values::shrink_constant),
    ],
];

/// Replaces `best` by ever smaller programs for which the predicate holds. After an error it is the best so far.
pub(crate) fn reduce_classes(best: &mut Testcase, holds: Holds<'_>) -> Result<(), Error> {
    let mut search = Search::new(best, holds);
    let mut stage = 0;
    while let Some(reducers) = STAGES.get(stage) {
        let before = search.weight;
        reducers
            .iter()
            .try_for_each(|reducer| reducer(&mut search))?;
        stage = if search.weight < before { 0 } else { stage + 1 };
    }
    Ok(())
}

/// Only shrinks the constants. That is a late stage, but in a program that runs long it makes every other run quicker.
pub(crate) fn shrink_constants(best: &mut Testcase, holds: Holds<'_>) -> Result<(), Error> {
    Search::new(best, holds).sweep(values::shrink_constant)
}

struct Search<'a> {
    best: &'a mut Testcase,
    weight: usize,
    holds: Holds<'a>,
    /// The hashes of the programs that the predicate has seen.
    tried: HashSet<u64>,
}

impl<'a> Search<'a> {
    fn new(best: &'a mut Testcase, holds: Holds<'a>) -> Self {
        Self {
            weight: weight(best),
            best,
            holds,
            tried: HashSet::new(),
        }
    }

    /// Takes a candidate as the best, if it is better. Its unused constants are dropped first.
    fn attempt(&mut self, candidate: Option<Testcase>) -> Result<bool, Error> {
        let Some(mut candidate) = candidate else {
            return Ok(false);
        };
        let weight = weight(&candidate);
        if weight >= self.weight
            || !self.is_new_and_valid(&mut candidate)
            || !(self.holds)(&candidate)?
        {
            return Ok(false);
        }
        (*self.best, self.weight) = (candidate, weight);
        Ok(true)
    }

    fn is_new_and_valid(&mut self, candidate: &mut Testcase) -> bool {
        let is_changed =
            |class: &Arc<_>| !self.best.classes.iter().any(|old| Arc::ptr_eq(old, class));
        let mut hasher = DefaultHasher::new();
        for class in &mut candidate.classes {
            let is_compact = !is_changed(class) || Arc::make_mut(class).compact_pool().is_ok();
            let (true, Ok(bytes)) = (is_compact, class.to_bytes()) else {
                return false;
            };
            bytes.hash(&mut hasher);
        }
        let widens = |position: usize, class: &Arc<ClassFile>| {
            let count = wide_arguments(candidate, position);
            let old = self
                .best
                .classes
                .iter()
                .position(|it| it.name == class.name);
            count > 0 && old.is_none_or(|old| count > wide_arguments(self.best, old))
        };
        let classes = candidate.classes.iter().enumerate();
        let mut changed = classes.filter(|(_, class)| is_changed(class));
        self.tried.insert(hasher.finish())
            && changed.all(|(position, class)| {
                verify(class, &mut |name: &str| Some(look_up(candidate, name))).is_ok()
                    && !widens(position, class)
            })
    }

    /// Tries a candidate in which one body has changed. After a success that body is read anew.
    fn replace(&mut self, body: &mut Body, candidate: Option<Testcase>) -> Result<bool, Error> {
        let is_better = self.attempt(candidate)?;
        if is_better {
            *body = Body::of(self.best, body.at).expect("its frames have just been computed");
        }
        Ok(is_better)
    }

    /// Tries edits until one succeeds.
    fn first_of(
        &mut self,
        body: &mut Body,
        edits: impl IntoIterator<Item = Edit>,
    ) -> Result<bool, Error> {
        for edit in edits {
            if self.replace(body, body.edited(self.best, edit))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn methods(&self) -> Vec<MethodAt> {
        let classes = self.best.classes.iter().enumerate();
        classes
            .flat_map(|(class, it)| {
                (0..it.methods.len())
                    .rev()
                    .map(move |method| MethodAt { class, method })
            })
            .collect()
    }

    fn each_method(
        &mut self,
        mut reduce: impl FnMut(&mut Self, &mut Body) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.methods().into_iter().try_for_each(|at| {
            Body::of(self.best, at).map_or(Ok(()), |mut it| reduce(self, &mut it))
        })
    }

    /// Applies a rule to each instruction from the last, so that a use goes before what it uses.
    fn sweep(&mut self, rule: Rule) -> Result<(), Error> {
        self.each_method(|search, body| {
            let mut next = body.len();
            while let Some(at) = next.checked_sub(1) {
                let (edits, before) = (rule(body, at), body.len());
                // After a success, what now ends at the same place gets a turn too.
                next = if search.first_of(body, edits)? {
                    (next + body.len()).saturating_sub(before)
                } else {
                    at
                };
                next = next.min(body.len());
            }
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests;
