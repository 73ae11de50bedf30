//! Finds the part of the embedded VM that is at fault, by switching parts off until the failure goes.
//!
//! Every rewrite of a run has a number, so bisection finds the first with which the failure shows. If the IR is wrong
//! even when it is interpreted, that rewrite is the bug. If not, it only led the way to a bug further on.

mod listing;

use std::fmt;

use jitfuzz_vm::Pass;

use super::simplify::without_pass;
use crate::backend::Blame;
use crate::compare::Predicate;
use crate::model::{Error, Mode, Testcase};
use listing::{Change, Listing};

/// No search goes past this number of rewrites or compilations.
const SEARCH_LIMIT: u32 = 1 << 24;

type Knobs<'a> = &'a [(&'static str, &'a str)];

const NO_REWRITES: Knobs<'_> = &[("JIT_REWRITE_BUDGET", "0")];
const BASELINE_ONLY: Knobs<'_> = &[("JIT_NO_IR", "1")];
const INTERPRETED_IR: Knobs<'_> = &[("IR_INTERP", "1")];

/// Each transition, with the knobs that switch it off.
const TRANSITIONS: [(Culprit, Knobs<'_>); 3] = [
    (
        Culprit::Gc,
        &[("GC_MOVE_OFTEN", "0"), ("DBG_GC_STRESS", "")],
    ),
    (
        Culprit::Deopt,
        &[
            ("DEOPT_EAGER", "0"),
            ("DEOPT_EAGER_BCI", ""),
            ("DEOPT_STRESS", "0"),
            ("OSR_EXIT_AFTER", ""),
        ],
    ),
    (Culprit::Osr, &[("JIT_OSR", "0"), ("JIT_OSR_EAGER", "0")]),
];

/// A pass, a tier or a transition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Culprit {
    Runtime,
    FastInterpreter,
    DecodedInterpreter,
    Baseline,
    Translation,
    Pass(Pass),
    Backend,
    IrInterpreter,
    Osr,
    Deopt,
    Gc,
}

impl Culprit {
    /// Its name, and what that stands for.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Runtime => ("runtime", "both interpreters fail under these knobs"),
            Self::FastInterpreter => (
                "fast-interpreter",
                "the other tiers agree with each other, and not with it",
            ),
            Self::DecodedInterpreter => ("decoded-interpreter", "it fails with nothing compiled"),
            Self::Baseline => ("baseline", "the single-pass compiler"),
            Self::Translation => ("translation", "the IR is wrong before any rewrite"),
            Self::Pass(pass) => (pass.name(), "a rewrite of this pass makes the IR wrong"),
            Self::Backend => (
                "backend",
                "the IR is right when it is interpreted, and its machine code is not",
            ),
            Self::IrInterpreter => (
                "ir-interpreter",
                "the machine code is right, and the interpreted IR is not",
            ),
            Self::Osr => ("osr", "it fails only if a loop enters compiled code"),
            Self::Deopt => (
                "deopt",
                "it fails only if compiled code leaves for the interpreter",
            ),
            Self::Gc => (
                "gc",
                "it fails only if objects move, so a stack map or a root is wrong",
            ),
        }
    }

    fn name(self) -> &'static str {
        self.words().0
    }
}

/// The first rewrite with which a failure shows.
#[derive(Clone, Debug)]
struct Rewrite {
    number: u32,
    /// It is not known if the compiler dies of the rewrite.
    pass: Option<Pass>,
    change: Option<Change>,
}

/// What is at fault, and the evidence. It displays as the lines of a summary.
#[derive(Clone, Debug)]
pub(super) struct Diagnosis {
    culprit: Culprit,
    /// Whether it fails without the optimizer too.
    without_optimizer: bool,
    /// Whether another register allocation makes it go.
    needs_allocation: bool,
    rewrite: Option<Rewrite>,
    /// The passes that each make the failure go when they are switched off.
    cures: Vec<Pass>,
    machine_code: String,
}

struct Inquiry<'t, 'a> {
    predicate: &'t mut Predicate<'a>,
    testcase: &'t Testcase,
    mode: Mode,
}

impl Inquiry<'_, '_> {
    fn with(&self, knobs: Knobs<'_>) -> Mode {
        let mut mode = self.mode.clone();
        mode.knobs.extend(
            knobs
                .iter()
                .map(|&(knob, value)| (knob.into(), value.to_owned().into())),
        );
        mode
    }

    fn fails(&mut self, knobs: Knobs<'_>) -> Result<bool, Error> {
        self.predicate.fails(self.testcase, &self.with(knobs))
    }

