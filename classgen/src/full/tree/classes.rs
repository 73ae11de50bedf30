//! A program's classes as data: what each declares, and how they are related.
//!
//! Every program may use the *standard* classes, `A` to `K`, which the older input formats knew as their only ones. An
//! input declares any others. A class names only earlier ones and itself, so no hierarchy has a cycle.

use std::sync::LazyLock;

use super::library::REINTERPRET;
use super::{Class, Directives, Expr, Field, Selector, Term, Ty};
use crate::library::Requirement;
use crate::number::{Num, Prim};

/// How many constants each enum has. It is a power of two.
pub(crate) const ENUM_CONSTANTS: i32 = 4;

/// Which constant of an enum an operand of `new` chooses.
pub(crate) enum EnumChoice {
    Field(String),
    /// An index into `values()`.
    Element(Expr),
}

impl EnumChoice {
    pub(crate) fn of(operand: &Expr) -> Self {
        match operand.constant() {
            Some(number) => {
                Self::Field(format!("C{}", number.bits() as i32 & (ENUM_CONSTANTS - 1)))
            }
            None => Self::Element(operand & (ENUM_CONSTANTS - 1)),
        }
    }
}

/// What an input declares.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Classes {
    /// By the number in [`Class::Declared`].
    pub(crate) declared: Vec<Declaration>,
    /// By the number in [`Selector::Declared`].
    pub(crate) methods: Vec<VirtualMethod>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Declaration {
    pub(crate) kind: ClassKind,
    pub(crate) modifiers: Modifiers,
    pub(crate) parent: Class,
    pub(crate) interfaces: Vec<Class>,
    /// Its constructor takes what that of its parent takes, and then one value for each of these.
    pub(crate) components: Vec<Component>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClassKind {
    Class,
    Interface,
    Record,
    /// Its one component is the ordinal, and `new` chooses a constant.
    Enum,
    /// It has no class file, so each use throws.
    Missing,
    /// It is an exception that is private to another package, so each use throws.
    Inaccessible,
}

/// Stored inputs hold each as a bit, by its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Modifier {
    Value,
    Abstract,
    Final,
    Sealed,
    Cloneable,
    /// A value that may be flattened without being read and written atomically.
    LooselyConsistent,
    /// A value class that no `LoadableDescriptors` attribute lists.
    NotPreloaded,
    /// It has no `LoadableDescriptors` attribute of its own.
    PreloadsNothing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Modifiers(pub(crate) u8);

impl Modifiers {
    pub(crate) fn has(self, modifier: Modifier) -> bool {
        self.0 >> modifier as u8 & 1 == 1
    }

    pub(crate) fn with(self, modifier: Modifier, is_set: bool) -> Self {
        Self(self.0 & !(1 << modifier as u8) | u8::from(is_set) << modifier as u8)
    }
}

/// An instance field that the constructor sets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Component {
    pub(crate) field: Field,
    pub(crate) is_final: bool,
    /// Storing null in it throws.
    pub(crate) is_null_free: bool,
}

/// The signature that all overrides of a virtual method share.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct VirtualMethod {
    /// The class or interface that introduces it.
    pub(crate) owner: Class,
    pub(crate) parameters: Vec<Ty>,
    pub(crate) result: Ty,
    pub(crate) directives: Directives,
}

impl Declaration {
    pub(crate) fn new(kind: ClassKind) -> Self {
        Self {
            kind,
            modifiers: Modifiers::default(),
            parent: Class::Object,
            interfaces: Vec::new(),
            components: Vec::new(),
        }
    }

    pub(crate) fn has(&self, modifier: Modifier) -> bool {
        self.modifiers.has(modifier)
    }

    pub(crate) fn is_interface(&self) -> bool {
        self.kind == ClassKind::Interface
    }

    pub(crate) fn is_linkable(&self) -> bool {
        !matches!(self.kind, ClassKind::Missing | ClassKind::Inaccessible)
    }

