//! The passes over the IR, and the order in which they run. Those that need bytecode are in [`crate::translate`].
//!
//! A pass gets a tidy graph, asks [`Compilation::fire`] before each change, and must leave the graph right whichever of
//! its requests is refused.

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
mod stores;
mod strength;
mod unroll;
mod unsigned_compare;
mod value_numbering;
mod vectorize;

use crate::compilation::Compilation;
use crate::ir::{Graph, Op, ValueId};
use crate::{Bailout, Pass};

type Run = fn(&mut Graph, &mut Compilation<'_>);

/// Each of these makes work for the others, so they run in rounds.
const SIMPLIFIERS: [(Pass, Run); 8] = [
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

pub(crate) fn optimize(g: &mut Graph, cx: &mut Compilation<'_>) -> Result<(), Bailout> {
    let mut pipeline = Pipeline { g, cx };
    pipeline.simplify()?;
    // Removing an object frees those that it held.
    for _ in 0..MAX_ROUNDS {
        if !pipeline.transform(&[(Pass::Escape, escape::run)])? {
            break;
        }
    }
    pipeline.transform(&[(Pass::UnsignedCompare, unsigned_compare::run), (Pass::IfConversion, if_conversion::run)])?;
    if pipeline.g.has_cycle() {
        pipeline.transform(&[(Pass::Hoist, hoist::run), (Pass::Peel, peel::run)])?;
        pipeline.run(Pass::Hoist, hoist::run)?;
        pipeline.transform(&[(Pass::Predicates, predicates::run)])?;
        pipeline.drop_anchors()?;
        pipeline.transform(&[(Pass::Vectorize, vectorize::run), (Pass::Unroll, unroll::run)])?;
    }
    if pipeline.run(Pass::Strength, strength::run)? | pipeline.run(Pass::Stores, stores::run)? {
        pipeline.run(Pass::ValueNumbering, value_numbering::run)?;
        pipeline.run(Pass::DeadCode, dead_code::run)?;
    }
    Ok(())
}

struct Pipeline<'a, 'c> {
    g: &'a mut Graph,
    cx: &'a mut Compilation<'c>,
}

impl Pipeline<'_, '_> {
    /// Returns whether the pass changed anything.
    fn run(&mut self, pass: Pass, run: Run) -> Result<bool, Bailout> {
        let before = self.cx.rewrites;
        if self.cx.allows(pass) {
            run(self.g, self.cx);
        }
        let changed = self.cx.rewrites != before;
        if changed {
            self.cx.conclude(self.g, pass.name())?;
        }
        Ok(changed)
    }

    /// Stops when each simplifier has seen the graph as it is.
    fn simplify(&mut self) -> Result<(), Bailout> {
        let mut idle = 0;
        for &(pass, run) in SIMPLIFIERS.iter().cycle().take(MAX_ROUNDS * SIMPLIFIERS.len()) {
            idle = if self.run(pass, run)? { 1 } else { idle + 1 };
            if idle == SIMPLIFIERS.len() {
                break;
            }
        }
        Ok(())
    }

    /// Runs passes, and simplifies if they changed anything.
    fn transform(&mut self, passes: &[(Pass, Run)]) -> Result<bool, Bailout> {
        let mut changed = false;
        for &(pass, run) in passes {
            changed |= self.run(pass, run)?;
        }
        if changed {
            self.simplify()?;
        }
        Ok(changed)
    }

    /// Once no guard will move any more, anchors would only keep values alive.
    fn drop_anchors(&mut self) -> Result<(), Bailout> {
        let mut snapshots = Vec::new();
        self.g.edit(|g, node| match g[node].op {
            Op::Virtual(_) => snapshots.push(node),
            Op::Anchor(_) => snapshots.drain(..).chain([node]).for_each(|it| g.remove(it)),
            _ => snapshots.clear(),
        });
        self.cx.conclude(self.g, "dropping anchors")?;
        self.run(Pass::DeadCode, dead_code::run).map(drop)
    }
}

/// Replaces each node for which a rule gives an equal value. What the rule makes is offered to it again.
fn peephole(
    g: &mut Graph,
    cx: &mut Compilation<'_>,
    pass: Pass,
    mut rule: impl FnMut(&mut Graph, ValueId) -> Option<ValueId>,
) {
    g.edit(|g, mut node| {
        let first_new = g.nodes.len();
        while cx.allows(pass)
            && let Some(better) = rule(g, node)
        {
            cx.fire(pass);
            g.replace(node, better);
            node = better;
            if node.index() < first_new {
                break;
            }
        }
    });
}
