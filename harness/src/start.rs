//! What a target does before libFuzzer starts: it reads its flags and knobs, and may not fuzz at all.

use std::env;
use std::path::Path;
use std::process;

use jitfuzz_oracle::{CustomVm, Error, Plan, Settings, Target};

use crate::flags::Flags;
use crate::session::Session;
use crate::{defaults, signals, triage};

/// What the macro was given.
pub enum Vm {
    /// A target of jitfuzz's own VM.
    #[cfg(feature = "embedded")]
    Embedded(Target),
    /// The user's VM.
    Custom(CustomVm),
}

#[cfg(feature = "embedded")]
impl From<Target> for Vm {
    fn from(target: Target) -> Self {
        Self::Embedded(target)
    }
}

impl From<CustomVm> for Vm {
    fn from(vm: CustomVm) -> Self {
        Self::Custom(vm)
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
    let flags = Flags::parse(env::args_os().skip(1)).map_err(Error::Usage)?;
    let is_fuzzing = !flags.is_worker && flags.triage.is_none();
    if is_fuzzing {
        defaults::restart_with_ours();
        signals::handle_faults_on_own_stack();
    }
    let (target, settings) = match vm {
        #[cfg(feature = "embedded")]
        Vm::Embedded(_) if !is_fuzzing => {
            let advice = "for this target, use `jitfuzz replay` or `jitfuzz path-gate`";
            return Err(Error::Usage(advice.into()));
        }
        #[cfg(feature = "embedded")]
        Vm::Embedded(target) => (target, embedded_settings(&flags)?),
        Vm::Custom(vm) if flags.is_worker => {
            vm.serve()?;
            process::exit(0);
        }
        Vm::Custom(vm) => (Target::Jitfuzz, custom_settings(vm)?),
    };
    for variable in settings.plan.inherited() {
        eprintln!("== jitfuzz: inherited {variable}");
    }
    if let Some(job) = &flags.triage {
        process::exit(triage::run(job, settings, &flags)?);
    }
    Session::start(target, settings, flags, fuzz_folder)
}

#[cfg(feature = "embedded")]
fn embedded_settings(flags: &Flags) -> Result<Settings, Error> {
    let mut plan = Plan::default();
    plan.set_control_fuel(flags.fuel.unwrap_or(Plan::CONTROL_FUEL));
    for variable in plan.inherit(env::vars_os())? {
        eprintln!("== jitfuzz: {variable} is ignored, since modes set their own tiers");
    }
    Ok(Settings::new(plan, Default::default()))
}

fn custom_settings(vm: CustomVm) -> Result<Settings, Error> {
    let mut plan = Plan::default();
    plan.inherit_filter(&Vec::from_iter(env::vars_os()))?;
    let target = env::current_exe().map_err(|cause| Error::Io {
        file: "the fuzz target".into(),
        cause,
    })?;
    let vm = vm.inside(target.clone(), plan.filter())?;
    let mut settings = Settings::new(plan, target);
    settings.vm = Some(vm);
    Ok(settings)
}
