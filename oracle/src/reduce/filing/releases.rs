//! Which JDKs have a bug. A reduced test has just the sizes and flags that one JDK needs, so that it passes on another
//! proves little. The bug is looked for there in larger forms, in the unreduced program and under other flags.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use jitfuzz_classfile::Version;
use serde::{Deserialize, Serialize};

use crate::backend::{Plan, Resizing};
use crate::compare::{Examiner, Failure, Process, Rigor, Symptom};
use crate::model::{Ending, Error, Kind, Limits, Mode, Observation, Testcase};
use crate::process::{Jdk, Stop};
use crate::reduce::Reproducer;

/// A larger form that the interpreter needs longer for is left out.
const REFERENCE_TIME: Duration = Duration::from_secs(3);
/// A mode that needs longer than this hangs.
const TIME: Duration = Duration::from_secs(20);
/// The first is enough for the thresholds of any mode of ours, and the last for the default ones.
const WARM_UPS: [Resizing; 3] = [
    Resizing::WarmUp(16),
    Resizing::WarmUp(256),
    Resizing::WarmUp(4096),
];

/// Whether a JDK has the bug of a finding. It displays as the version and a few words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct JdkVerdict {
    /// Its version.
    pub version: String,
    /// The CPU that it is built for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cpu: Option<String>,
    /// What it does.
    pub outcome: JdkOutcome,
    /// What made it fail, if the test as it is does not. Or why it was not looked for to the end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub how: Option<String>,
}

/// Whether a bug shows on one JDK.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum JdkOutcome {
    /// It does, and not under `-Xint`.
    Fails,
    /// Nothing that was tried shows it. The JDK may have it all the same.
    #[serde(alias = "passes")]
    NotSeen,
    /// The program does not compile or start there, or fails under `-Xint` too.
    CannotRun,
}

impl JdkVerdict {
    /// One that has not run anything yet. `plan` is of that JDK.
    pub(super) fn of(jdk: &Jdk, plan: Option<&Plan>) -> Result<Self, Error> {
        let traits = plan.map(|it| it.backend.traits()).unwrap_or_default();
        Ok(Self {
            version: traits
                .jdk_version
                .map_or_else(|| jdk.version(), |it| Ok(it.into()))?,
            cpu: traits.cpu.map(String::from),
            outcome: JdkOutcome::CannotRun,
            how: None,
        })
    }

    pub(super) fn fails(self, how: Option<String>) -> Self {
        Self {
            outcome: JdkOutcome::Fails,
            how,
            ..self
        }
    }

    /// The same after a search. One that is stopped must not cost the finding its test.
    pub(super) fn after(self, search: Result<Sighting, Error>) -> Result<Self, Error> {
        let not_seen = |how| Self {
            outcome: JdkOutcome::NotSeen,
            how,
            ..self.clone()
        };
        Ok(match search {
            Ok(Sighting::Seen(how)) => self.fails(Some(how).filter(|it| !it.is_empty())),
            Ok(Sighting::NotSeen) => not_seen(None),
            Ok(Sighting::CannotRun) => self,
            Err(Error::Interrupted) => not_seen(Some("in a search that was cut short".into())),
            Err(error) => return Err(error),
        })
    }

    pub(super) fn result(&self) -> String {
        let words = match self.outcome {
            JdkOutcome::Fails => "fails",
            JdkOutcome::NotSeen => "not seen",
            JdkOutcome::CannotRun => "cannot run it",
        };
        self.how
            .iter()
            .fold(words.into(), |words, how| format!("{words} {how}"))
    }
}

impl fmt::Display for JdkVerdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cpu = self.cpu.as_ref().map(|it| format!(" ({it})"));
        write!(
            out,
            "{}{} {}",
            self.version,
            cpu.unwrap_or_default(),
            self.result()
        )
    }
}

pub(super) enum Sighting {
    /// With words on what it took.
    Seen(String),
    NotSeen,
    CannotRun,
}

/// One bug, in its reduced program and in that as it was `found`.
pub(super) struct Search<'s> {
    pub(super) it: &'s Reproducer,
    pub(super) found: &'s Reproducer,
    pub(super) ours: &'s Plan,
    pub(super) stop: &'s Stop,
}

