//! `cargo xtask check-hotspot`: runs the `hotspot` target briefly on the JDK of `JAVA_HOME` or `PATH`.
//!
//! No check needs that JDK to have a bug, or to have none. A flag that the reference lacks makes every input differ.

use std::fs;
use std::num::NonZeroUsize;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::binaries::existing;
use crate::process::{self, Finished, Running};
use crate::reports::{self, Statistics};
use crate::{folders, parallel};

/// With these every input splits, and only two JVMs start.
const SPLITTING: [&str; 2] = ["--modes=c1", "--vm-flag=-Dline.separator=,"];
/// How long a process may take to start or to end on a busy machine.
const PATIENCE: Duration = Duration::from_secs(60);

/// Check the hotspot target on this machine's JDK. Logs stay in target/check-hotspot/
#[derive(Args)]
pub struct CheckHotspot {
    /// The built hotspot target
    #[arg(long, value_name = "FILE", value_parser = existing)]
    target_binary: PathBuf,
    /// The built jitfuzz command
    #[arg(long, value_name = "FILE", value_parser = existing)]
    jitfuzz: PathBuf,
    /// How many checks to run at a time
    #[arg(long, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,
}

type Check = fn(&Bench<'_>) -> Result<()>;

const CHECKS: [(&str, Check); 11] = [
    ("guidance", is_guided),
    ("panic", panics_and_replays),
    ("keep-going", keeps_going),
    ("known", passes_over_known_bugs),
    ("flaky", saves_flaky_inputs),
    ("fork", forks),
    ("aim", aims),
    ("variants", varies_tests),
    ("bad-jdk", refuses_bad_jdks),
    ("broken-pipe", survives_its_jvms),
    ("kill", leaves_no_jvm),
];

impl CheckHotspot {
    pub fn execute(self) -> Result<()> {
        let names = CHECKS.map(|(name, _)| name.to_owned());
        parallel::check_each(&names, self.jobs, |name| {
            let (_, check) = CHECKS.iter().find(|it| it.0 == name).expect("it is listed");
            let folder = folders::fresh(format!("check-hotspot/{name}"))?;
            fs::create_dir(folder.join("corpus"))?;
            check(&Bench {
                task: &self,
                folder,
            })?;
            Ok("ok".into())
        })
    }
}

/// The folder of one check, with an empty `corpus`.
struct Bench<'t> {
    task: &'t CheckHotspot,
    folder: PathBuf,
}

impl Bench<'_> {
    fn target(&self, flags: &[&str]) -> Command {
        let mut command = process::command(&self.task.target_binary, &self.folder);
        command
            .args(["-seed=1", "--json=statistics.json", "corpus"])
            .args(flags);
        command
    }

    fn expect(&self, code: i32, command: &mut Command) -> Result<Finished> {
        process::run(command, &self.folder.with_extension("log"))?.must_exit(code)
    }

    fn statistics(&self) -> Result<Statistics> {
        reports::read(&self.folder.join("statistics.json"))
    }

    fn count(&self, folder: &str) -> usize {
        folders::files(&self.folder.join(folder)).len()
    }
}

fn must_say(finished: &Finished, words: &str) -> Result<()> {
    if !finished.output().contains(words) {
        return Err(finished.error(&format!("it did not say `{words}`")));
    }
    Ok(())
}

fn is_guided(bench: &Bench<'_>) -> Result<()> {
    let finished = bench.expect(0, &mut bench.target(&["-runs=200", "--keep-going=failed"]))?;
    must_say(&finished, "guided by the compile log")?;
    let statistics = bench.statistics()?;
    ensure!(
        statistics.confirms_each_mode() && statistics.confirmed() * 10 >= statistics.inputs * 8,
        "too few inputs reached a compiler: {}",
        statistics.confirmed_shares()
    );
    ensure!(
        bench.count("corpus") >= 10,
        "the compile log kept too few inputs"
    );
    Ok(())
}

fn panics_and_replays(bench: &Bench<'_>) -> Result<()> {
    let finished = bench.expect(77, bench.target(&SPLITTING).arg("-runs=5"))?;
    must_say(&finished, "SPLIT")?;
    let artifact = folders::artifact(&bench.folder).context("it left no artifact")?;
    let replay = bench
        .statistics()?
        .replay_command(&artifact, Some(&bench.task.jitfuzz))?;
    bench.expect(
        1,
        &mut process::pasted(&format!("{replay} --no-minimize"), &bench.folder),
    )?;
    let findings = fs::read_dir(bench.folder.join("findings"))?;
    ensure!(
        findings
            .flatten()
            .any(|it| it.path().join("report.txt").exists()),
        "replay wrote no finding"
    );
    Ok(())
}

