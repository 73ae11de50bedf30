//! HotSpot as an [`Executor`]: a subject with compilers of its own, and the independent check on our VM.
//!
//! Classes in memory go to a long-lived runner JVM for each set of flags, since starting one costs more than many such
//! runs. A program on disk may start threads or read its class path, so it gets a JVM of its own.

use std::fs;
use std::process::Command;

use super::jvm::{Jvm, Scope};
use super::log;
use super::modes::BaseMode;
use super::runner::Runner;
use crate::backend::crash_report;
use crate::backend::staged::Staged;
use crate::compare::Interpreter;
use crate::model::{
    Classes, Ending, Error, Executor, Limits, Mode, Observation, Run, TestProgram, Testcase,
};
use crate::process::{Jdk, Message, Stop, capture_unless, class_parts, scratch_folder, tool};

/// Enough for the reference and each mode. The one that was used longest ago goes first.
const MAX_RUNNERS: usize = BaseMode::ALL.len();

/// What keeps a JVM from leaving anything behind, if it has them. None bears on what a program does.
const TIDY: [&str; 2] = ["-XX:-UsePerfData", "-XX:-CreateCoredumpOnCrash"];

/// A JDK's `java`, with its bytecode verifier on. Its modes are [`INTERPRETER`](Self::INTERPRETER) and those of
/// [`ExternalVm::hotspot`](crate::ExternalVm::hotspot).
pub struct HotSpot {
    jvm: Jvm,
    stop: Stop,
    /// By their modes and arguments.
    runners: Vec<((Mode, Vec<String>), Runner)>,
    loaded: Option<Loaded>,
}

struct Loaded {
    staged: Staged,
    scope: Scope,
    /// For a runner, if the classes are in memory.
    request: Option<Message>,
}

impl HotSpot {
    /// The name of the mode that another VM is compared with.
    pub const INTERPRETER: &str = "java -Xint";

    /// Checks that the JDK runs.
    pub fn new(jdk: &Jdk) -> Result<Self, Error> {
        Ok(Self::on(Jvm::probe(jdk)?, Stop::default()))
    }

    /// A JDK's interpreter, as the reference for another VM.
    pub(crate) fn interpreter(jdk: &Jdk) -> Result<Interpreter, Error> {
        Ok(Interpreter {
            vm: Box::new(Self::new(jdk)?),
            mode: Mode::new(Self::INTERPRETER),
        })
    }

    pub(super) fn on(jvm: Jvm, stop: Stop) -> Self {
        Self {
            jvm,
            stop,
            runners: Vec::new(),
            loaded: None,
        }
    }

    fn java(&self, mode: &Mode, scope: &Scope, logs: bool) -> Result<Command, Error> {
        let mut command = tool(self.jvm.jdk.java());
        command
            .envs(mode.knobs())
            .args(TIDY.iter().filter(|flag| self.jvm.flags.has(flag)));
        command
            .args(self.jvm.arguments(mode, scope)?)
            .args(log::FLAGS.iter().filter(|_| logs));
        Ok(command)
    }

    /// Runs the program in a JVM of its own.
    fn launch(
        &self,
        loaded: &Loaded,
        mode: &Mode,
        limits: Limits,
        logs: bool,
    ) -> Result<(Observation, String), Error> {
        let folder = scratch_folder()?;
        let mut java = self.java(mode, &loaded.scope, logs)?;
        java.current_dir(&folder)
            .arg("-cp")
            .arg(loaded.staged.class_path()?)
            .arg(loaded.staged.main_class());
        let mut run = capture_unless(&mut java, limits.time, &self.stop)?;
        crash_report::collect(folder.path(), &mut run)?;
        let logged = fs::read(folder.path().join(log::FILE)).unwrap_or_default();
        Ok((
            launched(run, mode)?,
            String::from_utf8_lossy(&logged).into(),
        ))
    }