/// A program to look in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Reduced,
    Resized(Resizing),
    Unreduced,
}

impl fmt::Display for Form {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reduced => Ok(()),
            Self::Resized(resizing) => write!(out, "with {resizing}"),
            Self::Unreduced => out.write_str("with the unreduced program"),
        }
    }
}

impl Search<'_> {
    /// On another JDK.
    pub(super) fn on(&self, mut plan: Plan) -> Result<Sighting, Error> {
        plan.choices
            .common_flags
            .clone_from(&self.ours.choices.common_flags);
        plan.backend
            .launcher()
            .drop_unusable_flags(&mut plan.choices.common_flags, &[]);
        let mut own = Vec::from_iter(
            [self.it, self.found]
                .iter()
                .filter_map(|it| plan.adopt(&it.failure.mode)),
        );
        own.dedup();
        let others = plan.lineup().modes;
        let larger = WARM_UPS[..1]
            .iter()
            .copied()
            .chain(Resizing::all_of(&self.it.testcase));
        let first = [Form::Reduced, Form::Unreduced]
            .into_iter()
            .chain(larger.map(Form::Resized));
        let broad = [Form::Unreduced, Form::Resized(WARM_UPS[0])];
        let mut sighting = Sighting::CannotRun;
        for (form, modes) in first
            .map(|it| (it, &own))
            .chain(broad.map(|it| (it, &others)))
        {
            match self.look(&plan, form, modes)? {
                Looked::Fails(mode) => {
                    let flags = Vec::from_iter(
                        mode.flags()
                            .filter(|it| !it.starts_with("-XX:CompileCommand")),
                    );
                    let under = (own.first() != Some(&mode))
                        .then(|| format!("in {} {}", mode.name(), flags.join(" ")));
                    return Ok(Sighting::Seen(
                        format!("{form} {}", under.unwrap_or_default())
                            .trim()
                            .into(),
                    ));
                }
                Looked::Passes => sighting = Sighting::NotSeen,
                Looked::Nothing => {}
            }
        }
        Ok(sighting)
    }

    /// On the finding's own JDK, as its users run it.
    pub(super) fn under_default_flags(&self) -> Result<Sighting, Error> {
        let [synchronous, plain] = &self.ours.backend.launcher().default_modes()[..] else {
            return Ok(Sighting::CannotRun);
        };
        let forms = [Form::Reduced, Form::Unreduced]
            .into_iter()
            .chain(WARM_UPS[1..].iter().map(|&it| Form::Resized(it)));
        let mut sighting = Sighting::NotSeen;
        for form in forms {
            if matches!(
                self.look(self.ours, form, std::slice::from_ref(synchronous))?,
                Looked::Fails(_)
            ) {
                if matches!(
                    self.look(self.ours, form, std::slice::from_ref(plain))?,
                    Looked::Fails(_)
                ) {
                    return Ok(Sighting::Seen(form.to_string()));
                } else if !matches!(sighting, Sighting::Seen(_)) {
                    sighting = Sighting::Seen(format!("only under -Xbatch {form}").trim().into());
                }
            }
        }
        Ok(sighting)
    }

    fn look(&self, plan: &Plan, form: Form, modes: &[Mode]) -> Result<Looked, Error> {
        let testcase = match form {
            Form::Reduced => Some(self.it.testcase.clone()),
            Form::Resized(resizing) => resizing.apply(&self.it.testcase),
            Form::Unreduced => Some(self.found.testcase.clone()),
        };
        let Some(testcase) = testcase.map(|it| for_release(it, plan.choices.release)) else {
            return Ok(Looked::Nothing);
        };
        let mut vm = plan.executor(self.stop)?;
        let limits = self.it.failure.limits(plan.limits(TIME));
        let mut examiner = Examiner {
            vm: &mut *vm,
            hotspot: None,
            limits,
            rigor: Rigor::Quick,
            may_decline: false,
            stop: self.stop,
        };
        let mut run = |testcase: &Testcase, mode: &Mode, limits: Limits| {
            examiner.vm.load(&testcase.program())?;
            examiner
                .in_process(Process::OfItsOwn, |it| it.vm.run(mode, limits))
                .map(|it| it.observation)
        };
        let reference = plan.reference();
        let expected = run(&testcase, &reference, plan.limits(REFERENCE_TIME))?;
        let source = if form == Form::Unreduced {
            self.found
        } else {
            self.it
        };
        if !source
            .failure
            .expected
            .as_ref()
            .is_some_and(|it| ends_alike(&it.1, &expected))
        {
            return Ok(Looked::Nothing);
        }
        let attempts = self
            .it
            .failure
            .frequency
            .filter(|_| form == Form::Reduced)
            .map_or(1, |it| it.attempts());
        for mode in modes
            .iter()
            .flat_map(|it| std::iter::repeat_n(it, attempts as usize))
        {
            let actual = run(&testcase, mode, limits)?;
            let Some(symptom) =
                Symptom::between(&expected, &actual).filter(|it| self.may_be_ours(it))
            else {
                continue;
            };
            let mut split = Failure {
                expected: Some((reference.clone(), expected.clone())),
                actual: Some(actual),
                ..Failure::new(Kind::Split, mode, symptom, Vec::new())
            };
            if plan
                .legal_difference(testcase.program(), &mut split, limits, self.stop)?
                .is_some()
            {
                continue;
            }
            // A large program may show another bug of that JDK. What cures ours must cure it there too.
            let cures = self.cures(plan, &testcase, mode);
            let mut is_ours = form != Form::Unreduced || cures.is_empty();
            for (testcase, mode) in cures {
                is_ours = is_ours
                    || Symptom::between(&expected, &run(&testcase, &mode, limits)?).is_none();
            }
            if is_ours {
                return Ok(Looked::Fails(mode.clone()));
            }
        }
        Ok(Looked::Passes)
    }

    /// One bug may crash one release and give a wrong result in another. But a larger program is no hang for being slow.
    fn may_be_ours(&self, symptom: &Symptom) -> bool {
        let is_wrong = |it: &Symptom| {
            matches!(
                it,
                Symptom::Differs(_) | Symptom::Crash(_) | Symptom::ReportedCrash(_)
            )
        };
        let is_stuck = |it: &Symptom| match it {
            Symptom::Pathology(kind) => kind.reported_as() == Kind::BlowUp,
            _ => false,
        };
        let ours = &self.it.failure.symptom;
        ours == symptom
            || is_wrong(ours) && is_wrong(symptom)
            || is_stuck(ours) && is_stuck(symptom)
    }

    /// A program under the flags of the bug's cure, and the program without what the bug needs.
    fn cures(&self, plan: &Plan, testcase: &Testcase, mode: &Mode) -> Vec<(Testcase, Mode)> {
        let mut cures = Vec::new();
        if let Some(blame) = &self.it.blame {
            cures.extend((!blame.cure.is_empty()).then(|| (testcase.clone(), blame.cure.clone())));
            cures.extend(plan.backend.blamer().without(testcase, mode, &blame.needs));
        }
        cures
            .into_iter()
            .map(|(testcase, flags)| (testcase, mode.clone().with_flags(flags)))
            .collect()
    }
}

enum Looked {
    Fails(Mode),
    Passes,
    /// There is no such program, or the interpreter does not get through it.
    Nothing,
}

fn ends_alike(first: &Observation, second: &Observation) -> bool {
    let thrown = |run: &Observation| run.uncaught().map(|it| it.class);
    matches!(second.ending, Ending::Exit(_))
        && first.ending == second.ending
        && thrown(first) == thrown(second)
}

/// The same code in classes that an older release loads. If it needs more than that release has, its interpreter says so.
fn for_release(mut testcase: Testcase, release: Option<u16>) -> Testcase {
    for class in &mut testcase.classes {
        let excess = release.and_then(|it| class.version.release().checked_sub(it));
        if let Some(excess @ 1..) = excess.filter(|_| !class.version.is_preview()) {
            let version = &mut Arc::make_mut(class).version;
            *version = Version {
                major: version.major - excess,
                ..*version
            };
        }
    }
    testcase.invocation.release = release;
    testcase
}
