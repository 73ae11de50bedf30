//! Loops that a compiler wants to vectorize: lane-wise operations, dependences between trips, and reductions.

use crate::full::builder::{Builder, named_choices};
use crate::full::tree::library::{self, ABS, MAX, MIN};
use crate::full::tree::{Arith, Expr, Header, Role, Term, Var};
use crate::number::{Num, Number, Prim};
use crate::sequences::Relation;

/// `out[i] = (T) op(in[i])`, for every element type against every shift and bit intrinsic.
pub(super) fn narrow_lanes(b: &Builder) {
    b.times(1, 3, || lane_loop(b));
}

fn lane_loop(b: &Builder) {
    let from = b.pick(&[
        Prim::Byte,
        Prim::Short,
        Prim::Char,
        Prim::Int,
        Prim::Long,
        Prim::Int,
        b.prim(),
    ]);
    let to = if b.one_in(8) { b.prim() } else { from };
    // One operation that a vector unit lacks keeps the whole loop scalar.
    let step = if b.one_in(3) { lane } else { common_lane };
    let input = b.array(from, 0);
    let output = b.array(to, u8::from(!b.one_in(5)));
    let other = b.flag().then(|| b.any_array(from));
    let invariant = b.value(b.opaque(from.num()));
    b.plain_sweep(&input, [0, 0], 1, |i| {
        let operand = || match &other {
            Some(other) => other.at(i),
            None if b.flag() => invariant.into(),
            None => b.constant(from.num()),
        };
        let value =
            (0..b.pick(&[1, 1, 2, 1, 2, 3])).fold(input.at(i), |value, _| step(b, value, &operand));
        b.set(output.at(i), value);
    });
}

named_choices! {
    /// An operation that every vector unit has.
    enum CommonLane out of 10 {
        0..=2 => Shift,
        3 => Narrow,
        4 => SubtractFromOperand,
        5 => OperandFirst,
        8 | 9 => UseTwice,
        _ => Combine,
    }
}

/// One operation that every vector unit has, for some types at least.
fn common_lane(b: &Builder, value: Expr, operand: &dyn Fn() -> Expr) -> Expr {
    let num = value.num();
    match (CommonLane::draw(b), num.is_integral()) {
        (CommonLane::Shift, true) => {
            let count = if b.flag() {
                b.shift_count()
            } else {
                b.between(1, 31)
            };
            value.arith(
                b.pick(&[Arith::Shl, Arith::Ushr, Arith::Shl, Arith::Shr]),
                count,
            )
        }
        (CommonLane::Narrow, true) => value.cast(b.narrow()).to(num),
        (CommonLane::SubtractFromOperand, _) => operand().to(num) - value,
        (CommonLane::OperandFirst, _) => operand().to(num).arith(b.combiner(num), value),
        // The value outlives its first use, so a two-address instruction cannot take its register.
        (CommonLane::UseTwice, _) => value
            .clone()
            .arith(b.combiner(num), operand())
            .arith(b.combiner(num), value),
        _ => value.arith(b.combiner(num), operand()),
    }
}

named_choices! {
    /// An operation that some vector units have. One that is not defined for the type becomes
    /// `Combine`.
    enum Lane out of 16 {
        0..=3 => Shift,
        4..=7 => Intrinsic,
        8 => Extremum,
        9 => AbsOrNegate,
        10 => RotateOrNarrow,
        11 => RoundTrip,
        12 => Select,
        13 => MaskOrDivide,
        _ => Combine,
    }
}

