//! Loops. The trips of nested loops multiply, so each loop gets only as many as keep that product
//! within [`Builder::reach`]. [`Builder::once`] is the exception.

use super::{Builder, named_choices};
use crate::full::tree::library::MIN;
use crate::full::tree::{Arith, Expr, Header, Layout, Loop, Stmt, Term, Var};
use crate::number::{Num, Number};
use crate::sequences::Relation;

impl Header {
    /// `for (i = start; i <relation> limit; i += stride)`, of the type of `start`.
    pub(crate) fn new(start: impl Term, relation: Relation, limit: impl Term, stride: i64) -> Self {
        let start: Expr = start.into();
        let num = start.num();
        let step = (Arith::Add, Number::whole(num, stride));
        Self {
            start,
            relation,
            limit: limit.to(num),
            step,
            layout: Layout::TestAtTop,
            wrap: None,
            is_unsigned: false,
        }
    }
}

named_choices! {
    /// How a counter crosses a range. An unknown bound is one that a compiler cannot fold.
    enum Traversal out of 16 {
        6 => UpInclusive,
        7 | 8 => DownInclusive,
        9 => DownExclusive,
        10 => UntilEqual,
        11 | 12 => UnknownLimit,
        13 => UnknownStart,
        14 => ClampedLimit,
        _ => Up,
    }
}

impl Builder {
    /// As many of `wanted` trips as a loop here can afford.
    pub(crate) fn afford(&self, wanted: i32) -> i32 {
        wanted.min(self.reach() / self.weight.get()).max(1)
    }

    /// Builds code that may run `times` times as often as that around it.
    pub(crate) fn weighted<T>(&self, times: i32, body: impl FnOnce() -> T) -> T {
        let outer = self.weight.replace(self.weight.get().saturating_mul(times));
        let result = body();
        self.weight.set(outer);
        result
    }

    /// A loop of at most `max_trips`, or fewer if that is too costly. It counts them if they are not provable.
    pub(crate) fn run(&self, header: Header, max_trips: i32, body: impl FnOnce(Var)) {
        let it = self.make_loop(header, self.afford(max_trips), body);
        self.push(Stmt::Loop(it.into()));
    }

    /// As [`Self::run`], and gives a variable with the counter's last value.
    pub(crate) fn run_for_counter(
        &self,
        header: Header,
        max_trips: i32,
        body: impl FnOnce(Var),
    ) -> Var {
        let it = self.make_loop(header, self.afford(max_trips), body);
        let last = self.fresh(it.counter.ty, true);
        self.push(Stmt::Loop(
            Loop {
                last: Some(last),
                ..it
            }
            .into(),
        ));
        self.reveal(last)
    }

    /// A loop that only an exception may end. Its first statement must use the counter as an index.
    pub(crate) fn run_until_fault(&self, header: Header, body: impl FnOnce(Var)) {
        let it = self.make_loop(header, self.afford(self.len + 1), body);
        self.push(Stmt::Loop(
            Loop {
                is_guarded: false,
                ..it
            }
            .into(),
        ));
    }

    /// Builds code that runs on one call of `t` only, and so may loop `times` times as long as other code.
    pub(crate) fn once(&self, test: Expr, times: i32, body: impl FnOnce(Var)) {
        let trips = (times * self.reach() / self.weight.get()).max(1);
        self.when(test, || {
            let header = self.vary(Header::new(0, Relation::Lt, trips, 1));
            self.push(Stmt::Loop(self.make_loop(header, trips, body).into()));
        });
    }

    fn make_loop(&self, header: Header, max_trips: i32, body: impl FnOnce(Var)) -> Loop {
        let counter = self.fresh(header.start.ty, true);
        let provable = self.facts.borrow_mut().declare_counter(counter, &header);
        let provable = provable
            .and_then(|trips| i32::try_from(trips).ok())
            .filter(|&trips| trips <= max_trips);
        let max_trips = provable.unwrap_or(max_trips);
        self.current.borrow_mut().loops.push(counter);
        let body = self.weighted(max_trips, || self.block(|| body(self.reveal(counter))));
        self.current.borrow_mut().loops.pop();
        Loop {
            counter,
            header,
            max_trips,
            is_guarded: provable.is_none(),
            body,
            last: None,
        }
    }

    /// Sometimes gives a loop another layout.
    pub(crate) fn vary(&self, header: Header) -> Header {
        let layout = match self.below(8) {
            6 => Layout::DoWhile,
            7 => Layout::TestAtBottom,
            _ => Layout::TestAtTop,
        };
        Header { layout, ..header }
    }

