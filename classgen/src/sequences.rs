//! Short instruction sequences that every generator uses: constants, conversions, the hash step, loops and branches.

use jitfuzz_classfile::Opcode::{self, *};

use crate::asm::{Code, Label, Local, Type};
use crate::number::{Num, Number};

pub(crate) const FNV_OFFSET: i64 = 0xcbf2_9ce4_8422_2325_u64 as i64;
pub(crate) const FNV_PRIME: i64 = 0x0100_0000_01b3;

/// FNV-1a.
pub(crate) fn fnv(bytes: impl Iterator<Item = u8>) -> i64 {
    bytes.fold(FNV_OFFSET, |hash, byte| {
        (hash ^ i64::from(byte)).wrapping_mul(FNV_PRIME)
    })
}

/// A comparison, in the order of the JVM's conditional branches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

impl Relation {
    pub(crate) const ALL: [Self; 6] = [Self::Eq, Self::Ne, Self::Lt, Self::Ge, Self::Gt, Self::Le];

    pub(crate) fn negated(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    /// The branch that compares one int with zero.
    pub(crate) fn against_zero(self) -> Opcode {
        [Ifeq, Ifne, Iflt, Ifge, Ifgt, Ifle][self as usize]
    }

    pub(crate) fn symbol(self) -> &'static str {
        ["==", "!=", "<", ">=", ">", "<="][self as usize]
    }

    pub(crate) fn between_ints(self) -> Opcode {
        [IfIcmpeq, IfIcmpne, IfIcmplt, IfIcmpge, IfIcmpgt, IfIcmple][self as usize]
    }
}

/// Where a loop has its test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    TestAtTop,
    /// Entered by a jump to the test, as ecj lays a loop out.
    TestAtBottom,
    DoWhile,
}

impl<'a> Code<'_, 'a> {
    pub(crate) fn number(&mut self, number: Number) -> &mut Self {
        match number.num {
            Num::Int => self.int(number.bits() as i32),
            Num::Long => self.long(number.bits()),
            Num::Float => self.float(f32::from_bits(number.bits() as u32)),
            Num::Double => self.double(f64::from_bits(number.bits() as u64)),
        }
    }

    pub(crate) fn convert(&mut self, from: Num, to: Num) -> &mut Self {
        match from.conversion_to(to) {
            Some(op) => self.op(op),
            None => self,
        }
    }

    /// Turns a `from` into its [`Num::bit_twin`]. A NaN comes out canonical, as its other bits may differ by tier.
    pub(crate) fn reinterpret(&mut self, from: Num) -> &mut Self {
        let (class, name, descriptor) = from.select([
            ("java/lang/Float", "intBitsToFloat", "(I)F"),
            ("java/lang/Double", "longBitsToDouble", "(J)D"),
            ("java/lang/Float", "floatToIntBits", "(F)I"),
            ("java/lang/Double", "doubleToLongBits", "(D)J"),
        ]);
        self.invoke(Invokestatic, class, name, descriptor)
    }

    /// Turns the `num` on the stack into a long that loses nothing of it.
    pub(crate) fn observe(&mut self, num: Num) -> &mut Self {
        if num.is_integral() {
            self.convert(num, Num::Long)
        } else {
            self.reinterpret(num).convert(num.bit_twin(), Num::Long)
        }
    }

    /// Pops a long into the running FNV hash in `hash`.
    pub(crate) fn mix_into(&mut self, hash: Local<'a>) -> &mut Self {
        self.load(hash).mix().store(hash)
    }

    /// Turns two longs, a hash and a value, into the next hash.
    ///
    /// Multiplying never carries a difference downwards, so two wrong sign bits (0.0 for -0.0, in two rounds) would
    /// cancel. Folding the high half into the low one prevents that.
    pub(crate) fn mix(&mut self) -> &mut Self {
        self.op(Lxor)
            .long(FNV_PRIME)
            .op(Lmul)
            .op(Dup2)
            .int(32)
            .op(Lushr)
            .op(Lxor)
    }

    /// Pops an int or a long into `sum = sum * 31 + value`: cheaper than the hash, for the bodies of loops.
    pub(crate) fn tally_into(&mut self, num: Num, sum: Local<'a>) -> &mut Self {
        self.observe(num)
            .load(sum)
            .long(31)
            .op(Lmul)
            .op(Ladd)
            .store(sum)
    }

    /// Pops two `num`s and jumps if they are so related. A NaN counts as less.
    pub(crate) fn jump_if(&mut self, num: Num, relation: Relation, target: Label) -> &mut Self {
        match num.select([None, Some(Lcmp), Some(Fcmpl), Some(Dcmpl)]) {
            None => self.jump(relation.between_ints(), target),
            Some(compare) => self.op(compare).jump(relation.against_zero(), target),
        }
    }

    /// Runs `body` with a counter from `first` up to `last`, or down if `step` is negative, as javac lays a loop out.
    pub(crate) fn count(
        &mut self,
        first: i32,
        last: i32,
        step: i16,
        body: impl FnOnce(&mut Self, Local<'a>),
    ) {
        let scope = self.scope();
        let counter = self.int(first).define(Type::Int);
        let head = self.label();
        let exit = self.label();
        self.bind(head).load(counter);
        if step > 0 {
            self.int(last + 1).jump(IfIcmpge, exit);
        } else {
            self.int(last).jump(IfIcmplt, exit);
        }
        body(self, counter);
        self.iinc(counter, step)
            .jump(Goto, head)
            .bind(exit)
            .end_scope(scope);
    }

    /// Runs `body` for each of the `len` indexes of an array, in either direction.
    pub(crate) fn each_index(
        &mut self,
        len: i32,
        backwards: bool,
        body: impl FnOnce(&mut Self, Local<'a>),
    ) {
        if backwards {
            self.count(len - 1, 0, -1, body)
        } else {
            self.count(0, len - 1, 1, body)
        }
    }
}