/// One operation that some vector units have.
fn lane(b: &Builder, value: Expr, operand: &dyn Fn() -> Expr) -> Expr {
    let num = value.num();
    let count = || {
        if b.one_in(4) {
            operand().to(Num::Int)
        } else {
            b.shift_count().into()
        }
    };
    match (Lane::draw(b), num.is_integral()) {
        (Lane::Shift, true) => value.arith(b.pick(&Arith::SHIFTS), count()),
        (Lane::Intrinsic, _) => {
            let function = b.pick_ref(library::intrinsics(num));
            function.of([
                value,
                if function.name.starts_with("rotate") {
                    count()
                } else {
                    operand()
                },
            ])
        }
        (Lane::Extremum, _) => b.pick(&[&MIN, &MAX])[num as usize].of([value, operand()]),
        (Lane::AbsOrNegate, _) if b.flag() => ABS[num as usize].of([value]),
        (Lane::AbsOrNegate, _) => -value,
        (Lane::RotateOrNarrow, true) if b.flag() => {
            (&value << b.shift_count()) | value.ushr(-b.shift_count())
        }
        (Lane::RotateOrNarrow, true) => value.cast(b.narrow()),
        (Lane::RoundTrip, _) => value.to(b.num()).to(num),
        (Lane::Select, _) => {
            let other = operand().to(num);
            value
                .clone()
                .is(b.relation(), &other)
                .select(if b.flag() { value } else { b.constant(num) }, other)
        }
        (Lane::MaskOrDivide, true) => value & b.pick(&[0xff, 0xffff, 0x7f, 0x7fff, -256]),
        (Lane::MaskOrDivide, false) => value / operand(),
        _ => value.arith(b.combiner(num), operand()),
    }
}

/// Several array statements in one loop, at small distances from one another.
pub(super) fn vector_dependences(b: &Builder) {
    b.times(1, 2, || dependent_loop(b));
}

fn dependent_loop(b: &Builder) {
    // Mostly within one vector, and sometimes just short of the longest.
    let widest = (b.len / 4).min(32);
    let stride = b.pick(&[1, 1, 1, 2, 1, 4, 1, 1, 1, 1, 2, 3]).min(widest);
    let is_unrolled = stride > 1 && !b.one_in(4);
    // A distance that only shows at run time.
    let unknown = b
        .one_in(3)
        .then(|| b.value(b.opaque(Num::Int) & b.pick(&[1, 3, 7]).min(widest)));
    let usual = b.numeric_prim();
    let stream = |_| {
        Stream::new(
            b,
            if b.one_in(4) { b.numeric_prim() } else { usual },
            widest,
            unknown,
        )
    };
    let streams: Vec<_> = (0..b.pick(&[2, 1, 2, 1, 3])).map(stream).collect();
    let farthest = streams
        .iter()
        .flat_map(|stream| &stream.offsets)
        .map(|offset| b.range(offset).high as i32)
        .max();
    let margin = farthest.unwrap_or(0) + if is_unrolled { stride } else { 0 };
    b.plain_sweep(
        &streams[0].target,
        [b.below(3) as i32, margin],
        stride,
        |i| {
            let lanes = 0..if is_unrolled { stride } else { 1 };
            if b.flag() {
                streams
                    .iter()
                    .for_each(|stream| lanes.clone().for_each(|lane| stream.store(b, i, lane)));
            } else {
                lanes.for_each(|lane| streams.iter().for_each(|stream| stream.store(b, i, lane)));
            }
        },
    );
}

/// `target[i + ahead] = source[i + behind] <arith> operand`
struct Stream {
    target: Expr,
    source: Expr,
    offsets: [Expr; 2],
    step: Option<(Arith, Expr)>,
}

impl Stream {
    fn new(b: &Builder, prim: Prim, widest: i32, unknown: Option<Var>) -> Self {
        let target = b.any_array(prim);
        let source = match b.below(8) {
            0..=2 => target.clone(),
            3..=6 => b.any_array(prim),
            _ => b.any_array(b.numeric_prim()),
        };
        let offsets = [(); 2].map(|()| match (b.below(4), unknown) {
            (0 | 1, _) => 0.into(),
            (2, Some(unknown)) => unknown.into(),
            _ => b
                .pick(&[1, 2, 3, 4, 2, 8, 1, 7, 5, 6, 3, 7, 15, 16, 31, 3, 7])
                .min(widest)
                .into(),
        });
        let num = source.ty.element().num().unwrap_or(Num::Int);
        Self {
            target,
            source,
            offsets,
            step: (!b.one_in(5)).then(|| (b.combiner(num), b.constant(num))),
        }
    }

