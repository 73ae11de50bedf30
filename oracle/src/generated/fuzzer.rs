//! The logic of the fuzz target: one input through every default mode, in this process.

use std::fmt;
use std::path::Path;

use arbitrary::{Arbitrary, Unstructured};
use jitfuzz_classgen::{Program, Shape, seed_bytes};
use sha1_smol::Sha1;

use super::Statistics;
use super::bench::Bench;
use crate::judge::Rigor;
use crate::shell::ShellCommand;
use crate::{Embedded, Error, Kind, Limits, Plan, Remark, stored};

/// The fuel of an input's reference run. It bounds the cost of one input; the generator stays far below it.
pub(super) const INPUT_FUEL: u64 = 2_000_000;

/// The bytes of one fuzz input. `Debug` prints the program that they stand for, and the options that they draw.
#[derive(Clone, Copy)]
pub struct FuzzInput<'a>(pub &'a [u8]);

impl FuzzInput<'_> {
    /// As `Debug`, under a plan whose filter may make it another program.
    pub fn describe(self, plan: &Plan, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let program = Program::from_bytes_within(self.0, plan.filter());
        writeln!(out, "{program:?}knobs drawn:")?;
        let lineup = plan.tuned_lineup(Some(program.tuning()));
        let mut tuned = lineup.modes.iter().filter(|mode| !mode.knobs.is_empty());
        tuned.try_for_each(|mode| writeln!(out, "  {}: {}", mode.name(), ShellCommand::with_knobs(mode.knobs())))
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

/// Writes the inputs that a fuzzer starts from, a seed for each classic category and each idiom, and says how many there are.
pub fn write_seed_corpus(folder: &Path) -> Result<usize, Error> {
    let shapes = [(Shape::Classic, 16), (Shape::Full, 20)];
    let seeds: Vec<_> =
        shapes.into_iter().flat_map(|(shape, count)| (0..count).map(move |seed| (shape, seed))).collect();
    for &(shape, seed) in &seeds {
        stored::write_whole(&folder.join(format!("seed-{shape}-{seed:02}")), &seed_bytes(seed, shape))?;
    }
    Ok(seeds.len())
}

/// Judges fuzz inputs on one reused VM.
pub struct Fuzzer {
    bench: Bench<Embedded>,
    plan: Plan,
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
    pub fn new(plan: Plan) -> Result<Self, Error> {
        let limits = Limits { fuel: Some(INPUT_FUEL), ..Limits::default() };
        let bench = Bench { subject: Embedded::new()?, hotspot: None, limits, rigor: Rigor::Quick };
        Ok(Self { bench, statistics: Statistics::of(&plan), plan })
    }

    /// Runs an input in every mode. Anything but agreement or a discard is a failure, a flaky split included.
    pub fn test(&mut self, input: FuzzInput<'_>) -> Result<(), FuzzFailure> {
        let program = Program::from_bytes_within(input.0, self.plan.filter());
        let lineup = self.plan.tuned_lineup(Some(program.tuning()));
        let examination = self.bench.examine(&program, &lineup)?;
        self.statistics.add(&examination);
        if examination.faults.iter().all(|fault| fault.kind == Kind::Discarded) {
            return Ok(());
        }
        Err(FuzzFailure::Found(examination.report(program.name(), true).remarks))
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
            .args(self.plan.control_fuel_flag())
            .option("--out", "findings")
            .to_string()
    }
}
