//! The names and descriptors of one program, made once so that the assembler can borrow them.

use std::collections::BTreeMap;

use crate::asm::Type;
use crate::full::tree::{Class, ClassKind, Declaration, MethodId, Op, Selector, Ty, Unit, Var};

pub(super) struct Names {
    /// The descriptor of an array of each of the program's classes. The class's own descriptor and name are inside.
    arrays: Vec<String>,
    constructors: BTreeMap<Class, String>,
    selectors: BTreeMap<Selector, String>,
    /// The descriptors of the methods that take nothing and give a declared class, an array of one, or a component.
    getters: BTreeMap<Ty, String>,
    /// Those of the call sites in a record's `equals` and `hashCode`.
    record_sites: BTreeMap<Class, [String; 2]>,
    methods: BTreeMap<MethodId, String>,
    /// The descriptor of the call site that makes a lambda of a method.
    lambdas: BTreeMap<MethodId, String>,
}

impl Names {
    pub(super) fn new(unit: &Unit, main: &str) -> Self {
        let classes = &unit.declarations;
        let arrays = Class::STANDARD
            .into_iter()
            .chain(classes.all())
            .map(|class| match class {
                Class::Main => format!("[L{main};"),
                _ if !unit.classes.contains(&class) => String::new(),
                _ if classes.of(class).kind == ClassKind::Inaccessible => {
                    format!("[L{main}_other/{class};")
                }
                _ => format!("[L{main}${class};"),
            });
        let mut names = Self {
            arrays: arrays.collect(),
            constructors: BTreeMap::new(),
            selectors: BTreeMap::new(),
            getters: BTreeMap::new(),
            record_sites: BTreeMap::new(),
            methods: BTreeMap::new(),
            lambdas: BTreeMap::new(),
        };
        for &class in unit.classes.iter().filter(|it| it.is_declared()) {
            let (one, declaration) = (Ty::Object(class), classes.of(class));
            names
                .constructors
                .insert(class, names.of_types(classes.parameters(class), Ty::Void));
            for ty in declaration
                .components
                .iter()
                .map(|it| it.field.ty)
                .chain([one, Ty::Objects(class)])
            {
                names.getters.insert(ty, names.of_types([], ty));
            }
            if declaration.kind == ClassKind::Record {
                let sites = [
                    names.of_types([one, Ty::OBJECT], Ty::Test),
                    names.of_types([one], Ty::INT),
                ];
                names.record_sites.insert(class, sites);
            }
        }
        for &selector in unit
            .selectors
            .iter()
            .filter(|it| matches!(it, Selector::Declared(_)))
        {
            let method = classes.method(selector);
            names.selectors.insert(
                selector,
                names.of_types(method.parameters.iter().copied(), method.result),
            );
        }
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

    pub(super) fn constructor(&self, class: Class) -> &str {
        if class.is_declared() {
            &self.constructors[&class]
        } else {
            "(I)V"
        }
    }

    pub(super) fn selector(&self, selector: Selector) -> &str {
        if let Selector::Declared(_) = selector {
            &self.selectors[&selector]
        } else {
            "(I)I"
        }
    }

    pub(super) fn getter(&self, ty: Ty) -> &str {
        &self.getters[&ty]
    }

    pub(super) fn record_sites(&self, class: Class) -> &[String; 2] {
        &self.record_sites[&class]
    }

    pub(super) fn superclass(&self, declaration: &Declaration) -> &str {
        match declaration.kind {
            ClassKind::Record => "java/lang/Record",
            ClassKind::Enum => "java/lang/Enum",
            _ => self.class(declaration.parent),
        }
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
            (None, Ty::Object(class)) => &self.arrays[class.index()][1..],
            (None, Ty::Objects(class)) => &self.arrays[class.index()],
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
        self.of_types(parameters.iter().map(|var| var.ty), result)
    }

    fn of_types(&self, parameters: impl IntoIterator<Item = Ty>, result: Ty) -> String {
        let parameters = parameters.into_iter().map(|ty| self.descriptor(ty));
        ["("]
            .into_iter()
            .chain(parameters)
            .chain([")", self.descriptor(result)])
            .collect()
    }
}
