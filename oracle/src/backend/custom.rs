//! A user's own VM in Rust, as a [`Backend`].

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;
use std::sync::Arc;

use jitfuzz_classfile::Opcode;
use jitfuzz_classgen::{Filter, MAX_TREE_INPUT_LEN, Program, Search};

use super::{find_mode, worker};
use crate::backend::{Backend, Choices, Coverage, Frontend, Place, Plan, Traits, Worker};
use crate::model::{
    Ending, Error, Executor, Limits, Mode, ModeName, Run, Support, TestProgram, Testcase,
};
use crate::process::Stop;

/// A VM for which none of this many fresh programs is simple enough cannot be fuzzed.
const SAMPLE_PROGRAMS: u64 = 1000;

type Start =
    dyn Fn() -> Result<Box<dyn Executor>, Error> + Send + Sync + UnwindSafe + RefUnwindSafe;

/// A JVM written in Rust, for the `fuzz_target!` macro of `jitfuzz-harness`.
///
/// ```
/// # use jitfuzz_oracle::{Error, Executor, Limits, Mode, Run, TestProgram};
/// # struct Toy;
/// # impl Executor for Toy {
/// #     fn load(&mut self, _: &TestProgram) -> Result<(), Error> { unimplemented!() }
/// #     fn run(&mut self, _: &Mode, _: Limits) -> Result<Run, Error> { unimplemented!() }
/// # }
/// use jitfuzz_classfile::Opcode;
/// use jitfuzz_oracle::CustomVm;
///
/// let vm = CustomVm::new("toy", "interpreted", &["compiled"], || Ok(Toy))
///     .lacking_opcodes([Opcode::Jsr, Opcode::Invokedynamic])
///     .lacking_library(["java/lang/StringBuilder", "java/lang/Math.sqrt"]);
/// ```
#[derive(Clone)]
pub struct CustomVm {
    name: &'static str,
    reference: &'static str,
    modes: Vec<&'static str>,
    start: Arc<Start>,
    support: Support,
}

impl CustomVm {
    /// The argument with which its fuzz target is started as a worker.
    #[doc(hidden)]
    pub const WORKER_FLAG: &str = "--jitfuzz-worker";

    /// A VM whose `modes` are compared with its `reference` mode. `start` is called once in each process.
    pub fn new<E: Executor + 'static>(
        name: &'static str,
        reference: &'static str,
        modes: &[&'static str],
        start: fn() -> Result<E, Error>,
    ) -> Self {
        Self {
            name,
            reference,
            modes: modes.into(),
            start: Arc::new(move || Ok(Box::new(start()?))),
            support: Support::default(),
        }
    }

    /// It gets no program that has one of these opcodes.
    pub fn lacking_opcodes(mut self, opcodes: impl IntoIterator<Item = Opcode>) -> Self {
        self.support.lacking_opcodes.extend(opcodes);
        self
    }

    /// It gets no program that calls one of these. Each is a class, such as `java/lang/Math`, or all
    /// methods of one name, such as `java/lang/Math.abs`. A method counts under the library class that
    /// the call names, even if that class inherits it.
    pub fn lacking_library(mut self, entries: impl IntoIterator<Item = &'static str>) -> Self {
        self.support
            .lacking_library
            .extend(entries.into_iter().map(String::from));
        self
    }

    /// It gets no program that calls a library method other than these, which are written as for
    /// [`lacking_library`](Self::lacking_library).
    pub fn with_only_library(mut self, entries: impl IntoIterator<Item = &'static str>) -> Self {
        let only = self.support.only_library.get_or_insert_default();
        only.extend(entries.into_iter().map(String::from));
        self
    }

    /// Answers the requests of the process that started this one with [`WORKER_FLAG`](Self::WORKER_FLAG).
    #[doc(hidden)]
    pub fn serve(&self) -> Result<(), Error> {
        worker::serve(&mut *(self.start)()?)
    }

    /// The VM as it is inside the fuzz target at this path.
    #[doc(hidden)]
    pub fn inside(self, target: PathBuf, filter: &Filter) -> Result<Plan, Error> {
        self.check(filter)
            .map_err(|cause| Error::Usage(format!("{}: {cause}", self.name)))?;
        let modes = self.modes.iter().map(|&mode| mode.into()).collect();
        Ok(Plan {
            choices: Choices::new(self.reference.into(), modes),
            backend: Arc::new(CustomBackend { vm: self, target }),
        })
    }

