//! Applies the [rules](super::rules) to a class.
//!
//! An edit may change any value, so no argument of a call is safe from it. A call that could touch files, processes or
//! the network is therefore taken out, whether or not the test reaches it. No variant has one, and no reduction of
//! a variant can bring one back.

use std::sync::Arc;

use jitfuzz_classfile::Opcode::*;
use jitfuzz_classfile::{
    ClassFile, Constant, CpIndex, MemberKind, MemberRef, MethodDescriptor, Operand, Step,
};

use super::rules::{self, Treatment};
use crate::variant::classes::Classes;
use crate::variant::patch::Patch;
use crate::variant::runtime;

pub(super) fn confine(program: &mut Classes<'_>, position: usize) -> Result<(), String> {
    let before = program.own[position].clone();
    let mut class = ClassFile::clone(&before);
    for at in program.methods_of(position) {
        let name = format!("{}.{}", before.name, before.methods[at.method].name);
        let unfit = || format!("the types in {name} cannot be inferred");
        let mut draft = program.draft(at).ok_or_else(unfit)?;
        for place in (0..draft.steps.len()).rev() {
            if let Some(code) = stand_in(program, &before, &mut class, &draft.steps[place]) {
                code.replace(&mut draft, place..place + 1);
            }
        }
        if program.install(&mut class, at.method, draft).is_none() {
            // It may name a class that is missing, and may never run.
            let code = refusal(&mut class, &name).into();
            program
                .install(&mut class, at.method, code)
                .ok_or_else(unfit)?;
        }
    }
    class.compact_pool().map_err(|cause| cause.to_string())?;
    program.own[position] = Arc::new(class);
    Ok(())
}

fn refusal(class: &mut ClassFile, what: &str) -> Patch {
    let text = class.pool.add_string(&what.replace('/', "."));
    Patch::of([
        Step::new(Ldc, Operand::Pool(text)),
        runtime::call(class, "refuse", "(Ljava/lang/String;)Ljava/lang/Error;"),
        Athrow.into(),
    ])
}

fn treatment(program: &Classes<'_>, member: MemberRef<'_>) -> Treatment {
    let is_own = |class: &str| program.position(class).is_some();
    // One of the test's classes may inherit the member from the library.
    let inherited = is_own(member.class)
        .then(|| program.holder(member))
        .flatten();
    let class = inherited.as_ref().map_or(member.class, |it| &it.name);
    let unnamed = if is_own(class) {
        Treatment::Allow
    } else {
        Treatment::Refuse
    };
    rules::treatment(class, member.name).unwrap_or(unnamed)
}

/// What a constant names that a variant may not use. It looks into method handles and bootstrap methods.
fn forbidden(program: &Classes<'_>, class: &ClassFile, index: CpIndex) -> Option<String> {
    match class.pool.get(index) {
        Constant::Class(_) => {
            let name = class.pool.class_name(index).ok()?;
            (program.position(name).is_none() && !rules::is_open(name)).then(|| name.into())
        }
        Constant::MethodHandle(..) => {
            let (_, member) = class.pool.method_handle(index).ok()?;
            (treatment(program, member) != Treatment::Allow)
                .then(|| format!("{}.{}", member.class, member.name))
        }
        // Its arguments may be computed in turn, and javac makes few of them.
        Constant::Dynamic(..) => Some("a computed constant".into()),
        &Constant::InvokeDynamic(bootstrap, _) => {
            let method = class.bootstrap_methods.get(usize::from(bootstrap))?;
            let mut parts = method.arguments.iter().chain([&method.handle]);
            parts.find_map(|&part| forbidden(program, class, part))
        }
        _ => None,
    }
}

/// The code that takes an instruction's place, if it may not stay. Constants are read in `before` and added to `class`.
fn stand_in(
    program: &Classes<'_>,
    before: &ClassFile,
    class: &mut ClassFile,
    step: &Step,
) -> Option<Patch> {
    let Operand::Pool(index) = step.operand else {
        return None;
    };
    if matches!(step.opcode, Ldc | LdcW | Ldc2W | Invokedynamic) {
        return forbidden(program, before, index).map(|what| refusal(class, &what));
    }
    let member = before.pool.member(index).ok()?;
    let with_member = |class: &mut ClassFile, other| {
        Step::new(step.opcode, Operand::Pool(class.pool.add_member(other)))
    };
    let or_own = |name: &'static str, own| if name.is_empty() { own } else { name };
    let code = match treatment(program, member) {
        Treatment::Allow => return None,
        Treatment::Refuse => None,
        Treatment::Observe => observing(class, step, member),
        Treatment::Redirect(owner, name) => {
            let other = MemberRef {
                class: or_own(owner, member.class),
                name: or_own(name, member.name),
                ..member
            };
            Some(Patch::of([with_member(class, other)]))
        }
        Treatment::Seed if member.descriptor != "()V" => return None,
        Treatment::Seed => {
            let seeded = MemberRef {
                descriptor: "(J)V",
                ..member
            };
            Some(Patch::of([Lconst1.into(), with_member(class, seeded)]))
        }
        Treatment::OwnClass => member
            .descriptor
            .starts_with("(Ljava/lang/String;)")
            .then(|| {
                let descriptor = "(Ljava/lang/String;)Ljava/lang/String;";
                Patch::of([
                    runtime::call(class, "ownClassName", descriptor),
                    step.clone(),
                ])
            }),
    };
    Some(code.unwrap_or_else(|| refusal(class, &format!("{}.{}", member.class, member.name))))
}

/// `None` if the call has a result, unless that is its receiver, as with `printf`.
fn observing(class: &mut ClassFile, step: &Step, call: MemberRef<'_>) -> Option<Patch> {
    if call.kind == MemberKind::Field {
        return None;
    }
    let descriptor = MethodDescriptor::parse(call.descriptor).ok()?;
    let arguments = descriptor.params.iter().rev();
    let mut code = Patch::of(arguments.map(|it| runtime::see(class, it.kind())));
    let has_receiver = step.opcode != Invokestatic;
    match descriptor.result {
        None if has_receiver => code.step(Pop),
        None => code.step(Nop),
        Some(result) if has_receiver && result.class_name()? == call.class => code.step(Nop),
        Some(_) => return None,
    };
    Some(code)
}
