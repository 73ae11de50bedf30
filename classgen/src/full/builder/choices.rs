//! Choices: those of the current record, and the small pools that make one program's idioms meet.

use super::Builder;
use crate::full::tree::{Arith, Expr, Term};
use crate::input::{Fields, Header, Record, Stream};
use crate::number::{Num, Number, Prim};
use crate::sequences::Relation;

/// Declares an enum of alternatives, with a `draw` that takes one choice from a [`Builder`].
///
/// ```text
/// named_choices! {
///     enum Exit out of 4 {
///         0..=2 => Break,
///         _ => Return,
///     }
/// }
/// ```
///
/// `Exit::draw(b)` calls `b.below(4)` once, and gives `Break` three times in four. Seeds and stored
/// inputs depend on the count and on the numbers of each row, so neither may change. That is why
/// some alternatives have numbers that are not adjacent.
macro_rules! named_choices {
    (
        $(#[$doc:meta])*
        enum $name:ident out of $count:literal {
            $($(#[$variant_doc:meta])* $numbers:pat => $variant:ident,)*
        }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq)]
        enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            fn draw(builder: &$crate::full::builder::Builder) -> Self {
                match builder.below($count) {
                    $($numbers => Self::$variant,)*
                }
            }
        }
    };
}
pub(crate) use named_choices;

/// Something that a program may switch off altogether. The value is its bit in the header.
#[derive(Clone, Copy)]
pub(crate) enum Feature {
    Floats,
    Longs,
    /// Divisions and indexes that may throw, outside the idioms that are about them.
    Faults,
    /// Library calls and calls of earlier methods, in free expressions.
    Calls,
    /// Shared fields and elements in free expressions.
    Memory,
    Volatile,
    /// Sequences and encodings that javac never writes.
    Unusual,
    /// Inputs that are not tamed during the warm-up.
    WildWarmUp,
}

/// What a whole program draws from.
pub(crate) struct Pools {
    seed: u64,
    switched_off: u32,
    constants: [[Number; 3]; 4],
    /// The types of its fields and arrays.
    prims: [Prim; 3],
}

impl Pools {
    pub(crate) fn new(header: &Header) -> Self {
        use Prim::*;
        let seed = header.pool_seed();
        let mut fields = Stream::new(seed).record().fields();
        let prims = [
            &[Int, Int, Int, Long][..],
            &[Long, Byte, Short, Char, Float, Double, Int],
            &Prim::ALL,
        ];
        let prims = prims.map(|options| fields.pick(options));
        let constants = Num::ALL.map(|num| [(); 3].map(|()| Number::decode(num, &mut fields)));
        Self {
            seed,
            switched_off: header.switched_off(),
            constants,
            prims,
        }
    }
}

impl Builder {
    /// Takes all further choices from a record.
    pub(crate) fn read(&self, record: &Record) {
        self.choices.replace(record.fields());
    }

    /// Runs `body` on choices that only the pools and `topic` decide, so that no record's edit changes them.
    pub(super) fn about<T>(&self, topic: u64, body: impl FnOnce() -> T) -> T {
        let current = self
            .choices
            .replace(Stream::new(self.pools.seed ^ topic << 32).record().fields());
        let result = body();
        self.choices.replace(current);
        result
    }

    pub(crate) fn draw<T>(&self, read: impl FnOnce(&mut Fields) -> T) -> T {
        read(&mut self.choices.borrow_mut())
    }

    pub(crate) fn byte(&self) -> u8 {
        self.draw(Fields::byte)
    }

    pub(crate) fn below(&self, count: usize) -> usize {
        self.draw(|fields| fields.below(count))
    }

    pub(crate) fn between(&self, low: i32, high: i32) -> i32 {
        self.draw(|fields| fields.between(low, high))
    }

