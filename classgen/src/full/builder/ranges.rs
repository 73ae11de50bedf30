//! Numbers whose range or bits a compiler can prove, and uses that show whether it proved too much.
//!
//! A wrong type does no harm until something is folded by it: a comparison, a mask, the zero check of
//! a division or the range check of an index.

use super::{Builder, named_choices};
use crate::full::idioms::rare_constant;
use crate::full::tree::library::{MAX, MIN};
use crate::full::tree::{Expr, Term};
use crate::number::{Num, Number};
use crate::sequences::Relation;

named_choices! {
    /// How a number comes to have a known range, or known bits.
    enum Bound out of 16 {
        0..=2 => Clamp,
        3 => OneSide,
        4 | 5 => Mask,
        6 => MaskAndSet,
        7 => MaskAndAdd,
        8 => Shift,
        9 => Remainder,
        10 => Narrow,
        11 => EitherConstant,
        12 | 13 => Constant,
        _ => Nothing,
    }
}

named_choices! {
    /// What depends on a number.
    enum Dependent out of 12 {
        0..=4 => Comparisons,
        5 => Mask,
        6 => Divisor,
        7 => Index,
        8 => Shift,
        _ => Hash,
    }
}

impl Builder {
    /// A number that comes from `source`, of whose type a compiler knows something.
    pub(crate) fn ranged(&self, source: Expr) -> Expr {
        let num = source.num();
        let constant = || rare_constant(self, num);
        match Bound::draw(self) {
            Bound::Clamp => {
                let mut ends = [constant(), constant()];
                ends.sort_by_key(|end| end.constant().map(Number::bits));
                let [low, high] = ends;
                MIN[num as usize].of([MAX[num as usize].of([source, low]), high])
            }
            Bound::OneSide => self.pick(&[&MIN, &MAX])[num as usize].of([source, constant()]),
            Bound::EitherConstant => source.is(self.relation(), 0).select(constant(), constant()),
            Bound::Constant => constant(),
            Bound::Narrow => source.cast(self.narrow()).to(num),
            Bound::Nothing => source,
            _ if !num.is_integral() => source,
            Bound::Mask => source & constant(),
            Bound::MaskAndSet => (source & constant()) | constant(),
            Bound::MaskAndAdd => (source & self.pick(&[1, 3, 15, 255, 65535])) + constant(),
            Bound::Shift => source.arith(
                self.pick(&crate::full::tree::Arith::SHIFTS),
                self.shift_count(),
            ),
            Bound::Remainder => source % self.pick(&[3, 7, 10, 256, -5, 1000, i32::MAX]),
        }
    }

    /// Observes something that depends on a number.
    pub(crate) fn depend_on(&self, value: Expr) {
        let num = value.num();
        match Dependent::draw(self) {
            Dependent::Comparisons => {
                let value = self.value(value);
                let outcomes = (0..self.between(1, 4)).map(|bit| {
                    let edge = if self.one_in(3) {
                        0.to(num)
                    } else {
                        rare_constant(self, num)
                    };
                    value.is(self.relation(), edge).select(1 << bit, 0)
                });
                let all = outcomes.reduce(|sum, outcome| sum + outcome);
                self.observe(all.expect("there is a comparison"));
                if self.flag() {
                    self.observe(value);
                }
            }
            Dependent::Hash => self.observe(value),
            _ if !num.is_integral() => self.observe(value),
            Dependent::Mask => self.observe(value & rare_constant(self, num)),
            Dependent::Shift => self.observe(value >> self.shift_count()),
            Dependent::Divisor => {
                let divisor = self.value(value);
                self.when(divisor.present(), || {
                    let dividend = self.leaf(num);
                    self.observe(if self.flag() {
                        dividend / divisor
                    } else {
                        dividend % divisor
                    });
                });
            }
            Dependent::Index => {
                let index = self.value(value.to(Num::Int));
                let array = self.shared_array(self.prim(), 0);
                let is_within = index
                    .is(Relation::Ge, 0)
                    .and(index.is(Relation::Lt, array.length()));
                self.either(
                    is_within,
                    || self.observe(array.at(index)),
                    || self.observe(index),
                );
            }
        }
    }
}
