//! Declares classes: small families of them, with their constructors and virtual methods.

use std::cell::Ref;

use super::Builder;
use crate::ClassVersion;
use crate::full::sketch::{MAX_CLASSES, MAX_SELECTORS};
use crate::full::tree::{
    Class, ClassKind, Classes, Component, Declaration, Expr, Field, Modifier, Modifiers, Purpose,
    Role, Selector, Signature, Stmt, Term, Ty, Var, VirtualMethod,
};
use crate::library::Requirement;
use crate::number::{Num, Prim};

impl Builder {
    pub(crate) fn classes(&self) -> Ref<'_, Classes> {
        self.classes.borrow()
    }

    /// Whether the program may need this much.
    pub(crate) fn may_need(&self, requirement: Requirement) -> bool {
        self.version == ClassVersion::V52 && self.library.has(requirement)
    }

    /// Declares the nearest legal class, if there is room for one.
    pub(crate) fn declare_class(&self, declaration: Declaration) -> Option<Class> {
        let mut classes = self.classes.borrow_mut();
        (classes.declared.len() < MAX_CLASSES).then(|| classes.add(declaration, self.version))
    }

    /// A class with no components, which nothing has used yet.
    pub(crate) fn fresh_class(&self, parent: Class) -> Option<Class> {
        self.declare_class(Declaration {
            parent,
            ..Declaration::new(ClassKind::Class)
        })
    }

    pub(crate) fn declare_method(&self, method: VirtualMethod) -> Option<Selector> {
        let mut classes = self.classes.borrow_mut();
        (classes.methods.len() < MAX_SELECTORS).then(|| classes.add_method(method))?
    }

    /// A `static final` field that holds what `value` builds, or else a variable that does.
    pub(crate) fn final_static(&self, ty: Ty, value: impl FnOnce() -> Expr) -> Expr {
        let Some(class) = self.fresh_class(Class::Object) else {
            return self.value(value()).into();
        };
        let field = Field::new(class, Role::Static, ty, 0);
        self.initializer(class, || self.set(field, value()));
        field.into()
    }

    /// The declared classes that are `wanted`.
    pub(crate) fn declared(&self, wanted: impl Fn(&Classes, Class) -> bool) -> Vec<Class> {
        let classes = self.classes();
        classes
            .all()
            .filter(|&it| classes.of(it).is_linkable() && wanted(&classes, it))
            .collect()
    }

    /// Declares a few classes that hold one another, sometimes under an interface and an abstract class.
    pub(crate) fn declare_family(&self, has_values: bool) {
        let first = self.classes().declared.len();
        let interface = self
            .flag()
            .then(|| self.declare_member(ClassKind::Interface, Modifiers::default(), &[]))
            .flatten();
        let is_abstract = Modifiers::default()
            .with(Modifier::Abstract, true)
            .with(Modifier::Value, has_values);
        let mut supertypes = Vec::from_iter(interface);
        if self.one_in(3) {
            supertypes.extend(self.declare_member(ClassKind::Class, is_abstract, &supertypes));
        }
        for position in 0..self.between(2, 4) {
            let is_value = has_values && (position == 0 || !self.one_in(4));
            let kind = match self.below(10) {
                0 | 1 if self.may_need(Requirement::RECORDS) => ClassKind::Record,
                2 if !is_value => ClassKind::Enum,
                _ => ClassKind::Class,
            };
            let member = self.declare_member(
                kind,
                Modifiers::default().with(Modifier::Value, is_value),
                &supertypes,
            );
            supertypes.extend(member.filter(|&it| !self.classes().of(it).has(Modifier::Final)));
        }
        let family = Vec::from_iter(self.classes().all().skip(first));
        for _ in 0..self.between(1, 2).min(family.len() as i32) {
            self.declare_method(VirtualMethod {
                owner: if self.flag() {
                    family[0]
                } else {
                    self.pick(&family)
                },
                parameters: (0..self.below(4))
                    .map(|_| self.member_type(false))
                    .collect(),
                result: if self.one_in(8) {
                    Ty::Void
                } else {
                    self.member_type(false)
                },
                directives: self.directives(),
            });
        }
    }

    fn declare_member(
        &self,
        kind: ClassKind,
        modifiers: Modifiers,
        supertypes: &[Class],
    ) -> Option<Class> {
        use Modifier::*;
        let is_value = modifiers.has(Value);
        let mut it = Declaration::new(kind);
        it.modifiers = modifiers
            .with(Final, self.one_in(4))
            .with(Sealed, self.one_in(3) && self.may_need(Requirement::SEALED))
            .with(Cloneable, !is_value && self.one_in(3))
            .with(LooselyConsistent, self.flag())
            .with(NotPreloaded, self.one_in(10))
            .with(PreloadsNothing, self.one_in(12));
        if !is_value && self.one_in(3) {
            it.parent = self.pick(&[Class::A, Class::B]);
        }
        it.interfaces.extend(
            self.one_in(3)
                .then(|| self.pick(&[Class::I, Class::I, Class::J])),
        );
        for &supertype in supertypes.iter().filter(|_| !self.one_in(3)) {
            if self.classes().of(supertype).is_interface() {
                it.interfaces.push(supertype);
            } else {
                it.parent = supertype;
            }
        }
        // Only a value of a few bytes is flattened where it may be null.
        let is_small = is_value && self.flag();
        let count = self.pick(if is_small {
            &[1, 2, 2, 1, 3, 0]
        } else {
            &[2, 1, 3, 2, 4, 1, 0, 6]
        });
        let component = |_| {
            let field = Field::new(Class::A, Role::Instance, self.member_type(is_small), 0);
            Component {
                field: Field {
                    is_volatile: self.one_in(10),
                    ..field
                },
                is_final: self.one_in(3),
                is_null_free: self.one_in(3),
            }
        };
        it.components = (0..count).map(component).collect();
        let class = self.declare_class(it)?;
        if kind == ClassKind::Class && self.one_in(4) {
            self.declared_constructor(class);
        }
        Some(class)
    }

    /// The type of a component, a parameter or a result.
    pub(crate) fn member_type(&self, is_small: bool) -> Ty {
        use Prim::*;
        let earlier = self.declared(|_, _| true);
        match self.below(12) {
            0..=3 if !earlier.is_empty() => Ty::Object(self.pick(&earlier)),
            4 => self.pick(&[Ty::OBJECT, Ty::A, Ty::Array(self.prim())]),
            _ if is_small => Ty::Prim(self.pick(&[Byte, Short, Int, Boolean, Char, Float])),
            5..=7 => Ty::Prim(self.prim()),
            _ => Ty::Prim(self.pick(&Prim::ALL)),
        }
    }

    /// A constructor that branches, loops or leaves compiled code while its object is half built, or afterwards.
    fn declared_constructor(&self, class: Class) {
        let types = self.classes().parameters(class);
        self.member(
            Signature::new(class, Purpose::Constructor, Ty::Void),
            &types,
            |_, _| {
                let step = || match self.below(6) {
                    0 | 1 => self.when(self.rarely(), || self.simple()),
                    2 => self.few_trips(|_| self.simple()),
                    3 => self.observe(
                        self.boundary(Num::Int, [self.opaque(Num::Int)], |[it]| Some(it + 1)),
                    ),
                    4 => self.throw_if(self.late().and(self.test(0))),
                    _ => self.simple(),
                };
                step();
                if self.may_need(Requirement::FLEXIBLE_CONSTRUCTORS) && !self.one_in(4) {
                    self.push(Stmt::Construct {
                        early: self.below(4) as u8,
                    });
                    self.times(0, 1, step);
                }
                None
            },
        );
    }

    /// A declared class's own version of a virtual method.
    pub(super) fn declared_override(&self, class: Class, selector: Selector) {
        let method = self.classes().method(selector).clone();
        let signature = Signature {
            is_synchronized: self.one_in(10),
            ..Signature::new(class, Purpose::Virtual(selector), method.result)
        };
        self.member(signature, &method.parameters, |this, parameters| {
            if self.one_in(3) {
                self.when(self.rarely(), || self.observe_instance(this.into(), 1));
            }
            for &parameter in parameters.iter().filter(|_| self.flag()) {
                self.observe_instance(parameter.into(), 1);
            }
            match method.result {
                Ty::Void => None,
                // No two classes give the same, so a call of the wrong method shows.
                Ty::Prim(prim) => Some(
                    self.number_in(this).to(prim.num())
                        + self.leaf(prim.num())
                        + class.index() as i32,
                ),
                ty if self.classes().is_subtype(this.ty, ty) && self.flag() => {
                    Some(self.rebuilt(this))
                }
                ty => Some(self.instance(ty, 1)),
            }
        });
    }

    /// Builds a constructor or a virtual method, whose `body` gets `this` and the other parameters.
    pub(super) fn member(
        &self,
        signature: Signature,
        types: &[Ty],
        body: impl FnOnce(Var, &[Var]) -> Option<Expr>,
    ) {
        let types = [Ty::Object(signature.owner)]
            .into_iter()
            .chain(types.iter().copied());
        let parameters = Vec::from_iter(types.map(|ty| self.fresh(ty.widened(), true)));
        self.leaf_method(signature, &parameters, || {
            body(parameters[0], &parameters[1..])
        });
    }
}
