//! The JSON that the fuzz targets and the `jitfuzz` command write. Only the fields that a task reads are here.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::process::quote;

pub const SCHEMA_VERSION: u32 = 1;
/// After how many inputs a target writes its statistics again.
const STATISTICS_INTERVAL: u64 = 10_000;

pub fn read<T: DeserializeOwned>(file: &Path) -> Result<T> {
    let bytes = fs::read(file).with_context(|| file.display().to_string())?;
    parse(&bytes).with_context(|| file.display().to_string())
}

pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let json: Value = serde_json::from_slice(bytes)?;
    let version = &json["schema_version"];
    ensure!(
        *version == SCHEMA_VERSION,
        "schema_version is {version}, and only {SCHEMA_VERSION} is known"
    );
    Ok(serde_json::from_value(json)?)
}

/// What a fuzz target writes under `--json=FILE`.
#[derive(Deserialize)]
pub struct Statistics {
    pub inputs: u64,
    pub discards: u64,
    modes: Vec<ModeCounts>,
    replay_command: String,
}

#[derive(Deserialize)]
struct ModeCounts {
    name: String,
    drawn: u64,
    confirmed: u64,
}

impl Statistics {
    /// How many inputs ran before a crash. A crash in compiled code leaves only a periodic count, which is too low.
    pub fn inputs_at_crash(&self) -> Option<u64> {
        Some(self.inputs).filter(|inputs| !inputs.is_multiple_of(STATISTICS_INTERVAL))
    }

    /// How many runs, in all modes together, their evidence confirms.
    pub fn confirmed(&self) -> u64 {
        self.modes.iter().map(|mode| mode.confirmed).sum()
    }

    pub fn confirms_each_mode(&self) -> bool {
        self.modes.iter().all(|mode| mode.confirmed > 0)
    }

    /// For each mode, the share of the inputs that drew it whose evidence confirms it.
    pub fn confirmed_shares(&self) -> String {
        let share = |mode: &ModeCounts| match mode.drawn {
            0 => format!("`{}` never drawn", mode.name),
            drawn => {
                let percent = 100.0 * mode.confirmed as f64 / drawn as f64;
                format!("`{}` {percent:.1}% of {drawn}", mode.name)
            }
        };
        Vec::from_iter(self.modes.iter().map(share)).join(", ")
    }

    /// The command that the target prints for an artifact. `jitfuzz` takes the place of its `cargo run`, if given.
    pub fn replay_command(&self, artifact: &Path, jitfuzz: Option<&Path>) -> Result<String> {
        let unexpected = || format!("unexpected replay command: {}", self.replay_command);
        let (launcher, flags) = self
            .replay_command
            .split_once(" replay ARTIFACT")
            .with_context(unexpected)?;
        let launcher = match jitfuzz {
            Some(jitfuzz) => {
                let (variables, _) = launcher.split_once("cargo run").with_context(unexpected)?;
                format!("{variables}{}", quote(jitfuzz)?)
            }
            None => launcher.into(),
        };
        Ok(format!("{launcher} replay {}{flags}", quote(artifact)?))
    }
}

/// What a judging command writes under `--json FILE`.
#[derive(Deserialize)]
pub struct Totals {
    pub programs: u64,
    pub judged: u64,
    #[serde(default)]
    pub findings: Vec<Finding>,
    /// How many programs showed each known bug.
    #[serde(default)]
    pub known: BTreeMap<String, u64>,
}

#[derive(Deserialize)]
pub struct Finding {
    pub program: String,
    pub signature: String,
    pub instructions: u64,
    pub folder: PathBuf,
    pub repro: String,
    pub promote: Option<String>,
    /// The command of each run, by mode.
    pub runs: BTreeMap<String, String>,
}

/// What `jitfuzz min --json FILE` writes.
#[derive(Deserialize)]
pub struct Reduction {
    pub instructions: u64,
}

/// The count that libFuzzer prints under `-print_final_stats=1`. It has no JSON.
pub fn executed_units(output: &str) -> Option<u64> {
    let mut lines = output.lines().rev();
    let count = lines.find_map(|line| line.strip_prefix("stat::number_of_executed_units:"))?;
    count.trim().parse().ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn statistics(inputs: u64) -> Statistics {
        let json = json!({
            "schema_version": 1, "inputs": inputs, "discards": 0, "a_later_field": true,
            "modes": [
                {"name": "ir-jit", "drawn": 8, "confirmed": 7},
                {"name": "no-osr", "drawn": 0, "confirmed": 0},
            ],
            "replay_command": "JITFUZZ_PLANT=p cargo run -- replay ARTIFACT --out findings",
        });
        parse(json.to_string().as_bytes()).unwrap()
    }

    #[test]
    fn another_schema_or_half_a_file_is_refused() {
        let parse = |text: &str| parse::<Reduction>(text.as_bytes());
        assert!(parse(r#"{"schema_version": 1, "instructions": 3}"#).is_ok());
        assert!(parse(r#"{"schema_version": 2, "instructions": 3}"#).is_err());
        assert!(parse(r#"{"instructions": 3}"#).is_err());
        assert!(parse(r#"{"schema_version": 1, "instr"#).is_err());
    }

    #[test]
    fn a_periodic_count_is_not_that_of_the_crash() {
        let counts = [0, 17, 20_000].map(|inputs| statistics(inputs).inputs_at_crash());
        assert_eq!(counts, [None, Some(17), None]);
    }

    #[test]
    fn a_share_is_of_the_inputs_that_drew_the_mode() {
        assert_eq!(
            statistics(100).confirmed_shares(),
            "`ir-jit` 87.5% of 8, `no-osr` never drawn"
        );
    }

    #[test]
    fn the_replay_command_gets_the_artifact_and_keeps_its_variables() {
        let command = |jitfuzz| statistics(1).replay_command(Path::new("a b"), jitfuzz);
        assert_eq!(
            command(None).unwrap(),
            "JITFUZZ_PLANT=p cargo run -- replay 'a b' --out findings"
        );
        assert_eq!(
            command(Some(Path::new("/bin/j"))).unwrap(),
            "JITFUZZ_PLANT=p /bin/j replay 'a b' --out findings"
        );
    }

    #[test]
    fn libfuzzers_count_is_read() {
        let output = "Done\nstat::number_of_executed_units: 412\nstat::peak_rss_mb: 60\n";
        assert_eq!(executed_units(output), Some(412));
        assert_eq!(executed_units("Done"), None);
    }
}
