//! Takes one kind of operation out of a program, to see whether its failure needs that kind.
//!
//! The program then computes something else, which does not matter: the reference runs the changed one too.

use std::sync::Arc;

use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::{
    Access, ClassFile, ConstantPool, Instruction, Operand, Step, instructions,
};

use crate::backend::hotspot::warm_up::SCAFFOLDING;
use crate::backend::shims;
use crate::model::Testcase;

/// The end of `h ^ h >>> 32`, with which a generated program mixes its hash. Without that shift every hash would be 0, and
/// every failure would seem to need a shift.
const HASH_STEP: [u8; 4] = [Bipush as u8, 32, Lushr as u8, Lxor as u8];

const VALUE_ARRAYS: &str = "jdk/internal/value/ValueClass";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operation {
    Initializer,
    Monitor,
    Division,
    Shift,
    /// Being a value class. It is asked about apart from the others.
    ValueClass,
}

impl Operation {
    /// Those that a program has only for a reason come first.
    pub(super) const ALL: [Self; 4] = [
        Self::Initializer,
        Self::Monitor,
        Self::Division,
        Self::Shift,
    ];

    pub(super) fn name(self) -> &'static str {
        ["initializer", "monitor", "division", "shift", "values"][self as usize]
    }

    /// Code of the same size and the same effect on the stack.
    fn stand_in(self, instruction: &Instruction, pool: &ConstantPool) -> Option<&'static [Opcode]> {
        Some(match (self, instruction.opcode) {
            (Self::Monitor, Monitorenter | Monitorexit) => &[Pop],
            (Self::Shift, Ishl | Ishr | Iushr | Lshl | Lshr | Lushr) => &[Pop],
            (Self::Shift, Invokestatic) if is_rotation(instruction, pool) => &[Pop, Nop, Nop],
            (Self::Division, Idiv | Irem) => &[Iand],
            (Self::Division, Ldiv | Lrem) => &[Land],
            (Self::Division, Fdiv | Frem) => &[Fmul],
            (Self::Division, Ddiv | Drem) => &[Dmul],
            _ => return None,
        })
    }

    /// The program without it, if it has any outside its scaffolding, or with `only_in_loops` in a loop there.
    pub(super) fn removed_from(self, testcase: &Testcase, only_in_loops: bool) -> Option<Testcase> {
        let mut changed = testcase.clone();
        let mut count = 0;
        for class in changed.classes.iter_mut().map(Arc::make_mut) {
            if self == Self::ValueClass {
                count += usize::from(class.is_value_class());
                give_identity(class);
            } else if self != Self::Initializer {
                count += self.replace_in(class, only_in_loops);
            } else if class.name != testcase.main_class && !only_in_loops {
                count += class
                    .methods
                    .extract_if(.., |method| method.name == "<clinit>")
                    .count();
            }
        }
        (count > 0).then_some(changed)
    }

    /// Gives how many instructions it has replaced.
    fn replace_in(self, class: &mut ClassFile, only_in_loops: bool) -> usize {
        let mut count = 0;
        let methods = class
            .methods
            .iter_mut()
            .filter(|it| !SCAFFOLDING.contains(&&*it.name));
        for code in methods.flat_map(|method| &mut method.code) {
            let all: Vec<_> = instructions(&code.bytes).flatten().collect();
            let is_in_loop = |at| {
                all.iter()
                    .any(|jump| jump.bci >= at && jump.targets().any(|target| target <= at))
            };
            for instruction in &all {
                let up_to_next = code.bytes.get(..instruction.bci.index() + 2);
                if let Some(other) = self.stand_in(instruction, &class.pool)
                    && !up_to_next.is_some_and(|bytes| bytes.ends_with(&HASH_STEP))
                    && (!only_in_loops || is_in_loop(instruction.bci))
                {
                    for (byte, &opcode) in
                        code.bytes[instruction.bci.index()..].iter_mut().zip(other)
                    {
                        *byte = opcode as u8;
                    }
                    count += 1;
                }
            }
        }
        count
    }
}

/// Only a value may be null-free or loosely consistent, so the annotations that say so go too.
fn give_identity(class: &mut ClassFile) {
    if class.is_value_class() {
        class.access = class.access | Access::IDENTITY;
    }
    let fields = class.fields.iter_mut().map(|it| &mut it.attributes);
    for attributes in fields.chain([&mut class.attributes]) {
        attributes.retain(|it| it.name != "RuntimeVisibleAnnotations");
    }
    shims::replace(class, |class, _, step| {
        plain_array(class, step).map(|it| vec![it])
    });
}

