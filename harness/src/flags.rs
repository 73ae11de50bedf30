//! The target's own flags, which have two dashes, and those of libFuzzer that it needs to know of.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use jitfuzz_classgen::Filter;
use jitfuzz_oracle::CustomVm;
use jitfuzz_oracle::private::ENABLE_PREVIEW;

use crate::triage::Job;

const OURS: &str = "--fuel=N, --all-modes, --blind, --json=FILE, --keep-going=DIR, --kinds=LIST and --ops=LIST; \
    for HotSpot also --aim=REGEX, --from=DIR, --also-java=PATH, --known=FILE, --modes=LIST, --vm-flag=FLAG, \
    --common-flag=FLAG, --enable-preview and --reach=FILE; \
    and for your own VM --replay=PATH, --out=DIR and --check=PATH";

#[derive(Default)]
pub(crate) struct Flags {
    pub(crate) fuel: Option<u16>,
    pub(crate) all_modes: bool,
    pub(crate) blind: bool,
    /// Where the statistics are written.
    pub(crate) json: Option<PathBuf>,
    /// Where an input that fails is saved, if the target is to go on.
    pub(crate) keep_going: Option<PathBuf>,
    /// What outranks the environment's filter.
    pub(crate) filter: Filter,
    pub(crate) aim: Option<String>,
    /// The file of the bugs that do not stop it.
    pub(crate) known: Option<PathBuf>,
    /// The tests to make variants of.
    pub(crate) from: Option<PathBuf>,
    /// A JDK whose javac compiles them.
    pub(crate) also_java: Option<PathBuf>,
    pub(crate) modes: Option<String>,
    pub(crate) vm_flags: Vec<String>,
    /// For the reference too.
    pub(crate) common_flags: Vec<String>,
    /// Where what the inputs have reached is written.
    pub(crate) reach: Option<PathBuf>,
    /// What is done in place of fuzzing.
    pub(crate) triage: Option<Job>,
    /// Where findings are written.
    pub(crate) out: Option<PathBuf>,
    /// Whether this process runs the VM for another.
    pub(crate) is_worker: bool,
    /// What libFuzzer puts before the name of an artifact.
    pub(crate) artifact_prefix: String,
    /// Whether libFuzzer is shrinking one input, as under `cargo fuzz tmin`.
    pub(crate) is_minimizing: bool,
    /// Whether libFuzzer only judges stored inputs.
    pub(crate) is_reproducing: bool,
    /// Whether libFuzzer leaves the fuzzing to children, under `-fork` or `-jobs`.
    pub(crate) delegates: bool,
}

impl Flags {
    pub(crate) fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Self, String> {
        let mut flags = Self::default();
        for argument in arguments {
            let argument = argument.to_string_lossy();
            match argument.split_once('=').unwrap_or((&argument, "")) {
                ("-artifact_prefix", prefix) => flags.artifact_prefix = prefix.into(),
                ("-minimize_crash_internal_step", "1") => flags.is_minimizing = true,
                ("-runs", "0") => flags.is_reproducing = true,
                ("-fork" | "-jobs", count) => flags.delegates |= count != "0",
                ("--fuel", fuel) => {
                    let problem = |_| format!("{argument}: expected 0 to {}", u16::MAX);
                    flags.fuel = Some(fuel.parse().map_err(problem)?);
                }
                ("--all-modes", "") => flags.all_modes = true,
                ("--blind", "") => flags.blind = true,
                ("--json", file) if !file.is_empty() => flags.json = Some(file.into()),
                ("--replay", path) if !path.is_empty() => {
                    flags.triage = Some(Job::Replay(path.into()))
                }
                ("--check", path) if !path.is_empty() => {
                    flags.triage = Some(Job::Check(path.into()))
                }
                ("--out", folder) if !folder.is_empty() => flags.out = Some(folder.into()),
                (CustomVm::WORKER_FLAG, "") => flags.is_worker = true,
                ("--keep-going", folder) if !folder.is_empty() => {
                    flags.keep_going = Some(folder.into())
                }
                ("--kinds", list) => {
                    flags.filter.kinds = Some(list.parse().map_err(|it| format!("--kinds: {it}"))?)
                }
                ("--ops", list) => {
                    flags.filter.opcodes = Some(list.parse().map_err(|it| format!("--ops: {it}"))?)
                }
                ("--aim", pattern) if !pattern.is_empty() => flags.aim = Some(pattern.into()),
                ("--known", file) if !file.is_empty() => flags.known = Some(file.into()),
                ("--from", path) if !path.is_empty() => flags.from = Some(path.into()),
                ("--also-java", path) if !path.is_empty() => flags.also_java = Some(path.into()),
                ("--modes", list) => flags.modes = Some(list.into()),
                ("--vm-flag", flag) => flags.vm_flags.push(flag.into()),
                ("--common-flag", flag) => flags.common_flags.push(flag.into()),
                (ENABLE_PREVIEW, "") => flags.common_flags.push(ENABLE_PREVIEW.into()),
                ("--reach", file) if !file.is_empty() => flags.reach = Some(file.into()),
                // OSS-Fuzz's launchers pass it, and libFuzzer ignores it.
                ("--", "") => {}
                // libFuzzer leaves every flag of two dashes to the target.
                (name, _) if name.starts_with("--") => {
                    return Err(format!(
                        "unknown flag {argument}; libFuzzer's flags have one dash, and ours are {OURS}"
                    ));
                }
                _ => flags.is_reproducing |= Path::new(&*argument).is_file(),
            }
        }
        if flags.out.is_some() && !matches!(flags.triage, Some(Job::Replay(_))) {
            return Err("--out needs --replay".into());
        }
        if flags.also_java.is_some() && flags.from.is_none() {
            return Err("--also-java needs --from".into());
        }
        if flags.blind && flags.from.is_some() {
            return Err(
                "--blind cannot go with --from; `jitfuzz fuzz-jit --from` is its control".into(),
            );
        }
        Ok(flags)
    }
}
