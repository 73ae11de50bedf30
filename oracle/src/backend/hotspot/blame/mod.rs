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
//! operation that the failure needs is part of the signature. The [`ingredients`] that it needs go further, and decide
//! whether it is a known bug. A failure that needs value classes says so in its signature, and
//! is blamed on an intrinsic only if nothing else is to blame: any call that is left in the code may cure it.

mod ingredients;
mod intrinsics;
mod operations;
mod switches;
mod trials;

use std::collections::BTreeSet;
use std::fs;

use super::flags::name_of;
use super::jvm::{Jvm, UNLOCK};
use super::modes::BaseMode;
use super::scope::Scope;
use super::variation::is_for_values;
use super::{graal, vocabulary};
use crate::backend::Blame;
use crate::backend::crash_report::is_telling;
use crate::backend::cures::{all_cures, first_cure, first_cure_suspecting};
use crate::compare::{Failure, Predicate, Symptom};
use crate::model::{Error, Testcase};
use crate::process::scratch_folder;
use ingredients::operator;
pub(super) use ingredients::{hiding, is_call};
use intrinsics::{Intrinsic, disabling};
use operations::Operation;
use switches::{CIRCUMSTANCES, PASSES, VECTORIZER};
use trials::{Remedies, Trials};

/// The name of that compiler in a signature.
const GRAAL: &str = "graal";

/// The runs that blame one failure.
pub(super) struct Inquiry<'i, 'p> {
    jvm: &'i Jvm,
    predicate: &'i mut Predicate<'p>,
    testcase: &'i Testcase,
    failure: &'i Failure,
    /// The signatures of the known bugs. What they name is tried first.
    known: &'i [String],
    trials: Trials,
    /// The intrinsics that are used only once others are off.
    fallbacks: Vec<Intrinsic>,
    /// All that are no plumbing, with those.
    telling: Vec<Intrinsic>,
}

/// What a failure needs.
struct Causes {
    compiler: &'static str,
    pass: Option<String>,
    /// Those of the Vector API.
    operators: Vec<String>,
    intrinsic: Option<Intrinsic>,
    operation: Option<Operation>,
    needs_values: bool,
    cure: Vec<String>,
}

/// What a signature calls the pass that a flag switches off.
fn pass_name(flag: &str) -> Option<&str> {
    name_of(flag).map(|it| it.trim_start_matches(graal::PREFIX))
}

