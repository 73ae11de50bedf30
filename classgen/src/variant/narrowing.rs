//! Keeps the arguments of a call within their declared types after an edit.
//!
//! To the verifier a `byte` is any `int`, so an edit may leave 300 in one. A field, an array and a return cut that to size,
//! and a call does not. A compiler may then rely on what javac's code always does, as C2 does when it removes a
//! `Byte.valueOf` that would throw.

use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::steps::{load, store};
use jitfuzz_classfile::{FieldType, MethodDescriptor, Operand, Primitive};

use super::body::Body;
use super::classes::Classes;
use super::patch::Patch;

/// Narrows the arguments in each method that is not as it was `before`. `None` if one has no room for that.
pub(super) fn narrow_arguments(program: &mut Classes<'_>, before: &Classes<'_>) -> Option<()> {
    for at in program.methods() {
        let old = before
            .own
            .get(at.class)
            .and_then(|it| it.methods.get(at.method));
        if old == Some(&program.own[at.class].methods[at.method]) {
            continue;
        }
        let mut body = program.body(at)?;
        let calls = (0..body.len())
            .rev()
            .filter_map(|at| narrow_call(&mut body, at));
        if calls.count() > 0 {
            program.commit(body)?;
        }
    }
    Some(())
}

fn narrowing(parameter: &FieldType) -> &'static [Opcode] {
    match parameter {
        FieldType::Primitive(Primitive::Boolean) => &[Iconst1, Iand],
        FieldType::Primitive(Primitive::Byte) => &[I2b],
        FieldType::Primitive(Primitive::Char) => &[I2c],
        FieldType::Primitive(Primitive::Short) => &[I2s],
        _ => &[],
    }
}

/// `None` if the instruction is no call with a narrow parameter.
fn narrow_call(body: &mut Body, at: usize) -> Option<()> {
    let step = &body.draft.steps[at];
    let descriptor = match (step.opcode, &step.operand) {
        (Invokedynamic, &Operand::Pool(index)) => body.class.pool.dynamic(index).ok()?.descriptor,
        _ => body.member(at)?.descriptor,
    };
    let parameters = MethodDescriptor::parse(descriptor).ok()?.params;
    let first = parameters.iter().position(|it| !narrowing(it).is_empty())?;
    let above = parameters[first + 1..].iter();
    let above: Vec<_> = above
        .map(|it| (body.new_locals(it.kind().slots()), it))
        .collect();
    let mut code = Patch::of(
        above
            .iter()
            .rev()
            .map(|&(local, it)| store(local, it.kind())),
    );
    code.steps(narrowing(&parameters[first]).iter().copied());
    for (local, parameter) in above {
        code.step(load(local, parameter.kind()))
            .steps(narrowing(parameter).iter().copied());
    }
    body.insert(at, code);
    Some(())
}
