//! Edits of one operation or one value on the stack.

use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::steps::{load, loaded, store};
use jitfuzz_classfile::{Access, FieldType, Operand, Primitive, Step};

use super::Site;
use crate::number::{Num, Number, Prim};
use crate::variant::body::{descriptor_of, kind_of};
use crate::variant::flow::is_conditional;
use crate::variant::patch::Patch;

fn is_operator(opcode: Opcode) -> bool {
    (Iadd..=IfAcmpne).contains(&opcode) && opcode != Iinc || matches!(opcode, Ifnull | Ifnonnull)
}

/// Another operator with the same operands and result. The test of a loop has a mutator of its own.
pub(super) fn operator(site: &mut Site<'_, '_>) -> Option<()> {
    let old = site.step().clone();
    let draft = &site.body.draft;
    let mut exits = site.body.loops.iter().filter_map(|it| it.exit(draft));
    if !is_operator(old.opcode) || is_conditional(&old) && exits.any(|(test, _)| test == site.at) {
        return None;
    }
    let is_like = |it: &Opcode| {
        is_operator(*it)
            && *it != old.opcode
            && (it.format(), it.effect()) == (old.opcode.format(), old.opcode.effect())
    };
    let new = site
        .random
        .choose(Opcode::ALL.into_iter().filter(is_like))?;
    site.body.draft.steps[site.at].opcode = new;
    Some(())
}

/// Another local of the same type, in place of a number, an array or a constant.
pub(super) fn operand(site: &mut Site<'_, '_>) -> Option<()> {
    if let Some(constant) = site.body.constant(site.at) {
        let code = Patch::of(site.variable(constant.num));
        return site.replace(code);
    }
    let (old, kind) = loaded(site.step())?;
    let locals = site.locals();
    let (_, ty) = locals.iter().find(|(local, _)| *local == old)?;
    // Unlocking another object than was locked may fail in compiled code and not in an interpreter.
    if matches!(ty, FieldType::Object(_)) || site.body.opcode(site.at + 1) == Monitorexit {
        return None;
    }
    let others = locals.iter().filter(|it| it.0 != old && it.1 == *ty);
    let &(new, _) = site.random.choose(others)?;
    site.replace(Patch::of([load(new, kind)]))
}

/// One more operation on the number at the top of the stack.
pub(super) fn deepen(site: &mut Site<'_, '_>) -> Option<()> {
    let num = site.top()?;
    let random = &mut site.random;
    let code = match random.below(if num.is_integral() { 6 } else { 3 }) {
        0 => {
            let other = random.choose(Num::ALL.into_iter().filter(|&it| it != num))?;
            Patch::of([num.conversion_to(other)?, other.conversion_to(num)?])
        }
        1 => {
            let operator = num.op(random.pick(&[Iadd, Isub, Imul]));
            Patch::of(site.variable(num).into_iter().chain([operator.into()]))
        }
        2 => {
            let operator = num.op(random.pick(&[Iadd, Isub, Imul, Idiv, Irem]));
            let value = Number::whole(num, random.pick(&[1, 2, 3, 4, -1, 7, 16, 100]));
            Patch::of([site.body.number(value), operator.into()])
        }
        3 => {
            let operator = num.op(random.pick(&[Iand, Iand, Ior, Ixor]));
            let value = site.edge(num);
            Patch::of([site.body.number(value), operator.into()])
        }
        4 => {
            let operator = num.op(random.pick(&[Ishl, Ishr, Iushr]));
            let count = random.pick(&[1, 2, 3, 7, 8, 15, 16, 24, 31, 32, 63]);
            Patch::of([site.body.int(count), operator.into()])
        }
        _ => {
            let narrowing = Some(random.pick(&[I2b, I2c, I2s]));
            let opcodes = [
                num.conversion_to(Num::Int),
                narrowing,
                Num::Int.conversion_to(num),
            ];
            Patch::of(opcodes.into_iter().flatten())
        }
    };
    site.insert(code)
}

pub(super) fn through_field(site: &mut Site<'_, '_>) -> Option<()> {
    let zero = Number::whole(site.top()?, 0);
    let flags = site
        .random
        .pick(&[Access::default(), Access::default(), Access::VOLATILE]);
    let [read, write] = site.body.new_field(zero, flags)?;
    site.insert(Patch::of([write, read]))
}

/// The array does not escape, so a compiler can remove it.
pub(super) fn through_array(site: &mut Site<'_, '_>) -> Option<()> {
    let num = site.top()?;
    let kind = kind_of(num);
    let element = Primitive::from_letter(descriptor_of(num).chars().next()?)?;
    let value = site.body.new_locals(kind.slots());
    let length = site.random.pick(&[1, 2, 5]);
    let last = site.body.int(length - 1);
    let mut code = Patch::of([store(value, kind), site.body.int(length)]);
    code.step(Step::new(Newarray, Operand::NewArray(element)))
        .steps([Dup.into(), last.clone(), load(value, kind)])
        .step(Prim::from(num).store_op())
        .step(last)
        .step(Prim::from(num).load_op());
    site.insert(code)
}

pub(super) fn through_box(site: &mut Site<'_, '_>) -> Option<()> {
    let num = site.top()?;
    let class = format!(
        "java/lang/{}",
        num.select(["Integer", "Long", "Float", "Double"])
    );
    let value = descriptor_of(num);
    let body = &mut *site.body;
    let code = Patch::of([
        body.call(
            Invokestatic,
            &class,
            "valueOf",
            &format!("({value})L{class};"),
        ),
        body.call(
            Invokevirtual,
            &class,
            &format!("{}Value", num.name()),
            &format!("(){value}"),
        ),
    ]);
    site.insert(code)
}
