//! The two classes in `runtime/`, which every variant brings along, and the calls of them.

use std::collections::BTreeSet;

use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::steps::load;
use jitfuzz_classfile::{
    Access, ClassFile, CpIndex, Field, FieldType, Kind, MemberKind, Operand, Step,
};

use super::body::{descriptor_of, num_of, push_number};
use super::classes::Classes;
use super::patch::Patch;
use crate::number::{Num, Number};

/// The main class of every variant.
pub const MAIN_CLASS: &str = "jitfuzz/Variant";
/// The main class of a gauged one.
pub const GAUGE: &str = "jitfuzz/Gauge";

pub(super) const OBJECT: &str = "Ljava/lang/Object;";

/// A call of a static method of the main class.
pub(super) fn call(caller: &mut ClassFile, name: &str, descriptor: &str) -> Step {
    let index = caller.pool.add_method(MAIN_CLASS, name, descriptor);
    Step::new(Invokestatic, Operand::Pool(index))
}

/// Pops a value into the hash.
pub(super) fn see(caller: &mut ClassFile, kind: Kind) -> Step {
    let value = num_of(kind).map_or(OBJECT, descriptor_of);
    call(caller, "see", &format!("({value})V"))
}

/// Pops an object into a field of the main class. What the field has at the end goes into the hash.
pub(super) fn keep(caller: &mut ClassFile, slot: usize) -> Step {
    let index = caller
        .pool
        .add_field(MAIN_CLASS, &format!("kept{slot}"), OBJECT);
    Step::new(Putstatic, Operand::Pool(index))
}

/// One of the two classes, while its native methods get their bodies.
struct Template<'c, 'l> {
    class: ClassFile,
    program: &'c Classes<'l>,
}

impl<'c, 'l> Template<'c, 'l> {
    fn new(bytes: &[u8], program: &'c Classes<'l>) -> Self {
        let class = ClassFile::parse(bytes).expect("it is a class file");
        Self { class, program }
    }

    fn define(&mut self, name: &str, code: Patch) -> Option<()> {
        let position = self.class.methods.iter().position(|it| it.name == name)?;
        self.class.methods[position].access = Access::PRIVATE | Access::STATIC;
        self.program.install(&mut self.class, position, code.into())
    }

    fn define_constant(&mut self, name: &str, value: Number) -> Option<()> {
        let push = push_number(&mut self.class, value);
        self.define(name, Patch::of([push, value.num.op(Ireturn).into()]))
    }

    /// Code that reads a field of a class, and sees the value.
    fn see_field(&mut self, opcode: Opcode, owner: &str, field: &Field) -> Option<[Step; 2]> {
        let kind = FieldType::parse(&field.descriptor).ok()?.kind();
        let index = self
            .class
            .pool
            .add_field(owner, &field.name, &field.descriptor);
        let read = Step::new(opcode, Operand::Pool(index));
        Some([read, see(&mut self.class, kind)])
    }

    fn call_of_main(&mut self, test: &ClassFile) -> Option<Patch> {
        let main = test.main_method()?;
        let pool = &mut self.class.pool;
        let mut code = Patch::default();
        if !main.is_static() {
            let constructor = pool.add_method(&test.name, "<init>", "()V");
            code.step(Step::new(New, Operand::Pool(pool.add_class(&test.name))))
                .step(Dup)
                .step(Step::new(Invokespecial, Operand::Pool(constructor)));
        }
        if main.descriptor != "()V" {
            code.step(load(0, Kind::Ref));
        }
        let index = match test.is_interface() {
            true => pool.add_interface_method(&test.name, "main", &main.descriptor),
            false => pool.add_method(&test.name, "main", &main.descriptor),
        };
        let invoke = if main.is_static() {
            Invokestatic
        } else {
            Invokevirtual
        };
        code.step(Step::new(invoke, Operand::Pool(index)))
            .step(Return);
        Some(code)
    }
}

/// The names of the fields that code keeps objects in.
fn kept_fields(program: &Classes<'_>) -> BTreeSet<String> {
    let members = program.own.iter().flat_map(|class| {
        let indexes = (0..class.pool.entries().len()).map(|it| CpIndex(it as u16));
        indexes.filter_map(|index| class.pool.member(index).ok())
    });
    members
        .filter(|it| it.kind == MemberKind::Field && it.class == MAIN_CLASS)
        .map(|it| it.name.to_owned())
        .collect()
}

/// The main class of a program whose first class has the test's `main`. It sees the fields of the first `observed`
/// classes, which must be public.
pub(super) fn main_class(program: &Classes<'_>, observed: usize, rounds: i32) -> Option<ClassFile> {
    let mut it = Template::new(
        include_bytes!("../../runtime/jitfuzz/Variant.class"),
        program,
    );
    it.define_constant("rounds", Number::int(rounds))?;
    let test = it.call_of_main(&program.own[0])?;
    it.define("test", test)?;

    let mut statics = Patch::default();
    for name in kept_fields(program) {
        let field = Field::new(Access::PUBLIC | Access::STATIC, name, OBJECT);
        statics.steps(it.see_field(Getstatic, MAIN_CLASS, &field)?);
        it.class.fields.push(field);
    }
    let mut instances = Patch::default();
    for class in &program.own[..observed] {
        let (shared, own): (Vec<_>, Vec<_>) = (class.fields.iter())
            .filter(|field| field.constant.is_none() && !field.access.contains(Access::SYNTHETIC))
            .partition(|field| field.access.contains(Access::STATIC));
        for field in shared {
            statics.steps(it.see_field(Getstatic, &class.name, field)?);
        }
        if own.is_empty() {
            continue;
        }
        let name = Operand::Pool(it.class.pool.add_class(&class.name));
        instances.steps([load(0, Kind::Ref), Step::new(Instanceof, name.clone())]);
        let other = instances.jump_ahead(Ifeq);
        for field in own {
            instances
                .steps([load(0, Kind::Ref), Step::new(Checkcast, name.clone())])
                .steps(it.see_field(Getfield, &class.name, field)?);
        }
        instances.land(other);
    }
    for (name, mut code) in [("statics", statics), ("fields", instances)] {
        code.step(Return);
        it.define(name, code)?;
    }
    Some(it.class)
}

/// The gauge of a program with so many methods, which may do so much work.
pub(super) fn gauge(program: &Classes<'_>, methods: usize, limit: u64) -> Option<ClassFile> {
    let mut it = Template::new(include_bytes!("../../runtime/jitfuzz/Gauge.class"), program);
    it.define_constant("methods", Number::int(methods as i32))?;
    it.define_constant("limit", Number::whole(Num::Long, limit as i64))?;
    Some(it.class)
}
