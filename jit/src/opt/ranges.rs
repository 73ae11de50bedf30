//! Range analysis. Each integer has an interval from its definition, which the tests that it passes narrow; and for two
//! values that have been compared, the outcomes that are left are remembered.

use super::facts::{self, Facts};
use super::scoped::{ByValue, Scoped};
use crate::Pass;
use crate::pass_context::PassContext;
use crate::ir::{Binary, Condition, Counted, Graph, Op, Type, Unary, ValueId};
use crate::linker::Storage;
use crate::planted;
use rustc_hash::FxHashMap;

pub(super) fn run(g: &mut Graph, cx: &mut PassContext<'_>) {
    let counted = g
        .loops()
        .iter()
        .filter_map(|it| it.counted(g))
        .map(|it| (it.index, it))
        .collect();
    let (defined, orders) = (
        vec![None; g.nodes.len()],
        Scoped::with_capacity(g.nodes.len() / 8),
    );
    let mut ranges = Ranges {
        defined,
        narrowed: ByValue::new(),
        orders,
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

    /// The part of it that can compare to a value of `other` with one of these outcomes.
    fn given(mut self, outcomes: u8, other: Self) -> Self {
        let gap = i64::from(outcomes & Condition::EQUAL == 0);
        if outcomes & Condition::GREATER == 0 {
            self.high = self.high.min(other.high.saturating_sub(gap));
        }
        if outcomes & Condition::LESS == 0 {
            self.low = self.low.max(other.low.saturating_add(gap));
        }
        if other.low == other.high && self.low < self.high {
            self.low += gap * i64::from(self.low == other.low);
            self.high -= gap * i64::from(self.high == other.low);
        }
        self
    }
}

struct Ranges {
    /// By value.
    defined: Vec<Option<Range>>,
    narrowed: ByValue<Range>,
    /// The outcomes that are left for a signed or an unsigned comparison.
    orders: Scoped<(ValueId, ValueId, bool), u8>,
    /// By index.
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

    fn define(&mut self, g: &Graph, node: ValueId) -> Option<Range> {
        let from_zero = |high: i64| Some(Range { low: 0, high });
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
            Op::Unary(Unary::Abs) if planted!(g.plant, RangesAbsNeverNegative) => {
                from_zero(Range::of(g[node].ty).high)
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
            Op::Binary(op @ Binary::Add) if planted!(g.plant, RangesSumNeverWraps) => binary(
                op,
                Type::Long,
                self.of_arg(g, node, 0),
                self.of_arg(g, node, 1),
            ),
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

    /// An index that cannot overflow never gets behind its first value.
    fn induction(&mut self, g: &Graph, param: ValueId) -> Option<Range> {
        let counted = self.counted.get(&param)?;
        let (first, limit, step, slack) = (
            g.resolve(counted.first),
            g.resolve(counted.limit),
            counted.step,
            counted.slack(),
        );
        let (first, limit) = (self.of(g, first), self.of(g, limit));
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
        Some(range)
            .filter(|it| it.within(Range::of(Type::Int)) || planted!(g.plant, InductionNeverWraps))
    }

    fn remember(&mut self, g: &Graph, condition: Condition, left: ValueId, right: ValueId) {
        for (condition, left, right) in
            [(condition, left, right), (condition.swapped(), right, left)]
        {
            let key = (left, right, condition.is_unsigned());
            let left_over = |earlier: Option<u8>| earlier.unwrap_or(7) & condition.outcomes();
            let outcomes = left_over(
                self.orders
                    .update(g, key, |earlier| Some(left_over(earlier))),
            );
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
        // What is unsigned-below a value that is not negative is not negative either, and so is also less.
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
        let possible = [
            a.low < b.high,
            a.low <= b.high && b.low <= a.high,
            a.high > b.low,
        ];
        let by_range = possible
            .into_iter()
            .rev()
            .fold(0, |outcomes, possible| outcomes << 1 | u8::from(possible));
        let mut outcomes = by_range & self.orders.get(g, &(left, right, false)).unwrap_or(7);
        if test.is_unsigned() {
            outcomes = if (a.low >= 0 || planted!(g.plant, RangesUnsignedAsSigned)) && b.low >= 0 {
                outcomes
            } else {
                7
            } & self.orders.get(g, &(left, right, true)).unwrap_or(7);
        }
        let (may_hold, may_fail) = (
            outcomes & test.outcomes() != 0,
            outcomes & !test.outcomes() != 0,
        );
        (may_hold != may_fail).then_some(may_hold)
    }

    fn visit(&mut self, g: &mut Graph, cx: &mut PassContext<'_>, node: ValueId) -> Option<ValueId> {
        let (op, ty) = (g[node].op, g[node].ty);
        if !ty.is_integer() {
            return None;
        }
        let range = self.define(g, node).filter(|range| range.low <= range.high);
        self.defined[node.index()] = range;
        let Op::Binary(op @ (Binary::Div | Binary::Rem)) = op else {
            return match op {
                Op::Param => None,
                Op::Compare(_) => self.decide(g, cx, node).map(|truth| g.int(truth.into())),
                Op::Unary(Unary::Narrow(storage)) => self
                    .of_arg(g, node, 0)
                    .within(Range::stored(storage))
                    .then(|| g.arg(node, 0)),
                _ => range
                    .filter(|range| range.low == range.high)
                    .map(|range| g.constant(ty, range.low as u64)),
            };
        };
        // Only a negative dividend needs rounding.
        let divisor = g
            .integer(g.arg(node, 1))
            .filter(|&divisor| divisor > 1 && divisor.count_ones() == 1)?;
        (self.of_arg(g, node, 0).low >= 0).then(|| match op {
            Binary::Div => g.binary_with(Binary::Shr, g.arg(node, 0), divisor.ilog2().into()),
            _ => g.binary_with(Binary::And, g.arg(node, 0), divisor - 1),
        })
    }
}
