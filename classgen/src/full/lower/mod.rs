//! Lowers a tree to class files, as javac would wherever the tree does not ask for something else.

mod calls;
mod classes;
mod exprs;
mod handlers;
mod names;
mod objects;
mod stmts;

use jitfuzz_classfile::{ClassFile, Opcode::*};

use super::tree::{Encoding, Method, MethodId, Purpose, Ty, Unit, Var};
use crate::asm::{Code, Label, Local};
use crate::driver::Driver;
use crate::{BuildError, ClassVersion};
pub(crate) use calls::METAFACTORY;
use names::Names;

/// What the classes depend on beside the tree.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'p> {
    pub(crate) driver: Driver<'p>,
    pub(crate) version: ClassVersion,
    /// That of the JVM, which a class with preview features must have.
    pub(crate) release: u16,
    /// Whether each variable has a local slot of its own.
    pub(crate) keeps_slots: bool,
}

/// The class files of a unit, the main class first.
pub(crate) fn lower(unit: &Unit, setting: Setting<'_>) -> Result<Vec<ClassFile>, BuildError> {
    let unit = &*unit.expanded();
    let names = Names::new(unit, setting.driver.class);
    let lowered = unit
        .classes
        .iter()
        .map(|&class| classes::lower(unit, setting, &names, class));
    lowered.filter_map(Result::transpose).collect()
}

/// One method being lowered.
struct Lowering<'m, 'c, 'a> {
    code: &'m mut Code<'c, 'a>,
    unit: &'m Unit,
    names: &'a Names,
    setting: Setting<'m>,
    /// A constructor that is not in the tree has none.
    id: Option<MethodId>,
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
        if self.setting.keeps_slots {
            self.code.keep_slots();
        }
        self.locals.extend(
            method
                .parameters
                .iter()
                .enumerate()
                .map(|(index, &var)| (var, self.code.parameter(index))),
        );
        if signature.purpose == Purpose::Constructor {
            self.begin_constructor();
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
