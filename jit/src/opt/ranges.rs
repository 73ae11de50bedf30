//! Range analysis for integers.
//!
//! This is an analysis for [`facts::apply`]. It knows three things at each point:
//!
//! - A signed interval for each value, computed from its operation and the intervals of its
//!   arguments.
//! - Narrower intervals, for the values that dominating tests have compared.
//! - For two values that have been compared, which of less, equal and greater are still possible.
//!   This decides `i < a.length` when the intervals say nothing.
//!
//! ```text
//! for (i = 0; i < a.length; i++)        for (i = 0; i < a.length; i++)
//!     check i below a.length      =>
//!     use a[i], i % 8                       use a[i], i & 7
//! ```
//!
//! It decides comparisons, replaces a value whose interval is one number, and drops a narrowing
//! cast of a value that fits already. It also turns a division or remainder by a power of two into
//! a shift or a mask, if the dividend is not negative.
//!
//! There is one walk and no fixed point. A value that comes over a back edge has not been seen yet,
//! and so has the whole range of its type. The exception is the index of a [`Counted`] loop, which
//! runs from its first value to at most one step past the limit.
//!
//! The main danger is overflow. If an operation may wrap, or a loop's last step may, the result
//! gets the whole range of its type. The other is mixing orders: signed and unsigned outcomes are
//! kept apart, and one says something of the other only for values that are not negative.

use super::facts::{self, Facts};
use super::scoped::{ByValue, Scoped};
use crate::Pass;
use crate::ir::{Binary, Condition, Counted, Graph, Op, Type, Unary, ValueId};
use crate::linker::Storage;
use crate::pass_context::PassContext;
use crate::planted;
use rustc_hash::FxHashMap;

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    let counted = g
        .loops()
        .iter()
        .filter_map(|it| it.counted(g))
        .map(|it| (it.index, it))
        .collect();
    let mut ranges = Ranges {
        defined: vec![None; g.nodes.len()],
        narrowed: ByValue::new(),
        orders: Scoped::with_capacity(g.nodes.len() / 8),
        counted,
    };
    facts::apply(g, cx, Pass::Ranges, &mut ranges);
}

/// Both ends are included. It is empty only in code that never runs.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Range {
    low: i64,
    high: i64,
}

impl Range {
    fn of(ty: Type) -> Self {
        Self::stored(if ty == Type::Int {
            Storage::Int
        } else {
            Storage::Long
        })
    }

    fn stored(storage: Storage) -> Self {
        let high = i64::MAX >> (64 - 8 * storage.size());
        match storage {
            Storage::Boolean => Self { low: 0, high: 1 },
            Storage::Char => Self {
                low: 0,
                high: u16::MAX.into(),
            },
            _ => Self { low: !high, high },
        }
    }

    fn within(self, outer: Self) -> bool {
        outer.low <= self.low && self.high <= outer.high
    }

    fn union(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    /// For an operation whose extremes are at the corners. `None` if it may overflow.
    fn corners(self, other: Self, ty: Type, op: fn(i64, i64) -> Option<i64>) -> Option<Self> {
        let ends = [
            op(self.low, other.low)?,
            op(self.low, other.high)?,
            op(self.high, other.low)?,
            op(self.high, other.high)?,
        ];
        Some(Self {
            low: ends.into_iter().min()?,
            high: ends.into_iter().max()?,
        })
        .filter(|it| it.within(Self::of(ty)))
    }

    /// The outcomes that a signed comparison of a value in this range with one in `other` can have.
    fn outcomes(self, other: Self) -> u8 {
        let mut outcomes = 0;
        if self.low < other.high {
            outcomes |= Condition::LESS;
        }
        if self.low <= other.high && other.low <= self.high {
            outcomes |= Condition::EQUAL;
        }
        if self.high > other.low {
            outcomes |= Condition::GREATER;
        }
        outcomes
    }

    /// The part of it that can compare to a value of `other` with one of these outcomes.
    fn given(mut self, outcomes: u8, other: Self) -> Self {
        let gap = i64::from(outcomes & Condition::EQUAL == 0);
        if outcomes & Condition::GREATER == 0 {
            self.high = self.high.min(other.high.saturating_sub(gap));
        }
        if outcomes & Condition::LESS == 0 {
            self.low = self.low.max(other.low.saturating_add(gap));
        }
        // A value that differs from a constant loses that constant if it is at one of its ends.
        if other.low == other.high && self.low < self.high {
            self.low += gap * i64::from(self.low == other.low);
            self.high -= gap * i64::from(self.high == other.low);
        }
        self
    }
}

struct Ranges {
    /// By value: the range that follows from its definition.
    defined: Vec<Option<Range>>,
    /// The ranges that dominating tests have narrowed.
    narrowed: ByValue<Range>,
    /// By left side, right side and whether it is unsigned: the outcomes that a comparison can
    /// still have.
    orders: Scoped<(ValueId, ValueId, bool), u8>,
    /// The counted loops, by their index.
    counted: FxHashMap<ValueId, Counted>,
}

impl Ranges {
    fn of(&mut self, g: &Graph, value: ValueId) -> Range {
        if let Some(constant) = g.integer(value) {
            return Range {
                low: constant,
                high: constant,
            };
        }
        let defined = self.defined.get(value.index()).copied().flatten();
        self.narrowed
            .get(g, value)
            .or(defined)
            .unwrap_or(Range::of(g[value].ty))
    }

