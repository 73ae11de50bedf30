//! Running out of stack, heap, fuel or output ends the same way in every tier.

use crate::programs::{Program, SETTINGS, text};
use jitfuzz_vm::Ending;

#[test]
fn runaway_recursion_overflows_and_releases_its_locks() {
    let Some(mut program) = Program::new("Limits recurse") else {
        return;
    };
    let outcome = program.run_everywhere("");
    assert_eq!(text(&outcome.stdout), "10000\noverflow, locked: false\n");
    assert!(outcome.observed.stack_exhaustion);
}

#[test]
fn a_full_heap_throws_and_is_usable_afterwards() {
    let Some(mut program) = Program::new("Limits fill") else {
        return;
    };
    let outcome = program.run_everywhere("MAX_HEAP=1m");
    assert_eq!(
        text(&outcome.stdout),
        "Java heap space\nJava heap space\nRequested array size exceeds VM limit\n100000\n"
    );
    assert!(outcome.observed.heap_exhaustion && outcome.evidence.collections > 0);
}

#[test]
fn no_handler_outlasts_the_fuel() {
    for way in ["spin", "spin-calls", "spin-allocations", "spin-collections"] {
        let Some(mut program) = Program::new(&format!("Limits {way}")) else {
            return;
        };
        let outcome = program.run_everywhere("FUEL=20000");
        assert_eq!(
            (outcome.ending, outcome.fuel_used, outcome.stdout),
            (Ending::OutOfFuel, 20000, vec![]),
            "{way}"
        );
    }
}

#[test]
fn output_stops_at_its_limit() {
    let Some(mut program) = Program::new("Limits print") else {
        return;
    };
    let outcome = program.run_everywhere("MAX_OUTPUT=10");
    assert_eq!(
        (outcome.ending, text(&outcome.stdout)),
        (Ending::OutputLimit, "0\n1\n2\n3\n4\n".into())
    );
}

#[test]
fn exit_runs_no_finally_block() {
    let Some(mut program) = Program::new("Limits exit") else {
        return;
    };
    let outcome = program.run_everywhere("");
    assert_eq!((outcome.ending, outcome.stdout), (Ending::Exit(7), vec![]));
}

#[test]
fn a_missing_library_class_cannot_be_caught() {
    let Some(mut program) = Program::new("Limits unsupported") else {
        return;
    };
    let message = program.run_everywhere("").ending.to_string();
    assert!(
        message.contains("java/util/TreeMap") && message.contains("--vm hotspot"),
        "{message}"
    );
}

#[test]
fn clocks_and_raw_nans_are_noted() {
    let observed = |way| {
        Some(
            Program::new(&format!("Limits {way}"))?
                .run(SETTINGS[0])
                .observed,
        )
    };
    let (Some(clock), Some(nan), Some(neither)) =
        (observed("clock"), observed("nan"), observed("exit"))
    else {
        return;
    };
    assert_eq!(
        (
            clock.clock,
            clock.nan_bits,
            nan.clock,
            nan.nan_bits,
            neither.any()
        ),
        (true, false, false, true, false)
    );
}

#[test]
fn the_optimizer_declines_thousands_of_nested_handlers() {
    use jitfuzz_classfile::{Access, Bci, ClassFile, Code, Handler, Method, Opcode::*};

    let declines = |depth: u16| {
        let mut class = ClassFile::new(49, "A", "java/lang/Object");
        let catch_type = Some(class.pool.add_class("java/lang/NullPointerException"));
        let mut bytes = [Aload0 as u8, Arraylength as u8, Pop as u8].repeat(depth.into());
        bytes.extend([Return as u8, Return as u8]);
        let mut code = Code::new(1, 1, bytes);
        let handler = |level: u16| Handler {
            start: Bci(0),
            end: Bci(3 * level),
            target: Bci(3 * depth + 1),
            catch_type,
        };
        code.handlers = (1..=depth).map(handler).collect();
        class.methods.push(Method::new(
            Access::PUBLIC | Access::STATIC,
            "main",
            "([Ljava/lang/String;)V",
            Some(code),
        ));
        let options =
            crate::programs::options("JIT_FORCE_C2=1 JIT_THRESHOLD=1 JIT_BAILOUT_FATAL=0");
        let outcome =
            crate::programs::vm_with([class].into_iter().collect()).run(&options, "A", &[]);
        let mut bailouts = outcome.evidence.bailouts();
        bailouts.any(|(_, why)| why.to_string().contains("edges to handlers"))
    };
    assert!(!declines(200));
    assert_eq!(declines(2000), jitfuzz_vm::JIT_SUPPORTED);
}
