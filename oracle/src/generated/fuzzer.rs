//! The logic of the fuzz target: one input through its modes, in this process.

use std::fmt;
use std::path::Path;

use arbitrary::{Arbitrary, Unstructured};
use jitfuzz_classgen::{Program, Shape, seed_bytes};
use sha1_smol::Sha1;

use super::bench::Bench;
use super::target::Modes;
use super::{Statistics, Target};
use crate::embedded::Compilers;
use crate::examination::Examination;
use crate::judge::Rigor;
use crate::shell::ShellCommand;
use crate::{Embedded, Error, Guidance, Kind, Limits, Mode, ModeDefinition, Plan, Remark, stored};

/// The fuel of an input's reference run. It bounds the cost of one input; the generator stays far below it.
pub(super) const INPUT_FUEL: u64 = 2_000_000;

/// The bytes of one fuzz input. `Debug` prints the program that they stand for, and the options that they draw.
#[derive(Clone, Copy)]
pub struct FuzzInput<'a>(pub &'a [u8]);

impl FuzzInput<'_> {
    /// As `Debug`, under a plan whose filter may make it another program.
    pub fn describe(self, plan: &Plan, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let program = Program::from_bytes_within(self.0, plan.filter());
        write!(out, "{program:?}")?;
        let drawn = plan.drawn_by(&program, &program.build().unwrap_or_default());
        let names: Vec<_> = drawn.modes().iter().map(|mode| mode.name()).collect();
        writeln!(out, "modes drawn: {}\nknobs drawn:", names.join(", "))?;
        let lineup = plan.lineup_for(&program);
        let mut tuned = lineup.modes.iter().filter(|mode| !mode.knobs.is_empty());
        tuned.try_for_each(|mode| {
            writeln!(
                out,
                "  {}: {}",
                mode.name(),
                ShellCommand::with_knobs(mode.knobs())
            )
        })
    }

    /// The name under which libFuzzer saves it after a crash.
    pub fn artifact_name(self) -> String {
        format!("crash-{}", Sha1::from(self.0).digest())
    }
}

impl<'a> Arbitrary<'a> for FuzzInput<'a> {
    fn arbitrary(input: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        input.bytes(input.len()).map(Self)
    }
}

impl fmt::Debug for FuzzInput<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.describe(&Plan::default(), out)
    }
}

/// Writes the inputs that a target starts from, and says how many there are.
///
/// There is one for each classic category and each idiom. `mutate` gets the classes of those programs that have only one.
pub fn write_seed_corpus(target: Target, folder: &Path) -> Result<usize, Error> {
    let mut written = 0;
    for (shape, count) in [(Shape::Classic, 16), (Shape::Full, 20)] {
        for seed in 0..count {
            let mut bytes = seed_bytes(seed, shape);
            if target == Target::Mutate {
                let classes = Program::from_bytes(&bytes).build().expect("a seed builds");
                let [class] = &classes[..] else { continue };
                bytes = class.to_bytes().expect("a generated class can be written");
            }
            stored::write_whole(&folder.join(format!("seed-{shape}-{seed:02}")), &bytes)?;
            written += 1;
        }
    }
    Ok(written)
}

/// Judges fuzz inputs on one reused VM.
pub struct Fuzzer {
    target: Target,
    bench: Bench<Embedded>,
    plan: Plan,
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
    /// Starts the VM.
    pub fn new(target: Target, plan: Plan) -> Result<Self, Error> {
        let limits = Limits {
            fuel: Some(INPUT_FUEL),
            ..Limits::default()
        };
        let mut subject = Embedded::new()?;
        subject.guidance = Some(Guidance::default());
        let bench = Bench {
            subject,
            hotspot: None,
            limits,
            rigor: Rigor::Quick,
        };
        Ok(Self {
            target,
            bench,
            modes: Modes::Drawn,
            is_worth_mutating: false,
            statistics: Statistics::of(&target.lineup(&plan, None)),
            plan,
        })
    }

    /// Runs every input in all of the plan's modes. Otherwise one of the tree format runs in the
    /// reference and the modes that it draws.
    pub fn run_all_modes(&mut self) {
        self.modes = Modes::All;
    }

    /// Runs an input as its target does. Anything but agreement or a discard is a failure, a flaky split included.
    pub fn test(&mut self, input: FuzzInput<'_>) -> Result<(), FuzzFailure> {
        self.bench
            .subject
            .guidance
            .iter_mut()
            .for_each(Guidance::clear);
        let program = (self.target != Target::Mutate)
            .then(|| Program::from_bytes_within(input.0, self.plan.filter()));
        let examination = match &program {
            Some(program) => {
                self.bench
                    .examine_for(self.target, program, &self.plan, self.modes)?
            }
            None => self.bench.examine_class(input.0, &self.plan)?,
        };
        self.statistics.add(&examination);
        self.is_worth_mutating = is_worth_mutating(program.as_ref(), &examination);
        if examination
            .faults
            .iter()
            .all(|fault| fault.kind == Kind::Discarded)
        {
            return Ok(());
        }
        let name = program.as_ref().map_or("the class", Program::name);
        Err(FuzzFailure::Found(examination.report(name, true).remarks))
    }

    /// Whether the mutants of the latest input would test anything. They would not if it missed the
    /// compiled code that its modes promise, or if it throws on every call, so that most of it is
    /// compiled but never runs.
    pub fn is_worth_mutating(&self) -> bool {
        self.is_worth_mutating
    }

    /// What the latest input made the compilers do.
    pub fn guidance(&self) -> &Guidance {
        self.bench
            .subject
            .guidance
            .as_ref()
            .expect("a fuzzer's VM keeps it")
    }

    /// What the inputs so far did.
    pub fn statistics(&self) -> &Statistics {
        &self.statistics
    }

    /// The command that turns a saved input into a minimized finding, built from the checkout at `workspace`.
    pub fn replay_command(&self, workspace: &Path, artifact: &Path) -> String {
        let features = cfg!(feature = "planted-bugs").then_some(["--features", "planted-bugs"]);
        (self.plan.command())
            .args(["cargo", "run"])
            .option("--manifest-path", workspace.join("cli/Cargo.toml"))
            .args(features.into_iter().flatten())
            .args(["--", "replay"])
            .arg(artifact)
            .option("--target", self.target.name())
            .args(self.plan.control_fuel_flag())
            .option("--out", "findings")
            .to_string()
    }
}

fn is_worth_mutating(program: Option<&Program>, examination: &Examination) -> bool {
    let compiles = |mode: &Mode| {
        ModeDefinition::named(mode.name()).is_ok_and(|it| it.compilers != Compilers::None)
    };
    let is_confirmed = examination
        .runs
        .iter()
        .any(|(mode, is_confirmed)| *is_confirmed && compiles(mode));
    let thrown: u64 = examination.exceptions.values().sum();
    // A program of the record format has many idioms, each under a handler of its own.
    let tree = program.filter(|program| program.mode_tuning().is_some());
    is_confirmed && tree.is_none_or(|program| thrown < program.calls())
}
