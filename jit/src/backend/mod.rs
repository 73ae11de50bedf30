//! From IR to machine code: operand selection, homes for references, register allocation by regalloc2, and emission.
//!
//! The frame has the homes of references, then regalloc2's spill slots. An `int` is zero-extended wherever it is.

mod allocate;
mod emit;
mod floats;
mod heap;
mod homes;
mod integers;
mod lower;
mod runtime;
mod select;
mod vectors;

use crate::code::NativeCode;
use crate::pass_context::PassContext;
use crate::ir::Graph;
use crate::x64::Assembler;
use crate::{Allocator, Bailout};

pub(crate) fn compile(
    mut g: Graph,
    cx: &mut PassContext<'_>,
    allocator: &mut regalloc2::Ctx,
    assembler: &mut Assembler,
) -> Result<NativeCode, Bailout> {
    order_blocks(&mut g, cx);
    let selection = select::Selection::of(&mut g);
    let homes = homes::Homes::of(&g, &selection);
    let function = lower::lower(&g, &selection, &homes);
    let allocation = allocate::allocate(&function, cx.options, g.vector_bytes > 0, allocator)?;
    emit::emit(&g, &function, allocation, &homes, cx, assembler)
}

/// Keeps each loop in one piece, which the backtracking allocator needs to see its depth. Emission puts cold blocks last.
fn order_blocks(g: &mut Graph, cx: &mut PassContext<'_>) {
    let mut ranks: Vec<u32> = g
        .blocks
        .iter()
        .map(|block| u32::from(!block.cold))
        .collect();
    g.loops()
        .iter()
        .flat_map(|cycle| &cycle.blocks)
        .for_each(|block| ranks[block.index()] += 2);
    if cx.options.allocator == Allocator::Fast {
        // It visits a value in every block from its definition to its last use, so a side path stays beside its branch.
        let side_paths = ranks
            .iter_mut()
            .zip(&g.blocks)
            .filter(|(_, block)| block.cold || block.successors.is_empty());
        side_paths.for_each(|(rank, _)| *rank = u32::MAX);
    }
    if let Some(byte) = cx.perturb() {
        ranks
            .iter_mut()
            .zip(0..)
            .for_each(|(rank, index)| *rank = u32::from(byte.rotate_left(index)));
    }
    g.reorder(|_, block| ranks[block.index()]);
}
