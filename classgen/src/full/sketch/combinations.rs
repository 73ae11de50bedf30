//! What a sketch combines. A compiler's rule mostly matches one operation on the result of another, and so do its bugs.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use super::Sketch;
use crate::full::tree::{Expr, Op, Stmt, Ty};

impl Sketch {
    /// A hash for each operation, for each family of the table, and for each pair of an operation and one whose result it
    /// takes, directly or through a variable.
    pub(crate) fn combinations(&self) -> Vec<u64> {
        let mut hashes = Vec::new();
        for method in self.methods.values() {
            let mut first_values = BTreeMap::new();
            let source = |first_values: &BTreeMap<usize, u64>, expr: &Expr| {
                match expr.op {
                    Op::Local(var) => first_values.get(&var.id.index()).copied(),
                    _ => None,
                }
                .unwrap_or_else(|| operation(expr))
            };
            method.walk(|stmt| {
                if let Stmt::Let(var, value) = stmt {
                    first_values.insert(var.id.index(), source(&first_values, value));
                }
            });
            method.walk_exprs(|expr| {
                let user = operation(expr);
                hashes.push(user);
                if let Op::Entry(entry) = expr.op {
                    hashes.push(hash((entry.topic as u8, entry.family)));
                }
                let operands = expr.operands.iter();
                hashes.extend(operands.map(|it| hash((user, source(&first_values, it)))));
            });
        }
        hashes.sort_unstable();
        hashes.dedup();
        hashes
    }
}

/// What a compiler tells operations apart by: no name, and of a constant only its sign and rough size.
fn operation(expr: &Expr) -> u64 {
    let accessed = |place: &Expr| match place.op {
        Op::Element => of_type(place.operands[0].ty),
        Op::Field(field) => of_type(field.ty),
        _ => 0,
    };
    let detail = match expr.op {
        Op::Const(number) if number.num.is_integral() => {
            let size = number.bits().unsigned_abs().checked_ilog(32);
            hash((number.bits() < 0, size.map(|it| it.min(2))))
        }
        Op::Element | Op::Field(_) => accessed(expr),
        Op::Set => accessed(&expr.operands[0]),
        Op::Update(arith) => hash((arith as u8, accessed(&expr.operands[0]))),
        Op::Arith(arith) | Op::Swapped(arith) => arith as u64,
        Op::Cast(prim) => prim as u64,
        Op::Is(relation) => relation as u64,
        Op::Library(function) => hash((function.name, function.descriptor)),
        Op::Entry(entry) => entry.id.into(),
        Op::NewValueArray(_, layout) => layout as u64,
        _ => 0,
    };
    hash((discriminant(&expr.op), detail, of_type(expr.ty)))
}

fn of_type(ty: Ty) -> u64 {
    match ty {
        Ty::Prim(prim) | Ty::Array(prim) => hash((discriminant(&ty), prim as u8)),
        _ => hash(discriminant(&ty)),
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
