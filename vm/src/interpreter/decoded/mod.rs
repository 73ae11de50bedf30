//! The plain interpreter: one decoded instruction at a time, each spelt as JVMS 6.5 gives it, with no `unsafe` and no
//! shortcuts. It is the fast interpreter's second opinion, so it is written differently wherever it can be.

mod arithmetic;
mod objects;

use crate::metadata::Site;
use crate::runtime::{Flow, Frame, Next, Runtime};
use crate::{Ending, coverage};
use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::{Bci, Instruction, Kind, Operand, instructions};
use jitfuzz_jit::Storage;

/// A method's instructions, in order.
pub struct DecodedCode(Vec<Instruction>);

/// Where control goes after an instruction.
enum Control {
    Onward,
    /// A branch, which may be a back edge.
    Branch(Bci),
    /// To or from a subroutine.
    Transfer(Bci),
    /// Out of this frame's loop.
    Runtime(Next),
}

/// Runs the innermost frame until it calls, returns, throws or is replaced.
pub(super) fn run(runtime: &mut Runtime) -> Flow<Next> {
    let frame = *runtime.stack.frame();
    let method = frame.method;
    let code = &method.decoded.get_or_init(|| DecodedCode(instructions(method.bytes()).flatten().collect())).0;
    let mut start = frame.bci;
    loop {
        let first = code.binary_search_by_key(&start, |instruction| instruction.bci).unwrap_or(code.len());
        let mut rest = code[first..].iter();
        start = loop {
            let Some(instruction) = rest.next() else {
                let what = format!("{} runs past the end of its unverified code", method.reference());
                return Err(runtime.halt(Ending::CouldNotLoad(what)));
            };
            runtime.stack.frame().bci = instruction.bci;
            if runtime.options.compile.coverage {
                runtime.tiers.cover(frame, instruction.bci, coverage::DECODED);
            }
            match step(runtime, frame, instruction)? {
                Control::Onward => {}
                Control::Branch(target) if target <= instruction.bci => {
                    runtime.burn(1)?;
                    if runtime.watches_interpreter() && runtime.count_back_edge(method) {
                        runtime.stack.frame().bci = target;
                        return runtime.enter_loop();
                    }
                    break target;
                }
                Control::Branch(target) | Control::Transfer(target) => break target,
                Control::Runtime(next) => return Ok(next),
            }
        };
    }
}

fn step(runtime: &mut Runtime, frame: Frame, instruction: &Instruction) -> Flow<Control> {
    let (opcode, stack) = (instruction.opcode, &mut runtime.stack);
    let site = Site { method: frame.method, bci: instruction.bci };
    match (opcode, &instruction.operand) {
        (Nop, _) => {}
        (Ret, &Operand::Local(slot)) => {
            return Ok(Control::Transfer(Bci(stack.read(frame.local(slot), Kind::Int) as u16)));
        }
        (_, &Operand::Local(slot)) => match opcode.effect() {
            Some((&[kind], None)) => {
                let value = stack.pop(kind);
                stack.write(frame.local(slot), kind, value);
            }
            Some((_, Some(kind))) => {
                let value = stack.read(frame.local(slot), kind);
                stack.push(kind, value);
            }
            _ => unreachable!("{opcode} loads or stores"),
        },
        (_, &Operand::Iinc { local, delta }) => {
            let sum = stack.read(frame.local(local), Kind::Int) as i64 + i64::from(delta);
            stack.write(frame.local(local), Kind::Int, sum as u64);
        }
        (_, &Operand::Int(value)) => stack.push(Kind::Int, value as u64),
        (Goto | GotoW, &Operand::Target(target)) => return Ok(Control::Branch(target)),
        (Jsr | JsrW, &Operand::Target(target)) => {
            stack.push(Kind::Int, instruction.next().0.into());
            return runtime.burn((target <= site.bci).into()).map(|()| Control::Transfer(target));
        }
        (_, &Operand::Target(target)) => {
            let taken = holds(runtime, opcode);
            runtime.tiers.record_branch(site, taken);
            return Ok(if taken { Control::Branch(target) } else { Control::Onward });
        }
        (_, Operand::Switch(switch)) => {
            let key = stack.pop(Kind::Int) as i32;
            return Ok(Control::Branch(
                switch.cases.iter().find(|case| case.0 == key).map_or(switch.default, |case| case.1),
            ));
        }
        (Pop, _) => stack.top -= 1,
        (Pop2, _) => stack.top -= 2,
        (Dup, _) => duplicate(runtime, 1, 0),
        (DupX1, _) => duplicate(runtime, 1, 1),
        (DupX2, _) => duplicate(runtime, 1, 2),
        (Dup2, _) => duplicate(runtime, 2, 0),
        (Dup2X1, _) => duplicate(runtime, 2, 1),
        (Dup2X2, _) => duplicate(runtime, 2, 2),
        (Swap, _) => {
            let top = stack.top;
            stack.slots().swap(top - 1, top - 2);
        }
        _ if opcode.is_return() => {
            let result = frame.method.result.map_or(0, |storage| narrow(storage, stack.pop(storage.kind())));
            return Ok(Control::Runtime(runtime.leave(result)));
        }
        (Invokevirtual | Invokespecial | Invokestatic | Invokeinterface | Invokedynamic, _) => {
            return objects::invoke(runtime, site).map(Control::Runtime);
        }
        _ if matches!(
            opcode.effect(),
            Some(([] | [Kind::Int | Kind::Long | Kind::Float | Kind::Double, ..], Some(_)))
        ) && instruction.operand == Operand::None =>
        {
            arithmetic::execute(runtime, opcode)?
        }
        _ => objects::execute(runtime, site, instruction)?,
    }
    Ok(Control::Onward)
}

/// Pops the operands of a conditional branch, and decides it.
fn holds(runtime: &mut Runtime, opcode: Opcode) -> bool {
    let mut pop = |kind| match (kind, runtime.stack.pop(kind)) {
        (Kind::Int, bits) => i128::from(bits as i32),
        (_, address) => i128::from(address),
    };
    let difference = match opcode.effect() {
        Some((&[kind], _)) => pop(kind),
        Some((&[kind, _], _)) => -pop(kind) + pop(kind),
        _ => unreachable!("{opcode} tests one or two operands"),
    };
    match opcode {
        Ifeq | IfIcmpeq | IfAcmpeq | Ifnull => difference == 0,
        Ifne | IfIcmpne | IfAcmpne | Ifnonnull => difference != 0,
        Iflt | IfIcmplt => difference < 0,
        Ifge | IfIcmpge => difference >= 0,
        Ifgt | IfIcmpgt => difference > 0,
        _ => difference <= 0,
    }
}

/// Copies the top `count` slots to below the `under` slots beneath them.
fn duplicate(runtime: &mut Runtime, count: usize, under: usize) {
    let top = runtime.stack.top;
    let slots = &mut runtime.stack.slots()[top - count - under..top + count];
    slots.copy_within(under..under + count, under + count);
    slots.rotate_right(count);
    runtime.stack.top += count;
}

/// The value that these bits are in a place of this type.
fn narrow(storage: Storage, bits: u64) -> u64 {
    let signed = |width: u32| ((bits << (64 - width)) as i64 >> (64 - width)) as u64;
    match storage {
        Storage::Boolean => bits % 2,
        Storage::Byte => signed(8),
        Storage::Short => signed(16),
        Storage::Char => bits % (1 << 16),
        _ => bits,
    }
}
