//! What a target does before libFuzzer starts: it reads its flags and knobs, and may not fuzz at all.

use std::env;
use std::path::Path;
use std::process;

use jitfuzz_oracle::private::remove_scratch;
use jitfuzz_oracle::{CustomVm, Error, Target};

use crate::flags::{Flags, ForCustomVm, ForHotSpot};
use crate::session::Session;
use crate::{arguments, commands, signals};

/// What the macro was given.
pub enum Vm {
    /// One of jitfuzz's own targets.
    Ours(Target),
    /// The user's VM.
    Custom(Box<CustomVm>),
}

impl From<Target> for Vm {
    fn from(target: Target) -> Self {
        Self::Ours(target)
    }
}

impl From<CustomVm> for Vm {
    fn from(vm: CustomVm) -> Self {
        #[cfg(target_os = "linux")]
        let vm = vm.hosted_by(crate::fork::hosting());
        Self::Custom(vm.into())
    }
}

/// Prepares the process and starts its session. `fuzz_folder` has the target's manifest.
///
/// It must run before libFuzzer reads its flags and installs its signal handlers. A wrong setting ends
/// the process here, with 2. Under `-merge`, libFuzzer would take a later exit for a crash of each input
/// in turn, and keep none.
pub fn initialize(vm: Vm, fuzz_folder: &str) {
    if let Err(error) = start(vm, Path::new(fuzz_folder)) {
        eprintln!("error: {error}");
        process::exit(if error.is_usage() { 2 } else { 3 });
    }
}

fn start(vm: Vm, fuzz_folder: &Path) -> Result<(), Error> {
    let mut flags = Flags::read(arguments::all());
    let is_fuzzing = flags.custom == ForCustomVm::default();
    if is_fuzzing {
        arguments::restart_with_ours(flags.libfuzzer.delegates);
        signals::handle_faults_on_own_stack();
    }
    if flags.custom.replay.is_none() && flags.custom.check.is_none() {
        flags.options.default_to_search();
    }
    signals::survive_broken_pipes();
    let refusal = |advice: &str| Err(Error::Usage(advice.into()));
    let (target, custom) = match vm {
        _ if flags.options.name.vm.is_some() => {
            return refusal("a target has its VM; leave out --vm");
        }
        Vm::Ours(_) if !is_fuzzing => {
            return refusal(
                "for this target, use the `jitfuzz` command: `sweep`, `hunt`, `replay` or `path-gate`",
            );
        }
        Vm::Ours(Target::Mutate) if flags.blind => {
            return refusal("--blind needs a target that generates its programs");
        }
        Vm::Ours(Target::HotSpot) => {
            flags.options.name.vm = Some("hotspot".into());
            (Target::HotSpot, None)
        }
        _ if flags.hotspot != ForHotSpot::default() => {
            return refusal("--aim, --from and --reach are for the hotspot target");
        }
        Vm::Ours(_) if flags.known.is_some() => {
            return refusal("--known is for the hotspot target, and for your own VM");
        }
        Vm::Ours(target) => (target, None),
        Vm::Custom(vm) if flags.custom.is_worker => {
            vm.serve()?;
            process::exit(0);
        }
        Vm::Custom(vm) => (Target::Jitfuzz, Some(*vm)),
    };
    let executable = env::current_exe().map_err(|cause| Error::Io {
        file: "the fuzz target".into(),
        cause,
    })?;
    let (settings, left) =
        flags
            .options
            .settings(custom, &Vec::from_iter(env::vars_os()), executable)?;
    for variable in left {
        eprintln!("== jitfuzz: {variable} is ignored, since modes set their own tiers");
    }
    for variable in settings.plan.inherited() {
        eprintln!("== jitfuzz: inherited {variable}");
    }
    if !is_fuzzing {
        let code = commands::run(settings, &flags);
        remove_scratch();
        process::exit(code?);
    }
    Session::start(target, settings, flags, fuzz_folder)
}
