//! What a target does before libFuzzer starts: it reads its flags and knobs, and may not fuzz at all.

use std::env;
use std::path::Path;
use std::process;

use jitfuzz_oracle::{CustomVm, Error, ExternalVm, Plan, Settings, Target};

use crate::flags::Flags;
use crate::session::Session;
use crate::{arguments, signals, triage};

/// What the macro was given.
pub enum Vm {
    /// One of jitfuzz's own targets.
    Ours(Target),
    /// The user's VM.
    Custom(CustomVm),
}

impl From<Target> for Vm {
    fn from(target: Target) -> Self {
        Self::Ours(target)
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
    let flags = Flags::parse(arguments::all()).map_err(Error::Usage)?;
    let is_fuzzing = !flags.is_worker && flags.triage.is_none();
    if is_fuzzing {
        arguments::restart_with_ours(flags.delegates);
        signals::handle_faults_on_own_stack();
    }
    signals::survive_broken_pipes();
    let has_hotspot_flags = flags.modes.is_some()
        || !flags.common_flags.is_empty()
        || !flags.vm_flags.is_empty()
        || flags.reach.is_some()
        || flags.from.is_some()
        || flags.known.is_some();
    let (target, settings) = match vm {
        Vm::Ours(_) if !is_fuzzing => {
            let advice = "for this target, use `jitfuzz replay` or `jitfuzz path-gate`";
            return Err(Error::Usage(advice.into()));
        }
        Vm::Ours(Target::HotSpot) => (Target::HotSpot, hotspot_settings(&flags)?),
        _ if has_hotspot_flags => {
            return Err(Error::Usage(
                "--from, --known, --modes, --vm-flag, --common-flag, --enable-preview and --reach are for the hotspot target".into(),
            ));
        }
        Vm::Ours(target) => (target, embedded_settings(&flags)?),
        Vm::Custom(vm) if flags.is_worker => {
            vm.serve()?;
            process::exit(0);
        }
        Vm::Custom(vm) => (Target::Jitfuzz, custom_settings(vm, &flags)?),
    };
    for variable in settings.plan.inherited() {
        eprintln!("== jitfuzz: inherited {variable}");
    }
    if let Some(job) = &flags.triage {
        process::exit(triage::run(job, settings, &flags)?);
    }
    Session::start(target, settings, flags, fuzz_folder)
}

/// A plan with the generator's filter, from the flags and else from the environment.
fn filtered_plan(flags: &Flags) -> Result<Plan, Error> {
    let mut plan = Plan::default();
    plan.inherit_filter(&Vec::from_iter(env::vars_os()))?;
    plan.set_filter(flags.filter.or(plan.filter()));
    Ok(plan)
}

fn embedded_settings(flags: &Flags) -> Result<Settings, Error> {
    let mut plan = Plan::default();
    plan.set_control_fuel(flags.fuel.unwrap_or(Plan::CONTROL_FUEL));
    #[cfg(feature = "embedded")]
    for variable in plan.inherit(env::vars_os())? {
        eprintln!("== jitfuzz: {variable} is ignored, since modes set their own tiers");
    }
    plan.set_filter(flags.filter.or(plan.filter()));
    Ok(Settings::new(plan, Default::default()))
}

fn hotspot_settings(flags: &Flags) -> Result<Settings, Error> {
    if flags.all_modes {
        return Err(Error::Usage(
            "an input of the hotspot target runs in one mode; choose among them with --modes"
                .into(),
        ));
    }
    let mut vm = ExternalVm::hotspot(&triage::jdk()?)?;
    if let Some(modes) = &flags.modes {
        if modes
            .split(',')
            .any(|mode| mode.trim().eq_ignore_ascii_case("xint"))
        {
            return Err(Error::Usage(
                "xint is the reference; --modes names those that compile".into(),
            ));
        }
        vm.set_modes(modes.split(','))?;
    }
    vm.set_common_flags(flags.common_flags.clone())?;
    vm.set_flags(flags.vm_flags.clone())?;
    let mut settings = Settings::new(filtered_plan(flags)?, Default::default());
    settings.vm = Some(vm);
    Ok(settings)
}

fn custom_settings(vm: CustomVm, flags: &Flags) -> Result<Settings, Error> {
    let plan = filtered_plan(flags)?;
    let target = env::current_exe().map_err(|cause| Error::Io {
        file: "the fuzz target".into(),
        cause,
    })?;
    let vm = vm.inside(target.clone(), plan.filter())?;
    let mut settings = Settings::new(plan, target);
    settings.vm = Some(vm);
    Ok(settings)
}
