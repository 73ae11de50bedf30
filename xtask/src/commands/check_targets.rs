//! `cargo xtask check-targets`: runs the packaged fuzz targets with the command lines of OSS-Fuzz and ClusterFuzzLite.
//!
//! Those come from google/oss-fuzz: `run_fuzzer` and `bad_build_check` in `infra/base-images/base-runner`, and
//! `infra/cifuzz/fuzz_target.py`. Where those scripts look for a line of libFuzzer's, so does this.

use std::fs;
use std::io::{BufRead, BufReader};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::binaries::{existing, stdout_of};
use crate::folders::{self, checkout};
use crate::parallel;
use crate::process::{self, Finished};

/// `FUZZER_ARGS` of the runner's image.
const FUZZER_ARGS: [&str; 2] = ["-rss_limit_mb=2560", "-timeout=25"];
/// `ASAN_OPTIONS` of the runner's image.
const ASAN_OPTIONS: &str = "alloc_dealloc_mismatch=0:allocator_may_return_null=1:\
    allocator_release_to_os_interval_ms=500:check_malloc_usable_size=0:detect_container_overflow=1:\
    detect_odr_violation=0:detect_leaks=1:detect_stack_use_after_return=1:fast_unwind_on_fatal=0:handle_abort=1:\
    handle_segv=1:handle_sigill=1:max_uar_stack_size_log=16:print_scariness=1:quarantine_size_mb=10:\
    strict_memcmp=1:strip_path_prefix=/workspace/:symbolize=1:use_sigaltstack=1:dedup_token_length=3";
/// Below these counts, `bad_build_check` takes a build to lack its instrumentation.
const FEWEST_EDGES: u64 = 100;
const FEWEST_ASAN_CALLS: usize = 1000;
/// How many seeds the checks after the first use, to save time.
const FEW_SEEDS: usize = 3;

/// Run every fuzz target as OSS-Fuzz does. It needs zip and unzip. Logs stay in target/check-targets/
#[derive(Args)]
pub struct CheckTargets {
    /// A folder of built targets [default: run .clusterfuzzlite/build.sh, and check its sanitizer with objdump]
    #[arg(long, value_name = "DIR", value_parser = existing)]
    targets: Option<PathBuf>,
    /// How many targets to check at a time
    #[arg(long, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,
}

impl CheckTargets {
    pub fn execute(self) -> Result<()> {
        let out = folders::fresh("check-targets/out")?;
        let script = match self.targets {
            Some(_) => ".clusterfuzzlite/package.sh",
            None => ".clusterfuzzlite/build.sh",
        };
        let mut package = process::command(checkout().join(script), checkout());
        package.env("OUT", &out).env("SANITIZER", "address");
        stdout_of(package.args(&self.targets))?;

        let listing = stdout_of(process::command("cargo", checkout()).args(["fuzz", "list"]))?;
        // That one is not packaged, and has `check-hotspot`.
        let packaged = listing.lines().filter(|&name| name != "hotspot");
        let names: Vec<_> = packaged.map(String::from).collect();
        parallel::check_each(&names, self.jobs, |name| {
            let target = Packaged::open(&out, name)?;
            if self.targets.is_none() {
                target.has_sanitizer()?;
            }
            for (title, check) in CHECKS {
                check(&target).context(*title)?;
            }
            Ok("ok".into())
        })
    }
}

type Check = fn(&Packaged) -> Result<()>;

const CHECKS: &[(&str, Check)] = &[
    ("instrumentation", Packaged::is_instrumented),
    ("start-up", Packaged::starts),
    ("seed corpus", Packaged::passes_its_seeds),
    ("fuzzing", Packaged::fuzzes),
    ("reproducing", Packaged::reproduces),
    ("pruning", Packaged::prunes),
    ("-fork=1", Packaged::forks),
    ("a bad setting", Packaged::refuses_bad_settings),
];

/// A target in `$OUT`, with a folder to run it in.
struct Packaged {
    binary: PathBuf,
    /// It holds the unpacked seed corpus, as `seeds`.
    folder: PathBuf,
    /// The `[libfuzzer]` section of its `.options`, as flags.
    options: Vec<String>,
    asan_options: String,
}

impl Packaged {
    fn open(out: &Path, name: &str) -> Result<Self> {
        let folder = folders::fresh(format!("check-targets/{name}"))?;
        let mut unzip = process::command("unzip", &folder);
        unzip.args(["-o", "-d", "seeds"]);
        stdout_of(unzip.arg(out.join(format!("{name}_seed_corpus.zip"))))?;
        let text = fs::read_to_string(out.join(format!("{name}.options")))?;
        let flags = section(&text, "libfuzzer").into_iter();
        let mut asan_options = vec![ASAN_OPTIONS.to_owned()];
        asan_options.extend(section(&text, "asan"));
        Ok(Self {
            binary: out.join(name),
            folder,
            options: flags.map(|option| format!("-{option}")).collect(),
            asan_options: asan_options.join(":"),
        })
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = process::command(&self.binary, &self.folder);
        command.env("ASAN_OPTIONS", &self.asan_options);
        command.args(arguments);
        command
    }

    /// The log is beside the folder, so that a check can tell whether the target wrote anything there.
    fn expect(&self, code: i32, command: &mut Command) -> Result<Finished> {
        process::run(command, &self.folder.with_extension("log"))?.must_exit(code)
    }

    /// What OSS-Fuzz's script of this name runs.
    fn run_fuzzer(&self, arguments: &[&str]) -> Result<Finished> {
        let mut command = self.command(&["--"]);
        command.args(FUZZER_ARGS).args(arguments);
        self.expect(0, command.args(&self.options))
    }