    /// Whether it can have instances of its own.
    pub(crate) fn is_concrete(&self) -> bool {
        self.is_linkable() && !self.is_interface() && !self.has(Modifier::Abstract)
    }

    /// Whether `==` or `equals` looks into its instances.
    pub(crate) fn compares_by_state(&self) -> bool {
        self.has(Modifier::Value) || self.kind == ClassKind::Record
    }

    /// Whether its constructor must set its components before it calls that of the parent.
    pub(crate) fn is_strict(&self) -> bool {
        self.has(Modifier::Value) || self.components.iter().any(|it| it.is_null_free)
    }

    pub(crate) fn requirement(&self) -> Option<Requirement> {
        match self.kind {
            _ if self.has(Modifier::Value) => Some(Requirement::VALUES),
            _ if self.has(Modifier::Sealed) => Some(Requirement::SEALED),
            ClassKind::Record => Some(Requirement::RECORDS),
            _ => None,
        }
    }
}

/// The standard classes, and then one declaration that stands for every class of the library.
static STANDARD: LazyLock<Vec<Declaration>> = LazyLock::new(|| {
    use Class::*;
    let declare = |class: &Class| {
        let (kind, parent, interfaces): (_, _, &[Class]) = match class {
            I | J => (ClassKind::Interface, Object, &[]),
            K => (ClassKind::Interface, Object, &[J]),
            A => (ClassKind::Class, Object, &[I]),
            B => (ClassKind::Class, A, &[]),
            C => (ClassKind::Class, A, &[J]),
            D => (ClassKind::Class, B, &[K]),
            E => (ClassKind::Class, Object, &[I, J]),
            X => (ClassKind::Class, RuntimeException, &[]),
            _ => (ClassKind::Class, Object, &[]),
        };
        Declaration {
            parent,
            interfaces: interfaces.into(),
            ..Declaration::new(kind)
        }
    };
    Class::STANDARD
        .iter()
        .chain(&[Object])
        .map(declare)
        .collect()
});

/// `f`, `g` and `h`.
static STANDARD_METHODS: LazyLock<[VirtualMethod; 3]> = LazyLock::new(|| {
    [Class::I, Class::I, Class::J].map(|owner| VirtualMethod {
        owner,
        parameters: vec![Ty::INT],
        result: Ty::INT,
        directives: Directives::default(),
    })
});

impl Classes {
    pub(crate) fn of(&self, class: Class) -> &Declaration {
        match class {
            Class::Declared(number) => &self.declared[usize::from(number)],
            _ if class.is_own() => &STANDARD[class.index()],
            _ => &STANDARD[Class::STANDARD.len()],
        }
    }

    pub(crate) fn method(&self, selector: Selector) -> &VirtualMethod {
        match selector {
            Selector::Declared(number) => &self.methods[usize::from(number)],
            _ => &STANDARD_METHODS[selector.index()],
        }
    }

    /// The declared classes.
    pub(crate) fn all(&self) -> impl Iterator<Item = Class> + Clone + use<> {
        (0..self.declared.len() as u8).map(Class::Declared)
    }

    /// The declared virtual methods.
    pub(crate) fn selectors(&self) -> impl Iterator<Item = Selector> + Clone + use<> {
        (0..self.methods.len() as u8).map(Selector::Declared)
    }

    /// A class, and then its superclasses as far as they are the program's.
    pub(crate) fn lineage(&self, class: Class) -> impl Iterator<Item = Class> {
        std::iter::successors(Some(class), |&it| {
            Some(self.of(it).parent).filter(|it| it.is_own())
        })
    }

    /// Whether a tree may use an instance of one class as one of `other`.
    pub(crate) fn is_subclass(&self, class: Class, other: Class) -> bool {
        match other {
            _ if class == other => true,
            Class::Object => class.is_plain(),
            Class::Throwable => class.is_exception(),
            _ if !class.is_own() => false,
            _ => {
                let it = self.of(class);
                self.is_subclass(it.parent, other)
                    || it.interfaces.iter().any(|&it| self.is_subclass(it, other))
            }
        }
    }