    /// `for (i = 0; i < limit; i++)`
    pub(crate) fn count_to(&self, limit: impl Term, max_trips: i32, body: impl FnOnce(Var)) {
        self.run(Header::new(0, Relation::Lt, limit, 1), max_trips, body);
    }

    /// A loop of some form that makes about `wanted` trips with a small counter.
    pub(crate) fn repeat(&self, wanted: i32, body: impl FnOnce(Var)) {
        let trips = self.afford(wanted);
        self.run(self.across(0, trips, 1), trips, body);
    }

    /// A loop of two to four trips.
    pub(crate) fn few_trips(&self, body: impl FnOnce(Var)) {
        self.repeat(self.between(2, 4), body);
    }

    /// A loop that is short, middling or as long as the arrays.
    pub(crate) fn some_trips(&self, body: impl FnOnce(Var)) {
        self.repeat(
            self.pick(&[3, self.len, 2, 8, self.len / 2, 5, 17, self.len - 1])
                .min(self.len),
            body,
        );
    }

    /// A loop over the indexes of the shared arrays, short of `before` at their start and `after` at their end.
    /// Some overrun that range.
    pub(crate) fn sweep(
        &self,
        array: &Expr,
        [before, after]: [i32; 2],
        stride: i32,
        body: impl FnOnce(Var),
    ) {
        let all = self.sweep_trips([before, after], stride);
        let trips = self.afford(all);
        if trips == all && self.risky(4) {
            return self.overrunning_sweep([before, after], stride, body);
        }
        let header = if trips == all && self.one_in(3) {
            let limit = if after == 0 {
                array.length()
            } else {
                array.length() - after
            };
            Header::new(before, Relation::Lt, limit, stride.into())
        } else {
            self.across(before, before + (trips - 1) * stride + 1, stride)
        };
        self.run(header, trips, body);
    }

    /// As [`Self::sweep`], but mostly in the one form that every vectorizer takes.
    pub(crate) fn plain_sweep(
        &self,
        array: &Expr,
        [before, after]: [i32; 2],
        stride: i32,
        body: impl FnOnce(Var),
    ) {
        let all = self.sweep_trips([before, after], stride);
        if self.one_in(3) || self.afford(all) < all {
            return self.sweep(array, [before, after], stride, body);
        }
        self.run(
            Header::new(before, Relation::Lt, self.len - after, stride.into()),
            all,
            body,
        );
    }

    /// A sweep that goes one index too far once the warm-up is over, at its start or at its end.
    pub(crate) fn overrunning_sweep(
        &self,
        [before, after]: [i32; 2],
        stride: i32,
        body: impl FnOnce(Var),
    ) {
        let mut first = Expr::from(before);
        let mut last = Expr::from(self.len - after - 1);
        if self.flag() {
            first = first - self.late_bit() * (before + 1);
        } else {
            last = last + self.late_bit() * (after + 1);
        }
        let first = self.value(first);
        let last = self.value(last);
        let step = i64::from(stride);
        let header = match self.below(3) {
            0 => Header::new(first, Relation::Lt, last + 1, step),
            1 => Header::new(first, Relation::Le, last, step),
            _ => Header::new(last, Relation::Ge, first, -step),
        };
        self.run(
            header,
            self.sweep_trips([before, after], stride) + after + before + 1,
            body,
        );
    }

    fn sweep_trips(&self, [before, after]: [i32; 2], stride: i32) -> i32 {
        (self.len - after - before + stride - 1) / stride
    }

    /// A header whose counter stays from `low` up to short of `high`, in either direction.
    fn across(&self, low: i32, high: i32, stride: i32) -> Header {
        let step = i64::from(stride);
        let slack = || self.opaque(Num::Int) & self.pick(&[1, 3, 7]).min((high - low) / 4);
        self.vary(match Traversal::draw(self) {
            Traversal::UpInclusive => Header::new(low, Relation::Le, high - 1, step),
            Traversal::DownInclusive => Header::new(high - 1, Relation::Ge, low, -step),
            Traversal::DownExclusive => Header::new(high - 1, Relation::Gt, low - 1, -step),
            Traversal::UntilEqual if stride == 1 => Header::new(low, Relation::Ne, high, 1),
            Traversal::UnknownLimit => {
                Header::new(low, Relation::Lt, high.to(Num::Int) - slack(), step)
            }
            Traversal::UnknownStart => Header::new(slack() + low, Relation::Lt, high, step),
            Traversal::ClampedLimit => Header::new(
                low,
                Relation::Lt,
                MIN[0].of([self.opaque(Num::Int) | (high / 2), high.into()]),
                step,
            ),
            Traversal::UntilEqual | Traversal::Up => Header::new(low, Relation::Lt, high, step),
        })
    }
}
