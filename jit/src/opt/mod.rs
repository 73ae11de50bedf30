//! The passes over the IR, and the order in which they run. Those that need bytecode are in
//! [`crate::translate`].
//!
//! The pipeline is the list of [`PHASES`]. The cheap passes that clean up after the others are the
//! [`SIMPLIFIERS`]. They run first, and again after each phase that changed the graph, so a pass
//! may leave constant conditions, duplicates and dead nodes behind.
//!
//! The order of the phases matters. If-conversion comes before the loop passes because it can
//! reduce a loop's body to one block. Peeling takes the invariant checks out of a loop and
//! predicates take its range checks, and only a loop without checks can be vectorized. Strength
//! reduction comes last, because it hides the multiplications and divisions that the other passes
//! look for.
//!
//! Every pass keeps to these rules:
//!
//! - It gets a tidy graph (see [`Graph::tidy`]). The pipeline tidies and verifies the graph again
//!   if the pass changed it.
//! - It asks [`PassContext::fire`] before each change, and leaves the graph right whichever request
//!   is refused. That is what lets a miscompilation be bisected to one rewrite.
//! - It puts a heuristic through [`PassContext::decide`] or [`PassContext::perturb`], so that the
//!   *control plane*, a string of bytes from the fuzzer, can overrule it. A condition that
//!   correctness depends on never goes through these.

mod algebra;
mod alias;
mod branches;
mod dead_code;
mod escape;
mod facts;
mod fold;
mod hoist;
mod if_conversion;
mod iteration;
mod loads;
mod null_checks;
mod peel;
mod predicates;
mod ranges;
mod scoped;
mod stores;
mod strength;
mod unroll;
mod unsigned_compare;
mod value_numbering;
mod vectorize;

use crate::ir::{Graph, Op, ValueId};
use crate::pass_context::PassContext;
use crate::{Bailout, Pass};

/// A pass's entry point.
type PassFn = fn(&mut Graph, &mut PassContext<'_>);

/// Each of these makes work for the others, so they run in rounds.
const SIMPLIFIERS: [(Pass, PassFn); 8] = [
    (Pass::Fold, fold::run),
    (Pass::Algebra, algebra::run),
    (Pass::ValueNumbering, value_numbering::run),
    (Pass::NullChecks, null_checks::run),
    (Pass::Loads, loads::run),
    (Pass::Ranges, ranges::run),
    (Pass::Branches, branches::run),
    (Pass::DeadCode, dead_code::run),
];
const MAX_ROUNDS: usize = 3;

/// After a phase that changed the graph, the simplifiers run again.
const PHASES: [Phase; 10] = {
    use Phase::*;
    // An object that was only stored in a removed one can be removed by the next run.
    const ESCAPE: Phase = Always(&[(Pass::Escape, escape::run)]);
    [
        Always(&[]),
        ESCAPE,
        ESCAPE,
        ESCAPE,
        Always(&[
            (Pass::UnsignedCompare, unsigned_compare::run),
            (Pass::IfConversion, if_conversion::run),
        ]),
        Loops(&[(Pass::Hoist, hoist::run), (Pass::Peel, peel::run)]),
        Loops(&[
            (Pass::Hoist, hoist::run),
            (Pass::Predicates, predicates::run),
        ]),
        DropAnchors,
        Loops(&[
            (Pass::Vectorize, vectorize::run),
            (Pass::Unroll, unroll::run),
        ]),
        Always(&[(Pass::Strength, strength::run), (Pass::Stores, stores::run)]),
    ]
};

enum Phase {
    Always(&'static [(Pass, PassFn)]),
    /// Runs only on a graph that has a cycle.
    Loops(&'static [(Pass, PassFn)]),
    DropAnchors,
}

/// Each phase owns this many stage numbers, so that a number names the same pass whatever was
/// skipped before it.
const STAGES_PER_PHASE: u16 = 32;

pub(crate) fn optimize(g: &mut Graph, cx: &mut PassContext<'_>) -> Result<(), Bailout> {
    let mut pipeline = Pipeline { g, cx };
    for (phase, index) in PHASES.iter().zip(0..) {
        pipeline.cx.stage = index * STAGES_PER_PHASE;
        // The first phase has no passes of its own: it simplifies what translation made.
        let mut changed = index == 0;
        match *phase {
            Phase::Loops(_) if !pipeline.g.has_cycle() => {}
            Phase::Always(passes) | Phase::Loops(passes) => {
                for &(pass, run) in passes {
                    changed |= pipeline.run(pass, run)?;
                }
            }
            Phase::DropAnchors => pipeline.drop_anchors()?,
        }
        if changed {
            pipeline.simplify()?;
        }
    }
    Ok(())
}

struct Pipeline<'a, 'c> {
    g: &'a mut Graph,
    cx: &'a mut PassContext<'c>,
}

impl Pipeline<'_, '_> {
    /// Runs the next stage. Returns whether it changed anything.
    fn run(&mut self, pass: Pass, run: PassFn) -> Result<bool, Bailout> {
        let before = self.cx.rewrites;
        self.cx.stage += 1;
        if self.cx.allows(pass) {
            run(self.g, self.cx);
        }
        let changed = self.cx.rewrites != before;
        if changed {
            self.cx.conclude(self.g, pass.name())?;
        }
        Ok(changed)
    }

    /// Stops when no other simplifier changes what the last one left, or after [`MAX_ROUNDS`].
    fn simplify(&mut self) -> Result<(), Bailout> {
        // How many simplifiers in a row have seen the graph as it is now, with the one that made
        // it.
        let mut idle = 0;
        for &(pass, run) in SIMPLIFIERS
            .iter()
            .cycle()
            .take(MAX_ROUNDS * SIMPLIFIERS.len())
        {
            idle = if self.run(pass, run)? { 1 } else { idle + 1 };
            if idle == SIMPLIFIERS.len() {
                break;
            }
        }
        Ok(())
    }

    /// Once no guard will move any more, anchors would only keep values alive.
    fn drop_anchors(&mut self) -> Result<(), Bailout> {
        let mut nodes = self.g.blocks.iter().flat_map(|block| &block.body);
        if !nodes.any(|&node| matches!(self.g[node].op, Op::Anchor(_))) {
            return Ok(());
        }
        // The snapshots of removed objects come directly before the frame state that uses them.
        let mut snapshots = Vec::new();
        self.g.edit(|g, node| match g[node].op {
            Op::Virtual(_) => snapshots.push(node),
            Op::Anchor(_) => {
                for snapshot in snapshots.drain(..) {
                    g.remove(snapshot);
                }
                g.remove(node);
            }
            _ => snapshots.clear(),
        });
        self.cx.conclude(self.g, "dropping anchors")?;
        self.run(Pass::DeadCode, dead_code::run)?;
        Ok(())
    }
}

/// Replaces each node for which `rule` gives an equal value. If that value is a new node, the rule
/// is tried on it too.
fn peephole(
    g: &mut Graph,
    cx: &mut PassContext<'_>,
    pass: Pass,
    mut rule: impl FnMut(&mut Graph, ValueId) -> Option<ValueId>,
) {
    g.edit(|g, mut node| {
        let first_new = g.nodes.len();
        while cx.allows(pass)
            && let Some(better) = rule(g, node)
        {
            cx.fire(pass);
            cx.note_rewrite(pass, g, node);
            g.replace(node, better);
            node = better;
            if node.index() < first_new {
                break;
            }
        }
    });
}
