//! Floating-point arithmetic, comparisons and conversions.

use super::emit::{Emitter, sized};
use crate::code::Location::{FloatRegister, Register};
use crate::code::{Location, Service};
use crate::ir::{Binary, Condition, Type, Unary};
use crate::planted;
use crate::x64::{RAX, asm};

const SCRATCH: u8 = 15;

/// An instruction in its form for `float` or for `double`.
macro_rules! scalar {
    ($a:expr, $ty:expr; $single:ident | $double:ident $($operands:tt)+) => {
        if $ty == Type::Float { asm!($a; $single $($operands)+) } else { asm!($a; $double $($operands)+) }
    };
}

impl Emitter<'_> {
    /// NaN sets the zero, parity and carry flags, so it counts as below.
    fn compare_floats(&mut self, ty: Type, left: u8, right: u8) {
        scalar!(self.a, ty; ucomiss | ucomisd Rx(left), Rx(right));
    }

    /// Returns the state of the flags in which the condition holds.
    pub(super) fn float_test(
        &mut self,
        condition: Condition,
        ty: Type,
        left: u8,
        right: u8,
    ) -> Condition {
        use Condition::*;
        if planted!(self.g.plant, BackendUnorderedLess) && !matches!(condition, Eq | Ne) {
            self.compare_floats(ty, left, right);
            return Condition::with(condition.outcomes(), true);
        }
        match condition {
            Eq | Ne => {
                self.compare_floats(ty, left, right);
                asm!(self.a; setnp al; sete dl; test al, dl);
                condition.negated(Type::Int)
            }
            // NaN counts as below, which is the wrong answer for these unless the sides are
            // swapped.
            Lt | Le | Above | AboveEq => self.float_test(condition.swapped(), ty, right, left),
            _ => {
                self.compare_floats(ty, left, right);
                Condition::with(condition.outcomes(), true)
            }
        }
    }

    pub(super) fn float_order(
        &mut self,
        mut unordered: i8,
        ty: Type,
        result: u8,
        left: u8,
        right: u8,
    ) {
        if planted!(self.g.plant, BackendUnorderedLess) {
            unordered = -1;
        }
        if unordered < 0 {
            self.compare_floats(ty, left, right);
            asm!(self.a; seta al; sbb al, 0);
        } else {
            self.compare_floats(ty, right, left);
            asm!(self.a; seta al; sbb al, 0; neg al);
        }
        asm!(self.a; movsx Rd(result), al);
    }

    pub(super) fn float_binary(
        &mut self,
        op: Binary,
        ty: Type,
        result: u8,
        left: u8,
        mut right: u8,
    ) {
        if op == Binary::Rem {
            let service = if ty == Type::Float {
                Service::FloatRemainder
            } else {
                Service::DoubleRemainder
            };
            self.call_leaf(service, &[FloatRegister(left), FloatRegister(right)]);
            return self.copy(FloatRegister(result), Register(RAX));
        }
        if right == result && left != result {
            self.copy(FloatRegister(SCRATCH), FloatRegister(right));
            right = SCRATCH;
        }
        self.copy(FloatRegister(result), FloatRegister(left));
        match op {
            Binary::Add => scalar!(self.a, ty; addss | addsd Rx(result), Rx(right)),
            Binary::Sub => scalar!(self.a, ty; subss | subsd Rx(result), Rx(right)),
            Binary::Mul => scalar!(self.a, ty; mulss | mulsd Rx(result), Rx(right)),
            Binary::Div => scalar!(self.a, ty; divss | divsd Rx(result), Rx(right)),
            _ => self.extreme(op == Binary::Min, ty, result, right),
        }
    }

    /// Unlike the instructions, Java's `min` and `max` keep a NaN and tell the two zeros apart.
    fn extreme(&mut self, is_min: bool, ty: Type, target: u8, other: u8) {
        let [unordered, different, done] = [(); 3].map(|()| self.a.label());
        self.compare_floats(ty, target, other);
        asm!(self.a; jp =>unordered; jne =>different);
        if planted!(self.g.plant, MinMaxIgnoreZeroSign) {
            asm!(self.a; jmp =>different);
        }
        if is_min {
            asm!(self.a; orps Rx(target), Rx(other); jmp =>done; =>different);
            scalar!(self.a, ty; minss | minsd Rx(target), Rx(other));
        } else {
            asm!(self.a; andps Rx(target), Rx(other); jmp =>done; =>different);
            scalar!(self.a, ty; maxss | maxsd Rx(target), Rx(other));
        }
        asm!(self.a; jmp =>done; =>unordered);
        scalar!(self.a, ty; addss | addsd Rx(target), Rx(other));
        asm!(self.a; =>done);
    }

    pub(super) fn float_unary(&mut self, op: Unary, from: Type, to: Type, result: u8, value: u8) {
        match op {
            Unary::Neg | Unary::Abs => {
                let sign = 1 << (to.bits() - 1);
                self.copy(
                    FloatRegister(SCRATCH),
                    Location::Constant(if op == Unary::Neg { sign } else { sign - 1 }),
                );
                self.copy(FloatRegister(result), FloatRegister(value));
                match op {
                    Unary::Neg => asm!(self.a; xorps Rx(result), Rx(SCRATCH)),
                    _ => asm!(self.a; andps Rx(result), Rx(SCRATCH)),
                }
            }
            Unary::Sqrt => scalar!(self.a, to; sqrtss | sqrtsd Rx(result), Rx(value)),
            Unary::Reinterpret if to == Type::Int => asm!(self.a; movd Rd(result), Rx(value)),
            Unary::Reinterpret if to == Type::Long => {
                self.copy(Register(result), FloatRegister(value))
            }
            Unary::Reinterpret => self.copy(FloatRegister(result), Register(value)),
            _ if to.is_integer() => self.truncate(from, to, result, value),
            _ if from.is_float() => {
                scalar!(self.a, from; cvtss2sd | cvtsd2ss Rx(result), Rx(value))
            }
            _ => {
                // The conversion keeps the rest of its target, and would wait for it.
                asm!(self.a; xorps Rx(result), Rx(result));
                match from {
                    Type::Int => scalar!(self.a, to; cvtsi2ss | cvtsi2sd Rx(result), Rd(value)),
                    _ => scalar!(self.a, to; cvtsi2ss | cvtsi2sd Rx(result), Rq(value)),
                }
            }
        }
    }

    /// The instruction gives the least integer for NaN and for all that is out of range.
    fn truncate(&mut self, from: Type, to: Type, result: u8, value: u8) {
        let (ordered, done) = (self.a.label(), self.a.label());
        match to {
            Type::Int => scalar!(self.a, from; cvttss2si | cvttsd2si Rd(result), Rx(value)),
            _ => scalar!(self.a, from; cvttss2si | cvttsd2si Rq(result), Rx(value)),
        }
        sized!(self.a, to; cmp r(result); 1);
        asm!(self.a; jno =>done; xorps Rx(SCRATCH), Rx(SCRATCH));
        self.compare_floats(from, value, SCRATCH);
        asm!(self.a; jnp =>ordered; xor Rd(result), Rd(result); jmp =>done; =>ordered; jb =>done);
        sized!(self.a, to; not r(result));
        asm!(self.a; =>done);
    }
}
