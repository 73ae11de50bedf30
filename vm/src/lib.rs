//! A small JVM with two interpreters, two compilers and a moving collector.
//!
//! A [`Vm`] is made once. It is given a [`ClassPath`], and runs that program any number of times under any [`Options`].
//! Each run starts from a clean state and returns its [`Outcome`], with the [`Evidence`] of what ran in which tier.
//!
//! # Safety
//!
//! No class path or option makes the VM trust a program. It checks the format of every class, even one that was built in
//! memory, and verifies the class before any of its code runs. [`Options::no_verify`] only relaxes the rules for stack
//! maps.
//!
//! Even so, the VM is not a sandbox. It runs machine code from two compilers that are there to be fuzzed, and a bug in
//! either can corrupt the process. In a build with the feature `planted-bugs`, so can a [`Plant`], by design.
//!
//! # Example
//!
//! ```
//! use jitfuzz_classgen::{Program, SeedOptions};
//! use jitfuzz_vm::{Ending, Options, Vm};
//!
//! let mut vm = Vm::new()?;
//! vm.load(Program::from_seed(7, &SeedOptions::default()).build()?.into_iter().collect());
//!
//! let mut options = Options::default();
//! options.set("JIT_THRESHOLD", "1")?;
//! let compiled = vm.run(&options, "JitFuzz_7", &[]);
//! options.set("DISABLE_JIT", "1")?;
//! let interpreted = vm.run(&options, "JitFuzz_7", &[]);
//!
//! assert_eq!(compiled.ending, Ending::Exit(0));
//! assert_eq!(compiled.stdout, interpreted.stdout);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod evidence;
mod heap;
mod indy;
mod interpreter;
mod knobs;
mod metadata;
mod natives;
mod options;
mod outcome;
mod runtime;
mod tiering;
mod vm;

pub use evidence::{Compilation, Evidence, MethodEvidence, MethodRef, Transition, coverage};
pub use jitfuzz_classfile::class_path::{ClassPath, ClassPathError};
pub use jitfuzz_jit::SUPPORTED as JIT_SUPPORTED;
pub use jitfuzz_jit::{
    Allocator, Bailout, CompileOptions, CpuFeatures, Decision, Lanes, Pass, PassCounts, PassSet,
    Plant, Reason, Tier,
};
pub use knobs::{Knob, KnobError};
pub use metadata::library::find as library_class;
pub use options::{Options, OsrTier};
pub use outcome::{Audit, Ending, Observed, Outcome};
pub use vm::Vm;
