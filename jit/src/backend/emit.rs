//! Emission of blocks, moves and control flow. Every instruction reads all of its inputs before it
//! writes its result, so the two may share a register.

use super::homes::Homes;
use super::lower::{Code, Function};
use super::runtime::SlowPath;
use crate::abi::offset;
use crate::code::{Location, NativeCode, Site};
use crate::ir::{BlockId, Condition, Graph, Op, TableId, Type, ValueId};
use crate::pass_context::PassContext;
use crate::planted;
use crate::x64::{Assembler, Label, MAX_FRAME_SLOTS, RAX, RDX, asm, slot_offset};
use crate::{Bailout, CpuFeatures, Task};
use regalloc2::{Allocation, Block, Edit, Inst, InstOrEdit, Output, RegClass};
use smallvec::SmallVec;

pub(super) struct Emitter<'a> {
    pub a: &'a mut Assembler,
    pub g: &'a Graph,
    pub homes: &'a Homes,
    pub task: Task,
    pub features: CpuFeatures,

    pub sites: Vec<Site>,
    pub slow_paths: Vec<SlowPath>,
    /// Leaves the method with an exception pending.
    pub unwind: Label,
    out_of_fuel: Label,
    labels: Vec<Label>,
    /// By block: itself, or where it leads if it has no code.
    targets: Vec<BlockId>,
    /// The block whose code follows this one's.
    next: Option<BlockId>,
}

/// An instruction in the form for 64 or for 32 bits.
macro_rules! sized {
    ($a:expr, $ty:expr; $op:ident r($first:expr) $(, r($second:expr))? $(; $($rest:tt)+)?) => {
        if $ty.bits() == 64 {
            asm!($a; $op Rq($first) $(, Rq($second))? $(, $($rest)+)?)
        } else {
            asm!($a; $op Rd($first) $(, Rd($second))? $(, $($rest)+)?)
        }
    };
}
pub(super) use sized;

/// Calls a macro with the jump, set and move mnemonics for a state of the flags.
macro_rules! on_flags {
    ($condition:expr, $with:ident) => {
        match $condition {
            Condition::Eq => $with!(je, sete, cmove),
            Condition::Ne => $with!(jne, setne, cmovne),
            Condition::Lt => $with!(jl, setl, cmovl),
            Condition::Le => $with!(jle, setle, cmovle),
            Condition::Gt => $with!(jg, setg, cmovg),
            Condition::Ge => $with!(jge, setge, cmovge),
            Condition::Below => $with!(jb, setb, cmovb),
            Condition::BelowEq => $with!(jbe, setbe, cmovbe),
            Condition::Above => $with!(ja, seta, cmova),
            Condition::AboveEq => $with!(jae, setae, cmovae),
        }
    };
}

/// The hardware number of an input that was asked for in a register.
pub(super) fn register(location: Location) -> u8 {
    let (Location::Register(number) | Location::FloatRegister(number)) = location else {
        unreachable!("it is in a register")
    };
    number
}

