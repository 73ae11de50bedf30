//! Java's notation for building expressions: `(a.at(i + 1) >> 3).cast(Prim::Byte)`.
//!
//! The right operand of an operator takes the type of the left one.

use std::ops;

use super::{Arith, Class, Expr, Field, Op, Ty, Var};
use crate::number::{Num, Number, Prim};
use crate::sequences::Relation;

impl From<Number> for Expr {
    fn from(number: Number) -> Self {
        Self::new(Op::Const(number), number.num, [])
    }
}

impl From<i32> for Expr {
    fn from(value: i32) -> Self {
        Number::int(value).into()
    }
}

impl From<Var> for Expr {
    fn from(var: Var) -> Self {
        Self::new(Op::Local(var), var.ty, [])
    }
}

/// A static field.
impl From<Field> for Expr {
    fn from(field: Field) -> Self {
        Self::new(Op::Field(field), field.ty.widened(), [])
    }
}

impl From<&Expr> for Expr {
    fn from(expr: &Expr) -> Self {
        expr.clone()
    }
}

/// Whatever stands for an expression.
pub(crate) trait Term: Into<Expr> + Clone {
    /// Converted to a numeric type, if it is of another.
    fn to(self, num: Num) -> Expr {
        let value: Expr = self.into();
        match value.constant() {
            _ if value.num() == num => value,
            Some(number) if number.num.is_integral() => Number::whole(num, number.bits()).into(),
            _ => Expr::new(Op::Cast(num.into()), num, [value]),
        }
    }

    fn cast(self, prim: Prim) -> Expr {
        let value = self.to(prim.num());
        match prim {
            Prim::Boolean => value & 1,
            Prim::Byte | Prim::Char | Prim::Short => Expr::new(Op::Cast(prim), Num::Int, [value]),
            _ => value,
        }
    }

    /// A reference, seen as one of a supertype.
    fn upcast(self, ty: Ty) -> Expr {
        Expr { ty, ..self.into() }
    }

    fn check_cast(self, class: Class) -> Expr {
        Expr::new(Op::CheckCast(class), Ty::Object(class), [self.into()])
    }

    fn instance_of(self, class: Class) -> Expr {
        Expr::new(Op::InstanceOf(class), Num::Int, [self.into()])
    }

    fn arith(self, arith: Arith, right: impl Term) -> Expr {
        let left: Expr = self.into();
        let num = left.num();
        Expr::new(Op::Arith(arith), num, [left, right.to(arith.right(num))])
    }

    fn ushr(self, count: impl Term) -> Expr {
        self.arith(Arith::Ushr, count)
    }

    /// Whether this count of calls is that of the call which ends the warm-up.
    fn ends_warm_up(self) -> Expr {
        self.is(Relation::Eq, Expr::new(Op::WarmCalls, Num::Int, []))
    }

    fn is(self, relation: Relation, right: impl Term) -> Expr {
        let left: Expr = self.into();
        let right = match left.ty.num() {
            Some(num) => right.to(num),
            None => right.into(),
        };
        Expr::new(Op::Is(relation), Ty::Test, [left, right])
    }

    /// The test that a number is not zero, or a reference not null.
    fn present(self) -> Expr {
        let value: Expr = self.into();
        let nothing = if value.ty.num().is_some() {
            0.into()
        } else {
            Expr::null(value.ty)
        };
        value.is(Relation::Ne, nothing)
    }

    fn and(self, other: Expr) -> Expr {
        Expr::new(Op::And, Ty::Test, [self.into(), other])
    }

    fn or(self, other: Expr) -> Expr {
        Expr::new(Op::Or, Ty::Test, [self.into(), other])
    }

    /// `self ? yes : no`, of the type of `yes`.
    fn select(self, yes: impl Term, no: impl Term) -> Expr {
        let yes: Expr = yes.into();
        let no = match yes.ty.num() {
            Some(num) => no.to(num),
            None => no.upcast(yes.ty),
        };
        Expr::new(Op::Select, yes.ty, [self.into(), yes, no])
    }

    fn at_most(self, most: i32) -> Expr {
        Expr::new(Op::AtMost(most), Num::Int, [self.into()])
    }

    /// Its value, after which `effect` happens.
    fn before(self, effect: Expr) -> Expr {
        let value: Expr = self.into();
        Expr::new(Op::Then, value.ty, [value, effect])
    }

    fn at(&self, index: impl Term) -> Expr {
        let array: Expr = self.clone().into();
        Expr::new(
            Op::Element,
            array.ty.element().widened(),
            [array, index.to(Num::Int)],
        )
    }

    fn length(&self) -> Expr {
        Expr::new(Op::Length, Num::Int, [self.clone().into()])
    }

    fn dot(&self, field: Field) -> Expr {
        Expr::new(Op::Field(field), field.ty.widened(), [self.clone().into()])
    }

    /// The assignment to this place, as a statement.
    fn assign(self, value: impl Term) -> Expr {
        let place: Expr = self.into();
        let value = match place.ty.num() {
            Some(num) => value.to(num),
            None => value.upcast(place.ty),
        };
        Expr::new(Op::Set, Ty::Void, [place, value])
    }

    /// The assignment to this place, which is not narrow, as a value.
    fn assigned(self, value: impl Term) -> Expr {
        let assignment = self.assign(value);
        Expr {
            ty: assignment.operands[0].ty,
            ..assignment
        }
    }
}

impl<T: Into<Expr> + Clone> Term for T {}

macro_rules! operators {
    ($left:ty) => {
        operators!($left: Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem, Shl shl Shl, Shr shr Shr,
            BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor);

        impl ops::Neg for $left {
            type Output = Expr;

            fn neg(self) -> Expr {
                let value = Expr::from(self);
                Expr::new(Op::Negate, value.ty, [value])
            }
        }

        /// Java's `!` of a test, and its `~` of a number.
        impl ops::Not for $left {
            type Output = Expr;

            fn not(self) -> Expr {
                let value = Expr::from(self);
                if value.ty == Ty::Test { Expr::new(Op::Not, Ty::Test, [value]) } else { value.arith(Arith::Xor, -1) }
            }
        }
    };
    ($left:ty: $($operator:ident $method:ident $arith:ident),*) => {$(
        impl<R: Term> ops::$operator<R> for $left {
            type Output = Expr;

            fn $method(self, right: R) -> Expr {
                self.arith(Arith::$arith, right)
            }
        }
    )*};
}

operators!(Expr);
operators!(&Expr);
operators!(Var);
