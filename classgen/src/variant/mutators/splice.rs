//! Puts the test method of a generated program into the user's code. It takes the live variables as its arguments, and
//! its result changes one of them.

use std::sync::Arc;

use jitfuzz_classfile::Opcode::*;
use jitfuzz_classfile::steps::{load, store};
use jitfuzz_classfile::{ClassFile, Constant};

use super::Site;
use super::calls::inlined;
use crate::Program;
use crate::driver::T_DESCRIPTOR;
use crate::number::Num;
use crate::variant::body::kind_of;
use crate::variant::flow::read;

/// It runs on so many passes through the site, however hot that is.
const MOST_RUNS: i32 = 64;

/// The methods that only call `t`.
const DRIVERS: [&str; 2] = ["main", "step"];

pub(super) fn splice(site: &mut Site<'_, '_>) -> Option<()> {
    site.starts_statement()?;
    let (local, num) = target(site)?;
    let mut classes = Program::from_bytes(site.input).build().ok()?;
    classes[0]
        .methods
        .retain(|it| !DRIVERS.contains(&&*it.name));
    let main = &classes[0];

    let mut code = site.counting()?;
    code.step(site.body.int(MOST_RUNS));
    let skip = code.jump_ahead(IfIcmpgt);
    for num in Num::ALL {
        code.steps(site.variable(num));
    }
    let test = main.method("t", T_DESCRIPTOR)?;
    match inlined(site.body, main, test) {
        Some(inlined) => _ = code.append(inlined),
        None => _ = code.step(site.body.call(Invokestatic, &main.name, "t", T_DESCRIPTOR)),
    }
    code.steps(Num::Long.conversion_to(num))
        .step(load(local, kind_of(num)))
        .step(num.op(Iadd))
        .step(store(local, kind_of(num)))
        .land(skip);
    if mentions(&site.body.class, &main.name) && site.program.position(&main.name).is_none() {
        site.program.own.extend(classes.into_iter().map(Arc::new));
    }
    site.insert(code)
}

/// A live number that decides no loop around the site.
fn target(site: &mut Site<'_, '_>) -> Option<(u16, Num)> {
    let body = &*site.body;
    let decides_loop = |local| {
        body.loops.iter().any(|it| {
            let Some((test, _)) = it.exit(&body.draft) else {
                return false;
            };
            let condition = (0..test)
                .rev()
                .take_while(|&at| !body.stacks[at + 1].is_empty());
            let mut steps = condition.map(|at| &body.draft.steps[at]);
            steps.any(|step| read(step) == Some(local))
        })
    };
    let mut candidates = site.numbers();
    candidates.retain(|&(local, _)| body.is_live(local, site.at) && !decides_loop(local));
    site.random.choose(candidates.into_iter())
}

fn mentions(class: &ClassFile, name: &str) -> bool {
    let mut constants = class.pool.entries().iter();
    constants.any(|it| matches!(it, Constant::Utf8(text) if text.contains(name)))
}
