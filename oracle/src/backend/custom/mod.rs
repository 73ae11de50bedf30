//! A user's own VM or compiler in Rust, as a [`Backend`].
//!
//! ```text
//! judge ─► guard ─► bare (for a compiler) ─► worker ─► isolation: a fork ─► the user's VM, or compiled and the user's compiler
//! ```

mod bare;
mod blame;
mod calls;
mod compiled;
mod guard;
mod isolation;

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;
use std::sync::Arc;

use jitfuzz_classfile::Opcode;
use jitfuzz_classgen::{Filter, MAX_TREE_INPUT_LEN, Program, Search, Subset};

use super::{find_mode, worker};
use crate::backend::{
    Backend, Blamer, Choices, Coverage, Frontend, Place, Plan, Traits, Worker, embedded_interpreter,
};
use crate::model::{Compiler, Error, Executor, Mode, ModeName, Support, Testcase};
use crate::process::Stop;
use bare::Bare;
use compiled::Compiled;
use guard::{Guarded, Opinion};
use isolation::Isolated;
pub use isolation::{Fork, Host, Hosting};

/// The mode in which our interpreter runs a program.
const INTERPRETER: &str = "jitfuzz-interpreter";
/// The one mode of a compiler.
const COMPILED: &str = "compiled";
/// All that a compiler with no VM can be given.
const BARE: Subset = Subset::ALL
    .without_calls()
    .without_handlers()
    .without_objects();

/// A VM for which none of this many fresh programs is simple enough cannot be fuzzed.
const SAMPLE_PROGRAMS: u64 = 1000;

type Start = dyn Fn(&CustomVm) -> Result<Box<dyn Executor>, Error>
    + Send
    + Sync
    + UnwindSafe
    + RefUnwindSafe;

/// A JVM or a compiler written in Rust, for the `fuzz_target!` macro of `jitfuzz-harness`.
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
    subset: Subset,
    hosting: Option<Hosting>,
}

impl CustomVm {
    /// The argument with which its fuzz target is started as a worker.
    #[doc(hidden)]
    pub const WORKER_FLAG: &str = "--jitfuzz-worker";

