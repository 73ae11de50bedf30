//! The machine code that joins Rust and compiled frames.
//!
//! `enter` is the way in: it saves Rust's registers, pushes the arguments, and calls the code. Each way out is a
//! [`Door`], whose stub builds an [`ExitFrame`] and calls `serve`. When the run is halted, a stub does not return to
//! compiled code. It jumps to the end of `enter`, which drops every frame of the activation at once.

use super::memory::CodeMemory;
use crate::abi::{Stubs, offset};
use crate::x64::{Assembler, GENERAL, XMM, asm};
use std::mem::offset_of;

/// The frame of a stub that has called Rust.
#[repr(C)]
pub(super) struct ExitFrame {
    /// By hardware number. Only the runtime and deoptimization stubs fill these two.
    pub registers: [u64; 16],
    pub float_registers: [u64; 16],
    /// The caller's `rbp` and the return address. The caller's outgoing arguments follow.
    pub link: [u64; 2],
}

/// Which stub is calling Rust.
#[derive(Clone, Copy)]
#[repr(u32)]
pub(super) enum Door {
    /// A call of a method without machine code.
    Interpret,
    /// A service that the site names.
    Runtime,
    /// An exit, with the compiled frame still there. The answer says whether a compiled caller awaits the result.
    Deoptimize,
    /// The same exit again, with the compiled frame gone.
    Resume,
    StackOverflow,
}

const SAVE_AREA: i32 = offset_of!(ExitFrame, link) as i32;
const FLOATS: i32 = offset_of!(ExitFrame, float_registers) as i32;

pub(super) fn install(memory: &mut CodeMemory) -> Stubs {
    let mut a = Assembler::default();
    let leave = a.label();
    let resume = a.label();

    // extern "sysv64" fn(context, code, arguments, count) -> u64
    let enter = a.offset();
    let copy = a.label();
    let copied = a.label();
    // An odd count of arguments gets a word of padding, to keep the stack aligned to 16 bytes.
    asm!(a
        ; push rbp; push rbx; push r12; push r13; push r14; push r15
        ; mov r15, rdi
        ; push QWORD [r15 + offset::ENTRY_STACK]
        ; mov [r15 + offset::ENTRY_STACK], rsp
        ; mov r14, [r15 + offset::FUEL]
        ; test cl, 1
        ; jz =>copy
        ; push rax
        ; =>copy
        ; sub rcx, 1
        ; jb =>copied
        ; push QWORD [rdx + rcx * 8]
        ; jmp =>copy
        ; =>copied
        ; call rsi
        ; =>leave
        ; mov [r15 + offset::FUEL], r14
        ; mov rsp, [r15 + offset::ENTRY_STACK]
        ; pop QWORD [r15 + offset::ENTRY_STACK]
        ; pop r15; pop r14; pop r13; pop r12; pop rbx; pop rbp
        ; ret
    );

    let out_of_fuel = a.offset();
    asm!(a; mov BYTE [r15 + offset::HALTED], 1; jmp =>leave);

    // Calls `extern "sysv64" fn(host, door, exit frame, rax) -> u64` and leaves the stub's frame.
    let call_rust = |a: &mut Assembler, door: Door| {
        let saves = matches!(door, Door::Runtime | Door::Deoptimize);
        asm!(a; push rbp; mov rbp, rsp; sub rsp, SAVE_AREA);
        if saves {
            for r in GENERAL {
                asm!(a; mov [rsp + 8 * i32::from(r)], Rq(r));
            }
            for x in XMM {
                asm!(a; movsd [rsp + FLOATS + 8 * i32::from(x)], Rx(x));
            }
        }
        asm!(a
            ; mov [r15 + offset::FUEL], r14
            ; mov rdi, [r15 + offset::HOST]
            ; mov esi, door as i32
            ; mov rdx, rsp
            ; mov ecx, eax
            ; call QWORD [r15 + offset::SERVE]
            ; mov r14, [r15 + offset::FUEL]
            ; cmp BYTE [r15 + offset::HALTED], 0
            ; jne =>leave
        );
        if matches!(door, Door::Runtime) {
            for r in GENERAL {
                asm!(a; mov Rq(r), [rsp + 8 * i32::from(r)]);
            }
            for x in XMM {
                asm!(a; movsd Rx(x), [rsp + FLOATS + 8 * i32::from(x)]);
            }
        }
        asm!(a; leave);
    };
    let returning = |a: &mut Assembler, door: Door| {
        let start = a.offset();
        call_rust(a, door);
        asm!(a; ret);
        start
    };
    let interpret = returning(&mut a, Door::Interpret);
    let runtime = returning(&mut a, Door::Runtime);
    let stack_overflow = returning(&mut a, Door::StackOverflow);

    // `call_rust` leaves the stub's own frame, and the `leave` after it drops the compiled frame. What follows runs in
    // that frame's place: it returns to `enter`, or has the VM finish the call for a compiled caller.
    let deoptimize = a.offset();
    call_rust(&mut a, Door::Deoptimize);
    asm!(a; leave; test eax, eax; jnz =>resume; ret; =>resume);
    returning(&mut a, Door::Resume);

    let base = memory
        .append(&a.finish())
        .expect("the stubs fit an empty arena");
    memory.make_permanent();
    let at = |offset: u32| base + offset as usize;
    Stubs {
        enter: at(enter),
        interpret: at(interpret),
        runtime: at(runtime),
        deoptimize: at(deoptimize),
        stack_overflow: at(stack_overflow),
        out_of_fuel: at(out_of_fuel),
    }
}
