//! Repairs the declarations of classes, each against those before it, and fits types to what may hold them.

use crate::ClassVersion;
use crate::full::sketch::ids::{MAX_INTERFACES, MAX_PARAMETERS};
use crate::full::tree::{
    Class, ClassKind, Classes, Component, Declaration, Field, Modifier, Modifiers, Role, Selector,
    Ty, VirtualMethod,
};

/// Comparing two values, or two records, goes down into all that they hold. That must end soon and in a shallow stack, so
/// a class has a *weight*: how many objects one comparison may visit.
const MAX_WEIGHT: usize = 64;

/// The weight of a component that may hold objects of many classes. It is given only lighter ones.
const OPEN_WEIGHT: usize = 16;

impl Classes {
    pub(super) fn repaired(self, version: ClassVersion) -> Self {
        let mut classes = Self::default();
        self.declared
            .into_iter()
            .for_each(|it| _ = classes.add(it, version));
        self.methods
            .into_iter()
            .for_each(|it| _ = classes.add_method(it));
        classes
    }

    /// Declares the nearest legal class.
    pub(in crate::full) fn add(&mut self, given: Declaration, version: ClassVersion) -> Class {
        let class = Class::Declared(self.declared.len() as u8);
        let kind = match given.kind {
            // The verifier of version 49 would load a class that cannot be linked.
            ClassKind::Record | ClassKind::Missing | ClassKind::Inaccessible
                if version == ClassVersion::V49 =>
            {
                ClassKind::Class
            }
            kind => kind,
        };
        let mut it = Declaration {
            modifiers: modifiers(kind, given.modifiers, version),
            ..Declaration::new(kind)
        };
        if kind == ClassKind::Inaccessible {
            it.parent = Class::RuntimeException;
        } else if kind == ClassKind::Class && self.may_extend(&it, given.parent) {
            it.parent = given.parent;
        }
        for interface in given.interfaces {
            let is_legal = it.is_linkable()
                && self.known(interface) == interface
                && self.of(interface).is_interface();
            if is_legal
                && !it.interfaces.contains(&interface)
                && it.interfaces.len() < MAX_INTERFACES
            {
                it.interfaces.push(interface);
            }
        }
        self.declared.push(it);
        match kind {
            ClassKind::Class | ClassKind::Record => given
                .components
                .into_iter()
                .for_each(|it| self.add_component(class, it)),
            ClassKind::Enum => {
                let field = Field::new(class, Role::Instance, Ty::INT, 0);
                self.add_component(
                    class,
                    Component {
                        field,
                        is_final: true,
                        is_null_free: false,
                    },
                );
            }
            _ => {}
        }
        class
    }

    fn may_extend(&self, child: &Declaration, parent: Class) -> bool {
        if self.known(parent) != parent
            || !parent.is_own()
            || !parent.is_plain()
            || Class::LAZY.contains(&parent)
        {
            return false;
        }
        let parent = self.of(parent);
        let keeps_values = parent.has(Modifier::Value) || !child.has(Modifier::Value);
        parent.kind == ClassKind::Class && !parent.has(Modifier::Final) && keeps_values
    }

    /// Adds to the latest class, unless that has no room.
    fn add_component(&mut self, class: Class, given: Component) {
        let it = self.of(class);
        let ty = match self.holdable(given.field.ty) {
            ty if ty == Ty::Object(class) && it.compares_by_state() => Ty::OBJECT,
            ty => ty,
        };
        let is_heavy =
            it.compares_by_state() && self.weight(class) + self.weight_of(ty) > MAX_WEIGHT;
        // A constructor has a receiver too.
        if is_heavy || self.parameters(class).len() + 1 >= MAX_PARAMETERS {
            return;
        }
        let is_final = given.is_final || it.compares_by_state();
        let field = Field::new(class, Role::Instance, ty, it.components.len() as u8);
        let component = Component {
            field: Field {
                is_volatile: given.field.is_volatile && !is_final,
                ..field
            },
            is_final,
            is_null_free: given.is_null_free
                && it.kind == ClassKind::Class
                && self.is_flattenable(ty),
        };
        self.declared
            .last_mut()
            .expect("it is being declared")
            .components
            .push(component);
    }

    /// Declares the nearest legal virtual method, unless its owner can have none.
    pub(in crate::full) fn add_method(&mut self, given: VirtualMethod) -> Option<Selector> {
        let owner = self.known(given.owner);
        let parameters = given.parameters.iter().take(MAX_PARAMETERS - 1);
        let method = VirtualMethod {
            owner,
            parameters: parameters.map(|&ty| self.passable(ty)).collect(),
            result: self.returnable(given.result),
            ..given
        };
        (owner.is_declared() && self.of(owner).is_linkable()).then(|| {
            self.methods.push(method);
            Selector::Declared(self.methods.len() as u8 - 1)
        })
    }

