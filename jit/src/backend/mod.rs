//! From IR to machine code, in five steps:
//!
//! 1. The blocks are put in the order that suits the register allocator.
//! 2. `select` decides which values each node reads, and whether each must be in a register.
//! 3. `homes` gives a frame slot to each reference that is live across a safepoint.
//! 4. `lower` lists the instructions over virtual registers, and `allocate` runs regalloc2 on them.
//! 5. `emit` writes the code for each instruction, and the allocator's moves between them.
//!
//! The frame has the homes of references, then regalloc2's spill slots, then the outgoing
//! arguments. An `int` is zero-extended wherever it is.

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
use crate::ir::Graph;
use crate::pass_context::PassContext;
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

/// Orders the blocks so that each loop is in one piece, because the backtracking allocator infers
/// loop depth from the order. Emission later puts the cold blocks last.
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
        // The fast allocator visits a value in every block from its definition to its last use.
        // Keeping a side path beside its branch keeps that stretch short.
        let side_paths = ranks
            .iter_mut()
            .zip(&g.blocks)
            .filter(|(_, block)| block.cold || block.successors.is_empty());
        side_paths.for_each(|(rank, _)| *rank = u32::MAX);
    }
    if let Some(byte) = cx.perturb() {
        for (rank, index) in ranks.iter_mut().zip(0..) {
            *rank = u32::from(byte.rotate_left(index));
        }
    }
    g.reorder(|_, block| ranks[block.index()]);
}
