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
    pub(super) edit: fn(&mut Site<'_, '_>) -> Option<()>,
}

impl Mutator {
    const fn new(
        name: &'static str,
        weight: usize,
        edit: fn(&mut Site<'_, '_>) -> Option<()>,
    ) -> Self {
        Self { name, weight, edit }
    }

    /// Whether it changes other methods than its own. Such an edit goes last.
    pub(super) fn changes_all(&self) -> bool {
        self.name == ELEMENT_TYPE
    }

    /// Whether it needs the fuzz input of a generated test.
    pub(super) fn needs_input(&self) -> bool {
        self.name == SPLICE
    }
}

const ELEMENT_TYPE: &str = "element-type";
const SPLICE: &str = "splice";

pub(super) const MUTATORS: &[Mutator] = &[
    // The program prints the same.
    Mutator::new("wrap-loop", 4, wrap::in_one_trip),
    Mutator::new("wrap-lock", 3, wrap::in_lock),
    Mutator::new("wrap-handler", 2, wrap::in_rethrow),
    Mutator::new("outline", 3, calls::outline),
    Mutator::new("inline", 2, calls::inline),
    Mutator::new("cold-branch", 4, traps::cold_branch),
    Mutator::new("hot-loop", 2, traps::hot_loop),
    Mutator::new("hide-constant", 5, constants::hide),
    Mutator::new("late-constant", 4, constants::delay),
    Mutator::new("reveal-constant", 2, constants::reveal),
    Mutator::new("through-field", 2, operations::through_field),
    Mutator::new("through-array", 2, operations::through_array),
    Mutator::new("through-box", 2, operations::through_box),
    // Its values may change.
    Mutator::new("constant", 10, constants::change),
    Mutator::new("operator", 10, operations::operator),
    Mutator::new("operand", 8, operations::operand),
    Mutator::new("deepen", 10, operations::deepen),
    Mutator::new("loop-bound", 5, loops::bound),
    Mutator::new("loop-start", 3, loops::start),
    Mutator::new("stride", 5, loops::stride),
    Mutator::new("more-trips", 5, wrap::in_trips),
    Mutator::new("branch", 4, wrap::in_branch),
    Mutator::new("swallow", 2, wrap::in_catch),
    Mutator::new("repeat", 3, wrap::repeat),
    Mutator::new("delete", 3, wrap::delete),
    Mutator::new("library-call", 8, library::other_member),
    Mutator::new(ELEMENT_TYPE, 4, elements::swap),
    Mutator::new(SPLICE, 8, splice::splice),
];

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