    /// Whether a tree may use a reference of one type as one of `other`.
    pub(crate) fn is_subtype(&self, ty: Ty, other: Ty) -> bool {
        match (ty, other) {
            (Ty::Object(from), Ty::Object(to)) | (Ty::Objects(from), Ty::Objects(to)) => {
                self.is_subclass(from, to)
            }
            (Ty::Matrix(_), Ty::Objects(Class::Object)) => true,
            (Ty::Library(_), _) => ty == other,
            (_, Ty::OBJECT) => ty.is_array(),
            _ => ty.is_array() && ty == other,
        }
    }

    /// Whether every reference of this type has an identity that is the same on every JVM.
    pub(crate) fn has_identity(&self, ty: Ty) -> bool {
        match ty {
            Ty::Object(class) => {
                let it = self.of(class);
                class.is_own() && class.is_plain() && !it.is_interface() && !it.has(Modifier::Value)
            }
            _ => ty.is_array(),
        }
    }

    /// Whether any two objects may be compared. Such a program has no lambda, whose identity is not specified.
    pub(crate) fn compares_by_state(&self) -> bool {
        self.declared.iter().any(Declaration::compares_by_state)
    }

    /// The components of a class, the inherited ones first.
    pub(crate) fn components(&self, class: Class) -> Vec<Component> {
        let mut all = Vec::new();
        for it in self.lineage(class) {
            all.splice(..0, self.of(it).components.iter().copied());
        }
        all
    }

    pub(crate) fn component(&self, field: Field) -> Option<&Component> {
        self.of(field.owner)
            .components
            .iter()
            .find(|it| it.field == field)
    }

    /// What a class's constructor takes. That of a standard class takes one int. Only a record's has narrow types.
    pub(crate) fn parameters(&self, class: Class) -> Vec<Ty> {
        let key = self
            .lineage(class)
            .any(|it| !it.is_declared())
            .then_some(Ty::INT);
        let is_record = self.of(class).kind == ClassKind::Record;
        let types = self.components(class).into_iter().map(|it| it.field.ty);
        key.into_iter()
            .chain(types.map(|ty| if is_record { ty } else { ty.widened() }))
            .collect()
    }

    /// An operand of `new` as the constructor gets it. `==` on values sees the bits of a NaN, so a value holds only the
    /// canonical one.
    pub(crate) fn argument(&self, class: Class, operand: &Expr) -> Expr {
        let is_value = self.of(class).has(Modifier::Value);
        match operand.ty.num() {
            Some(num @ (Num::Float | Num::Double)) if is_value => {
                let bits = REINTERPRET[num as usize].of([operand.clone()]);
                REINTERPRET[num.bit_twin() as usize].of([bits])
            }
            _ => operand.clone(),
        }
    }

    /// Whether its class keeps a field private, so that a method reads it.
    pub(crate) fn has_accessor(&self, field: Field) -> bool {
        !field.is_static()
            && matches!(
                self.of(field.owner).kind,
                ClassKind::Record | ClassKind::Enum
            )
    }

    /// The name of that method.
    pub(crate) fn accessor(&self, field: Field) -> String {
        if self.of(field.owner).kind == ClassKind::Enum {
            "ordinal".into()
        } else {
            field.to_string()
        }
    }

    pub(crate) fn method_name(&self, selector: Selector) -> String {
        match selector {
            Selector::Declared(number) => format!("v{number}{}", self.method(selector).directives),
            _ => ["f", "g", "h"][selector.index()].into(),
        }
    }
}

impl Component {
    /// What the constructor stores, given its parameter.
    pub(super) fn stored(&self, parameter: impl Term) -> Expr {
        match self.field.ty {
            // `putfield` keeps only the lowest bit.
            Ty::Prim(prim) if prim != Prim::Boolean => parameter.cast(prim),
            _ => parameter.into(),
        }
    }
}
