//! Vector instructions, of 128 bits with SSE2 and of 256 with AVX2.

use super::emit::{Emitter, register};
use super::heap::{Address, access};
use crate::code::Location::{self, FloatRegister, Register, Slot};
use crate::ir::{Binary, Cell, Lanewise, Type};
use crate::linker::Storage::{self, *};
use crate::planted;
use crate::x64::{RAX, RDX, asm, slot_offset};

/// The frame slots that a spilled vector takes.
pub(super) const SLOTS: u32 = 4;
const SCRATCH: u8 = 14;

impl Emitter<'_> {
    fn is_wide(&self) -> bool {
        self.g.vector_bytes == 32
    }

    fn load_vector(&mut self, to: u8, from: Address) {
        match self.is_wide() {
            true => access!(self.a, from; { vmovdqu Ry(to), } {}),
            false => access!(self.a, from; { movdqu Rx(to), } {}),
        }
    }

    fn store_vector(&mut self, to: Address, from: u8) {
        match self.is_wide() {
            true => access!(self.a, to; { vmovdqu } { , Ry(from) }),
            false => access!(self.a, to; { movdqu } { , Rx(from) }),
        }
    }

    /// At least one side is a register.
    pub(super) fn move_vector(&mut self, to: Location, from: Location) {
        const RBP: u8 = 5;
        let spilled = |slot: u32| Address {
            base: RBP,
            index: None,
            displacement: slot_offset(slot + SLOTS - 1),
        };
        match (to, from) {
            (Slot(slot), _) => self.store_vector(spilled(slot), register(from)),
            (_, Slot(slot)) => self.load_vector(register(to), spilled(slot)),
            _ if self.is_wide() => asm!(self.a; vmovdqa Ry(register(to)), Ry(register(from))),
            _ => self.copy(to, from),
        }
    }

    /// SSE instructions are slow while the upper halves are in use.
    pub(super) fn end_vectors(&mut self) {
        if self.is_wide() {
            asm!(self.a; vzeroupper);
        }
    }

    pub(super) fn vector(
        &mut self,
        op: Lanewise,
        element: Storage,
        inputs: &[Location],
        result: Location,
    ) {
        let result = register(result);
        match op {
            Lanewise::Load => self.load_vector(result, Address::of(Cell::Element(element), inputs)),
            Lanewise::Store => self.store_vector(
                Address::of(Cell::Element(element), inputs),
                register(inputs[2]),
            ),
            Lanewise::Splat => self.splat(element, result, inputs[0]),
            Lanewise::Binary(op) => self.lanewise(
                op,
                element,
                result,
                register(inputs[0]),
                register(inputs[1]),
            ),
            Lanewise::Shift(op, count) => {
                self.shift_lanes(op, element, result, register(inputs[0]), count as i8)
            }
            Lanewise::Reduce(op) => self.reduce(op, element, result, register(inputs[0])),
        }
    }

    fn splat(&mut self, element: Storage, result: u8, scalar: Location) {
        // Multiplying by a word with 1 in each lane, such as 0x0101…01, repeats the scalar over 64
        // bits.
        let unused = 64 - 8 * element.size() as i8;
        self.copy(Register(RAX), scalar);
        self.copy(
            Register(RDX),
            Location::Constant(u64::MAX / (u64::MAX >> unused)),
        );
        if planted!(self.g.plant, VectorSplatUnmasked) {
            asm!(self.a; imul rax, rdx);
            return self.broadcast_rax(result);
        }
        asm!(self.a; shl rax, unused; shr rax, unused; imul rax, rdx);
        self.broadcast_rax(result);
    }

    /// Fills a vector with copies of `rax`.
    fn broadcast_rax(&mut self, result: u8) {
        match self.is_wide() {
            true => asm!(self.a; vmovq Rx(result), rax; vpbroadcastq Ry(result), Rx(result)),
            false => asm!(self.a; movq Rx(result), rax; punpcklqdq Rx(result), Rx(result)),
        }
    }

    fn lanewise(&mut self, op: Binary, element: Storage, result: u8, left: u8, mut right: u8) {
        if !self.is_wide() {
            // SSE2 computes in place, so `left` is copied to the result first.
            let mut would_lose_right = right == result && left != result;
            if planted!(self.g.plant, VectorOperandOverwritten) {
                would_lose_right = false;
            }
            if would_lose_right {
                self.copy(FloatRegister(SCRATCH), FloatRegister(right));
                right = SCRATCH;
            }
            self.copy(FloatRegister(result), FloatRegister(left));
        }
        macro_rules! instructions {
            ($($op:ident $element:pat => $wide:ident $($narrow:ident)?;)*) => {
                match (op, element, self.is_wide()) {
                    $(
                        (Binary::$op, $element, true) => asm!(self.a; $wide Ry(result), Ry(left), Ry(right)),
                        $((Binary::$op, $element, false) => asm!(self.a; $narrow Rx(result), Rx(right)),)?
                    )*
                    _ => unreachable!("the vectorizer asks only for what there is"),
                }
            };
        }
        instructions! {
            Add Byte => vpaddb paddb;
            Add Short => vpaddw paddw;
            Add Int => vpaddd paddd;
            Add Long => vpaddq paddq;
            Add Float => vaddps addps;
            Add Double => vaddpd addpd;
            Sub Byte => vpsubb psubb;
            Sub Short => vpsubw psubw;
            Sub Int => vpsubd psubd;
            Sub Long => vpsubq psubq;
            Sub Float => vsubps subps;
            Sub Double => vsubpd subpd;
            Mul Short => vpmullw pmullw;
            Mul Int => vpmulld;
            Mul Float => vmulps mulps;
            Mul Double => vmulpd mulpd;
            Div Float => vdivps divps;
            Div Double => vdivpd divpd;
            Min Int => vpminsd;
            Max Int => vpmaxsd;
            And _ => vpand pand;
            Or _ => vpor por;
            Xor _ => vpxor pxor;
        }
    }

    fn shift_lanes(&mut self, op: Binary, element: Storage, result: u8, value: u8, count: i8) {
        macro_rules! shift {
            ($wide:ident $narrow:ident) => {
                if self.is_wide() {
                    asm!(self.a; $wide Ry(result), Ry(value), count)
                } else {
                    self.copy(FloatRegister(result), FloatRegister(value));
                    asm!(self.a; $narrow Rx(result), count)
                }
            };
        }
        match (op, element) {
            (Binary::Shl, Short) => shift!(vpsllw psllw),
            (Binary::Shl, Int) => shift!(vpslld pslld),
            (Binary::Shl, _) => shift!(vpsllq psllq),
            (Binary::Ushr, Int) => shift!(vpsrld psrld),
            // dynasm 5.1 encodes vpsrlq by an immediate with 128 bits whatever the registers, so
            // the count takes one.
            (Binary::Ushr, _) if self.is_wide() => {
                self.copy(Register(RAX), Location::Constant(count as u64));
                asm!(self.a; vmovq Rx(SCRATCH), rax; vpsrlq Ry(result), Ry(value), Rx(SCRATCH));
            }
            (Binary::Ushr, _) => shift!(vpsrlq psrlq),
            _ => shift!(vpsrad psrad),
        }
    }

    /// Goes through the outgoing arguments, lane by lane.
    fn reduce(&mut self, op: Binary, element: Storage, result: u8, vector: u8) {
        const RSP: u8 = 4;
        let lane = |displacement: u8| Address {
            base: RSP,
            index: None,
            displacement: displacement.into(),
        };
        self.store_vector(lane(0), vector);
        self.load(element, result, lane(0));
        let mut bytes = self.g.vector_bytes;
        if planted!(self.g.plant, ReductionLowHalfOnly) {
            bytes = 16;
        }
        for at in (element.size()..bytes).step_by(element.size().into()) {
            self.load(element, RDX, lane(at));
            self.integer_binary(op, Type::from(element), result, result, Register(RDX));
        }
    }
}