pub(super) fn emit(
    g: &Graph,
    function: &Function<'_>,
    allocation: &Output,
    homes: &Homes,
    cx: &mut PassContext<'_>,
    a: &mut Assembler,
) -> Result<NativeCode, Bailout> {
    let passes_operands =
        |code: Code| matches!(code, Code::Node(node) if g[node].op.state().is_none());
    let outgoing = function
        .instructions
        .iter()
        .filter(|it| passes_operands(it.code))
        .map(|it| it.inputs.len())
        .max();
    let outgoing = outgoing.unwrap_or(0).max(usize::from(g.vector_bytes / 8));
    let words = homes.slots.len() + allocation.num_spillslots + outgoing;
    if words > MAX_FRAME_SLOTS {
        return Err(Bailout::Declined("its frame would be larger than 256 KiB"));
    }

    let steps =
        |block: BlockId| allocation.block_insts_and_edits(function, Block::new(block.index()));
    // A block that is only a jump, without even a move, gets no code.
    let mut targets: Vec<BlockId> = g.block_ids().collect();
    for block in g.block_ids().skip(1).collect::<Vec<_>>().into_iter().rev() {
        let is_header = g[block].predecessors.iter().any(|&from| from >= block);
        if g[g.end(block)].op == Op::Jump && !is_header && steps(block).nth(1).is_none() {
            targets[block.index()] = targets[g[block].successors[0].index()];
        }
    }
    let mut order: Vec<BlockId> = g
        .block_ids()
        .filter(|&block| targets[block.index()] == block)
        .collect();
    order.sort_by_key(|&block| g[block].cold);

    let mut it = Emitter {
        labels: g.blocks.iter().map(|_| a.label()).collect(),
        unwind: a.label(),
        out_of_fuel: a.label(),
        a,
        g,
        homes,
        task: cx.task,
        features: cx.options.features.on_host(),

        sites: Vec::new(),
        slow_paths: Vec::new(),
        targets,
        next: None,
    };
    it.a.prologue(words, it.task.osr.is_none(), it.out_of_fuel);
    let padding = cx.perturb().unwrap_or(0) % 64;
    for _ in 0..padding {
        asm!(it.a; nop);
    }
    for (index, &block) in order.iter().enumerate() {
        it.next = order.get(index + 1).copied();
        asm!(it.a; =>it.labels[block.index()]);
        for step in steps(block) {
            match step {
                InstOrEdit::Inst(inst) => {
                    it.instruction(function, inst, allocation.inst_allocs(inst))
                }
                InstOrEdit::Edit(&Edit::Move { from, to }) => it.edit(from, to),
            }
        }
    }
    it.emit_slow_paths();
    it.a.out_of_fuel(it.out_of_fuel);
    Ok(NativeCode {
        bytes: it.a.finish(),
        sites: it.sites,
    })
}

