//! Calls of the table's entries, by their types. A hole is filled with a number, an array or an
//! object of the program, or with what another entry makes. A result goes into further entries until it
//! is a number.

use super::Builder;
use crate::full::table::{Entry, Hint, Hole, Topic};
use crate::full::tree::{Expr, Op, Term, Ty, Var};
use crate::number::Num;

/// An entry runs no more often than makes this many times the work of a statement that runs most.
const WORK_SHARE: i32 = 8;

/// What the table's texts are made of.
const LETTERS: [char; 10] = [
    'a', 'b', 'e', 'q', ' ', 'x', '1', '\u{e9}', '\u{20ac}', '\u{100}',
];

/// Whether only an entry can make one.
fn is_made_by_entries(ty: Ty) -> bool {
    !matches!(ty, Ty::Prim(_) | Ty::Array(_) | Ty::A | Ty::OBJECT)
}

impl Builder {
    /// Whether the program may hold an entry, and the arrays are long enough for it.
    pub(crate) fn admits(&self, entry: &Entry) -> bool {
        let fits = |hole: &Hole| match hole.hint {
            Some(Hint::Index { width, scale }) => width <= self.len * scale,
            _ => true,
        };
        self.library.has(entry.traits.requirement)
            && entry.suits(self.version)
            && entry.holes.iter().all(fits)
    }

