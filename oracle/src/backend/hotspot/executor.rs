//! HotSpot as an [`Executor`]: a plan with compilers of its own, and the independent check on our VM.
//!
//! Classes in memory go to a long-lived runner JVM for each set of flags, since starting one costs more than many such
//! runs. A program on disk may start threads or read its class path, so it gets a JVM of its own.

use std::fs;
use std::process::Command;

use super::edges::{self, Counters};
use super::events::{ThreadLogs, events};
use super::jvm::Jvm;
use super::modes::BaseMode;
use super::runner::{Runner, Traces};
use super::scope::Scope;
use super::watchdog::Watchdog;
use super::{code, graal, log, pathology};
use crate::backend::crash_report;
use crate::backend::staged::Staged;
use crate::backend::{Plan, harm, launch_errors};
use crate::compare::Interpreter;
use crate::model::{
    Classes, Ending, Error, Executor, Limits, Mode, Observation, Run, TestProgram, Testcase,
};
use crate::process::{
    Jdk, Message, Rights, Stop, capture_watched, class_parts, scratch_folder, tool,
};

/// Enough for the reference, the eight setups of inputs without flags, and a blame. The one that was used longest ago
/// goes first.
const MAX_RUNNERS: usize = 14;
/// A block of programs never comes back to its flags, so a JVM goes when it has had no part in so many runs.
const MAX_IDLE_RUNS: u64 = 192;

/// Graal would shut down whenever its JVM waits a second for a program, and take long to start again.
const STAY_READY: &str = "-XX:JVMCICompilerIdleDelay=0";
/// Checks of a debug build that start so may rightly take any time.
const VERIFYING: [&str; 2] = ["-XX:+Verify", "-XX:Verify"];

/// What keeps a JVM from leaving anything behind, if it has them. None bears on what a program does.
const TIDY: [&str; 2] = ["-XX:-UsePerfData", "-XX:-CreateCoredumpOnCrash"];

/// A JDK's `java`, with its bytecode verifier on. Its modes are [`INTERPRETER`](Self::INTERPRETER) and each [`BaseMode`].
pub(crate) struct HotSpot {
    jvm: Jvm,
    stop: Stop,
    /// By their modes and arguments, each with the number of its latest run.
    runners: Vec<((Mode, Vec<String>), u64, Runner)>,
    runs: u64,
    /// Or how each run ends, if there is nothing to run.
    loaded: Result<Loaded, Ending>,
    /// Whether the evidence of its runs has events and edges.
    pub(super) records: bool,
    /// Whether it has the machine code too.
    pub(super) reads_code: bool,
}

struct Loaded {
    staged: Staged,
    scope: Scope,
    rights: Rights,
    /// For a runner, if the classes are in memory.
    request: Option<Message>,
}

impl HotSpot {
    /// The name of the mode that another VM is compared with.
    pub(crate) const INTERPRETER: &str = "java -Xint";

    /// A JDK's interpreter, as the reference for another VM.
    pub(crate) fn interpreter(jdk: &Jdk, plan: &Plan, stop: &Stop) -> Result<Interpreter, Error> {
        Ok(Interpreter {
            vm: plan.with_common_flags(Box::new(Self::on(Jvm::probe(jdk)?, stop.clone()))),
            mode: Mode::new(Self::INTERPRETER),
        })
    }

    pub(super) fn on(jvm: Jvm, stop: Stop) -> Self {
        Self {
            jvm,
            stop,
            runners: Vec::new(),
            runs: 0,
            loaded: Err(Ending::Refused("no program is loaded".into())),
            records: false,
            reads_code: false,
        }
    }

    fn arguments(&self, mode: &Mode, loaded: &Loaded) -> Result<Vec<String>, Error> {
        self.arguments_in(&loaded.scope, mode, loaded)
    }

    fn arguments_in(
        &self,
        scope: &Scope,
        mode: &Mode,
        loaded: &Loaded,
    ) -> Result<Vec<String>, Error> {
        let common = &loaded.staged.program.invocation.flags;
        let mut arguments = self.jvm.arguments(mode, scope, common)?;
        if loaded.rights == Rights::Confined {
            arguments.extend(harm::CONFINING_FLAGS.map(String::from));
        }
        Ok(arguments)
    }

    /// One runner serves all generated programs, so it has the modules and the commands that any of them needs. Preview
    /// features change the library, so programs that use them have another.
    fn runner_arguments(&self, mode: &Mode, loaded: &Loaded) -> Result<Vec<String>, Error> {
        let mut scope = loaded.scope.clone();
        let has_generated_code = scope.is_generated() || scope.is_variant;
        scope.has_vectors |= has_generated_code && self.jvm.library.has_vectors();
        if has_generated_code {
            scope.has_value_arrays |= scope.has_previews && self.jvm.has_values();
            scope.directives = jitfuzz_classgen::Directive::ALL.into();
        }
        self.arguments_in(&scope, mode, loaded)
    }

