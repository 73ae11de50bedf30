//! `--replay` and `--check`. Only its fuzz target has a user's VM in it, so that stands in for the
//! `jitfuzz` command. The VM runs in a second process of the target, so that a crash is a result.

use std::path::Path;
use std::{env, thread};

use jitfuzz_oracle::private::{Campaign, Corpus, KnownFindings, ProgramReport, locate_jdk};
use jitfuzz_oracle::{Error, Jdk, Settings, Target};

use crate::flags::Flags;

/// Does the job, and gives the exit code.
pub(crate) fn run(mut settings: Settings, flags: &Flags) -> Result<i32, Error> {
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
    let summary = match (&flags.custom.replay, &flags.custom.check) {
        (Some(path), _) => {
            let campaign = Campaign::new(
                settings,
                flags.custom.out.clone().unwrap_or("findings".into()),
            );
            campaign.replay(std::slice::from_ref(path), Some(Target::Jitfuzz), show)?
        }
        (None, path) => {
            let path = path.as_ref().expect("one of the two was given");
            let corpus =
                Corpus::discover_with(path, &settings, || jdk(flags.options.name.java.as_deref()))?;
            corpus.path_gate(&settings, &KnownFindings::default(), show)?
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

/// The JDK at a path, or else that of `JAVA_HOME` or `PATH`.
pub(crate) fn jdk(path: Option<&Path>) -> Result<Jdk, Error> {
    locate_jdk(path, &Vec::from_iter(env::vars_os()))
}
