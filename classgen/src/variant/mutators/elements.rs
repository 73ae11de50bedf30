//! Swaps two types of array in the whole program: each `int[]` becomes a `short[]`, say, and each `short[]` an `int[]`.
//!
//! A swap keeps overloads apart. Values keep their types, and are converted at each load and store.

use std::sync::Arc;

use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::{ClassFile, Constant, CpIndex, MemberRef, Operand, Primitive, Step};

use super::Site;
use crate::number::Prim;
use crate::variant::classes::Classes;
use crate::variant::patch::Patch;

/// `boolean` shares its instructions with `byte`, and is left out.
const TYPES: [Prim; 7] = {
    use Prim::*;
    [Int, Long, Float, Double, Byte, Char, Short]
};

#[derive(Clone, Copy)]
struct Swap([Prim; 2]);

pub(super) fn swap(site: &mut Site<'_, '_>) -> Option<()> {
    let opcode = site.step().opcode;
    let from = TYPES.into_iter().find(|&it| accesses(opcode, it))?;
    // A swap that fails would fail at every other access of the type too, so only the first is a place for it.
    if (0..site.at).any(|at| accesses(site.body.opcode(at), from)) {
        return None;
    }
    let to = site
        .random
        .choose(TYPES.into_iter().filter(|&it| it != from))?;
    let swap = Swap([from, to]);
    let before = site.program.clone();
    let mut program = before.clone();
    for (position, class) in program.own.iter_mut().enumerate() {
        *class = Arc::new(swap.class(&before, position)?);
    }
    *site.body = program.body(site.body.at)?;
    *site.program = program;
    Some(())
}

fn accesses(opcode: Opcode, element: Prim) -> bool {
    opcode == element.load_op() || opcode == element.store_op()
}

fn primitive(element: Prim) -> Option<Primitive> {
    Primitive::from_letter(element.array_descriptor().chars().last()?)
}

impl Swap {
    fn pairs(self) -> [(Prim, Prim); 2] {
        let [one, other] = self.0;
        [(one, other), (other, one)]
    }

    /// A descriptor or an array's name after the swap. No class has a bracket in its name.
    fn text(self, text: &str) -> String {
        let [one, other] = self.0.map(Prim::array_descriptor);
        let parts: Vec<_> = text.split(one).map(|it| it.replace(other, one)).collect();
        parts.join(other)
    }

    fn class(self, program: &Classes<'_>, position: usize) -> Option<ClassFile> {
        let before = &program.own[position];
        let mut class = ClassFile::clone(before);
        let is_linked_by_type = |constant: &Constant| match *constant {
            Constant::MethodType(text) => {
                before.pool.utf8(text).is_ok_and(|it| self.text(it) != it)
            }
            Constant::MethodHandle(_, member) => (before.pool.member(member))
                .is_ok_and(|it| self.text(it.descriptor) != it.descriptor),
            _ => false,
        };
        if before.pool.entries().iter().any(is_linked_by_type) {
            return None;
        }
        for field in &mut class.fields {
            field.descriptor = self.text(&field.descriptor);
        }
        for method in &mut class.methods {
            method.descriptor = self.text(&method.descriptor);
        }
        for at in program.methods_of(position) {
            let mut draft = program.draft(at)?;
            for place in (0..draft.steps.len()).rev() {
                let step = &mut draft.steps[place];
                if let Some(code) = self.access(step.opcode) {
                    code.replace(&mut draft, place..place + 1);
                } else {
                    self.operand(program, before, &mut class, step)?;
                }
            }
            program.install(&mut class, at.method, draft)?;
        }
        Some(class)
    }

    /// What an instruction becomes that loads or stores an element of either type.
    fn access(self, opcode: Opcode) -> Option<Patch> {
        let (old, new) = self
            .pairs()
            .into_iter()
            .find(|&(old, _)| accesses(opcode, old))?;
        let opcodes = if (Iaload..=Saload).contains(&opcode) {
            [Some(new.load_op()), new.num().conversion_to(old.num())]
        } else {
            [old.num().conversion_to(new.num()), Some(new.store_op())]
        };
        Some(Patch::of(opcodes.into_iter().flatten()))
    }

    fn operand(
        self,
        program: &Classes<'_>,
        before: &ClassFile,
        class: &mut ClassFile,
        step: &mut Step,
    ) -> Option<()> {
        match &mut step.operand {
            Operand::NewArray(element) => {
                let mut pairs = self.pairs().into_iter();
                if let Some((_, new)) = pairs.find(|&(old, _)| primitive(old) == Some(*element)) {
                    *element = primitive(new)?;
                }
            }
            Operand::Pool(index) | Operand::MultiArray { class: index, .. } => {
                *index = self.constant(program, before, class, *index)?;
            }
            _ => {}
        }
        Some(())
    }

    /// `None` for a member of the library that has no form for the other type.
    fn constant(
        self,
        program: &Classes<'_>,
        before: &ClassFile,
        class: &mut ClassFile,
        index: CpIndex,
    ) -> Option<CpIndex> {
        if let Ok(name) = before.pool.class_name(index) {
            return Some(class.pool.add_class(&self.text(name)));
        }
        let Ok(old) = before.pool.member(index) else {
            return Some(index);
        };
        let new = MemberRef {
            class: &self.text(old.class),
            descriptor: &self.text(old.descriptor),
            ..old
        };
        let is_own = program.position(old.class).is_some();
        if new.descriptor != old.descriptor && !is_own {
            program.holder(new)?;
        }
        Some(class.pool.add_member(new))
    }
}
