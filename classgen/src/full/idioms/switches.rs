//! Switches: with enough cases that a compiler searches or splits them, and on strings, enums and patterns.

use crate::full::builder::Builder;
use crate::full::tree::library::{HASH_CODE, STRING_EQUALS};
use crate::full::tree::{
    Arith, Arm, Class, ClassKind, Declaration, Expr, Op, Stmt, Switch, Term, Ty,
};
use crate::library::Requirement;
use crate::number::Num;

pub(super) fn pattern_switches(b: &Builder) {
    match b.below(6) {
        0..=3 if b.may_need(Requirement::PATTERN_SWITCH) => on_patterns(b),
        0 | 1 | 4 => on_string(b),
        _ => on_enum(b),
    }
}

/// The two switches that javac makes of one. Some of the labels have one hash.
fn on_string(b: &Builder) {
    let mut labels = vec!["Aa", "BB", "AaAa", "AaBB", "BBBB", "", "x", "\u{20ac}"];
    let any = || Expr::text(b.pick(&labels));
    let text = b.value(b.test(0).select(
        b.test(0).select(any(), any()),
        b.rarely().select(any(), any()),
    ));
    labels.retain(|_| !b.one_in(3));
    let hash = |label: &str| {
        label
            .encode_utf16()
            .fold(0i32, |hash, unit| hash * 31 + i32::from(unit))
    };
    let mut hashes = Vec::from_iter(labels.iter().map(|it| hash(it)));
    hashes.dedup();
    let position = b.variable(-1);
    b.cases(HASH_CODE.of([text.into()]), &hashes, |arm| {
        for (index, label) in (0..)
            .zip(&labels)
            .filter(|(_, it)| hashes.get(arm) == Some(&hash(it)))
        {
            b.when(
                STRING_EQUALS.of([text.into(), Expr::text(label)]).present(),
                || b.set(position, index),
            );
        }
    });
    b.cases(
        position.into(),
        &Vec::from_iter(0..labels.len() as i32),
        |arm| b.observe(b.leaf(Num::Int) + arm as i32),
    );
}

fn on_enum(b: &Builder) {
    let Some(class) = b.declare_class(Declaration::new(ClassKind::Enum)) else {
        return on_string(b);
    };
    b.few_trips(|i| {
        let constant =
            b.value(b.construct(class, if b.flag() { i.into() } else { b.leaf(Num::Int) }));
        b.cases(b.number_in(constant), &[0, 1, 2, 3][b.below(2)..], |arm| {
            b.times(0, 1, || b.simple());
            b.observe(arm as i32);
        });
    });
}

/// Each arm takes its object apart, as a record pattern does. A guard that fails resumes the search.
fn on_patterns(b: &Builder) {
    if b.implementations(Ty::OBJECT).len() < 2 {
        b.declare_family(b.may_need(Requirement::VALUES) && b.flag());
    }
    let declared = b.declared(|_, _| true);
    let labels = [Class::B, Class::J, Class::A, Class::I]
        .map(|it| b.or_one_of(b.or_one_of(it, &declared), &declared));
    let any = || b.instance(Ty::OBJECT, 1);
    let object = b.value(b.test(0).select(any(), b.test(0).select(any(), any())));
    let search = |from: Expr| Expr::new(Op::TypeSwitch(labels), Num::Int, [object.into(), from]);
    b.cases(search(0.into()), &[0, 1, 2, 3], |arm| {
        match labels.get(arm) {
            Some(&label) if arm == 3 || !b.one_in(4) => {
                b.observe_instance(object.check_cast(label), 1)
            }
            Some(_) => b.when(b.test(0), || b.observe(search((arm as i32 + 1).into()))),
            None => b.observe(b.leaf(Num::Int)),
        }
    });
}

/// A switch on every one of its keys, and on their neighbours.
pub(super) fn many_cases(b: &Builder) {
    let count = b.between(3, 14);
    let first = b.pick(&[0, 1, -5, 100, i32::MIN, i32::MAX - 2 * count]);
    let is_table = b.flag();
    let scale = if is_table {
        1
    } else {
        b.pick(&[1, 3, 1000, -(1 << 26)])
    };
    let result = b.variable(b.leaf(Num::Int));
    b.repeat(2 * count + 2, |i| {
        // The counter passes twice as many keys as there are cases, so the gaps are tried too.
        let mut position = 0;
        let arm = |index: i32| {
            let key = first.wrapping_add(position * scale);
            position += b.pick(&[1, 1, 2]);
            let body = b.block(|| {
                if !b.one_in(6) {
                    b.update(result, Arith::Add, 2 * index + 1);
                }
            });
            Arm {
                key,
                body,
                falls_through: b.one_in(6),
            }
        };
        let arms = (0..count).map(arm).collect();
        let selector = (i - 1) * scale + first;
        let default = b.block(|| b.update(result, Arith::Xor, i));
        b.push(Stmt::Switch(
            Switch {
                selector,
                arms,
                default,
                is_table,
            }
            .into(),
        ));
        b.observe(result);
    });
}
