//! The flags that every command that judges takes.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;
use std::{env, thread};

use clap::Args;
use jitfuzz_oracle::{Error, Jdk, Plan, Settings, Summary};
use jitfuzz_vm::JIT_SUPPORTED;

use crate::console::{Status, say, summarize, warn};

#[derive(Args)]
#[command(next_help_heading = "Judging")]
pub struct Judging {
    /// The modes to compare, separated by commas [default: the first eight of `jitfuzz modes`]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    modes: Option<Vec<String>>,
    /// The mode whose result is taken as right [default: nojit]
    #[arg(long, value_name = "MODE")]
    pub reference: Option<String>,
    /// Set a knob on top of every mode but the reference; may be repeated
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
    /// A `java` executable or a JDK's folder [default: JAVA_HOME, then PATH]
    #[arg(long, value_name = "PATH")]
    java: Option<PathBuf>,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE, such as JITFUZZ_DEOPT_EAGER=1")?;
    Ok((key.into(), value.into()))
}

/// A time above zero, as a number of units of this many seconds.
pub fn duration(text: &str, unit: f64) -> Result<Duration, &'static str> {
    let time = text.parse::<f64>().ok().and_then(|count| Duration::try_from_secs_f64(count * unit).ok());
    // Much more would overflow the clock that it is added to.
    time.filter(|time| !time.is_zero() && time.as_secs() <= u32::MAX.into())
        .ok_or("expected a number above 0 and under 100 years")
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    duration(text, 1.0)
}

impl Judging {
    /// Checks the flags and the environment, and says what it took from there.
    pub fn settings(&self) -> Result<Settings, Error> {
        let mut plan = Plan::default();
        match &self.modes {
            Some(modes) => plan.set_modes(modes)?,
            None if !JIT_SUPPORTED => warn("the JIT modes are missing: the compilers need x86-64 Linux"),
            None => {}
        }
        self.reference.iter().try_for_each(|reference| plan.set_reference(reference))?;
        self.extra_env.iter().try_for_each(|(knob, value)| plan.set_knob(knob, value))?;
        let left = plan.inherit(env::vars_os())?;
        plan.inherited().for_each(|knob| say(format_args!("inherited: {knob}")));
        if !left.is_empty() {
            warn(format_args!("not inherited, since modes set their own tiers; use --extra-env: {}", left.join(", ")));
        }
        let executable = env::current_exe().map_err(|cause| Error::Io { file: "jitfuzz".into(), cause })?;
        let mut settings = Settings::new(plan, executable);
        settings.limits.time = self.timeout;
        settings.jobs = self.jobs.or(thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN);
        settings.fail_on_rejection = self.fail_on_ir_verify_reject;
        Ok(settings)
    }

    pub fn jdk(&self) -> Result<Jdk, Error> {
        Jdk::locate(self.java.as_deref(), env::var_os("JAVA_HOME").as_deref(), env::var_os("PATH").as_deref())
    }

    /// Prints the totals, and writes them if that was asked for.
    pub fn conclude(&self, summary: &Summary, settings: &Settings) -> Result<Status, Error> {
        let status = summarize(summary, &settings.plan);
        self.json.iter().try_for_each(|file| summary.write(file))?;
        Ok(status)
    }
}
