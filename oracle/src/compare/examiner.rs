//! Judges a program, with the checks that depend on where it came from.

use std::path::Path;
use std::sync::Arc;

use jitfuzz_classfile::ClassFile;
use jitfuzz_classgen::{Program, check_class_shape};

use crate::compare::{Assessment, Failure, Judge, Rigor, Symptom, Verdict};
use crate::model::{Classes, Ending, Error, Executor, Kind, Limits, Lineup, Mode, TestProgram};
use crate::process::Stop;

/// The method of every generated program that holds the test. `main` only drives it.
pub(crate) const TEST_METHOD: &str = "t";

/// What a class of the `mutate` target may spend. No generator keeps it small.
const RAW_CLASS_FUEL: u64 = 20_000;

/// The interpreter of another VM than the one under test.
pub(crate) struct Interpreter {
    pub(crate) vm: Box<dyn Executor>,
    pub(crate) mode: Mode,
}

/// The VMs that one thread examines programs on.
pub(crate) struct Examiner<'a> {
    pub(crate) vm: &'a mut dyn Executor,
    /// HotSpot's, where the VM under test is checked against it.
    pub(crate) hotspot: Option<&'a mut Interpreter>,
    pub(crate) limits: Limits,
    pub(crate) rigor: Rigor,
    /// Whether the VM may decline a generated program. For any other VM that is a bug.
    pub(crate) may_decline: bool,
    pub(crate) stop: &'a Stop,
}

/// A program's classes, or why the generator is at fault.
pub(crate) type Lowered = Result<Vec<ClassFile>, String>;

/// Builds a program. A thorough check reads its classes back from their bytes.
pub(crate) fn lower(program: &Program, rigor: Rigor) -> Lowered {
    let classes = program.build().map_err(|error| error.to_string())?;
    if rigor != Rigor::Quick {
        let check = |class: &ClassFile| -> Result<(), Box<dyn std::error::Error>> {
            Ok(check_class_shape(&ClassFile::parse(&class.to_bytes()?)?)?)
        };
        classes.iter().try_for_each(|class| {
            check(class).map_err(|error| format!("{}: {error}", class.name))
        })?;
    }
    Ok(classes)
}

