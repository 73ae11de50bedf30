//! `cargo xtask speed`: inputs a CPU-second and memory, for each build of the fuzz target and for fixed seeds.

use std::fs;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use clap::{Args, ValueEnum};

use crate::binaries::{Binaries, Wrapper, build_target, existing, stdout_of};
use crate::folders::{self, checkout};
use crate::process::{self, Finished, Running};
use crate::reports;
use crate::target::Target;

const SAMPLE_INTERVAL: Duration = Duration::from_secs(60);
const GATE_SEEDS: usize = 400;
const GATE_MODES: usize = 8;
/// `java` is timed on every tenth program.
const JAVA_STRIDE: usize = 10;

/// Measure speed and memory. Logs stay in target/speed/
#[derive(Args)]
pub struct Speed {
    /// [default: all but soak]
    #[arg(value_name = "PART")]
    parts: Vec<Part>,
    /// How long each build runs, from an empty corpus
    #[arg(long, value_name = "SECONDS", default_value = "120")]
    cap: NonZeroU32,
    /// How long the soak runs
    #[arg(long, value_name = "SECONDS", default_value = "1200")]
    soak: NonZeroU32,
    /// Also run this libFuzzer target, of any project, for as long as each build; may be repeated
    #[arg(long, value_name = "PATH", value_parser = existing)]
    beside: Vec<PathBuf>,
    #[command(flatten)]
    binaries: Binaries,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// The build of fuzz/run
    Fast,
    /// The same with --all-modes
    AllModes,
    /// cargo fuzz run -s none
    NoSanitizer,
    /// cargo fuzz run
    Asan,
    /// cargo fuzz run -s none, without fuzz/rustc-wrapper
    StockNoSanitizer,
    /// cargo fuzz run, without fuzz/rustc-wrapper
    StockAsan,
    /// The steps of an input, without libFuzzer
    Steps,
    /// The gate's seeds, against a `java` process for each run
    Gate,
    /// A long run of the build of fuzz/run: its memory, its modes and its corpus
    Soak,
}

impl Speed {
    pub fn execute(mut self) -> Result<()> {
        if self.parts.is_empty() {
            self.parts = Part::value_variants().into();
            self.parts.retain(|&part| part != Part::Soak);
        }
        for &part in &self.parts {
            self.measure(part)?;
        }
        for binary in &self.beside {
            self.rate_of_peer(binary)?;
        }
        Ok(())
    }

    fn measure(&self, part: Part) -> Result<()> {
        let name = part.to_possible_value().expect("no part is hidden");
        let folder = &folders::fresh(format!("speed/{}", name.get_name()))?;
        let fast = || self.binaries.clean_target();
        let plain = |wrapper| build_target(&["--sanitizer=none"], wrapper);
        let asan = |wrapper| build_target(&[], wrapper);
        let rate = |title, binary| self.rate(title, binary, &[], folder);
        match part {
            Part::Fast => rate("fuzz/run", fast()?),
            Part::AllModes => self.rate("fuzz/run --all-modes", fast()?, &["--all-modes"], folder),
            Part::NoSanitizer => rate("cargo fuzz run -s none", plain(Wrapper::Used)?),
            Part::Asan => rate("cargo fuzz run", asan(Wrapper::Used)?),
            Part::StockNoSanitizer => rate(
                "cargo fuzz run -s none, without the wrapper",
                plain(Wrapper::Bypassed)?,
            ),
            Part::StockAsan => rate(
                "cargo fuzz run, without the wrapper",
                asan(Wrapper::Bypassed)?,
            ),
            Part::Steps => steps(),
            Part::Gate => gate(&self.binaries.clean_command()?, folder),
            Part::Soak => self.soak(&Target::probe(fast()?)?, folder),
        }
    }

    fn rate(&self, title: &str, binary: PathBuf, flags: &[&str], folder: &Path) -> Result<()> {
        let target = Target::probe(binary)?;
        let mut command = target.fuzz(folder);
        command.args(timed(self.cap)).args(flags);
        let finished = process::run(&mut command, &folder.join("log"))?.must_exit(0)?;
        report_rate(title, &target, &finished, folder)
    }

    fn rate_of_peer(&self, binary: &Path) -> Result<()> {
        let folder = folders::fresh("speed/beside")?;
        let mut command = process::command(binary, &folder);
        let finished = process::run(command.args(timed(self.cap)), &folder.join("log"))?;
        let finished = finished.must_exit(0)?;
        let rate = describe_rate(executed_units(&finished)?, &finished);
        println!("- {}: {rate}", binary.display());
        Ok(())
    }

