//! The logic of a fuzz target: one input through its modes, in this process.

mod varying;

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use jitfuzz_classfile::ClassFile;
use jitfuzz_classgen::Program;
use jitfuzz_classgen::variant::Recipe;

use super::guided::{Aim, Guided};
use super::inputs::{INPUT_FUEL, Modes, examine_input};
use super::known_bugs::KnownBugs;
use crate::backend::{Frontend, NewInput, Plan, Settings, Subject};
use crate::compare::{Assessment, Examiner, Failure, Rigor};
use crate::model::{Error, Executor, Guidance, InputFlags, Kind, Target, Testcase};
use crate::process::{Jdk, Stop};
use crate::reduce::{Reducer, Reproducer};
use crate::report::{Commands, KnownFindings, ProgramReport, ReachRecorder, Remark, Statistics};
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
    was_flaky: bool,
    statistics: Statistics,
    known: Arc<KnownBugs>,
    /// If the VM logs what its compilers reach.
    reach: Option<ReachRecorder>,
    /// If its inputs may be variants.
    variants: Option<Variants>,
}

/// What an input stands for.
enum Candidate<'i> {
    Generated(Box<Program>, InputFlags),
    Class(&'i [u8]),
    Variant(Recipe, InputFlags),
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
            was_flaky: false,
            statistics: Statistics::of(&subject.clone().for_target(target).choices.modes),
            known: Arc::default(),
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
    pub fn know(&mut self, known: &KnownFindings, javac: Option<&Jdk>) {
        self.known = Arc::new(KnownBugs::of(known, &mut self.subject, javac));
    }

    /// Which of those hide nothing, and why.
    #[doc(hidden)]
    pub fn warning(&self) -> Option<String> {
        self.known.warning()
    }

    /// Makes the next input's verdict independent of those before it, at the cost of new JVMs.
    #[doc(hidden)]
    pub fn renew(&mut self) {
        self.vm.renew();
    }

    /// The input of a new program or variant: the flags that it draws on this VM, if any, and its own bytes.
    #[doc(hidden)]
    pub fn with_flags(&self, program: Vec<u8>) -> Vec<u8> {
        let Subject { backend, choices } = &self.subject;
        let flags = match (self.target, &self.variants, Recipe::parse(&program)) {
            (_, Some(variants), Ok(recipe)) => variants.tests.flags_for(recipe.draw),
            (Target::HotSpot, ..) => {
                let program = Program::from_bytes_within(&program, self.settings.plan.filter());
                backend.flags_for(choices, NewInput::Generated(&program))
            }
            _ => return program,
        };
        flags.before(&program)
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
    /// failure, a flaky split included. On another JVM a hang must repeat in fresh processes, and so must a
    /// variant's wrong result.
    pub fn test(&mut self, input: FuzzInput<'_>) -> Result<(), FuzzFailure> {
        let candidate = self.read(input)?;
        let start = Instant::now();
        let outcome = self.test_candidate(&candidate);
        if let Some(variants) = &mut self.variants {
            let mut tables = self.vm.tables();
            tables.retain(|_| self.is_worth_mutating);
            match &candidate {
                Candidate::Variant(recipe, _) => {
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
        let (flags, bytes) = InputFlags::of(input.0);
        if self.variants.is_some()
            && let Ok(recipe) = Recipe::parse(bytes)
        {
            return Ok(Candidate::Variant(recipe, flags));
        }
        let filter = self.settings.plan.filter();
        let program = self.subject.program_of(self.target, bytes, filter)?;
        Ok(Candidate::Generated(Box::new(program), flags))
    }

    fn test_candidate(&mut self, candidate: &Candidate<'_>) -> Result<(), FuzzFailure> {
        self.vm.clear();
        self.was_flaky = false;
        let (mut assessment, variant) = self.examine(candidate, Rigor::Quick)?;
        let program = match candidate {
            Candidate::Generated(program, _) => Some(&**program),
            Candidate::Class(_) | Candidate::Variant(..) => None,
        };
        let is_discard =
            |failure: &Failure| matches!(failure.kind, Kind::Discarded | Kind::Unsupported);
        let mut fails = !assessment.failures.iter().all(is_discard);
        if fails && self.subject.backend.runs_are_costly() {
            let testcase = variant.or_else(|| program.map(Testcase::of_generated));
            if let Some(signatures) = self.known_bugs(testcase.as_ref(), &assessment)? {
                for signature in signatures {
                    *self.statistics.known.entry(signature).or_default() += 1;
                }
                self.statistics.add(&assessment);
                self.is_worth_mutating = false;
                return Ok(());
            }
            let was_legal = assessment
                .failures
                .iter()
                .all(|it| it.kind == Kind::MaybeLegal);
            let (again, _) = self.examine(candidate, Rigor::Thorough)?;
            let first = std::mem::replace(&mut assessment, again);
            if assessment.failures.is_empty() {
                // What was wrong once is still a bug.
                let once = first.failures.into_iter().map(|it| Failure {
                    kind: Kind::Flaky,
                    ..it
                });
                assessment
                    .failures
                    .extend(once.filter(Failure::is_wrong_once));
            }
            if let Some(testcase) = &testcase {
                for failure in &mut assessment.failures {
                    self.reducer(Rigor::Thorough).establish(testcase, failure)?;
                    failure
                        .details
                        .extend(failure.frequency.map(|it| it.to_string()));
                }
            }
            fails = assessment.failures.iter().any(|it| it.fails(true));
            self.statistics.flaky += u64::from(!fails);
            let mut kinds = assessment.failures.iter().map(|it| it.kind);
            self.was_flaky = !fails && !was_legal && kinds.all(|it| it == Kind::Flaky);
        }
        self.statistics.add(&assessment);
        self.is_worth_mutating = !fails
            && self.reached_compiled_code(&assessment)
            && !program.is_some_and(|it| throws_on_every_call(it, &assessment));
        if !fails {
            return Ok(());
        }
        let name = match candidate {
            Candidate::Generated(program, _) => program.name(),
            Candidate::Class(_) => "the class",
            Candidate::Variant(recipe, _) => &recipe.test,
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
            Candidate::Generated(program, flags) => {
                examine_input(&mut examiner, subject, target, program, flags, modes)?
            }
            Candidate::Class(bytes) => {
                examiner.examine_raw_class(bytes, &subject.raw_class_lineup()?)?
            }
            Candidate::Variant(recipe, flags) => {
                let examined = self.with_variants(rigor, |it, examiner| {
                    it.tests.examine(examiner, recipe.clone(), flags.clone())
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

    /// The signatures of a program's bugs, if all of them are known.
    fn known_bugs(
        &mut self,
        testcase: Option<&Testcase>,
        assessment: &Assessment,
    ) -> Result<Option<Vec<String>>, Error> {
        let are_splits = assessment.failures.iter().all(|it| it.kind == Kind::Split);
        let Some(testcase) = testcase.filter(|_| are_splits && !self.known.is_empty()) else {
            return Ok(None);
        };
        let (known, settings) = (self.known.clone(), self.settings.clone());
        let reducer = &mut self.reducer(Rigor::Quick);
        let mut bugs = Vec::new();
        for split in &assessment.failures {
            reducer.separate(Reproducer::new(testcase.clone(), split.clone()), &mut bugs)?;
        }
        for bug in &bugs {
            if known.note_of(bug, reducer, &settings)?.is_none() {
                return Ok(None);
            }
        }
        Ok(Some(bugs.iter().map(Reproducer::signature).collect()))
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

    /// Whether the latest input failed on another JVM, and then passed.
    #[doc(hidden)]
    pub fn was_flaky(&self) -> bool {
        self.was_flaky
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
    pub fn recorder(&self) -> Option<&ReachRecorder> {
        self.reach.as_ref()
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
        if let Ok(Candidate::Variant(recipe, flags)) = self.read(input) {
            return write!(out, "{flags}{recipe}");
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
        let common = choices.common_flags.iter();
        options.extend(common.map(|flag| format!("--common-flag={flag}").into()));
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