    /// The class itself, or `A` for one that is not declared.
    pub(super) fn known(&self, class: Class) -> Class {
        match class {
            Class::Declared(number) if usize::from(number) >= self.declared.len() => Class::A,
            _ => class,
        }
    }

    /// The selector itself, or `f` for one that is not declared.
    pub(super) fn known_selector(&self, selector: Selector) -> Selector {
        match selector {
            Selector::Declared(number) if usize::from(number) >= self.methods.len() => Selector::F,
            _ => selector,
        }
    }

    /// The nearest type that a variable may have. No descriptor and no frame names a class that cannot be linked.
    pub(super) fn storable(&self, ty: Ty) -> Ty {
        let linkable = |class| {
            Some(self.known(class))
                .filter(|&it| self.of(it).is_linkable())
                .unwrap_or(Class::Object)
        };
        match ty {
            Ty::Void | Ty::Test => Ty::INT,
            Ty::Object(Class::Main) => Ty::A,
            Ty::Objects(class) if !class.is_plain() => Ty::Objects(Class::A),
            Ty::Object(class) => Ty::Object(linkable(class)),
            Ty::Objects(class) => Ty::Objects(linkable(class)),
            _ => ty.widened(),
        }
    }

    /// The nearest type that a parameter may have.
    pub(super) fn passable(&self, ty: Ty) -> Ty {
        if super::is_text(ty) {
            Ty::INT
        } else {
            self.storable(ty)
        }
    }

    /// The nearest type that a result may have.
    pub(super) fn returnable(&self, ty: Ty) -> Ty {
        if let Ty::Void | Ty::Prim(_) = ty {
            ty
        } else {
            self.passable(ty)
        }
    }

    /// The nearest type that a field of a declared class may have.
    pub(super) fn holdable(&self, ty: Ty) -> Ty {
        match self.storable(ty) {
            _ if matches!(ty, Ty::Prim(_)) => ty,
            Ty::Object(class) if !class.is_plain() => Ty::OBJECT,
            Ty::Library(_) | Ty::Matrix(_) => Ty::OBJECT,
            ty => ty,
        }
    }

    /// Whether a type is a concrete value class.
    pub(in crate::full) fn is_flattenable(&self, ty: Ty) -> bool {
        matches!(ty, Ty::Object(class) if self.of(class).has(Modifier::Value) && self.of(class).is_concrete())
    }

    fn weight(&self, class: Class) -> usize {
        1 + self
            .components(class)
            .iter()
            .map(|it| self.weight_of(it.field.ty))
            .sum::<usize>()
    }

    fn weight_of(&self, ty: Ty) -> usize {
        match ty {
            _ if self.is_open(ty) => OPEN_WEIGHT,
            Ty::Object(class) if self.of(class).compares_by_state() => self.weight(class),
            _ => 0,
        }
    }

    /// Whether a type may hold values or records of many classes.
    pub(in crate::full) fn is_open(&self, ty: Ty) -> bool {
        matches!(ty, Ty::Object(class) if !self.has_identity(ty) && !self.is_flattenable(ty) && class.is_plain())
    }

    /// Whether an open component of a value or a record may be given a reference of this type.
    pub(in crate::full) fn is_light(&self, ty: Ty) -> bool {
        self.weight_of(ty) < OPEN_WEIGHT
    }
}

/// Those of the modifiers that go together in a class of this kind.
fn modifiers(kind: ClassKind, given: Modifiers, version: ClassVersion) -> Modifiers {
    use Modifier::*;
    let is_new = version == ClassVersion::V52;
    let (is_class, has_state) = (
        kind == ClassKind::Class,
        matches!(kind, ClassKind::Class | ClassKind::Record),
    );
    let is_value = given.has(Value) && has_state && is_new;
    let is_abstract = given.has(Abstract) && is_class;
    let is_final = match kind {
        ClassKind::Class => !is_abstract && (is_value || given.has(Final)),
        ClassKind::Record | ClassKind::Enum => true,
        _ => false,
    };
    let is_extensible = kind == ClassKind::Interface || is_class && !is_final;
    Modifiers::default()
        .with(Value, is_value)
        .with(Abstract, is_abstract)
        .with(Final, is_final)
        .with(Sealed, given.has(Sealed) && is_extensible && is_new)
        .with(Cloneable, given.has(Cloneable) && is_class)
        .with(LooselyConsistent, given.has(LooselyConsistent) && is_value)
        .with(NotPreloaded, given.has(NotPreloaded) && is_value)
        .with(PreloadsNothing, given.has(PreloadsNothing))
}
