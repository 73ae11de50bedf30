//! Objects of declared classes on their way through a program: in variables, calls, fields and arrays, under tests,
//! and across every exit from compiled code. A compiler takes a value apart and puts it together at each such step.

use crate::full::builder::{Builder, named_choices};
use crate::full::tree::library::{ARRAYCOPY, OBJECT_EQUALS};
use crate::full::tree::{
    ArrayLayout, Class, ClassKind, Classes, Component, Declaration, Expr, Field, Modifier, Op,
    Role, Signature, Term, Ty, Var,
};
use crate::number::Num;
use crate::sequences::Relation;

pub(super) fn value_classes(b: &Builder) {
    flights(b, true, |classes, it| {
        classes.is_flattenable(Ty::Object(it))
    });
}

pub(super) fn declared_classes(b: &Builder) {
    flights(b, false, |classes, it| classes.of(it).is_concrete());
}

fn flights(b: &Builder, has_values: bool, wanted: fn(&Classes, Class) -> bool) {
    if b.declared(wanted).len() < 2 {
        b.declare_family(has_values);
    }
    let classes = b.declared(wanted);
    if classes.is_empty() {
        return b.simple();
    }
    // A later class may hold the earlier ones.
    let class = b.pick(&classes).max(b.pick(&classes));
    let ty = if b.one_in(3) {
        supertype(b, class)
    } else {
        Ty::Object(class)
    };
    let start = || b.variable(b.construct(class, b.leaf(Num::Int)).upcast(ty));
    let flight = Flight {
        b,
        class,
        objects: [start(), start()],
    };
    b.times(2, 4, || flight.anywhere());
    b.observe_instance(flight.objects[0].into(), 2);
    b.observe_instance(flight.objects[1].into(), 1);
}

/// `Object`, the class itself, or a declared type between them.
fn supertype(b: &Builder, class: Class) -> Ty {
    let mut all = b.declared(|classes, it| classes.is_subclass(class, it));
    all.push(Class::Object);
    Ty::Object(b.pick(&all))
}

named_choices! {
    /// One step on the way.
    enum Step out of 32 {
        0..=3 => Rebuild,
        4..=6 => Merge,
        7..=10 => Compare,
        11..=14 => Call,
        15 => ManyArguments,
        16 => Static,
        17..=19 => Hold,
        20..=24 => Array,
        25 | 26 => Dispatch,
        27 => Cast,
        28 => Lock,
        29 => Constant,
        _ => Strike,
    }
}

/// Two variables of one type, which mostly hold instances of one class.
#[derive(Clone, Copy)]
struct Flight<'b> {
    b: &'b Builder,
    class: Class,
    objects: [Var; 2],
}

