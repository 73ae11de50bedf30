//! What one run of the explorer did, as it is stored and as it is told.

use std::collections::BTreeMap;

use jitfuzz_oracle::Summary;
use serde::{Deserialize, Serialize};

use super::axis::Axis;
use super::window::Window;

#[derive(Serialize, Deserialize)]
pub struct Exploration {
    pub window: Window,
    /// The command that runs the same seeds on any later day.
    pub command: String,
    pub axes: BTreeMap<Axis, AxisResult>,
}

#[derive(Serialize, Deserialize)]
pub struct AxisResult {
    pub programs: u64,
    pub judged: u64,
    /// The modes that no program's evidence confirms.
    pub unconfirmed: Vec<String>,
    /// The first failure of each signature, as it was printed.
    pub failures: BTreeMap<String, String>,
}

impl AxisResult {
    pub fn of(summary: &Summary) -> Self {
        let unconfirmed = summary
            .modes
            .iter()
            .filter(|(_, tally)| tally.confirmed == 0);
        Self {
            programs: summary.programs,
            judged: summary.judged,
            unconfirmed: unconfirmed.map(|(mode, _)| mode.clone()).collect(),
            failures: summary
                .failures
                .iter()
                .rev()
                .map(|it| (it.signature.clone(), it.to_string()))
                .collect(),
        }
    }
}

impl Exploration {
    /// Whether it ran on HotSpot, and something failed.
    pub fn shows_hotspot_bug(&self) -> bool {
        let words = shlex::split(&self.command.to_lowercase()).unwrap_or_default();
        let words = Vec::from_iter(words.iter().flat_map(|it| it.splitn(2, '=')));
        words.windows(2).any(|it| it == ["--vm", "hotspot"])
            && self.axes.values().any(|it| !it.failures.is_empty())
    }

    /// The window, the results so far, and the command that repeats it.
    pub fn notice(&self) -> String {
        let result = |(axis, it): (&Axis, &AxisResult)| {
            let mut line = format!("  {axis}: {} programs, {} judged", it.programs, it.judged);
            if !it.failures.is_empty() {
                line += &format!(
                    "; FAILED with {}",
                    it.failures.keys().cloned().collect::<Vec<_>>().join(", ")
                );
            }
            if !it.unconfirmed.is_empty() {
                line += &format!("; unconfirmed: {}", it.unconfirmed.join(", "));
            }
            line + "\n"
        };
        let results: String = self.axes.iter().map(result).collect();
        format!(
            "window: {}\n{results}to repeat it:\n    {}",
            self.window, self.command
        )
    }
}
