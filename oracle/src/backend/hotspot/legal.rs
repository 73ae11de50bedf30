//! Whether the runs of a split really met something that the specification lets differ.
//!
//! A program may catch a `StackOverflowError` and print only a number, so its output does not tell. Each
//! run is therefore repeated in a JVM that stops at the first such event. A program may also ask its JVM
//! which mode it is in. That shows in a JVM that claims to compile and does not.

use std::sync::Arc;

use jitfuzz_classfile::{ClassFile, Opcode, Operand, instructions};

use super::jvm::Jvm;
use super::scope::Scope;
use crate::backend::HotSpot;
use crate::compare::Failure;
use crate::model::{Classes, Error, Executor, Limits, TestProgram, Testcase};
use crate::process::Stop;

const WATCH_FLAGS: [&str; 2] = [
    "-XX:AbortVMOnException=java.lang.StackOverflowError",
    "-XX:+ExitOnOutOfMemoryError",
];

/// Behind `-Xmixed` or `-Xcomp`, these leave only the name of the mode changed.
const COMPILE_NOTHING: [&str; 2] = [
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=exclude,*::*",
];

/// It has the two methods that give a NaN's raw bits. They print this and end the JVM if they get a NaN.
const NAN_WATCH: &[u8] = include_bytes!("../../../runner/jitfuzz/NanWatch.class");
const NAN_SEEN: &str = "jitfuzz: the raw bits of a NaN";

pub(super) fn difference(
    jvm: &Jvm,
    program: &TestProgram,
    split: &Failure,
    limits: Limits,
    stop: &Stop,
) -> Result<Option<&'static str>, Error> {
    let (Ok(testcase), Some((reference, expected))) = (Testcase::read(program), &split.expected)
    else {
        return Ok(None);
    };
    // A generated program meets none of these unless it is miscompiled.
    let scope = Scope::of(&testcase);
    if scope.is_generated() {
        return Ok(None);
    }
    let mut vm = HotSpot::on(jvm.clone(), stop.clone());
    vm.load(&watching_nans(program, &testcase))?;
    let flags = || WATCH_FLAGS.into_iter().filter(|flag| jvm.flags.has(flag));
    for mode in [reference, &split.mode] {
        let Some(run) = vm.run_alone(&mode.clone().with_flags(flags()), limits)? else {
            continue;
        };
        let said = String::from_utf8_lossy(&run.stderr);
        if run
            .crash_report
            .is_some_and(|it| it.contains("Saw java.lang.StackOverflowError"))
        {
            return Ok(Some(
                "it ran out of stack, and the size of a frame differs by tier",
            ));
        } else if said.contains("Terminating due to java.lang.OutOfMemoryError") {
            return Ok(Some(
                "it ran out of heap, and what fits there differs by tier and collector",
            ));
        } else if said.contains(NAN_SEEN) {
            return Ok(Some(
                "it read the raw bits of a NaN, which may differ by tier",
            ));
        }
    }
    // A variant's mode has its test's flags, and the reference does not.
    if scope.is_variant
        && let Some(run) = vm.run_alone(&split.mode.clone().with_flags(["-Xint"]), limits)?
        && run.stdout != expected.stdout
    {
        return Ok(Some(
            "it differs under the mode's flags when nothing is compiled",
        ));
    }
    for claim in ["-Xmixed", "-Xcomp"] {
        let pretender = reference
            .clone()
            .with_flags([claim])
            .with_flags(COMPILE_NOTHING);
        let run = vm.run_alone(&pretender, limits)?;
        if let Some((run, actual)) = run.zip(split.actual.as_ref())
            && let Some(pretended) = departure(&expected.stdout, &run.stdout)
            && Some(pretended) == departure(&expected.stdout, &actual.stdout)
        {
            return Ok(Some(
                "it prints the same when nothing is compiled, so it asks its JVM for the mode",
            ));
        }
    }
    Ok(None)
}

/// The first line of an output that is not the expected one, with its number. What follows may depend on a mode's
/// other flags.
fn departure<'o>(expected: &[u8], output: &'o [u8]) -> Option<(usize, &'o [u8])> {
    let is_end = |byte: &u8| *byte == b'\n';
    let mut expected = expected.split(is_end);
    let mut lines = output.split(is_end).enumerate();
    lines.find(|&(_, line)| expected.next() != Some(line))
}

/// The program with its reads of raw bits sent to the watch. The changed classes go first on its class path.
fn watching_nans(program: &TestProgram, testcase: &Testcase) -> TestProgram {
    let watch = ClassFile::parse(NAN_WATCH).expect("it is a class file");
    let changed = testcase
        .classes
        .iter()
        .filter_map(|class| redirected(class, &watch));
    let mut classes: Vec<_> = changed.map(Arc::new).collect();
    let mut watched = program.clone();
    if classes.is_empty() {
        return watched;
    }
    classes.push(Arc::new(watch));
    if let Classes::Path(path) = std::mem::replace(&mut watched.classes, Classes::Memory(classes)) {
        watched.invocation.libraries.insert(0, path.into());
    }
    watched
}

/// A class whose calls of `Float` and `Double` go to the watch where that has the method, if it has such a call.
fn redirected(original: &ClassFile, watch: &ClassFile) -> Option<ClassFile> {
    let mut class = original.clone();
    let mut is_changed = false;
    for code in class.methods.iter_mut().flat_map(|method| &mut method.code) {
        for instruction in instructions(&code.bytes.clone()).flatten() {
            if let (Opcode::Invokestatic, Operand::Pool(index)) =
                (instruction.opcode, instruction.operand)
                && let Ok(callee) = original.pool.member(index)
                && matches!(callee.class, "java/lang/Float" | "java/lang/Double")
                && watch.method(callee.name, callee.descriptor).is_some()
            {
                let index = class
                    .pool
                    .add_method(&watch.name, callee.name, callee.descriptor);
                code.bytes[instruction.bci.index() + 1..][..2]
                    .copy_from_slice(&index.0.to_be_bytes());
                is_changed = true;
            }
        }
    }
    is_changed.then_some(class)
}
