//! What is provable about a tree: the range of each integer, the trips of each loop, and what
//! cannot throw.
//!
//! This is an interval analysis without a fixed point. Facts are recorded only for final variables,
//! at their declaration, so they hold wherever the variable is in scope. Any other variable may
//! have any value of its type, and so may an operation that could overflow. A loop's trips are
//! provable if its counter moves towards the limit by a constant stride and cannot wrap, if a short loop has constant
//! bounds, or if each trip starts by using the counter as an index.
//!
//! Termination rests on this analysis. A loop whose trips it cannot bound counts them at run time.

use super::tree::library::{GET_CLASS, GET_NAME, HASH_CODE, MAX, MIN};
use super::tree::{Arith, Expr, Form, Header, Layout, MethodId, Op, Part, Stmt, Ty, Var, VarId};
use crate::number::{Num, Prim};
use crate::sequences::Relation;

/// The integers from `low` to `high`. They are wide enough that arithmetic on them never overflows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub(crate) low: i128,
    pub(crate) high: i128,
}

impl Interval {
    fn new(low: impl Into<i128>, high: impl Into<i128>) -> Self {
        Self {
            low: low.into(),
            high: high.into(),
        }
    }

    fn of(ty: Ty) -> Self {
        match ty {
            Ty::Prim(Prim::Boolean) => Self::new(0, 1),
            Ty::Prim(Prim::Byte) => Self::new(i8::MIN, i8::MAX),
            Ty::Prim(Prim::Char) => Self::new(0, u16::MAX),
            Ty::Prim(Prim::Short) => Self::new(i16::MIN, i16::MAX),
            Ty::Prim(Prim::Int) => Self::new(i32::MIN, i32::MAX),
            _ => Self::new(i64::MIN, i64::MAX),
        }
    }

    pub(crate) fn is_within(self, low: impl Into<i128>, high: impl Into<i128>) -> bool {
        low.into() <= self.low && self.high <= high.into()
    }

    /// Itself if a `ty` holds it, and otherwise whatever wrapping gives.
    fn wrapped(self, ty: Ty) -> Self {
        let all = Self::of(ty);
        if self.is_within(all.low, all.high) {
            self
        } else {
            all
        }
    }

    fn negated(self) -> Self {
        Self::new(-self.high, -self.low)
    }

    fn arith(self, arith: Arith, right: Self, num: Num) -> Option<Self> {
        let exact = (right.low == right.high).then_some(right.low);
        let bits = if num == Num::Int { 32 } else { 64 };
        let count = exact.map(|count| count & (bits - 1));
        Some(match arith {
            Arith::Add => Self::new(self.low + right.low, self.high + right.high),
            Arith::Sub => Self::new(self.low - right.high, self.high - right.low),
            Arith::Mul => {
                let ends = [self.low * exact?, self.high * exact?];
                Self::new(ends[0].min(ends[1]), ends[0].max(ends[1]))
            }
            Arith::Rem if right.low > 0 => Self::new(
                if self.low < 0 { 1 - right.high } else { 0 },
                right.high - 1,
            ),
            Arith::And => Self::new(
                0,
                [self, right]
                    .iter()
                    .filter(|it| it.low >= 0)
                    .map(|it| it.high)
                    .min()?,
            ),
            Arith::Ushr if self.low < 0 => Self::new(0, ((1i128 << bits) - 1) >> count?),
            Arith::Shr | Arith::Ushr => Self::new(self.low >> count?, self.high >> count?),
            _ => return None,
        })
    }
}

/// What is known of a final variable.
#[derive(Clone, Copy)]
enum Fact {
    Nothing,
    Range(Interval),
    /// Not null, and if it is an array then of the greatest length.
    Whole,
}

/// The facts of one program. They hold wherever their variable is in scope.
#[derive(Clone)]
pub(crate) struct Facts {
    vars: Vec<Fact>,
    max_len: i32,
    /// The static methods that never throw.
    total: Vec<MethodId>,
}

impl Facts {
    pub(crate) fn new(max_len: i32) -> Self {
        Self {
            vars: Vec::new(),
            max_len,
            total: Vec::new(),
        }
    }

    /// Takes note of a variable's first value.
    pub(crate) fn declare(&mut self, var: Var, value: &Expr) {
        let fact = match var.ty.num() {
            Some(_) => Fact::Range(self.range(value)),
            None if self.is_whole(value) => Fact::Whole,
            None => Fact::Nothing,
        };
        self.record(var, fact);
    }

    /// Records that a variable is not null although no expression shows it, as for a caught
    /// exception.
    pub(crate) fn declare_whole(&mut self, var: Var) {
        self.record(var, Fact::Whole);
    }

    /// Takes note of a loop's counter, and gives the most trips that the loop can make, if that is provable.
    pub(crate) fn declare_counter(&mut self, counter: Var, header: &Header) -> Option<i128> {
        let span = self.span(header).or_else(|| simulated(header));
        self.record(
            counter,
            span.map_or(Fact::Nothing, |(_, range)| Fact::Range(range)),
        );
        span.map(|(trips, _)| trips)
    }

