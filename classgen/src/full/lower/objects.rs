//! What makes objects and tells their classes apart: `new`, constructors, arrays of values and pattern switches.

use std::ops::Range;

use jitfuzz_classfile::{BootstrapMethod, Constant, HandleKind, Opcode::*};

use super::Lowering;
use crate::full::tree::{ArrayLayout, Class, ClassKind, ENUM_CONSTANTS, Expr, Term, Ty};

const TYPE_SWITCH: &str = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;\
    [Ljava/lang/Object;)Ljava/lang/invoke/CallSite;";

impl Lowering<'_, '_, '_> {
    pub(super) fn new_object(&mut self, class: Class, operands: &[Expr]) {
        let (classes, names) = (&self.unit.declarations, self.names);
        if classes.of(class).kind == ClassKind::Enum {
            return self.enum_constant(class, &operands[0]);
        }
        self.code.new_object(names.class(class)).op(Dup);
        if class.is_declared() {
            for (operand, ty) in operands.iter().zip(classes.parameters(class)) {
                let argument = classes.argument(class, operand);
                self.expr(&if let Ty::Prim(prim) = ty {
                    argument.cast(prim)
                } else {
                    argument
                });
            }
        } else {
            self.exprs(operands);
        }
        self.code.invoke(
            Invokespecial,
            names.class(class),
            "<init>",
            names.constructor(class),
        );
    }

    fn enum_constant(&mut self, class: Class, choice: &Expr) {
        let (name, names) = (self.names.class(class), self.names);
        if let Some(number) = choice.constant() {
            let field = format!("C{}", number.bits() as i32 & (ENUM_CONSTANTS - 1));
            self.code
                .field(Getstatic, name, &field, names.descriptor(Ty::Object(class)));
        } else {
            self.code.invoke(
                Invokestatic,
                name,
                "values",
                names.getter(Ty::Objects(class)),
            );
            self.expr(&(choice & (ENUM_CONSTANTS - 1)));
            self.code.op(Aaload);
        }
    }

    /// What a constructor does before its body: all of its work, unless it has a prologue.
    pub(super) fn begin_constructor(&mut self) {
        let declaration = self.unit.declarations.of(self.method.signature.owner);
        match self.method.early_components() {
            Some(early) => self.set_components(0..early),
            None if declaration.is_strict() => self.construct(0),
            None => {
                self.construct_parent();
                self.set_components(0..declaration.components.len());
            }
        }
    }

    /// Sets the components after the first `early` ones, and runs the parent's constructor.
    pub(super) fn construct(&mut self, early: usize) {
        self.set_components(
            early
                ..self
                    .unit
                    .declarations
                    .of(self.method.signature.owner)
                    .components
                    .len(),
        );
        self.construct_parent();
    }

    fn set_components(&mut self, positions: Range<usize>) {
        let (parameters, names) = (&self.method.parameters, self.names);
        let components = &self
            .unit
            .declarations
            .of(self.method.signature.owner)
            .components;
        for position in positions {
            let (component, parameter) = (
                components[position],
                parameters[parameters.len() - components.len() + position],
            );
            let field = component.field;
            self.load(parameters[0]);
            self.expr(&component.stored(parameter));
            self.code.field(
                Putfield,
                names.class(field.owner),
                &field.to_string(),
                names.descriptor(field.ty),
            );
        }
    }

    fn construct_parent(&mut self) {
        let (classes, names) = (&self.unit.declarations, self.names);
        let declaration = classes.of(self.method.signature.owner);
        let (count, descriptor) = match declaration.parent {
            parent if parent.is_own() => {
                (classes.parameters(parent).len(), names.constructor(parent))
            }
            _ => (0, "()V"),
        };
        self.method.parameters[..=count]
            .iter()
            .for_each(|&it| self.load(it));
        self.code.invoke(
            Invokespecial,
            names.superclass(declaration),
            "<init>",
            descriptor,
        );
    }

    pub(super) fn new_value_array(&mut self, class: Class, layout: ArrayLayout, operands: &[Expr]) {
        let descriptor = match layout.is_null_free() {
            true => "(Ljava/lang/Class;ILjava/lang/Object;)[Ljava/lang/Object;",
            false => "(Ljava/lang/Class;I)[Ljava/lang/Object;",
        };
        self.code.class_constant(self.names.class(class));
        self.exprs(operands);
        self.code.invoke(
            Invokestatic,
            ArrayLayout::FACTORY,
            &layout.method(),
            descriptor,
        );
        self.code
            .check_cast(self.names.descriptor(Ty::Objects(class)));
    }

    pub(super) fn type_switch(&mut self, labels: [Class; 4], operands: &[Expr]) {
        let names = self.names;
        self.exprs(operands);
        self.code.int(labels.len() as i32 - 1).op(Iand);
        self.code
            .invoke_dynamic("typeSwitch", "(Ljava/lang/Object;I)I", |pool| {
                let factory = pool.add_method(
                    "java/lang/runtime/SwitchBootstraps",
                    "typeSwitch",
                    TYPE_SWITCH,
                );
                BootstrapMethod {
                    handle: pool.add(Constant::MethodHandle(HandleKind::InvokeStatic, factory)),
                    arguments: labels.map(|it| pool.add_class(names.class(it))).into(),
                }
            });
    }
}
