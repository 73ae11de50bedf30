//! Puts a call of a new static method, a *shim*, in the place of an instruction. The program computes what it did.
//!
//! The types between its instructions stay the same, so its frames only move, and no class of the library is needed.

use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::steps::load;
use jitfuzz_classfile::{
    Access, Bci, ClassFile, Code, ConstantPool, Draft, FieldType, FrameLocals, Kind, MemberRef,
    Method, MethodDescriptor, Operand, Step, VerificationType, instructions,
};

/// What the name of each starts with.
pub(super) const PREFIX: &str = "jitfuzzShim";

/// The field or the method that an instruction names.
pub(super) fn member_of<'p>(step: &Step, pool: &'p ConstantPool) -> Option<MemberRef<'p>> {
    let Operand::Pool(index) = step.operand else {
        return None;
    };
    pool.member(index).ok()
}

/// What a call or a field access pops and pushes, as a static method's type. A constructor's call has none.
pub(super) fn type_of(step: &Step, pool: &ConstantPool) -> Option<MethodDescriptor> {
    let member = member_of(step, pool)?;
    let receiver = match member.class.starts_with('[') {
        true => member.class.into(),
        false => format!("L{};", member.class),
    };
    let own = member.descriptor;
    let descriptor = match step.opcode {
        Invokestatic => own.into(),
        Invokevirtual | Invokeinterface => format!("({receiver}{}", own.strip_prefix('(')?),
        Getstatic => format!("(){own}"),
        Putstatic => format!("({own})V"),
        Getfield => format!("({receiver}){own}"),
        Putfield => format!("({receiver}{own})V"),
        _ => return None,
    };
    MethodDescriptor::parse(&descriptor).ok()
}

/// Adds a shim that loads each parameter, runs what `after_load` gives for its position and type, and then runs `body`.
/// It gives the call.
pub(super) fn add(
    class: &mut ClassFile,
    descriptor: &MethodDescriptor,
    mut after_load: impl FnMut(&mut ConstantPool, usize, &FieldType) -> Vec<Step>,
    body: Option<Step>,
) -> Option<Step> {
    let mut draft = Draft::default();
    let mut slots = 0;
    for (position, parameter) in descriptor.params.iter().enumerate() {
        draft.steps.push(load(slots, parameter.kind()));
        draft
            .steps
            .extend(after_load(&mut class.pool, position, parameter));
        slots += parameter.kind().slots();
    }
    draft.steps.extend(body);
    draft
        .steps
        .push(return_of(descriptor.result.as_ref().map(FieldType::kind)).into());
    let mut code = draft.encode(&class.pool).ok()?;
    (code.max_stack, code.max_locals) = (slots + 2, slots);

    let (name, descriptor) = (
        format!("{PREFIX}{}", class.methods.len()),
        descriptor.to_string(),
    );
    let index = match class.is_interface() {
        true if class.version.major < 52 => return None,
        true => class
            .pool
            .add_interface_method(&class.name, &name, &descriptor),
        false => class.pool.add_method(&class.name, &name, &descriptor),
    };
    let access = Access::PRIVATE | Access::STATIC | Access::SYNTHETIC;
    class
        .methods
        .push(Method::new(access, name, descriptor, Some(code)));
    Some(Step::new(Invokestatic, Operand::Pool(index)))
}

fn return_of(kind: Option<Kind>) -> Opcode {
    match kind {
        None => Return,
        Some(Kind::Int) => Ireturn,
        Some(Kind::Long) => Lreturn,
        Some(Kind::Float) => Freturn,
        Some(Kind::Double) => Dreturn,
        Some(Kind::Ref) => Areturn,
    }
}

/// Replaces instructions by straight code that does the same to the stack, and needs no deeper one. `stand_in` is told
/// the name of the method, and gets its instructions from the last to the first. It says whether any was replaced. A method that would be too large stays as it is.
pub(super) fn replace(
    class: &mut ClassFile,
    mut stand_in: impl FnMut(&mut ClassFile, &str, &Step) -> Option<Vec<Step>>,
) -> bool {
    let mut is_changed = false;
    for position in 0..class.methods.len() {
        let Method { name, code, .. } = class.methods[position].clone();
        let Some((old, mut draft)) =
            code.and_then(|it| Draft::of(&it).ok().map(|draft| (it, draft)))
        else {
            continue;
        };
        let mut lengths = vec![None; draft.steps.len()];
        for at in (0..draft.steps.len()).rev() {
            if let Some(steps) = stand_in(class, &name, &draft.steps[at]) {
                lengths[at] = Some(steps.len());
                draft.splice(at..at + 1, steps);
            }
        }
        if lengths.iter().any(Option::is_some)
            && let Ok(new) = draft.encode(&class.pool)
        {
            class.methods[position].code = Some(with_frames_of(old, new, &lengths));
            is_changed = true;
        }
    }
    is_changed
}

/// `lengths` says how many instructions of `new` stand for each of `old` that was replaced.
fn with_frames_of(old: Code, mut new: Code, lengths: &[Option<usize>]) -> Code {
    let starts = |code: &Code| Vec::from_iter(instructions(&code.bytes).flatten().map(|it| it.bci));
    let (old_starts, all_new) = (starts(&old), starts(&new));
    let mut position = 0;
    let new_starts = Vec::from_iter(lengths.iter().map(|length| {
        position += length.unwrap_or(1);
        all_new[position - length.unwrap_or(1)]
    }));
    let moved = |bci: Bci| {
        old_starts
            .binary_search(&bci)
            .map_or(bci, |at| new_starts[at])
    };
    (new.max_stack, new.max_locals, new.frames) = (old.max_stack, old.max_locals, old.frames);
    for frame in &mut new.frames {
        frame.bci = moved(frame.bci);
        let locals = match &mut frame.locals {
            FrameLocals::Append(types) | FrameLocals::Full(types) => &mut types[..],
            FrameLocals::Same | FrameLocals::Chop(_) => &mut [],
        };
        for entry in locals.iter_mut().chain(&mut frame.stack) {
            if let VerificationType::Uninitialized(bci) = entry {
                *bci = moved(*bci);
            }
        }
    }
    let unset = old.unset_fields.into_iter();
    new.unset_fields = unset.map(|(bci, fields)| (moved(bci), fields)).collect();
    new
}