/// Whether the JVM's own report says where it went wrong.
fn names_its_cause(failure: &Failure) -> bool {
    matches!(&failure.symptom, Symptom::ReportedCrash(cause) if is_telling(cause))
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
            fallbacks: Vec::new(),
            telling: Vec::new(),
        }
    }

    /// As few runs as tell this bug from others.
    pub(super) fn blame(mut self, known: &'i [String]) -> Result<Option<Blame>, Error> {
        self.known = known;
        let causes = self.causes()?;
        let mut blame = causes.blame(self.failure, causes.pass.as_slice());
        blame.needs = self.needs(&causes)?;
        Ok(Some(blame))
    }

    /// A crash that names its place is told by the flags that keep the compiler from getting there. Where an intrinsic is at
    /// fault, only calls say more, and its own say the most.
    fn needs(&mut self, causes: &Causes) -> Result<BTreeSet<String>, Error> {
        if names_its_cause(self.failure) {
            return Ok(causes.cure.iter().cloned().collect());
        }
        let mut all = ingredients::of(self.testcase);
        if let Some(intrinsic) = &causes.intrinsic {
            let is_own = |it: &String| intrinsic.calls.contains(it);
            let has_own = all.iter().any(is_own);
            all.retain(|it| {
                if has_own {
                    is_own(it) || operator(it).is_some()
                } else {
                    is_call(it)
                }
            });
        }
        let mut needs = all_cures(&all, &mut |some| self.fails_without(some))?;
        // Hiding anything else in a loop stops the vectorizer too.
        if causes.pass.as_deref() == Some(VECTORIZER) && needs.iter().any(|it| is_call(it)) {
            needs.retain(|it| is_call(it));
        }
        Ok(needs.into_iter().collect())
    }

    fn fails_without(&mut self, ingredients: &[String]) -> Result<bool, Error> {
        let Some((testcase, flags)) = hiding(self.testcase, ingredients) else {
            return Ok(true);
        };
        let mode = self.failure.mode.clone().with_flags(flags);
        self.predicate.fails_alone(&testcase, self.failure, &mode)
    }

    /// The same, with every flag that is a cure. If the failure has the cure of the one that was `found`, it is
    /// that bug, and keeps its signature.
    pub(super) fn explain(mut self, found: Option<&Blame>) -> Result<Blame, Error> {
        let causes = self.causes()?;
        let switches = match causes.compiler {
            GRAAL => self.open_in_graal(&[&graal::PASSES[..], &graal::CIRCUMSTANCES].concat()),
            _ => self.open(&[&PASSES[..], &CIRCUMSTANCES].concat()),
        };
        let cures = all_cures(&switches, &mut |flags| self.fails_with(flags))?;
        let mut blame = causes.blame(self.failure, &cures);
        let is_random = |flag: &str| flag.starts_with("-XX:+Stress");
        if !cures.is_empty() && self.failure.mode.flags().any(is_random) {
            blame.explanation +=
                "\nunder stress flags, a cure may only have changed the compiler's random choices";
        }
        let is_same = match found {
            None => false,
            Some(found) if names_its_cause(self.failure) => found.signature == blame.signature,
            Some(found) if !found.cure.is_empty() => !self.fails_with(&found.cure)?,
            Some(found) => {
                let needs = Vec::from_iter(found.needs.iter().cloned());
                found.signature == blame.signature
                    && (needs.is_empty() || !self.fails_without(&needs)?)
            }
        };
        match found.filter(|_| is_same) {
            Some(found) => {
                blame.signature.clone_from(&found.signature);
                blame.needs.clone_from(&found.needs);
            }
            None => blame.needs = self.needs(&causes)?,
        }
        Ok(blame)
    }

    fn causes(&mut self) -> Result<Causes, Error> {
        let base = BaseMode::named(self.failure.mode.name())?;
        let is_c1 = match base.with_c2() {
            BaseMode::TieredOsr | BaseMode::Default => {
                self.fails_with(&["-XX:TieredStopAtLevel=3"])?
            }
            base => !base.uses_c2(),
        };
        let is_graal =
            !is_c1 && (base.uses_graal() || base == BaseMode::Default && self.jvm.graal.is_some());
        let needs_values = self.needs_operation(Operation::ValueClass, false)?;
        let (intrinsic, plumbing) = if is_c1 || is_graal || needs_values {
            (None, Vec::new())
        } else {
            self.telling_intrinsic()?
        };
        let mut causes = Causes {
            compiler: if is_c1 {
                "c1"
            } else if is_graal {
                GRAAL
            } else {
                "c2"
            },
            operators: Vec::new(),
            pass: None,
            intrinsic,
            operation: None,
            needs_values,
            cure: Vec::new(),
        };
        let passes = match &causes.intrinsic {
            Some(intrinsic) if intrinsic.name.starts_with("Vector") => Vec::new(),
            Some(_) => self.open(&[VECTORIZER]),
            None if is_graal => self.open_in_graal(&graal::PASSES),
            None => self.open(&PASSES),
        };
        let is_suspect = |pass: &String| match self.trials.fails_with(&Remedies::of(&[pass], &[])) {
            Some(fails) => !fails,
            None => !self.needs_vectorizer() && pass_name(pass).is_some_and(|it| self.is_known(it)),
        };
        let suspect = passes.iter().position(is_suspect);
        let cure = first_cure_suspecting(&passes, suspect, &mut |flags| self.fails_with(flags))?;
        causes.pass = cure.cloned();
        if causes.intrinsic.is_none() && causes.pass.is_none() {
            causes.intrinsic = self.needed_intrinsic(&plumbing)?;
        }
        let is_vague =
            causes.intrinsic.is_none() && causes.pass.as_ref().is_none_or(|it| it == VECTORIZER);
        if self.failure.is_crash() && causes.intrinsic.is_some() {
            let mut all = ingredients::of(self.testcase);
            all.retain(|it| operator(it).is_some());
            let needed = all_cures(&all, &mut |some| self.fails_without(some))?;
            causes.operators = needed
                .iter()
                .filter_map(|it| Some(operator(it)?.into()))
                .collect();
        }
        if is_vague && !names_its_cause(self.failure) {
            causes.operation = self.needed_operation(causes.pass.is_some())?;
        }
        if needs_values && !is_c1 && causes.pass.is_none() && causes.operation.is_none() {
            let log = self.compilation_log(Remedies::without(&[]))?;
            let used = intrinsics::used(&log, &Scope::of(self.testcase));
            causes.intrinsic = self.needed_intrinsic(&used)?;
        }
        causes.cure = match &causes.intrinsic {
            // A method's Java body may call another intrinsic with the same bug.
            Some(intrinsic) => {
                let is_fallback = self.fallbacks.iter().any(|it| it.ids == intrinsic.ids);
                let others = if is_fallback {
                    &self.telling
                } else {
                    &self.fallbacks
                };
                let all = [std::slice::from_ref(intrinsic), others].concat();
                Remedies::without(&all).flags().collect()
            }
            None => Vec::from_iter(causes.pass.clone()),
        };
        Ok(causes)
    }

    /// Those of the flags that the JVM has and the mode does not set.
    fn open(&self, flags: &[impl AsRef<str>]) -> Vec<String> {
        let is_open = |flag: &&str| {
            let is_idle = is_for_values(flag) && self.testcase.preview().is_none();
            !is_idle
                && self.jvm.flags.has(flag)
                && !self.failure.mode.flags().any(|set| set == *flag)
        };
        flags
            .iter()
            .map(AsRef::as_ref)
            .filter(is_open)
            .map(String::from)
            .collect()
    }

    fn open_in_graal(&self, options: &[&str]) -> Vec<String> {
        self.open(&self.jvm.graal_flags(options))
    }

    fn fails_with(&mut self, flags: &[impl AsRef<str>]) -> Result<bool, Error> {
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
        let first = sorted(&log).1;
        if self.failure.is_crash() && self.testcase.uses_vectors() {
            let unlogged = intrinsics::unlogged_vector_operations(
                vocabulary::intrinsics(self.jvm).unwrap_or_default(),
                &first,
            );
            if let Some(crashing) = self.needed_intrinsic(&unlogged)? {
                return Ok((Some(crashing), Vec::new()));
            }
        }
        let note = |inquiry: &mut Self, log: &str| {
            inquiry.telling = sorted(log).1;
            let all = inquiry.telling.iter();
            let later = all.filter(|it| first.iter().all(|old| old.name != it.name));
            inquiry.fallbacks = later.cloned().collect();
        };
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
            log += &self.compilation_log(Remedies::without(&suspects))?;
            note(self, &log);
            if let Some(known) = self.needed_intrinsic(&suspects)? {
                return Ok((Some(known), plumbing));
            }
        };
        let mut earlier = Vec::<&str>::new();
        if self.needs_vectorizer() {
            earlier.extend(PASSES.into_iter().take_while(|&it| it != VECTORIZER));
        }
        log += &self.compilation_log(Remedies::of(&self.open(&earlier), &telling))?;
        note(self, &log);
        let (plumbing, telling) = sorted(&log);
        Ok((self.needed_intrinsic(&telling)?, plumbing))
    }

    fn compilation_log(&mut self, remedies: Remedies) -> Result<String, Error> {
        let folder = scratch_folder()?;
        let file = folder.path().join("compilation.log");
        let log_file = format!("-XX:LogFile={}", file.display());
        self.run(remedies, &[UNLOCK, super::log::COMPILATIONS, &log_file])?;
        // A JVM that was killed has written none.
        let log = fs::read(&file).unwrap_or_default();
        Ok(String::from_utf8_lossy(&log).into_owned())
    }

    fn needed_intrinsic(&mut self, used: &[Intrinsic]) -> Result<Option<Intrinsic>, Error> {
        let fails_with = &mut |some: &[Intrinsic]| self.fails_under(Remedies::without(some));
        Ok(first_cure(used, fails_with)?.cloned())
    }

    fn needed_operation(&mut self, only_in_loops: bool) -> Result<Option<Operation>, Error> {
        for operation in Operation::ALL {
            if self.needs_operation(operation, only_in_loops)? {
                return Ok(Some(operation));
            }
        }
        Ok(None)
    }

    fn needs_operation(
        &mut self,
        operation: Operation,
        only_in_loops: bool,
    ) -> Result<bool, Error> {
        match operation.removed_from(self.testcase, only_in_loops) {
            Some(without) => self.predicate.passes(&without, &self.failure.mode),
            None => Ok(false),
        }
    }
}