    fn cures(&mut self) -> Result<Vec<Pass>, Error> {
        let mut cures = Vec::new();
        for &pass in Pass::ALL {
            if !self
                .predicate
                .fails(self.testcase, &without_pass(&self.mode, pass))?
            {
                cures.push(pass);
            }
        }
        Ok(cures)
    }

    /// The first bad rewrite with the listing of the run that makes it, or the listing without any.
    fn bisect(&mut self) -> Result<(Option<Rewrite>, Listing), Error> {
        if self.fails(NO_REWRITES)? {
            return Ok((None, self.listing(NO_REWRITES)?));
        }
        let Some(number) = first_where(|n| self.fails(&[("JIT_REWRITE_BUDGET", &n.to_string())]))?
        else {
            return Ok((None, self.listing(&[])?));
        };
        let mut listing = |n: u32| self.listing(&[("JIT_REWRITE_BUDGET", &n.to_string())]);
        let (before, after) = (listing(number - 1)?, listing(number)?);
        let pass = after.last_pass.filter(|_| after.rewrites == number);
        Ok((
            Some(Rewrite {
                number,
                pass,
                change: Change::between(&before, &after),
            }),
            after,
        ))
    }

    fn transition(&mut self) -> Result<Option<Culprit>, Error> {
        for (transition, off) in TRANSITIONS {
            if !self.fails(off)? {
                return Ok(Some(transition));
            }
        }
        Ok(None)
    }

