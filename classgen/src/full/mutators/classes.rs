//! The edit of a declared class.

use super::Edit;
use crate::full::tree::Modifier::*;
use crate::library::Requirement;

/// Turns one modifier of a class or of a component on or off, or gives a component another type or position.
pub(super) fn declaration(edit: &mut Edit<'_>) -> Option<()> {
    let b = edit.builder();
    let declared = &mut edit.input.sketch.classes.declared;
    let position = edit.random.choose(0..declared.len())?;
    let class = &mut declared[position];
    let Some(index) = edit
        .random
        .choose(0..class.components.len())
        .filter(|_| b.flag())
    else {
        let mut modifiers = vec![Final, Cloneable];
        modifiers.extend(b.may_need(Requirement::SEALED).then_some(Sealed));
        if b.may_need(Requirement::VALUES) {
            modifiers.extend([Value, LooselyConsistent, NotPreloaded, PreloadsNothing]);
        }
        let modifier = b.pick(&modifiers);
        class.modifiers = class.modifiers.with(modifier, !class.has(modifier));
        return Some(());
    };
    let component = &mut class.components[index];
    match b.below(6) {
        0 => component.is_null_free ^= true,
        1 => component.is_final ^= true,
        2 => component.field.is_volatile ^= true,
        3 => class.components.swap(0, index),
        _ => component.field.ty = b.member_type(b.flag()),
    }
    Some(())
}
