//! `--replay` and `--check`. Only its fuzz target has a user's VM in it, so that stands in for the
//! `jitfuzz` command. The VM runs in a second process of the target, so that a crash is a result.

use std::path::PathBuf;
use std::{env, thread};

use jitfuzz_oracle::{
    Campaign, Corpus, Error, Jdk, KnownFindings, ProgramReport, Settings, Target,
};

use crate::flags::Flags;

pub(crate) enum Job {
    /// Reduce these artifacts to findings.
    Replay(PathBuf),
    /// Judge these programs.
    Check(PathBuf),
}

/// Does the job, and gives the exit code.
pub(crate) fn run(job: &Job, mut settings: Settings, flags: &Flags) -> Result<i32, Error> {
    // The target stops on a rejection, so the artifact of one is not fixed while it shows.
    settings.fail_on_rejection = true;
    if let Ok(cores) = thread::available_parallelism() {
        settings.jobs = cores;
    }
    let show = |report: &ProgramReport| {
        for remark in &report.remarks {
            println!("{remark}");
        }
    };
    let summary = match job {
        Job::Replay(path) => {
            let campaign = Campaign::new(settings, flags.out.clone().unwrap_or("findings".into()));
            campaign.replay(std::slice::from_ref(path), Some(Target::Jitfuzz), show)?
        }
        Job::Check(path) => {
            Corpus::discover(path, jdk)?.path_gate(&settings, &KnownFindings::default(), show)?
        }
    };
    if let Some(file) = &flags.json {
        summary.write(file)?;
    }
    for group in summary.groups() {
        println!("{group}");
    }
    let totals = format!("{} programs, {} judged", summary.programs, summary.judged);
    if !summary.failures.is_empty() {
        println!("FAILED: {totals}");
        return Ok(1);
    }
    if let Some(shortfall) = summary.shortfall {
        return Err(Error::Unavailable(shortfall));
    }
    println!("ok: {totals}");
    Ok(0)
}

pub(crate) fn jdk() -> Result<Jdk, Error> {
    Jdk::locate(
        None,
        env::var_os("JAVA_HOME").as_deref(),
        env::var_os("PATH").as_deref(),
    )
}
