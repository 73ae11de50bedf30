//! The edits that the search makes to a tree input, and the generators that start one.
//!
//! A mutator makes one small change in the meaning of a program. It need not keep the tree sound,
//! since [`Sketch::repaired`] runs after it; but the less there is to repair, the more of the change is left.
//!
//! To add one, write a function of an [`Edit`] and give it a row in [`MUTATORS`].

mod classes;
mod entries;
mod exprs;
mod generators;
mod loops;
mod recombine;
mod routes;
mod settings;
mod sites;
mod splice;
mod stmts;
mod types;
mod values;
mod vocabulary;
mod wrap;

pub(crate) use generators::{fresh, seeded};
pub(crate) use stmts::shrinking_step;
pub(crate) use vocabulary::Vocabulary;

use super::Sketch;
use super::builder::Builder;
use super::tree::{Expr, Method, MethodId, Stmt, Var};
use crate::input::{Stream, TreeInput};
use sites::Site;

pub(crate) struct Mutator {
    pub(crate) name: &'static str,
    /// How often it is drawn, relative to the others.
    pub(crate) weight: usize,
    /// Whether it adds no opcode and no idiom that a [`Filter`](crate::Filter) would forbid.
    pub(crate) keeps_to_filter: bool,
    /// `None` if it found nothing to change.
    edit: fn(&mut Edit<'_>) -> Option<()>,
}

macro_rules! mutators {
    ($($name:literal $weight:literal $keeps_to_filter:literal $edit:path,)*) => {
        &[$(Mutator { name: $name, weight: $weight, keeps_to_filter: $keeps_to_filter, edit: $edit },)*]
    };
}

pub(crate) const MUTATORS: &[Mutator] = mutators! {
    "constant" 16 true exprs::constant,
    "operator" 10 false exprs::operator,
    "operand" 8 false exprs::operand,
    "deepen" 8 false exprs::deepen,
    "type" 5 false types::retype,
    "loop-header" 8 false loops::header,
    "insert" 4 true stmts::insert,
    "statement" 6 false stmts::statement,
    "recombine" 10 false recombine::recombine,
    "repeat" 8 true stmts::repeat,
    "delete" 2 true stmts::delete,
    "move" 3 true stmts::relocate,
    "localize" 1 false stmts::localize,
    "wrap-loop" 3 false wrap::in_loop,
    "wrap-handler" 3 false wrap::in_handler,
    "wrap-lock" 2 false wrap::in_lock,
    "wrap-branch" 3 false wrap::in_branch,
    "wrap-call" 5 false wrap::in_call,
    "splice" 8 true splice::splice,
    "other-entry" 6 false entries::other_entry,
    "library-call" 2 false entries::library_call,
    "bound" 1 false entries::bound,
    "method-flags" 4 false settings::method_flags,
    "arguments" 2 true settings::arguments,
    "data" 2 true settings::data,
    "options" 6 true settings::options,
    "respell" 3 false exprs::respell,
    "directives" 3 true routes::directives,
    "strike" 3 false routes::strike,
    "declaration" 4 false classes::declaration,
};

/// What a mutator works with.
pub(crate) struct Edit<'e> {
    pub(crate) input: &'e mut TreeInput,
    /// Another input, to take code from.
    pub(crate) donor: &'e TreeInput,
    pub(crate) vocabulary: &'e Vocabulary,
    pub(crate) random: &'e mut Stream,
}

impl Mutator {
    /// Makes its edit and repairs the sketch. It says whether it found something to change.
    pub(crate) fn apply(&self, edit: &mut Edit<'_>) -> bool {
        let has_changed = (self.edit)(edit).is_some();
        if has_changed {
            repair(edit.input);
        }
        has_changed
    }
}

/// Tries so many mutators that the filter allows, and gives the positions of those that changed something.
pub(crate) fn mutate(edit: &mut Edit<'_>, count: usize) -> Vec<usize> {
    let is_narrow = edit.vocabulary.filter.names_generators();
    let weight = |it: &Mutator| it.weight * usize::from(it.keeps_to_filter || !is_narrow);
    let applied = (0..count).filter_map(|_| {
        let position = edit.random.weighted(MUTATORS.iter().map(weight));
        MUTATORS[position].apply(edit).then_some(position)
    });
    let applied = applied.collect();
    edit.input.sketch.hide_magnitudes();
    edit.input.fit(edit.vocabulary.filter.subset, edit.random);
    applied
}

fn repair(input: &mut TreeInput) {
    let sketch = Sketch {
        classes: std::mem::take(&mut input.sketch.classes),
        methods: std::mem::take(&mut input.sketch.methods),
        len: input.sketch.len,
    };
    input.sketch = sketch.repaired(input.header.class_version());
}

impl Edit<'_> {
    /// A builder that makes choices of its own.
    fn builder(&mut self) -> Builder {
        let builder = Builder::sketching(
            &self.input.header,
            self.input.sketch.len,
            self.vocabulary.filter.opcodes,
        );
        builder.improvise(self.random.word());
        builder.within(self.vocabulary.library, self.vocabulary.filter.subset)
    }

    /// Lets `change` edit the tree at a site, with a builder that goes on from there.
    fn build_at<T>(
        &mut self,
        site: Site,
        change: impl FnOnce(&Builder, sites::Cursor<'_>) -> T,
    ) -> T {
        let builder = self.builder();
        let sketch = &mut self.input.sketch;
        let (methods, classes) = (sketch.methods.len(), std::mem::take(&mut sketch.classes));
        let cursor = site.open(sketch);
        builder.resume(&cursor.scope, methods, classes);
        let result = change(&builder, cursor);
        sketch.methods.extend(builder.take_methods());
        sketch.classes = builder.classes.take();
        result
    }

    /// Declares a variable at the start of a method, and observes it at the end.
    fn add_variable(&mut self, method: MethodId, var: Var, start: Expr) {
        let body = &mut self
            .input
            .sketch
            .methods
            .get_mut(&method)
            .expect("it has a site")
            .body;
        body.insert(0, Stmt::Let(var, start));
        let end = body.len() - usize::from(matches!(body.last(), Some(Stmt::Return(_))));
        body.insert(end, Stmt::Observe(var.into()));
    }

    /// Adds a method, and gives its id.
    fn add_method(&mut self, method: Method) -> MethodId {
        let methods = &mut self.input.sketch.methods;
        let id = MethodId(methods.keys().last().map_or(0, |last| last.0 + 1));
        methods.insert(id, method);
        id
    }
}
