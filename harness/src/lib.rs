//! A libFuzzer target for the JIT compiler of a JVM written in Rust.
//!
//! Implement [`Compiler`] for your compiler or [`Executor`] for your VM, describe it with a [`CustomVm`], and call
//! [`fuzz_target!`]. `examples/ristretto` and `examples/toy-vm` in jitfuzz's repository are whole ones.
//!
//! This crate has what a target needs of its process: flags, the environment, signals and stderr. The
//! judging is `jitfuzz-oracle`'s, and the search is `jitfuzz-classgen`'s.

mod arguments;
mod class_mutator;
mod commands;
mod counters;
mod edges;
mod flags;
#[cfg(target_os = "linux")]
mod fork;
mod input;
mod json;
mod parts;
mod sanitizer;
mod session;
mod signals;
mod start;

pub use jitfuzz_classfile::{self as classfile, Opcode};
pub use jitfuzz_classgen::Subset;
pub use jitfuzz_oracle::{
    Classes, Compiler, CustomVm, Ending, Error, Evidence, Executor, Feature, Leaf, Limits, Mode,
    Observation, Run, TestProgram, Value,
};

/// What the macro expands to. Any release may change it.
#[doc(hidden)]
pub mod private {
    pub use crate::input::Input;
    pub use crate::session::Session;
    pub use crate::start::{Vm, initialize};
}

/// Defines the fuzz target of a VM. The crate must also depend on `libfuzzer-sys`, as one that
/// `cargo fuzz init` made does.
///
/// ```ignore
/// #![no_main]
///
/// jitfuzz_harness::fuzz_target!(CustomVm::new("toy", "interpreted", &["optimized"], Toy::start));
/// ```
///
/// The target runs generated programs in the VM's modes, and panics if they disagree. The VM's edge
/// coverage and the features in its evidence guide it. It takes libFuzzer's flags, and these:
///
/// | flag | effect |
/// |---|---|
/// | `--sweep` | Does not fuzz, but tries each opcode on edge values |
/// | `--hunt`, `--minutes=M` | Searches on all cores, and reduces each new bug to a finding |
/// | `--replay=PATH` | Does not fuzz, but reduces an artifact, or each in a folder, to a finding |
/// | `--out=DIR` | The folder of that hunt, or of those findings |
/// | `--check=PATH` | Does not fuzz, but exits with 1 while a class, or one in a folder, fails |
/// | `--keep-going=DIR`, `--known=FILE` | Goes on after any failure, or after those of known bugs |
/// | `--json=FILE` | Writes the statistics, or the results, to a file too |
/// | `--blind` | Ignores the corpus and keeps nothing, as a control for guidance |
#[macro_export]
macro_rules! fuzz_target {
    ($vm:expr $(,)?) => {
        ::libfuzzer_sys::fuzz_target!(
            init: $crate::private::initialize($vm.into(), env!("CARGO_MANIFEST_DIR")),
            |input: $crate::private::Input<'_>| -> ::libfuzzer_sys::Corpus {
                if $crate::private::Session::with(|session| session.test(input.0)) {
                    ::libfuzzer_sys::Corpus::Keep
                } else {
                    ::libfuzzer_sys::Corpus::Reject
                }
            }
        );

        ::libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
            $crate::private::Session::with(|session| {
                session.next_input(data, size, max_size, seed, ::libfuzzer_sys::fuzzer_mutate)
            })
        });
    };
}

/// Gives libFuzzer room for the edge counters of a VM in another process. No other target should pay for clearing it.
#[doc(hidden)]
#[macro_export]
macro_rules! counters_for_another_process {
    () => {
        #[used]
        #[cfg_attr(
            target_os = "linux",
            unsafe(link_section = "__libfuzzer_extra_counters")
        )]
        static mut EDGES_OF_ANOTHER_PROCESS: [u64; 1 << 15] = [0; 1 << 15];
    };
}
