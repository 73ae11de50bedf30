//! The control flow and frame layout of a method's bytecode, which both compilers start from.
//!
//! It knows what an instruction pops, pushes and jumps to, and nothing of what it computes. Two things keep it small:
//!
//! - A *variable* is a local slot with a kind. Verified code only loads what it has stored, so wherever a variable is
//!   live, its slot holds a value of that kind. Liveness alone then gives stack maps and frame states.
//! - A subroutine is copied for each `jsr` that reaches it, so a `ret` has one successor. The return address is still
//!   kept, as an `int`, for the interpreter.

mod blocks;
mod effect;
mod liveness;
mod subroutines;

pub use effect::is_guarded;
pub(crate) use effect::{Access, Signature, can_throw};

use crate::Bailout;
use crate::bitset::BitSet;
use crate::code::FrameShape;
use crate::linker::Storage;
use crate::machine::FrameImage;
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
    blocks_by_bci: Vec<FlowBlockId>,
    pub(crate) variables: Vec<Variable>,
    /// The variable that each argument arrives in, the receiver first.
    pub(crate) parameters: Vec<VariableId>,
    pub(crate) result: Option<Storage>,
    /// The most stack slots in use at once.
    pub(crate) stack_slots: usize,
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
    /// A conditional branch has its target, then the next instruction. A switch has its default, then its cases.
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
        let mut body = blocks::discover(class, method)?;
        liveness::solve(&mut body);
        Ok(body)
    }

    /// Whether a reachable branch goes backward.
    pub fn has_loop(&self) -> bool {
        self.blocks.iter().any(|block| block.is_loop_header)
    }

    /// The entry for an interpreter frame that has just branched backward to `bci`. Inside a subroutine that depends on
    /// who called it, so `local` gives the return address in a slot.
    pub fn osr_entry(&self, bci: Bci, local: impl Fn(u16) -> u32) -> Option<OsrEntry> {
        let fits = |block: &FlowBlock| block.bci == bci && block.is_loop_header && block.return_addresses.fit(&local);
        self.blocks.iter().position(fits).map(|block| OsrEntry { bci, block: FlowBlockId(block as u32) })
    }

    /// Checks a rebuilt frame against the bytecode: its operands, its live locals and its lock.
    pub fn check_frame(&self, frame: &FrameImage, innermost: bool) -> Result<(), String> {
        let has_local =
            |it: Variable| frame.locals.iter().any(|&(slot, value)| (slot, value.kind()) == (it.slot, it.kind));
        let stack: SmallVec<[Kind; 8]> = frame.stack.iter().map(|value| value.kind()).collect();
        self.check_state(frame.position.bci, has_local, &stack, frame.lock.is_some(), innermost)
    }

    pub(crate) fn check_shape(&self, shape: &FrameShape, innermost: bool) -> Result<(), String> {
        let has_local = |it: Variable| shape.locals.contains(&(it.slot, it.kind));
        self.check_state(shape.position.bci, has_local, &shape.stack, shape.locked, innermost)
    }

    fn check_state(
        &self,
        bci: Bci,
        has_local: impl Fn(Variable) -> bool,
        operands: &[Kind],
        locked: bool,
        innermost: bool,
    ) -> Result<(), String> {
        if locked != self.is_synchronized() {
            return Err(format!("the frame at {bci} {} a lock", if locked { "has" } else { "lacks" }));
        }
        let mut problem = None;
        let earlier = self.blocks_by_bci.partition_point(|&block| self.block(block).bci <= bci);
        for block in self.blocks_by_bci[..earlier].iter().rev().map(|&block| self.block(block)) {
            let Ok(at) = block.steps.binary_search_by_key(&bci, |step| self.instructions[step.instruction].bci) else {
                continue;
            };
            let mut stack = block.stack.clone();
            for step in &block.steps[..at] {
                self.signatures[step.instruction].apply(&mut stack, |kind| kind, |&kind| kind);
            }
            if !innermost {
                stack.truncate(stack.len() - self.signatures[block.steps[at].instruction].pops().len());
            }
            let mut live = block.steps[at].live.iter().map(|variable| self.variables[variable]);
            problem = if stack[..] != *operands {
                Some(format!("the operands at {bci} are {operands:?}, not {stack:?}"))
            } else if let Some(lost) = live.find(|&it| !has_local(it)) {
                Some(format!("local {} is a live {:?} at {bci}, but the frame lacks it", lost.slot, lost.kind))
            } else {
                return Ok(());
            };
        }
        Err(problem.unwrap_or_else(|| format!("no reachable instruction starts at {bci}")))
    }

    pub(crate) fn is_static(&self) -> bool {
        self.class.methods[self.method].is_static()
    }

    fn is_synchronized(&self) -> bool {
        self.class.methods[self.method].access.contains(jitfuzz_classfile::Access::SYNCHRONIZED)
    }

    fn code(&self) -> &jitfuzz_classfile::Code {
        self.class.methods[self.method].code.as_ref().expect("an analyzed method has code")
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
        live.iter().map(|variable| self.variables[variable]).map(|it| (it.slot, it.kind)).collect()
    }

    /// Whether a forced exit point comes before a step of a block.
    pub(crate) fn offers_exit(&self, exits: ForcedExits, block: &FlowBlock, step: usize) -> bool {
        let index = block.steps[step].instruction;
        let instruction = &self.instructions[index];
        let follows_call = || index > 0 && effect::is_invoke(self.instructions[index - 1].opcode);
        (exits.loop_headers && step == 0 && block.is_loop_header)
            || (exits.guards && is_guarded(instruction.opcode))
            || (exits.safepoints && (can_throw(instruction.opcode) || follows_call()))
            || exits.at == Some(instruction.bci)
    }
}
