//! The axes of the matrix, and the state of one row on one axis.

use jitfuzz_vm::coverage;
use serde::{Deserialize, Serialize};

use crate::backend::{Compilers, ModeDefinition, Sites, Witness};

/// A path on which an instruction can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Axis {
    Fast,
    Decoded,
    Baseline,
    Ir,
    Osr,
    Deopt,
    Exception,
}

impl Axis {
    pub(super) const ALL: [Self; 7] = [
        Self::Fast,
        Self::Decoded,
        Self::Baseline,
        Self::Ir,
        Self::Osr,
        Self::Deopt,
        Self::Exception,
    ];

    /// Its name, and the coverage bit that confirms it.
    pub(super) fn describe(self) -> (&'static str, u8) {
        match self {
            Self::Fast => ("fast", coverage::FAST),
            Self::Decoded => ("decoded", coverage::DECODED),
            Self::Baseline => ("baseline", coverage::BASELINE),
            Self::Ir => ("ir", coverage::OPTIMIZED),
            Self::Osr => ("osr", coverage::OSR),
            Self::Deopt => ("deopt", coverage::REBUILT),
            Self::Exception => ("exception", coverage::IN_TRY),
        }
    }

    /// Whether a mode sends code down this path on purpose, and not only when it happens to get hot.
    pub(super) fn is_driven_by(self, mode: &ModeDefinition) -> bool {
        match self {
            Self::Fast => mode.compilers == Compilers::None && !mode.options().decoded,
            Self::Decoded => mode.options().decoded,
            Self::Baseline => mode.witness == Witness::Baseline,
            Self::Ir => mode.witness == Witness::Optimized,
            Self::Osr => mode.witness == Witness::OsrEntry,
            Self::Deopt => mode.witness == Witness::RebuiltFrame,
            Self::Exception => mode.compilers == Compilers::Named,
        }
    }
}

/// What is known of one row.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Facts {
    /// Where the corpus has it, if at all.
    pub(super) sites: Option<Sites>,
    pub(super) coverage: u8,
    /// Why no Java source yields it.
    pub(super) unreachable: Option<&'static str>,
    /// Whether the opcode corpus has a recipe for it.
    pub(super) generated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "state", rename_all = "kebab-case")]
pub(super) enum Cell {
    Confirmed,
    Covered,
    Uncovered { gap: &'static str, fix: String },
    UnreachableByConstruction { reason: &'static str },
}

impl Cell {
    pub(super) fn of(facts: Facts, axis: Axis, modes: &[&ModeDefinition]) -> Self {
        let gap = |gap, fix: &str| Self::Uncovered {
            gap,
            fix: fix.into(),
        };
        match (facts.sites, facts.unreachable) {
            _ if facts.coverage & axis.describe().1 != 0 => Self::Confirmed,
            (None, Some(reason)) => Self::UnreachableByConstruction { reason },
            (None, _) if facts.generated => gap(
                "not-in-corpus-but-generated",
                "add the output of `jitfuzz gen-opcodes`",
            ),
            (None, _) => gap("no-generator", "write a program that has it"),
            _ if !modes.iter().any(|mode| axis.is_driven_by(mode)) => {
                let driver = ModeDefinition::ALL
                    .iter()
                    .find(|mode| axis.is_driven_by(mode));
                gap(
                    "no-mode-drives-axis",
                    &format!(
                        "add {} to --modes",
                        driver.expect("each axis has a mode").name()
                    ),
                )
            }
            (Some(sites), _) if axis == Axis::Osr && !sites.in_loop => {
                gap("no-loop-site", "put it in a loop")
            }
            (Some(sites), _) if axis == Axis::Exception && !sites.in_try => {
                gap("no-handler-site", "put it in a try")
            }
            _ => Self::Covered,
        }
    }

    /// Why it falls short, with the fix. Once the programs have run, a cell that is only covered does too.
    pub(super) fn gap(&self, ran: bool) -> Option<String> {
        match self {
            Self::Uncovered { gap, fix } => Some(format!("{gap}: {fix}")),
            Self::UnreachableByConstruction { reason } => Some(format!("unreachable-by-construction: {reason}")),
            Self::Covered if ran => {
                Some("covered: no evidence shows it running there; put it on a path that the program takes".into())
            }
            Self::Covered | Self::Confirmed => None,
        }
    }

    /// What the grid shows.
    pub(super) fn mark(&self) -> char {
        match self {
            Self::Confirmed => '#',
            Self::Covered => '+',
            Self::Uncovered { .. } => '.',
            Self::UnreachableByConstruction { .. } => '-',
        }
    }
}

/// How many cells are in each state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct Counts {
    pub(super) confirmed: usize,
    pub(super) covered: usize,
    pub(super) uncovered: usize,
    pub(super) unreachable_by_construction: usize,
}

impl Counts {
    pub(super) fn add(&mut self, cell: &Cell) {
        *match cell {
            Cell::Confirmed => &mut self.confirmed,
            Cell::Covered => &mut self.covered,
            Cell::Uncovered { .. } => &mut self.uncovered,
            Cell::UnreachableByConstruction { .. } => &mut self.unreachable_by_construction,
        } += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn state(facts: Facts, axis: Axis, modes: usize) -> &'static str {
        match Cell::of(
            facts,
            axis,
            &ModeDefinition::DEFAULT[..modes].iter().collect::<Vec<_>>(),
        ) {
            Cell::Confirmed => "confirmed",
            Cell::Covered => "covered",
            Cell::Uncovered { gap, .. } => gap,
            Cell::UnreachableByConstruction { .. } => "unreachable",
        }
    }

    #[test]
    fn the_first_gap_that_applies_is_named() {
        let absent = Facts::default();
        let bare = Facts {
            sites: Some(Sites::default()),
            ..absent
        };
        assert_eq!(state(absent, Axis::Osr, 1), "no-generator");
        assert_eq!(
            state(
                Facts {
                    generated: true,
                    ..absent
                },
                Axis::Osr,
                1
            ),
            "not-in-corpus-but-generated"
        );
        assert_eq!(state(bare, Axis::Osr, 1), "no-mode-drives-axis");
        assert_eq!(state(bare, Axis::Osr, 8), "no-loop-site");
        assert_eq!(state(bare, Axis::Exception, 8), "no-handler-site");
        assert_eq!(state(bare, Axis::Deopt, 8), "covered");
        assert_eq!(
            state(
                Facts {
                    coverage: coverage::BASELINE,
                    ..bare
                },
                Axis::Baseline,
                8
            ),
            "confirmed"
        );
        assert_eq!(
            state(
                Facts {
                    coverage: coverage::BASELINE,
                    ..bare
                },
                Axis::Ir,
                8
            ),
            "covered"
        );
    }

    #[test]
    fn unreachable_outranks_the_gaps_and_bytes_outrank_it() {
        let absent = Facts {
            unreachable: Some("javac"),
            generated: true,
            ..Facts::default()
        };
        assert_eq!(state(absent, Axis::Fast, 8), "unreachable");
        assert_eq!(
            state(
                Facts {
                    sites: Some(Sites::default()),
                    ..absent
                },
                Axis::Fast,
                8
            ),
            "covered"
        );
    }
}