    fn of_arg(&mut self, g: &Graph, node: ValueId, index: usize) -> Range {
        self.of(g, g.arg(node, index))
    }

    /// The outcomes that earlier tests leave for a comparison of two values.
    fn order(&mut self, g: &Graph, left: ValueId, right: ValueId, unsigned: bool) -> u8 {
        self.orders
            .get(g, &(left, right, unsigned))
            .unwrap_or(Condition::ANY_OUTCOME)
    }

    /// The range of a node, from those of its arguments. `None` if nothing is known.
    fn define(&mut self, g: &Graph, node: ValueId) -> Option<Range> {
        let from_zero = |high: i64| Some(Range { low: 0, high });
        if planted!(g.plant, RangesAbsNeverNegative) && g[node].op == Op::Unary(Unary::Abs) {
            return from_zero(Range::of(g[node].ty).high);
        }
        if planted!(g.plant, RangesSumNeverWraps) && g[node].op == Op::Binary(Binary::Add) {
            let (left, right) = (self.of_arg(g, node, 0), self.of_arg(g, node, 1));
            return binary(Binary::Add, Type::Long, left, right);
        }
        match g[node].op {
            Op::Compare(_) | Op::Instance { .. } | Op::Storable => from_zero(1),
            Op::Order(_) => Some(Range { low: -1, high: 1 }),
            Op::Length => from_zero(i32::MAX.into()),
            Op::Load(cell) => Some(Range::stored(cell.storage())),
            Op::Unary(Unary::Narrow(storage)) => Some(Range::stored(storage)),
            Op::Unary(Unary::BitCount | Unary::LeadingZeros | Unary::TrailingZeros) => {
                from_zero(g[g.arg(node, 0)].ty.bits().into())
            }
            Op::Unary(Unary::Convert) if g[g.arg(node, 0)].ty.is_integer() => {
                Some(self.of_arg(g, node, 0)).filter(|it| it.within(Range::of(g[node].ty)))
            }
            Op::Unary(op @ (Unary::Neg | Unary::Abs)) => {
                let range = self.of_arg(g, node, 0);
                let negated =
                    Range { low: 0, high: 0 }.corners(range, g[node].ty, i64::checked_sub)?;
                if op == Unary::Neg {
                    Some(negated)
                } else {
                    from_zero(range.high.max(negated.high))
                }
            }
            Op::Binary(op) => binary(
                op,
                g[node].ty,
                self.of_arg(g, node, 0),
                self.of_arg(g, node, 1),
            ),
            Op::Select => Some(self.of_arg(g, node, 1).union(self.of_arg(g, node, 2))),
            Op::Param => self.induction(g, node).or_else(|| {
                g.incoming(node)
                    .map(|it| self.of(g, it))
                    .reduce(Range::union)
            }),
            _ => None,
        }
    }

    /// The range of a counted loop's index: from its first value to one step past the last that
    /// passes the test. `None` if that step may overflow.
    fn induction(&mut self, g: &Graph, param: ValueId) -> Option<Range> {
        let counted = self.counted.get(&param)?;
        let (first, limit) = (g.resolve(counted.first), g.resolve(counted.limit));
        let step = counted.step;
        let slack = counted.slack();
        let first = self.of(g, first);
        let limit = self.of(g, limit);
        let range = match step > 0 {
            true => Range {
                low: first.low,
                high: first.high.max(limit.high + slack + step),
            },
            false => Range {
                low: first.low.min(limit.low + slack + step),
                high: first.high,
            },
        };
        if planted!(g.plant, InductionNeverWraps) {
            return Some(range);
        }
        range.within(Range::of(Type::Int)).then_some(range)
    }

