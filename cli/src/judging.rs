//! The flags that every command that judges takes.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Duration;
use std::{env, thread};

use clap::Args;
use jitfuzz_classfile::class_path::expand;
use jitfuzz_classgen::{Filter, KindSet, OpcodeSet};
use jitfuzz_oracle::private::ENABLE_PREVIEW;
use jitfuzz_oracle::{Error, ExternalVm, Jdk, Plan, Settings, Summary};
use jitfuzz_vm::JIT_SUPPORTED;

use crate::console::{Status, say, summarize, warn};
use crate::vm_choice::VmChoice;

#[derive(Args)]
#[command(next_help_heading = "Judging")]
pub struct Judging {
    #[command(flatten)]
    choice: VmChoice,
    /// Give another JVM this flag in every mode but the reference; may be repeated
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    vm_flag: Vec<String>,
    /// Give another JVM this flag in every mode, the reference too; may be repeated
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    common_flag: Vec<String>,
    /// Switch preview features on in every mode, the reference too, and in javac
    #[arg(long)]
    enable_preview: bool,
    /// Folders and jars that your programs use, as for `java -cp`; may be repeated
    #[arg(long, value_name = "PATH")]
    class_path: Vec<OsString>,
    /// Give javac this flag; may be repeated
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    javac_flag: Vec<String>,
    /// Exit with 3 unless each mode is confirmed for this share of its programs
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    require_confirmed: Option<f64>,
    /// Generate only these idioms, as JITFUZZ_ALLOWED_KINDS does
    #[arg(long, value_name = "LIST")]
    kinds: Option<KindSet>,
    /// Generate only code around these opcodes, as JITFUZZ_ALLOWED_OPS does
    #[arg(long, value_name = "LIST")]
    ops: Option<OpcodeSet>,
    /// Generate only calls that this release of Java has [default: that of the VM]
    #[arg(long, value_name = "RELEASE", value_parser = clap::value_parser!(u16).range(8..))]
    library: Option<u16>,
    /// The modes to compare, separated by commas [default: the first eight of `jitfuzz modes`, or all of --vm]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    modes: Option<Vec<String>>,
    /// The mode whose result is taken as right [default: nojit, or the first of --vm]
    #[arg(long, value_name = "MODE")]
    pub reference: Option<String>,
    /// Set a knob, or a variable of another JVM, on top of every mode but the reference; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    extra_env: Vec<(String, String)>,
    /// Fail when the IR verifier rejects a method, which is otherwise only reported
    #[arg(long)]
    fail_on_ir_verify_reject: bool,
    /// How many programs to judge at a time [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The time that one run may take
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text
        .split_once('=')
        .ok_or("expected KEY=VALUE, such as JITFUZZ_DEOPT_EAGER=1")?;
    Ok((key.into(), value.into()))
}

/// A time above zero, as a number of units of this many seconds.
pub fn duration(text: &str, unit: f64) -> Result<Duration, &'static str> {
    let time = text
        .parse::<f64>()
        .ok()
        .and_then(|count| Duration::try_from_secs_f64(count * unit).ok());
    // Much more would overflow the clock that it is added to.
    time.filter(|time| !time.is_zero() && time.as_secs() <= u32::MAX.into())
        .ok_or("expected a number above 0 and under 100 years")
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number
        .filter(|it| (0.0..=100.0).contains(it))
        .ok_or("expected a number from 0 to 100")
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    duration(text, 1.0)
}

impl Judging {
    /// For a command that can drive any JVM. It catches Ctrl-C, so that the command can end its processes and sum up.
    pub fn interruptible_settings(&self) -> Result<Settings, Error> {
        let mut settings = if self.choice.is_embedded() {
            self.settings()?
        } else {
            self.external_settings()?
        };
        settings.refuses_other_findings = self.choice.vm.is_none();
        let stop = settings.stop.clone();
        ctrlc::set_handler(move || stop.store(true, Ordering::SeqCst))
            .map_err(|cause| Error::Unavailable(format!("Ctrl-C cannot be caught: {cause}")))?;
        Ok(settings)
    }

    fn common_flags(&self) -> Vec<String> {
        let preview = self.enable_preview.then(|| ENABLE_PREVIEW.into());
        self.common_flag.iter().cloned().chain(preview).collect()
    }

