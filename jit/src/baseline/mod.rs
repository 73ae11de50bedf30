//! The single-pass compiler: each bytecode becomes a fixed piece of machine code, with no IR
//! between them.
//!
//! The frame has a slot for each variable, then one for each operand slot, then the lock. Between
//! bytecodes every value is in its slot; a `long` or `double` is whole in the first of its two.
//! Slots are always written as whole words.

mod arithmetic;
mod branches;
mod floats;
mod objects;
mod operands;
mod slow_paths;

use crate::abi::{Position, coverage, object, offset};
use crate::code::{CompiledCode, Form, NativeCode, Site, Tier};
use crate::flow::{Access, Body, FlowBlock, FlowBlockId, OsrEntry, Signature, Step};
use crate::linker::{Linker, Lock, MethodInfo, Storage};
use crate::machine::Reason;
use crate::x64::{Assembler, Label, MAX_FRAME_SLOTS, asm, slot_offset};
use crate::{Bailout, CompileOptions, Task, planted};
use jitfuzz_classfile::{Bci, Instruction, Kind, Opcode, Operand};
use slow_paths::SlowPath;

pub(crate) fn compile(
    task: Task,
    linker: &mut dyn Linker,
    options: &CompileOptions,
    a: &mut Assembler,
) -> Result<CompiledCode, Bailout> {
    let info = linker.method(task.method);
    let body = info.body.as_deref().ok_or(Bailout::Declined(
        "the method has no bytecode that can be compiled",
    ))?;
    let outgoing = body
        .signatures
        .iter()
        .map(|signature| signature.pops().len())
        .max()
        .unwrap_or(0);
    let words = body.variables.len() + body.stack_slots + 1 + outgoing;
    if words > MAX_FRAME_SLOTS {
        return Err(Bailout::Declined("its frame would be larger than 256 KiB"));
    }

    let entry = body.block(FlowBlockId::ENTRY);
    let mut compiler = Baseline {
        labels: body.blocks.iter().map(|_| a.label()).collect(),
        out_of_fuel: a.label(),
        unwind: a.label(),
        a,
        linker,
        options,
        task,
        info: &info,
        body,
        block: entry,
        step: &entry.steps[0],
        next_block: None,
        stack: Vec::new(),
        catch: None,
        slow_paths: Vec::new(),
        sites: Vec::new(),
    };
    compiler
        .a
        .prologue(words, task.osr.is_none(), compiler.out_of_fuel);
    asm!(compiler.a; mov BYTE [r15 + offset::method(task.method) + offset::RAN_BASELINE], 1);
    match task.osr {
        Some(entry) => compiler.enter_from_loop(entry),
        None => compiler.enter_from_call(),
    }
    let order = &body.blocks_by_bci;
    for (index, &block) in order.iter().enumerate() {
        compiler.next_block = order.get(index + 1).copied();
        compiler.block(block);
    }
    compiler.emit_slow_paths();

    let form = Form::Native(NativeCode {
        bytes: compiler.a.finish(),
        sites: compiler.sites,
    });
    Ok(CompiledCode {
        method: task.method,
        tier: Tier::Baseline,
        osr: task.osr,
        dependencies: Vec::new(),
        form,
    })
}

struct Baseline<'a> {
    a: &'a mut Assembler,
    linker: &'a mut dyn Linker,
    options: &'a CompileOptions,
    task: Task,
    info: &'a MethodInfo,
    body: &'a Body,
    /// By block.
    labels: Vec<Label>,
    out_of_fuel: Label,
    /// Leaves the method with an exception pending.
    unwind: Label,
    block: &'a FlowBlock,
    step: &'a Step,
    /// The block whose code follows this one's.
    next_block: Option<FlowBlockId>,
    /// By operand slot. `None` is the second half of a `long` or `double`.
    stack: Vec<Option<Kind>>,
    /// The search for this block's handlers, once something needs it.
    catch: Option<Label>,
    slow_paths: Vec<SlowPath<'a>>,
    sites: Vec<Site>,
}

/// The displacement of an incoming argument from `rbp`.
fn argument(index: usize) -> i32 {
    16 + 8 * index as i32
}

