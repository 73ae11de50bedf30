//! Blame on HotSpot, by experiment: what must be switched off, or taken out of the program, for a failure to go.
//!
//! The result is the finding's signature. It reads nothing off the program's text, so it needs no
//! reduction, and a known bug is told in a few runs. These are tried in turn:
//!
//! 1. An intrinsic that the program is about, such as `indexOf`. The vectorizer may be needed too.
//! 2. A pass.
//! 3. An intrinsic that is only plumbing, such as `arraycopy`.
//!
//! The vectorizer has many bugs, and so has a compiler of which no part is to blame. There a kind of
//! operation that the failure needs tells them apart.

mod intrinsics;
mod operations;
mod switches;
mod trials;

use std::fs;

use super::flags::name_of;
use super::jvm::{Jvm, UNLOCK};
use super::modes::BaseMode;
use super::scope::Scope;
use crate::backend::Blame;
use crate::backend::crash_report::COMPILED_CODE;
use crate::compare::{Failure, Predicate, Symptom};
use crate::model::{Error, Testcase};
use crate::process::scratch_folder;
use intrinsics::{Intrinsic, disabling};
use operations::Operation;
use switches::{CIRCUMSTANCES, PASSES, VECTORIZER, all_cures, first_cure, first_cure_suspecting};
use trials::{Remedies, Trials};

/// The runs that blame one failure.
pub(super) struct Inquiry<'i, 'p> {
    jvm: &'i Jvm,
    predicate: &'i mut Predicate<'p>,
    testcase: &'i Testcase,
    failure: &'i Failure,
    /// The signatures of the known bugs. What they name is tried first.
    known: &'i [String],
    trials: Trials,
}

/// What a failure needs.
struct Causes {
    compiler: &'static str,
    pass: Option<&'static str>,
    intrinsic: Option<Intrinsic>,
    operation: Option<Operation>,
}

/// Whether the JVM's own report says where it went wrong.
fn names_its_cause(failure: &Failure) -> bool {
    matches!(&failure.symptom, Symptom::ReportedCrash(cause) if !cause.ends_with(COMPILED_CODE))
}

impl<'i, 'p> Inquiry<'i, 'p> {
    pub(super) fn new(
        jvm: &'i Jvm,
        predicate: &'i mut Predicate<'p>,
        testcase: &'i Testcase,
        failure: &'i Failure,
    ) -> Self {
        Self {
            jvm,
            predicate,
            testcase,
            failure,
            known: &[],
            trials: Trials::default(),
        }
    }

    /// As few runs as tell this bug from others. A crash in the JVM's own code needs none.
    pub(super) fn blame(mut self, known: &'i [String]) -> Result<Option<Blame>, Error> {
        self.known = known;
        if names_its_cause(self.failure) {
            return Ok(None);
        }
        let causes = self.causes()?;
        Ok(Some(causes.blame(self.failure, causes.pass.as_slice())))
    }

    /// The same, with every flag that is a cure. A reduced program keeps the signature that was `found`.
    pub(super) fn explain(mut self, found: Option<&Blame>) -> Result<Blame, Error> {
        let causes = self.causes()?;
        let switches = self.open(&[&PASSES[..], &CIRCUMSTANCES].concat());
        let cures = all_cures(&switches, &mut |flags| self.fails_with(flags))?;
        let mut blame = causes.blame(self.failure, &cures);
        let is_random = |flag: &str| flag.starts_with("-XX:+Stress");
        if !cures.is_empty() && self.failure.mode.flags().any(is_random) {
            blame.explanation +=
                "\nunder stress flags, a cure may only have changed the compiler's random choices";
        }
        if let Some(found) = found {
            blame.signature.clone_from(&found.signature);
        }
        Ok(blame)
    }

