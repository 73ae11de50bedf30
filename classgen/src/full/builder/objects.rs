//! Makes and observes instances of whatever classes the program has declared.

use super::Builder;
use crate::full::tree::{Class, Expr, Field, Op, Selector, Term, Ty, Var};
use crate::number::Num;

/// How deep the objects that one `new` is given may nest.
const NESTING: u8 = 2;

impl Builder {
    /// The declared classes that can be instantiated as a `ty`.
    pub(crate) fn implementations(&self, ty: Ty) -> Vec<Class> {
        self.declared(|classes, it| {
            classes.of(it).is_concrete() && classes.is_subtype(Ty::Object(it), ty)
        })
    }

    /// A standard class, or half of the time one of these. With none it draws nothing, as records need.
    pub(crate) fn or_one_of(&self, standard: Class, declared: &[Class]) -> Class {
        if declared.is_empty() || self.flag() {
            standard
        } else {
            self.pick(declared)
        }
    }

    /// A standard class, or a declared one that can be instantiated as a `ty`.
    pub(crate) fn or_declared(&self, standard: Class, ty: Ty) -> Class {
        self.or_one_of(standard, &self.implementations(ty))
    }

    /// `new Class(key, …)`. The key is the first number that the constructor takes.
    pub(crate) fn construct(&self, class: Class, key: impl Term) -> Expr {
        self.construct_within(class, key.into(), NESTING)
    }

    fn construct_within(&self, class: Class, key: Expr, depth: u8) -> Expr {
        let mut key = Some(key);
        let types = self.classes().parameters(class);
        let argument = |ty: Ty| match ty.num().and_then(|num| Some(key.take()?.to(num))) {
            Some(key) => key,
            None => self.instance(ty, depth),
        };
        self.new_with(class, types.into_iter().map(argument).collect())
    }

    fn new_with(&self, class: Class, arguments: Vec<Expr>) -> Expr {
        self.named
            .borrow_mut()
            .instantiated
            .extend(self.classes().lineage(class));
        Expr::new(Op::New(class), Ty::Object(class), arguments)
    }

    /// Something of any type that a component may have. A reference is seldom null before the warm-up is over.
    pub(crate) fn instance(&self, ty: Ty, depth: u8) -> Expr {
        match ty {
            Ty::Prim(prim) => return self.leaf(prim.num()),
            Ty::Array(prim) => return self.shared_array(prim, self.below(2) as u8),
            Ty::Objects(_) => return self.new_array(ty, 2),
            _ => {}
        }
        let visible = self.pick_visible(|var| self.classes().is_subtype(var.ty, ty));
        match (self.below(12), visible) {
            (0..=3, Some(var)) => var.into(),
            (4, _) if depth > 0 => self
                .rarely()
                .select(Expr::null(ty), self.new_instance(ty, depth - 1)),
            _ if depth == 0 && !self.classes().is_flattenable(ty) => Expr::null(ty),
            _ => self.new_instance(ty, depth.saturating_sub(1)),
        }
        .upcast(ty)
    }

    /// A new object of some class that is a `ty`, or null if there is no such class.
    pub(crate) fn new_instance(&self, ty: Ty, depth: u8) -> Expr {
        let mut classes = self.implementations(ty);
        classes.extend(self.classes().is_subtype(Ty::A, ty).then_some(Class::A));
        if classes.is_empty() {
            return Expr::null(ty);
        }
        self.construct_within(self.pick(&classes), self.leaf(Num::Int), depth)
            .upcast(ty)
    }

    /// A new object that is like `old` in most of its components, or in all.
    pub(crate) fn rebuilt(&self, old: Var) -> Expr {
        let Some(class) = old
            .ty
            .class()
            .filter(|&it| self.classes().of(it).is_concrete() && it.is_declared())
        else {
            return self.new_instance(old.ty, 1);
        };
        let fields = self.state_of(class);
        let changed = self.below(fields.len() + 1);
        let argument = |(position, &field): (usize, &Field)| match field.ty.num() {
            _ if position != changed => old.dot(field),
            Some(num) => old.dot(field).arith(self.combiner(num), self.leaf(num)),
            None => self.instance(field.ty, 1),
        };
        self.new_with(class, fields.iter().enumerate().map(argument).collect())
    }

    /// The fields that a class's constructor sets, in the order of its parameters.
    pub(crate) fn state_of(&self, class: Class) -> Vec<Field> {
        let classes = self.classes();
        let key = classes.is_subclass(class, Class::A).then_some(Field::KEY);
        key.into_iter()
            .chain(classes.components(class).iter().map(|it| it.field))
            .collect()
    }

    /// One of the numbers that an object holds, or 1 if it holds none.
    pub(crate) fn number_in(&self, object: Var) -> Expr {
        let mut fields = object
            .ty
            .class()
            .map(|it| self.state_of(it))
            .unwrap_or_default();
        fields.retain(|it| it.ty.num().is_some());
        if fields.is_empty() {
            1.into()
        } else {
            object.dot(self.pick(&fields))
        }
    }

    /// Observes a number, or whether a reference is null, and what it holds down to a depth.
    pub(crate) fn observe_instance(&self, value: Expr, depth: u8) {
        let class = match value.ty {
            Ty::Void => return self.eval(value),
            Ty::Prim(_) => return self.observe(value),
            Ty::Object(class) if depth > 0 => class,
            _ => return self.observe(value.present().select(1, 2)),
        };
        let object = if let Op::Local(var) = value.op {
            var
        } else {
            self.value(value)
        };
        let mut subclasses = self.implementations(object.ty);
        subclasses.retain(|&it| it != class);
        let look_into = || {
            for field in self.state_of(class) {
                self.observe_instance(object.dot(field), depth - 1);
            }
            for _ in 0..subclasses.len().min(depth.into()) {
                let subclass = self.pick(&subclasses);
                self.when(object.instance_of(subclass).present(), || {
                    let narrowed = self.value(object.check_cast(subclass));
                    self.observe(self.number_in(narrowed) + subclass.index() as i32);
                });
            }
        };
        self.either(object.present(), look_into, || self.observe(-1));
    }

    /// A call of one of the declared virtual methods that a receiver has, if it has any.
    pub(crate) fn dispatch_declared(&self, receiver: Var) -> Option<Expr> {
        let selectors = {
            let classes = self.classes();
            let has = |&it: &Selector| {
                classes.is_subtype(receiver.ty, Ty::Object(classes.method(it).owner))
            };
            Vec::from_iter(classes.selectors().filter(has))
        };
        let selector = (!selectors.is_empty()).then(|| self.pick(&selectors))?;
        let parameters = self.classes().method(selector).parameters.clone();
        let arguments = parameters.into_iter().map(|ty| self.instance(ty, 1));
        Some(self.invoke(
            selector,
            [receiver.into()].into_iter().chain(arguments).collect(),
        ))
    }
}
