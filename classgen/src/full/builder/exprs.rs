//! Free expressions, tests and simple statements. None of them pushes a statement of its own while it is built.

use jitfuzz_classfile::Opcode::*;

use super::{Builder, Feature, named_choices};
use crate::full::tree::library::{self, ABS, MAX, MIN, PARTIAL, REINTERPRET};
use crate::full::tree::{Arith, Expr, Field, Function, Op, Term, Ty};
use crate::number::{Num, Number, Prim};
use crate::sequences::Relation;

named_choices! {
    /// The root of a free expression.
    enum Node out of 24 {
        0..=3 => Leaf,
        4..=12 => Binary,
        13 => Negate,
        14 | 15 => Convert,
        16 => Narrow,
        17 => Select,
        18 | 19 => Intrinsic,
        20 => Call,
        21 => Assignment,
        22 => Unusual,
        _ => BinaryOfLeaf,
    }
}

named_choices! {
    /// The root of a free condition.
    enum Condition out of 12 {
        0..=2 => LowBits,
        3 => And,
        4 => Or,
        5 => Not,
        6 => AfterWarmUp,
        /// A compare instruction and its branch, with an assignment between them.
        7 => SplitCompare,
        _ => Compare,
    }
}

impl Builder {
    /// A number of at most `depth` levels of operators.
    pub(crate) fn expr(&self, num: Num, depth: u8) -> Expr {
        let Some(depth) = depth.checked_sub(1) else {
            return self.leaf(num);
        };
        if self.opcodes.is_some() {
            return self
                .allowed_operator(num, depth)
                .unwrap_or_else(|| self.leaf(num));
        }
        match Node::draw(self) {
            Node::Leaf => self.leaf(num),
            Node::Binary => self.binary(self.expr(num, depth), self.pick(Arith::of(num)), depth),
            Node::Negate => -self.expr(num, depth),
            Node::Convert => self.expr(self.num(), depth).to(num),
            Node::Narrow if num.is_integral() => {
                self.expr(Num::Int, depth).cast(self.narrow()).to(num)
            }
            Node::Narrow | Node::Select => self
                .test(depth)
                .select(self.expr(num, depth), self.leaf(num)),
            Node::Intrinsic if self.has(Feature::Calls) => {
                self.intrinsic(self.expr(num, depth)).to(num)
            }
            Node::Call => self.call_again(num).unwrap_or_else(|| self.leaf(num)),
            Node::Assignment => self.with_effect(num, depth),
            Node::Unusual if self.has(Feature::Unusual) => self.unusual_expr(num, depth),
            Node::Intrinsic | Node::Unusual | Node::BinaryOfLeaf => {
                self.binary(self.leaf(num), self.pick(Arith::of(num)), depth)
            }
        }
    }

    pub(crate) fn leaf(&self, num: Num) -> Expr {
        match self.below(10) {
            5..=7 => self.constant(num),
            8 if self.has(Feature::Memory) => self.shared_place().to(num),
            9 if self.has(Feature::Memory) => self.element().to(num),
            _ => self.opaque(num),
        }
    }

    /// A number that a compiler cannot know: a variable, converted if none has the type.
    pub(crate) fn opaque(&self, num: Num) -> Expr {
        let var = self.pick_visible(|var| var.ty == num.into());
        let var = var.or_else(|| self.pick_visible(|var| var.ty.num().is_some()));
        var.map_or_else(|| self.calls(), Expr::from).to(num)
    }

    /// `left <arith> …`, with a right operand that suits the operator.
    pub(crate) fn binary(&self, left: Expr, arith: Arith, depth: u8) -> Expr {
        let right = self.right_operand(left.num(), arith, depth);
        left.arith(arith, right)
    }

    /// A divisor is mostly made safe.
    pub(crate) fn right_operand(&self, num: Num, arith: Arith, depth: u8) -> Expr {
        match arith {
            Arith::Shl | Arith::Shr | Arith::Ushr if self.one_in(3) => self.expr(Num::Int, depth),
            Arith::Shl | Arith::Shr | Arith::Ushr => self.shift_count().into(),
            Arith::Div | Arith::Rem if num.is_integral() && !self.risky(8) => {
                let divisor = if self.flag() {
                    self.expr(num, depth)
                } else {
                    self.constant(num)
                };
                if divisor.constant().is_some_and(|it| it.bits() != 0) {
                    divisor
                } else {
                    divisor | 1
                }
            }
            _ => self.expr(num, depth),
        }
    }

    /// The sum of some terms, in any order and grouping. There is at least one.
    pub(crate) fn sum(&self, mut terms: Vec<Expr>) -> Expr {
        let mut left = terms.swap_remove(self.below(terms.len()));
        while !terms.is_empty() {
            let mut right = terms.swap_remove(self.below(terms.len()));
            if !terms.is_empty() && self.one_in(3) {
                right = right + terms.swap_remove(self.below(terms.len()));
            }
            left = match (self.below(8), right.constant()) {
                (0, Some(it)) if it.num.is_integral() => {
                    left - Number::whole(it.num, it.bits().wrapping_neg())
                }
                (0, _) => left - -right,
                (1, _) => right + left,
                _ => left + right,
            };
        }
        left
    }

    pub(crate) fn narrow(&self) -> Prim {
        self.pick(&[Prim::Byte, Prim::Short, Prim::Char])
    }

