//! Lowers a tree to class files, as javac would wherever the tree does not ask for something else.

mod calls;
mod exprs;
mod handlers;
mod names;
mod stmts;

use jitfuzz_classfile::{Access, ClassFile, Opcode::*};

use super::tree::{Class, Encoding, Method, MethodId, Purpose, Ty, Unit, Var};
use crate::asm::{Assembler, Code, Label, Local};
use crate::driver::Driver;
use crate::{BuildError, ClassVersion, Library};
use names::Names;

/// That of both virtual methods.
const VIRTUAL_DESCRIPTOR: &str = "(I)I";
const CONSTRUCTOR_DESCRIPTOR: &str = "(I)V";

/// What the classes depend on beside the tree.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'p> {
    pub(crate) driver: Driver<'p>,
    pub(crate) version: ClassVersion,
}

/// The class files of a unit, the main class first.
pub(crate) fn lower(unit: &Unit, setting: Setting<'_>) -> Result<Vec<ClassFile>, BuildError> {
    let unit = &*unit.expanded();
    let names = Names::new(unit, setting.driver.class);
    unit.classes
        .iter()
        .map(|&class| lower_class(unit, setting, &names, class))
        .collect()
}

fn lower_class<'a>(
    unit: &Unit,
    setting: Setting<'a>,
    names: &'a Names,
    class: Class,
) -> Result<ClassFile, BuildError> {
    let mut out = Assembler::new(
        setting.version,
        names.class(class),
        names.class(class.parent()),
    );
    for &other in &unit.classes {
        out.assume_subtype(names.class(other), names.class(other.parent()));
        for interface in unit.interfaces_of(other) {
            out.assume_subtype(names.class(other), names.class(interface));
        }
    }
    for interface in unit.interfaces_of(class) {
        out.implement(names.class(interface));
    }
    for field in unit.fields.iter().filter(|field| field.owner == class) {
        let flags = [
            (field.is_static(), Access::STATIC),
            (field.is_volatile, Access::VOLATILE),
        ];
        out.field(
            public(flags),
            &field.to_string(),
            names.descriptor(field.ty),
        );
    }
    for constant in unit.constants.iter().filter(|_| class == Class::Main) {
        let access = Access::PUBLIC | Access::STATIC | Access::FINAL;
        out.field(access, constant.name, names.descriptor(constant.ty));
    }
    if class.is_interface() {
        out.access(Access::PUBLIC | Access::INTERFACE | Access::ABSTRACT);
        unit.abstract_selectors()
            .filter(|selector| selector.interface() == class)
            .for_each(|selector| out.abstract_method(selector.name(), VIRTUAL_DESCRIPTOR));
    } else if class != Class::Main && !unit.defines(class, Purpose::Constructor) {
        out.method(Access::PUBLIC, "<init>", CONSTRUCTOR_DESCRIPTOR, |code| {
            construct_parent(code, names, class);
            code.op(Return);
        })?;
    }
    for (id, method) in unit.methods_of(class) {
        let signature = method.signature;
        let flags = [
            (signature.is_static(), Access::STATIC),
            (signature.is_synchronized, Access::SYNCHRONIZED),
        ];
        out.method(
            public(flags),
            &signature.name(id),
            names.method(id),
            |code| {
                Lowering {
                    code,
                    unit,
                    names,
                    setting,
                    id,
                    method,
                    locals: Vec::new(),
                    loops: Vec::new(),
                }
                .method();
            },
        )?;
    }
    if class == Class::Main {
        setting.driver.add_main(&mut out)?;
    }
    let mut class = out.finish();
    let since = unit.needs().since;
    if setting.version == ClassVersion::V52 {
        // An older JVM then refuses the class and says why. It would otherwise throw in the middle of a run.
        class.version.major = setting.version.major() + (since - Library::OLDEST);
    }
    Ok(class)
}

fn public(flags: [(bool, Access); 2]) -> Access {
    flags
        .into_iter()
        .filter(|(is_set, _)| *is_set)
        .fold(Access::PUBLIC, |access, (_, flag)| access | flag)
}

fn construct_parent<'a>(code: &mut Code<'_, 'a>, names: &'a Names, class: Class) {
    let this = code.parameter(0);
    let argument = code.parameter(1);
    let parent = class.parent();
    code.load(this);
    if parent.is_own() {
        code.load(argument);
    }
    code.invoke(
        Invokespecial,
        names.class(parent),
        "<init>",
        if parent.is_own() {
            CONSTRUCTOR_DESCRIPTOR
        } else {
            "()V"
        },
    );
}

/// One method being lowered.
struct Lowering<'m, 'c, 'a> {
    code: &'m mut Code<'c, 'a>,
    unit: &'m Unit,
    names: &'a Names,
    setting: Setting<'m>,
    id: MethodId,
    method: &'m Method,
    /// The latest binding of a variable is the one in force.
    locals: Vec<(Var, Local<'a>)>,
    loops: Vec<OpenLoop>,
}

struct OpenLoop {
    counter: Var,
    next: Label,
    exit: Label,
}

impl<'a> Lowering<'_, '_, 'a> {
    fn method(mut self) {
        let method = self.method;
        let signature = self.method.signature;
        self.locals.extend(
            method
                .parameters
                .iter()
                .enumerate()
                .map(|(index, &var)| (var, self.code.parameter(index))),
        );
        if signature.purpose == Purpose::Constructor {
            construct_parent(self.code, self.names, signature.owner);
        }
        self.block(&method.body);
        if signature.result == Ty::Void && self.code.is_reachable() {
            self.code.op(Return);
        }
    }

    fn encoding(&self) -> Encoding {
        self.method.signature.encoding
    }

    fn local(&self, var: Var) -> Local<'a> {
        let binding = self
            .locals
            .iter()
            .rev()
            .find(|(bound, _)| bound.id == var.id);
        binding
            .expect("the builder and the shrinker keep variables in scope")
            .1
    }

    /// Pops the top value into a new variable.
    fn declare(&mut self, var: Var) {
        self.locals
            .push((var, self.code.new_local(self.names.stack_type(var.ty))));
        self.store(var);
    }

    fn load(&mut self, var: Var) {
        let local = self.local(var);
        if self.encoding() == Encoding::WideLocals {
            self.code.load_wide(local)
        } else {
            self.code.load(local)
        };
    }

    fn store(&mut self, var: Var) {
        let local = self.local(var);
        if self.encoding() == Encoding::WideLocals {
            self.code.store_wide(local)
        } else {
            self.code.store(local)
        };
    }

    fn increment(&mut self, var: Var, amount: i16) {
        let local = self.local(var);
        let is_wide = self.encoding() == Encoding::WideLocals;
        if is_wide {
            self.code.iinc_wide(local, amount)
        } else {
            self.code.iinc(local, amount)
        };
    }

    /// Jumps, unless control cannot get here.
    fn goto(&mut self, target: Label) {
        if self.code.is_reachable() {
            self.code.jump(
                if self.encoding() == Encoding::WideOperands {
                    GotoW
                } else {
                    Goto
                },
                target,
            );
        }
    }
}