/// In the place of a call that makes an array of values, which would throw, one that makes an ordinary array.
fn plain_array(class: &mut ClassFile, call: &Step) -> Option<Step> {
    shims::member_of(call, &class.pool).filter(|it| it.class == VALUE_ARRAYS)?;
    let descriptor = shims::type_of(call, &class.pool)?;
    // Its parameters are the class, the length, and perhaps a first value for each element.
    let is_filled = descriptor.params.len() == 3;
    let after_load = |pool: &mut ConstantPool, position, _: &_| {
        let mut steps = Vec::new();
        if position == 1 {
            let new = pool.add_method(
                "java/lang/reflect/Array",
                "newInstance",
                "(Ljava/lang/Class;I)Ljava/lang/Object;",
            );
            steps.push(Step::new(Invokestatic, Operand::Pool(new)));
            steps.push(Step::new(
                Checkcast,
                Operand::Pool(pool.add_class("[Ljava/lang/Object;")),
            ));
            steps.extend(is_filled.then(|| Step::from(Dup)));
        }
        steps
    };
    let fill = is_filled.then(|| {
        let fill = class.pool.add_method(
            "java/util/Arrays",
            "fill",
            "([Ljava/lang/Object;Ljava/lang/Object;)V",
        );
        Step::new(Invokestatic, Operand::Pool(fill))
    });
    shims::add(class, &descriptor, after_load, fill)
}

/// A rotation has no intrinsic to switch off. C2 finds it in the library's two shifts.
fn is_rotation(call: &Instruction, pool: &ConstantPool) -> bool {
    let Operand::Pool(index) = call.operand else {
        return false;
    };
    pool.member(index)
        .is_ok_and(|it| it.class.starts_with("java/lang/") && it.name.starts_with("rotate"))
}

#[cfg(test)]
mod tests {
    use jitfuzz_classgen::{Focus, Library, Program, SeedOptions, Shape};

    use super::*;

    fn hash_steps(testcase: &Testcase) -> usize {
        let methods = testcase.classes.iter().flat_map(|class| &class.methods);
        let bodies = methods.flat_map(|method| &method.code);
        let windows = bodies.flat_map(|code| code.bytes.windows(HASH_STEP.len()));
        windows.filter(|it| *it == HASH_STEP).count()
    }

    #[test]
    fn only_a_program_with_value_classes_can_be_without_them() {
        let library = Library::of_jdk(28, []).with_value_classes();
        let options = SeedOptions::of(Shape::Full)
            .with_focus(Focus::Loops)
            .with_library(library);
        let has_values = |it: &Testcase| it.classes.iter().any(|class| class.is_value_class());
        let makes_arrays = |it: &Testcase| {
            let calls = super::super::ingredients::of(it);
            calls.iter().any(|it| it.starts_with("ValueClass."))
        };
        let mut with_arrays = 0;
        let mut changed = 0;
        for testcase in
            (1..=30).map(|seed| Testcase::of_generated(&Program::from_seed(seed, &options)))
        {
            let without = Operation::ValueClass.removed_from(&testcase, false);
            assert_eq!(
                without.as_ref().map(has_values),
                has_values(&testcase).then_some(false)
            );
            changed += usize::from(without.is_some());
            with_arrays += usize::from(makes_arrays(&testcase));
            assert!(!without.is_some_and(|it| makes_arrays(&it)));
        }
        assert!((1..30).contains(&changed) && with_arrays > 0);
    }

    #[test]
    fn a_program_without_its_shifts_still_hashes_its_values() {
        let programs = (1..=30).map(|seed| Program::from_seed(seed, &SeedOptions::of(Shape::Full)));
        let mut changed = 0;
        for testcase in programs.map(|it| Testcase::of_generated(&it)) {
            assert!(hash_steps(&testcase) > 0);
            if let Some(without) = Operation::Shift.removed_from(&testcase, false) {
                assert_eq!(hash_steps(&without), hash_steps(&testcase));
                changed += 1;
            }
        }
        assert!((1..30).contains(&changed), "{changed} have other shifts");
    }
}
