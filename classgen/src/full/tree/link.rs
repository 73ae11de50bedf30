//! From a set of methods to a whole [`Unit`]: what `main` can reach, and what that declares and needs.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Class, ClassKind, Classes, Expr, Field, Method, MethodId, Modifier, Op, Purpose, Selector,
    Signature, Stmt, Ty, Unit,
};
use crate::library::Requirement;

impl Unit {
    /// Keeps the methods that `main` can reach, and declares the classes and fields that those name.
    pub(crate) fn link(
        mut pending: BTreeMap<MethodId, Method>,
        declarations: Classes,
        max_len: i32,
    ) -> Self {
        let mut unit = Self {
            methods: BTreeMap::new(),
            max_len,
            declarations,
            classes: BTreeSet::from([Class::Main]),
            fields: BTreeSet::new(),
            selectors: BTreeSet::new(),
            constants: Vec::new(),
            requirement: None,
        };
        let mut wanted = vec![MethodId::T];
        let is_step = |method: &Method| method.signature.purpose == Purpose::Step;
        wanted.extend(
            pending
                .iter()
                .filter(|(_, it)| is_step(it))
                .map(|(id, _)| id),
        );
        while let Some(id) = wanted.pop() {
            if let Some(method) = pending.remove(&id) {
                unit.declare_all(&method, &mut wanted);
                unit.methods.insert(id, method);
            }
            if wanted.is_empty() {
                wanted.extend(
                    pending
                        .iter()
                        .filter(|(_, it)| unit.implies(it.signature))
                        .map(|(id, _)| id),
                );
            }
        }
        unit
    }

    /// Whether a method can run though no expression names it.
    fn implies(&self, signature: Signature) -> bool {
        match signature.purpose {
            Purpose::Initializer | Purpose::Constructor => self.classes.contains(&signature.owner),
            // A default method is inherited by classes that never mention the interface.
            Purpose::Virtual(selector) if signature.owner == Class::I => {
                self.selectors.contains(&selector)
            }
            Purpose::Virtual(selector) => {
                self.classes.contains(&signature.owner) && self.selectors.contains(&selector)
            }
            _ => false,
        }
    }

    fn declare_all(&mut self, method: &Method, wanted: &mut Vec<MethodId>) {
        let types = method.parameters.iter().map(|var| var.ty);
        types
            .chain([method.signature.result])
            .for_each(|ty| self.declare_type(ty));
        self.declare(method.signature.owner);
        method.walk(|stmt| match stmt {
            Stmt::Let(var, _) => self.declare_type(var.ty),
            Stmt::Try(_, handlers) => handlers
                .iter()
                .for_each(|(var, _)| self.declare_handler(var.ty)),
            Stmt::Construct { .. } => self.require(Requirement::FLEXIBLE_CONSTRUCTORS),
            _ => {}
        });
        method.walk_exprs(|expr| {
            self.declare_type(expr.ty);
            match expr.op {
                Op::Field(field) | Op::FieldName(field) if self.fields.insert(field) => {
                    self.declare(field.owner);
                    self.declare_type(field.ty);
                }
                Op::InstanceOf(class)
                | Op::CheckCast(class)
                | Op::New(class)
                | Op::CloneObject(class) => self.declare(class),
                Op::NewValueArray(class, _) => self.declare(class),
                Op::TypeSwitch(labels) => {
                    self.require(Requirement::PATTERN_SWITCH);
                    labels.into_iter().for_each(|class| self.declare(class));
                }
                Op::NewArray(ty) | Op::ClassOf(ty) => self.declare_type(ty),
                Op::Entry(entry) => self.require(entry.traits.requirement),
                Op::Constant(constant) if !self.constants.contains(&constant) => {
                    self.constants.push(constant)
                }
                Op::Dispatch(selector) => self.declare_selector(selector),
                Op::Call(id) => wanted.push(id),
                Op::Lambda(id) => {
                    wanted.push(id);
                    self.declare(Class::I);
                    self.selectors.insert(Selector::F);
                }
                _ => {}
            }
        });
    }

    fn declare_selector(&mut self, selector: Selector) {
        // An abstract class may have a method only from its interface.
        if self.selectors.insert(selector) && !self.declarations.declared.is_empty() {
            let method = self.declarations.method(selector).clone();
            self.declare(method.owner);
            method
                .parameters
                .into_iter()
                .chain([method.result])
                .for_each(|ty| self.declare_type(ty));
        }
    }

