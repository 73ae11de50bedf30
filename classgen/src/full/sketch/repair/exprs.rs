//! Repairs expressions. [`Repairer::expr`] gives a sound one of whatever type its operation has, and the
//! other methods fit that to what its place needs.

use jitfuzz_classfile::Opcode;

use super::{REPEATED_NODES, Repairer};
use crate::full::tree::library::{APPEND_INT, APPEND_LONG, MIN};
use crate::full::tree::{Arith, Class, Expr, Field, Op, Role, Term, Ty};
use crate::number::{Num, Prim};
use crate::sequences::Relation;

/// How many elements are allocated or copied for the work of one statement.
const ELEMENTS_PER_WORK: i64 = 8;

/// The operands of a given expression. Those that it lacks are 0.
pub(super) struct Operands(std::vec::IntoIter<Expr>);

impl Operands {
    pub(super) fn next(&mut self) -> Expr {
        self.0.next().unwrap_or_else(|| 0.into())
    }

    pub(super) fn rest(self) -> Vec<Expr> {
        self.0.collect()
    }
}

/// The simplest value of a type, for a place where nothing better is sound. It costs no work.
pub(super) fn plain_value(ty: Ty) -> Expr {
    let new = |class| Expr::new(Op::New(class), ty, [0.into()]);
    match ty {
        Ty::Prim(prim) => 0.to(prim.num()),
        Ty::Array(_) => Field::new(Class::Main, Role::Static, ty, 0).into(),
        Ty::Object(Class::String) => Expr::text(""),
        Ty::Object(Class::I | Class::Object) => new(Class::A),
        Ty::Object(Class::J | Class::K) => new(Class::D),
        Ty::Object(class) if class.is_own() && !class.is_declared() => new(class),
        _ => Expr::null(ty),
    }
}

/// A sound expression as a number of any type.
fn as_number(expr: Expr) -> Expr {
    match expr.ty {
        Ty::Prim(_) => expr,
        Ty::Test => expr.select(1, 0),
        _ => 0.into(),
    }
}