    fn soak(&self, target: &Target, folder: &Path) -> Result<()> {
        let corpus = folder.join("corpus");
        fs::create_dir(&corpus)?;
        let mut command = target.fuzz(folder);
        command.args(timed(self.soak)).arg(&corpus);
        let mut running = Running::start(&mut command, &folder.join("log"))?;
        let mut samples = Vec::new();
        let finished = loop {
            match running.wait_for(SAMPLE_INTERVAL)? {
                Some(finished) => break finished.must_exit(0)?,
                None => samples.extend(running.resident_megabytes().map(|it| it.to_string())),
            }
        };
        let title = format!("fuzz/run for {} s", self.soak);
        report_rate(&title, target, &finished, folder)?;
        println!("- Resident MB after each minute: {}", samples.join(", "));

        let inputs = folders::files(&corpus);
        let mut bytes = 0;
        for input in &inputs {
            bytes += fs::metadata(input)?.len();
        }
        let mut reload = target.command(folder);
        reload.arg("-runs=0").arg(&corpus);
        let reload = process::run(&mut reload, &folder.join("reload.log"))?.must_exit(0)?;
        println!(
            "- Its corpus: {} inputs in {} KiB, which load in {:.1} CPU-seconds",
            inputs.len(),
            bytes / 1024,
            reload.cpu_seconds
        );
        Ok(())
    }
}

fn timed(seconds: NonZeroU32) -> [String; 3] {
    [
        "-seed=1".into(),
        "-print_final_stats=1".into(),
        format!("-max_total_time={seconds}"),
    ]
}

fn executed_units(finished: &Finished) -> Result<u64> {
    reports::executed_units(&finished.output())
        .ok_or_else(|| finished.error("libFuzzer printed no count of inputs"))
}

fn describe_rate(inputs: u64, finished: &Finished) -> String {
    format!(
        "{:.1} inputs a CPU-second, {} MB at the peak",
        inputs as f64 / finished.cpu_seconds,
        finished.peak_megabytes
    )
}

fn report_rate(title: &str, target: &Target, finished: &Finished, folder: &Path) -> Result<()> {
    let statistics = target.statistics(folder)?;
    println!(
        "- {title}: {}; {} of {} inputs discarded; confirmed: {}",
        describe_rate(statistics.inputs, finished),
        statistics.discards,
        statistics.inputs,
        statistics.confirmed_shares()
    );
    Ok(())
}

fn steps() -> Result<()> {
    let mut cargo = process::command("cargo", checkout());
    let tables = stdout_of(cargo.args(["bench", "--package=jitfuzz", "--bench=speed"]))?;
    println!("\n{tables}");
    Ok(())
}

/// The rival is a `java -Xint` process for each program and mode.
fn gate(jitfuzz: &Path, folder: &Path) -> Result<()> {
    let log = folder.join("log");
    let seeds = |flags: &[&str]| {
        let mut command = process::command(jitfuzz, folder);
        command.args(["fuzz-jit", "--seed=1", &format!("--count={GATE_SEEDS}")]);
        process::run(command.args(flags), &log)?.must_exit(0)
    };
    let alone = seeds(&["--jobs=1"])?;
    println!(
        "- The gate's {GATE_SEEDS} seeds: {:.1} CPU-seconds, {} MB at the peak",
        alone.cpu_seconds, alone.peak_megabytes
    );
    let speedup = alone.wall_seconds / seeds(&["--jobs=2"])?.wall_seconds;
    println!("- With --jobs 2: {speedup:.1} times as fast on the clock");

    seeds(&["--dry-run", "--dump=classes"])?;
    let mut sampled_seconds = 0.0;
    for seed in (JAVA_STRIDE..=GATE_SEEDS).step_by(JAVA_STRIDE) {
        let mut java = process::command("java", folder);
        java.args(["-Xint", "-cp", "classes", &format!("JitFuzz_{seed}")]);
        sampled_seconds += process::run(&mut java, &log)?.must_exit(0)?.cpu_seconds;
    }
    let seconds = sampled_seconds * (JAVA_STRIDE * GATE_MODES) as f64;
    println!(
        "- java -Xint for each program and mode: {seconds:.1} CPU-seconds, {:.1} times as long",
        seconds / alone.cpu_seconds
    );
    Ok(())
}
