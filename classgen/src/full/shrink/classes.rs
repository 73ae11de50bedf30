//! Edits of the declared classes. Linking removes a class that nothing names any more, so no edit has to.

use super::Countdown;
use super::methods::count;
use crate::full::tree::{
    Class, ClassKind, Directives, Modifier, Op, Purpose, Selector, Stmt, Unit,
};

/// Drops a modifier, a component or a directive, or gives all values an identity.
pub(super) fn simplify(unit: &mut Unit, countdown: &mut Countdown) {
    if unit.needs().is_preview() && !has_value_arrays(unit) && countdown.is_due() {
        return give_identity(unit);
    }
    for class in Vec::from_iter(unit.classes.iter().copied()) {
        if let Class::Declared(number) = class {
            simplify_class(unit, number, countdown);
        }
    }
    for &selector in &unit.selectors {
        if let Selector::Declared(number) = selector {
            let directives = &mut unit.declarations.methods[usize::from(number)].directives;
            if *directives != Directives::default() && countdown.is_due() {
                *directives = Directives::default();
            }
        }
    }
}

fn has_value_arrays(unit: &Unit) -> bool {
    let mut has_any = false;
    for method in unit.methods.values() {
        method.walk_exprs(|expr| has_any |= matches!(expr.op, Op::NewValueArray(..)));
    }
    has_any
}

fn give_identity(unit: &mut Unit) {
    for it in &mut unit.declarations.declared {
        it.modifiers = it
            .modifiers
            .with(Modifier::Value, false)
            .with(Modifier::LooselyConsistent, false);
        it.components
            .iter_mut()
            .for_each(|it| it.is_null_free = false);
    }
}

fn simplify_class(unit: &mut Unit, number: u8, countdown: &mut Countdown) {
    use Modifier::*;
    let class = Class::Declared(number);
    let it = unit.declarations.of(class);
    let is_unread = |&position: &usize| {
        it.kind != ClassKind::Enum && count(unit, Op::Field(it.components[position].field)) == 0
    };
    if let Some(position) = (0..it.components.len())
        .filter(is_unread)
        .find(|_| countdown.is_due())
    {
        return remove_component(unit, number, position);
    }
    let is_cloned = count(unit, Op::CloneObject(class)) > 0;
    let it = &mut unit.declarations.declared[usize::from(number)];
    for modifier in [
        NotPreloaded,
        PreloadsNothing,
        LooselyConsistent,
        Sealed,
        Cloneable,
    ] {
        if it.has(modifier) && !(modifier == Cloneable && is_cloned) && countdown.is_due() {
            it.modifiers = it.modifiers.with(modifier, false);
        }
    }
    for component in &mut it.components {
        if component.is_null_free && countdown.is_due() {
            component.is_null_free = false;
        }
    }
}

/// It goes from the class, and from each `new` and each constructor of the class and its subclasses.
fn remove_component(unit: &mut Unit, number: u8, position: usize) {
    let (class, classes) = (Class::Declared(number), &unit.declarations);
    let operand = classes.parameters(class).len() - classes.of(class).components.len() + position;
    let inherits = |other| classes.lineage(other).any(|it| it == class);
    for method in unit.methods.values_mut() {
        method.walk_exprs_mut(|expr| {
            if matches!(expr.op, Op::New(other) if inherits(other)) {
                expr.operands.remove(operand);
            }
        });
        if method.signature.purpose == Purpose::Constructor && inherits(method.signature.owner) {
            method.parameters.remove(1 + operand);
        }
        for stmt in &mut method.body {
            if let Stmt::Construct { early } = stmt
                && method.signature.owner == class
            {
                *early -= u8::from(usize::from(*early) > position);
            }
        }
    }
    unit.declarations.declared[usize::from(number)]
        .components
        .remove(position);
}
