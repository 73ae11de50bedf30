//! One method while it is edited: its instructions, what is on the stack before each, and new code to put there.

use std::ops::Range;

use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::{
    Access, ClassFile, Constant, Draft, Field, Kind, MemberRef, Method, Operand, Stacks, Step,
};

use super::classes::MethodAt;
use super::flow::{Loop, loops};
use super::patch::Patch;
use crate::number::{Num, Number, Prim};

/// `stacks` and `loops` describe the draft as it was read. So they hold for the positions before any change, and a
/// pass that makes many changes goes backwards.
pub(super) struct Body {
    pub(super) at: MethodAt,
    pub(super) class: ClassFile,
    pub(super) draft: Draft,
    pub(super) stacks: Stacks,
    pub(super) loops: Vec<Loop>,
    free_local: u16,
}

pub(super) fn num_of(kind: Kind) -> Option<Num> {
    Num::ALL.into_iter().find(|&num| kind_of(num) == kind)
}

pub(super) fn kind_of(num: Num) -> Kind {
    num.select([Kind::Int, Kind::Long, Kind::Float, Kind::Double])
}

pub(super) fn descriptor_of(num: Num) -> &'static str {
    &Prim::from(num).array_descriptor()[1..]
}

pub(super) fn dup(kind: Kind) -> Opcode {
    if kind.slots() == 2 { Dup2 } else { Dup }
}

pub(super) fn increment(local: u16, delta: i16) -> Step {
    Step::new(Iinc, Operand::Iinc { local, delta })
}

pub(super) fn is_call(step: &Step) -> bool {
    (Invokevirtual..=Invokeinterface).contains(&step.opcode)
}

/// The field or the method that an instruction of a class names.
pub(super) fn member_of<'c>(class: &'c ClassFile, step: &Step) -> Option<MemberRef<'c>> {
    let Operand::Pool(index) = step.operand else {
        return None;
    };
    class.pool.member(index).ok()
}

/// The number that an instruction of a class pushes, if it is a constant.
pub(super) fn constant_of(class: &ClassFile, step: &Step) -> Option<Number> {
    let above = |first: Opcode| i64::from(step.opcode as u8) - i64::from(first as u8);
    Some(match (step.opcode, &step.operand) {
        (_, &Operand::Int(value)) => Number::int(value),
        (Ldc | LdcW | Ldc2W, &Operand::Pool(index)) => match *class.pool.get(index) {
            Constant::Integer(value) => Number::int(value),
            Constant::Long(value) => Number::from_bits(Num::Long, value),
            Constant::Float(bits) => Number::from_bits(Num::Float, bits.into()),
            Constant::Double(bits) => Number::from_bits(Num::Double, bits as i64),
            _ => return None,
        },
        (opcode, _) if (IconstM1..=Iconst5).contains(&opcode) => {
            Number::whole(Num::Int, above(Iconst0))
        }
        (Lconst0 | Lconst1, _) => Number::whole(Num::Long, above(Lconst0)),
        (Fconst0 | Fconst1 | Fconst2, _) => Number::whole(Num::Float, above(Fconst0)),
        (Dconst0 | Dconst1, _) => Number::whole(Num::Double, above(Dconst0)),
        _ => return None,
    })
}

impl Body {
    /// The class must have the draft as the method's code, with its frames.
    pub(super) fn new(at: MethodAt, class: ClassFile, draft: Draft, stacks: Stacks) -> Self {
        let code = class.methods[at.method].code.as_ref();
        Self {
            at,
            free_local: code.map_or(0, |code| code.max_locals),
            loops: loops(&draft),
            class,
            draft,
            stacks,
        }
    }

    pub(super) fn method(&self) -> &Method {
        &self.class.methods[self.at.method]
    }

    /// How many instructions it had when it was read.
    pub(super) fn len(&self) -> usize {
        self.stacks.len()
    }

    pub(super) fn opcode(&self, at: usize) -> Opcode {
        self.draft.steps[at].opcode
    }

    pub(super) fn member(&self, at: usize) -> Option<MemberRef<'_>> {
        member_of(&self.class, &self.draft.steps[at])
    }

    pub(super) fn constant(&self, at: usize) -> Option<Number> {
        constant_of(&self.class, &self.draft.steps[at])
    }

    pub(super) fn replace(&mut self, range: Range<usize>, patch: Patch) {
        patch.replace(&mut self.draft, range);
    }

    /// Puts code on every path to an instruction.
    pub(super) fn insert(&mut self, at: usize, mut patch: Patch) {
        patch.outer_step(self.draft.steps[at].clone());
        self.replace(at..at + 1, patch);
    }

    /// The first of so many slots that nothing uses.
    pub(super) fn new_locals(&mut self, slots: u16) -> u16 {
        let first = self.free_local;
        self.free_local = first.saturating_add(slots);
        first
    }

    /// A name that no member of the class has.
    pub(super) fn new_name(&self) -> String {
        let fields = self.class.fields.iter().map(|field| &field.name);
        let names = fields.chain(self.class.methods.iter().map(|method| &method.name));
        (0..)
            .map(|number| format!("added{number}"))
            .find(|name| names.clone().all(|taken| taken != name))
            .expect("a class has few members")
    }

    /// Adds a static field that starts with a value, and gives the instructions that read and write it. An interface
    /// can have none.
    pub(super) fn new_field(&mut self, value: Number, flags: Access) -> Option<[Step; 2]> {
        if self.class.is_interface() {
            return None;
        }
        let name = self.new_name();
        let descriptor = descriptor_of(value.num);
        let mut field = Field::new(Access::PUBLIC | Access::STATIC | flags, &name, descriptor);
        field.constant = Some(self.class.pool.add(pool_entry(value)));
        self.class.fields.push(field);
        let owner = &self.class.name;
        let index = self.class.pool.add_field(owner, &name, descriptor);
        Some([Getstatic, Putstatic].map(|opcode| Step::new(opcode, Operand::Pool(index))))
    }

    pub(super) fn number(&mut self, value: Number) -> Step {
        push_number(&mut self.class, value)
    }

    pub(super) fn int(&mut self, value: i32) -> Step {
        self.number(Number::int(value))
    }

    pub(super) fn call(
        &mut self,
        opcode: Opcode,
        class: &str,
        name: &str,
        descriptor: &str,
    ) -> Step {
        let index = self.class.pool.add_method(class, name, descriptor);
        Step::new(opcode, Operand::Pool(index))
    }

    pub(super) fn on_class(&mut self, opcode: Opcode, class: &str) -> Step {
        Step::new(opcode, Operand::Pool(self.class.pool.add_class(class)))
    }
}

fn pool_entry(value: Number) -> Constant {
    let bits = value.bits();
    match value.num {
        Num::Int => Constant::Integer(bits as i32),
        Num::Long => Constant::Long(bits),
        Num::Float => Constant::Float(bits as u32),
        Num::Double => Constant::Double(bits as u64),
    }
}

pub(super) fn push_number(class: &mut ClassFile, value: Number) -> Step {
    if let (Num::Int, Ok(small)) = (value.num, i16::try_from(value.bits())) {
        return Step::new(Sipush, Operand::Int(small.into()));
    }
    let opcode = value.num.select([Ldc, Ldc2W, Ldc, Ldc2W]);
    Step::new(opcode, Operand::Pool(class.pool.add(pool_entry(value))))
}
