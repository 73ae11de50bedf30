//! `--sweep`, `--hunt`, `--replay` and `--check`. Only its fuzz target has a user's VM in it, so that stands in for the
//! `jitfuzz` command. The VM runs in further processes of the target.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use std::{env, thread};

use jitfuzz_oracle::private::{
    Campaign, Corpus, Hunt, ProgramReport, Reduction, SearchOptions, locate_jdk, read_known, sweep,
};
use jitfuzz_oracle::{Error, Jdk, Kind, Settings, Summary, Target};

use crate::flags::Flags;

/// How often a hunt, or a reduction, says how far it is.
const INTERVAL: Duration = Duration::from_secs(5);
const TIME_TO_REDUCE: Duration = Duration::from_secs(30);

/// Does the job, and gives the exit code.
pub(crate) fn run(mut settings: Settings, flags: &Flags) -> Result<i32, Error> {
    let own = &flags.custom;
    // The target stops on a rejection, so the artifact of one is not fixed while it shows.
    settings.fail_on_rejection = true;
    settings.jobs = own
        .jobs
        .or(thread::available_parallelism().ok())
        .unwrap_or(settings.jobs);
    let stop = settings.stop.clone();
    ctrlc::set_handler(move || stop.store(true, Ordering::SeqCst))
        .map_err(|cause| Error::Unavailable(format!("Ctrl-C cannot be caught: {cause}")))?;
    if own.sweep {
        let table = sweep(&settings)?;
        print!("{table}");
        flags.json.iter().try_for_each(|file| table.write(file))?;
        return Ok(table.has_bugs()?.into());
    }
    let known = flags
        .known
        .as_ref()
        .map(|file| read_known(file, &settings))
        .transpose()?
        .unwrap_or_default();
    let show = |report: &ProgramReport| {
        report
            .remarks
            .iter()
            .for_each(|remark| println!("{remark}"))
    };
    if let Some(path) = &own.check {
        let corpus =
            Corpus::discover_with(path, &settings, || jdk(flags.options.name.java.as_deref()))?;
        return conclude(&corpus.path_gate(&settings, &known, show)?, flags);
    }
    let folder = if own.hunt { "hunt" } else { "findings" };
    let mut campaign = Campaign::new(settings, own.out.clone().unwrap_or(folder.into()));
    campaign.known = known;
    campaign.time_to_reduce = Some(own.time_to_reduce.unwrap_or(TIME_TO_REDUCE));
    campaign.reducing = Some(show_reduction);
    let summary = match &own.replay {
        Some(path) => campaign.replay(std::slice::from_ref(path), Some(Target::Jitfuzz), show)?,
        None => hunt(campaign, flags)?,
    };
    conclude(&summary, flags)
}

fn hunt(campaign: Campaign, flags: &Flags) -> Result<Summary, Error> {
    let start = Instant::now();
    let mut search = SearchOptions::default();
    search.is_blind = flags.blind;
    let hunt = Hunt {
        campaign,
        search,
        seed: flags
            .custom
            .seed
            .unwrap_or_else(|| RandomState::new().hash_one(())),
        deadline: flags.custom.minutes.map(|time| start + time),
        count: flags.custom.count,
    };
    eprintln!("hunting; the page is {}", hunt.page().display());
    let (mut programs, mut compiled, mut shown) = (0, 0, start);
    let mut groups = BTreeSet::new();
    let (summary, _) = hunt.run(|report, status| {
        programs += 1;
        compiled += u64::from(!report.modes.is_empty() && report.modes.iter().all(|it| it.1));
        let is_news = |kind| !matches!(kind, Kind::Known | Kind::Unsupported | Kind::Discarded);
        for remark in report.remarks.iter().filter(|it| is_news(it.kind)) {
            if groups.insert(remark.signature.clone()) {
                println!("{remark}");
            }
        }
        if shown.elapsed() >= INTERVAL {
            shown = Instant::now();
            let (rate, share) = (programs as f64 / start.elapsed().as_secs_f64(), 100 * compiled / programs);
            eprintln!("{programs} programs, {rate:.0} a second, {share}% compiled; {} groups; corpus of {}", groups.len(), status.corpus);
        }
    })?;
    Ok(summary)
}

/// At most one line in each interval.
fn show_reduction(
    Reduction {
        program,
        instructions,
        ..
    }: Reduction<'_>,
) {
    static SHOWN: Mutex<Option<Instant>> = Mutex::new(None);
    let mut shown = SHOWN.lock().expect("no holder panics");
    if let Some(size) = instructions.filter(|_| shown.is_none_or(|it| it.elapsed() >= INTERVAL)) {
        *shown = Some(Instant::now());
        eprintln!("reducing {program}, now {size} instructions");
    }
}

fn conclude(summary: &Summary, flags: &Flags) -> Result<i32, Error> {
    flags.json.iter().try_for_each(|file| summary.write(file))?;
    for (mode, tally) in &summary.modes {
        println!(
            "{mode} is confirmed for {} of {}",
            tally.confirmed, tally.runs
        );
    }
    if !summary.declined.is_empty() {
        println!("{}", summary.declined);
    }
    for (signature, count) in &summary.known {
        println!("known {signature}: {count} of the programs");
    }
    summary
        .groups()
        .iter()
        .for_each(|group| println!("{group}"));
    summary
        .warning
        .iter()
        .for_each(|warning| eprintln!("warning: {warning}"));
    let (verdict, code) = match (&summary.error, &summary.shortfall) {
        (Some(error), _) => return Err(Error::Unavailable(error.clone())),
        _ if summary.interrupted => ("interrupted", 130),
        _ if !summary.failures.is_empty() => ("FAILED", 1),
        (_, Some(shortfall)) => return Err(Error::Unavailable(shortfall.clone())),
        _ => ("ok", 0),
    };
    println!(
        "{verdict}: {} programs, {} judged",
        summary.programs, summary.judged
    );
    Ok(code)
}

/// The JDK at a path, or else that of `JAVA_HOME` or `PATH`.
pub(crate) fn jdk(path: Option<&Path>) -> Result<Jdk, Error> {
    locate_jdk(path, &Vec::from_iter(env::vars_os()))
}