    /// Records that `left condition right` holds from the cursor on, for both orders of the
    /// operands.
    fn remember(&mut self, g: &Graph, condition: Condition, left: ValueId, right: ValueId) {
        for (condition, left, right) in
            [(condition, left, right), (condition.swapped(), right, left)]
        {
            let key = (left, right, condition.is_unsigned());
            let left_over = |earlier: Option<u8>| {
                earlier.unwrap_or(Condition::ANY_OUTCOME) & condition.outcomes()
            };
            let earlier = self
                .orders
                .update(g, key, |earlier| Some(left_over(earlier)));
            let outcomes = left_over(earlier);
            if !condition.is_unsigned() && g.bits(left).is_none() {
                let narrowed = self.of(g, left).given(outcomes, self.of(g, right));
                self.narrowed.insert(g, left, narrowed);
            }
        }
    }
}

fn binary(op: Binary, ty: Type, left: Range, right: Range) -> Option<Range> {
    let from_zero = |high: i64| Some(Range { low: 0, high });
    let count = (right.low == right.high).then_some(right.low & i64::from(ty.bits() - 1));
    match op {
        Binary::Add => left.corners(right, ty, i64::checked_add),
        Binary::Sub => left.corners(right, ty, i64::checked_sub),
        Binary::Mul => left.corners(right, ty, i64::checked_mul),
        Binary::Div if right.low > 0 || right.high < 0 => left.corners(right, ty, i64::checked_div),
        Binary::Min => left.corners(right, ty, |a, b| Some(a.min(b))),
        Binary::Max => left.corners(right, ty, |a, b| Some(a.max(b))),
        Binary::Rem => {
            let most = right
                .low
                .unsigned_abs()
                .max(right.high.unsigned_abs())
                .checked_sub(1)? as i64;
            Some(Range {
                low: left.low.clamp(-most, 0),
                high: left.high.clamp(0, most),
            })
        }
        Binary::And => from_zero(
            [left, right]
                .iter()
                .filter(|it| it.low >= 0)
                .map(|it| it.high)
                .min()?,
        ),
        Binary::Or | Binary::Xor if left.low >= 0 && right.low >= 0 => {
            from_zero((u64::MAX >> ((left.high | right.high).max(1).leading_zeros())) as i64)
        }
        Binary::Shl => {
            let factor = 1i64
                .checked_shl(count? as u32)
                .filter(|&factor| factor > 0)?;
            left.corners(
                Range {
                    low: factor,
                    high: factor,
                },
                ty,
                i64::checked_mul,
            )
        }
        Binary::Ushr if left.low < 0 => {
            from_zero(Range::of(ty).high >> (count.filter(|&count| count > 0)? - 1))
        }
        Binary::Shr | Binary::Ushr => Some(match count {
            Some(count) => Range {
                low: left.low >> count,
                high: left.high >> count,
            },
            None => Range {
                low: left.low.min(0),
                high: left.high.max(0),
            },
        }),
        _ => None,
    }
}

impl Facts for Ranges {
    fn assume(&mut self, g: &Graph, condition: ValueId, truth: bool) {
        let Some((test, left, right)) = g
            .comparison(condition, truth)
            .filter(|it| g[it.1].ty.is_integer())
        else {
            return;
        };
        self.remember(g, test, left, right);
        // If `small` is below `large` as unsigned numbers and `large >= 0`, then `0 <= small`, and
        // the signed test holds too.
        let (test, small, large) = match test {
            Condition::Below | Condition::BelowEq => (test, left, right),
            Condition::Above | Condition::AboveEq => (test.swapped(), right, left),
            _ => return,
        };
        if self.of(g, large).low >= 0 {
            let range = self.of(g, small);
            self.narrowed.insert(
                g,
                small,
                Range {
                    low: range.low.max(0),
                    ..range
                },
            );
            self.remember(g, Condition::with(test.outcomes(), false), small, large);
        }
    }

    fn decide(&mut self, g: &Graph, _: &mut PassContext<'_>, condition: ValueId) -> Option<bool> {
        let (test, left, right) = g
            .comparison(condition, true)
            .filter(|it| g[it.1].ty.is_integer())?;
        let (a, b) = (self.of(g, left), self.of(g, right));
        let mut outcomes = a.outcomes(b) & self.order(g, left, right, false);
        if test.is_unsigned() {
            // The signed and the unsigned order agree only on values that are not negative.
            let mut orders_agree = a.low >= 0 && b.low >= 0;
            if planted!(g.plant, RangesUnsignedAsSigned) {
                orders_agree = b.low >= 0;
            }
            if !orders_agree {
                outcomes = Condition::ANY_OUTCOME;
            }
            outcomes &= self.order(g, left, right, true);
        }
        let may_hold = outcomes & test.outcomes() != 0;
        let may_fail = outcomes & !test.outcomes() != 0;
        (may_hold != may_fail).then_some(may_hold)
    }

    fn visit(&mut self, g: &mut Graph, cx: &mut PassContext<'_>, node: ValueId) -> Option<ValueId> {
        let op = g[node].op;
        let ty = g[node].ty;
        if !ty.is_integer() {
            return None;
        }
        let range = self.define(g, node).filter(|range| range.low <= range.high);
        self.defined[node.index()] = range;
        match op {
            Op::Binary(op @ (Binary::Div | Binary::Rem)) => {
                // A shift or a mask rounds down, which is right unless the dividend is negative.
                let dividend = g.arg(node, 0);
                let divisor = g
                    .integer(g.arg(node, 1))
                    .filter(|&divisor| divisor > 1 && divisor.count_ones() == 1)?;
                if self.of(g, dividend).low < 0 {
                    return None;
                }
                Some(match op {
                    Binary::Div => g.binary_with(Binary::Shr, dividend, divisor.ilog2().into()),
                    _ => g.binary_with(Binary::And, dividend, divisor - 1),
                })
            }
            Op::Param => None,
            Op::Compare(_) => self.decide(g, cx, node).map(|truth| g.int(truth.into())),
            Op::Unary(Unary::Narrow(storage)) => self
                .of_arg(g, node, 0)
                .within(Range::stored(storage))
                .then(|| g.arg(node, 0)),
            _ => range
                .filter(|range| range.low == range.high)
                .map(|range| g.constant(ty, range.low as u64)),
        }
    }
}
