//! The control flow and frame layout of a method's bytecode, which both compilers start from.
//!
//! It knows what an instruction pops, pushes and jumps to, and nothing of what it computes. Two
//! things keep it small:
//!
//! - A *variable* is a local slot with a kind. Verified code only loads what it has stored, so
//!   wherever a variable is live, its slot holds a value of that kind. Liveness alone then gives
//!   stack maps and frame states.
//! - A subroutine is copied for each `jsr` that reaches it, so a `ret` has one successor. The
//!   return address is still kept, as an `int`, for the interpreter.

mod blocks;
mod effect;
mod frames;
mod liveness;
mod subroutines;

pub use effect::is_guarded;
pub(crate) use effect::{Access, Signature, can_throw};

use crate::Bailout;
use crate::bitset::BitSet;
use crate::linker::Storage;
use crate::options::ForcedExits;
use jitfuzz_classfile::{Bci, ClassFile, Instruction, Kind};
use smallvec::SmallVec;
use std::sync::Arc;

/// A method's analyzed bytecode.
#[derive(Debug)]
pub struct Body {
    class: Arc<ClassFile>,
    method: usize,
    pub(crate) instructions: Vec<Instruction>,
    /// By instruction.
    pub(crate) signatures: Vec<Signature>,
    /// The first is the entry. The rest are in no particular order.
    pub(crate) blocks: Vec<FlowBlock>,
    /// The same in the order of the bytecode.
    pub(crate) blocks_by_bci: Vec<FlowBlockId>,
    pub(crate) variables: Vec<Variable>,
    /// The variable that each argument arrives in, the receiver first.
    pub(crate) parameters: Vec<VariableId>,
    pub(crate) result: Option<Storage>,
    /// The most stack slots in use at once.
    pub(crate) stack_slots: usize,
    plant: Option<crate::Plant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variable {
    pub slot: u16,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct VariableId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FlowBlockId(pub u32);

impl VariableId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl FlowBlockId {
    pub const ENTRY: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Straight-line code under one set of handlers.
#[derive(Debug)]
pub(crate) struct FlowBlock {
    pub bci: Bci,
    pub steps: Vec<Step>,
    /// The operands on entry.
    pub stack: SmallVec<[Kind; 4]>,
    /// A conditional branch has its target, then the next instruction. A switch has its default,
    /// then its cases.
    pub successors: SmallVec<[FlowBlockId; 2]>,
    /// The rows of the exception table that cover it, in order. Empty if nothing in it can throw.
    pub handlers: Vec<Catch>,
    pub in_try: bool,
    /// Whether a backward branch leads here.
    pub is_loop_header: bool,
    return_addresses: subroutines::ReturnAddresses,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Catch {
    pub row: usize,
    pub catches_all: bool,
    pub block: FlowBlockId,
}

/// An instruction in a block.
#[derive(Debug)]
pub(crate) struct Step {
    /// Its index in [`Body::instructions`].
    pub instruction: usize,
    pub access: Option<(Access, VariableId)>,
    /// The variables that are live before it.
    pub live: BitSet,
}

/// A loop header at which compiled code can be entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OsrEntry {
    bci: Bci,
    pub(crate) block: FlowBlockId,
}

impl OsrEntry {
    /// Its first instruction.
    pub fn bci(self) -> Bci {
        self.bci
    }
}

impl FlowBlock {
    /// The variables that are live on entry.
    pub fn live(&self) -> &BitSet {
        &self.steps[0].live
    }
}

impl Body {
    /// Analyzes the method at an index of a verified class.
    pub fn analyze(class: Arc<ClassFile>, method: usize) -> Result<Self, Bailout> {
        Self::analyze_with(class, method, None)
    }

    /// The same with a planted bug switched on.
    pub fn analyze_with(
        class: Arc<ClassFile>,
        method: usize,
        plant: Option<crate::Plant>,
    ) -> Result<Self, Bailout> {
        let mut body = blocks::discover(class, method, plant)?;
        liveness::solve(&mut body);
        Ok(body)
    }

    /// Whether a reachable branch goes backward.
    pub fn has_loop(&self) -> bool {
        self.blocks.iter().any(|block| block.is_loop_header)
    }

    /// The entry for an interpreter frame that has just branched backward to `bci`. Inside a
    /// subroutine that depends on who called it, so `local` gives the return address in a slot.
    pub fn osr_entry(&self, bci: Bci, local: impl Fn(u16) -> u32) -> Option<OsrEntry> {
        let fits = |block: &FlowBlock| {
            block.bci == bci && block.is_loop_header && block.return_addresses.fit(&local)
        };
        self.blocks.iter().position(fits).map(|block| OsrEntry {
            bci,
            block: FlowBlockId(block as u32),
        })
    }

    pub(crate) fn is_static(&self) -> bool {
        self.class.methods[self.method].is_static()
    }

    fn is_synchronized(&self) -> bool {
        self.class.methods[self.method]
            .access
            .contains(jitfuzz_classfile::Access::SYNCHRONIZED)
    }

    fn code(&self) -> &jitfuzz_classfile::Code {
        self.class.methods[self.method]
            .code
            .as_ref()
            .expect("an analyzed method has code")
    }

    pub(crate) fn block(&self, block: FlowBlockId) -> &FlowBlock {
        &self.blocks[block.index()]
    }

    /// Where the operand stack starts among the arguments of an OSR entry.
    pub(crate) fn max_locals(&self) -> usize {
        self.code().max_locals.into()
    }

    /// The slots and kinds of a set of variables.
    pub(crate) fn locals(&self, live: &BitSet) -> Vec<(u16, Kind)> {
        live.iter()
            .map(|variable| self.variables[variable])
            .map(|it| (it.slot, it.kind))
            .collect()
    }

    /// Whether a forced exit point comes before a step of a block.
    pub(crate) fn offers_exit(&self, exits: ForcedExits, block: &FlowBlock, step: usize) -> bool {
        let index = block.steps[step].instruction;
        let instruction = &self.instructions[index];
        let follows_call = || index > 0 && effect::is_invoke(self.instructions[index - 1].opcode);
        (exits.loop_headers && step == 0 && block.is_loop_header)
            || (exits.guards && is_guarded(instruction.opcode))
            || (exits.safepoints && (can_throw(instruction.opcode, self.plant) || follows_call()))
            || exits.at == Some(instruction.bci)
    }
}