fn varies_tests(bench: &Bench<'_>) -> Result<()> {
    let mut dump = process::command(&bench.task.jitfuzz, &bench.folder);
    bench.expect(
        0,
        dump.args(["fuzz-jit", "--count=1", "--dry-run", "--dump=tests"]),
    )?;
    let flags = [
        "-runs=40",
        "--from=tests",
        "--modes=c1",
        "--keep-going=failed",
    ];
    bench.expect(0, &mut bench.target(&flags))?;
    let statistics = bench.statistics()?;
    ensure!(
        statistics.confirmed() * 10 >= statistics.inputs * 7,
        "too few variants were compiled"
    );
    let stored = folders::files(&bench.folder.join("corpus"));
    let has_edit = |file: &&PathBuf| {
        fs::read_to_string(file).is_ok_and(|it| {
            it.rsplit("\n\n")
                .next()
                .is_some_and(|it| it.lines().count() > 3)
        })
    };
    let variant = stored
        .iter()
        .find(has_edit)
        .context("it stored no variant with an edit")?;

    let mut splitting = bench.target(&SPLITTING);
    must_say(
        &bench.expect(77, splitting.args(["-runs=5", "--from=tests"]))?,
        "SPLIT",
    )?;
    let replay = bench
        .statistics()?
        .replay_command(variant, Some(&bench.task.jitfuzz))?;
    // The flag changes the output with nothing compiled too, which is no finding in a variant.
    let replayed = bench.expect(0, &mut process::pasted(&replay, &bench.folder))?;
    must_say(&replayed, "maybe-legal")?;
    must_say(&replayed, "JitFuzz_1.class")
}

fn keeps_going(bench: &Bench<'_>) -> Result<()> {
    bench.expect(
        0,
        bench
            .target(&SPLITTING)
            .args(["-runs=5", "--keep-going=failed"]),
    )?;
    ensure!(
        bench.count("failed") >= 2,
        "it did not save each input that split"
    );
    ensure!(
        bench.count("corpus") == 0,
        "an input that splits entered the corpus"
    );
    Ok(())
}

fn passes_over_known_bugs(bench: &Bench<'_>) -> Result<()> {
    let run = || {
        let mut target = bench.target(&SPLITTING);
        target.args(["-runs=5", "--known=known.json"]);
        target
    };
    must_say(&bench.expect(3, &mut run())?, "known.json")?;
    let bare =
        serde_json::json!({"schema_version": 1, "bugs": [{"signature": "c1", "note": "old"}]});
    fs::write(bench.folder.join("known.json"), bare.to_string())?;
    must_say(&bench.expect(77, &mut run())?, "hide nothing")?;
    let jitfuzz = || process::command(&bench.task.jitfuzz, &bench.folder);
    let hunt = [
        "fuzz-jit",
        "--vm=hotspot",
        "--count=1",
        "--rounds=1",
        "--no-minimize",
    ];
    bench.expect(1, jitfuzz().args(hunt).args(SPLITTING))?;
    bench.expect(
        0,
        jitfuzz().args([
            "known",
            "findings/JitFuzz_1",
            "--known=known.json",
            "--note=commas",
        ]),
    )?;
    must_say(&bench.expect(0, &mut run())?, "inputs of c1")?;
    ensure!(
        bench.count("corpus") == 0,
        "an input with a known bug entered the corpus"
    );
    Ok(())
}

fn saves_flaky_inputs(bench: &Bench<'_>) -> Result<()> {
    // Only the long-lived JVMs of the mode end their lines wrongly, so no plain `java` repeats the split.
    let java = bench.folder.join("jdk/bin/java");
    let home = std::env::var_os("JAVA_HOME").map(|it| PathBuf::from(it).join("bin/java"));
    let script = r#"#!/bin/sh
case "$*" in *TieredStopAtLevel=1*jitfuzz.Runner*) set -- -Dline.separator=, "$@" ;; esac
exec "$REAL_JAVA" "$@"
"#;
    fs::create_dir_all(bench.folder.join("jdk/bin"))?;
    fs::write(&java, script)?;
    fs::set_permissions(java, fs::Permissions::from_mode(0o755))?;
    let mut target = bench.target(&["-runs=1", "--modes=c1", "--keep-going=failed"]);
    target.env("REAL_JAVA", home.unwrap_or("java".into()));
    let finished = bench.expect(0, target.env("JAVA_HOME", bench.folder.join("jdk")))?;
    must_say(&finished, "long-lived JVM")?;
    ensure!(bench.count("failed") > 0, "the input was not saved");
    Ok(())
}

