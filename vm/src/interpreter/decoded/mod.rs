//! The plain interpreter: it runs one decoded instruction at a time, as JVMS 6.5 describes it, with no shortcuts.
//!
//! It is the fast interpreter's second opinion, so it is written differently wherever it can be. Its accesses to the
//! stack are bounds-checked. Only its accesses to objects are `unsafe`, and those are in [`objects`].

mod action;
mod arithmetic;
mod objects;

use action::Action;
pub use action::DecodedCode;

use crate::coverage;
use crate::metadata::Site;
use crate::runtime::{Flow, InterpreterFrame, Next, Runtime};
use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::{Bci, Instruction, Kind, Operand};
use jitfuzz_jit::Storage;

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
///
/// # Safety
/// As for [`interpreter::run`](super::run).
pub(super) unsafe fn run(runtime: &mut Runtime) -> Flow<Next> {
    let frame = *runtime.stack.frame();
    let method = frame.method;
    let code = method
        .decoded
        .get_or_init(|| DecodedCode::of(method.bytes()));
    let mut start = frame.bci;
    loop {
        let mut rest = code.starting_at(start).iter();
        start = loop {
            let (action, instruction) = rest
                .next()
                .expect("verified code does not run past its end");
            runtime.stack.frame().bci = instruction.bci;
            if runtime.options.compile.coverage {
                runtime
                    .tiers
                    .cover(frame, instruction.bci, coverage::DECODED);
            }
            // SAFETY: the innermost frame is at this instruction.
            match unsafe { step(runtime, frame, *action, instruction) }? {
                Control::Onward => {}
                Control::Branch(target) if target <= instruction.bci => {
                    runtime.burn(1)?;
                    if runtime.watches_interpreter() && runtime.count_back_edge(method) {
                        runtime.stack.frame().bci = target;
                        // SAFETY: the frame has just branched to `target`.
                        return unsafe { runtime.enter_loop() };
                    }
                    break target;
                }
                Control::Branch(target) | Control::Transfer(target) => break target,
                Control::Runtime(next) => return Ok(next),
            }
        };
    }
}

/// # Safety
/// As for [`run`], and `frame` must be the innermost frame, at `instruction`.
#[inline(always)]
unsafe fn step(
    runtime: &mut Runtime,
    frame: InterpreterFrame,
    action: Action,
    instruction: &Instruction,
) -> Flow<Control> {
    let opcode = instruction.opcode;
    let stack = &mut runtime.stack;
    let site = Site {
        method: frame.method,
        bci: instruction.bci,
    };
    match action {
        Action::Nothing => {}
        Action::Push(kind, bits) => stack.push(kind, bits),
        Action::Load(kind, slot) => {
            let value = stack.read(frame.local(slot), kind);
            stack.push(kind, value);
        }
        Action::Store(kind, slot) => {
            let value = stack.pop(kind);
            stack.write(frame.local(slot), kind, value);
        }
        Action::Increment(slot, delta) => {
            let sum = stack.read(frame.local(slot), Kind::Int) as i64 + delta;
            stack.write(frame.local(slot), Kind::Int, sum as u64);
        }
        Action::Unary(operand, result) => arithmetic::unary(runtime, opcode, operand, result),
        Action::Binary(left, right, result) => {
            arithmetic::binary(runtime, opcode, [left, right], result)?
        }
        Action::Discard(slots) => stack.top -= slots,
        Action::Duplicate(count, under) => duplicate(runtime, count, under),
        Action::Exchange => {
            let top = stack.top;
            stack.slots().swap(top - 1, top - 2);
        }
        Action::Jump(target) => return Ok(Control::Branch(target)),
        Action::Test(kind, target) | Action::Compare(kind, target) => {
            let right = if matches!(action, Action::Compare(..)) {
                pop_whole(runtime, kind)
            } else {
                0
            };
            let taken = holds(opcode, pop_whole(runtime, kind) - right);
            runtime.tiers.record_branch(site, taken);
            return Ok(if taken {
                Control::Branch(target)
            } else {
                Control::Onward
            });
        }
        Action::Switch => {
            let Operand::Switch(switch) = &instruction.operand else {
                unreachable!("{opcode} has a table")
            };
            let key = stack.pop(Kind::Int) as i32;
            let case = switch.cases.iter().find(|case| case.0 == key);
            return Ok(Control::Branch(case.map_or(switch.default, |case| case.1)));
        }
        Action::EnterSubroutine(target) => {
            stack.push(Kind::Int, instruction.next().0.into());
            runtime.burn(u64::from(target <= site.bci))?;
            return Ok(Control::Transfer(target));
        }
        Action::LeaveSubroutine(slot) => {
            return Ok(Control::Transfer(Bci(
                stack.read(frame.local(slot), Kind::Int) as u16,
            )));
        }
        Action::Leave => {
            let result = frame
                .method
                .result
                .map_or(0, |storage| narrow(storage, stack.pop(storage.kind())));
            // SAFETY: the verifier has checked the operand against the method's result type.
            return Ok(Control::Runtime(unsafe { runtime.leave(result) }));
        }
        // SAFETY: the caller's promise.
        Action::Invoke => return unsafe { objects::invoke(runtime, site) }.map(Control::Runtime),
        // SAFETY: the caller's promise.
        Action::Object => unsafe { objects::execute(runtime, site, instruction) }?,
    }
    Ok(Control::Onward)
}

/// An `int` or an address, as a number that cannot overflow.
fn pop_whole(runtime: &mut Runtime, kind: Kind) -> i128 {
    match (kind, runtime.stack.pop(kind)) {
        (Kind::Int, bits) => i128::from(bits as i32),
        (_, address) => i128::from(address),
    }
}

/// Decides a conditional branch by the difference of its operands.
fn holds(opcode: Opcode, difference: i128) -> bool {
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

/// Narrows a value as a store to a field or element of this type does, and extends it again.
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