    /// A VM whose `modes` must agree with its `reference` mode, and all of them with our interpreter. `start` is called once in
    /// each process, and each run takes place in a fork of that.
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
            start: Arc::new(move |vm| Ok(Box::new(Isolated::new(start()?, vm.hosting)))),
            support: Support::default(),
            subset: Subset::ALL,
            hosting: None,
        }
    }

    /// A compiler with no VM around it. It is taken to take [`Subset::LEAF`]. `start` is called once in each process, and
    /// each program is compiled and called in a fork of that.
    pub fn of_compiler<C: Compiler + 'static>(
        name: &'static str,
        start: fn() -> Result<C, Box<dyn std::error::Error>>,
    ) -> Self {
        let start = move |vm: &Self| -> Result<Box<dyn Executor>, Error> {
            let compiler = start()
                .map_err(|cause| Error::Unavailable(format!("{name} did not start: {cause}")))?;
            Ok(Box::new(Isolated::new(Compiled::new(compiler), vm.hosting)))
        };
        Self {
            name,
            reference: INTERPRETER,
            modes: vec![COMPILED],
            start: Arc::new(start),
            support: Support::default(),
            subset: Subset::LEAF,
            hosting: None,
        }
    }

    /// The test of each program is built to be what its compiler takes. A compiler with no VM gets no call, handler or object
    /// in any case.
    pub fn taking(mut self, subset: Subset) -> Self {
        self.subset = if self.is_compiler() {
            subset.and(BARE)
        } else {
            subset
        };
        self
    }

    fn is_compiler(&self) -> bool {
        self.reference == INTERPRETER
    }

    /// Has its runs take place in forks.
    #[doc(hidden)]
    pub fn hosted_by(mut self, hosting: Hosting) -> Self {
        self.hosting = Some(hosting);
        self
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
        worker::serve(&mut *(self.start)(self)?)
    }

    /// The VM as it is inside the fuzz target at this path.
    #[doc(hidden)]
    pub fn inside(self, target: PathBuf, filter: &Filter) -> Result<Plan, Error> {
        let mut filter = *filter;
        filter.subset = filter.subset.and(self.subset);
        self.check(&filter)
            .map_err(|cause| Error::Usage(format!("{}: {cause}", self.name)))?;
        let mut modes = Vec::from_iter(self.modes.iter().map(|&mode| mode.into()));
        let mut reference = self.reference;
        if cfg!(feature = "embedded") && !self.is_compiler() {
            modes.retain(|it| it != reference);
            modes.insert(0, std::mem::replace(&mut reference, INTERPRETER).into());
        }
        Ok(Plan {
            choices: Choices {
                filter,
                ..Choices::new(reference.into(), modes)
            },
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
            let testcase = Testcase::of_generated(&program);
            let lack = self.support.first_lack(&testcase.classes).or_else(|| {
                let test = testcase
                    .classes
                    .first()?
                    .methods
                    .iter()
                    .find(|it| it.name == "t")?;
                self.subset
                    .first_lack(test.code.as_ref()?)
                    .map(String::from)
            });
            match lack {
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
    fn guarded(&self, vm: Box<dyn Executor>) -> Result<Box<dyn Executor>, Error> {
        let advice = "a compiler needs our interpreter; build jitfuzz-harness with its default feature `embedded`";
        let (vm, opinion): (Box<dyn Executor>, _) =
            match (embedded_interpreter()?, self.vm.is_compiler()) {
                (None, true) => return Err(Error::Usage(advice.into())),
                (Some(ours), true) => (Box::new(Bare::new(vm, ours, self.vm.subset)), None),
                (ours, false) => (
                    vm,
                    ours.map(|it| Opinion::new(it, Mode::new(self.vm.reference))),
                ),
            };
        Ok(Box::new(Guarded::new(vm, self.vm.support.clone(), opinion)))
    }
}

impl Backend for CustomBackend {
    fn name(&self) -> Option<&str> {
        Some(self.vm.name)
    }

    fn mode_named(&self, name: &str) -> Result<ModeName, Error> {
        let modes = self.vm.modes.iter().copied().chain([self.vm.reference]);
        let ours = (cfg!(feature = "embedded") && !self.vm.is_compiler()).then_some(INTERPRETER);
        find_mode(name, self.vm.name, modes.chain(ours))
    }

    fn executor(&self, _: &Choices, stop: &Stop) -> Result<Box<dyn Executor>, Error> {
        let worker = Worker::started_with(self.target.clone(), &[CustomVm::WORKER_FLAG], stop);
        self.guarded(Box::new(worker.forking()))
    }

    fn frontend(&self) -> Frontend {
        Frontend::FuzzTarget(self.target.clone())
    }

    fn traits(&self) -> Traits<'_> {
        Traits {
            may_decline: true,
            counts_fuel: self.vm.is_compiler(),
            forks: true,
            advice: Some(match self.vm.subset {
                Subset::ALL => {
                    "say what its compiler takes, as with `.taking(Subset::LEAF)`, and what that has compiled, with `Evidence::compiled`"
                }
                _ => "leave what it declines out of the `Subset` that it takes",
            }),
            ..Traits::default()
        }
    }

    fn compiles(&self, mode: &str, reference: &str) -> bool {
        ![reference, self.vm.reference, INTERPRETER].contains(&mode)
    }

    fn blamer(&self) -> &dyn Blamer {
        &blame::Operators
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
            Place::InProcess if self.vm.hosting.is_none() => {
                self.guarded((self.vm.start)(&self.vm)?)
            }
            _ => self.executor(choices, stop),
        }
    }

    fn edges(&self) -> usize {
        self.vm.hosting.map_or(0, |it| it.edges)
    }
}
