//! Repairs what makes objects, and what reaches into them.

use super::Repairer;
use super::exprs::{Operands, plain_value};
use crate::ClassVersion;
use crate::full::tree::{ArrayLayout, Class, ClassKind, Expr, Field, Modifier, Op, Role, Term, Ty};
use crate::number::Num;

/// How many fields of one type and role a class may have, beside its components.
const FIELDS: u8 = 4;

/// The flat rate for a pattern switch.
const TYPE_SWITCH_WORK: i64 = 6;

impl Repairer<'_> {
    /// A reference whose class may be tested.
    pub(super) fn object(&mut self, given: Expr) -> Expr {
        let reference = self.expr(given);
        if self.classes.is_subtype(reference.ty, Ty::OBJECT) {
            reference
        } else {
            plain_value(Ty::A)
        }
    }

    /// A class that a reference may be tested for.
    pub(super) fn testable(&self, class: Class) -> Class {
        if class.is_own() && class.is_plain() {
            self.classes.known(class)
        } else {
            Class::A
        }
    }

    /// Whether a reference may be locked, and compared with any other.
    pub(super) fn is_comparable(&self, ty: Ty) -> bool {
        self.classes.has_identity(ty)
            || self.classes.compares_by_state() && self.classes.is_subtype(ty, Ty::OBJECT)
    }

    pub(super) fn field(&mut self, given: Field, object: Expr) -> Option<Expr> {
        let owner = self.classes.known(given.owner);
        let declaration = self.classes.of(owner);
        let ty = match given.ty {
            Ty::Prim(_) | Ty::Array(_) => given.ty,
            _ => Ty::A,
        };
        let field = Field {
            owner,
            ty,
            index: given.index % FIELDS,
            ..given
        };
        Some(match given.role {
            Role::Calls | Role::Sink => Field::CALLS.into(),
            Role::Instance if owner.is_declared() => {
                let position =
                    usize::from(given.index).checked_rem(declaration.components.len())?;
                self.value(object, Ty::Object(owner))
                    .dot(declaration.components[position].field)
            }
            Role::Instance => self.value(object, Ty::A).dot(Field {
                owner: Class::A,
                ..field
            }),
            Role::Static if self.classes.may_have_statics(owner) && owner.is_declared() => Field {
                ty: self.classes.holdable(given.ty),
                ..field
            }
            .into(),
            // The scaffolding resets only the main class, so the standard others hold only numbers.
            Role::Static if Class::LAZY.contains(&owner) && ty.num().is_some() => field.into(),
            Role::Static => Field {
                owner: Class::Main,
                ..field
            }
            .into(),
        })
    }

    pub(super) fn new_object(&mut self, given: Class, mut operands: Operands) -> Option<Expr> {
        let classes = self.classes;
        let class = classes.known(given);
        let declaration = classes.of(class);
        if !class.is_declared() {
            let is_concrete = class.is_own() && class != Class::Main && declaration.is_concrete();
            let class = if is_concrete { class } else { Class::A };
            return Some(Expr::new(
                Op::New(class),
                Ty::Object(class),
                [self.number(operands.next(), Num::Int)],
            ));
        } else if declaration.is_linkable() && !declaration.is_concrete() {
            return None;
        }
        // A constructor that is not repaired yet would close a cycle.
        let constructors = classes
            .lineage(class)
            .filter_map(|it| self.constructors.get(&it));
        let work: Option<i64> = constructors
            .map(|id| Some(self.callees.get(id)?.work))
            .sum();
        let work = work?;
        let argument = |ty: Ty| match declaration.compares_by_state() && classes.is_open(ty) {
            true => self.light_value(operands.next(), ty),
            false => self.value(operands.next(), ty.widened()),
        };
        let arguments = Vec::from_iter(classes.parameters(class).into_iter().map(argument));
        let new = Expr::new(
            Op::New(class),
            classes.storable(Ty::Object(class)),
            arguments,
        );
        (work == 0 || self.afford(work)).then_some(new)
    }

    /// What a value or a record may hold in an open component. It keeps its own type, which shows that it is light.
    fn light_value(&mut self, given: Expr, ty: Ty) -> Expr {
        let value = self.operation(given);
        match self.classes.is_subtype(value.ty, ty) && self.classes.is_light(value.ty) {
            true => value,
            false => Expr::null(ty),
        }
    }

    pub(super) fn new_value_array(
        &mut self,
        class: Class,
        layout: ArrayLayout,
        mut operands: Operands,
    ) -> Option<Expr> {
        let class = Some(self.classes.known(class))
            .filter(|&it| self.classes.is_flattenable(Ty::Object(it)))?;
        let length = self.bounded(operands.next(), self.len);
        let elements = 1 + self.greatest(&length);
        let first = layout
            .is_null_free()
            .then(|| self.value(operands.next(), Ty::Object(class)));
        let operands = Vec::from_iter([length].into_iter().chain(first));
        self.afford_elements(elements).then(|| {
            Expr::new(
                Op::NewValueArray(class, layout),
                Ty::Objects(class),
                operands,
            )
        })
    }

    pub(super) fn clone_object(&mut self, class: Class, object: Expr) -> Option<Expr> {
        let class = Some(self.classes.known(class))
            .filter(|&it| self.classes.of(it).has(Modifier::Cloneable))?;
        let ty = Ty::Object(class);
        Some(Expr::new(
            Op::CloneObject(class),
            ty,
            [self.value(object, ty)],
        ))
    }

    pub(super) fn type_switch(
        &mut self,
        labels: [Class; 4],
        mut operands: Operands,
    ) -> Option<Expr> {
        let labels = labels.map(|it| {
            self.classes
                .storable(Ty::Object(self.testable(it)))
                .class()
                .unwrap_or(Class::A)
        });
        let operands = [
            self.object(operands.next()),
            self.number(operands.next(), Num::Int),
        ];
        let is_legal = self.version == ClassVersion::V52 && self.afford(TYPE_SWITCH_WORK);
        is_legal.then(|| Expr::new(Op::TypeSwitch(labels), Num::Int, operands))
    }
}

impl crate::full::tree::Classes {
    /// Whether a class other than the main one may have static members and an initializer.
    pub(super) fn may_have_statics(&self, class: Class) -> bool {
        let is_plain = !matches!(self.of(class).kind, ClassKind::Interface | ClassKind::Enum);
        Class::LAZY.contains(&class) || class.is_declared() && is_plain
    }
}
