//! What is at fault in a VM, in a form that fits any backend.

use std::collections::BTreeSet;

use crate::compare::{Failure, Predicate};
use crate::model::{Error, Mode, Testcase};

/// The part of a backend that simplifies a failure's options, and finds what is at fault.
pub(crate) trait Blamer {
    /// The same failure in a simpler mode, if there is one.
    fn simplify_mode(
        &self,
        _predicate: &mut Predicate<'_>,
        _testcase: &Testcase,
        failure: &Failure,
    ) -> Result<Failure, Error> {
        Ok(failure.clone())
    }

    /// Values that ask for less than this one does.
    fn smaller_values(&self, _knob: &str, _value: &str) -> Vec<String> {
        Vec::new()
    }

    /// The part of the VM that is at fault, where that can be found. The signatures of `known` bugs say where to look first.
    fn blame(
        &self,
        _predicate: &mut Predicate<'_>,
        _testcase: &Testcase,
        _failure: &Failure,
        _known: &[String],
    ) -> Result<Option<Blame>, Error> {
        Ok(None)
    }

    /// Whether a blame takes so few runs that it is worth trying to tell a known bug before the reduction.
    fn is_quick(&self) -> bool {
        false
    }

    /// Whether every split that can be repeated gets a blame as it is, by experiment.
    fn blames_by_experiment(&self) -> bool {
        false
    }

    /// The program with what a failure [needs](Blame::needs) out of the compilers' sight, and the flags that keep it so.
    fn without(
        &self,
        _testcase: &Testcase,
        _mode: &Mode,
        _needs: &BTreeSet<String>,
    ) -> Option<(Testcase, Vec<String>)> {
        None
    }

    /// The blame of a reduced program, which may take more runs. `found` is that of the program as it was found.
    fn explain(
        &self,
        predicate: &mut Predicate<'_>,
        testcase: &Testcase,
        failure: &Failure,
        _found: Option<&Blame>,
    ) -> Result<Option<Blame>, Error> {
        self.blame(predicate, testcase, failure, &[])
    }
}

/// The part of a VM that a failure is blamed on, and the evidence.
#[derive(Clone, Debug)]
pub(crate) struct Blame {
    /// The name of the pass, tier, transition or flag.
    pub(crate) culprit: String,
    /// A few lines for a person.
    pub(crate) explanation: String,
    /// IR and machine code, for the end of a report.
    pub(crate) listings: String,
    /// The start of the finding's signature.
    pub(crate) signature: String,
    /// Whether the signature goes on with the most telling kind of instruction in the program.
    pub(crate) needs_refinement: bool,
    /// The flags that switch the culprit off, if any do.
    pub(crate) cure: Vec<String>,
    /// The kinds of operation without any one of which the program passes, or for a crash the flags of its cure.
    /// They tell two bugs of one signature apart.
    pub(crate) needs: BTreeSet<String>,
}
