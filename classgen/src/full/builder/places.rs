//! Places to read and write: the program's few shared fields and arrays, and indexes into those.

use super::{Builder, Feature};
use crate::full::tree::{Class, Expr, Field, Op, Role, Term, Ty};
use crate::number::{Num, Prim};

impl Builder {
    /// Takes note that the program uses a field.
    pub(crate) fn named(&self, field: Field) -> Field {
        self.named.borrow_mut().fields.insert(field);
        field
    }

    /// One of the few fields of a type.
    pub(crate) fn field(&self, role: Role, prim: Prim) -> Field {
        let owner = if role == Role::Instance {
            Class::A
        } else {
            Class::Main
        };
        let choice = self.below(8);
        let field = Field::new(
            owner,
            role,
            Ty::Prim(prim),
            u8::from(choice == 5 || choice == 6),
        );
        self.named(Field {
            is_volatile: choice == 7 && self.has(Feature::Volatile),
            ..field
        })
    }

    /// A static field, or a field of an object in scope.
    pub(crate) fn shared_place(&self) -> Expr {
        let object = self
            .pick_visible(|var| var.ty == Ty::A && var.is_final)
            .filter(|_| self.flag());
        match object {
            Some(object) => object.dot(self.field(Role::Instance, self.prim())),
            None => self.field(Role::Static, self.prim()).into(),
        }
    }

    /// Any number that may be assigned to.
    pub(crate) fn place(&self) -> Expr {
        let local = self.pick_visible(|var| !var.is_final && var.ty.num().is_some());
        match (self.below(6), local) {
            (4, _) if self.has(Feature::Memory) => self.shared_place(),
            (5, _) if self.has(Feature::Memory) => self.element(),
            (_, Some(local)) => local.into(),
            (_, None) => self.shared_place(),
        }
    }

    /// An element of an array in scope, or of a shared one.
    pub(crate) fn element(&self) -> Expr {
        let is_whole = |var: crate::full::tree::Var| self.facts.borrow().is_whole(&var.into());
        let array = self.pick_visible(|var| matches!(var.ty, Ty::Array(_)) && is_whole(var));
        array
            .map_or_else(|| self.shared_array(self.prim(), 0), Expr::from)
            .at(self.index())
    }

    /// The static field that holds one of the shared arrays of a type.
    pub(crate) fn shared_array(&self, prim: Prim, index: u8) -> Expr {
        self.named(Field::new(
            Class::Main,
            Role::Static,
            Ty::Array(prim),
            index,
        ))
        .into()
    }

    /// One of the two static fields that hold an `A`. Code may set them to null.
    pub(crate) fn shared_object(&self) -> Expr {
        self.named(Field::new(
            Class::Main,
            Role::Static,
            Ty::A,
            self.below(2) as u8,
        ))
        .into()
    }

    /// A shared array: a parameter where the method can take one, else mostly a local.
    pub(crate) fn array(&self, prim: Prim, index: u8) -> Expr {
        let array = self.shared_array(prim, index);
        if self.one_in(4) {
            array
        } else {
            self.pass(array).into()
        }
    }

    /// As [`Self::array`], but chosen so that two of them are often the same.
    pub(crate) fn any_array(&self, prim: Prim) -> Expr {
        match self.below(8) {
            0..=3 => self.array(prim, 0),
            4..=6 => self.array(prim, 1),
            _ => self
                .value(
                    self.rarely()
                        .select(self.shared_array(prim, 0), self.shared_array(prim, 1)),
                )
                .into(),
        }
    }

    /// `new T[length]`. The length must be provably no more than that of the shared arrays.
    pub(crate) fn new_array(&self, ty: Ty, length: impl Term) -> Expr {
        Expr::new(Op::NewArray(ty), ty, [length.at_most(self.len)])
    }

    /// An index into a shared array, mostly in bounds.
    pub(crate) fn index(&self) -> Expr {
        let fits = |expr: &Expr| self.range(expr).is_within(0, self.len - 1);
        let counter =
            self.pick_visible(|var| var.ty == Ty::INT && var.is_final && fits(&var.into()));
        let mask = (1 << self.len.ilog2()) - 1;
        if self.risky(12) {
            return counter.map_or_else(|| self.opaque(Num::Int) & mask, Expr::from)
                + self.late_bit() * (self.len / 2);
        }
        match (self.below(8), counter) {
            (0..=3, Some(counter)) => counter.into(),
            (4, Some(counter)) => Some(counter + self.between(-2, 2))
                .filter(fits)
                .unwrap_or_else(|| counter.into()),
            (5, _) => self.opaque(Num::Int) & mask,
            (6, _) => self.opaque(Num::Int).ushr(1) % self.len,
            _ => self.pick(&[0, 1, 2, 3, self.len - 1]).into(),
        }
    }

    /// Observes every element of an array of numbers.
    pub(crate) fn observe_elements(&self, array: &impl Term, max_len: i32) {
        self.count_to(array.length(), max_len, |index| {
            self.observe(array.at(index))
        });
    }
}
