//! The flags that every command that judges takes.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::{env, thread};

use clap::Args;
use jitfuzz_oracle::private::{Options, locate_jdk};
use jitfuzz_oracle::{Error, Jdk, Settings, Summary};
use jitfuzz_vm::JIT_SUPPORTED;

use crate::console::{Status, say, summarize, warn};

#[derive(Args)]
#[command(next_help_heading = "Judging")]
pub struct Judging {
    #[command(flatten)]
    pub options: Options,
    /// Exit with 3 unless each mode is confirmed for this share of its programs
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    require_confirmed: Option<f64>,
    /// Fail when the IR verifier rejects a method, which is otherwise only reported
    #[arg(long)]
    fail_on_ir_verify_reject: bool,
    /// How many programs to judge at a time [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number
        .filter(|it| (0.0..=100.0).contains(it))
        .ok_or("expected a number from 0 to 100")
}

pub fn variables() -> Vec<(OsString, OsString)> {
    env::vars_os().collect()
}

/// The JDK at a path, or else that of `JAVA_HOME` or `PATH`.
pub fn jdk_at(path: Option<&Path>) -> Result<Jdk, Error> {
    locate_jdk(path, &variables())
}

impl Judging {
    /// It catches Ctrl-C too, so that the command can end its processes and sum up.
    pub fn interruptible_settings(&self) -> Result<Settings, Error> {
        let settings = self.settings()?;
        let stop = settings.stop.clone();
        ctrlc::set_handler(move || stop.store(true, Ordering::SeqCst))
            .map_err(|cause| Error::Unavailable(format!("Ctrl-C cannot be caught: {cause}")))?;
        Ok(settings)
    }

    /// Checks the flags and the environment, and says what it took from there.
    pub fn settings(&self) -> Result<Settings, Error> {
        let executable = env::current_exe().map_err(|cause| Error::Io {
            file: "jitfuzz".into(),
            cause,
        })?;
        let (mut settings, left) = self.options.settings(None, &variables(), executable)?;
        if !JIT_SUPPORTED && settings.plan.vm_name().is_none() && !self.names_modes() {
            warn("the JIT modes are missing: the compilers need x86-64 Linux")
        }
        if !left.is_empty() {
            warn(format_args!(
                "not inherited, since modes set their own tiers; use --extra-env: {}",
                left.join(", ")
            ));
        }
        for knob in settings.plan.inherited() {
            say(format_args!("inherited: {knob}"));
        }
        settings.jobs = self
            .jobs
            .or(thread::available_parallelism().ok())
            .unwrap_or(NonZeroUsize::MIN);
        settings.fail_on_rejection = self.fail_on_ir_verify_reject;
        settings.require_confirmed = self.require_confirmed;
        Ok(settings)
    }

    /// Judges HotSpot, unless the user has named a VM.
    pub fn default_to_hotspot(&mut self) {
        self.options.name.vm.get_or_insert("hotspot".into());
    }

    pub fn names_modes(&self) -> bool {
        self.options.modes.is_some()
    }

    pub fn jdk(&self) -> Result<Jdk, Error> {
        jdk_at(self.options.name.java.as_deref())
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
