//! The names and descriptors of one program, made once so that the assembler can borrow them.

use std::collections::BTreeMap;

use crate::asm::Type;
use crate::full::tree::{Class, MethodId, Op, Ty, Unit, Var};

pub(super) struct Names {
    /// The descriptor of an array of each of the program's classes. The class's own descriptor and name are inside.
    arrays: [String; Class::OWN.len()],
    methods: BTreeMap<MethodId, String>,
    /// The descriptor of the call site that makes a lambda of a method.
    lambdas: BTreeMap<MethodId, String>,
}

impl Names {
    pub(super) fn new(unit: &Unit, main: &str) -> Self {
        let arrays = Class::OWN.map(|class| match class {
            Class::Main => format!("[L{main};"),
            _ if unit.classes.contains(&class) => format!("[L{main}${class:?};"),
            _ => String::new(),
        });
        let mut names = Self {
            arrays,
            methods: BTreeMap::new(),
            lambdas: BTreeMap::new(),
        };
        for (&id, method) in &unit.methods {
            names.methods.insert(
                id,
                names.signature(method.declared_parameters(), method.signature.result),
            );
            if unit.classes.contains(&Class::I) {
                method.walk_exprs(|expr| {
                    if let Op::Lambda(target) = expr.op {
                        let captures = &unit.methods[&target].parameters[..expr.operands.len()];
                        names
                            .lambdas
                            .insert(target, names.signature(captures, Ty::Object(Class::I)));
                    }
                });
            }
        }
        names
    }

    pub(super) fn method(&self, id: MethodId) -> &str {
        &self.methods[&id]
    }

    pub(super) fn lambda(&self, id: MethodId) -> &str {
        &self.lambdas[&id]
    }

    pub(super) fn class(&self, class: Class) -> &str {
        let array = self.descriptor(Ty::Objects(class));
        &array[2..array.len() - 1]
    }

    pub(super) fn descriptor(&self, ty: Ty) -> &str {
        match (ty.library_descriptor(), ty) {
            (Some(descriptor), _) => descriptor,
            (None, Ty::Object(class)) => &self.arrays[class as usize][1..],
            (None, Ty::Objects(class)) => &self.arrays[class as usize],
            (None, _) => unreachable!("{ty:?} names no class of the program"),
        }
    }

    /// The name of a reference type in the constant pool.
    pub(super) fn reference(&self, ty: Ty) -> &str {
        match ty {
            Ty::Object(class) => self.class(class),
            Ty::Library(library) => library.class(),
            _ => self.descriptor(ty),
        }
    }

    pub(super) fn stack_type(&self, ty: Ty) -> Type<'_> {
        match ty {
            Ty::Prim(prim) => prim.num().ty(),
            _ => Type::Object(self.reference(ty)),
        }
    }

    fn signature(&self, parameters: &[Var], result: Ty) -> String {
        let parameters = parameters.iter().map(|var| self.descriptor(var.ty));
        ["("]
            .into_iter()
            .chain(parameters)
            .chain([")", self.descriptor(result)])
            .collect()
    }
}
