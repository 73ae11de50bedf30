//! The logic of a fuzz target: one input through its modes, in this process.

mod varying;

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jitfuzz_classfile::ClassFile;
use jitfuzz_classgen::Program;
use jitfuzz_classgen::variant::Recipe;

use super::guided::{Aim, Guided};
use super::inputs::{INPUT_FUEL, Modes, examine_input};
use crate::backend::{Frontend, Plan, Settings, Subject};
use crate::compare::{Assessment, Examiner, Failure, Rigor};
use crate::model::{Error, Guidance, Kind, Target, Testcase};
use crate::process::Stop;
use crate::reduce::{Reducer, Reproducer};
use crate::report::{
    Commands, KnownFindings, ProgramReport, Reach, ReachRecorder, Remark, Statistics,
};
use crate::run::FuzzInput;
use varying::Variants;

/// The time of one run on a VM that has no fuel. An input takes milliseconds there, or a second on a debug build.
const RUN_TIME: Duration = Duration::from_secs(20);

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
    known: KnownFindings,
    /// If the VM logs what its compilers reach.
    reach: Option<ReachRecorder>,
    /// If its inputs may be variants.
    variants: Option<Variants>,
}

/// What an input stands for.
enum Candidate<'i> {
    Generated(Box<Program>),
    Class(&'i [u8]),
    Variant(Recipe),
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
        settings.limits.time = RUN_TIME;
        let mut reach = None;
        if settings.subject()?.backend.has_events() {
            reach = Some(ReachRecorder::attach(&mut settings)?);
        }
        let subject = settings.subject()?;
        let edge_map = reach.as_ref().and_then(|it| it.edge_map.as_deref());
        Ok(Self {
            target,
            vm: Guided::new(subject.recording_executor(&settings.stop())?, edge_map),
            reach,
            variants: None,
            stop: settings.stop(),
            modes: Modes::Drawn,
            is_worth_mutating: false,
            statistics: Statistics::of(&subject.clone().for_target(target).choices.modes),
            known: KnownFindings::default(),
            settings,
            subject,
        })
    }

    /// Runs every input in all of the plan's modes. Otherwise one of the tree format runs in the
    /// reference and the modes that it draws.
    pub fn run_all_modes(&mut self) {
        self.modes = Modes::All;
    }

    /// An input that shows one of these bugs on another JVM is counted, and does not fail.
    #[doc(hidden)]
    pub fn know(&mut self, known: KnownFindings) {
        self.subject.choices.known = known.signatures(self.subject.backend.jdk_version());
        self.known = known;
    }

    /// Favours the events, and the edges of the functions and files, that a regular expression matches.
    #[doc(hidden)]
    pub fn aim(&mut self, pattern: &str) -> Result<(), Error> {
        let Some(reach) = &self.reach else {
            return Err(Error::Usage("--aim is for the hotspot target".into()));
        };
        self.vm.aim = Some(Aim::new(pattern, reach.edge_map.as_deref())?);
        Ok(())
    }

    /// Runs an input as its target does. On a VM in this process, anything but agreement or a discard is a
    /// failure, a flaky split included. On another JVM a failure must repeat in fresh processes.
    pub fn test(&mut self, input: FuzzInput<'_>) -> Result<(), FuzzFailure> {
        let candidate = self.read(input)?;
        let start = Instant::now();
        let outcome = self.test_candidate(&candidate);
        if let Some(variants) = &mut self.variants {
            let mut tables = self.vm.tables();
            tables.retain(|_| self.is_worth_mutating);
            match &candidate {
                Candidate::Variant(recipe) => {
                    variants.search.learn(recipe, &tables, start.elapsed())
                }
                _ => _ = variants.search.count(&tables),
            }
        }
        outcome
    }

    fn read<'i>(&self, input: FuzzInput<'i>) -> Result<Candidate<'i>, Error> {
        if self.target == Target::Mutate {
            return Ok(Candidate::Class(input.0));
        }
        if self.variants.is_some()
            && let Ok(recipe) = Recipe::parse(input.0)
        {
            return Ok(Candidate::Variant(recipe));
        }
        let filter = self.settings.plan.filter();
        let program = self.subject.program_of(self.target, input.0, filter)?;
        Ok(Candidate::Generated(Box::new(program)))
    }

    fn test_candidate(&mut self, candidate: &Candidate<'_>) -> Result<(), FuzzFailure> {
        self.vm.clear();
        let (mut assessment, variant) = self.examine(candidate, Rigor::Quick)?;
        let program = match candidate {
            Candidate::Generated(program) => Some(&**program),
            Candidate::Class(_) | Candidate::Variant(_) => None,
        };
        let is_discard =
            |failure: &Failure| matches!(failure.kind, Kind::Discarded | Kind::Unsupported);
        let mut fails = !assessment.failures.iter().all(is_discard);
        if fails && self.subject.backend.runs_are_costly() {
            let testcase = variant.or_else(|| program.map(Testcase::of_generated));
            if let Some(signature) = self.known_bug(testcase, &assessment)? {
                *self.statistics.known.entry(signature).or_default() += 1;
                self.statistics.add(&assessment);
                self.is_worth_mutating = false;
                return Ok(());
            }
            (assessment, _) = self.examine(candidate, Rigor::Thorough)?;
            fails = assessment
                .failures
                .iter()
                .any(|failure| failure.fails(true));
            self.statistics.flaky += u64::from(!fails);
        }
        self.statistics.add(&assessment);
        self.is_worth_mutating = !fails
            && self.reached_compiled_code(&assessment)
            && !program.is_some_and(|it| throws_on_every_call(it, &assessment));
        if !fails {
            return Ok(());
        }
        let name = match candidate {
            Candidate::Generated(program) => program.name(),
            Candidate::Class(_) => "the class",
            Candidate::Variant(recipe) => &recipe.test,
        };
        Err(FuzzFailure::Found(
            ProgramReport::of(&assessment, name, true).remarks,
        ))
    }

    /// A variant that was judged comes with its classes.
    fn examine(
        &mut self,
        candidate: &Candidate<'_>,
        rigor: Rigor,
    ) -> Result<(Assessment, Option<Testcase>), Error> {
        let target = self.target;
        let modes = self.modes;
        let Reducer {
            subject,
            mut examiner,
        } = self.reducer(rigor);
        let assessment = match candidate {
            Candidate::Generated(program) => {
                examine_input(&mut examiner, subject, target, program, modes)?
            }
            Candidate::Class(bytes) => {
                examiner.examine_raw_class(bytes, &subject.raw_class_lineup()?)?
            }
            Candidate::Variant(recipe) => {
                let examined = self.with_variants(rigor, |it, examiner| {
                    it.tests.examine(examiner, recipe.clone())
                })?;
                let examined = examined.expect("only a fuzzer with tests reads a variant");
                return Ok((examined.assessment, examined.testcase));
            }
        };
        Ok((assessment, None))
    }

    fn reducer(&mut self, rigor: Rigor) -> Reducer<'_> {
        Reducer {
            subject: &self.subject,
            examiner: Examiner {
                vm: &mut self.vm,
                hotspot: None,
                limits: self.settings.limits,
                rigor,
                may_decline: self.subject.backend.may_decline(),
                stop: &self.stop,
            },
        }
    }

    /// The signature of a program's failure, if that is known.
    fn known_bug(
        &mut self,
        testcase: Option<Testcase>,
        assessment: &Assessment,
    ) -> Result<Option<String>, Error> {
        let split = assessment.failures.iter().find(|it| it.kind == Kind::Split);
        let Some((testcase, split)) = testcase.zip(split).filter(|_| self.known.has_bugs()) else {
            return Ok(None);
        };
        let mut found = Reproducer::new(testcase, split.clone());
        self.reducer(Rigor::Quick).blame(&mut found)?;
        let jdk = self.subject.backend.jdk_version();
        Ok(Some(found.signature()).filter(|it| self.known.note_of(it, jdk).is_some()))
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

    /// Every table of counters of the latest input, the most telling first.
    #[doc(hidden)]
    pub fn tables(&self) -> Vec<&[u8]> {
        self.vm.tables()
    }

    /// The edge counters of a VM in another process, for the latest input.
    #[doc(hidden)]
    pub fn edges(&self) -> &[u8] {
        &self.vm.edges
    }

    /// What the inputs so far have reached, if the VM logs that.
    #[doc(hidden)]
    pub fn reach(&self) -> Option<Reach> {
        self.reach.as_ref().map(ReachRecorder::reach)
    }

    /// How many edges the aim matches, and how many inputs have reached it.
    #[doc(hidden)]
    pub fn aimed(&self) -> Option<(usize, u64)> {
        self.vm
            .aim
            .as_ref()
            .map(|aim| (aim.edges.len(), aim.inputs))
    }

    /// What the inputs so far did.
    pub fn statistics(&self) -> &Statistics {
        &self.statistics
    }

    /// Prints an input as this fuzzer reads it.
    #[doc(hidden)]
    pub fn describe(&self, input: FuzzInput<'_>, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Ok(Candidate::Variant(recipe)) = self.read(input) {
            return write!(out, "{recipe}");
        }
        if self.target != Target::Mutate {
            return input.describe_on(
                if self.target == Target::HotSpot {
                    self.target
                } else {
                    Target::Jitfuzz
                },
                Some(&self.subject),
                self.settings.plan.filter(),
                out,
            );
        }
        match ClassFile::parse(input.0) {
            Ok(class) => write!(out, "{}", class.disassemble()),
            Err(cause) => writeln!(out, "no class file ({cause}): {:?}", input.0),
        }
    }

    /// The options of `replay` that choose the same JVM, modes and flags. Our own VM needs none.
    fn vm_options(&self) -> Vec<OsString> {
        let Subject { backend, choices } = &self.subject;
        let mut options = match backend.frontend() {
            Frontend::Command { options, .. } if !options.is_empty() => options,
            _ => return Vec::new(),
        };
        options.extend(["--modes".into(), choices.modes.join(",").into()]);
        options.extend(
            choices
                .flags
                .iter()
                .map(|flag| format!("--vm-flag={flag}").into()),
        );
        if let Some(variants) = &self.variants {
            options.extend(["--from".into(), variants.tests.folder().into()]);
            if let Some(jdk) = &variants.compiler {
                options.extend(["--also-java".into(), jdk.java().into()]);
            }
        }
        options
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
            .args(self.vm_options())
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
