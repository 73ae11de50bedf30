//! Intrinsics: static library methods that become IR operations instead of calls.
//!
//! A method is recognized by its class and name. Most become a single node, which later passes can
//! fold, hoist or vectorize, and which is no safepoint:
//!
//! ```text
//! Math.min(a, b)              =>  min a, b
//! Integer.rotateRight(x, n)   =>  rotate_left x, -n
//! Float.floatToIntBits(f)     =>  f != f ? 0x7FC00000 : the bits of f
//! ```
//!
//! This is right because none of these methods throws or has an effect, and each operation is
//! defined with the library's meaning. That includes the edges, where the machine's instructions
//! differ: `min` keeps a NaN and puts -0.0 below 0.0, and the leading zeros of 0 are the width.
//!
//! `System.arraycopy` can throw, so it becomes a fast path and a call. The fast path tests that
//! both references are primitive arrays of one class and that both ranges are in bounds, and then
//! copies bytes, which may overlap. If any test fails, nothing has been written yet, and the
//! library's method is called. So the library throws every exception and copies every array of
//! references.

use super::Translator;
use crate::Pass;
use crate::abi::{MethodId, object};
use crate::decision::words;
use crate::ir::{Binary, Condition, Op, Type, Unary, ValueId};
use crate::linker::{Dispatch, Storage};
use jitfuzz_classfile::Primitive;

enum Intrinsic {
    Unary(Unary),
    Binary(Binary),
    RotateRight,
    /// The bits of a float, the same for every NaN.
    CanonicalBits,
    ArrayCopy,
}

/// A name is enough: all overloads of these take and give numbers of the types that their operation
/// expects.
fn recognize(method: &str) -> Option<Intrinsic> {
    let (class, name) = method
        .strip_prefix("java/lang/")?
        .split_once('(')?
        .0
        .split_once('.')?;
    Some(match (class, name) {
        ("Math", "abs") => Intrinsic::Unary(Unary::Abs),
        ("Math", "sqrt") => Intrinsic::Unary(Unary::Sqrt),
        ("Math", "min") => Intrinsic::Binary(Binary::Min),
        ("Math", "max") => Intrinsic::Binary(Binary::Max),
        ("Math", "multiplyHigh") => Intrinsic::Binary(Binary::MulHigh),
        ("Integer" | "Long", "bitCount") => Intrinsic::Unary(Unary::BitCount),
        ("Integer" | "Long", "numberOfLeadingZeros") => Intrinsic::Unary(Unary::LeadingZeros),
        ("Integer" | "Long", "numberOfTrailingZeros") => Intrinsic::Unary(Unary::TrailingZeros),
        ("Integer" | "Long", "reverseBytes") => Intrinsic::Unary(Unary::ReverseBytes),
        ("Integer" | "Long", "rotateLeft") => Intrinsic::Binary(Binary::RotateLeft),
        ("Integer" | "Long", "rotateRight") => Intrinsic::RotateRight,
        ("Float", "floatToIntBits") | ("Double", "doubleToLongBits") => Intrinsic::CanonicalBits,
        ("Float", "floatToRawIntBits" | "intBitsToFloat")
        | ("Double", "doubleToRawLongBits" | "longBitsToDouble") => {
            Intrinsic::Unary(Unary::Reinterpret)
        }
        ("System", "arraycopy") => Intrinsic::ArrayCopy,
        _ => return None,
    })
}

