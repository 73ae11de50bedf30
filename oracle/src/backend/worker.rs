//! A VM in a long-lived child process, so that a crash or a hang in compiled code ends only one run.

use std::ffi::OsString;
use std::io::{self, BufWriter};
use std::path::PathBuf;
use std::process::{self, Command};
use std::sync::Arc;
use std::time::Duration;

use jitfuzz_classfile::ClassFile;
use serde::{Deserialize, Serialize};

use crate::model::{
    Classes, Ending, Error, Evidence, Executor, Invocation, Limits, Mode, Observation, Run,
    TestProgram,
};
use crate::process::{Message, Server, Stop, class_parts, read_messages, write_message};

/// How much longer than a run's limit a worker that keeps to the limit itself is waited for.
const GRACE: Duration = Duration::from_secs(5);

/// The first part of a request. Only `Run` is answered, with [`encode_run`].
#[derive(Serialize, Deserialize)]
enum Request {
    /// Without a path, the classes follow as further parts.
    Load {
        main_class: String,
        test_method: Option<String>,
        path: Option<OsString>,
        invocation: Invocation,
    },
    Run {
        mode: Mode,
        fuel: Option<u64>,
        time: Duration,
    },
}

/// A VM behind a process that is started when it is needed, and again after it has died.
pub struct Worker {
    executable: PathBuf,
    arguments: &'static [&'static str],
    stop: Stop,
    server: Option<Server>,
    /// Whether it ends a run that hangs by itself, and is unharmed by one that crashes.
    forks: bool,
    /// The request that loads the current program, kept for the next process.
    load: Message,
}

impl Worker {
    /// The argument that an executable is started with. It must then call `serve_worker`.
    pub const ARGUMENT: &str = "worker";

    /// A worker for any VM, whose executable calls [`serve`] when it is given these arguments.
    pub(super) fn started_with(
        executable: PathBuf,
        arguments: &'static [&'static str],
        stop: &Stop,
    ) -> Self {
        Self {
            stop: stop.clone(),
            executable,
            arguments,
            server: None,
            forks: false,
            load: Vec::new(),
        }
    }

    pub(super) fn forking(self) -> Self {
        Self {
            forks: true,
            ..self
        }
    }

    fn start(&self) -> Result<Server, Error> {
        let mut command = Command::new(&self.executable);
        command.args(self.arguments);
        let mut server = Server::start(command, &self.stop)?;
        if !self.load.is_empty() {
            server.send(&self.load);
        }
        Ok(server)
    }
}

impl Executor for Worker {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        let path = if let Classes::Path(path) = &program.classes {
            Some(path.into())
        } else {
            None
        };
        self.load = vec![encode(&Request::Load {
            main_class: program.main_class.clone(),
            test_method: program.test_method.clone(),
            invocation: program.invocation.clone(),
            path,
        })];
        self.load.extend(class_parts(&program.classes)?);
        if let Some(server) = &mut self.server {
            server.send(&self.load);
        }
        Ok(())
    }

    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
        let mut server = self.server.take().map_or_else(|| self.start(), Ok)?;
        server.send(&[encode(&Request::Run {
            mode: mode.clone(),
            fuel: limits.fuel,
            time: limits.time,
        })]);
        let answer = match server.receive(limits.time + GRACE * u32::from(self.forks))? {
            Ok(answer) => answer,
            Err(last) => return Ok(last.into()),
        };
        let Some(run) = decode_run(answer) else {
            return Ok(Run::ended(Ending::Crash(
                "the worker's answer is corrupt".into(),
            )));
        };
        // A VM that failed a check of its own may have damaged more than this run.
        self.server = Some(server)
            .filter(|_| self.forks || !matches!(run.observation.ending, Ending::Crash(_)));
        Ok(run)
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("plain data")
}

/// The parts are the ending with the evidence and the audit, then stdout, stderr and the edges.
pub(super) fn encode_run(
    Run {
        observation,
        evidence,
    }: Run,
) -> Message {
    let edges = evidence
        .edges
        .iter()
        .flat_map(|it| it.to_le_bytes())
        .collect();
    let head = encode(&(observation.ending, evidence, observation.audit));
    vec![head, observation.stdout, observation.stderr, edges]
}

pub(super) fn decode_run(answer: Message) -> Option<Run> {
    let [head, stdout, stderr, edges] = answer.try_into().ok()?;
    let (ending, mut evidence, audit): (Ending, Evidence, _) =
        serde_json::from_slice(&head).ok()?;
    evidence.edges = edges
        .as_chunks()
        .0
        .iter()
        .map(|&it| u32::from_le_bytes(it))
        .collect();
    Some(Run {
        observation: Observation {
            audit,
            ..Observation::new(ending, stdout, stderr)
        },
        evidence,
    })
}

/// Answers a [`Worker`]'s requests on stdin and stdout. The process exits when stdin closes, even in the midst of a run.
pub(super) fn serve(vm: &mut dyn Executor) -> Result<(), Error> {
    let mut out = BufWriter::new(io::stdout().lock());
    let mut answer =
        |parts: &[Vec<u8>]| write_message(&mut out, parts).map_err(Error::at("stdout"));
    let corrupt = |cause: &dyn ToString| Error::damaged("stdin".as_ref(), cause.to_string());
    answer(&[])?;
    for message in read_messages(io::stdin(), || process::exit(0)) {
        let (head, classes) = message
            .split_first()
            .ok_or_else(|| corrupt(&"an empty request"))?;
        match serde_json::from_slice(head).map_err(|cause| corrupt(&cause))? {
            Request::Load {
                main_class,
                test_method,
                path,
                invocation,
            } => {
                let parsed = classes
                    .iter()
                    .skip(1)
                    .step_by(2)
                    .map(|bytes| ClassFile::parse(bytes).map(Arc::new));
                let classes = match path {
                    Some(path) => Classes::Path(path.into()),
                    None => Classes::Memory(
                        parsed
                            .collect::<Result<_, _>>()
                            .map_err(|cause| corrupt(&cause))?,
                    ),
                };
                vm.load(&TestProgram {
                    main_class,
                    classes,
                    test_method,
                    invocation,
                    is_derived: false,
                    requirement: None,
                })?;
            }
            Request::Run { mode, fuel, time } => {
                answer(&encode_run(vm.run(
                    &mode,
                    Limits {
                        fuel,
                        time,
                        ..Limits::default()
                    },
                )?))?;
            }
        }
    }
    Ok(())
}