    fn run_shared(
        &mut self,
        mode: &Mode,
        limits: Limits,
        logs: bool,
    ) -> Result<Option<(Observation, String)>, Error> {
        let Some(Loaded {
            scope,
            request: Some(request),
            ..
        }) = &self.loaded
        else {
            return Ok(None);
        };
        let key = (mode.clone(), self.jvm.arguments(mode, scope)?);
        let mut runner = match self.runners.iter().position(|(other, _)| *other == key) {
            Some(index) => self.runners.remove(index).1,
            None => Runner::start(self.java(mode, scope, logs)?)?,
        };
        let run = runner.run(request, limits.time, &self.stop)?;
        self.runners
            .extend(runner.is_usable().then_some((key, runner)));
        self.runners
            .drain(..self.runners.len().saturating_sub(MAX_RUNNERS));
        Ok(run)
    }
}

impl Executor for HotSpot {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        let (classes, request) = match &program.classes {
            Classes::Memory(classes) => {
                let name = program.main_class.clone().into_bytes();
                (
                    classes.clone(),
                    Some([vec![name], class_parts(&program.classes)?].concat()),
                )
            }
            // What cannot be read here is for the JVM to refuse.
            Classes::Path(path) => (
                Testcase::read(path, &program.main_class)
                    .map(|it| it.classes)
                    .unwrap_or_default(),
                None,
            ),
        };
        let scope = Scope::of(
            classes
                .iter()
                .map(|class| &*class.name)
                .chain([&*program.main_class]),
        );
        self.loaded = Some(Loaded {
            staged: Staged::new(program),
            scope,
            request,
        });
        Ok(())
    }

    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
        let base = if mode.name() == Self::INTERPRETER {
            BaseMode::Interpreter
        } else {
            BaseMode::named(mode.name())?
        };
        let logs = base != BaseMode::Interpreter;
        let shared = self.run_shared(mode, limits, logs)?;
        let Some(loaded) = &self.loaded else {
            return Ok(Run::ended(Ending::Refused("no program is loaded".into())));
        };
        let (observation, logged) =
            shared.map_or_else(|| self.launch(loaded, mode, limits, logs), Ok)?;
        let mut run = Run::from(observation);
        let main_class = loaded.staged.main_class();
        let test = loaded
            .staged
            .program
            .test_method
            .as_deref()
            .map(|method| (&*main_class, method));
        run.evidence.confirmed = log::confirms(&logged, base, &loaded.scope, test);
        Ok(run)
    }

    fn run_alone(&mut self, mode: &Mode, limits: Limits) -> Result<Option<Observation>, Error> {
        self.loaded
            .as_ref()
            .map(|loaded| Ok(self.launch(loaded, mode, limits, false)?.0))
            .transpose()
    }
}

/// Tells the launcher's refusal of the flags or of a main class from a program's own exit.
fn launched(mut run: Observation, mode: &Mode) -> Result<Observation, Error> {
    const REFUSALS: [&str; 4] = [
        "Could not find or load main",
        "LinkageError occurred",
        "Unable to initialize main",
        "A JNI error",
    ];
    const FAILURES: [&str; 2] = [
        "Error: Could not create the Java Virtual Machine.",
        "Error occurred during initialization of VM",
    ];
    if run.ending != Ending::Exit(1) {
        return Ok(run);
    }
    let said = String::from_utf8_lossy(&run.stderr);
    if said.lines().any(|line| FAILURES.contains(&line)) {
        return Err(Error::Unavailable(format!(
            "java did not start with {}:\n{}",
            mode.flags.join(" "),
            said.trim()
        )));
    }
    let refusal = said
        .strip_prefix("Error: ")
        .filter(|rest| REFUSALS.iter().any(|start| rest.starts_with(start)));
    if let Some(refusal) = refusal {
        run.ending = Ending::Refused(
            refusal
                .lines()
                .take(2)
                .map(str::trim)
                .collect::<Vec<_>>()
                .join(": "),
        );
    }
    Ok(run)
}
