//! Edits of what is around the statements: flags, arguments, data, and the VM's options.

use super::Edit;
use super::generators::draw_calls;
use crate::full::tree::{Encoding, Purpose};
use crate::number::Number;
use crate::{CONFIG, ClassVersion};

pub(super) fn method_flags(edit: &mut Edit<'_>) -> Option<()> {
    let methods = &mut edit.input.sketch.methods;
    let id = edit.random.choose(methods.keys().copied())?;
    let signature = &mut methods.get_mut(&id)?.signature;
    match edit.random.below(6) {
        0 => {
            signature.encoding = edit.random.pick(&[
                Encoding::Shortest,
                Encoding::WideLocals,
                Encoding::WideOperands,
                Encoding::Padded,
            ])
        }
        1 => edit
            .input
            .header
            .set_class_version(edit.random.pick(&[ClassVersion::V49, ClassVersion::V52])),
        // Which of the virtual methods runs is not known here, so they change together.
        _ => {
            let purpose = signature.purpose;
            let is_synchronized = !signature.is_synchronized;
            for (&other, method) in methods {
                if other == id
                    || (method.signature.purpose == purpose && purpose != Purpose::Helper)
                {
                    method.signature.is_synchronized = is_synchronized;
                }
            }
        }
    }
    Some(())
}

/// Draws all arguments anew, or sets some to the program's constants and their neighbours.
pub(super) fn arguments(edit: &mut Edit<'_>) -> Option<()> {
    let mut constants = Vec::new();
    for method in edit.input.sketch.methods.values() {
        method.walk_exprs(|expr| constants.extend(expr.constant()));
    }
    if constants.is_empty() || edit.random.one_in(2) {
        draw_calls(edit.input, edit.random);
        return Some(());
    }
    for input in &mut edit.input.arguments {
        let constant = edit.random.pick(&constants);
        let neighbour = constant
            .bits()
            .wrapping_add(edit.random.pick(&[0, 0, 1, -1]));
        let num = constant.num;
        input.arguments[num as usize] = Number::from_bits(num, neighbour);
    }
    Some(())
}

/// Draws other contents for the shared arrays, and sometimes a greater length.
pub(super) fn data(edit: &mut Edit<'_>) -> Option<()> {
    edit.input.header.redraw_pools(edit.random);
    if edit.random.one_in(4) {
        let len = &mut edit.input.sketch.len;
        *len = edit.random.pick(&CONFIG.array_lens).max(*len);
    }
    Some(())
}

/// Draws other modes, and some of the tuning anew.
pub(super) fn options(edit: &mut Edit<'_>) -> Option<()> {
    edit.input.header.redraw_mode_tuning(edit.random);
    let odds = edit.random.pick(&[1, 2, 4]);
    edit.input.header.redraw_tuning(odds, edit.random);
    Some(())
}