impl<'a> Baseline<'a> {
    fn instruction(&self) -> &'a Instruction {
        &self.body.instructions[self.step.instruction]
    }

    fn signature(&self) -> &'a Signature {
        &self.body.signatures[self.step.instruction]
    }

    fn position(&self) -> Position {
        Position {
            method: self.task.method,
            bci: self.instruction().bci,
        }
    }

    fn enter_from_call(&mut self) {
        for (index, variable) in self.body.parameters.iter().enumerate() {
            asm!(self.a; mov rax, [rbp + argument(index)]; mov [rbp + slot_offset(variable.0)], rax);
        }
        let lock = slot_offset(self.lock_slot());
        match self.info.lock {
            Lock::None => {}
            Lock::Receiver => asm!(self.a; mov rax, [rbp + argument(0)]),
            Lock::Class(slot) => {
                // Nothing is locked yet, so a failure to make the object leaves at once.
                let failed = self.a.label();
                self.slow_paths.push(SlowPath::Leave(failed));
                asm!(self.a; mov QWORD [rbp + lock], 0);
                self.constant_object(slot, failed);
            }
        }
        if self.info.lock != Lock::None {
            asm!(self.a; mov [rbp + lock], rax; add DWORD [rax + object::MONITOR], 1);
        }
        self.count_heat();
    }

    fn enter_from_loop(&mut self, entry: OsrEntry) {
        let block = self.body.block(entry.block);
        let mut copy = |word: usize, kind: Kind, slot: u32| {
            asm!(self.a; mov rax, [rbp + argument(word)]);
            if kind.slots() == 2 {
                asm!(self.a; mov rdx, [rbp + argument(word + 1)]; shl rdx, 32; or rax, rdx);
            }
            asm!(self.a; mov [rbp + slot_offset(slot)], rax);
        };
        for variable in block.live().iter() {
            let local = self.body.variables[variable];
            copy(local.slot.into(), local.kind, variable as u32);
        }
        let first_operand = self.body.variables.len();
        let mut depth = 0;
        for &kind in &block.stack {
            copy(
                self.body.max_locals() + depth,
                kind,
                (first_operand + depth) as u32,
            );
            depth += usize::from(kind.slots());
        }
        if self.info.lock != Lock::None {
            copy(
                self.body.max_locals() + depth,
                Kind::Ref,
                (first_operand + self.body.stack_slots) as u32,
            );
        }
        asm!(self.a; jmp =>self.labels[entry.block.index()]);
    }

    fn block(&mut self, id: FlowBlockId) {
        let block = self.body.block(id);
        self.block = block;
        self.catch = None;
        self.stack.clear();
        for &kind in &block.stack {
            self.push(kind);
        }
        asm!(self.a; =>self.labels[id.index()]);
        for (index, step) in block.steps.iter().enumerate() {
            self.step = step;
            if index == 0 && block.is_loop_header {
                self.count_heat();
            }
            if self
                .body
                .offers_exit(self.options.forced_exits, block, index)
            {
                let exit = self.exit(Reason::Forced);
                asm!(self.a; sub QWORD [r15 + offset::EXIT_COUNTDOWN], 1; js =>exit);
            }
            if self.options.coverage {
                let osr = if self.task.osr.is_some() {
                    coverage::OSR
                } else {
                    0
                };
                let in_try = if block.in_try { coverage::IN_TRY } else { 0 };
                let Bci(bci) = self.instruction().bci;
                self.a.mark_coverage(
                    self.info.coverage_base + u32::from(bci),
                    coverage::BASELINE | osr | in_try,
                );
            }
            self.bytecode();
        }
        if self.instruction().opcode.falls_through() {
            self.jump(
                *block
                    .successors
                    .last()
                    .expect("a block that falls through has a successor"),
            );
        }
    }

    fn count_heat(&mut self) {
        if self.options.tier_up {
            let exit = self.exit(Reason::TierUp);
            asm!(self.a; sub DWORD [r15 + offset::method(self.task.method) + offset::BUDGET], 1; js =>exit);
        }
    }

    fn bytecode(&mut self) {
        use Opcode::*;
        let instruction = self.instruction();
        let opcode = instruction.opcode;
        match (self.step.access, &instruction.operand) {
            (Some((Access::Load, variable)), _) => return self.load(variable),
            (Some((Access::Store, variable)), _) => return self.store(variable),
            (Some((_, variable)), &Operand::Iinc { delta, .. }) => {
                let slot = slot_offset(variable.0);
                if planted!(self.options.plant, BaselineIincLost) && instruction.wide {
                    return;
                }
                asm!(self.a; mov eax, [rbp + slot]; add eax, i32::from(delta); mov [rbp + slot], rax);
                return;
            }
            (_, &Operand::Int(value)) => return self.push_bits(Kind::Int, u64::from(value as u32)),
            (_, Operand::Switch(switch)) => return self.switch(switch),
            _ => {}
        }
        let from = |first: Opcode| opcode as u8 - first as u8;
        match opcode {
            Nop => {}
            AconstNull => self.push_bits(Kind::Ref, 0),
            IconstM1 => self.push_bits(Kind::Int, u32::MAX.into()),
            Iconst0 | Iconst1 | Iconst2 | Iconst3 | Iconst4 | Iconst5 => {
                self.push_bits(Kind::Int, from(Iconst0).into())
            }
            Lconst0 | Lconst1 => self.push_bits(Kind::Long, from(Lconst0).into()),
            Fconst0 | Fconst1 | Fconst2 => {
                self.push_bits(Kind::Float, f32::from(from(Fconst0)).to_bits().into())
            }
            Dconst0 | Dconst1 => self.push_bits(Kind::Double, f64::from(from(Dconst0)).to_bits()),
            Pop | Pop2 | Dup | DupX1 | DupX2 | Dup2 | Dup2X1 | Dup2X2 | Swap => {
                self.shuffle(opcode)
            }
            Iadd | Isub | Imul | Iand | Ior | Ixor | Ishl | Ishr | Iushr => self.int_binary(opcode),
            Ladd | Lsub | Lmul | Land | Lor | Lxor | Lshl | Lshr | Lushr | Lcmp => {
                self.long_binary(opcode)
            }
            Idiv | Irem | Ldiv | Lrem => self.divide(opcode),
            Ineg | Lneg | Fneg | Dneg | I2l | L2i | I2b | I2c | I2s => self.bitwise_unary(opcode),
            Fadd | Fsub | Fmul | Fdiv | Dadd | Dsub | Dmul | Ddiv => self.float_binary(opcode),
            Frem | Drem => self.float_remainder(),
            Fcmpl | Fcmpg | Dcmpl | Dcmpg => self.float_compare(opcode),
            I2f | I2d | L2f | L2d | F2d | D2f => self.convert_to_float(opcode),
            F2i | F2l | D2i | D2l => self.convert_to_integer(opcode),
            Goto | GotoW => self.branch_to(self.block.successors[0]),
            Jsr | JsrW => {
                self.push_bits(Kind::Int, instruction.next().0.into());
                self.branch_to(self.block.successors[0]);
            }
            Ret => self.jump(self.block.successors[0]),
            Ireturn | Lreturn | Freturn | Dreturn | Areturn | Return => self.leave_with_result(),
            _ if matches!(instruction.operand, Operand::Target(_)) => self.conditional(opcode),
            _ => self.heap_bytecode(opcode),
        }
    }

    fn leave_with_result(&mut self) {
        if let Some(storage) = self.body.result {
            let value = self.pop();
            match storage {
                Storage::Boolean => asm!(self.a; mov eax, [rbp + value]; and eax, 1),
                Storage::Byte => asm!(self.a; movsx eax, BYTE [rbp + value]),
                Storage::Char => asm!(self.a; movzx eax, WORD [rbp + value]),
                Storage::Short => asm!(self.a; movsx eax, WORD [rbp + value]),
                _ => asm!(self.a; mov rax, [rbp + value]),
            }
        }
        self.unlock_and_leave();
    }

    fn unlock_and_leave(&mut self) {
        if self.info.lock != Lock::None {
            let lock = slot_offset(self.lock_slot());
            asm!(self.a; mov rdx, [rbp + lock]; sub DWORD [rdx + object::MONITOR], 1);
        }
        asm!(self.a; leave; ret);
    }
}
