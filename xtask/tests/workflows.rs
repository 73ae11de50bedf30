//! Holds the time budgets of the ClusterFuzzLite workflows to what the corpora need.
//!
//! ClusterFuzzLite divides `fuzz-seconds` evenly among the targets, so a new target shrinks every share. A target that
//! spends its share loading its corpus fuzzes nothing. A pruning that overruns its share fails the job.

use std::fs;
use std::path::{Path, PathBuf};

use yaml_rust2::YamlLoader;

/// The most inputs that a pruned corpus has.
const CORPUS: i64 = 10_000;
/// How many inputs the slowest target loads in a second under AddressSanitizer.
const LOAD_RATE: i64 = 50;
/// The same for a stored corpus of the first input format, whose programs are much larger.
const FIRST_FORMAT_LOAD_RATE: i64 = 6;
const LOAD_SECONDS: i64 = CORPUS / LOAD_RATE;
/// How many batches add to the corpus between two prunings.
const BATCHES_A_DAY: i64 = 4;
/// For a slow runner.
const MARGIN: i64 = 2;
/// For the build, and for moving the corpora.
const OVERHEAD_MINUTES: i64 = 40;
/// GitHub ends a job on its own runners after this long.
const LONGEST_JOB_MINUTES: i64 = 360;

fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

struct Budget {
    fuzz_seconds: i64,
    timeout_minutes: i64,
}

impl Budget {
    /// That of the job that runs the fuzzers in this mode.
    fn of(mode: &str) -> Self {
        for file in fs::read_dir(in_checkout(".github/workflows")).unwrap() {
            let text = fs::read_to_string(file.unwrap().path()).unwrap();
            let workflow = &YamlLoader::load_from_str(&text).unwrap()[0];
            for job in workflow["jobs"].as_hash().unwrap().values() {
                for step in job["steps"].as_vec().unwrap() {
                    if step["with"]["mode"].as_str() == Some(mode) {
                        return Self {
                            fuzz_seconds: step["with"]["fuzz-seconds"].as_i64().unwrap(),
                            timeout_minutes: job["timeout-minutes"].as_i64().unwrap(),
                        };
                    }
                }
            }
        }
        panic!("no workflow has the mode {mode}");
    }

    fn share(&self) -> i64 {
        let manifest = fs::read_to_string(in_checkout("fuzz/Cargo.toml")).unwrap();
        // All but `hotspot` are packaged.
        let targets = manifest.lines().filter(|line| *line == "[[bin]]").count() - 1;
        self.fuzz_seconds / targets as i64
    }
}

#[track_caller]
fn assert_share(mode: &str, needed: i64) {
    let share = Budget::of(mode).share();
    assert!(
        share >= needed,
        "mode {mode} gives a target {share} s, and it needs {needed} s: raise fuzz-seconds"
    );
}

#[test]
fn a_pull_request_has_time_to_fuzz_after_loading() {
    assert_share("code-change", MARGIN * LOAD_SECONDS);
}

#[test]
fn a_batch_spends_most_of_its_time_fuzzing() {
    assert_share("batch", MARGIN * 2 * LOAD_SECONDS);
}

#[test]
fn pruning_has_time_for_a_day_of_batches() {
    assert_share("prune", MARGIN * (1 + BATCHES_A_DAY) * LOAD_SECONDS);
    // A batch that adds to a corpus has run all of it within its own share, whatever the rates are.
    assert_share("prune", MARGIN * Budget::of("batch").share());
}

#[test]
fn pruning_has_time_for_a_corpus_of_the_first_format() {
    assert_share("prune", MARGIN * CORPUS / FIRST_FORMAT_LOAD_RATE);
}

#[test]
fn a_job_outlasts_its_budget() {
    for mode in ["code-change", "batch", "prune"] {
        let budget = Budget::of(mode);
        let shortest = budget.fuzz_seconds / 60 + OVERHEAD_MINUTES;
        assert!(
            (shortest..=LONGEST_JOB_MINUTES).contains(&budget.timeout_minutes),
            "timeout-minutes of mode {mode} must be from {shortest} to {LONGEST_JOB_MINUTES}"
        );
    }
}