fn forks(bench: &Bench<'_>) -> Result<()> {
    let flags = [
        "-fork=1",
        "-max_total_time=5",
        "--modes=c1",
        "--keep-going=failed",
        "--reach=what it reached.json",
        "--aim=^compiled|touch injected",
        "-artifact_prefix=a;touch injected;",
    ];
    let finished = bench.expect(0, &mut bench.target(&flags))?;
    ensure!(bench.count("corpus") > 0, "no child's input was merged");
    ensure!(
        !bench.folder.join("injected").exists(),
        "a shell read a flag"
    );
    // libFuzzer starts each line of its own with the runs of all children so far.
    let output = finished.output();
    let runs = output.lines().filter_map(|it| {
        it.strip_prefix('#')?
            .split_once(": cov:")?
            .0
            .parse::<u64>()
            .ok()
    });
    let runs = runs.max().context("libFuzzer reported no child")?;
    let reach: serde_json::Value = reports::read(&bench.folder.join("what it reached.json"))?;
    let statistics = bench.statistics()?;
    ensure!(
        statistics.inputs >= runs && reach["programs"].as_u64() >= Some(statistics.confirmed()),
        "the files count fewer than the {runs} runs of all children"
    );
    Ok(())
}

fn survives_its_jvms(bench: &Bench<'_>) -> Result<()> {
    // A write to a JVM that has died raises that signal.
    let mut target = bench.target(&[
        "--modes=c1",
        "--keep-going=failed",
        "--enable-preview",
        "--common-flag=-Xss2m",
    ]);
    let log = bench.folder.with_extension("log");
    let running = Running::start(target.env("TMPDIR", &bench.folder), &log)?;
    let has_started = soon(|| bench.count("corpus") > 0);
    let is_sent = running.signal(libc::SIGPIPE);
    let before = bench.count("corpus");
    let goes_on = soon(|| bench.count("corpus") > before + 1);
    running.kill()?;
    ensure!(
        has_started && is_sent && goes_on,
        "SIGPIPE ended the target"
    );
    Ok(())
}

fn aims(bench: &Bench<'_>) -> Result<()> {
    let flags = ["-runs=10", "--modes=c1", "--keep-going=failed"];
    let missed = bench.expect(3, bench.target(&flags).arg("--aim=removed lock"))?;
    must_say(&missed, "aim: 0 inputs got there")?;
    let hit = bench.expect(0, bench.target(&flags).arg("--aim=^compiled"))?;
    must_say(
        &hit,
        &format!("aim: {} inputs got there", bench.statistics()?.confirmed()),
    )?;
    must_say(
        &bench.expect(2, &mut bench.target(&["--aim=no such event"]))?,
        "matches no event",
    )
}

fn refuses_bad_jdks(bench: &Bench<'_>) -> Result<()> {
    for (name, script, words) in [
        ("none", None, "none"),
        (
            "dying",
            Some("echo 'no room for a heap' >&2; exit 1"),
            "no room for a heap",
        ),
        (
            "other",
            Some("echo 'openjdk version \"17.0.1\"' >&2"),
            "HotSpot",
        ),
    ] {
        let home = bench.folder.join(name);
        fs::create_dir_all(home.join("bin"))?;
        if let Some(script) = script {
            let java = home.join("bin/java");
            fs::write(&java, format!("#!/bin/sh\n{script}\n"))?;
            fs::set_permissions(java, fs::Permissions::from_mode(0o755))?;
        }
        let mut target = bench.target(&["-runs=1"]);
        let log = bench.folder.with_extension("log");
        let finished = process::run(target.env("JAVA_HOME", home), &log)?;
        must_say(&finished, words)?;
        if finished.exited(0) || finished.output().contains("INFO: Seed") {
            return Err(finished.error("libFuzzer started"));
        }
    }
    Ok(())
}

fn leaves_no_jvm(bench: &Bench<'_>) -> Result<()> {
    // Each JVM works in a folder under TMPDIR, which tells them from any other on the machine.
    let mut target = bench.target(&["--modes=c1", "--keep-going=failed"]);
    let running = Running::start(
        target.env("TMPDIR", &bench.folder),
        &bench.folder.with_extension("log"),
    )?;
    let has_started = soon(|| bench.count("corpus") > 0 && is_any_process_below(&bench.folder));
    // That leaves the target no chance to tidy up.
    running.kill()?;
    ensure!(has_started, "no JVM started");
    ensure!(
        soon(|| !is_any_process_below(&bench.folder)),
        "a JVM outlived the target"
    );
    let is_temporary = |it: fs::DirEntry| it.file_name().to_string_lossy().starts_with("jitfuzz-");
    ensure!(
        soon(|| fs::read_dir(&bench.folder).is_ok_and(|it| !it.flatten().any(is_temporary))),
        "a temporary folder outlived the target"
    );
    Ok(())
}

fn is_any_process_below(folder: &Path) -> bool {
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    let mut places = processes.filter_map(|it| fs::read_link(it.path().join("cwd")).ok());
    places.any(|place| place.starts_with(folder) && place != folder)
}

fn soon(holds: impl Fn() -> bool) -> bool {
    let deadline = Instant::now() + PATIENCE;
    while !holds() && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(50));
    }
    holds()
}
