//! From the failures of one program to its bugs. One bug fails many modes, and one mode may have two bugs.
//!
//! Two failures are one bug only if what cures the first cures the second. And if a mode still fails once its blame is
//! switched off, what is left is another bug.

use std::collections::BTreeSet;

use super::{Reducer, Reproducer};
use crate::compare::{Failure, Symptom};
use crate::model::{Error, GENERATED, Kind, Testcase};

/// So many bugs are told apart in one mode.
const MOST_BUGS: usize = 3;

impl Reducer<'_> {
    /// Makes a split of a wrong result that did not repeat, with how often it does. Nothing may rightly differ in a
    /// generated program and no crash is right, so there once is enough. Any other must show again in new processes.
    pub(crate) fn establish(
        &mut self,
        testcase: &Testcase,
        failure: &mut Failure,
    ) -> Result<(), Error> {
        if !failure.is_wrong_once() {
            return Ok(());
        }
        let is_certain = testcase.main_class.starts_with(GENERATED) || failure.is_crash();
        let mut measured = self.measure(testcase, failure, is_certain)?;
        measured.kind = Kind::Split;
        let it = Reproducer::new(testcase.clone(), measured);
        if is_certain {
            *failure = it.failure;
        } else if !it.failure.is_unrepeated()
            && let Some(mut again) = self.failure_again(&it)?
            && self.legal_difference(testcase, &mut again)?.is_none()
        {
            *failure = again;
        }
        Ok(())
    }

    fn measure(
        &mut self,
        testcase: &Testcase,
        failure: &Failure,
        may_share: bool,
    ) -> Result<Failure, Error> {
        let nearby = self.plan.backend.launcher().realigned(&failure.mode);
        self.examiner.measure(testcase, failure, nearby, may_share)
    }

    /// Counts how often a split shows on another JVM. One that does not always show is blamed again, since a run
    /// that passed by chance was taken for a cure.
    pub(crate) fn check_steadiness(&mut self, it: &mut Reproducer) -> Result<(), Error> {
        let failure = &it.failure;
        if failure.kind == Kind::Split
            && failure.frequency.is_none()
            && matches!(
                failure.symptom,
                Symptom::Differs(_) | Symptom::ReportedCrash(_)
            )
            && self.plan.backend.traits().has_launcher
            && it.unblamed.is_none()
        {
            let is_generated = it.testcase.main_class.starts_with(GENERATED);
            let measured = self.measure(&it.testcase, failure, is_generated)?;
            if measured.frequency.is_some() || measured.mode != failure.mode {
                it.failure = measured;
                it.blame = None;
                self.blame(it)?;
            }
        }
        Ok(())
    }

    /// Adds a failure to the bugs of its program: to one that explains it, or as new ones with their blame.
    pub(crate) fn separate(
        &mut self,
        it: Reproducer,
        bugs: &mut Vec<Reproducer>,
    ) -> Result<(), Error> {
        let mode = it.failure.mode.name().to_owned();
        for bug in &mut *bugs {
            if self.explains(bug, &it)? {
                bug.modes.insert(mode);
                return Ok(());
            }
        }
        for new in self.isolate(it, MOST_BUGS)? {
            match bugs.iter_mut().find(|bug| bug.identity() == new.identity()) {
                Some(bug) => _ = bug.modes.insert(mode.clone()),
                None => bugs.push(new),
            }
        }
        Ok(())
    }

    fn explains(&mut self, bug: &Reproducer, it: &Reproducer) -> Result<bool, Error> {
        let Some(blame) = &bug.blame else {
            return Ok(false);
        };
        if bug.failure.is_crash() || it.failure.is_crash() {
            return Ok(bug.failure.symptom == it.failure.symptom);
        }
        let [kind, other_kind] = [bug, it].map(|it| it.failure.reported_kind());
        if kind != other_kind && (kind.is_pathology() || other_kind.is_pathology()) {
            return Ok(false);
        }
        let mut cures = Vec::from_iter(self.plan.backend.blamer().without(
            &it.testcase,
            &it.failure.mode,
            &blame.needs,
        ));
        cures.extend((!blame.cure.is_empty()).then(|| (it.testcase.clone(), blame.cure.clone())));
        let Some(mut predicate) = self.predicate(it)?.filter(|_| !cures.is_empty()) else {
            return Ok(false);
        };
        for (testcase, flags) in cures {
            let mode = it.failure.mode.clone().with_flags(flags);
            if predicate.fails_alone(&testcase, &it.failure, &mode)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether a failure has what a known bug of its signature needs. For a crash those are flags that cure it, and
    /// several sets may do that.
    pub(crate) fn shares_needs(
        &mut self,
        it: &Reproducer,
        needs: &BTreeSet<String>,
    ) -> Result<bool, Error> {
        let are_flags = !needs.is_empty() && needs.iter().all(|it| it.starts_with('-'));
        if *needs == it.needs() || !are_flags {
            return Ok(*needs == it.needs());
        }
        let mode = it.failure.mode.clone().with_flags(needs.iter().cloned());
        match self.predicate(it)? {
            Some(mut predicate) => Ok(!predicate.fails_alone(&it.testcase, &it.failure, &mode)?),
            None => Ok(false),
        }
    }

    /// The bugs of one mode. Each has the cures of the others among its flags.
    fn isolate(&mut self, mut it: Reproducer, most: usize) -> Result<Vec<Reproducer>, Error> {
        self.blame(&mut it)?;
        let cure_of = |bug: &Reproducer| {
            bug.blame
                .iter()
                .flat_map(|it| it.cure.clone())
                .collect::<Vec<_>>()
        };
        let rest = match most {
            1 => None,
            _ => self.under(&it, cure_of(&it))?,
        };
        let Some(rest) = rest else {
            return Ok(vec![it]);
        };
        let mut bugs = self.isolate(rest, most - 1)?;
        let cures: Vec<_> = bugs.iter().flat_map(cure_of).collect();
        if cures.is_empty() {
            bugs.insert(0, it);
        } else if let Some(mut alone) = self.under(&it, cures)? {
            self.blame(&mut alone)?;
            bugs.insert(0, alone);
        }
        Ok(bugs)
    }

    /// The same program under more flags, if there are any and it still fails.
    fn under(&mut self, it: &Reproducer, flags: Vec<String>) -> Result<Option<Reproducer>, Error> {
        if flags.is_empty() {
            return Ok(None);
        }
        let mode = it.failure.mode.clone().with_flags(flags);
        let Some(mut predicate) = self.predicate(it)? else {
            return Ok(None);
        };
        if !predicate.fails_alone(&it.testcase, &it.failure, &mode)? {
            return Ok(None);
        }
        let failure = predicate.failure_in(&it.testcase, &mode)?;
        Ok(failure.map(|failure| Reproducer {
            failure,
            blame: None,
            ..it.clone()
        }))
    }
}
