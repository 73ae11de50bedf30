//! The graph as regalloc2 sees it: a list of instructions over virtual registers.
//!
//! Each node that needs code becomes one instruction, and each block one block. Parameters other
//! than memory become regalloc2's block parameters. It allows no critical edges, and the IR has
//! none, since only a jump may lead to a merge.
//!
//! Two kinds of value do not stay in one virtual register from their definition to their last use:
//!
//! - A constant is an immediate where that is possible. Elsewhere a `Fetch` puts it in a new
//!   register just before each use, so it is never live for long.
//! - A reference with a home (see `homes`) is stored there by a `Save` when it is defined. A use
//!   after a safepoint gets a new register from a `Fetch`.
//!
//! ```text
//! a = argument 0          r0 = argument 0; Save home 0, r0
//! use a                   use r0
//! call f()          =>    call f()
//! use a                   r1 = Fetch home 0; use r1
//! use a                   use r1
//! ```
//!
//! The invariant is that no virtual register holds a reference across a safepoint, where the
//! collector would not update it. The [`Fetched`] list says which registers may be used again. It
//! is emptied at each safepoint, and at each merge, where the register may not be defined on every
//! path.
//!
//! regalloc2 takes inputs to be read at the start of an instruction and the result to be written at
//! its end, and may give both the same register. The emitters must allow for that.

use super::homes::Homes;
use super::select::{Need, Selection};
use crate::code::Location;
use crate::ir::{BlockId, Graph, Op, Type, ValueId, Work};
use crate::planted;
use regalloc2::{Block, Inst, InstRange, Operand, PRegSet, RegClass, VReg};
use smallvec::SmallVec;
use std::ops::Range;

#[derive(Clone, Copy)]
pub(super) enum Code {
    Node(ValueId),
    /// Puts a constant, or a reference from its home, in a register.
    Fetch(Location),
    /// Stores a reference in its home.
    Save(u32),
}

pub(super) struct Instruction {
    pub code: Code,
    /// Where each input is, if it is a constant or in its home. Each `None` stands for the next of
    /// the operands that regalloc2 allocates. A result is the operand after those.
    pub inputs: SmallVec<[Option<Location>; 3]>,
    operands: Range<u32>,
}

struct LoweredBlock {
    instructions: InstRange,
    params: SmallVec<[VReg; 4]>,
    /// What it passes to the parameters of its successor.
    arguments: SmallVec<[VReg; 4]>,
    successors: SmallVec<[Block; 2]>,
    predecessors: SmallVec<[Block; 2]>,
}

pub(super) struct Function<'a> {
    g: &'a Graph,
    pub instructions: Vec<Instruction>,
    operands: Vec<Operand>,
    blocks: Vec<LoweredBlock>,
    registers: usize,
}

/// The references with a home that are also in a register, where no safepoint has passed since.
type Fetched = SmallVec<[(ValueId, VReg); 8]>;

struct Lowering<'a> {
    function: Function<'a>,
    homes: &'a Homes,
    /// By value.
    registers: Vec<VReg>,
    fetched: Fetched,
}

pub(super) fn lower<'a>(g: &'a Graph, selection: &Selection, homes: &'a Homes) -> Function<'a> {
    let function = Function {
        g,
        instructions: Vec::new(),
        operands: Vec::new(),
        blocks: Vec::new(),
        registers: 0,
    };
    let mut it = Lowering {
        function,
        homes,
        registers: vec![VReg::invalid(); g.nodes.len()],
        fetched: Fetched::new(),
    };
    let mut fetched_at_end: Vec<Fetched> = Vec::with_capacity(g.blocks.len());
    for block in g.block_ids() {
        let first = Inst::new(it.function.instructions.len());
        it.fetched = match g[block].predecessors[..] {
            [from] => fetched_at_end[from.index()].clone(),
            _ => Fetched::new(),
        };
        let params = || {
            g[block]
                .params
                .iter()
                .copied()
                .filter(|&param| g[param].ty != Type::Memory)
        };
        let registers = params().map(|param| it.define(param)).collect();
        for param in params() {
            it.save(param);
        }
        let mut arguments = SmallVec::new();
        for (node, inputs) in g
            .nodes_of(block)
            .filter_map(|node| Some((node, selection.inputs(node)?)))
        {
            if matches!(g[node].op, Op::Jump) {
                arguments = inputs.iter().map(|input| it.register(input.0)).collect();
                it.push(Code::Node(node), SmallVec::new(), []);
            } else {
                it.node(node, inputs);
            }
        }
        let numbered = |blocks: &[BlockId]| {
            blocks
                .iter()
                .map(|block| Block::new(block.index()))
                .collect()
        };
        it.function.blocks.push(LoweredBlock {
            instructions: InstRange::new(first, Inst::new(it.function.instructions.len())),
            params: registers,
            arguments,
            successors: numbered(&g[block].successors),
            predecessors: numbered(&g[block].predecessors),
        });
        fetched_at_end.push(std::mem::take(&mut it.fetched));
    }
    it.function
}

