//! Code that names a class which is missing or inaccessible. A compiler meets it unresolved, and each use throws.

use crate::full::builder::Builder;
use crate::full::tree::{
    Class, ClassKind, Declaration, Expr, Field, Purpose, Role, Signature, Stmt, Term, Ty,
};
use crate::library::Requirement;
use crate::number::Num;

pub(super) fn linkage(b: &Builder) {
    let kind = b.pick(&[ClassKind::Missing, ClassKind::Inaccessible]);
    let Some(class) = b.declare_class(Declaration::new(kind)) else {
        return b.simple();
    };
    let live = b.variable(b.leaf(b.num()));
    // A test of null resolves nothing.
    let object = || b.rarely().select(b.new_object(), Expr::null(Ty::A));
    let sometime = |effect: Expr| {
        b.when(if b.one_in(6) { b.test(0) } else { b.rarely() }, || {
            b.eval(effect)
        })
    };
    let name_it = || match b.below(7) {
        0 => b.observe(object().instance_of(class)),
        1 => b.observe(object().check_cast(class).present().select(1, 2)),
        2 => sometime(b.construct(class, 0)),
        3 => sometime(live.assign(Field::new(class, Role::Static, Ty::INT, 0))),
        4 | 5 if kind == ClassKind::Inaccessible && b.may_need(Requirement::BASE) => {
            let body = b.block(|| b.throw_if(b.rarely()));
            let handler = (
                b.fresh(Ty::Object(class), true),
                b.block(|| b.observe(live)),
            );
            b.push(Stmt::Try(body, vec![handler]));
        }
        _ => {
            let parameter = b.fresh(Num::Int, true);
            let id = b.method(
                Signature::new(class, Purpose::Helper, Ty::INT),
                &[parameter],
                || Some(parameter.into()),
            );
            sometime(live.assign(b.call(id, [b.leaf(Num::Int)])));
        }
    };
    let body = || {
        b.times(0, 1, || b.simple());
        if b.one_in(4) {
            b.synchronized(b.new_object(), name_it)
        } else {
            name_it()
        }
        b.eval(b.effect());
    };
    b.catch(
        b.block(|| {
            if b.one_in(3) {
                b.few_trips(|_| body())
            } else {
                body()
            }
        }),
        [Class::Throwable],
    );
    b.observe(live);
}
