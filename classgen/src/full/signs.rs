//! Hides the size of what `Integer.compare` and its kin give, since only the sign is specified.
//!
//! Seeds, the search and the shrinker keep to this. A stored input must keep its program, so one that
//! shows such a result still does.

use super::Sketch;
use super::tree::library::intrinsics;
use super::tree::{Expr, Function, Op, Unit};
use crate::number::{Num, Number};

fn gives_only_sign(expr: &Expr) -> bool {
    match expr.op {
        Op::Library(function) => matches!(function.name, "compare" | "compareUnsigned"),
        Op::Entry(entry) => entry.traits.gives_only_sign,
        _ => false,
    }
}

fn signum() -> &'static Function {
    let mut functions = intrinsics(Num::Int).iter();
    functions
        .find(|it| it.name == "signum")
        .expect("it is among them")
}

/// Whether an expression looks only at the sign of its first operand.
fn takes_sign(expr: &Expr) -> bool {
    match expr.op {
        Op::Is(_) => expr.operands[1].constant() == Some(Number::int(0)),
        op => op == Op::Library(signum()),
    }
}

fn hide(expr: &mut Expr, is_hidden: bool) {
    let hides_first = takes_sign(expr);
    for (index, operand) in expr.operands.iter_mut().enumerate() {
        hide(operand, hides_first && index == 0);
    }
    if gives_only_sign(expr) && !is_hidden {
        *expr = signum().of([std::mem::replace(expr, 0.into())]);
    }
}

impl Sketch {
    pub(crate) fn hide_magnitudes(&mut self) {
        for stmt in self.methods.values_mut().flat_map(|it| &mut it.body) {
            stmt.walk_exprs_mut(&mut |root| {
                hide(root, false);
                false
            });
        }
    }
}

impl Unit {
    /// How many such results it shows more of than their sign.
    pub(super) fn shown_magnitudes(&self) -> usize {
        let mut results = 0;
        let mut hidden = 0;
        for method in self.methods.values() {
            method.walk_exprs(|expr| {
                results += usize::from(gives_only_sign(expr));
                hidden += usize::from(takes_sign(expr) && gives_only_sign(&expr.operands[0]));
            });
        }
        results - hidden
    }
}

#[cfg(test)]
mod tests {
    use crate::full::mutators::{Vocabulary, fresh};
    use crate::full::shrink_steps;
    use crate::input::{Stream, TreeInput};

    #[test]
    fn hiding_leaves_no_magnitude_and_shrinking_shows_none() {
        let (vocabulary, random) = (Vocabulary::default(), &mut Stream::new(1));
        let unit = |input: &TreeInput| input.sketch.clone().complete(&input.header);
        let showing: Vec<_> = (0..2000)
            .map(|_| fresh(&vocabulary, vocabulary.pick_generator(random), random))
            .filter(|it| unit(it).shown_magnitudes() > 0)
            .take(3)
            .collect();
        assert_eq!(showing.len(), 3);
        for mut input in showing {
            input.sketch.hide_magnitudes();
            assert_eq!(unit(&input).shown_magnitudes(), 0);
            assert!(shrink_steps(&unit(&input)).all(|it| it.shown_magnitudes() == 0));
        }
    }
}