impl Examiner<'_> {
    /// A copy to change for a while.
    pub(crate) fn reborrow(&mut self) -> Examiner<'_> {
        Examiner {
            vm: self.vm,
            hotspot: self.hotspot.as_deref_mut(),
            ..*self
        }
    }

    /// The VM that runs a reference: HotSpot if the mode is its interpreter's, and else the one under test.
    pub(super) fn vm_of(&mut self, reference: &Mode) -> &mut dyn Executor {
        match &mut self.hotspot {
            Some(hotspot) if hotspot.mode == *reference => &mut *hotspot.vm,
            _ => self.vm,
        }
    }

    pub(super) fn judge(
        &mut self,
        program: &TestProgram,
        lineup: &Lineup,
    ) -> Result<Verdict, Error> {
        let mut judge = Judge::new(self.vm)
            .within(self.limits)
            .with_rigor(self.rigor);
        if let Some(hotspot) = &mut self.hotspot
            && hotspot.mode == lineup.reference
        {
            judge = judge.against(&mut *hotspot.vm);
        }
        let verdict = judge.judge(program, lineup);
        // Ctrl-C kills a child process too, and that must not pass for a crash.
        self.stop.check().and(verdict)
    }

    /// Examines a program that a user keeps in this file.
    pub(crate) fn examine_file(
        &mut self,
        file: &Path,
        program: &TestProgram,
        lineup: &Lineup,
    ) -> Result<Assessment, Error> {
        let verdict = self.judge(program, lineup)?;
        if let Some(cause) = refusal(&verdict) {
            return Ok(Assessment::bad_input(format!(
                "{}: {cause}",
                file.display()
            )));
        }
        let thrown = match &verdict {
            Verdict::Judged { reference, .. } => reference.observation.uncaught(),
            _ => None,
        };
        let mut assessment = Assessment::of(verdict, lineup);
        if let Some(thrown) = thrown.filter(|_| assessment.judged) {
            let detail = format!(
                "the reference died of {thrown}, so the rest of the program was not compared"
            );
            assessment.failures.push(Failure::new(
                Kind::Threw,
                &lineup.reference,
                Symptom::Threw,
                vec![detail],
            ));
        }
        Ok(assessment)
    }

    /// Examines a generated program.
    pub(crate) fn examine_generated(
        &mut self,
        program: &Program,
        lineup: &Lineup,
    ) -> Result<Assessment, Error> {
        self.examine_lowered(program, lower(program, self.rigor), lineup)
    }

    /// The same, given what [`lower`] made of it.
    pub(crate) fn examine_lowered(
        &mut self,
        program: &Program,
        classes: Lowered,
        lineup: &Lineup,
    ) -> Result<Assessment, Error> {
        let classes = match classes {
            Ok(classes) => Classes::Memory(classes.into_iter().map(Arc::new).collect()),
            Err(cause) => return Ok(Assessment::unbuildable(&lineup.reference, cause)),
        };
        let test = TestProgram {
            test_method: Some(TEST_METHOD.into()),
            ..TestProgram::new(program.name(), classes)
        };
        let verdict = self.judge(&test, lineup)?;
        if let Some(failure) = invalid(&verdict, lineup) {
            return Ok(failure.into());
        }
        let mut assessment = Assessment::of(verdict, lineup);
        for failure in &mut assessment.failures {
            if failure.symptom == Symptom::NotStarted {
                // It would be the same for every program.
                return Err(Error::Unavailable(failure.details.join("\n")));
            }
            let is_declined = failure.kind == Kind::Unsupported && !self.may_decline;
            if is_declined || failure.kind == Kind::BadInput {
                // Either the generator or the VM is wrong.
                failure.kind = Kind::Invalid;
            }
        }
        if assessment.judged {
            let differences = self.check_against_hotspot(&test, &lineup.reference)?;
            assessment.failures.extend(differences);
        }
        Ok(assessment)
    }

    /// How the reference differs from HotSpot's interpreter, if that is there.
    fn check_against_hotspot(
        &mut self,
        test: &TestProgram,
        reference: &Mode,
    ) -> Result<Vec<Failure>, Error> {
        let Some(hotspot) = &self.hotspot else {
            return Ok(Vec::new());
        };
        let lineup = Lineup::new(hotspot.mode.clone(), vec![reference.clone()]);
        let mut quick = self.reborrow();
        quick.rigor = Rigor::Quick;
        let failures = Assessment::of(quick.judge(test, &lineup)?, &lineup).failures;
        let relabel = |failure: Failure| match failure.kind {
            Kind::IrVerifyReject => None,
            Kind::Flaky | Kind::Nondeterministic => Some(failure),
            _ => Some(Failure {
                kind: Kind::HotSpot,
                mode: reference.clone(),
                ..failure
            }),
        };
        Ok(failures.into_iter().filter_map(relabel).collect())
    }

    /// Examines bytes as a class file. One that does not load, does not finish, or sees something that
    /// may differ by tier is not judged, and has no failure.
    pub(crate) fn examine_raw_class(
        &mut self,
        bytes: &[u8],
        lineup: &Lineup,
    ) -> Result<Assessment, Error> {
        let Ok(class) = ClassFile::parse(bytes) else {
            return Ok(Assessment::default());
        };
        let program = TestProgram::new(class.name.clone(), Classes::Memory(vec![Arc::new(class)]));
        let mut bounded = self.reborrow();
        bounded.limits.fuel = Some(RAW_CLASS_FUEL);
        // Only the reference is sure to stop: once it has seen a full stack, the other modes get no limit.
        bounded.vm.load(&program)?;
        let first = bounded.vm.run(&lineup.reference, bounded.limits)?;
        if first.evidence.tier_dependent {
            return Ok(Assessment::default());
        }
        let verdict = bounded.judge(&program, lineup)?;
        if let Verdict::Judged { modes, .. } = &verdict
            && modes.iter().any(|it| it.run.evidence.tier_dependent)
        {
            return Ok(Assessment::default());
        }
        let mut assessment = Assessment::of(verdict, lineup);
        assessment.failures.retain(|failure| match failure.kind {
            Kind::Unsupported | Kind::BadInput | Kind::Discarded => false,
            Kind::Invalid => failure.symptom != Symptom::OutputLimit,
            _ => true,
        });
        Ok(assessment)
    }
}

/// A generated program must run to its end and print its checksum, or agreement would mean nothing.
fn invalid(verdict: &Verdict, lineup: &Lineup) -> Option<Failure> {
    let Verdict::Judged { reference, .. } = verdict else {
        return None;
    };
    let run = &reference.observation;
    let (symptom, detail) = match run.uncaught() {
        Some(thrown) => {
            let message = thrown.message.unwrap_or_default();
            (
                Symptom::Threw,
                format!("uncaught {}: {message}", thrown.class),
            )
        }
        None if run.ending != Ending::Exit(0) => (Symptom::ExitCode, run.ending.to_string()),
        None if run.checksums().next().is_none() => {
            (Symptom::NoChecksum, "it printed no checksum".into())
        }
        None => return None,
    };
    Some(Failure {
        actual: Some(run.clone()),
        ..Failure::new(Kind::Invalid, &lineup.reference, symptom, vec![detail])
    })
}

/// Why the reference could not load one of the program's classes. All modes would agree on that, and prove nothing.
fn refusal(verdict: &Verdict) -> Option<String> {
    const ERRORS: [&str; 5] = [
        "VerifyError",
        "ClassFormatError",
        "UnsupportedClassVersionError",
        "ClassCircularityError",
        "NoClassDefFoundError",
    ];
    let thrown = match verdict {
        Verdict::Unfinished(run) if matches!(run.ending, Ending::Refused(_)) => {
            return Some(run.ending.to_string());
        }
        Verdict::Judged { reference, .. } => reference.observation.uncaught()?,
        _ => return None,
    };
    // A class whose initializer threw was loaded well enough.
    let message = thrown
        .message
        .filter(|message| !message.starts_with("Could not initialize class"))?;
    ERRORS
        .contains(&thrown.class.strip_prefix("java.lang.")?)
        .then(|| format!("{}: {message}", thrown.class))
}
