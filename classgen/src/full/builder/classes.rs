//! Objects, and the methods of their classes. Those are written last, for the classes and selectors that were used.

use super::Builder;
use crate::ClassVersion;
use crate::full::tree::{Class, Expr, Field, Op, Purpose, Selector, Signature, Term, Ty, Var};
use crate::number::Num;

/// What a virtual call costs, in statements.
const DISPATCH_COST: i32 = 6;

impl Builder {
    /// `A` or one of its subclasses.
    pub(crate) fn object_class(&self) -> Class {
        self.or_declared(
            self.pick(&[Class::A, Class::B, Class::A, Class::C, Class::D]),
            Ty::A,
        )
    }

    /// A new object of `A` or a subclass, as an `A`.
    pub(crate) fn new_object(&self) -> Expr {
        self.construct(self.object_class(), self.leaf(Num::Int))
            .upcast(Ty::A)
    }

    /// A virtual or an interface call, as the receiver's type has it.
    pub(crate) fn dispatch(&self, receiver: impl Term, argument: impl Term) -> Expr {
        let selector = self.pick(&[Selector::F, Selector::F, Selector::G]);
        self.invoke(selector, vec![receiver.into(), argument.to(Num::Int)])
    }

    /// A call of a virtual method. The receiver is the first operand.
    pub(crate) fn invoke(&self, selector: Selector, operands: Vec<Expr>) -> Expr {
        self.named.borrow_mut().selectors.insert(selector);
        self.charge(DISPATCH_COST);
        Expr::new(
            Op::Dispatch(selector),
            self.classes().method(selector).result.widened(),
            operands,
        )
    }

    /// A call of the second interface's method.
    pub(crate) fn dispatch_second(&self, receiver: impl Term, argument: impl Term) -> Expr {
        self.invoke(Selector::H, vec![receiver.into(), argument.to(Num::Int)])
    }

    /// Gives a class its static initializer, unless it has one.
    pub(crate) fn initializer(&self, class: Class, body: impl FnOnce()) {
        let signature = Signature::new(class, Purpose::Initializer, Ty::Void);
        if !self
            .methods
            .borrow()
            .values()
            .any(|method| method.signature == signature)
        {
            self.leaf_method(signature, &[], || {
                body();
                None
            });
        }
    }

    /// Builds a method that runs without a call that names it.
    pub(super) fn leaf_method(
        &self,
        signature: Signature,
        parameters: &[Var],
        body: impl FnOnce() -> Option<Expr>,
    ) {
        let was_leaf = std::mem::replace(&mut self.current.borrow_mut().is_leaf, true);
        self.method(signature, parameters, body);
        self.current.borrow_mut().is_leaf = was_leaf;
    }

    /// Writes the constructor of `A`, and the virtual methods.
    pub(super) fn complete_classes(&self) {
        self.current.borrow_mut().is_leaf = true;
        let (classes, selectors) = {
            let named = self.named.borrow();
            (named.instantiated.clone(), named.selectors.clone())
        };
        if classes.contains(&Class::A) && !self.is_sketching {
            self.constructor();
        }
        if selectors.contains(&Selector::H) {
            for &class in Selector::H.implementers() {
                self.plain_virtual_method(class, Selector::H);
            }
        }
        for &selector in selectors.range(..Selector::H) {
            let has_default = selector == Selector::G && self.version == ClassVersion::V52;
            for class in [Class::I, Class::A, Class::B, Class::C, Class::D, Class::E] {
                self.about(1 + (class.index() * 2 + selector.index()) as u64, || {
                    let is_defined = match class {
                        Class::I => has_default,
                        Class::A | Class::E if !has_default => true,
                        _ => classes.contains(&class) && !self.one_in(4),
                    };
                    if is_defined {
                        self.virtual_method(class, selector);
                    }
                });
            }
        }
        for &class in classes.iter().filter(|it| it.is_declared()) {
            for &selector in &selectors {
                let has_it = self
                    .classes()
                    .is_subclass(class, self.classes().method(selector).owner);
                if has_it && !self.one_in(5) {
                    self.declared_override(class, selector);
                }
            }
        }
    }

    /// The constructor of `A`, which stores its key.
    pub(super) fn constructor(&self) {
        let signature = Signature::new(Class::A, Purpose::Constructor, Ty::Void);
        self.instance_method(signature, |this, key| {
            self.set(this.dot(self.named(Field::KEY)), key);
            None
        });
    }

    /// A virtual method that only tells its class from the others.
    pub(super) fn plain_virtual_method(&self, class: Class, selector: Selector) {
        let method = self.classes().method(selector).clone();
        let signature = Signature::new(class, Purpose::Virtual(selector), method.result);
        let mark = (class.index() * 10 + selector.index()) as i32;
        self.member(signature, &method.parameters, |_, parameters| {
            match (method.result, parameters) {
                (Ty::Void, _) => None,
                (Ty::Prim(_), &[first, ..]) if first.ty.num().is_some() => Some(first + mark),
                (Ty::Prim(_), _) => Some(mark.into()),
                (ty, _) => Some(
                    parameters
                        .iter()
                        .find(|it| it.ty == ty)
                        .map_or(Expr::null(ty), |&it| it.into()),
                ),
            }
        });
    }

    fn virtual_method(&self, class: Class, selector: Selector) {
        let is_synchronized = class != Class::I && self.one_in(8);
        let signature = Signature {
            is_synchronized,
            ..Signature::new(class, Purpose::Virtual(selector), Ty::INT)
        };
        self.instance_method(signature, |this, argument| {
            let is_subclass = self.classes().of(class).parent.is_own();
            let state = (class == Class::A || is_subclass)
                .then(|| this.upcast(Ty::A).dot(self.named(Field::KEY)));
            match (self.below(4), &state) {
                (2, Some(state)) => self.set(state, state + argument),
                (3, _) => self.simple(),
                _ => {}
            }
            let base = match state {
                _ if is_subclass && self.one_in(3) => Expr::new(
                    Op::Super(selector),
                    Num::Int,
                    [this.into(), argument.into()],
                ),
                Some(state) if self.flag() => state ^ argument,
                _ => argument.into(),
            };
            // No two classes give the same, so a call of the wrong method shows.
            Some(base * (2 * class.index() as i32 + 1) + self.expr(Num::Int, 1))
        });
    }

    fn instance_method(&self, signature: Signature, body: impl FnOnce(Var, Var) -> Option<Expr>) {
        self.member(signature, &[Ty::INT], |this, parameters| {
            body(this, parameters[0])
        });
    }
}