    fn declare_handler(&mut self, ty: Ty) {
        self.declare_type(ty);
        if ty
            .class()
            .is_some_and(|it| self.declarations.of(it).kind == ClassKind::Inaccessible)
        {
            // The JVMS does not say what such a handler does, so only a JDK's programs have one.
            self.require(Requirement::BASE);
        }
    }

    fn declare_type(&mut self, ty: Ty) {
        if let Some(class) = ty.class() {
            self.declare(class);
        } else if let Ty::Library(library) = ty {
            self.require(library.requirement());
        }
    }

    fn require(&mut self, more: Requirement) {
        self.requirement = Some(self.needs().and(more));
    }

    fn declare(&mut self, class: Class) {
        if !class.is_own() || !self.classes.insert(class) {
            return;
        }
        self.declare(self.declarations.of(class).parent);
        // `D` is a `J` only through `K`.
        if matches!(class, Class::J | Class::K) {
            self.declare(Class::J);
            self.declare(Class::K);
        }
        if let Some(requirement) = self.declarations.of(class).requirement() {
            self.require(requirement);
        }
        for component in self.declarations.of(class).components.clone() {
            self.declare_type(component.field.ty);
        }
    }

    /// The direct superinterfaces of a class. One that is no part of the program leaves its own in its place.
    pub(crate) fn interfaces_of(&self, class: Class) -> Vec<Class> {
        let mut all = Vec::new();
        for &interface in &self.declarations.of(class).interfaces {
            let kept = match self.classes.contains(&interface) {
                true => vec![interface],
                false => self.interfaces_of(interface),
            };
            for it in kept {
                if !all.contains(&it) {
                    all.push(it);
                }
            }
        }
        all
    }

    /// The fields of a class that are no components.
    pub(crate) fn plain_fields(&self, class: Class) -> impl Iterator<Item = &Field> {
        self.fields
            .iter()
            .filter(move |it| it.owner == class && (it.is_static() || !class.is_declared()))
    }

    /// The subclasses that a class permits. There are none unless it is sealed.
    pub(crate) fn permitted(&self, class: Class) -> Vec<Class> {
        let is_sealed = self.declarations.of(class).has(Modifier::Sealed);
        let extends = |&it: &Class| {
            self.declarations.of(it).parent == class || self.interfaces_of(it).contains(&class)
        };
        self.classes
            .iter()
            .copied()
            .filter(|it| is_sealed && extends(it))
            .collect()
    }

    /// The methods that a class declares with no body.
    pub(crate) fn abstract_selectors(&self, class: Class) -> impl Iterator<Item = Selector> {
        self.selectors.iter().copied().filter(move |&selector| {
            self.declarations.method(selector).owner == class
                && !self.declarations.of(class).is_concrete()
                && !self.defines(class, Purpose::Virtual(selector))
        })
    }

    /// Whether a class must define a method and does not. Each concrete class is taken to have its own.
    pub(crate) fn lacks(&self, class: Class, selector: Selector) -> bool {
        let classes = &self.declarations;
        let owner = classes.method(selector).owner;
        let needs_it = |it| classes.of(it).is_concrete() && classes.is_subclass(it, owner);
        let mut sources = classes.lineage(class).chain([owner]);
        needs_it(class)
            && !classes.lineage(class).skip(1).any(needs_it)
            && !sources.any(|it| self.defines(it, Purpose::Virtual(selector)))
    }

    /// Whether a static field of a declared class is set only once, by a plain statement of that class's initializer.
    pub(crate) fn is_final(&self, field: Field) -> bool {
        if !field.owner.is_declared() || field.is_volatile {
            return false;
        }
        let sets_it = |expr: &Expr| expr.assigns() && expr.operands[0].op == Op::Field(field);
        let mut stores = 0;
        for method in self.methods.values() {
            method.walk_exprs(|expr| stores += usize::from(sets_it(expr)));
        }
        let initializers = self
            .methods_of(field.owner)
            .filter(|it| it.1.signature.purpose == Purpose::Initializer);
        let mut statements = initializers.flat_map(|it| &it.1.body);
        stores == 1
            && statements
                .any(|it| matches!(it, Stmt::Eval(expr) if expr.op == Op::Set && sets_it(expr)))
    }
}
