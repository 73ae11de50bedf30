//! The arithmetic that strength reduction puts in place of a division is exact at the edges.

use super::listing::{FIRST, Listing};
use crate::code::Form;
use crate::ir::{BlockId, Op, eval};
use crate::{CompileOptions, Compiler, Report, Task, Tier};

/// Compiles `x op constant` on a `long`, or on an `int` if `narrow`, and returns what evaluates it.
fn compiled(op: &str, constant: i64, narrow: bool) -> impl Fn(i64) -> i64 {
    let text = match narrow {
        true => format!("static f(J)J\n lload_0; l2i; ldc2_w {constant}; l2i; i{op}; i2l; lreturn"),
        false => format!("static f(J)J\n lload_0; ldc2_w {constant}; l{op}; lreturn"),
    };
    let task = Task {
        method: FIRST,
        tier: Tier::Optimized,
        osr: None,
    };
    let options = CompileOptions {
        interpret_ir: true,
        ..Default::default()
    };
    let code = Compiler::default()
        .compile(
            task,
            &mut Listing::parse(&text),
            &options,
            &mut Report::default(),
        )
        .unwrap();
    let Form::Interpreted(g) = code.form else {
        panic!("IR was asked for")
    };
    assert!(
        !g.to_string().contains("= div") && !g.to_string().contains("= rem"),
        "{g}"
    );
    move |x| {
        let is_argument = |op: Op| matches!(op, Op::Argument { .. });
        let mut values: Vec<u64> = g
            .nodes
            .iter()
            .map(|it| {
                if let Op::Constant(bits) = it.op {
                    bits
                } else {
                    x as u64
                }
            })
            .collect();
        for &node in g[BlockId::ENTRY]
            .body
            .iter()
            .filter(|&&node| !is_argument(g[node].op))
        {
            let args: Vec<u64> = g[node].args.iter().map(|arg| values[arg.index()]).collect();
            values[node.index()] = eval::node(&g, node, &args).unwrap_or(0);
        }
        values[g.arg(g.end(BlockId::ENTRY), 1).index()] as i64
    }
}

#[test]
fn division_remainder_and_multiplication_by_constants() {
    let near_powers = [1, 2, 3, 4, 7, 15, 16, 30, 31, 32, 62, 63]
        .into_iter()
        .flat_map(|log| [-1, 0, 1].map(|off| (1i64 << log).wrapping_add(off)));
    let edges: Vec<i64> = near_powers
        .chain([6, 10, 641, 1_000_000_007])
        .flat_map(|it| [it, it.wrapping_neg()])
        .collect();
    for (&constant, narrow) in edges.iter().flat_map(|it| [(it, false), (it, true)]) {
        let cut = |value: i64| {
            if narrow {
                i64::from(value as i32)
            } else {
                value
            }
        };
        if cut(constant) == 0 {
            continue;
        }
        for (op, exact) in [
            ("div", i64::wrapping_div as fn(i64, i64) -> i64),
            ("rem", i64::wrapping_rem),
            ("mul", i64::wrapping_mul),
        ] {
            let run = compiled(op, constant, narrow);
            for x in edges.iter().flat_map(|&it| {
                [
                    it,
                    it.wrapping_mul(constant),
                    it.wrapping_mul(constant).wrapping_sub(1),
                ]
            }) {
                assert_eq!(
                    run(x),
                    cut(exact(cut(x), cut(constant))),
                    "{x} {op} {constant}, narrow: {narrow}"
                );
            }
        }
    }
}
