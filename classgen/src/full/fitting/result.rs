//! Leaves a test one value to return. Its caller hashes that, so a float needs no call to be seen exactly.
//!
//! The value is one of its observations. If that is an int or a long, all others of those types are added in. Two floats
//! are never added, since a NaN or an infinity would hide the other.

use super::needs::{takes_expr, takes_type};
use super::{any_var, mutable_var, next_var};
use crate::Subset;
use crate::full::tree::{Block, Expr, Method, Part, Stmt, Term, Ty, Var};
use crate::input::Stream;
use crate::number::Num;

/// Visits a block, and then each inside it, with whether that may run several times.
fn each_block(block: &mut Block, is_repeated: bool, visit: &mut impl FnMut(&mut Block, bool)) {
    visit(block, is_repeated);
    for stmt in block {
        let repeats = is_repeated || matches!(stmt, Stmt::Loop(_) | Stmt::Graph(_));
        stmt.parts_mut(|part| {
            if let Part::Block(inner) = part {
                each_block(inner, repeats, visit);
            }
        });
    }
}

pub(super) fn drop_observations(method: &mut Method) {
    each_block(&mut method.body, false, &mut |block, _| {
        block.retain(|it| !matches!(it, Stmt::Observe(_)))
    });
}

/// Whether each exit follows an observation, all of one type, and there is no other.
fn is_gathered(test: &mut Method, types: &[Ty]) -> bool {
    let ends_in_one = matches!(test.body.last(), Some(Stmt::Observe(_)));
    let (mut exits, mut observed) = (0, 0);
    each_block(&mut test.body, false, &mut |block, _| {
        exits += block
            .iter()
            .filter(|it| matches!(it, Stmt::Return(_)))
            .count();
        observed += block
            .windows(2)
            .filter(|it| matches!(it, [Stmt::Observe(_), Stmt::Return(_)]))
            .count();
    });
    ends_in_one
        && exits == observed
        && types.len() == exits + 1
        && types.iter().all(|&it| it == types[0])
}

pub(super) fn gather(test: &mut Method, subset: Subset, random: &mut Stream) {
    let mut types = Vec::new();
    each_block(&mut test.body, false, &mut |block, _| {
        block.retain(|it| !matches!(it, Stmt::Observe(value) if !takes_type(subset, value.ty)));
        types.extend(block.iter().filter_map(|it| {
            if let Stmt::Observe(value) = it {
                Some(value.ty)
            } else {
                None
            }
        }));
    });
    if is_gathered(test, &types) {
        return;
    }
    let chosen = random.below(types.len().max(1));
    let num = match types.get(chosen).and_then(|it| it.num()) {
        Some(Num::Int)
            if types.contains(&Ty::LONG) && takes_expr(subset, &any_var(Ty::INT).to(Num::Long)) =>
        {
            Num::Long
        }
        num => num.unwrap_or(Num::Int),
    };
    let result = mutable_var(next_var(test), num.into());
    let is_added = |value: &Expr| num.is_integral() && (value.num() == num || value.ty == Ty::INT);
    let has_several = num.is_integral() && types.len() > 1;
    let mut position = 0;
    each_block(&mut test.body, false, &mut |block, is_repeated| {
        for stmt in std::mem::take(block) {
            match stmt {
                Stmt::Observe(value) => {
                    let is_kept = position == chosen || is_added(&value);
                    position += 1;
                    let update = is_kept
                        .then(|| update(result, value.to(num), is_repeated || has_several, subset));
                    block.extend(update.flatten().map(Stmt::Eval));
                }
                Stmt::Return(_) => block.extend([Stmt::Observe(result.into()), stmt]),
                other => block.push(other),
            }
        }
    });
    test.body
        .insert(0, Stmt::Let(result, any_var(result.ty).into()));
    test.body.push(Stmt::Observe(result.into()));
}

/// The best assignment of a value to the result that the compiler takes. One that `accumulates` keeps the earlier values.
fn update(result: Var, value: Expr, accumulates: bool, subset: Subset) -> Option<Expr> {
    let mut candidates = Vec::new();
    if accumulates && value.num().is_integral() {
        candidates.extend([result * 37 + &value, result + &value, result ^ &value]);
    } else if accumulates {
        candidates.push(result + &value);
    }
    let mut assignments = candidates
        .into_iter()
        .chain([value])
        .map(|it| result.assign(it));
    assignments.find(|it| takes_expr(subset, it))
}