impl Causes {
    fn blame(&self, failure: &Failure, cures: &[String]) -> Blame {
        let pass = self.pass.as_deref().and_then(pass_name);
        let intrinsic = self.intrinsic.as_ref().map(|it| &*it.name);
        let symptom = match &failure.symptom {
            Symptom::Differs(_) => None,
            own @ (Symptom::Timeout | Symptom::MemoryLimit | Symptom::Pathology(_)) => {
                Some(own.to_string())
            }
            _ => Some("crash".into()),
        };
        let words = [
            Some(self.compiler),
            self.needs_values.then_some(Operation::ValueClass.name()),
            pass,
            intrinsic,
            self.operation.map(Operation::name),
            symptom.as_deref(),
        ];
        let signature = if names_its_cause(failure) {
            failure.symptom.to_string()
        } else {
            Vec::from_iter(words.into_iter().flatten()).join(":")
        };
        Blame {
            culprit: intrinsic.or(pass).unwrap_or(self.compiler).into(),
            explanation: self.explanation(cures),
            listings: String::new(),
            signature,
            needs_refinement: false,
            cure: self.cure.clone(),
            needs: BTreeSet::new(),
        }
    }

    fn explanation(&self, cures: &[String]) -> String {
        let compiler = self.compiler;
        let mut cures = cures.to_vec();
        let mut text = match (&self.intrinsic, self.pass.as_deref().and_then(pass_name)) {
            (Some(Intrinsic { name, .. }), _) if !self.operators.is_empty() => {
                format!(
                    "blame: the vector operator {} in the intrinsic {name}, in {compiler}",
                    self.operators.join(" with ")
                )
            }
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
        if self.needs_values {
            text += "\nit needs value classes";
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
