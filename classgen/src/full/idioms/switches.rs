//! Switches with enough cases that a compiler searches or splits them, on every key and its neighbours.

use crate::full::builder::Builder;
use crate::full::tree::{Arith, Arm, Stmt, Switch};
use crate::number::Num;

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