    /// The most trips of a loop whose first statement always uses the counter as an index, so that it ends by throwing.
    pub(crate) fn trips_until_fault(
        &self,
        counter: VarId,
        header: &Header,
        body: &[Stmt],
    ) -> Option<i32> {
        fn indexes(expr: &Expr, counter: VarId) -> bool {
            match (expr.op, &expr.operands[..]) {
                (
                    Op::Element,
                    [
                        _,
                        Expr {
                            op: Op::Local(index),
                            ..
                        },
                    ],
                ) if index.id == counter => true,
                (Op::Select | Op::And | Op::Or | Op::Recurse | Op::Repeat(_), _) => false,
                (_, operands) => operands.iter().any(|it| indexes(it, counter)),
            }
        }
        let (Stmt::Let(_, first) | Stmt::Eval(first) | Stmt::Observe(first)) = body.first()? else {
            return None;
        };
        let (arith, amount) = header.step;
        let moves = arith == Arith::Add
            && amount.num == Num::Int
            && amount.bits() != 0
            && header.wrap.is_none();
        (moves && indexes(first, counter)).then_some(self.max_len + 1)
    }

    pub(crate) fn declare_total(&mut self, method: MethodId) {
        self.total.push(method);
    }

    /// The values that an int or a long can have.
    pub(crate) fn range(&self, expr: &Expr) -> Interval {
        let is_integral = |expr: &Expr| expr.ty.num().is_some_and(Num::is_integral);
        let operand = |index: usize| self.range(&expr.operands[index]);
        let both = |first, combine: fn(i128, i128) -> i128, second: fn(i128, i128) -> i128| {
            let left = operand(first);
            let right = operand(first + 1);
            Some(Interval::new(
                combine(left.low, right.low),
                second(left.high, right.high),
            ))
        };
        let range = match expr.op {
            _ if !is_integral(expr) => None,
            Op::Const(number) => Some(Interval::new(number.bits(), number.bits())),
            Op::Local(var) => match self.fact(var) {
                Fact::Range(range) => Some(range),
                _ => None,
            },
            Op::Field(_) | Op::Element => expr.storage().map(Interval::of),
            Op::Length => Some(Interval::new(0, self.max_len)),
            Op::AtMost(_) | Op::Then => Some(operand(0)),
            Op::Arith(arith) => operand(0).arith(arith, operand(1), expr.num()),
            Op::Negate => Some(operand(0).negated()),
            Op::Cast(prim) if is_integral(&expr.operands[0]) => {
                Some(operand(0).wrapped(Ty::Prim(prim)))
            }
            Op::Select => both(1, i128::min, i128::max),
            Op::Library(function) if MIN.contains(function) => both(0, i128::min, i128::min),
            Op::Library(function) if MAX.contains(function) => both(0, i128::max, i128::max),
            _ => None,
        };
        range.map_or(Interval::of(expr.ty), |range| range.wrapped(expr.ty))
    }

    /// Whether an exception may leave a statement. When in doubt, it may.
    pub(crate) fn may_throw(&self, stmt: &Stmt) -> bool {
        let mut throws = match stmt {
            Stmt::Throw(_) => true,
            Stmt::Synchronized(lock, _) => !self.is_whole(lock),
            Stmt::Try(_, handlers) if handlers.iter().any(|(var, _)| var.ty.catches_all()) => {
                return handlers
                    .iter()
                    .flat_map(|(_, handler)| handler)
                    .any(|stmt| self.may_throw(stmt));
            }
            _ => false,
        };
        stmt.parts(|part| match part {
            _ if throws => {}
            Part::Expr(expr) => expr.walk(&mut |expr| throws = throws || self.faults(expr)),
            Part::Block(block) => throws = block.iter().any(|stmt| self.may_throw(stmt)),
        });
        throws
    }

    /// Whether the operation itself, apart from its operands, may throw.
    fn faults(&self, expr: &Expr) -> bool {
        let operands = &expr.operands;
        match expr.op {
            Op::Arith(arith) | Op::Update(arith) => {
                arith.divides() && self.may_be_zero(&operands[1])
            }
            Op::Swapped(arith) => arith.divides() && self.may_be_zero(&operands[0]),
            Op::Field(field) if field.is_static() => false,
            Op::Field(_) | Op::Length | Op::CloneArray => !self.is_whole(&operands[0]),
            Op::Element => {
                !self.is_whole(&operands[0])
                    || !self.range(&operands[1]).is_within(0, self.max_len - 1)
            }
            Op::NewArray(_) => operands.iter().any(|length| self.range(length).low < 0),
            Op::Call(method) => !self.total.contains(&method),
            Op::Library(function) if [&GET_CLASS, &GET_NAME, &HASH_CODE].contains(&function) => {
                !self.is_whole(&operands[0])
            }
            Op::Library(function) => function.form != Form::Total,
            Op::Entry(entry) => entry.may_throw(),
            Op::New(class) => class.is_declared(),
            Op::CheckCast(_)
            | Op::Dispatch(_)
            | Op::Super(_)
            | Op::CloneObject(_)
            | Op::NewValueArray(..) => true,
            _ => false,
        }
    }