    fn external_settings(&self) -> Result<Settings, Error> {
        let variables: Vec<_> = env::vars_os().collect();
        let mut vm = self.choice.external()?;
        if let Some(modes) = &self.modes {
            vm.set_modes(modes)?;
        }
        if let Some(reference) = &self.reference {
            vm.set_reference(reference)?;
        }
        for (name, value) in &self.extra_env {
            vm.set_variable(name, value)?;
        }
        if !self.common_flags().is_empty() {
            vm.set_common_flags(self.common_flags())?;
        }
        vm.set_flags(self.vm_flag.clone())?;
        let mut plan = Plan::default();
        plan.inherit_filter(&variables)?;
        self.complete(plan, Some(vm))
    }

    /// For the embedded VM. It checks the flags and the environment, and says what it took from there.
    pub fn settings(&self) -> Result<Settings, Error> {
        if !self.choice.is_embedded() {
            return Err(Error::Usage(
                "this command needs the evidence of the embedded VM; leave out --vm".into(),
            ));
        } else if !self.vm_flag.is_empty() {
            return Err(Error::Usage(
                "--vm-flag is for another JVM; add --vm, or set a knob with --extra-env".into(),
            ));
        } else if !self.common_flags().is_empty() {
            return Err(Error::Usage(
                "--common-flag and --enable-preview are for another JVM; add --vm".into(),
            ));
        }
        let mut plan = Plan::default();
        match &self.modes {
            Some(modes) => plan.set_modes(modes)?,
            None if !JIT_SUPPORTED => {
                warn("the JIT modes are missing: the compilers need x86-64 Linux")
            }
            None => {}
        }
        if let Some(reference) = &self.reference {
            plan.set_reference(reference)?;
        }
        for (knob, value) in &self.extra_env {
            plan.set_knob(knob, value)?;
        }
        let left = plan.inherit(env::vars_os())?;
        if !left.is_empty() {
            warn(format_args!(
                "not inherited, since modes set their own tiers; use --extra-env: {}",
                left.join(", ")
            ));
        }
        self.complete(plan, None)
    }

    fn complete(&self, mut plan: Plan, vm: Option<ExternalVm>) -> Result<Settings, Error> {
        let mut filter = Filter::default();
        filter.kinds = self.kinds;
        filter.opcodes = self.ops;
        plan.set_filter(filter.or(plan.filter()));
        for knob in plan.inherited() {
            say(format_args!("inherited: {knob}"));
        }
        let executable = env::current_exe().map_err(|cause| Error::Io {
            file: "jitfuzz".into(),
            cause,
        })?;
        let mut settings = Settings::new(plan, executable);
        settings.vm = vm;
        settings.limits.time = self.timeout;
        settings.jobs = self
            .jobs
            .or(thread::available_parallelism().ok())
            .unwrap_or(NonZeroUsize::MIN);
        settings.fail_on_rejection = self.fail_on_ir_verify_reject;
        settings.require_confirmed = self.require_confirmed;
        settings.class_path = self.class_path()?;
        settings.library_release = self.library;
        settings.javac_flags.clone_from(&self.javac_flag);
        Ok(settings)
    }

    /// The full path of each entry. `java` would ignore one that is missing, and the program would then fail.
    fn class_path(&self) -> Result<Vec<PathBuf>, Error> {
        let mut entries = Vec::new();
        for list in &self.class_path {
            if Path::new(list).exists() {
                // It is one entry, even if it has a colon in its name.
                entries.push(list.into());
            } else {
                entries.extend(
                    expand(list).map_err(|cause| Error::Usage(format!("--class-path: {cause}")))?,
                );
            }
        }
        let whole = |entry: PathBuf| {
            entry.canonicalize().map_err(|cause| {
                Error::Usage(format!("--class-path: {}: {cause}", entry.display()))
            })
        };
        entries.into_iter().map(whole).collect()
    }

    /// Judges HotSpot, unless the user has named a VM.
    pub fn default_to_hotspot(&mut self) {
        self.choice.vm.get_or_insert("hotspot".into());
    }

    pub fn names_modes(&self) -> bool {
        self.modes.is_some()
    }

    pub fn jdk(&self) -> Result<Jdk, Error> {
        self.choice.jdk()
    }

    /// Prints the totals, and writes them if that was asked for.
    pub fn conclude(&self, summary: &Summary, settings: &Settings) -> Result<Status, Error> {
        let status = summarize(summary, &settings.plan);
        if let Some(file) = &self.json {
            summary.write(file)?;
        }
        Ok(status)
    }
}
