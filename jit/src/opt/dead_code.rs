//! Dead code elimination, by mark and sweep.
//!
//! The roots are the nodes that [`Op::is_removable`] rejects, such as stores, safepoints, checks,
//! guards and the ends of blocks. A live node makes its arguments live. A jump is the exception:
//! one of its arguments is live only if the parameter that receives it is. So a variable that only
//! feeds itself around a loop is removed:
//!
//! ```text
//! for (i = 0; i < n; i++)        for (i = 0; i < n; i++)
//!     sum += i;             =>       ;
//! return 0;                      return 0;
//! ```
//!
//! A load or a division can be removed because it never throws; its check is a separate node, which
//! stays. A frame state's values are ordinary arguments of its guard, so whatever the interpreter
//! would need stays alive. Control flow is never removed, and an endless loop stays endless.
//!
//! Dead values use each other, so removing only some would leave dangling arguments. The whole
//! sweep therefore counts as one rewrite.

use crate::Pass;
use crate::ir::{Graph, Op, ValueId};
use crate::pass_context::PassContext;

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    let mut live = vec![false; g.nodes.len()];
    let mut work = Vec::new();
    // A backward walk meets each use before its definition, except for what jumps pass to
    // parameters. Live parameters therefore go on a work list.
    for block in g.blocks.iter().rev() {
        for &node in block.body.iter().chain(&block.end).rev() {
            let it = &g[node];
            live[node.index()] |= !it.op.is_removable();
            if live[node.index()] && !matches!(it.op, Op::Jump) {
                for arg in &it.args {
                    live[arg.index()] = true;
                }
            }
        }
        work.extend(block.params.iter().filter(|param| live[param.index()]));
    }
    while let Some(node) = work.pop() {
        let mut reach = |value: ValueId| {
            if !std::mem::replace(&mut live[value.index()], true) {
                work.push(value);
            }
        };
        match g[node].op {
            Op::Param => g.incoming(node).for_each(reach),
            _ => g[node].args.iter().for_each(|&arg| reach(arg)),
        }
    }
    let values = g
        .blocks
        .iter()
        .flat_map(|block| block.params.iter().chain(&block.body));
    let dead: Vec<ValueId> = values
        .copied()
        .filter(|value| !live[value.index()])
        .collect();
    // Dead values use each other, so they can only go together.
    if !dead.is_empty() && cx.fire(Pass::DeadCode) {
        for value in dead {
            g.remove(value);
        }
    }
}