    fn java(&self, mode: &Mode, arguments: &[String], logs: bool) -> Command {
        let mut command = tool(self.jvm.jdk.java());
        command
            .envs(mode.knobs())
            .args(TIDY.iter().filter(|flag| self.jvm.flags.has(flag)));
        // A blame names a log file of its own.
        command
            .args(log::FLAGS.iter().filter(|_| logs))
            .args(arguments);
        command.args(self.jvm.graal.as_ref().map(|_| STAY_READY));
        command.args((logs && self.reads_code).then_some(code::FLUSHING));
        if logs && self.records {
            command
                .args(self.jvm.graal_flags([graal::OPTIMIZATION_LOG]))
                .env(edges::VARIABLE.0, edges::VARIABLE.1);
        } else if logs && !arguments.iter().any(|it| it == log::COMPILATIONS) {
            command.arg(log::TRAPS_ONLY);
        }
        command
    }

    /// Runs the program in a JVM of its own, and gives what that logged too.
    fn launch(
        &self,
        loaded: &Loaded,
        mode: &Mode,
        limits: Limits,
        logs: bool,
    ) -> Result<(Observation, Traces), Error> {
        let folder = scratch_folder()?;
        let arguments = self.arguments(mode, loaded)?;
        let named = arguments
            .iter()
            .rev()
            .find_map(|it| it.strip_prefix(log::FILE_FLAG));
        let log_file = folder.path().join(named.unwrap_or(log::FILE));
        let mut watchdog = Watchdog::new(log_file.clone(), limits.compilation);
        let mut java = self.java(mode, &arguments, logs);
        java.current_dir(&folder)
            .arg("-cp")
            .arg(loaded.staged.class_path()?)
            .arg(loaded.staged.main_class())
            .args(loaded.staged.program.arguments());
        let mut run = capture_watched(
            loaded.rights,
            &mut java,
            limits.time,
            &self.stop,
            &mut |group, is_due| watchdog.poll(group, is_due),
        )?;
        crash_report::collect(folder.path(), &mut run)?;
        let logged = fs::read(log_file).unwrap_or_default();
        let streams = [&run.stdout, &run.stderr, &logged];
        let did_not_start = run.ending == Ending::Exit(1)
            && run.uncaught().is_none()
            && streams
                .iter()
                .any(|it| launch_errors::tells_of_no_start(it));
        if did_not_start && logs {
            // The flags that make it log also silence it.
            return self.launch(loaded, mode, limits, false);
        }
        if did_not_start {
            let words = launch_errors::first_words(&run);
            run.ending =
                Ending::NotStarted(format!("java did not start in {}:\n{words}", mode.name()));
        } else if let Some(refusal) = launch_errors::refusal(&run) {
            run.ending = Ending::Refused(refusal);
        }
        let mut traces = Traces {
            log: String::from_utf8_lossy(&logged).into(),
            compiling: watchdog.compiling().map(String::from),
            ..Traces::default()
        };
        if !matches!(run.ending, Ending::Exit(_)) {
            ThreadLogs::of(&traces.log).inspect(ThreadLogs::remove_left);
        }
        if let Some(mut counters) = Counters::open(folder.path())? {
            traces.edges = counters.take()?;
        }
        Ok((run, traces))
    }

    /// Runs the program in a runner. `None` if it needs a JVM of its own.
    fn run_shared(
        &mut self,
        mode: &Mode,
        limits: Limits,
        logs: bool,
    ) -> Result<Option<(Observation, Traces)>, Error> {
        let Ok(
            loaded @ Loaded {
                request: Some(request),
                ..
            },
        ) = &self.loaded
        else {
            return Ok(None);
        };
        let key = (mode.clone(), self.runner_arguments(mode, loaded)?);
        self.runs += 1;
        let mut runner = match self.runners.iter().position(|(other, ..)| *other == key) {
            Some(index) => self.runners.remove(index).2,
            None => match Runner::start(self.java(mode, &key.1, logs), loaded.rights, &self.stop) {
                Ok(runner) => runner,
                Err(error) => {
                    // A plain launch shows the JVM's own words.
                    let plain = self.launch(loaded, mode, limits, false)?;
                    let is_explained =
                        matches!(plain.0.ending, Ending::NotStarted(_) | Ending::Crash(_));
                    return if is_explained {
                        Ok(Some(plain))
                    } else {
                        Err(error)
                    };
                }
            },
        };
        let run = runner.run(request, limits)?;
        self.runners
            .extend(runner.is_usable().then_some((key, self.runs, runner)));
        self.runners
            .retain(|(_, latest, _)| self.runs - latest < MAX_IDLE_RUNS);
        self.runners
            .drain(..self.runners.len().saturating_sub(MAX_RUNNERS));
        Ok(run)
    }
}