    fn store(&self, b: &Builder, i: Var, lane: i32) {
        let [to, from] = self.offsets.each_ref().map(|offset| {
            match offset.constant().map(|it| it.bits() as i32 + lane) {
                Some(0) => i.into(),
                Some(offset) => i + offset,
                None if lane == 0 => i + offset,
                None => i + offset + lane,
            }
        });
        let mut value = self.source.at(from);
        if let Some((arith, operand)) = &self.step {
            value = value.arith(*arith, operand);
        }
        b.set(self.target.at(to), value);
    }
}

/// Sums, products, minima and the like, into a variable, a field or an element of an outer loop.
pub(super) fn reductions(b: &Builder) {
    b.times(1, 3, || reduction(b));
}

named_choices! {
    /// How a reduction adds a term to its total.
    enum Fold out of 8 {
        0 | 1 => Update,
        2 => AddOrSubtractTotal,
        3 | 4 => Extremum,
        5 => TermFirst,
        6 => Polynomial,
        _ => SpelledExtremum,
    }
}

fn reduction(b: &Builder) {
    let prim = if b.one_in(3) {
        b.numeric_prim()
    } else {
        b.integral().into()
    };
    let num = if b.one_in(6) { b.num() } else { prim.num() };
    // All terms of a minimum or a maximum may be forced to this sign. The start value then has it
    // too.
    let is_negative = b.flag();
    let input = b.any_array(prim);
    let other = b.one_in(3).then(|| b.any_array(prim));
    let start = || match b.below(4) {
        0 => 0.to(num),
        1 | 2 if num.is_integral() => Builder::near_edge(num, !is_negative, 0),
        _ => b.leaf(num),
    };
    let fold = |total: &Expr, index: Var| {
        let term = match (b.below(6), &other) {
            (0..=3, Some(other)) => input
                .at(index)
                .arith(b.combiner(prim.num()), other.at(index)),
            (4, _) => lane(b, input.at(index), &|| b.constant(prim.num())),
            (5, _) => index.into(),
            _ => input.at(index),
        };
        let num = total.num();
        match Fold::draw(b) {
            Fold::Update => b.update(total, b.combiner(num), term),
            Fold::AddOrSubtractTotal => b.set(
                total,
                term.to(num).arith(b.pick(&[Arith::Sub, Arith::Add]), total),
            ),
            Fold::Extremum => {
                let extremum = if is_negative != b.one_in(4) {
                    &MAX
                } else {
                    &MIN
                };
                let term = if b.one_in(4) {
                    term.to(num)
                } else {
                    one_signed(term.to(num), is_negative)
                };
                b.set(total, extremum[num as usize].of([total.clone(), term]));
            }
            Fold::TermFirst => b.set(total, term.to(num).arith(b.combiner(num), total)),
            Fold::Polynomial => b.set(total, total * b.constant(num) + term),
            Fold::SpelledExtremum => b.when(term.clone().to(num).is(b.relation(), total), || {
                b.set(total, term)
            }),
        }
    };
    if b.one_in(6) {
        let output = b.any_array(num.into());
        return b.sweep(&output, [0, 0], 1, |outer| {
            let total = output.at(outer);
            let first = b.between(0, 3);
            let trips = b.afford(b.between(2, 5));
            b.run(
                Header::new(first, Relation::Lt, first + trips, 1),
                trips,
                |inner| fold(&total, inner),
            );
        });
    }
    let total: Expr = if b.one_in(5) {
        b.field(Role::Static, num.into()).into()
    } else {
        b.variable(start()).into()
    };
    let output = b.one_in(8).then(|| b.any_array(num.into()));
    b.plain_sweep(&input, [0, 0], b.pick(&[1, 1, 1, 1, 1, 2]), |index| {
        (0..b.pick(&[1, 1, 1, 2])).for_each(|_| fold(&total, index));
        // A running total that is also stored is no plain reduction.
        if let Some(output) = output {
            b.set(output.at(index), &total);
        }
    });
    b.observe(total);
}

/// Forces an integer's sign. That exposes a compiler that wrongly starts a minimum or a maximum
/// from zero.
fn one_signed(value: Expr, is_negative: bool) -> Expr {
    let num = value.num();
    match (num.is_integral(), is_negative) {
        (true, true) => value | Number::min(num),
        (true, false) => (value & Number::max(num)) | 1,
        (false, _) => value,
    }
}