impl Repairer<'_> {
    pub(super) fn any_number(&mut self, given: Expr) -> Expr {
        as_number(self.expr(given))
    }

    pub(super) fn number(&mut self, given: Expr, num: Num) -> Expr {
        self.any_number(given).to(num)
    }

    /// A number or a reference of a type that a variable may have.
    pub(super) fn value(&mut self, given: Expr, ty: Ty) -> Expr {
        if let Some(num) = ty.num() {
            return self.number(given, num);
        }
        let reference = self.expr(given);
        if reference.op == Op::Null || self.classes.is_subtype(reference.ty, ty) {
            widened(reference, ty)
        } else {
            plain_value(ty)
        }
    }

    /// One value for each of the types.
    pub(super) fn values(
        &mut self,
        given: Vec<Expr>,
        types: impl IntoIterator<Item = Ty>,
    ) -> Vec<Expr> {
        let mut operands = Operands(given.into_iter());
        types
            .into_iter()
            .map(|ty| self.value(operands.next(), ty))
            .collect()
    }

    pub(super) fn test(&mut self, given: Expr) -> Expr {
        let expr = self.expr(given);
        match expr.ty {
            Ty::Test => expr,
            Ty::Void => 0.present(),
            _ => expr.present(),
        }
    }

    /// An expression whose value, if it has one, is dropped.
    pub(super) fn effect(&mut self, given: Expr) -> Expr {
        let expr = self.expr(given);
        if expr.ty == Ty::Test {
            as_number(expr)
        } else {
            expr
        }
    }

    /// A reference that may be locked.
    pub(super) fn identity(&mut self, given: Expr) -> Expr {
        let reference = self.expr(given);
        if self.is_comparable(reference.ty) {
            reference
        } else {
            plain_value(Ty::A)
        }
    }

    pub(super) fn any_array(&mut self, given: Expr) -> Expr {
        let array = self.expr(given);
        if array.ty.is_array() {
            array
        } else {
            plain_value(Ty::Array(Prim::Int))
        }
    }

    /// An int that is provably no more than `most`.
    pub(super) fn bounded(&mut self, given: Expr, most: i32) -> Expr {
        let value = self.number(given, Num::Int);
        if self.facts.range(&value).high <= most.into() {
            value.at_most(most)
        } else {
            MIN[Num::Int as usize]
                .of([value, most.into()])
                .at_most(most)
        }
    }

    /// The upper bound of an expression from [`Self::bounded`], and at least 0.
    pub(super) fn greatest(&self, bounded: &Expr) -> i64 {
        self.facts.range(bounded).high.max(0) as i64
    }

    /// Pays for allocating or copying so many elements.
    pub(super) fn afford_elements(&mut self, count: i64) -> bool {
        self.afford(1 + count / ELEMENTS_PER_WORK)
    }

    pub(super) fn expr(&mut self, given: Expr) -> Expr {
        let declared = self.classes.storable(given.ty);
        let repaired = self.operation(given);
        if self.classes.is_subtype(repaired.ty, declared) {
            repaired.upcast(declared)
        } else {
            repaired
        }
    }

    /// As [`Self::expr`], but a reference has the type that its operation gives.
    pub(super) fn operation(&mut self, given: Expr) -> Expr {
        let Expr { op, ty, operands } = given;
        let mut operands = Operands(operands.into_iter());
        let num = ty.num().unwrap_or(Num::Int);
        let repaired = match op {
            Op::Const(number) => Some(number.into()),
            Op::Null => {
                Some(Expr::null(self.classes.storable(ty))).filter(|it| it.ty.is_reference())
            }
            Op::Text(text) => Some(Expr::text(text)),
            Op::WarmCalls => Some(Expr::new(op, Num::Int, [])),
            Op::AtMost(_) => Some(self.expr(operands.next())),
            Op::Local(var) => self.resolve(var).map(Expr::from),
            Op::Field(field) => self.field(field, operands.next()),
            Op::Element => Some(element(
                self.any_array(operands.next()),
                self.number(operands.next(), Num::Int),
            )),
            Op::Set | Op::Update(_) | Op::PostAdd(_) => Some(self.assignment(op, ty, operands)),
            Op::Arith(arith) => {
                let arith = defined_for(arith, num);
                let types = [num, arith.right(num)].map(Ty::from);
                Some(Expr::new(
                    Op::Arith(arith),
                    num,
                    self.values(operands.rest(), types),
                ))
            }
            Op::Swapped(arith) => {
                let arith = defined_for(arith, num);
                let types = [arith.right(num), num].map(Ty::from);
                Some(Expr::new(
                    Op::Swapped(arith),
                    num,
                    self.values(operands.rest(), types),
                ))
            }
            Op::Negate => Some(-self.number(operands.next(), num)),
            Op::Cast(prim) => Some(self.any_number(operands.next()).cast(prim)),
            Op::Compare(opcode) => {
                let compared = match opcode {
                    Opcode::Lcmp => Num::Long,
                    Opcode::Fcmpl | Opcode::Fcmpg => Num::Float,
                    _ => Num::Double,
                };
                Some(Expr::new(
                    op,
                    Num::Int,
                    self.values(operands.rest(), [compared.into(); 2]),
                ))
            }
            Op::Mix => Some(Expr::new(
                op,
                Num::Long,
                self.values(operands.rest(), [Ty::LONG; 2]),
            )),
            Op::Then => {
                let value = self.number(operands.next(), num);
                let effect = self.expr(operands.next());
                let assigns_number = effect.assigns() && effect.operands[0].ty.num().is_some();
                Some(if assigns_number {
                    value.before(effect)
                } else {
                    value
                })
            }
            Op::Select => {
                let test = self.test(operands.next());
                let yes = self.value(operands.next(), self.classes.storable(ty));
                Some(test.select(yes, self.value(operands.next(), self.classes.storable(ty))))
            }
            Op::Is(relation) => Some(self.comparison(relation, operands)),
            Op::And | Op::Or => Some(Expr::new(
                op,
                Ty::Test,
                [self.test(operands.next()), self.test(operands.next())],
            )),
            Op::Not => Some(!self.test(operands.next())),
            Op::Length => Some(Expr::new(op, Num::Int, [self.any_array(operands.next())])),
            Op::InstanceOf(class) => Some(
                self.object(operands.next())
                    .instance_of(self.testable(class)),
            ),
            Op::CheckCast(class) => {
                let cast = self
                    .object(operands.next())
                    .check_cast(self.testable(class));
                Some(Expr {
                    ty: self.classes.storable(cast.ty),
                    ..cast
                })
            }
            Op::NewArray(array) => self.new_array(array, operands.rest()),
            Op::CloneArray => {
                let array = self.any_array(operands.next());
                self.afford_elements(self.len.into())
                    .then(|| Expr::new(op, array.ty, [array]))
            }
            Op::New(class) => self.new_object(class, operands),
            Op::NewValueArray(class, layout) => self.new_value_array(class, layout, operands),
            Op::CloneObject(class) => self.clone_object(class, operands.next()),
            Op::TypeSwitch(labels) => self.type_switch(labels, operands),
            Op::Repeat(count) => Some(self.repetition(count, operands)),
            Op::Previous => self.previous.take(),
            Op::Call(id) => self.call(id, operands),
            Op::Recurse => self.recurse(operands),
            Op::Dispatch(selector) => self.dispatch(selector, operands),
            Op::Super(selector) => self.call_super(selector, operands),
            Op::Lambda(id) => self.lambda(id, operands),
            Op::Library(function) => self.library(function, operands),
            Op::Entry(entry) => self.entry(entry, operands),
            Op::Constant(_) | Op::ClassOf(_) | Op::FieldName(_) | Op::Assume | Op::Coerce => None,
        };
        repaired.unwrap_or_else(|| plain_value(self.classes.storable(ty)))
    }

    /// If the step cannot be repeated here, only the start is left.
    fn repetition(&mut self, count: u16, mut operands: Operands) -> Expr {
        let start = self.effect(operands.next());
        let copies = usize::from(count);
        let is_nested = self.copies > 1 || self.context.is_in_finally;
        if is_nested || copies < 2 || start.ty == Ty::Void || !self.afford(count.into()) {
            return start;
        }
        (self.copies, self.previous) = (copies, Some(Expr::new(Op::Previous, start.ty, [])));
        let step = self.within(self.repeated(count.into()), |it| {
            it.value(operands.next(), start.ty)
        });
        self.copies = 1;
        let mut nodes = 0;
        step.walk(&mut |it| {
            nodes += match it.op {
                // C2 expands each into loops, and takes seconds over a hundred of those. That would pass for a hang.
                Op::Library(function) if [&APPEND_INT, &APPEND_LONG].contains(&function) => 22,
                Op::Entry(_) | Op::New(_) | Op::TypeSwitch(_) => 8,
                _ => 1,
            }
        });
        self.previous = None;
        if self.repeated_nodes + copies * nodes > REPEATED_NODES {
            return start;
        }
        self.repeated_nodes += copies * nodes;
        Expr::new(Op::Repeat(count), start.ty, [start, step])
    }

    /// `Set`, `Update` or `PostAdd`. If nothing can be assigned to, only the value is left.
    fn assignment(&mut self, op: Op, ty: Ty, mut operands: Operands) -> Expr {
        let place = self.operation(operands.next());
        let is_assignable = match place.op {
            // Repairing may have upcast the place. A store at that wider type would not verify.
            _ if place.storage().map(Ty::widened) != Some(place.ty) => false,
            Op::Local(var) => !var.is_final,
            // The scaffolding, and `Facts`, rely on the shared arrays and the count of calls.
            Op::Field(field) => {
                let is_final = self.classes.component(field).is_some_and(|it| it.is_final);
                field != Field::CALLS && !field.is_shared_array() && !is_final
            }
            Op::Element => true,
            _ => false,
        };
        match (op, place.ty.num()) {
            (Op::PostAdd(_), _)
                if is_assignable && matches!(place.op, Op::Local(_)) && place.ty == Ty::INT =>
            {
                Expr::new(op, Num::Int, [place])
            }
            (Op::PostAdd(_), _) => place,
            (Op::Update(arith), Some(num)) if is_assignable => {
                let arith = defined_for(arith, num);
                let value = self.number(operands.next(), arith.right(num));
                Expr::new(Op::Update(arith), Ty::Void, [place, value])
            }
            (Op::Set, _) if is_assignable => {
                let value = self.value(operands.next(), place.ty);
                // The value that a narrow place keeps is not the one on the stack.
                let gives_value = ty != Ty::Void && place.storage() == Some(place.ty);
                if gives_value {
                    place.assigned(value)
                } else {
                    place.assign(value)
                }
            }
            _ => self.expr(operands.next()),
        }
    }

    fn comparison(&mut self, relation: Relation, mut operands: Operands) -> Expr {
        let left = self.expr(operands.next());
        if !left.ty.is_reference() {
            let left = as_number(left);
            let right = self.number(operands.next(), left.num());
            return left.is(relation, right);
        }
        let right = self.expr(operands.next());
        let is_comparable = right.ty.is_reference()
            && (self.is_comparable(left.ty) || self.is_comparable(right.ty));
        let right = if is_comparable && right.op != Op::Null {
            right
        } else {
            Expr::null(left.ty)
        };
        left.is(
            if relation == Relation::Eq {
                relation
            } else {
                Relation::Ne
            },
            right,
        )
    }

    fn new_array(&mut self, given: Ty, lengths: Vec<Expr>) -> Option<Expr> {
        let ty = if given.is_array() {
            self.classes.storable(given)
        } else {
            Ty::Array(Prim::Int)
        };
        let dimensions = if matches!(ty, Ty::Matrix(_)) && lengths.len() > 1 {
            2
        } else {
            1
        };
        let mut lengths = Operands(lengths.into_iter());
        let lengths: Vec<Expr> = (0..dimensions)
            .map(|_| self.bounded(lengths.next(), self.len))
            .collect();
        let elements = lengths
            .iter()
            .map(|length| 1 + self.greatest(length))
            .product();
        self.afford_elements(elements)
            .then(|| Expr::new(Op::NewArray(ty), ty, lengths))
    }
}

/// A reference as one of a supertype. The arms of a choice have the type of the choice.
fn widened(mut reference: Expr, ty: Ty) -> Expr {
    if reference.op == Op::Select {
        let arms = reference.operands.split_off(1);
        reference
            .operands
            .extend(arms.into_iter().map(|it| widened(it, ty)));
    }
    reference.upcast(ty)
}

fn element(array: Expr, index: Expr) -> Expr {
    Expr::new(Op::Element, array.ty.element().widened(), [array, index])
}

fn defined_for(arith: Arith, num: Num) -> Arith {
    if Arith::of(num).contains(&arith) {
        arith
    } else {
        Arith::Add
    }
}