fn base_of(mode: &Mode) -> Result<BaseMode, Error> {
    match mode.name() {
        HotSpot::INTERPRETER => Ok(BaseMode::Interpreter),
        name => BaseMode::named(name),
    }
}

/// Notes the pathology of a run, if its compilers were watched.
fn diagnose(run: &mut Observation, traces: &Traces, mode: &Mode, limits: Limits) {
    if limits.compilation.is_some() {
        run.pathology =
            pathology::of(run, &traces.log, &mode.flags, traces.compiling.as_deref()).map(Box::new);
    }
}

/// The mode without its checks, if they may be why a compilation took too long. Its run then stands for the mode's.
fn unverified(mode: &Mode, run: &Observation) -> Option<Mode> {
    let mut plain = mode.clone();
    plain
        .flags
        .retain(|flag| !VERIFYING.iter().any(|it| flag.starts_with(it)));
    (run.ending == Ending::CompileLimit && plain != *mode).then_some(plain)
}

impl Executor for HotSpot {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        let request = match &program.classes {
            Classes::Memory(_) if program.invocation.libraries.is_empty() => {
                Some(request(program)?)
            }
            _ => None,
        };
        // Without its classes the program would not be compiled, and the modes would agree on nothing.
        let testcase = Testcase::read(program).map_err(|it| Ending::Refused(it.to_string()));
        self.loaded = testcase.and_then(|testcase| {
            let scope = Scope::of(&testcase);
            Ok(Loaded {
                staged: Staged::new(program),
                // A class loader of its own would look for the program on the class path, where a runner has none.
                request: request.filter(|_| !scope.is_open),
                scope,
                rights: harm::rights(program, &testcase, true).map_err(Ending::Unsupported)?,
            })
        });
        Ok(())
    }

    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
        let base = base_of(mode)?;
        let logs = base != BaseMode::Interpreter;
        let shared = self.run_shared(mode, limits, logs)?;
        let loaded = match &self.loaded {
            Ok(loaded) => loaded,
            Err(ending) => return Ok(Run::ended(ending.clone())),
        };
        let (mut observation, traces) =
            shared.map_or_else(|| self.launch(loaded, mode, limits, logs), Ok)?;
        if let Some(plain) = unverified(mode, &observation) {
            return self.run(&plain, limits);
        }
        diagnose(&mut observation, &traces, mode, limits);
        let mut run = Run::from(observation);
        let main_class = loaded.staged.main_class();
        let test = loaded
            .staged
            .program
            .test_method
            .as_deref()
            .map(|method| (&*main_class, method));
        run.evidence.confirmed = log::confirms(&traces.log, base, &loaded.scope, test);
        if self.records {
            (run.evidence.events, run.evidence.features) = events(&traces.log);
            let process = traces.process.filter(|_| self.reads_code);
            run.evidence.code = process.and_then(|it| code::print(it, &traces.log, self.jvm.cpu()));
            run.evidence.edges = traces.edges;
        }
        Ok(run)
    }

    fn run_alone(&mut self, mode: &Mode, limits: Limits) -> Result<Option<Observation>, Error> {
        let loaded = match &self.loaded {
            Ok(loaded) => loaded,
            Err(ending) => return Ok(Some(Run::ended(ending.clone()).observation)),
        };
        let logs = limits.compilation.is_some() && base_of(mode)? != BaseMode::Interpreter;
        let (mut run, traces) = self.launch(loaded, mode, limits, logs)?;
        if let Some(plain) = unverified(mode, &run) {
            return self.run_alone(&plain, limits);
        }
        diagnose(&mut run, &traces, mode, limits);
        Ok(Some(run))
    }

    fn renew(&mut self) {
        self.runners.clear();
    }
}

/// What a runner is sent: the main class, the number of arguments, the arguments, and the classes.
fn request(program: &TestProgram) -> Result<Message, Error> {
    let head = [
        program.main_class.clone(),
        program.arguments().len().to_string(),
    ];
    let words = head.iter().chain(program.arguments());
    let mut parts: Message = words.map(|word| word.clone().into_bytes()).collect();
    parts.extend(class_parts(&program.classes)?);
    Ok(parts)
}