    fn causes(&mut self) -> Result<Causes, Error> {
        let is_c1 = match BaseMode::named(self.failure.mode.name())? {
            BaseMode::TieredOsr => self.fails_with(&["-XX:TieredStopAtLevel=3"])?,
            base => !base.uses_c2(),
        };
        let (intrinsic, plumbing) = if is_c1 {
            (None, Vec::new())
        } else {
            self.telling_intrinsic()?
        };
        let mut causes = Causes {
            compiler: if is_c1 { "c1" } else { "c2" },
            pass: None,
            intrinsic,
            operation: None,
        };
        let passes = match &causes.intrinsic {
            Some(intrinsic) if intrinsic.name.starts_with("Vector") => Vec::new(),
            Some(_) => self.open(&[VECTORIZER]),
            None => self.open(&PASSES),
        };
        let is_suspect = |pass: &&str| match self.trials.fails_with(&Remedies::of(&[pass], &[])) {
            Some(fails) => !fails,
            None => !self.needs_vectorizer() && name_of(pass).is_some_and(|it| self.is_known(it)),
        };
        let suspect = passes.iter().position(is_suspect);
        let cure = first_cure_suspecting(&passes, suspect, &mut |flags| self.fails_with(flags))?;
        causes.pass = cure.copied();
        if causes.intrinsic.is_none() && causes.pass.is_none() {
            causes.intrinsic = self.needed_intrinsic(&plumbing)?;
        }
        if causes.intrinsic.is_none() && causes.pass.is_none_or(|pass| pass == VECTORIZER) {
            causes.operation = self.needed_operation(causes.pass.is_some())?;
        }
        Ok(causes)
    }

