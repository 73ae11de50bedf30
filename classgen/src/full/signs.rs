//! Hides the size of what `Integer.compare` and its kin give, since only the sign is specified.
//!
//! Seeds, the search and the shrinker keep to this. A stored input must keep its program, so one that
//! shows such a result still does.

use super::Sketch;
use super::tree::library::intrinsics;
use super::tree::{Expr, Function, Method, Op, Unit};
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

fn hide_in<'m>(methods: impl Iterator<Item = &'m mut Method>) {
    for stmt in methods.flat_map(|method| &mut method.body) {
        stmt.walk_exprs_mut(&mut |root| {
            hide(root, false);
            false
        });
    }
}

impl Sketch {
    pub(crate) fn hide_magnitudes(&mut self) {
        hide_in(self.methods.values_mut());
    }
}

impl Unit {
    pub(crate) fn hide_magnitudes(&mut self) {
        hide_in(self.methods.values_mut());
    }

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
    use crate::full::{decode, seed_records, shrink_steps};
    use crate::input::{self, Stream};
    use crate::{Filter, SeedOptions, Shape, seed_bytes};

    #[test]
    fn hiding_leaves_no_magnitude_and_shrinking_shows_none() {
        let options = SeedOptions::of(Shape::Full);
        let unit = |seed| {
            let (header, _) = input::split(&seed_bytes(seed, Shape::Full));
            decode(
                &header,
                &seed_records(seed, &options, &mut Stream::new(seed)),
                &options,
                &Filter::default(),
            )
        };
        let showing: Vec<_> = (0..400)
            .map(unit)
            .filter(|it| it.shown_magnitudes() > 0)
            .take(3)
            .collect();
        assert_eq!(showing.len(), 3);
        for mut unit in showing {
            unit.hide_magnitudes();
            assert_eq!(unit.shown_magnitudes(), 0);
            assert!(shrink_steps(&unit).all(|it| it.shown_magnitudes() == 0));
        }
    }
}
