//! Locks that are left abruptly: by an exception, or by a frame that leaves compiled code. They are
//! held by blocks and by methods, a few calls deep, with and without handlers between.

use super::lone_faults::{any_fault, bad_bit};
use crate::full::builder::Builder;
use crate::full::tree::library::HOLDS_LOCK;
use crate::full::tree::{Expr, Signature, Term, Ty, Var};
use crate::number::Num;

pub(super) fn monitors(b: &Builder) {
    let lock = b.value(if b.flag() {
        b.new_object()
    } else {
        b.shared_object()
    });
    let is_bad = b.value(bad_bit(b));
    b.attempt(|| descend(b, lock, is_bad, b.between(1, 3)));
    // Only sometimes: `holdsLock` makes the object escape, which stops a compiler from removing its
    // locks.
    if b.flag() {
        b.attempt(|| b.observe(HOLDS_LOCK.of([lock.into()])));
    }
}

fn descend(b: &Builder, lock: Var, is_bad: Var, depth: i32) {
    if depth == 0 {
        return leave(b, is_bad);
    }
    let deeper = || descend(b, lock, is_bad, depth - 1);
    match b.below(8) {
        0 | 1 => b.synchronized(lock, deeper),
        2 => b.synchronized(b.new_object(), deeper),
        3 => b.finally(deeper, || b.simple()),
        choice => {
            let parameters = [lock.ty, Ty::INT].map(|ty| b.fresh(ty, true));
            let signature = Signature {
                is_synchronized: choice > 4,
                ..Signature::helper(Ty::Void)
            };
            let id = b.method(signature, &parameters, || {
                // A longer method is compiled by itself, and not into its caller.
                b.times(0, 3, || b.simple());
                descend(b, parameters[0], parameters[1], depth - 1);
                None
            });
            b.eval(b.call(id, [Expr::from(lock), is_bad.into()]));
        }
    }
}

fn leave(b: &Builder, is_bad: Var) {
    match b.below(5) {
        0 => b.throw_if(is_bad.present()),
        1 => b.when(b.rarely(), || b.observe(b.opaque(Num::Int))),
        _ => b.eval(any_fault(b, is_bad)),
    }
}
