//! What makes objects and tells their classes apart: `new`, constructors, arrays of values and pattern switches.

use jitfuzz_classfile::{BootstrapMethod, Constant, HandleKind, Opcode::*};

use super::Lowering;
use crate::full::tree::{
    ArrayLayout, Class, ClassKind, Construction, EnumChoice, Expr, Setting, Term, Ty,
};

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
        match EnumChoice::of(choice) {
            EnumChoice::Field(field) => {
                self.code
                    .field(Getstatic, name, &field, names.descriptor(Ty::Object(class)));
            }
            EnumChoice::Element(index) => {
                self.code.invoke(
                    Invokestatic,
                    name,
                    "values",
                    names.getter(Ty::Objects(class)),
                );
                self.expr(&index);
                self.code.op(Aaload);
            }
        }
    }

    pub(super) fn begin_constructor(&mut self) {
        self.construct(self.unit.declarations.begin_construction(self.method));
    }

    pub(super) fn construct(&mut self, steps: Construction<'_>) {
        self.set_components(&steps.before);
        if let Some(arguments) = steps.parent {
            let declaration = self.unit.declarations.of(self.method.signature.owner);
            let descriptor = match declaration.parent {
                parent if parent.is_own() => self.names.constructor(parent),
                _ => "()V",
            };
            self.load(self.method.parameters[0]);
            arguments.iter().for_each(|&it| self.load(it));
            self.code.invoke(
                Invokespecial,
                self.names.superclass(declaration),
                "<init>",
                descriptor,
            );
        }
        self.set_components(&steps.after);
    }

    fn set_components(&mut self, settings: &[Setting]) {
        let names = self.names;
        for Setting { field, value, .. } in settings {
            self.load(self.method.parameters[0]);
            self.expr(value);
            self.code.field(
                Putfield,
                names.class(field.owner),
                &field.to_string(),
                names.descriptor(field.ty),
            );
        }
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