    /// A library function of a number. Its result may be of another type.
    pub(crate) fn intrinsic(&self, argument: Expr) -> Expr {
        let num = argument.num();
        let function = match self.below(12) {
            0 => &MIN[num as usize],
            1 => &MAX[num as usize],
            2 => &ABS[num as usize],
            3 if self.has(Feature::Floats) => &REINTERPRET[num as usize],
            4 if num.is_integral() && self.has(Feature::Faults) => {
                self.pick_ref(PARTIAL[num as usize])
            }
            _ => self.pick_ref(library::intrinsics(num)),
        };
        self.apply(function, argument)
    }

    /// Calls a function of numbers, with leaves after its first argument.
    pub(crate) fn apply(&self, function: &'static Function, first: Expr) -> Expr {
        let others = function
            .operands()
            .skip(1)
            .flatten()
            .map(|prim| self.leaf(prim.num()));
        function.of([first].into_iter().chain(others))
    }

    /// An expression that assigns in passing.
    fn with_effect(&self, num: Num, depth: u8) -> Expr {
        let place = self.place();
        match place.op {
            Op::Local(var) if var.ty == Ty::INT && self.flag() => Expr::new(
                Op::PostAdd(self.pick(&[1, -1, 2, 127, -129])),
                Num::Int,
                [place],
            ),
            _ if place.storage() == Some(place.ty) => {
                place.clone().assigned(self.expr(place.num(), depth))
            }
            _ => place,
        }
        .to(num)
    }

    fn unusual_expr(&self, num: Num, depth: u8) -> Expr {
        match self.below(3) {
            0 => self.expr(num, depth).before(self.effect()),
            1 => self
                .three_way(self.pick(&[Lcmp, Fcmpl, Fcmpg, Dcmpl, Dcmpg]), depth)
                .to(num),
            _ => {
                let arith = self.pick(Arith::of(num));
                let right = self.right_operand(num, arith, depth);
                Expr::new(Op::Swapped(arith), num, [right, self.expr(num, depth)])
            }
        }
    }

    /// A small assignment, to put between two instructions.
    pub(crate) fn effect(&self) -> Expr {
        let place = self.place();
        place.clone().assign(place + self.constant(Num::Int))
    }

    /// A condition of at most `depth` levels of operators below its comparisons.
    pub(crate) fn test(&self, depth: u8) -> Expr {
        let inner = depth.saturating_sub(1);
        match Condition::draw(self) {
            Condition::LowBits => (self.opaque(Num::Int) & self.pick(&[1, 2, 3, 4, 7]))
                .is(self.pick(&Relation::ALL[..2]), 0),
            Condition::And if depth > 0 => self.test(inner).and(self.test(inner)),
            Condition::Or if depth > 0 => self.test(inner).or(self.test(inner)),
            Condition::Not if depth > 0 => !self.test(inner),
            Condition::AfterWarmUp => self.late(),
            Condition::SplitCompare if self.has(Feature::Unusual) => {
                let outcome = self.three_way(self.pick(&[Lcmp, Fcmpl, Fcmpg, Dcmpl, Dcmpg]), inner);
                outcome.before(self.effect()).is(self.relation(), 0)
            }
            Condition::And
            | Condition::Or
            | Condition::Not
            | Condition::SplitCompare
            | Condition::Compare => {
                let num = self.num();
                let left = if self.flag() {
                    self.expr(num, depth)
                } else {
                    self.opaque(num)
                };
                left.is(self.relation(), self.leaf(num))
            }
        }
    }

    /// How often `t` has been called.
    pub(crate) fn calls(&self) -> Expr {
        self.named(Field::CALLS).into()
    }

    /// The test that the warm-up is over.
    pub(crate) fn late(&self) -> Expr {
        self.calls()
            .is(Relation::Gt, Expr::new(Op::WarmCalls, Num::Int, []))
    }

    /// 0 during the warm-up and then 1, with no branch: a compiler meets the change with no earlier guard to warn it.
    pub(crate) fn late_bit(&self) -> Expr {
        (Expr::new(Op::WarmCalls, Num::Int, []) - self.calls()).ushr(31)
    }

    /// A test that never holds during the warm-up, or only seldom.
    pub(crate) fn rarely(&self) -> Expr {
        let sometimes = || {
            (self.opaque(Num::Int) & self.pick(&[3, 1, 7, 15])).is(Relation::Eq, self.between(0, 1))
        };
        match self.below(4) {
            0 => self.late(),
            1 => self.late().and(sometimes()),
            2 => (self.opaque(Num::Int) & self.late_bit()).present(),
            _ => self
                .opaque(Num::Int)
                .is(Relation::Eq, self.pick(&[0, 5, -1, i32::MIN, i32::MAX])),
        }
    }

    /// A value near the least or the greatest of its type, and inwards of it by `distance`.
    pub(crate) fn near_edge(num: Num, is_high: bool, distance: impl Term) -> Expr {
        let (edge, arith) = if is_high {
            (Number::max(num), Arith::Sub)
        } else {
            (Number::min(num), Arith::Add)
        };
        let distance = distance.to(num);
        match distance.constant() {
            Some(it) if is_high => Number::whole(num, edge.bits() - it.bits()).into(),
            Some(it) => Number::whole(num, edge.bits() + it.bits()).into(),
            None => edge.arith(arith, distance),
        }
    }

    /// One statement with no loop, no handler and no jump out of it.
    pub(crate) fn simple(&self) {
        match self.below(8) {
            0 | 1 => self.observe(self.expr(self.num(), 2)),
            2 | 3 => {
                let place = self.place();
                let num = place.num();
                let arith = self.pick(Arith::of(place.num()));
                self.update(place, arith, self.right_operand(num, arith, 1));
            }
            4 => self.when(self.test(1), || self.eval(self.effect())),
            _ => {
                let place = self.place();
                let value = self.expr(place.num(), 2);
                self.set(place, value);
            }
        }
    }
}