    /// Refuses a description under which a run would be green and prove nothing.
    fn check(&self, filter: &Filter) -> Result<(), String> {
        if self.modes.iter().all(|&mode| mode == self.reference) {
            return Err("it needs a mode to compare with its reference".into());
        }
        let library = &self.support.lacking_library;
        let mut entries = library
            .iter()
            .chain(self.support.only_library.iter().flatten());
        if let Some(entry) = entries.find(|entry| !entry.contains('/') || entry.contains('(')) {
            return Err(format!(
                "`{entry}` must be written as java/lang/Math or as java/lang/Math.abs"
            ));
        }
        let mut search = Search::blind(*filter);
        let mut lacks = Vec::new();
        for seed in 0..SAMPLE_PROGRAMS {
            let program =
                Program::from_bytes_within(&search.propose(seed, MAX_TREE_INPUT_LEN), filter);
            match self
                .support
                .first_lack(&Testcase::of_generated(&program).classes)
            {
                Some(lack) => lacks.push(lack),
                None => return Ok(()),
            }
        }
        lacks.sort();
        let groups = lacks.chunk_by(PartialEq::eq);
        let commonest = &groups
            .max_by_key(|same| same.len())
            .expect("there are programs")[0];
        Err(format!(
            "each of {SAMPLE_PROGRAMS} programs needs something that it lacks, most often {commonest}"
        ))
    }
}

impl fmt::Debug for CustomVm {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("CustomVm")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

#[derive(Debug)]
struct CustomBackend {
    vm: CustomVm,
    target: PathBuf,
}

impl CustomBackend {
    fn guarded(&self, vm: Box<dyn Executor>) -> Box<dyn Executor> {
        Box::new(Guarded {
            vm,
            support: self.vm.support.clone(),
            lack: None,
        })
    }
}

impl Backend for CustomBackend {
    fn name(&self) -> Option<&str> {
        Some(self.vm.name)
    }

    fn mode_named(&self, name: &str) -> Result<ModeName, Error> {
        let modes = self.vm.modes.iter().copied().chain([self.vm.reference]);
        find_mode(name, self.vm.name, modes)
    }

    fn executor(&self, _: &Choices, stop: &Stop) -> Result<Box<dyn Executor>, Error> {
        let worker = Worker::started_with(self.target.clone(), &[CustomVm::WORKER_FLAG], stop);
        Ok(self.guarded(Box::new(worker)))
    }

    fn frontend(&self) -> Frontend {
        Frontend::FuzzTarget(self.target.clone())
    }

    fn traits(&self) -> Traits<'_> {
        Traits {
            may_decline: true,
            ..Traits::default()
        }
    }

    fn coverage(&self) -> Option<&dyn Coverage> {
        Some(self)
    }
}

impl Coverage for CustomBackend {
    fn recording_executor(
        &self,
        choices: &Choices,
        place: Place,
        stop: &Stop,
    ) -> Result<Box<dyn Executor>, Error> {
        match place {
            Place::InProcess => Ok(self.guarded((self.vm.start)()?)),
            Place::Worker => self.executor(choices, stop),
        }
    }
}

/// Keeps from a VM every program that needs what it lacks, whether a generator or a reducer made it.
struct Guarded {
    vm: Box<dyn Executor>,
    support: Support,
    /// What the loaded program needs.
    lack: Option<String>,
}

impl Executor for Guarded {
    /// The VM gets a program on disk in memory too, so it needs no class path.
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        let testcase =
            Testcase::read(program).map_err(|cause| Error::Unavailable(cause.to_string()))?;
        self.lack = self.support.first_lack(&testcase.classes);
        if self.lack.is_some() {
            return Ok(());
        }
        self.vm.load(&TestProgram {
            test_method: program.test_method.clone(),
            ..testcase.program()
        })
    }

    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
        match &self.lack {
            Some(lack) => Ok(Run::ended(Ending::Unsupported(format!(
                "the VM lacks {lack}"
            )))),
            None => self.vm.run(mode, limits),
        }
    }
}