    /// Makes a corpus of a few seeds, and gives the first.
    fn small_corpus(&self, name: &str) -> Result<PathBuf> {
        let corpus = self.folder.join(name);
        fs::create_dir(&corpus)?;
        let seeds = folders::files(&self.folder.join("seeds"));
        ensure!(!seeds.is_empty(), "the seed corpus is empty");
        for (index, seed) in seeds.iter().take(FEW_SEEDS).enumerate() {
            fs::copy(seed, corpus.join(index.to_string()))?;
        }
        Ok(corpus.join("0"))
    }

    fn has_sanitizer(&self) -> Result<()> {
        let mut objdump = Command::new("objdump");
        objdump.arg("-d").arg(&self.binary).stdout(Stdio::piped());
        let mut objdump = objdump.spawn().context("objdump could not start")?;
        let lines = BufReader::new(objdump.stdout.take().expect("it is piped")).lines();
        let calls = lines
            .map_while(Result::ok)
            .filter(|line| line.contains("\tcall") && line.contains("<__asan"))
            .take(FEWEST_ASAN_CALLS)
            .count();
        // Its pipe is closed by now, which ends it.
        objdump.wait()?;
        ensure!(calls == FEWEST_ASAN_CALLS, "only {calls} calls of ASan");
        Ok(())
    }

    fn is_instrumented(&self) -> Result<()> {
        let finished = self.expect(0, &mut self.command(&["--", "-seed=1337", "-runs=4"]))?;
        let output = finished.output();
        if output.contains("ERROR: no interesting inputs were found") {
            return Err(finished.error("libFuzzer saw no coverage"));
        }
        if loaded_edges(&output).is_none_or(|edges| edges < FEWEST_EDGES) {
            return Err(finished.error("too few edges"));
        }
        Ok(())
    }

    fn starts(&self) -> Result<()> {
        let finished = self.run_fuzzer(&["-seed=1337", "-runs=4"])?;
        if !finished.output().contains("Done 4 runs") {
            return Err(finished.error("OSS-Fuzz needs the line `Done 4 runs`"));
        }
        Ok(())
    }

    fn passes_its_seeds(&self) -> Result<()> {
        self.run_fuzzer(&["-runs=0", "seeds"]).map(drop)
    }

    /// As ClusterFuzzLite does for a pull request.
    fn fuzzes(&self) -> Result<()> {
        self.small_corpus("fuzzed")?;
        let mut command = self.command(&FUZZER_ARGS);
        command
            .args(&self.options)
            .args(["-len_control=0", "-seed=1337", "-artifact_prefix=./"])
            .args(["-max_total_time=2", "-print_final_stats=1", "fuzzed"]);
        self.expect(0, &mut command).map(drop)
    }

    /// ClusterFuzzLite repeats a crashing input in one process.
    fn reproduces(&self) -> Result<()> {
        let input = self.small_corpus("reproduced")?;
        let mut command = self.command(&FUZZER_ARGS);
        command.args(&self.options).arg("-runs=3").arg(input);
        self.expect(0, &mut command).map(drop)
    }

    /// ClusterFuzzLite prunes without the `.options`, and stores whatever is left in place of the corpus.
    fn prunes(&self) -> Result<()> {
        self.small_corpus("unpruned")?;
        let pruned = self.folder.join("pruned");
        fs::create_dir(&pruned)?;
        let finished = self.expect(0, &mut self.command(&["-merge=1", "pruned", "unpruned"]))?;
        if folders::files(&pruned).is_empty() {
            return Err(finished.error("nothing is left of the corpus"));
        }
        Ok(())
    }

    fn forks(&self) -> Result<()> {
        self.small_corpus("forked")?;
        let finished = self.run_fuzzer(&["-fork=1", "-max_total_time=2", "forked"])?;
        // The parent goes on after a child's timeout, so its exit code does not tell all.
        if folders::artifact(&self.folder).is_some() {
            return Err(finished.error("a child left an artifact"));
        }
        Ok(())
    }

    /// If only a merge's children refused a setting, it would skip every input and report success with an empty corpus.
    fn refuses_bad_settings(&self) -> Result<()> {
        self.small_corpus("corpus")?;
        fs::create_dir(self.folder.join("out"))?;
        let before = folders::files(&self.folder);
        let mut merge = self.command(&["-merge=1", "out", "corpus"]);
        self.expect(2, merge.env("JITFUZZ_ALLOWED_OPS", "inegg"))?;
        self.expect(2, &mut self.command(&["--no-such-flag", "-runs=0"]))?;
        ensure!(
            folders::files(&self.folder) == before,
            "it changed the files in {}",
            self.folder.display()
        );
        Ok(())
    }
}

/// The entries of one section of an `.options` file, each as `key=value`.
fn section(text: &str, name: &str) -> Vec<String> {
    let heading = format!("[{name}]");
    text.lines()
        .skip_while(|line| *line != heading)
        .skip(1)
        .take_while(|line| !line.starts_with('['))
        .filter_map(|line| line.split_once('='))
        .map(|(key, value)| format!("{}={}", key.trim(), value.trim()))
        .collect()
}

/// Reads `INFO: Loaded 1 modules   (123 inline 8-bit counters): 123 [0x…, 0x…)`.
fn loaded_edges(output: &str) -> Option<u64> {
    let (_, rest) = output.split_once("counters): ")?;
    rest.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_section_ends_at_the_next() {
        let text = "[libfuzzer]\nmax_len = 4096\n\n[asan]\na = 1\nb=2\n";
        assert_eq!(section(text, "libfuzzer"), ["max_len=4096"]);
        assert_eq!(section(text, "asan"), ["a=1", "b=2"]);
        assert!(section(text, "msan").is_empty());
    }
}
