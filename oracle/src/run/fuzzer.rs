//! The logic of a fuzz target: one input through its modes, in this process.

use std::fmt;
use std::path::{Path, PathBuf};

use jitfuzz_classfile::ClassFile;
use jitfuzz_classgen::Program;

use super::inputs::{INPUT_FUEL, Modes, examine_input};
use crate::backend::{Plan, Settings, Subject};
use crate::compare::{Assessment, Examiner, Failure, Rigor};
use crate::model::{
    Error, Executor, Guidance, Kind, Limits, Mode, Observation, Run, Target, TestProgram,
};
use crate::process::Stop;
use crate::report::{Commands, ProgramReport, Remark, Statistics};
use crate::run::FuzzInput;

/// Judges fuzz inputs on one reused VM.
pub struct Fuzzer {
    target: Target,
    settings: Settings,
    subject: Subject,
    vm: Guided,
    stop: Stop,
    modes: Modes,
    is_worth_mutating: bool,
    statistics: Statistics,
}

/// Why a fuzz target must stop. It displays each mode that failed, the dimensions that moved and both values.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FuzzFailure {
    /// The input shows a bug.
    #[error("{}", .0.iter().map(Remark::to_string).collect::<Vec<_>>().join("\n"))]
    Found(Vec<Remark>),
    /// The VM could not be used.
    #[error(transparent)]
    Stopped(#[from] Error),
}

impl Fuzzer {
    /// Starts the embedded VM.
    pub fn new(target: Target, plan: Plan) -> Result<Self, Error> {
        Self::on(target, Settings::new(plan, PathBuf::new()))
    }

    /// Starts the VM of the settings.
    #[doc(hidden)]
    pub fn on(target: Target, mut settings: Settings) -> Result<Self, Error> {
        settings.limits.fuel = Some(INPUT_FUEL);
        let subject = settings.subject()?;
        Ok(Self {
            target,
            vm: Guided {
                vm: subject.backend.fuzzing_executor()?,
                guidance: Guidance::default(),
            },
            stop: settings.stop(),
            modes: Modes::Drawn,
            is_worth_mutating: false,
            statistics: Statistics::of(&subject.clone().for_target(target).choices.modes),
            settings,
            subject,
        })
    }

    /// Runs every input in all of the plan's modes. Otherwise one of the tree format runs in the
    /// reference and the modes that it draws.
    pub fn run_all_modes(&mut self) {
        self.modes = Modes::All;
    }

    /// Runs an input as its target does. Anything but agreement or a discard is a failure, a flaky split included.
    pub fn test(&mut self, input: FuzzInput<'_>) -> Result<(), FuzzFailure> {
        self.vm.guidance.clear();
        let mut examiner = Examiner {
            vm: &mut self.vm,
            hotspot: None,
            limits: self.settings.limits,
            rigor: Rigor::Quick,
            may_decline: self.subject.backend.may_decline(),
            stop: &self.stop,
        };
        let program = (self.target != Target::Mutate)
            .then(|| Program::from_bytes_within(input.0, self.settings.plan.filter()));
        let assessment = match &program {
            Some(program) => examine_input(
                &mut examiner,
                &self.subject,
                self.target,
                program,
                self.modes,
            )?,
            None => examiner.examine_raw_class(input.0, &self.subject.raw_class_lineup()?)?,
        };
        self.statistics.add(&assessment);
        self.is_worth_mutating = self.reached_compiled_code(&assessment)
            && !program
                .as_ref()
                .is_some_and(|it| throws_on_every_call(it, &assessment));
        let is_discard =
            |failure: &Failure| matches!(failure.kind, Kind::Discarded | Kind::Unsupported);
        if assessment.failures.iter().all(is_discard) {
            return Ok(());
        }
        let name = program.as_ref().map_or("the class", Program::name);
        Err(FuzzFailure::Found(
            ProgramReport::of(&assessment, name, true).remarks,
        ))
    }

    fn reached_compiled_code(&self, assessment: &Assessment) -> bool {
        let Subject { backend, choices } = &self.subject;
        let mut runs = assessment.runs.iter();
        runs.any(|(mode, is_confirmed)| {
            *is_confirmed && backend.compiles(mode.name(), &choices.reference)
        })
    }

    /// Whether the mutants of the latest input would test anything. They would not if it missed the
    /// compiled code that its modes promise, or if it throws on every call, so that most of it is
    /// compiled but never runs.
    pub fn is_worth_mutating(&self) -> bool {
        self.is_worth_mutating
    }

    /// What the latest input made the compilers do.
    pub fn guidance(&self) -> &Guidance {
        &self.vm.guidance
    }

    /// What the inputs so far did.
    pub fn statistics(&self) -> &Statistics {
        &self.statistics
    }

    /// Prints an input as this fuzzer reads it.
    #[doc(hidden)]
    pub fn describe(&self, input: FuzzInput<'_>, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.target != Target::Mutate {
            return input.describe_on(Some(&self.subject), self.settings.plan.filter(), out);
        }
        match ClassFile::parse(input.0) {
            Ok(class) => write!(out, "{}", class.disassemble()),
            Err(cause) => writeln!(out, "no class file ({cause}): {:?}", input.0),
        }
    }

    /// The command that turns a saved input into a minimized finding, built from the checkout at `workspace`.
    pub fn replay_command(&self, workspace: &Path, artifact: &Path) -> String {
        let commands = Commands {
            settings: &self.settings,
            subject: &self.subject,
            hotspot: None,
        };
        if let Some(own) = commands.fuzz_target(&[("--replay", artifact)]) {
            return own.to_string();
        }
        let plan = &self.settings.plan;
        let features = cfg!(feature = "planted-bugs").then_some(["--features", "planted-bugs"]);
        (plan.command())
            .args(["cargo", "run"])
            .option("--manifest-path", workspace.join("cli/Cargo.toml"))
            .args(features.into_iter().flatten())
            .args(["--", "replay"])
            .arg(artifact)
            .option("--target", self.target.name())
            .args(plan.control_fuel_flag())
            .option("--out", "findings")
            .to_string()
    }
}

fn throws_on_every_call(program: &Program, assessment: &Assessment) -> bool {
    // A program of the record format has many idioms, each under a handler of its own.
    let is_tree = program.mode_tuning().is_some();
    is_tree && assessment.exceptions.values().sum::<u64>() >= program.calls()
}

/// A VM, and the features of its runs since the guidance was cleared.
struct Guided {
    vm: Box<dyn Executor>,
    guidance: Guidance,
}

impl Executor for Guided {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        self.vm.load(program)
    }

    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
        let mut run = self.vm.run(mode, limits)?;
        self.guidance.extend(run.evidence.features.drain(..));
        Ok(run)
    }

    fn run_alone(&mut self, mode: &Mode, limits: Limits) -> Result<Option<Observation>, Error> {
        self.vm.run_alone(mode, limits)
    }
}
