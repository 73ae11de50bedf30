//! Moves code out into a method of its own, and a method's code into its caller.

use jitfuzz_classfile::Opcode::*;
use jitfuzz_classfile::steps::{load, move_locals, store};
use jitfuzz_classfile::{
    Access, Bci, ClassFile, Constant, CpIndex, Draft, FieldType, Method, MethodDescriptor, Operand,
    Step,
};

use super::Site;
use crate::variant::body::{Body, num_of};
use crate::variant::flow::{read, written};
use crate::variant::patch::Patch;

/// A longer method is not inlined.
const LONGEST_CALLEE: usize = 300;

/// The new method takes the locals that the statements read, and gives back at most one number.
pub(super) fn outline(site: &mut Site<'_, '_>) -> Option<()> {
    // Only an initializer may write a final field.
    if site.body.class.is_interface() || site.body.method().name.starts_with('<') {
        return None;
    }
    let region = site.body.region(site.at, &mut site.random)?;
    let steps = &site.body.draft.steps[region.clone()];
    let mut outputs = Vec::from_iter(steps.iter().filter_map(written));
    // A handler would see the values from before the call.
    if !outputs.is_empty() && site.body.handlers_of(site.at).next().is_some() {
        return None;
    }
    outputs.sort_unstable();
    outputs.dedup();
    outputs.retain(|&local| site.body.is_live(local, region.end));
    let locals = site.locals();
    let output = match outputs[..] {
        [] => None,
        [one] => Some(locals.iter().find(|(local, _)| *local == one)?),
        _ => return None,
    };
    let is_read = |local| steps.iter().any(|step| read(step) == Some(local));
    let inputs: Vec<_> = (locals.iter())
        .filter(|&it| Some(it) == output || is_read(it.0) && site.body.is_live(it.0, site.at))
        .collect();
    let descriptor = MethodDescriptor {
        params: inputs.iter().map(|(_, ty)| ty.clone()).collect(),
        result: output.map(|(_, ty)| ty.clone()),
    };

    // The parameters are copied to where the statements expect them, above the parameters.
    let offset = descriptor.param_slots();
    let mut callee = Patch::default();
    let mut parameter = 0;
    for (local, ty) in &inputs {
        callee.steps([load(parameter, ty.kind()), store(local + offset, ty.kind())]);
        parameter += ty.kind().slots();
    }
    let mut statements = Draft::from(Patch::copy_of(&site.body.draft, region.clone()));
    move_locals(&mut statements, |local| local + offset);
    callee.append(statements);
    match output {
        Some((local, ty)) => callee
            .step(load(local + offset, ty.kind()))
            .step(num_of(ty.kind())?.op(Ireturn)),
        None => callee.step(Return),
    };

    let body = &mut *site.body;
    let name = body.new_name();
    let descriptor = MethodDescriptor::parse(&descriptor.to_string())
        .ok()?
        .to_string();
    let mut class = body.class.clone();
    let position = class.methods.len();
    class
        .methods
        .push(Method::new(Access::STATIC, &name, &descriptor, None));
    site.program.install(&mut class, position, callee.into())?;
    let owner = class.name.clone();
    body.class = class;
    let mut code = Patch::of(inputs.iter().map(|(local, ty)| load(*local, ty.kind())));
    code.step(body.call(Invokestatic, &owner, &name, &descriptor))
        .steps(output.map(|(local, ty)| store(*local, ty.kind())));
    body.replace(region, code);
    Some(())
}

/// A call of a static method of the same class.
pub(super) fn inline(site: &mut Site<'_, '_>) -> Option<()> {
    let call = site
        .body
        .member(site.at)
        .filter(|_| site.step().opcode == Invokestatic)?;
    let callee = site
        .program
        .callee(call)
        .filter(|it| it.class == site.body.at.class)?;
    let class = site.body.class.clone();
    let method = &class.methods[callee.method];
    let draft = site.program.draft(callee)?;
    if draft.steps.len() > LONGEST_CALLEE || method.access.contains(Access::SYNCHRONIZED) {
        return None;
    }
    let code = inlined(site.body, &class, method)?;
    site.replace(code)
}

/// The code of a static method of any class, to stand in a body in place of a call of it. `None` if it has a call site
/// or a constant that is computed, which belong to their class.
pub(super) fn inlined(body: &mut Body, class: &ClassFile, method: &Method) -> Option<Patch> {
    let original = method.code.as_ref()?;
    let mut draft = Draft::of(original).ok()?;
    let mut import = |index| import(class, index, &mut body.class);
    let end = Bci(draft.steps.len() as u16);
    for step in &mut draft.steps {
        if let Operand::Pool(index) | Operand::MultiArray { class: index, .. } = &mut step.operand {
            *index = import(*index)?;
        } else if step.opcode.is_return() {
            *step = Step::new(Goto, Operand::Target(end));
        }
        step.line = None;
    }
    for caught in draft.handlers.iter_mut().flat_map(|it| &mut it.catch_type) {
        *caught = import(*caught)?;
    }
    let first = body.new_locals(original.max_locals);
    move_locals(&mut draft, |local| local.saturating_add(first));
    let descriptor = MethodDescriptor::parse(&method.descriptor).ok()?;
    let mut next = first.checked_add(descriptor.param_slots())?;
    let mut code = Patch::default();
    for kind in descriptor.params.iter().rev().map(FieldType::kind) {
        next -= kind.slots();
        code.step(store(next, kind));
    }
    code.append(draft);
    Some(code)
}

/// Copies a constant to another class.
fn import(from: &ClassFile, index: CpIndex, to: &mut ClassFile) -> Option<CpIndex> {
    let pool = &mut to.pool;
    Some(match from.pool.get(index) {
        number @ (Constant::Integer(_)
        | Constant::Long(_)
        | Constant::Float(_)
        | Constant::Double(_)) => pool.add(number.clone()),
        Constant::Class(_) => pool.add_class(from.pool.class_name(index).ok()?),
        Constant::String(_) => pool.add_string_utf16(&from.pool.string(index).ok()?),
        Constant::Member(..) => pool.add_member(from.pool.member(index).ok()?),
        _ => return None,
    })
}
