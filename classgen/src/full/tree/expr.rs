//! Expressions. Each is an operation on a list of operands, which are evaluated from left to right as in Java.

use jitfuzz_classfile::Opcode::{self, *};

use super::{Class, Field, Function, MethodId, Selector, Ty, Var};
use crate::full::table::{Constant, Entry};
use crate::number::{Num, Number, Prim};
use crate::sequences::Relation;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Expr {
    pub(crate) op: Op,
    /// Its static type. That of a reference may be a supertype of what the operation gives.
    pub(crate) ty: Ty,
    pub(crate) operands: Vec<Expr>,
}

/// What an expression does. The operands are listed in brackets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Op {
    Const(Number),
    Null,
    Text(&'static str),
    /// How many calls of `t` are the warm-up: a constant that follows the program's rounds and inputs.
    WarmCalls,
    /// `[int]`: its operand, which must be provably no greater. It marks sizes and depths, and emits nothing.
    AtMost(i32),

    // Places, which can also be assigned to.
    Local(Var),
    /// `[]` or `[object]`
    Field(Field),
    /// `[array, index]`
    Element,

    /// `[place, value]`. It gives the value, unless its type is void. A narrow place truncates by itself.
    Set,
    /// `[place, value]`: a compound assignment.
    Update(Arith),
    /// `[int local]`: `x++` by any amount.
    PostAdd(i16),

    /// `[left, right]`
    Arith(Arith),
    /// `[right, left]`: swapped on the stack, which javac never does.
    Swapped(Arith),
    Negate,
    Cast(Prim),
    /// `[left, right]`: -1, 0 or 1, by this compare instruction.
    Compare(Opcode),
    /// `[hash, long]`: one step of the hash.
    Mix,
    /// `[value, effect]`: the effect happens while the value waits on the stack, which javac never lets it.
    Then,
    /// `[test, value, value]`
    Select,

    /// `[left, right]`: a test.
    Is(Relation),
    And,
    Or,
    Not,

    Length,
    /// `[object]`: 1 or 0.
    InstanceOf(Class),
    CheckCast(Class),
    /// `[length]` or `[length, length]`
    NewArray(Ty),
    CloneArray,
    /// `[length]`, or `[length, first value]` if the array is null-free.
    NewValueArray(Class, ArrayLayout),
    /// `[object]` of a class that is `Cloneable`.
    CloneObject(Class),
    /// `[object, int]`: the position of the first of these classes that the object has, as a pattern switch finds it. The
    /// int's lowest two bits say where the search starts. It gives -1 for null, and 4 for none.
    TypeSwitch([Class; 4]),
    /// `[start, step]`: `step` written out so many times, each with the one before for its `Previous`. Only a sketch has it.
    Repeat(u16),
    Previous,
    /// `[arguments…]` of the constructor.
    New(Class),

    /// `[arguments…]` of a static method.
    Call(MethodId),
    /// `[fallback, arguments…]`: calls its own method with the first parameter less one, if that is positive.
    Recurse,
    /// `[receiver, arguments…]`: through the interface if that is the receiver's static type.
    Dispatch(Selector),
    /// `[this, arguments…]`
    Super(Selector),
    /// `[captures…]`: an `I` whose `f` calls the static method with the captures and its own argument.
    Lambda(MethodId),
    /// `[receiver, arguments…]` or `[arguments…]`
    Library(&'static Function),
    /// `[holes…]`: an entry of the table.
    Entry(&'static Entry),

    // Only the expansion of an entry has these.
    /// A `static final` field. It is a place only in the initializer.
    Constant(&'static Constant),
    /// `T.class`
    ClassOf(Ty),
    /// The name of a field as a string, for reflection. It declares the field.
    FieldName(Field),
    /// `[reference]`: the same as one of a supertype. It emits nothing.
    Assume,
    /// `[reference]`: cast to the expression's type.
    Coerce,
}

/// A layout that only the JDK's internal `ValueClass` gives an array of values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ArrayLayout {
    NullRestrictedAtomic,
    NullRestrictedNonAtomic,
    NullableAtomic,
    Reference,
}

impl ArrayLayout {
    pub(crate) const ALL: [Self; 4] = [
        Self::NullRestrictedAtomic,
        Self::NullRestrictedNonAtomic,
        Self::NullableAtomic,
        Self::Reference,
    ];
    pub(crate) const FACTORY: &str = "jdk/internal/value/ValueClass";

    pub(crate) fn is_null_free(self) -> bool {
        matches!(
            self,
            Self::NullRestrictedAtomic | Self::NullRestrictedNonAtomic
        )
    }

    /// The method of the factory that makes it.
    pub(crate) fn method(self) -> String {
        format!("new{self:?}Array")
    }
}

/// A binary operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arith {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    Ushr,
    And,
    Or,
    Xor,
}

impl Arith {
    pub(crate) const ALL: [Self; 11] = {
        use Arith::*;
        [Add, Sub, Mul, Div, Rem, Shl, Shr, Ushr, And, Or, Xor]
    };
    pub(crate) const SHIFTS: [Self; 3] = [Self::Shl, Self::Shr, Self::Ushr];

    /// The operators that are defined on a type.
    pub(crate) fn of(num: Num) -> &'static [Self] {
        if num.is_integral() {
            &Self::ALL
        } else {
            &Self::ALL[..5]
        }
    }

    pub(crate) fn opcode(self, num: Num) -> Opcode {
        num.op([
            Iadd, Isub, Imul, Idiv, Irem, Ishl, Ishr, Iushr, Iand, Ior, Ixor,
        ][self as usize])
    }

    pub(crate) fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "%", "<<", ">>", ">>>", "&", "|", "^"][self as usize]
    }

    pub(crate) fn divides(self) -> bool {
        matches!(self, Self::Div | Self::Rem)
    }

    /// The type of its right operand, given that of the left.
    pub(crate) fn right(self, left: Num) -> Num {
        if Self::SHIFTS.contains(&self) {
            Num::Int
        } else {
            left
        }
    }
}