    /// One of a topic's entries. Each family is as likely.
    pub(crate) fn entry(
        &self,
        topic: Topic,
        wanted: impl Fn(&Entry) -> bool,
    ) -> Option<&'static Entry> {
        let most = WORK_SHARE * self.reach() / self.weight.get();
        let is_cheap = |entry: &Entry| self.weight.get() == 1 || entry.work(self.len) <= most;
        let entries = topic.entries().iter();
        let entries: Vec<_> = entries
            .filter(|it| wanted(it) && self.admits(it) && is_cheap(it))
            .collect();
        let families: Vec<_> = entries
            .chunk_by(|one, next| one.family == next.family)
            .collect();
        self.any_of(self.any_of(&families)?).copied()
    }

    /// As [`Self::pick_ref`], for any number of options.
    fn any_of<'o, T>(&self, options: &'o [T]) -> Option<&'o T> {
        let choice = u16::from_le_bytes([self.byte(), self.byte()]);
        options.get(usize::from(choice).checked_rem(options.len())?)
    }

    /// A call whose operands nest at most `depth` entries deep. `given` fills the first hole of its type.
    pub(crate) fn call_entry(
        &self,
        entry: &'static Entry,
        mut given: Option<Expr>,
        depth: u8,
    ) -> Expr {
        self.charge(entry.work(self.len));
        let fill = |hole: &Hole| {
            let given = given.take_if(|it| it.ty == hole.ty.widened());
            given.unwrap_or_else(|| self.filling(entry.topic, *hole, depth))
        };
        entry.of(entry.holes.iter().map(fill).collect::<Vec<_>>())
    }

    pub(crate) fn filling(&self, topic: Topic, hole: Hole, depth: u8) -> Expr {
        match (hole.ty, hole.hint) {
            (Ty::Prim(_), Some(hint)) => self.hinted(hint),
            (Ty::Prim(prim), None) if self.one_in(3) => self.ranged(self.leaf(prim.num())),
            (Ty::Prim(prim), None) => self.expr(prim.num(), self.below(2) as u8),
            (Ty::Array(prim), _) => {
                let local = self
                    .pick_visible(|var| var.ty == hole.ty)
                    .filter(|_| self.flag());
                local.map_or_else(|| self.shared_array(prim, self.below(2) as u8), Expr::from)
            }
            (Ty::A, _) => self.some_object(),
            (Ty::OBJECT, _) => match self.below(6) {
                0 => self.shared_array(self.prim(), 0),
                1 => self.test(0).select(
                    self.some_object().upcast(Ty::OBJECT),
                    self.shared_array(self.prim(), 0),
                ),
                2 => self.new_array(
                    Ty::Objects(self.or_declared(self.object_class(), Ty::OBJECT)),
                    2,
                ),
                3 if !self.implementations(Ty::OBJECT).is_empty() => self.instance(Ty::OBJECT, 1),
                _ => self.some_object(),
            },
            (ty, _) => self.made(topic, ty, depth),
        }
    }

    fn some_object(&self) -> Expr {
        match (self.below(8), self.pick_visible(|var| var.ty == Ty::A)) {
            (0..=3, Some(var)) => var.into(),
            (4, _) => self.test(0).select(self.new_object(), self.shared_object()),
            (5 | 6, _) => self.new_object(),
            _ => self.shared_object(),
        }
    }

    /// A value of a type that only entries make.
    pub(crate) fn made(&self, topic: Topic, ty: Ty, depth: u8) -> Expr {
        if let Some(var) = self
            .pick_visible(|var| var.ty == ty)
            .filter(|_| self.one_in(3))
        {
            return var.into();
        }
        let inner = depth.saturating_sub(1);
        if depth > 0 && self.one_in(8) {
            return self
                .test(0)
                .select(self.made(topic, ty, inner), self.made(topic, ty, 0));
        }
        let is_leaf = |entry: &Entry| !entry.holes.iter().any(|hole| is_made_by_entries(hole.ty));
        let maker = self.entry(topic, |entry| {
            entry.result == ty && (depth > 0 || is_leaf(entry))
        });
        maker.map_or(Expr::null(ty), |maker| self.call_entry(maker, None, inner))
    }

    /// Observes what an entry gave. A reference goes through up to `steps` more entries on the way.
    pub(crate) fn follow(&self, topic: Topic, value: Expr, steps: u8) {
        match value.ty {
            Ty::Void => self.eval(value),
            Ty::Prim(_) => self.depend_on(value),
            ty => {
                let var = if let Op::Local(var) = value.op {
                    var
                } else {
                    self.value(value)
                };
                let takes_it = |entry: &Entry| entry.holes.iter().any(|hole| hole.ty == ty);
                // Few entries give a number, beside all those that give another reference. Each has code of its own in a
                // compiler, and the observer is only one of them.
                let gives_a_number = |it: &Entry| {
                    matches!(it.result, Ty::Prim(_)) && !it.traits.observes && takes_it(it)
                };
                if steps == 0
                    && let Some(reader) = self.entry(topic, gives_a_number)
                {
                    self.depend_on(self.call_entry(reader, Some(var.into()), 0));
                }
                if let Some(steps) = steps.checked_sub(1)
                    && let Some(next) = self.entry(topic, takes_it)
                {
                    self.follow(topic, self.call_entry(next, Some(var.into()), 0), steps);
                    if self.flag() {
                        return;
                    }
                }
                self.observe_whole(topic, var);
            }
        }
    }

    fn observe_whole(&self, topic: Topic, var: Var) {
        if let Some(observer) =
            self.entry(topic, |it| it.traits.observes && it.holes[0].ty == var.ty)
        {
            self.observe(self.call_entry(observer, Some(var.into()), 0));
        }
    }

    fn hinted(&self, hint: Hint) -> Expr {
        let half = self.len / 2;
        match hint {
            Hint::Index { width, scale } => self.up_to(self.len * scale - width, width),
            Hint::Start => self.up_to(half - 1, 1),
            Hint::End if self.flag() => self.len.into(),
            Hint::End => self.len.to(Num::Int) - self.up_to(half, 1),
            Hint::Below(count) => self.up_to(count - 1, 1),
            Hint::Shift if self.one_in(3) => self.leaf(Num::Int),
            Hint::Shift => self.shift_count().into(),
            Hint::Letter => self.letter(),
        }
    }

    /// An int from 0 to `most`, unless the warm-up is over and the program is one that may throw. In a
    /// loop it mostly moves with the counter, by `stride` or by less.
    fn up_to(&self, most: i32, stride: i32) -> Expr {
        let fits = |expr: &Expr| self.range(expr).is_within(0, most);
        let mask = (1 << (most + 1).ilog2()) - 1;
        let moving = self
            .current
            .borrow()
            .loops
            .last()
            .copied()
            .filter(|counter| counter.ty == Ty::INT);
        let moving = moving.map(|counter| {
            match (
                self.pick(&[stride, stride, stride, 1, 2]),
                self.pick(&[0, 0, 0, 1, 3, stride]),
            ) {
                (1, 0) => counter.into(),
                (1, offset) => counter + offset,
                (factor, 0) => counter * factor,
                (factor, offset) => counter * factor + offset,
            }
        });
        let index = match (self.below(8), moving.filter(fits)) {
            (0..=6, Some(moving)) => moving,
            (0..=2, _) => self.opaque(Num::Int) & mask,
            _ => self
                .pick(&[0, 0, 1, 2, 3, stride, most / 2, most])
                .min(most)
                .into(),
        };
        if self.risky(24) {
            index + self.late_bit() * self.pick(&[most + 1, -most - 1, i32::MIN])
        } else {
            index
        }
    }

    /// A character of the texts, or a number that is one only if some of its bits are lost.
    fn letter(&self) -> Expr {
        let letter = self.pick(&LETTERS) as i32;
        let excess = self.pick(&[0x100, 0x1_0000, -0x100, -0x1_0000, i32::MIN]);
        match self.below(8) {
            0 => letter.into(),
            1 => (self.opaque(Num::Int) & 7) + letter,
            2..=5 => (self.opaque(Num::Int) & 1) * excess + letter,
            6 => self.element().to(Num::Int),
            _ => self.leaf(Num::Int),
        }
    }
}
