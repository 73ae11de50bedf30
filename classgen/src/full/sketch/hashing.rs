//! Turns a sketch's `Observe` statements into updates of a hash.
//!
//! The hash must not hide bugs. `t`, and a method that observes in a loop, keep it in a local, since
//! a store to a field would pin the loop's other memory accesses. Inside `try` it takes no constant
//! from the pool, since to a compiler `ldc2_w` is an instruction that can throw.

use crate::full::tree::library::REINTERPRET;
use crate::full::tree::{
    Block, Expr, Field, Method, Op, Part, Purpose, Stmt, Term, Ty, Var, VarId,
};
use crate::number::{Num, Prim};

/// No compiler turns a multiplication by this into shifts, which would be work on every program.
const FACTOR: i32 = 37;

/// Rewrites one method. If it needs a local for its hash, that gets the number `spare`.
pub(super) fn expand(method: &mut Method, spare: VarId) {
    let is_test = method.signature.purpose == Purpose::Test;
    if !is_test && !observes_in_loop(method) {
        let sink = Hash {
            place: Field::SINK.into(),
            exit: Exit::Plain,
        };
        return sink.expand(&mut method.body, false);
    }
    if method.signature.result == Ty::Void && !matches!(method.body.last(), Some(Stmt::Return(_))) {
        method.body.push(Stmt::Return(None));
    }
    let local = Var {
        id: spare,
        ty: Ty::LONG,
        is_final: false,
    };
    let exit = if is_test {
        Exit::ReturnsHash
    } else {
        Exit::AddsToSink
    };
    Hash {
        place: local.into(),
        exit,
    }
    .expand(&mut method.body, false);
    method.body.insert(0, Stmt::Let(local, 1.to(Num::Long)));
    if is_test {
        method.signature.result = Ty::LONG;
    } else if method.signature.purpose == Purpose::Initializer {
        // Java has no `return` there.
        method.body.pop();
    }
}

/// Rewrites a `t` whose caller does the hashing. It returns what it observes just before an exit, and has only the
/// parameters that it uses.
pub(super) fn return_observations(test: &mut Method) {
    fn rewrite(block: &mut Block, result: Num) {
        let mut stmts = std::mem::take(block).into_iter().peekable();
        while let Some(mut stmt) = stmts.next() {
            stmt.parts_mut(|part| {
                if let Part::Block(inner) = part {
                    rewrite(inner, result);
                }
            });
            block.push(match stmt {
                Stmt::Observe(value) => match stmts.next_if_eq(&Stmt::Return(None)) {
                    Some(_) => Stmt::Return(Some(value.to(result))),
                    None => Stmt::Eval(value),
                },
                Stmt::Return(_) => Stmt::Return(Some(0.to(result))),
                other => other,
            });
        }
    }
    let result = match test.body.last() {
        Some(Stmt::Observe(value)) => value.num(),
        _ => Num::Int,
    };
    test.signature.result = result.into();
    test.body.push(Stmt::Return(None));
    rewrite(&mut test.body, result);
    let mut used = Vec::new();
    test.walk_exprs(|expr| used.push(expr.op));
    test.parameters.retain(|&it| used.contains(&Op::Local(it)));
}

fn observes_in_loop(method: &Method) -> bool {
    let mut observes = false;
    method.walk(|outer| {
        if let Stmt::Loop(_) = outer {
            outer.walk(&mut |inner| observes |= matches!(inner, Stmt::Observe(_)));
        }
    });
    observes
}

/// What a `return` does with the hash.
#[derive(Clone, Copy)]
enum Exit {
    Plain,
    ReturnsHash,
    AddsToSink,
}

struct Hash {
    place: Expr,
    exit: Exit,
}

impl Hash {
    fn expand(&self, block: &mut Block, is_in_try: bool) {
        for mut stmt in std::mem::take(block) {
            match (stmt, self.exit) {
                (Stmt::Observe(value), _) => add(&self.place, value, is_in_try, block),
                (Stmt::Return(_), Exit::ReturnsHash) => {
                    block.push(Stmt::Return(Some(self.place.clone())))
                }
                (exit @ Stmt::Return(_), Exit::AddsToSink) => {
                    add(&Field::SINK.into(), self.place.clone(), is_in_try, block);
                    block.push(exit);
                }
                (other, _) => {
                    stmt = other;
                    let catches = matches!(
                        stmt,
                        Stmt::Try(..) | Stmt::Finally(..) | Stmt::Synchronized(..)
                    );
                    stmt.parts_mut(|part| {
                        if let Part::Block(inner) = part {
                            self.expand(inner, is_in_try || catches);
                        }
                    });
                    block.push(stmt);
                }
            }
        }
    }
}

/// Appends the statements that add a value to a hash, with nothing lost but the bits of a NaN.
fn add(hash: &Expr, value: Expr, is_in_try: bool, block: &mut Block) {
    let bits = match value.num() {
        Num::Int | Num::Long => value,
        num => REINTERPRET[num as usize].of([value]),
    };
    let is_wide = bits.num() == Num::Long;
    let factor = if is_in_try {
        Expr::new(Op::Cast(Prim::Long), Num::Long, [FACTOR.into()])
    } else {
        FACTOR.to(Num::Long)
    };
    block.push(Stmt::Eval(hash.assign(hash * factor + bits)));
    // Multiplying never carries a difference downwards, so two in bit 63 alone would cancel.
    if is_wide {
        block.push(Stmt::Eval(hash.assign(hash ^ hash.ushr(32))));
    }
}