    fn depends_on_allocation(&mut self) -> Result<bool, Error> {
        for (allocator, withheld) in [("ion", "0"), ("fast", "0"), ("ion", "15"), ("fast", "7")] {
            if !self.fails(&[
                ("JIT_ALLOCATOR", allocator),
                ("JIT_WITHHELD_REGISTERS", withheld),
            ])? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn interpreter(&mut self) -> Result<Culprit, Error> {
        self.mode.name = "nojit".into();
        if self.fails(&[])? && self.fails(&[("INTERP_DECODED", "1")])? {
            return Ok(Culprit::Runtime);
        }
        let mut outcomes = Vec::new();
        for name in ["interp-decoded", "direct-emit"] {
            self.mode.name = name.into();
            outcomes.push(
                self.predicate
                    .observe(self.testcase, &self.mode)?
                    .observation,
            );
        }
        let agree = outcomes[0] == outcomes[1] && outcomes[0].audit == outcomes[1].audit;
        Ok(if agree {
            Culprit::FastInterpreter
        } else {
            Culprit::DecodedInterpreter
        })
    }
}

/// A number from 1 for which a test holds, and fails for the number before.
fn first_where(mut holds: impl FnMut(u32) -> Result<bool, Error>) -> Result<Option<u32>, Error> {
    let (mut low, mut high) = (0, 1);
    while !holds(high)? {
        if high >= SEARCH_LIMIT {
            return Ok(None);
        }
        (low, high) = (high, high * 4);
    }
    while high - low > 1 {
        let middle = low.midpoint(high);
        if holds(middle)? {
            high = middle
        } else {
            low = middle
        }
    }
    Ok(Some(high))
}

impl Diagnosis {
    /// Examines a failure of the embedded VM. `mode` should be the simplest that shows it.
    pub(super) fn find(
        predicate: &mut Predicate<'_>,
        testcase: &Testcase,
        mode: &Mode,
    ) -> Result<Self, Error> {
        let mut inquiry = Inquiry {
            predicate,
            testcase,
            mode: mode.clone(),
        };
        let plain = |culprit, machine_code| {
            Ok(Self {
                culprit,
                without_optimizer: true,
                needs_allocation: false,
                rewrite: None,
                cures: Vec::new(),
                machine_code,
            })
        };
        if inquiry.fails(&[("DISABLE_JIT", "1")])? {
            let collects = !inquiry.fails(TRANSITIONS[0].1)?;
            return plain(
                if collects {
                    Culprit::Gc
                } else {
                    inquiry.interpreter()?
                },
                String::new(),
            );
        }
        if inquiry.fails(BASELINE_ONLY)? {
            inquiry.mode = inquiry.with(BASELINE_ONLY);
            let culprit = inquiry.transition()?.unwrap_or(Culprit::Baseline);
            return plain(culprit, inquiry.listing(&[])?.machine_code(testcase, None));
        }

        let (cures, transition) = (inquiry.cures()?, inquiry.transition()?);
        let is_native_wrong = inquiry.fails(&[("IR_INTERP", "0")])?;
        let is_ir_wrong = inquiry.fails(INTERPRETED_IR)?;
        let (rewrite, listing) = inquiry.bisect()?;
        let pass = rewrite
            .as_ref()
            .and_then(|it| it.pass.or(cures.last().copied()));
        let needs_allocation = !is_ir_wrong && inquiry.depends_on_allocation()?;
        // All that the branch profile does is to add exits, so it stands for that transition.
        let needs_exit = pass == Some(Pass::BranchProfile) || cures.contains(&Pass::BranchProfile);
        let culprit = match (
            pass.filter(|&it| is_ir_wrong && it != Pass::BranchProfile),
            transition,
        ) {
            (Some(pass), _) => Culprit::Pass(pass),
            (None, None | Some(Culprit::Osr)) if needs_exit => Culprit::Deopt,
            (None, Some(Culprit::Osr)) if needs_allocation => Culprit::Backend,
            (None, Some(transition)) => transition,
            (None, None) if !is_native_wrong => Culprit::IrInterpreter,
            (None, None) if is_ir_wrong => Culprit::Translation,
            (None, None) => Culprit::Backend,
        };
        let method = rewrite
            .as_ref()
            .and_then(|it| it.change.as_ref())
            .map(|it| it.compilation);
        let machine_code = listing.machine_code(testcase, method);
        Ok(Self {
            culprit,
            without_optimizer: false,
            needs_allocation,
            rewrite,
            cures,
            machine_code,
        })
    }

    /// The IR around the first bad rewrite, and the machine code.
    fn listings(&self) -> String {
        let Some(Rewrite {
            number,
            change:
                Some(Change {
                    method,
                    before,
                    after,
                    ..
                }),
            ..
        }) = &self.rewrite
        else {
            return self.machine_code.clone();
        };
        let section = |when, ir| format!("\n==== {method}: IR {when} rewrite {number}\n{ir}");
        section("before", before) + &section("after", after) + &self.machine_code
    }
}

impl From<Diagnosis> for Blame {
    /// The signature is the culprit, and one word that tells two bugs of that culprit apart.
    fn from(diagnosis: Diagnosis) -> Self {
        let mut needs_refinement = false;
        let detail = match diagnosis.culprit {
            Culprit::Pass(_) => diagnosis
                .rewrite
                .as_ref()
                .and_then(|it| it.change.as_ref()?.removed_operation()),
            // A transition mishandles a value, whichever instruction made it.
            Culprit::Osr | Culprit::Deopt | Culprit::Gc if diagnosis.without_optimizer => {
                Some("baseline")
            }
            Culprit::Osr | Culprit::Deopt | Culprit::Gc => Some("optimizer"),
            Culprit::Backend if diagnosis.cures.contains(&Pass::Vectorize) => Some("vector"),
            Culprit::Backend if diagnosis.needs_allocation => Some("registers"),
            Culprit::Runtime => None,
            _ => {
                needs_refinement = true;
                None
            }
        };
        let culprit = diagnosis.culprit.name();
        Self {
            culprit: culprit.into(),
            explanation: diagnosis.to_string(),
            listings: diagnosis.listings(),
            signature: detail.map_or(culprit.into(), |detail| format!("{culprit}:{detail}")),
            cure: Vec::new(),
            needs: Default::default(),
            needs_refinement,
        }
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, meaning) = self.culprit.words();
        write!(out, "blame: {name} ({meaning})")?;
        if let Some(Rewrite {
            number,
            pass,
            change,
        }) = &self.rewrite
        {
            let role = if matches!(self.culprit, Culprit::Pass(_)) {
                "first bad rewrite"
            } else {
                "exposed by rewrite"
            };
            write!(out, "\n{role}: {number}")?;
            if let Some(pass) = pass {
                write!(out, ", by {}", pass.name())?;
            }
            if let Some(change) = change {
                write!(out, ", in {}", change.method)?;
            }
            write!(
                out,
                "; it passes with JITFUZZ_JIT_REWRITE_BUDGET={}",
                number - 1
            )?;
        }
        if !self.cures.is_empty() {
            let names: Vec<_> = self.cures.iter().map(|pass| pass.name()).collect();
            write!(out, "\nit passes without any one of: {}", names.join(", "))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bisection_finds_an_edge_or_gives_up() {
        for edge in [1, 2, 3, 4, 5, 16, 17, 1000] {
            assert_eq!(first_where(|n| Ok(n >= edge)).unwrap(), Some(edge));
        }
        assert_eq!(first_where(|_| Ok(false)).unwrap(), None);
    }
}
