//! Blame on HotSpot: the optimization flags that each make a failure go, found by bisection.

use std::fmt;

use super::jvm::Jvm;
use super::modes::BaseMode;
use crate::backend::{Blame, Refinement};
use crate::model::{Error, Mode};

/// Each switches one optimization off. Those that others depend on come later, so the first cure is the most telling.
const SWITCHES: [&str; 30] = [
    "-XX:-OptimizeStringConcat",
    "-XX:-OptimizeFill",
    "-XX:-MergeStores",
    "-XX:-SuperWordReductions",
    "-XX:-UseSuperWord",
    "-XX:-EliminateAutoBox",
    "-XX:-EliminateLocks",
    "-XX:-ReduceAllocationMerges",
    "-XX:-EliminateAllocations",
    "-XX:-DoEscapeAnalysis",
    "-XX:-ReduceBulkZeroing",
    "-XX:-ReduceFieldZeroing",
    "-XX:-UseDivMod",
    "-XX:-UseJumpTables",
    "-XX:-ReassociateInvariants",
    "-XX:-RangeCheckElimination",
    "-XX:-LoopUnswitching",
    "-XX:-PartialPeelLoop",
    "-XX:ConditionalMoveLimit=0",
    "-XX:-UseLoopPredicate",
    "-XX:-SplitIfBlocks",
    "-XX:LoopUnrollLimit=0",
    "-XX:-UseLoopInvariantCodeMotion",
    // Only debug builds have these two.
    "-XX:-UseLocalValueNumbering",
    "-XX:-UseGlobalValueNumbering",
    "-XX:-OmitStackTraceInFastThrow",
    "-XX:-UseTypeProfile",
    "-XX:-InlineNatives",
    "-XX:-UseOnStackReplacement",
    "-XX:-Inline",
];

/// The compiler at fault, and the flags that each cure the failure. It displays as the lines of a summary.
#[derive(Clone, Debug)]
pub(crate) struct FlagBlame {
    compiler: &'static str,
    flags: Vec<&'static str>,
}

impl FlagBlame {
    /// `fails` runs the program in a mode.
    pub(crate) fn find(
        jvm: &Jvm,
        mode: &Mode,
        mut fails: impl FnMut(&Mode) -> Result<bool, Error>,
    ) -> Result<Self, Error> {
        let mut fails_with =
            |flags: &[&str]| fails(&mode.clone().with_flags(flags.iter().copied()));
        let is_c1 = match BaseMode::named(mode.name())? {
            BaseMode::TieredOsr => fails_with(&["-XX:TieredStopAtLevel=3"])?,
            base => !base.uses_c2(),
        };
        let is_open = |flag: &&str| jvm.flags.has(flag) && !mode.flags().any(|set| set == *flag);
        let switches = Vec::from_iter(SWITCHES.into_iter().filter(is_open));
        let mut flags = Vec::new();
        bisect(&switches, &mut fails_with, &mut flags)?;
        Ok(Self {
            compiler: if is_c1 { "c1" } else { "c2" },
            flags,
        })
    }

    /// The name of the most telling flag, or the compiler if no flag helps.
    pub(crate) fn culprit(&self) -> &'static str {
        self.flags
            .first()
            .and_then(|flag| super::flags::name_of(flag))
            .unwrap_or(self.compiler)
    }

    /// The compiler, and the culprit if that is a flag.
    pub(crate) fn signature(&self) -> String {
        if self.flags.is_empty() {
            self.compiler.into()
        } else {
            format!("{}:{}", self.compiler, self.culprit())
        }
    }
}

impl From<FlagBlame> for Blame {
    fn from(blame: FlagBlame) -> Self {
        Self {
            culprit: blame.culprit(),
            explanation: blame.to_string(),
            listings: String::new(),
            signature: blame.signature(),
            refinement: Refinement::OnceReduced,
        }
    }
}

/// Adds each switch that is a cure by itself. A group under which the failure stays holds none.
fn bisect(
    switches: &[&'static str],
    fails_with: &mut impl FnMut(&[&str]) -> Result<bool, Error>,
    cures: &mut Vec<&'static str>,
) -> Result<(), Error> {
    match switches {
        [] => {}
        _ if fails_with(switches)? => {}
        [only] => cures.push(only),
        _ => switches
            .chunks(switches.len().div_ceil(2))
            .try_for_each(|half| bisect(half, fails_with, cures))?,
    }
    Ok(())
}

impl fmt::Display for FlagBlame {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.flags[..] {
            [] => write!(
                out,
                "blame: {} (no single optimization flag makes it go)",
                self.compiler
            ),
            all => write!(
                out,
                "blame: {}, in {}\nit passes with any one of: {}",
                self.culprit(),
                self.compiler,
                all.join(" ")
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bisection_finds_each_cure_in_fewer_runs_than_there_are_switches() {
        let (wanted, mut runs, mut cures) = (
            ["-XX:-UseSuperWord", "-XX:LoopUnrollLimit=0"],
            0,
            Vec::new(),
        );
        let mut fails_with = |flags: &[&str]| {
            runs += 1;
            Ok(!wanted.iter().any(|cure| flags.contains(cure)))
        };
        bisect(&SWITCHES, &mut fails_with, &mut cures).unwrap();
        assert_eq!(cures, wanted);
        assert!(runs < SWITCHES.len());
        assert_eq!(
            FlagBlame {
                compiler: "c2",
                flags: cures
            }
            .signature(),
            "c2:UseSuperWord"
        );
    }
}