impl Emitter<'_> {
    fn locate(&self, allocation: Allocation) -> Location {
        match allocation.as_reg() {
            Some(it) if it.class() == RegClass::Int => Location::Register(it.hw_enc() as u8),
            Some(it) => Location::FloatRegister(it.hw_enc() as u8),
            None => Location::Slot((self.homes.slots.len() + allocation.index()) as u32),
        }
    }

    fn edit(&mut self, from: Allocation, to: Allocation) {
        let is_vector = [from, to]
            .iter()
            .any(|it| it.as_reg().is_some_and(|it| it.class() == RegClass::Vector));
        let (from, to) = (self.locate(from), self.locate(to));
        if is_vector {
            self.move_vector(to, from)
        } else {
            self.copy(to, from)
        }
    }

    /// Moves a word. It keeps the flags and `rax`, and may destroy `rdx`.
    pub fn copy(&mut self, to: Location, from: Location) {
        use Location::*;
        match (to, from) {
            _ if to == from => {}
            (Register(to), Register(from)) => asm!(self.a; mov Rq(to), Rq(from)),
            (Register(to), FloatRegister(from)) => asm!(self.a; movq Rq(to), Rx(from)),
            (Register(to), Slot(from)) => asm!(self.a; mov Rq(to), [rbp + slot_offset(from)]),
            (Register(to), Constant(bits)) if bits >> 32 == 0 => {
                asm!(self.a; mov Rd(to), DWORD bits as i32)
            }
            (Register(to), Constant(bits)) => asm!(self.a; mov Rq(to), QWORD bits as i64),
            (FloatRegister(to), FloatRegister(from)) => asm!(self.a; movaps Rx(to), Rx(from)),
            (FloatRegister(to), Register(from)) => asm!(self.a; movq Rx(to), Rq(from)),
            (FloatRegister(to), Slot(from)) => {
                asm!(self.a; movsd Rx(to), [rbp + slot_offset(from)])
            }
            (FloatRegister(to), Constant(0)) => asm!(self.a; xorps Rx(to), Rx(to)),
            (Slot(to), Register(from)) => asm!(self.a; mov [rbp + slot_offset(to)], Rq(from)),
            (Slot(to), FloatRegister(from)) => {
                asm!(self.a; movsd [rbp + slot_offset(to)], Rx(from))
            }
            _ => {
                self.copy(Register(RDX), from);
                self.copy(to, Register(RDX));
            }
        }
    }

    /// Moves a value of a type from a general register, in which an `int` need not be
    /// zero-extended.
    pub fn deliver(&mut self, ty: Type, to: Location, from: u8) {
        match (ty, to) {
            (Type::Int, Location::Register(to)) => asm!(self.a; mov Rd(to), Rd(from)),
            _ => self.copy(to, Location::Register(from)),
        }
    }

    fn instruction(&mut self, function: &Function<'_>, inst: Inst, allocations: &[Allocation]) {
        let instruction = &function.instructions[inst.index()];
        let mut operands = allocations
            .iter()
            .map(|&allocation| self.locate(allocation));
        let mut next = || operands.next().unwrap_or(Location::Register(RAX));
        let inputs: SmallVec<[Location; 8]> = instruction
            .inputs
            .iter()
            .map(|fixed| fixed.unwrap_or_else(&mut next))
            .collect();
        let result = next();
        match instruction.code {
            Code::Fetch(from) => self.copy(result, from),
            Code::Save(slot) => self.copy(Location::Slot(slot), inputs[0]),
            Code::Node(node) => self.node(node, &inputs, result),
        }
    }

    fn node(&mut self, node: ValueId, inputs: &[Location], result: Location) {
        let g = self.g;
        let op = self.g[node].op;
        let ty = self.g[node].ty;
        let operand = || g[g.arg(node, 0)].ty;
        match op {
            Op::Argument { word, split } => {
                let at = 16 + 8 * word as i32;
                asm!(self.a; mov rax, [rbp + at]);
                if split {
                    asm!(self.a; mov rdx, [rbp + at + 8]; shl rdx, 32; or rax, rdx);
                }
                self.deliver(ty, result, RAX);
            }
            Op::Unary(op) if ty.is_float() || operand().is_float() => {
                self.float_unary(op, operand(), ty, register(result), register(inputs[0]));
            }
            Op::Unary(op) => {
                self.integer_unary(op, operand(), ty, register(result), register(inputs[0]))
            }
            Op::Binary(op) if ty.is_float() => self.float_binary(
                op,
                ty,
                register(result),
                register(inputs[0]),
                register(inputs[1]),
            ),
            Op::Binary(op) => {
                self.integer_binary(op, ty, register(result), register(inputs[0]), inputs[1])
            }
            Op::Compare(_) => {
                let flags = self.test(node, inputs);
                self.set_if(flags, register(result));
            }
            Op::Order(unordered) => self.order(unordered, operand(), register(result), inputs),
            Op::Select => {
                let flags = self.test(g.arg(node, 0), inputs);
                self.select(flags, result, inputs[2], inputs[3]);
            }
            Op::Result => self.deliver(ty, result, RAX),
            Op::Fuel(units) => self.a.charge_fuel(units, self.out_of_fuel),
            Op::Mark { index, bits } => self.a.mark_coverage(index, bits),
            Op::Entered(method) => {
                asm!(self.a; mov BYTE [r15 + offset::method(method) + offset::RAN_OPTIMIZED], 1)
            }
            Op::Vector(op, element) => self.vector(op, element, inputs, result),
            Op::EndVectors => self.end_vectors(),
            Op::Runtime { .. } | Op::Pending | Op::Check(..) | Op::Guard(..) | Op::Poll(_) => {
                self.runtime(node, inputs, result)
            }
            _ if op.ends_block() => self.end(node, inputs),
            _ => self.heap(op, inputs, result),
        }
    }

    /// Compares the first two inputs. Returns the state of the flags in which the condition holds.
    pub fn test(&mut self, condition: ValueId, inputs: &[Location]) -> Condition {
        let (condition, ty) = super::select::test(self.g, condition);
        if ty.is_float() {
            return self.float_test(condition, ty, register(inputs[0]), register(inputs[1]));
        }
        self.integer_test(ty, register(inputs[0]), inputs[1]);
        condition
    }

    pub fn jump_if(&mut self, flags: Condition, target: Label) {
        macro_rules! jump {
            ($jump:ident, $set:ident, $mov:ident) => { asm!(self.a; $jump =>target) };
        }
        on_flags!(flags, jump);
    }

    pub fn jump_unless(&mut self, flags: Condition, target: Label) {
        self.jump_if(flags.negated(Type::Int), target);
    }

    fn set_if(&mut self, flags: Condition, result: u8) {
        macro_rules! set {
            ($jump:ident, $set:ident, $mov:ident) => { asm!(self.a; $set al) };
        }
        on_flags!(flags, set);
        asm!(self.a; movzx Rd(result), al);
    }

    pub fn select(
        &mut self,
        flags: Condition,
        result: Location,
        if_true: Location,
        if_false: Location,
    ) {
        let (flags, first, second) = match result == if_true {
            true => (flags.negated(Type::Int), if_true, if_false),
            false => (flags, if_false, if_true),
        };
        self.copy(result, first);
        if let (Location::Register(to), Location::Register(from)) = (result, second) {
            macro_rules! conditional_move {
                ($jump:ident, $set:ident, $mov:ident) => { asm!(self.a; $mov Rq(to), Rq(from)) };
            }
            return on_flags!(flags, conditional_move);
        }
        let done = self.a.label();
        self.jump_unless(flags, done);
        self.copy(result, second);
        asm!(self.a; =>done);
    }

    fn label(&self, block: BlockId) -> Label {
        self.labels[self.targets[block.index()].index()]
    }

    fn follows(&self, block: BlockId) -> bool {
        self.next == Some(self.targets[block.index()])
    }

    fn jump(&mut self, block: BlockId) {
        if !self.follows(block) {
            let label = self.label(block);
            asm!(self.a; jmp =>label);
        }
    }

    fn end(&mut self, node: ValueId, inputs: &[Location]) {
        let g = self.g;
        let successors = &g[g[node].block].successors;
        match g[node].op {
            Op::Jump => self.jump(successors[0]),
            Op::Branch => {
                let flags = self.test(g.arg(node, 0), inputs);
                if self.follows(successors[0]) {
                    return self.jump_unless(flags, self.label(successors[1]));
                }
                self.jump_if(flags, self.label(successors[0]));
                self.jump(successors[1]);
            }
            Op::Switch(table) => self.switch(register(inputs[0]), table, successors),
            op => {
                if let Some(&value) = inputs.first() {
                    self.copy(Location::Register(RAX), value);
                }
                if op == Op::Throw {
                    asm!(self.a; mov [r15 + offset::EXCEPTION], rax);
                }
                asm!(self.a; leave; ret);
            }
        }
    }

    /// A binary search, down to runs of keys that are few or dense.
    fn switch(&mut self, key: u8, table: TableId, successors: &[BlockId]) {
        let g = self.g;
        let default = self.label(successors[0]);
        let mut runs = vec![(self.a.label(), &g[table][..])];
        while let Some((start, cases)) = runs.pop() {
            asm!(self.a; =>start);
            if cases.len() < 4 {
                for &(value, to) in cases {
                    asm!(self.a; cmp Rd(key), value);
                    self.jump_if(Condition::Eq, self.label(successors[to]));
                }
                asm!(self.a; jmp =>default);
                continue;
            }
            let (low, high) = (cases[0].0, cases[cases.len() - 1].0);
            if (low.abs_diff(high) as usize) < 3 * cases.len() {
                let mut labels = vec![default; low.abs_diff(high) as usize + 1];
                for &(value, to) in cases {
                    labels[low.abs_diff(value) as usize] = self.label(successors[to]);
                }
                asm!(self.a; mov eax, Rd(key));
                self.a.jump_table(low, labels.into_iter(), default);
            } else {
                let (lower, upper) = cases.split_at(cases.len() / 2);
                let above = self.a.label();
                let mut in_upper = Condition::Ge;
                if planted!(g.plant, SwitchSearchMissesPivot) {
                    in_upper = Condition::Gt;
                }
                asm!(self.a; cmp Rd(key), upper[0].0);
                self.jump_if(in_upper, above);
                runs.extend([(above, upper), (self.a.label(), lower)]);
            }
        }
    }
}
