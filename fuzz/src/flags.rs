//! The target's own flags, which have two dashes, and those of libFuzzer that it needs to know of.

use std::ffi::OsString;
use std::path::PathBuf;

const OURS: &str = "--fuel=N, --all-modes, --blind and --json=FILE";

#[derive(Default)]
pub(crate) struct Flags {
    pub(crate) fuel: Option<u16>,
    pub(crate) all_modes: bool,
    pub(crate) blind: bool,
    /// Where the statistics are written.
    pub(crate) json: Option<PathBuf>,
    /// What libFuzzer puts before the name of an artifact.
    pub(crate) artifact_prefix: String,
    /// Whether libFuzzer is shrinking one input, as under `cargo fuzz tmin`.
    pub(crate) is_minimizing: bool,
}

impl Flags {
    pub(crate) fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Self, String> {
        let mut flags = Self::default();
        for argument in arguments {
            let argument = argument.to_string_lossy();
            match argument.split_once('=').unwrap_or((&argument, "")) {
                ("-artifact_prefix", prefix) => flags.artifact_prefix = prefix.into(),
                ("-minimize_crash_internal_step", "1") => flags.is_minimizing = true,
                ("--fuel", fuel) => {
                    let problem = |_| format!("{argument}: expected 0 to {}", u16::MAX);
                    flags.fuel = Some(fuel.parse().map_err(problem)?);
                }
                ("--all-modes", "") => flags.all_modes = true,
                ("--blind", "") => flags.blind = true,
                ("--json", file) if !file.is_empty() => flags.json = Some(file.into()),
                // OSS-Fuzz's launchers pass it, and libFuzzer ignores it.
                ("--", "") => {}
                // libFuzzer leaves every flag of two dashes to the target.
                (name, _) if name.starts_with("--") => {
                    return Err(format!(
                        "unknown flag {argument}; libFuzzer's flags have one dash, and ours are {OURS}"
                    ));
                }
                _ => {}
            }
        }
        Ok(flags)
    }
}