impl Translator<'_, '_> {
    /// Returns whether it has translated a static call, whose arguments have been popped.
    pub(super) fn intrinsic(&mut self, target: MethodId, arguments: &[ValueId]) -> bool {
        let intrinsic = recognize(&self.cx.linker.method_name(target));
        let Some(intrinsic) = intrinsic.filter(|_| self.cx.fire(Pass::Intrinsics)) else {
            return false;
        };
        let ty = self.signature().push().map_or(Type::Void, Type::from);
        let name = match intrinsic {
            Intrinsic::Unary(op) => words::unary(op),
            Intrinsic::Binary(op) => words::binary(op),
            Intrinsic::RotateRight => "rotate-right",
            Intrinsic::CanonicalBits => "canonical-bits",
            Intrinsic::ArrayCopy => "arraycopy",
        };
        let is_constant = self.g.bits(arguments[arguments.len() - 1]).is_some();
        let details = [
            name,
            words::ty(self.g[arguments[0]].ty),
            words::flag(is_constant, "constant"),
        ];
        self.cx.note(Pass::Intrinsics, "replaces", &details);
        let result = match intrinsic {
            Intrinsic::Unary(op) => self.g.emit(Op::Unary(op), ty, arguments),
            Intrinsic::Binary(op) => self.g.emit(Op::Binary(op), ty, arguments),
            Intrinsic::RotateRight => {
                let count = self.g.unary(Unary::Neg, Type::Int, arguments[1]);
                self.g.binary(Binary::RotateLeft, arguments[0], count)
            }
            Intrinsic::CanonicalBits => {
                let is_nan = self.g.compare(Condition::Ne, arguments[0], arguments[0]);
                let canonical = self.g.constant(
                    ty,
                    if ty == Type::Int {
                        0x7FC0_0000
                    } else {
                        0x7FF8 << 48
                    },
                );
                let raw = self.g.unary(Unary::Reinterpret, ty, arguments[0]);
                self.g.select(is_nan, canonical, raw)
            }
            Intrinsic::ArrayCopy => {
                self.array_copy(target, arguments);
                return true;
            }
        };
        self.stack.push(result);
        true
    }

    /// Copies within bounds between primitive arrays of one class. The library does the rest, and
    /// all the throwing.
    fn array_copy(&mut self, library: MethodId, arguments: &[ValueId]) {
        let &[source, from, target, to, count] = arguments else {
            unreachable!("arraycopy takes five arguments")
        };
        // The paths on which a condition fails, and which call the library.
        let mut others = Vec::new();
        let mut require = |this: &mut Self, condition: Condition, left: ValueId, right: ValueId| {
            let holds = this.g.compare(condition, left, right);
            others.push(this.fork(holds));
        };
        let null = self.g.constant(Type::Ref, 0);
        let zero = self.g.int(0);
        let [class, target_class] = [source, target].map(|array| {
            require(self, Condition::Ne, array, null);
            self.g.emit(Op::ClassOf, Type::Int, &[array])
        });
        require(self, Condition::Eq, class, target_class);

        // The size of an element, or zero if the class is no primitive array.
        let mut size = zero;
        for primitive in Primitive::ALL {
            let array_class = self.cx.linker.primitive_array(primitive);
            let matches = self
                .g
                .compare_with(Condition::Eq, class, array_class.0.into());
            let its_size = self.g.int(Storage::from(primitive).size().into());
            size = self.g.select(matches, its_size, size);
        }
        require(self, Condition::Ne, size, zero);
        // Their `or` is negative if any of the three is.
        let signs = self.g.binary(Binary::Or, from, to);
        let signs = self.g.binary(Binary::Or, signs, count);
        require(self, Condition::Ge, signs, zero);
        for (array, start) in [(source, from), (target, to)] {
            let end = self.g.binary(Binary::Add, start, count);
            let length = self.g.emit(Op::Length, Type::Int, &[array]);
            require(self, Condition::BelowEq, end, length);
        }

        let size = self.g.unary(Unary::Convert, Type::Long, size);
        let [from, to, count] =
            [(from, object::DATA), (to, object::DATA), (count, 0)].map(|(elements, header)| {
                let elements = self.g.unary(Unary::Convert, Type::Long, elements);
                let bytes = self.g.binary(Binary::Mul, elements, size);
                self.g.binary_with(Binary::Add, bytes, header.into())
            });
        self.memory = self.g.emit(
            Op::Copy,
            Type::Memory,
            &[self.memory, source, from, target, to, count],
        );
        let copied = self.suspend();
        self.merge(others, std::iter::empty());
        self.call(Dispatch::Direct(library), arguments);
        let called = self.suspend();
        self.merge(vec![copied, called], std::iter::empty());
    }
}
