//! HotSpot's interpreter as an [`Executor`]: the independent check on our VM and our generator.
//!
//! Classes in memory go to a long-lived runner JVM, since starting one costs more than a hundred such runs. A program on
//! disk may exit, start threads or read its class path, so it gets a JVM of its own.

mod jdk;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::error::scratch_folder;
use crate::peer::{Message, Peer, class_parts};
use crate::{Classes, Ending, Error, Executor, Limits, Mode, Observation, Run, TestProgram};
pub use jdk::Jdk;
pub(crate) use jdk::{capture, tool};

const RUNNER: &[u8] = include_bytes!("../../runner/jitfuzz/Runner.class");

/// What every JVM starts with. Its output and its heap are then like the embedded VM's, and it starts quickly.
const FLAGS: [&str; 10] = [
    "-Xint",
    "-Xmx256m",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:+DisplayVMOutputToStderr",
    "-Dfile.encoding=UTF-8",
    "-Dstdout.encoding=UTF-8",
    "-Dstderr.encoding=UTF-8",
    "-Dsun.stdout.encoding=UTF-8",
    "-Dsun.stderr.encoding=UTF-8",
];

/// A JDK's `java -Xint`, with its bytecode verifier on.
pub struct HotSpot {
    jdk: Jdk,
    flags: Vec<&'static str>,
    /// The JVM's working folder, which holds the runner's class.
    folder: TempDir,
    runner: Option<Peer>,
    loaded: Option<Loaded>,
}

enum Loaded {
    Request(Message),
    OnDisk { class_path: PathBuf, main_class: String },
}

impl HotSpot {
    /// The name of its one mode.
    pub const INTERPRETER: &str = "java -Xint";

    /// Checks that the JDK runs.
    pub fn new(jdk: &Jdk) -> Result<Self, Error> {
        let feature: u32 = jdk.version()?.split(['.', '-', '+']).next().and_then(|it| it.parse().ok()).unwrap_or(0);
        let mut flags = FLAGS.to_vec();
        if feature >= 9 {
            // Unified logging writes its warnings to stdout.
            flags.extend(["-Xlog:disable", "-Xlog:all=warning:stderr"]);
        }
        if feature >= 14 {
            flags.push("-XX:-ShowCodeDetailsInExceptionMessages");
        }
        let folder = scratch_folder()?;
        let package = folder.path().join("jitfuzz");
        let written = fs::create_dir(&package).and_then(|()| fs::write(package.join("Runner.class"), RUNNER));
        written.map_err(Error::at(&package))?;
        Ok(Self { jdk: jdk.clone(), flags, folder, runner: None, loaded: None })
    }

    fn java(&self, class_path: &Path, main_class: &str) -> Command {
        let mut command = tool(self.jdk.java());
        command.current_dir(&self.folder).args(&self.flags).arg("-cp").arg(class_path).arg(main_class);
        command
    }
}

impl Executor for HotSpot {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        let main_class = program.main_class.replace('/', ".");
        self.loaded = Some(match &program.classes {
            Classes::Path(path) => {
                Loaded::OnDisk { class_path: std::path::absolute(path).map_err(Error::at(path))?, main_class }
            }
            classes => Loaded::Request([vec![main_class.into_bytes()], class_parts(classes)?].concat()),
        });
        Ok(())
    }

    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
        if mode.name() != Self::INTERPRETER {
            return Err(Error::UnknownMode { name: mode.name().into(), nearest: Self::INTERPRETER });
        }
        let request = match &self.loaded {
            None => return Ok(Run::ended(Ending::Refused("no program is loaded".into()))),
            Some(Loaded::OnDisk { class_path, main_class }) => {
                return Ok(launched(capture(&mut self.java(class_path, main_class), limits.time)?).into());
            }
            Some(Loaded::Request(request)) => request,
        };
        let running = self.runner.take();
        let mut runner = running.map_or_else(|| Peer::start(self.java(".".as_ref(), "jitfuzz.Runner")), Ok)?;
        runner.send(request);
        Ok(match runner.receive(limits.time).map(<[_; 3]>::try_from) {
            Ok(Ok([code, stdout, stderr])) if code.len() == 1 => {
                self.runner = Some(runner);
                Observation::new(Ending::Exit(code[0].into()), stdout, stderr).into()
            }
            Ok(_) => Run::ended(Ending::Crash("the runner's answer is corrupt".into())),
            Err(last) => last.into(),
        })
    }
}

/// Tells the launcher's refusal of a main class from a program's own exit.
fn launched(mut run: Observation) -> Observation {
    const REFUSALS: [&str; 4] =
        ["Could not find or load main", "LinkageError occurred", "Unable to initialize main", "A JNI error"];
    let said = String::from_utf8_lossy(&run.stderr);
    let refusal = said.strip_prefix("Error: ").filter(|rest| REFUSALS.iter().any(|start| rest.starts_with(start)));
    if let (Ending::Exit(1), Some(refusal)) = (&run.ending, refusal) {
        run.ending = Ending::Refused(refusal.lines().take(2).map(str::trim).collect::<Vec<_>>().join(": "));
    }
    run
}