impl Lowering<'_> {
    /// Keeps the list, and the number of references that compete for registers, short.
    const MAX_FETCHED: usize = 8;

    fn fresh(&mut self, ty: Type) -> VReg {
        self.function.registers += 1;
        let class = match ty {
            Type::Float | Type::Double => RegClass::Float,
            Type::Vector => RegClass::Vector,
            _ => RegClass::Int,
        };
        VReg::new(self.function.registers - 1, class)
    }

    fn define(&mut self, value: ValueId) -> VReg {
        self.registers[value.index()] = self.fresh(self.function.g[value].ty);
        self.registers[value.index()]
    }

    fn push(
        &mut self,
        code: Code,
        inputs: SmallVec<[Option<Location>; 3]>,
        operands: impl IntoIterator<Item = Operand>,
    ) {
        let start = self.function.operands.len() as u32;
        self.function.operands.extend(operands);
        self.function.instructions.push(Instruction {
            code,
            inputs,
            operands: start..self.function.operands.len() as u32,
        });
    }

    fn remember(&mut self, value: ValueId, register: VReg) {
        if self.fetched.len() == Self::MAX_FETCHED {
            self.fetched.remove(0);
        }
        self.fetched.push((value, register));
    }

    /// Stores a value that has just been defined in its home, if it has one.
    fn save(&mut self, value: ValueId) {
        if let Some(&slot) = self.homes.slots.get(&value) {
            let register = self.registers[value.index()];
            self.push(
                Code::Save(slot),
                [None].into_iter().collect(),
                [Operand::reg_use(register)],
            );
            self.remember(value, register);
        }
    }

    /// Where a value is without the allocator's help.
    fn fixed(&self, value: ValueId) -> Option<Location> {
        let home = || {
            self.homes
                .slots
                .get(&value)
                .map(|&slot| Location::Slot(slot))
        };
        self.function
            .g
            .bits(value)
            .map(Location::Constant)
            .or_else(home)
    }

    /// The virtual register that holds a value here. A constant, or a reference that is only in its
    /// home, is fetched first.
    fn register(&mut self, value: ValueId) -> VReg {
        let Some(location) = self.fixed(value) else {
            return self.registers[value.index()];
        };
        if let Some(&(_, register)) = self.fetched.iter().find(|it| it.0 == value) {
            return register;
        }
        let register = self.fresh(self.function.g[value].ty);
        self.push(
            Code::Fetch(location),
            SmallVec::new(),
            [Operand::reg_def(register)],
        );
        if let Location::Slot(_) = location {
            self.remember(value, register);
        }
        register
    }

    fn node(&mut self, node: ValueId, inputs: &[(ValueId, Need)]) {
        let g = self.function.g;
        let mut operands = SmallVec::<[Operand; 8]>::new();
        let mut place = |&(value, need): &(ValueId, Need)| {
            match (need, self.fixed(value)) {
                (Need::Anywhere, fixed @ Some(_)) => return fixed,
                (Need::RegisterOrImmediate, fixed @ Some(Location::Constant(_)))
                    if fits_immediate(g, value) =>
                {
                    return fixed;
                }
                (Need::Anywhere, None) => operands.push(Operand::any_use(self.register(value))),
                _ => operands.push(Operand::reg_use(self.register(value))),
            }
            None
        };
        let inputs = inputs.iter().map(&mut place).collect();
        if !matches!(g[node].ty, Type::Memory | Type::Void) {
            operands.push(Operand::reg_def(self.define(node)));
        }
        self.push(Code::Node(node), inputs, operands);
        if planted!(g.plant, RegisterSurvivesAllocation)
            && let Op::Runtime {
                work: Work::New { .. },
                ..
            } = g[node].op
        {
            return self.save(node);
        }
        if let Op::Runtime { .. } = g[node].op {
            // The collector may have moved the objects, and it updates only their homes.
            self.fetched.clear();
        }
        self.save(node);
    }
}

/// Whether a value is a constant that an instruction can hold. A 64-bit instruction sign-extends
/// its 32-bit immediate.
fn fits_immediate(g: &Graph, value: ValueId) -> bool {
    let ty = g[value].ty;
    let Some(bits) = g.bits(value) else {
        return false;
    };
    if ty.is_float() {
        return false;
    }
    if planted!(g.plant, ImmediateSignExtended) && bits >> 32 == 0 {
        return true;
    }
    ty == Type::Int || i32::try_from(bits as i64).is_ok()
}

impl Function<'_> {
    fn op(&self, inst: Inst) -> Option<Op> {
        if let Code::Node(node) = self.instructions[inst.index()].code {
            Some(self.g[node].op)
        } else {
            None
        }
    }
}

impl regalloc2::Function for Function<'_> {
    fn num_insts(&self) -> usize {
        self.instructions.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        self.blocks[block.index()].instructions
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].successors
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.blocks[block.index()].params
    }

    fn is_ret(&self, inst: Inst) -> bool {
        matches!(self.op(inst), Some(Op::Return | Op::Throw))
    }

    fn is_branch(&self, inst: Inst) -> bool {
        matches!(self.op(inst), Some(Op::Jump | Op::Branch | Op::Switch(_)))
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.blocks[block.index()].arguments
    }

    fn inst_operands(&self, inst: Inst) -> &[Operand] {
        let Range { start, end } = self.instructions[inst.index()].operands;
        &self.operands[start as usize..end as usize]
    }

    fn inst_clobbers(&self, inst: Inst) -> PRegSet {
        match self.op(inst) {
            Some(Op::Runtime {
                work: Work::Call(_),
                ..
            }) => {
                if planted!(self.g.plant, FloatsSurviveCalls) {
                    return super::allocate::ALL_GENERAL;
                }
                super::allocate::LOST_OVER_CALLS
            }
            Some(Op::Copy) => super::allocate::LOST_OVER_COPIES,
            _ => PRegSet::empty(),
        }
    }

    fn num_vregs(&self) -> usize {
        self.registers
    }

    fn spillslot_size(&self, class: RegClass) -> usize {
        if class == RegClass::Vector {
            super::vectors::SLOTS as usize
        } else {
            1
        }
    }

    fn is_block_cold(&self, block: Block) -> bool {
        self.g.blocks[block.index()].cold
    }
}