    pub(crate) fn pick<T: Copy>(&self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    pub(crate) fn pick_ref<'o, T>(&self, options: &'o [T]) -> &'o T {
        &options[self.below(options.len())]
    }

    pub(crate) fn one_in(&self, count: usize) -> bool {
        self.draw(|fields| fields.one_in(count))
    }

    pub(crate) fn flag(&self) -> bool {
        self.one_in(2)
    }

    /// Runs `body` between `least` and `most` times.
    pub(crate) fn times(&self, least: i32, most: i32, mut body: impl FnMut()) {
        (0..self.between(least, most)).for_each(|_| body());
    }

    /// Under a filter of opcodes, nothing that is optional is on.
    pub(crate) fn has(&self, feature: Feature) -> bool {
        self.opcodes.is_none() && self.pools.switched_off >> feature as u8 & 1 == 0
    }

    /// True once in `count` times, in programs that may do what javac never does.
    pub(crate) fn unusual(&self, count: usize) -> bool {
        self.one_in(count) && self.has(Feature::Unusual)
    }

    /// True once in `count` times, in programs that may throw anywhere.
    pub(crate) fn risky(&self, count: usize) -> bool {
        self.one_in(count) && self.has(Feature::Faults)
    }

    pub(crate) fn num(&self) -> Num {
        self.allowed(
            self.pick(&[
                Num::Int,
                Num::Long,
                Num::Int,
                Num::Double,
                Num::Int,
                Num::Long,
                Num::Float,
            ])
            .into(),
        )
        .num()
    }

    pub(crate) fn integral(&self) -> Num {
        self.allowed(self.pick(&[Prim::Int, Prim::Long, Prim::Int]))
            .num()
    }

    /// One of the program's few types of fields and elements.
    pub(crate) fn prim(&self) -> Prim {
        self.allowed(self.pick(&self.pools.prims))
    }

    /// As [`Self::prim`], but never `boolean`, for which the library has fewer methods.
    pub(crate) fn numeric_prim(&self) -> Prim {
        Some(self.prim())
            .filter(|&prim| prim != Prim::Boolean)
            .unwrap_or(Prim::Byte)
    }

    fn allowed(&self, prim: Prim) -> Prim {
        match prim {
            Prim::Long if !self.has(Feature::Longs) => Prim::Int,
            Prim::Float | Prim::Double if !self.has(Feature::Floats) => Prim::Int,
            _ => prim,
        }
    }

    pub(crate) fn relation(&self) -> Relation {
        self.pick(&Relation::ALL)
    }

    /// An operator that cannot throw, and does not shift.
    pub(crate) fn combiner(&self, num: Num) -> Arith {
        use Arith::*;
        self.pick(if num.is_integral() {
            &[Add, Xor, Sub, Mul, And, Or, Add]
        } else {
            &[Add, Mul, Sub]
        })
    }

    /// A small constant, one of the program's own, one next to a power of two, or an edge value.
    pub(crate) fn constant(&self, num: Num) -> Expr {
        let choice = self.byte();
        let variant = usize::from(choice / 8);
        match choice % 8 {
            0..=2 => {
                [1, 2, 3, 0, -1, 7, 5, 4, 10, -2, 8, 100, 31, -3, 16, 11][variant % 16].to(num)
            }
            3..=5 => num.select(self.pools.constants)[variant % 3].into(),
            6 => {
                let power = 1i64 << self.below(num.select([32, 64, 32, 64]));
                Number::whole(
                    num,
                    [
                        power,
                        power.wrapping_sub(1),
                        power.wrapping_neg(),
                        power + 1,
                    ][variant % 4],
                )
                .into()
            }
            _ => self.draw(|fields| Number::decode(num, fields)).into(),
        }
    }

    /// A constant shift count, mostly at the edge of some type's width.
    pub(crate) fn shift_count(&self) -> i32 {
        let choice = self.byte();
        let edges = [
            1, 2, 3, 7, 8, 9, 15, 16, 17, 24, 31, 32, 33, 63, 64, 0, -1, 4, 25, 48,
        ];
        if choice < 200 {
            edges[usize::from(choice) % edges.len()]
        } else {
            self.between(0, 70)
        }
    }
}
