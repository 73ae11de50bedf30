//! The kinds of operation in a program, and the program with some of them out of the compilers' sight.
//!
//! A signature names a place in the compiler, and a place may hold several bugs. The ingredients that a failure needs
//! tell those apart. A call or a field access moves into a method that is never compiled. The value of any other
//! operation passes through such a method. Either way the program computes what it did.

use std::collections::BTreeSet;
use std::sync::Arc;

use jitfuzz_classfile::Opcode::*;
use jitfuzz_classfile::{ClassFile, Draft, FieldType, MethodDescriptor, Primitive, Step};

use crate::backend::hotspot::warm_up::SCAFFOLDING;
use crate::backend::shims;
use crate::model::{GENERATED, Testcase};

/// The words at the end of a handle's method that only order its access.
const ORDERINGS: [&str; 5] = ["Acquire", "Release", "Volatile", "Opaque", "Plain"];

/// What the ingredient of each operator of the Vector API starts with.
const OPERATORS: &str = "VectorOperators.";

/// The name of the Vector API's operator that an ingredient is. A compiler that cannot see it uses no vector instruction.
pub(super) fn operator(ingredient: &str) -> Option<&str> {
    ingredient.strip_prefix(OPERATORS)
}

/// Whether an ingredient is a call of the library, or an operator.
pub(crate) fn is_call(ingredient: &str) -> bool {
    ingredient.contains('.')
}

fn is_watched(testcase: &Testcase, method: &str) -> bool {
    let is_generated = testcase.main_class.starts_with(GENERATED);
    !(is_generated && SCAFFOLDING.contains(&method))
}

/// Such as `array load` or `Long.compress`.
fn ingredient(testcase: &Testcase, class: &ClassFile, method: &str, step: &Step) -> Option<String> {
    // A reduction may have moved an operator into the scaffolding, which has none of its own.
    if let Some(field) = shims::member_of(step, &class.pool)
        && step.opcode == Getstatic
        && field.class.ends_with("/vector/VectorOperators")
    {
        return Some(format!("{OPERATORS}{}", field.name));
    }
    // Only an initializer may set a final field.
    let may_move = !method.starts_with('<');
    let kind = match step.opcode {
        _ if !is_watched(testcase, method) => return None,
        Iaload | Laload | Faload | Daload | Baload | Caload | Saload => "array load",
        Iastore | Lastore | Fastore | Dastore | Bastore | Castore | Sastore => "array store",
        Getfield => "field",
        Putfield if may_move => "field",
        Getstatic => "static field",
        Putstatic if may_move => "static field",
        Iand | Land => "mask",
        I2l | I2f | I2d | L2i | L2f | L2d | F2i | F2l | F2d | D2i | D2l | D2f | I2b | I2c | I2s => {
            "conversion"
        }
        Invokestatic | Invokevirtual | Invokeinterface => return call(testcase, class, step),
        _ => return None,
    };
    Some(kind.into())
}

fn call(testcase: &Testcase, class: &ClassFile, step: &Step) -> Option<String> {
    let callee = shims::member_of(step, &class.pool)?;
    if callee.class.starts_with("jitfuzz/")
        || testcase.classes.iter().any(|it| it.name == callee.class)
    {
        return None;
    }
    let owner = match callee.class.rsplit('/').next()? {
        _ if callee.class.starts_with('[') => "array",
        simple => simple,
    };
    if owner != "VarHandle" {
        return Some(format!("{owner}.{}", callee.name));
    }
    // A handle's method says nothing of the type that it works on.
    let name = ORDERINGS
        .iter()
        .fold(callee.name, |name, it| name.trim_end_matches(it));
    let descriptor = MethodDescriptor::parse(callee.descriptor).ok()?;
    let value = match name.starts_with("get") {
        true => descriptor.result.as_ref().or(descriptor.params.last()),
        false => descriptor.params.last(),
    };
    let of = match value? {
        FieldType::Primitive(it) => it.name(),
        _ => "reference",
    };
    Some(format!("VarHandle.{name} of {of}"))
}

/// All that a program has.
pub(super) fn of(testcase: &Testcase) -> Vec<String> {
    let mut found = BTreeSet::new();
    for class in &testcase.classes {
        for method in &class.methods {
            let drafts = method.code.iter().flat_map(Draft::of);
            let steps = drafts.flat_map(|draft| draft.steps);
            found.extend(steps.filter_map(|step| ingredient(testcase, class, &method.name, &step)));
        }
    }
    found.into_iter().collect()
}

/// The program with these ingredients hidden, and the flags that keep them so. `None` if it has none of them.
pub(in crate::backend::hotspot) fn hiding(
    testcase: &Testcase,
    hidden: &[String],
) -> Option<(Testcase, Vec<String>)> {
    let mut changed = testcase.clone();
    let stand_in = |class: &mut ClassFile, method: &str, step: &Step| {
        ingredient(testcase, class, method, step).filter(|it| hidden.contains(it))?;
        hide(class, step)
    };
    let classes = changed.classes.iter_mut();
    classes
        .map(|it| shims::replace(Arc::make_mut(it), stand_in))
        .filter(|&it| it)
        .last()?;
    let flag = format!("-XX:CompileCommand=exclude,*::{}*", shims::PREFIX);
    Some((changed, vec![flag]))
}

fn hide(class: &mut ClassFile, step: &Step) -> Option<Vec<Step>> {
    let as_it_is = |_: &mut _, _, _: &_| Vec::new();
    if let Some(descriptor) = shims::type_of(step, &class.pool) {
        return Some(vec![shims::add(
            class,
            &descriptor,
            as_it_is,
            Some(step.clone()),
        )?]);
    }
    let (popped, pushed) = step.opcode.effect()?;
    let value = [
        Primitive::Int,
        Primitive::Long,
        Primitive::Float,
        Primitive::Double,
    ]
    .map(FieldType::Primitive)
    .into_iter()
    .find(|it| Some(it.kind()) == pushed.or(popped.last().copied()))?;
    let identity = MethodDescriptor::parse(&format!("({value}){value}")).ok()?;
    let mut steps = vec![shims::add(class, &identity, as_it_is, None)?];
    steps.insert(usize::from(pushed.is_none()), step.clone());
    Some(steps)
}

#[cfg(test)]
mod tests {
    use jitfuzz_classfile::verify;
    use jitfuzz_classgen::{Program, SeedOptions, Shape};

    use super::*;
    use crate::backend::library_class;

    #[test]
    #[cfg(feature = "embedded")]
    fn a_program_with_all_its_ingredients_hidden_verifies() {
        let mut seen = BTreeSet::new();
        for seed in 1..=40 {
            let program = Program::from_seed(seed, &SeedOptions::of(Shape::Full));
            let testcase = Testcase::of_generated(&program);
            let all = of(&testcase);
            let Some((hidden, _)) = hiding(&testcase, &all) else {
                continue;
            };
            let find = &mut |name: &str| {
                let own = hidden.classes.iter().find(|it| it.name == name);
                own.cloned().or_else(|| library_class(name))
            };
            for class in &hidden.classes {
                assert_eq!(verify(class, find), Ok(()), "seed {seed}");
            }
            seen.extend(all);
        }
        assert!(seen.contains("array store") && seen.iter().any(|it| is_call(it)));
    }
}