impl Flight<'_> {
    /// Takes a step as it is, in a loop, on a branch, or in a loop that is long enough to be entered halfway.
    fn anywhere(self) {
        let b = self.b;
        let step = || self.step();
        match b.below(16) {
            0..=2 => b.few_trips(|_| b.times(1, 2, step)),
            3 => b.few_trips(|_| b.few_trips(|_| step())),
            4 => b.when(b.rarely(), step),
            5 | 6 => b.either(b.test(0), step, || b.times(0, 1, step)),
            7 => b.once(b.calls().is(Relation::Eq, 1), 1, |_| step()),
            8 => b.attempt(step),
            _ => step(),
        }
    }

    /// Something else that the variables can hold.
    fn another(self) -> Expr {
        let (b, ty) = (self.b, self.objects[0].ty);
        match b.below(8) {
            0..=2 => b.pick(&self.objects).into(),
            3 | 4 => b.construct(self.class, b.leaf(Num::Int)).upcast(ty),
            _ => b.instance(ty, 1),
        }
    }

    fn step(self) {
        let b = self.b;
        let [one, other] = if b.one_in(3) {
            [self.objects[1], self.objects[0]]
        } else {
            self.objects
        };
        match Step::draw(b) {
            Step::Rebuild => b.when(other.present(), || {
                b.set(one, b.rebuilt(b.pick(&[one, other])))
            }),
            Step::Merge => b.set(one, b.test(0).select(self.another(), self.another())),
            Step::Compare => self.compare(one),
            Step::Call => self.call(one, other),
            Step::ManyArguments => self.many_arguments(one),
            Step::Static => {
                let field = Field::new(self.class, Role::Static, one.ty, b.below(2) as u8);
                self.through(
                    Field {
                        is_volatile: b.one_in(6),
                        ..field
                    }
                    .into(),
                    one,
                    other,
                );
            }
            Step::Hold => self.hold(one, other),
            Step::Array => self.array(one, other),
            Step::Dispatch => match b.dispatch_declared(one) {
                Some(call) if b.classes().is_subtype(call.ty, one.ty) => b.set(other, call),
                Some(call) => b.observe_instance(call, 1),
                None => self.call(one, other),
            },
            Step::Cast => {
                let class = b.or_one_of(self.class, &b.declared(|_, _| true));
                let cast = || b.observe_instance(one.upcast(Ty::OBJECT).check_cast(class), 1);
                if b.one_in(3) {
                    b.attempt(cast)
                } else {
                    b.when(one.instance_of(class).present(), cast)
                }
            }
            Step::Lock if b.classes().of(self.class).has(Modifier::Cloneable) => {
                b.set(
                    one,
                    Expr::new(
                        Op::CloneObject(self.class),
                        Ty::Object(self.class),
                        [other.check_cast(self.class)],
                    ),
                );
            }
            Step::Lock => {
                let lock = b.rarely().select(one.upcast(Ty::OBJECT), b.new_object());
                b.attempt(|| b.synchronized(lock, || b.simple()));
            }
            Step::Constant => {
                let constant =
                    b.final_static(one.ty, || b.construct(self.class, b.constant(Num::Int)));
                b.set(
                    one,
                    if b.flag() {
                        constant
                    } else {
                        b.test(0).select(constant, other)
                    },
                );
            }
            Step::Strike => b.strike(),
        }
    }

    fn compare(self, one: Var) {
        let b = self.b;
        let right = if b.one_in(3) {
            one.present().select(b.rebuilt(one).upcast(one.ty), one)
        } else {
            self.another()
        };
        let outcome = |left: Expr, right: Expr| match b.below(6) {
            0 => OBJECT_EQUALS.of([left, right]),
            _ => left
                .is(b.pick(&[Relation::Eq, Relation::Ne]), right)
                .select(1, 2),
        };
        if b.flag() {
            return b.observe(outcome(one.into(), right));
        }
        let operands =
            [one.into(), right].map(|it| if b.flag() { it.upcast(Ty::OBJECT) } else { it });
        b.observe(b.boundary(Num::Int, operands, |[left, right]| {
            Some(outcome(left.into(), right.into()))
        }));
    }

    /// Passes both to a method that goes on with them, and returns one.
    fn call(self, one: Var, other: Var) {
        let b = self.b;
        let arguments = [one.into(), b.leaf(b.num()), other.into()];
        let call = b.boundary(one.ty, arguments, |[first, _, second]| {
            let inside = Self {
                objects: [b.variable(first), b.variable(second)],
                ..self
            };
            if !b.one_in(3) {
                inside.step();
            }
            Some(if b.flag() {
                inside.objects[0].into()
            } else {
                b.test(0).select(inside.objects[0], inside.another())
            })
        });
        if b.one_in(8) {
            b.eval(call)
        } else {
            b.set(one, call)
        }
    }

    /// More components than there are registers for.
    fn many_arguments(self, one: Var) {
        let b = self.b;
        let argument = |_| {
            if b.flag() {
                b.pick(&self.objects).into()
            } else {
                b.leaf(b.pick(&Num::ALL))
            }
        };
        let arguments = Vec::from_iter(
            [one.into()]
                .into_iter()
                .chain((0..b.between(4, 11)).map(argument)),
        );
        let parameters = Vec::from_iter(arguments.iter().map(|it: &Expr| b.fresh(it.ty, true)));
        let signature = Signature {
            directives: b.directives(),
            ..Signature::helper(one.ty)
        };
        let id = b.method(signature, &parameters, || {
            for &it in &parameters {
                b.observe(if it.ty == one.ty {
                    it.present().select(b.number_in(it), 0)
                } else {
                    it.into()
                });
            }
            Some(b.instance(one.ty, 0))
        });
        b.set(one, b.call(id, arguments));
    }

    /// Stores one in a place and loads it from there, with something between.
    fn through(self, place: Expr, one: Var, other: Var) {
        let b = self.b;
        let load = |to: Var| match b.classes().is_subtype(place.ty, to.ty) {
            true => place.clone(),
            false => place
                .clone()
                .check_cast(to.ty.class().unwrap_or(Class::Object)),
        };
        let store = |value: Expr| match b.classes().is_subtype(value.ty, place.ty) {
            true => value,
            false => value.check_cast(self.class),
        };
        b.times(0, 1, || b.observe_instance(place.clone(), 1));
        b.set(&place, store(one.into()));
        match b.below(6) {
            0 => b.strike(),
            1 => b.when(b.test(0), || b.set(&place, store(self.another()))),
            2 => b.when(b.rarely(), || {
                b.attempt(|| b.set(&place, Expr::null(place.ty)))
            }),
            _ => {}
        }
        b.set(other, load(other));
    }

    /// Puts one into a field of an object that has an identity.
    fn hold(self, one: Var, other: Var) {
        let b = self.b;
        let held = if b.one_in(4) {
            one.ty
        } else {
            Ty::Object(self.class)
        };
        let is_slot = move |it: &Component| it.field.ty == held && !it.is_final;
        let holders = || {
            b.declared(|classes, it| {
                classes.of(it).is_concrete() && classes.components(it).iter().any(is_slot)
            })
        };
        if holders().is_empty() {
            let component = |ty| Component {
                field: Field {
                    is_volatile: b.one_in(8),
                    ..Field::new(Class::A, Role::Instance, ty, 0)
                },
                is_final: false,
                is_null_free: b.flag(),
            };
            let mut types = vec![held];
            b.times(0, 2, || types.insert(b.below(2), b.member_type(true)));
            let mut holder = Declaration {
                components: types.into_iter().map(component).collect(),
                ..Declaration::new(ClassKind::Class)
            };
            holder.modifiers = holder.modifiers.with(Modifier::Cloneable, b.one_in(3));
            b.declare_class(holder);
        }
        let Some(&class) = holders().last() else {
            return self.compare(one);
        };
        let slot = b
            .classes()
            .components(class)
            .into_iter()
            .find(is_slot)
            .expect("it holds one")
            .field;
        let ty = Ty::Object(class);
        let new = || b.construct(class, b.leaf(Num::Int));
        let holder = b.value(match b.below(4) {
            0 => b.final_static(ty, new),
            1 => Field::new(class, Role::Static, ty, 0).assigned(new()),
            _ => new(),
        });
        self.through(holder.dot(slot), one, other);
        if b.classes().of(class).has(Modifier::Cloneable) {
            b.observe_instance(
                Expr::new(Op::CloneObject(class), ty, [holder.into()]).dot(slot),
                1,
            );
        }
    }

    /// An array of any layout that the class can have, seen as one of `element`.
    fn new_array(self, element: Ty, length: i32) -> Expr {
        let (b, class) = (self.b, self.class);
        let seen_as = Ty::Objects(element.class().unwrap_or(Class::Object));
        match b.below(6) {
            0 => b.new_array(seen_as, length),
            1..=3 if b.classes().is_flattenable(Ty::Object(class)) => {
                let layout = b.pick(&ArrayLayout::ALL);
                let mut operands = vec![length.at_most(b.len)];
                operands.extend(
                    layout
                        .is_null_free()
                        .then(|| b.construct(class, b.leaf(Num::Int))),
                );
                Expr::new(Op::NewValueArray(class, layout), seen_as, operands)
            }
            _ => b.new_array(Ty::Objects(class), length).upcast(seen_as),
        }
    }

    fn array(self, one: Var, other: Var) {
        let b = self.b;
        let length = b.pick(&[2, 4, 1, 8]);
        let element = if b.one_in(3) {
            supertype(b, self.class)
        } else {
            Ty::Object(self.class)
        };
        let new = || self.new_array(element, length);
        let make = || {
            b.value(match b.below(8) {
                0 => b.test(0).select(new(), new()),
                1 => b.rarely().select(new(), new()),
                2 => b.final_static(Ty::Objects(element.class().unwrap_or(Class::Object)), new),
                3 | 4 => b.boundary(
                    Ty::Objects(element.class().unwrap_or(Class::Object)),
                    [],
                    |[]| Some(new()),
                ),
                _ => new(),
            })
        };
        let index = || {
            if b.flag() {
                b.opaque(Num::Int) & (length - 1)
            } else {
                b.between(0, length - 1).into()
            }
        };
        let array = make();
        if !b.one_in(4) {
            b.count_to(length, length, |i| {
                b.set(array.at(i), b.construct(self.class, i + b.leaf(Num::Int)))
            });
        }
        self.through(array.at(b.value(index())), one, other);
        let last = match b.below(8) {
            0 | 1 => {
                let copy = make();
                let count = b.between(1, length);
                let ends = [
                    array.into(),
                    0.into(),
                    b.pick(&[copy, copy, array]).into(),
                    (length - count).into(),
                ];
                b.attempt(|| b.eval(ARRAYCOPY.of(ends.into_iter().chain([count.into()]))));
                copy
            }
            2 => b.value(Expr::new(Op::CloneArray, array.ty, [array.into()])),
            3 => {
                let copy = make();
                b.attempt(|| b.count_to(length, length, |i| b.set(copy.at(i), array.at(i))));
                copy
            }
            4 => {
                b.attempt(|| {
                    b.when(b.rarely(), || {
                        b.set(array.at(index()), b.instance(element, 1))
                    })
                });
                array
            }
            _ => array,
        };
        if b.flag() {
            b.count_to(length, length, |i| b.observe_instance(last.at(i), 1));
        } else {
            b.observe_instance(last.at(index()), 1);
        }
    }
}
