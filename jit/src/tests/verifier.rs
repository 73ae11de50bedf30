//! Each lane of the IR verifier refuses a graph that is broken in its way.

use super::listing::{FIRST, Listing};
use crate::ir::verify::Verifier;
use crate::ir::{Binary, BlockId, Graph, Op, Type, ValueId};
use crate::pass_context::PassContext;
use crate::{Bailout, CompileOptions, Lanes, Report, Task, Tier};
use std::sync::Arc;

const SOURCE: &str = "static f(IJ)I
    iload_0; putstatic x:I; iload_0; iflt end never
    iload_0; ifeq end; iload_0; iload_0; imul; iload_0; iadd; dup; istore_0; putstatic y:I
    end: lload_1; l2i; iload_0; isub; ireturn";

fn find(g: &Graph, wanted: impl Fn(Op) -> bool) -> ValueId {
    g.block_ids()
        .flat_map(|block| g.nodes_of(block))
        .find(|&node| wanted(g[node].op))
        .expect("the graph has such a node")
}

fn binary(g: &Graph, op: Binary) -> ValueId {
    find(g, |it| it == Op::Binary(op))
}

/// The graph passes all lanes at first. Once damaged, it must fail `lane`, and with these words.
fn assert_refused(lane: &str, words: &str, damage: impl FnOnce(&mut Graph)) {
    let mut linker = Listing::parse(SOURCE);
    let options = CompileOptions::default();
    let mut report = Report::default();
    let task = Task {
        method: FIRST,
        tier: Tier::Optimized,
        osr: None,
    };
    let mut g = crate::translate::translate(&mut PassContext::new(
        task,
        &mut linker,
        &options,
        &mut report,
    ))
    .unwrap();
    g.tidy();
    assert_eq!(
        Verifier::default().check(&g, Lanes::ALL, &mut linker),
        Ok(())
    );
    damage(&mut g);
    let problem = Verifier::default()
        .check(&g, Lanes::ALL, &mut linker)
        .expect_err("the damage is noticed");
    assert!(
        problem.starts_with(lane) && problem.contains(words),
        "{problem}"
    );
    let alone = Lanes {
        structure: lane == "structure",
        types: lane == "types",
        frame_states: lane == "frame-states",
        memory_chain: lane == "memory-chain",
        arena_order: lane == "arena-order",
    };
    assert_eq!(
        Verifier::default().check(&g, alone, &mut linker),
        Err(problem)
    );
}

#[test]
fn structure() {
    assert_refused("structure", "has no end", |g| g[BlockId(1)].end = None);
    assert_refused("structure", "wrong successors", |g| {
        g[BlockId::ENTRY].successors.truncate(1)
    });
    assert_refused("structure", "one value for each parameter", |g| {
        let jump = find(g, |op| op == Op::Jump);
        g[jump].args.pop();
    });
    assert_refused("structure", "in no block", |g| {
        let product = binary(g, Binary::Mul);
        let block = g[product].block;
        g[block].body.retain(|&node| node != product);
    });
}

#[test]
fn types() {
    assert_refused("types", "cannot take [Int, Long]", |g| {
        let sum = binary(g, Binary::Add);
        g[sum].args[1] = g.constant(Type::Long, 1);
    });
    assert_refused("types", "give Float", |g| {
        let difference = binary(g, Binary::Sub);
        g[difference].ty = Type::Float;
    });
}

#[test]
fn frame_states() {
    assert_refused("frame-states", "its shape's values", |g| {
        let guard = find(g, |op| op.state().is_some());
        g[guard].args.pop();
    });
    assert_refused("frame-states", "the frame lacks it", |g| {
        _ = Arc::make_mut(&mut g.states[0]).frames[0].locals.pop()
    });
    assert_refused("frame-states", "the operands at", |g| {
        Arc::make_mut(&mut g.states[0]).frames[0].stack.clear()
    });
}

#[test]
fn memory_chain() {
    for (user, words) in [
        (Op::Return, "take the latest memory"),
        (Op::Jump, "pass the latest memory"),
    ] {
        assert_refused("memory-chain", words, |g| {
            let user = find(g, |op| op == user);
            g[user].args[0] = find(g, |op| op == Op::Start);
        });
    }
}

#[test]
fn arena_order() {
    for user in [Binary::Mul, Binary::Sub] {
        assert_refused("arena-order", "does not dominate", |g| {
            let user = binary(g, user);
            g[user].args[0] = binary(g, Binary::Add);
        });
    }
}

#[test]
fn last_only_puts_the_check_off_until_the_pipeline_ends() {
    for (verify_last_only, expected) in [(false, "a pass"), (true, "the last pass")] {
        let options = CompileOptions {
            verify: Lanes::ALL,
            verify_last_only,
            ..CompileOptions::default()
        };
        let task = Task {
            method: FIRST,
            tier: Tier::Optimized,
            osr: None,
        };
        let mut linker = Listing::parse(SOURCE);
        let mut report = Report::default();
        let mut cx = PassContext::new(task, &mut linker, &options, &mut report);
        let mut g = crate::translate::translate(&mut cx).unwrap();
        cx.conclude(&mut g, "translation").unwrap();
        cx.conclude_pipeline(&g).unwrap();

        let product = binary(&g, Binary::Mul);
        g[product].ty = Type::Long;
        let verdict = cx
            .conclude(&mut g, "a pass")
            .and_then(|()| cx.conclude_pipeline(&g));
        assert!(
            matches!(verdict, Err(Bailout::Rejected { stage, .. }) if stage == expected),
            "{verdict:?}"
        );
    }
}
