//! Edits of the way to compiled code.

use super::Edit;
use super::sites::Site;
use crate::full::builder::Builder;
use crate::full::tree::{Method, Purpose, Stmt, Tier};

pub(super) fn directives(edit: &mut Edit<'_>) -> Option<()> {
    let helpers = edit
        .input
        .sketch
        .methods
        .iter()
        .filter(|(_, it)| it.signature.purpose == Purpose::Helper);
    let id = edit.random.choose(helpers.map(|(&id, _)| id))?;
    let b = edit.builder();
    direct(&b, edit.input.sketch.methods.get_mut(&id)?);
    Some(())
}

/// Draws a helper's directives. One that holds a whole case is never kept from the last compiler.
pub(super) fn direct(b: &Builder, method: &mut Method) {
    let mut has_case = false;
    method.walk(|stmt| has_case |= matches!(stmt, Stmt::Idiom(..)));
    let old = method.signature.directives.tier;
    method.signature.directives = b.directives();
    if has_case || old == Tier::Late {
        method.signature.directives.tier = old;
    }
}

pub(super) fn strike(edit: &mut Edit<'_>) -> Option<()> {
    let site = Site::any_gap(&edit.input.sketch, edit.random);
    edit.build_at(site, |b, cursor| cursor.insert(b.block(|| b.strike())));
    Some(())
}
