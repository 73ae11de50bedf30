//! The memory-chain and arena-order lanes.

use super::{Verdict, require};
use crate::ir::{BlockId, Graph, Type, ValueId};

pub(super) fn check_memory(g: &Graph) -> Verdict {
    // `None` where states have met without a parameter, which is fine as long as nothing asks for memory again.
    let mut at_end: Vec<Option<ValueId>> = vec![None; g.blocks.len()];
    let mut on_entry = at_end.clone();
    let memory_param = |block: BlockId| g[block].params.iter().position(|&param| g[param].ty == Type::Memory);
    // Back edges are first assumed to agree. A block whose back edges do not is marked, and the walk starts again.
    let mut disagrees = vec![false; g.blocks.len()];
    loop {
        for block in g.block_ids() {
            let mut earlier =
                g[block].predecessors.iter().filter(|&&from| from < block).map(|from| at_end[from.index()]);
            let common = earlier.next().flatten().filter(|&first| earlier.all(|it| it == Some(first)));
            let common = common.filter(|_| !disagrees[block.index()]);
            let mut current = memory_param(block).map(|index| g[block].params[index]).or(common);
            on_entry[block.index()] = current;
            for node in g.nodes_of(block) {
                if g[node].op.takes_memory() {
                    require(g[node].args.first().copied() == current, g, node, "does not take the latest memory")?;
                }
                if g[node].ty == Type::Memory {
                    current = Some(node);
                }
            }
            at_end[block.index()] = current;
            if let [to] = g[block].successors[..]
                && let Some(index) = memory_param(to)
            {
                let jump = g.end(block);
                require(Some(g[jump].args[index]) == current, g, jump, "does not pass the latest memory")?;
            }
        }
        let assumed = |block: &BlockId| memory_param(*block).is_none() && on_entry[block.index()].is_some();
        let wrongly =
            |block: &BlockId| g[*block].predecessors.iter().any(|from| at_end[from.index()] != on_entry[block.index()]);
        match g.block_ids().filter(assumed).find(wrongly) {
            Some(block) => disagrees[block.index()] = true,
            None => return Ok(()),
        }
    }
}

pub(super) fn check_dominance(g: &Graph) -> Verdict {
    let mut defined = vec![false; g.nodes.len()];
    for block in g.block_ids() {
        if block != BlockId::ENTRY && g[block].predecessors.iter().all(|&from| from >= block) {
            return Err(format!("b{} comes before all of its predecessors", block.0));
        }
        g[block].params.iter().for_each(|param| defined[param.index()] = true);
        for node in g.nodes_of(block) {
            let reaches =
                |&arg: &ValueId| g.bits(arg).is_some() || (defined[arg.index()] && g.dominates(g[arg].block, block));
            require(g[node].args.iter().all(reaches), g, node, "uses a value whose definition does not dominate it")?;
            defined[node.index()] = true;
        }
    }
    Ok(())
}