    /// Those of the flags that the JVM has and the mode does not set.
    fn open(&self, flags: &[&'static str]) -> Vec<&'static str> {
        let is_open = |flag: &&str| {
            self.jvm.flags.has(flag) && !self.failure.mode.flags().any(|set| set == *flag)
        };
        flags.iter().copied().filter(is_open).collect()
    }

    fn fails_with(&mut self, flags: &[&str]) -> Result<bool, Error> {
        self.fails_under(Remedies::of(flags, &[]))
    }

    fn fails_under(&mut self, remedies: Remedies) -> Result<bool, Error> {
        match self.trials.fails_with(&remedies) {
            Some(fails) => Ok(fails),
            None => self.run(remedies, &[]),
        }
    }

    /// Whether it fails in a JVM of its own. The `idle` flags change no compilation.
    fn run(&mut self, remedies: Remedies, idle: &[&str]) -> Result<bool, Error> {
        let mode = self.failure.mode.clone().with_flags(remedies.flags());
        let mode = mode.with_flags(idle.iter().copied());
        let fails = (self.predicate).fails_alone(self.testcase, self.failure, &mode)?;
        self.trials.note(remedies, fails);
        Ok(fails)
    }

    /// Whether a run has shown that.
    fn needs_vectorizer(&self) -> bool {
        self.trials.fails_with(&Remedies::of(&[VECTORIZER], &[])) == Some(false)
    }

    /// Whether a known bug is blamed on this pass or intrinsic.
    fn is_known(&self, culprit: &str) -> bool {
        let mut words = self.known.iter().flat_map(|it| it.split(':'));
        words.any(|word| word == culprit)
    }

    /// The intrinsic that the failure needs, of those that are no plumbing. With it come those that are.
    fn telling_intrinsic(&mut self) -> Result<(Option<Intrinsic>, Vec<Intrinsic>), Error> {
        let scope = Scope::of(self.testcase);
        let sorted = |log: &str| -> (Vec<_>, Vec<_>) {
            let used = intrinsics::used(log, &scope).into_iter();
            used.partition(Intrinsic::is_plumbing)
        };
        // Each run that is made for its log also answers a later question.
        let mut log = self.compilation_log(Remedies::of(&self.open(&[VECTORIZER]), &[]))?;
        // Without an intrinsic the method's Java body runs, and that may call another with the same bug.
        let mut tried = 0;
        let telling = loop {
            let (plumbing, telling) = sorted(&log);
            if telling.is_empty() {
                return Ok((None, plumbing));
            }
            let mut suspects = telling.clone();
            suspects.retain(|it| self.is_known(&it.name));
            let count = suspects.iter().map(|it| it.ids.len()).sum();
            if std::mem::replace(&mut tried, count) == count {
                break telling;
            }
            log += &self.compilation_log(Remedies::of(&[], &suspects))?;
            if let Some(known) = self.needed_intrinsic(&suspects)? {
                return Ok((Some(known), plumbing));
            }
        };
        let mut earlier = Vec::new();
        if self.needs_vectorizer() {
            earlier.extend(PASSES.into_iter().take_while(|&it| it != VECTORIZER));
        }
        log += &self.compilation_log(Remedies::of(&self.open(&earlier), &telling))?;
        let (plumbing, telling) = sorted(&log);
        Ok((self.needed_intrinsic(&telling)?, plumbing))
    }

    fn compilation_log(&mut self, remedies: Remedies) -> Result<String, Error> {
        let folder = scratch_folder()?;
        let file = folder.path().join("compilation.log");
        let log_file = format!("-XX:LogFile={}", file.display());
        self.run(remedies, &[UNLOCK, "-XX:+LogCompilation", &log_file])?;
        // A JVM that was killed has written none.
        let log = fs::read(&file).unwrap_or_default();
        Ok(String::from_utf8_lossy(&log).into_owned())
    }

    fn needed_intrinsic(&mut self, used: &[Intrinsic]) -> Result<Option<Intrinsic>, Error> {
        let fails_with = &mut |some: &[Intrinsic]| self.fails_under(Remedies::of(&[], some));
        Ok(first_cure(used, fails_with)?.cloned())
    }

    fn needed_operation(&mut self, only_in_loops: bool) -> Result<Option<Operation>, Error> {
        for operation in Operation::ALL {
            if let Some(without) = operation.removed_from(self.testcase, only_in_loops)
                && self.predicate.passes(&without, &self.failure.mode)?
            {
                return Ok(Some(operation));
            }
        }
        Ok(None)
    }
}

impl Causes {
    fn blame(&self, failure: &Failure, cures: &[&str]) -> Blame {
        let pass = self.pass.and_then(name_of);
        // A culprit is a `&'static str` in the public interface. This leaks a word for each finding.
        let intrinsic = self.intrinsic.as_ref().map(|it| &*it.name.clone().leak());
        let symptom = match failure.symptom {
            Symptom::Differs(_) => None,
            Symptom::Timeout => Some("timeout"),
            _ => Some("crash"),
        };
        let words = [
            Some(self.compiler),
            pass,
            intrinsic,
            self.operation.map(Operation::name),
            symptom,
        ];
        let signature = if names_its_cause(failure) {
            failure.symptom.to_string()
        } else {
            Vec::from_iter(words.into_iter().flatten()).join(":")
        };
        Blame {
            culprit: intrinsic.or(pass).unwrap_or(self.compiler),
            explanation: self.explanation(cures),
            listings: String::new(),
            signature,
            needs_refinement: false,
        }
    }

    fn explanation(&self, cures: &[&str]) -> String {
        let compiler = self.compiler;
        let mut cures: Vec<String> = cures.iter().map(|&it| it.into()).collect();
        let mut text = match (&self.intrinsic, self.pass.and_then(name_of)) {
            (Some(Intrinsic { name, .. }), Some(pass)) => {
                format!("blame: the intrinsic {name} under {pass}, in {compiler}")
            }
            (Some(Intrinsic { name, .. }), None) => {
                format!("blame: the intrinsic {name}, in {compiler}")
            }
            (None, Some(pass)) => format!("blame: {pass}, in {compiler}"),
            (None, None) => format!("blame: {compiler} (no pass and no intrinsic makes it go)"),
        };
        if let Some(intrinsic) = &self.intrinsic {
            cures.insert(0, disabling(&intrinsic.ids));
            if !intrinsic.calls.is_empty() {
                text += &format!(
                    "\nlibrary call: {}",
                    Vec::from_iter(intrinsic.calls.iter().cloned()).join(", ")
                );
            }
        }
        if let Some(operation) = self.operation {
            text += &format!("\nit needs this operation: {}", operation.name());
        }
        if !cures.is_empty() {
            text += &format!("\nit passes with any one of: {}", cures.join(" "));
        }
        text
    }
}
