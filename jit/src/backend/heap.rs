//! Loads, stores, copies and type tests.

use super::emit::{Emitter, register};
use crate::abi::{object, offset};
use crate::code::Location::{self, Constant, Register};
use crate::ir::{Cell, Op};
use crate::linker::Storage;
use crate::planted;
use crate::x64::{RAX, RCX, asm};

#[derive(Clone, Copy)]
pub(super) struct Address {
    pub base: u8,
    /// A register and its scale.
    pub index: Option<(u8, u8)>,
    pub displacement: i32,
}

/// An instruction with a memory operand between two runs of tokens.
macro_rules! access {
    ($a:expr, $address:expr; { $($before:tt)+ } { $($after:tt)* }) => {{
        let Address { base, index, displacement } = $address;
        match index {
            None => asm!($a; $($before)+ [Rq(base) + displacement] $($after)*),
            Some((index, 1)) => asm!($a; $($before)+ [Rq(base) + Rq(index) * 1 + displacement] $($after)*),
            Some((index, 2)) => asm!($a; $($before)+ [Rq(base) + Rq(index) * 2 + displacement] $($after)*),
            Some((index, 4)) => asm!($a; $($before)+ [Rq(base) + Rq(index) * 4 + displacement] $($after)*),
            Some((index, _)) => asm!($a; $($before)+ [Rq(base) + Rq(index) * 8 + displacement] $($after)*),
        }
    }};
}
pub(super) use access;

impl Address {
    pub fn of(cell: Cell, inputs: &[Location]) -> Self {
        const CONTEXT: u8 = 15;
        let size = cell.storage().size();
        let (base, index, displacement) = match (cell, inputs.get(1)) {
            (Cell::Field(offset, _), _) => (register(inputs[0]), None, offset as i32),
            (Cell::Element(_), Some(&Constant(index))) => (
                register(inputs[0]),
                None,
                object::DATA + index as i32 * i32::from(size),
            ),
            (Cell::Element(_), _) => (
                register(inputs[0]),
                Some((register(inputs[1]), size)),
                object::DATA,
            ),
            (Cell::Static(slot, _), _) => (CONTEXT, None, offset::static_slot(slot)),
            (Cell::Epoch(method), _) => (CONTEXT, None, offset::method(method) + offset::EPOCH),
        };
        Self {
            base,
            index,
            displacement,
        }
    }
}

impl Emitter<'_> {
    pub(super) fn heap(&mut self, op: Op, inputs: &[Location], result: Location) {
        let result = register(result);
        match op {
            Op::Length => asm!(self.a; mov Rd(result), [Rq(register(inputs[0])) + object::LENGTH]),
            Op::ClassOf => asm!(self.a; mov Rd(result), [Rq(register(inputs[0])) + object::CLASS]),
            Op::Load(cell) => self.load(cell.storage(), result, Address::of(cell, inputs)),
            Op::Store(cell) => self.store(
                cell.storage(),
                Address::of(cell, inputs),
                inputs[inputs.len() - 1],
            ),
            Op::Copy => self.copy_bytes(inputs),
            Op::Instance { class, null_passes } => {
                let object = register(inputs[0]);
                let [yes, no, done] = [(); 3].map(|()| self.a.label());
                asm!(self.a; test Rq(object), Rq(object); jz =>if null_passes { yes } else { no });
                self.a.jump_if_instance(object, class, yes);
                asm!(self.a; =>no; xor Rd(result), Rd(result); jmp =>done; =>yes; mov Rd(result), 1; =>done);
            }
            Op::Storable => {
                // The search needs a third register. `rcx` or `rsi` is lent, whichever does not
                // hold the value.
                let array = register(inputs[0]);
                let value = register(inputs[1]);
                let yes = self.a.label();
                let done = self.a.label();
                let lent = if value == RCX { 6 } else { RCX };
                asm!(self.a; mov [rsp], Rq(lent));
                self.a.jump_if_storable(array, value, lent, yes);
                asm!(self.a; xor eax, eax; jmp =>done; =>yes; mov eax, 1; =>done; mov Rq(lent), [rsp]);
                self.copy(Register(result), Register(RAX));
            }
            _ => unreachable!("{op:?} does not touch the heap"),
        }
    }

    pub(super) fn load(&mut self, storage: Storage, result: u8, from: Address) {
        match storage {
            Storage::Boolean | Storage::Byte => {
                access!(self.a, from; { movsx Rd(result), BYTE } {})
            }
            Storage::Char => access!(self.a, from; { movzx Rd(result), WORD } {}),
            Storage::Short => access!(self.a, from; { movsx Rd(result), WORD } {}),
            Storage::Int => access!(self.a, from; { mov Rd(result), } {}),
            Storage::Long | Storage::Ref => access!(self.a, from; { mov Rq(result), } {}),
            Storage::Float => access!(self.a, from; { movss Rx(result), } {}),
            Storage::Double => access!(self.a, from; { movsd Rx(result), } {}),
        }
    }

    fn store(&mut self, storage: Storage, to: Address, value: Location) {
        let value = if let Constant(_) = value {
            self.copy(Register(RAX), value);
            RAX
        } else {
            register(value)
        };
        match storage {
            Storage::Boolean | Storage::Byte => access!(self.a, to; { mov } { , Rb(value) }),
            Storage::Char | Storage::Short => access!(self.a, to; { mov } { , Rw(value) }),
            Storage::Int => access!(self.a, to; { mov } { , Rd(value) }),
            Storage::Long | Storage::Ref => access!(self.a, to; { mov } { , Rq(value) }),
            Storage::Float => access!(self.a, to; { movss } { , Rx(value) }),
            Storage::Double => access!(self.a, to; { movsd } { , Rx(value) }),
        }
    }

    /// Goes forward unless that would overwrite what is yet to be read.
    fn copy_bytes(&mut self, inputs: &[Location]) {
        let [words, bytes, forward, done] = [(); 4].map(|()| self.a.label());
        self.pass(inputs);
        asm!(self.a
            ; mov rsi, [rsp]; add rsi, [rsp + 8]
            ; mov rdi, [rsp + 16]; add rdi, [rsp + 24]
            ; mov rcx, [rsp + 32]
            ; mov rax, rdi
            ; sub rax, rsi
        );
        if planted!(self.g.plant, ArraycopyAlwaysForward) {
            asm!(self.a; jmp =>forward);
        }
        asm!(self.a
            ; cmp rax, rcx
            ; jae =>forward
            ; =>words
            ; cmp rcx, 8
            ; jb =>bytes
            ; sub rcx, 8
            ; mov rax, [rsi + rcx]
            ; mov [rdi + rcx], rax
            ; jmp =>words
            ; =>bytes
            ; sub rcx, 1
            ; jb =>done
            ; mov al, [rsi + rcx]
            ; mov [rdi + rcx], al
            ; jmp =>bytes
            ; =>forward
            ; rep movsb
            ; =>done
        );
    }
}
