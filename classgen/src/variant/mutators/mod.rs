//! The edits that make a variant of any verified class.
//!
//! A mutator is given one instruction, and gives `None` if it has nothing to do there. It must not change an earlier
//! instruction, nor any before it gives `None`. It need not produce valid code: each result is verified.
//!
//! To add one, write a function of a [`Site`] and give it a row in [`MUTATORS`]. Stored inputs hold its name, so
//! a mutator that is to do something else gets a new row.

mod calls;
mod constants;
mod elements;
mod library;
mod loops;
mod operations;
mod splice;
mod traps;
mod wrap;

use jitfuzz_classfile::Opcode::{Dup, Goto, Iadd, Iconst0, Iconst1, IfIcmpge};
use jitfuzz_classfile::steps::{load, store};
use jitfuzz_classfile::{Access, FieldType, Kind, Step};

use super::body::{Body, increment, kind_of, num_of};
use super::classes::Classes;
use super::patch::Patch;
use crate::input::Stream;
use crate::number::{Num, Number};

pub(super) struct Mutator {
    pub(super) name: &'static str,
    /// How often it is drawn, relative to the others.
    pub(super) weight: usize,
    pub(super) reach: Reach,
    pub(super) edit: fn(&mut Site<'_, '_>) -> Option<()>,
}

/// How much a mutator changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    /// The program prints the same.
    Form,
    /// Its values may change.
    Meaning,
    /// The same, by code from our generators.
    Generator,
    /// The same, in every method. Such an edit goes last.
    Program,
}

macro_rules! mutators {
    ($($name:literal $weight:literal $reach:ident $edit:path,)*) => {
        &[$(Mutator { name: $name, weight: $weight, reach: Reach::$reach, edit: $edit },)*]
    };
}

pub(super) const MUTATORS: &[Mutator] = mutators! {
    "wrap-loop" 4 Form wrap::in_one_trip,
    "wrap-lock" 3 Form wrap::in_lock,
    "wrap-handler" 2 Form wrap::in_rethrow,
    "outline" 3 Form calls::outline,
    "inline" 2 Form calls::inline,
    "cold-branch" 4 Form traps::cold_branch,
    "hot-loop" 2 Form traps::hot_loop,
    "hide-constant" 5 Form constants::hide,
    "late-constant" 4 Form constants::delay,
    "reveal-constant" 2 Form constants::reveal,
    "through-field" 2 Form operations::through_field,
    "through-array" 2 Form operations::through_array,
    "through-box" 2 Form operations::through_box,
    "constant" 10 Meaning constants::change,
    "operator" 10 Meaning operations::operator,
    "operand" 8 Meaning operations::operand,
    "deepen" 10 Meaning operations::deepen,
    "loop-bound" 5 Meaning loops::bound,
    "loop-start" 3 Meaning loops::start,
    "stride" 5 Meaning loops::stride,
    "more-trips" 5 Meaning wrap::in_trips,
    "branch" 4 Meaning wrap::in_branch,
    "swallow" 2 Meaning wrap::in_catch,
    "repeat" 3 Meaning wrap::repeat,
    "delete" 3 Meaning wrap::delete,
    "library-call" 8 Meaning library::other_member,
    "element-type" 4 Program elements::swap,
    "splice" 8 Generator splice::splice,
};

/// What a mutator works with.
pub(super) struct Site<'s, 'l> {
    pub(super) program: &'s mut Classes<'l>,
    pub(super) body: &'s mut Body,
    /// The position of the instruction.
    pub(super) at: usize,
    pub(super) random: Stream,
    /// For a splice, the fuzz input of the generated code.
    pub(super) input: &'s [u8],
}

impl Site<'_, '_> {
    fn step(&self) -> &Step {
        &self.body.draft.steps[self.at]
    }

    fn replace(&mut self, code: Patch) -> Option<()> {
        self.body.replace(self.at..self.at + 1, code);
        Some(())
    }

    /// Puts code before the instruction.
    fn insert(&mut self, code: Patch) -> Option<()> {
        self.body.insert(self.at, code);
        Some(())
    }

    /// The type of the number on top of the stack.
    fn top(&self) -> Option<Num> {
        num_of(*self.body.stacks[self.at].last()?)
    }

    fn starts_statement(&self) -> Option<()> {
        self.body.stacks[self.at].is_empty().then_some(())
    }

    /// The locals that can be read here.
    fn locals(&self) -> Vec<(u16, FieldType)> {
        let hierarchy = &mut |name: &str| self.program.find(name);
        let class = &self.body.class;
        let locals = class.locals_before(self.body.at.method, self.at, hierarchy);
        locals.unwrap_or_default()
    }

    /// The locals that hold numbers here.
    fn numbers(&self) -> Vec<(u16, Num)> {
        let locals = self.locals().into_iter();
        let number = |(local, ty): (u16, FieldType)| Some((local, num_of(ty.kind())?));
        locals.filter_map(number).collect()
    }

    /// A value that compilers treat specially.
    fn edge(&mut self, num: Num) -> Number {
        Number::edge_or_raw(num, self.random.byte(), self.random.word() as i64)
    }

    /// Code that pushes one of those locals as a `num`, or a constant if there is none.
    fn variable(&mut self, num: Num) -> Vec<Step> {
        let Some((local, from)) = self.random.choose(self.numbers().into_iter()) else {
            let value = self.edge(num);
            return vec![self.body.number(value)];
        };
        let conversion = from.conversion_to(num).map(Step::from);
        let read = load(local, kind_of(from));
        [read].into_iter().chain(conversion).collect()
    }

    /// Code that pushes a number which no compiler knows.
    fn opaque(&mut self, value: Number) -> Option<Step> {
        let [read, _] = self.body.new_field(value, Access::default())?;
        Some(read)
    }

    /// Code that pushes how often it has run, this time included.
    fn counting(&mut self) -> Option<Patch> {
        let [read, write] = self.body.new_field(Number::int(0), Access::default())?;
        let mut code = Patch::of([read]);
        code.steps([Iconst1, Iadd, Dup]).step(write);
        Some(code)
    }

    /// `for (int i = 0; i < trips; i++)` around the code that `inner` makes of the counter.
    fn counted_loop(&mut self, trips: Step, inner: impl FnOnce(u16) -> Patch) -> Patch {
        let counter = self.body.new_locals(1);
        let mut code = Patch::of([Iconst0.into(), store(counter, Kind::Int)]);
        let header = code.here();
        code.steps([load(counter, Kind::Int), trips]);
        let exit = code.jump_ahead(IfIcmpge);
        code.append(inner(counter));
        code.step(increment(counter, 1))
            .jump(Goto, header)
            .land(exit);
        code
    }
}