    fn may_be_zero(&self, divisor: &Expr) -> bool {
        let range = self.range(divisor);
        match divisor.op {
            _ if !divisor.num().is_integral() => false,
            Op::Arith(Arith::Or) => divisor
                .operands
                .iter()
                .all(|operand| self.may_be_zero(operand)),
            _ => range.low <= 0 && 0 <= range.high,
        }
    }

    /// Whether a reference is *whole*: provably not null, and if it is an array of numbers, as long
    /// as the shared arrays.
    pub(crate) fn is_whole(&self, expr: &Expr) -> bool {
        match expr.op {
            Op::Local(var) => matches!(self.fact(var), Fact::Whole),
            Op::Field(field) => field.is_shared_array(),
            Op::New(_) => true,
            Op::Library(function) => [&GET_CLASS, &GET_NAME].contains(&function),
            Op::NewArray(Ty::Array(_)) => self
                .range(&expr.operands[0])
                .is_within(self.max_len, self.max_len),
            Op::CloneArray => self.is_whole(&expr.operands[0]),
            Op::Select => expr.operands[1..]
                .iter()
                .all(|operand| self.is_whole(operand)),
            _ => false,
        }
    }

    /// The most trips of a loop and the range of its counter in the body, if the counter moves to the limit unwrapped.
    fn span(&self, header: &Header) -> Option<(i128, Interval)> {
        let (Arith::Add, amount) = header.step else {
            return None;
        };
        if !amount.num.is_integral() || amount.bits() == 0 {
            return None;
        }
        // A loop that counts down is the mirror image of one that counts up.
        let rises = amount.bits() > 0;
        let mirrored = |range: Interval| if rises { range } else { range.negated() };
        let start = mirrored(self.range(&header.start));
        let limit = mirrored(self.range(&header.limit));
        let stride = i128::from(amount.bits()).abs();
        if header.is_unsigned && !(rises && start.low >= 0 && limit.low >= 0) {
            return None;
        }
        let last = match (header.relation, rises) {
            (Relation::Lt, true) | (Relation::Gt, false) => limit.high - 1,
            (Relation::Le, true) | (Relation::Ge, false) => limit.high,
            (Relation::Ne, _)
                if stride == 1 && limit.low == limit.high && start.high < limit.low =>
            {
                limit.high - 1
            }
            _ => return None,
        };
        let last = last.max(if header.layout == Layout::DoWhile {
            start.high
        } else {
            start.low
        });
        let room = header
            .wrap
            .map(|it| Interval::new(it.range().0, it.range().1));
        let room = mirrored(room.unwrap_or(Interval::of(header.start.ty)));
        let wraps = last + stride > room.high || start.low + stride < room.low;
        (!wraps).then(|| {
            (
                (last - start.low) / stride + 1,
                mirrored(Interval::new(start.low, last)),
            )
        })
    }

    fn fact(&self, var: Var) -> Fact {
        self.vars
            .get(var.id.index())
            .copied()
            .unwrap_or(Fact::Nothing)
    }

    fn record(&mut self, var: Var, fact: Fact) {
        if var.is_final {
            self.vars
                .resize(self.vars.len().max(var.id.index() + 1), Fact::Nothing);
            self.vars[var.id.index()] = fact;
        }
    }
}

/// The trips and the range of a wrapping counter between constants, by running the loop.
fn simulated(header: &Header) -> Option<(i128, Interval)> {
    const MOST_TRIPS: i128 = 1200;
    let (low, high) = header
        .wrap
        .filter(|_| header.step.0 == Arith::Add && !header.is_unsigned)?
        .range();
    let [start, limit] =
        [&header.start, &header.limit].map(|it| it.constant().map(|it| i128::from(it.bits())));
    let (start, limit, low, high) = (start?, limit?, i128::from(low), i128::from(high));
    let mut counter = start;
    for trips in 0..MOST_TRIPS {
        let goes_on = match header.relation {
            _ if trips == 0 && header.layout == Layout::DoWhile => true,
            Relation::Eq => counter == limit,
            Relation::Ne => counter != limit,
            Relation::Lt => counter < limit,
            Relation::Le => counter <= limit,
            Relation::Gt => counter > limit,
            Relation::Ge => counter >= limit,
        };
        if !goes_on {
            return Some((trips.max(1), Interval::new(low.min(start), high.max(start))));
        }
        counter =
            (counter + i128::from(header.step.1.bits()) - low).rem_euclid(high - low + 1) + low;
    }
    None
}