impl Expr {
    pub(crate) fn new(op: Op, ty: impl Into<Ty>, operands: impl Into<Vec<Expr>>) -> Self {
        Self {
            op,
            ty: ty.into(),
            operands: operands.into(),
        }
    }

    pub(crate) fn null(ty: Ty) -> Self {
        Self::new(Op::Null, ty, [])
    }

    pub(crate) fn text(text: &'static str) -> Self {
        Self::new(Op::Text(text), Ty::Object(Class::String), [])
    }

    /// The type of a numeric expression.
    pub(crate) fn num(&self) -> Num {
        self.ty
            .num()
            .unwrap_or_else(|| unreachable!("{self:?} is no number"))
    }

    pub(crate) fn constant(&self) -> Option<Number> {
        if let Op::Const(number) = self.op {
            Some(number)
        } else {
            None
        }
    }

    /// The declared type of a place, or `None` for any other expression.
    pub(crate) fn storage(&self) -> Option<Ty> {
        match self.op {
            Op::Local(var) => Some(var.ty),
            Op::Field(field) => Some(field.ty),
            Op::Constant(constant) => Some(constant.ty),
            Op::Element => Some(self.operands[0].ty.element()),
            _ => None,
        }
    }

    /// Whether it writes to its first operand.
    pub(crate) fn assigns(&self) -> bool {
        matches!(self.op, Op::Set | Op::Update(_) | Op::PostAdd(_))
    }

    /// Visits itself, then all that it is made of.
    pub(crate) fn walk(&self, visit: &mut impl FnMut(&Expr)) {
        visit(self);
        self.operands.iter().for_each(|operand| operand.walk(visit));
    }

    /// As [`Self::walk`]. Each visit says whether to go on into the operands that it left.
    pub(crate) fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Expr) -> bool) {
        if visit(self) {
            self.operands
                .iter_mut()
                .for_each(|operand| operand.walk_mut(visit));
        }
    }
}
