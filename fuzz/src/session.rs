//! One process's run of inputs: its set-up from flags and knobs, its statistics, and its panic.

use std::env;
use std::error::Error;
use std::path::{self, Path, PathBuf};

use jitfuzz_oracle::{FuzzInput, Fuzzer, Plan, Target};

/// After how many inputs the statistics are printed again.
const STATISTICS_INTERVAL: u64 = 10_000;

/// A fuzzer that reports on stderr. It prints its statistics once more when it is dropped.
pub struct Session {
    fuzzer: Fuzzer,
    /// What libFuzzer puts before the name of an artifact.
    artifact_prefix: String,
    /// Whether libFuzzer is shrinking one input, as under `cargo fuzz tmin`.
    is_minimizing: bool,
}

impl Session {
    /// Reads `--fuel=N` and the knobs in the environment. If one is wrong it exits with 2.
    pub fn start(target: Target) -> Self {
        Self::configure(target).unwrap_or_else(|error| {
            eprintln!("error: {error}");
            // SAFETY: `_exit` has no precondition. After `exit`, libFuzzer would save the input as if it had crashed.
            unsafe { libc::_exit(2) }
        })
    }

    fn configure(target: Target) -> Result<Self, Box<dyn Error>> {
        let mut plan = Plan::default();
        let (mut artifact_prefix, mut is_minimizing) = (String::new(), false);
        for argument in env::args_os().map(|argument| argument.to_string_lossy().into_owned()) {
            if let Some(prefix) = argument.strip_prefix("-artifact_prefix=") {
                artifact_prefix = prefix.into();
            } else if argument == "-minimize_crash_internal_step=1" {
                is_minimizing = true;
            } else if let Some(fuel) = argument.strip_prefix("--fuel=") {
                plan.set_control_fuel(
                    fuel.parse()
                        .map_err(|_| format!("{argument}: expected 0 to {}", u16::MAX))?,
                );
            } else if argument.starts_with("--") {
                // libFuzzer leaves every flag of two dashes to the target.
                return Err(format!(
                    "unknown flag {argument}; libFuzzer's flags have one dash, and ours is --fuel=N"
                )
                .into());
            }
        }
        let left = plan.inherit(env::vars_os())?;
        plan.inherited()
            .for_each(|knob| eprintln!("== jitfuzz: inherited {knob}"));
        left.iter().for_each(|variable| {
            eprintln!("== jitfuzz: {variable} is ignored, since modes set their own tiers")
        });
        let session = Self {
            fuzzer: Fuzzer::new(target, plan)?,
            artifact_prefix,
            is_minimizing,
        };
        // A crash or a timeout in compiled code leaves no chance to say this later.
        eprintln!(
            "== jitfuzz: to minimize an artifact: {}",
            session.replay_command(Path::new("ARTIFACT"))
        );
        Ok(session)
    }

    /// Judges one input, and panics if it shows a bug.
    pub fn test(&mut self, input: FuzzInput<'_>) {
        if let Err(failure) = self.fuzzer.test(input) {
            let artifact =
                PathBuf::from(format!("{}{}", self.artifact_prefix, input.artifact_name()));
            let command = self.replay_command(&path::absolute(&artifact).unwrap_or(artifact));
            panic!("{failure}\nto minimize it and write a finding:\n    {command}\n");
        }
        crate::counters::publish(self.fuzzer.guidance());
        if self
            .fuzzer
            .statistics()
            .inputs()
            .is_multiple_of(STATISTICS_INTERVAL)
        {
            eprintln!("{}", self.fuzzer.statistics());
        }
    }

    /// Writes a fresh input and gives its length, if one is due in place of a mutant.
    pub fn start_over(&self, out: &mut [u8], seed: u32) -> Option<usize> {
        if self.is_minimizing {
            return None;
        }
        let input = jitfuzz_classgen::start_over(
            self.fuzzer.statistics().inputs(),
            out.len(),
            seed.into(),
        )?;
        Some(crate::input::hand_over(&input, out))
    }

    fn replay_command(&self, artifact: &Path) -> String {
        let workspace = Path::new(env!("CARGO_MANIFEST_DIR"))
            .parent()
            .expect("fuzz/ is in the checkout");
        self.fuzzer.replay_command(workspace, artifact)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        eprintln!("{}", self.fuzzer.statistics());
    }
}
