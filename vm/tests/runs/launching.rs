//! Finding, verifying and starting the main class.

use crate::programs::{options, text, vm_with};
use jitfuzz_classfile::{Access, ClassFile, Code, Method, Opcode};
use jitfuzz_vm::{Ending, JIT_SUPPORTED, Outcome};

fn run(name: &str, access: Access, code: Code, knobs: &str) -> Outcome {
    let mut class = ClassFile::new(52, "pkg/Main", "java/lang/Object");
    class.methods.push(Method::new(
        access,
        "main",
        "([Ljava/lang/String;)V",
        Some(code),
    ));
    vm_with([class].into_iter().collect()).run(&options(knobs), name, &[])
}

fn run_main(opcodes: &[Opcode], knobs: &str) -> Outcome {
    run(
        "pkg.Main",
        Access::PUBLIC | Access::STATIC,
        code(opcodes),
        knobs,
    )
}

fn code(opcodes: &[Opcode]) -> Code {
    Code::new(2, 1, opcodes.iter().map(|&it| it as u8).collect())
}

fn refusal(outcome: Outcome) -> String {
    let Ending::CouldNotLoad(why) = outcome.ending else {
        panic!("it ended with {}", outcome.ending)
    };
    why
}

#[test]
fn a_missing_class_or_main_is_named() {
    let missing = refusal(run(
        "pkg/Other",
        Access::PUBLIC | Access::STATIC,
        code(&[Opcode::Return]),
        "",
    ));
    assert_eq!(
        missing,
        "could not find or load main class pkg/Other: java.lang.NoClassDefFoundError: pkg/Other"
    );
    let hidden = refusal(run("pkg/Main", Access::STATIC, code(&[Opcode::Return]), ""));
    assert_eq!(
        hidden,
        "class pkg/Main has no `public static void main(String[])`"
    );
}

#[test]
fn unverifiable_code_is_refused() {
    let ill_typed = [Opcode::Fconst1, Opcode::Ineg, Opcode::Pop, Opcode::Return];
    let why = refusal(run_main(&ill_typed, ""));
    assert!(why.contains("VerifyError: pkg/Main.main([Ljava/lang/String;)V at 1"));
}

#[test]
fn an_uncaught_exception_exits_with_1_and_is_counted() {
    let outcome = run_main(&[Opcode::AconstNull, Opcode::Athrow], "");
    let expected = "Exception in thread \"main\" java.lang.NullPointerException\n\tat pkg.Main.main(Unknown Source)\n";
    assert_eq!(
        (outcome.ending, text(&outcome.stderr)),
        (Ending::Exit(1), expected.into())
    );
    assert_eq!(
        Vec::from_iter(outcome.evidence.exceptions),
        [("java/lang/NullPointerException".into(), 1)]
    );
}

#[test]
fn a_declined_compilation_is_reported_and_can_be_made_fatal() {
    // No compiled frame is as deep as this operand stack.
    let mut deep = code(&[vec![Opcode::Lconst0; 20000], vec![Opcode::Return]].concat());
    deep.max_stack = 40000;
    let run = |knobs| {
        run(
            "pkg.Main",
            Access::PUBLIC | Access::STATIC,
            deep.clone(),
            &format!("JIT_NO_IR=1 JIT_THRESHOLD=1 {knobs}"),
        )
    };
    let outcome = run("JIT_BAILOUT_FATAL=0");
    assert_eq!(
        (&outcome.ending, outcome.evidence.bailouts().count()),
        (&Ending::Exit(0), JIT_SUPPORTED.into())
    );
    assert_eq!(
        run("")
            .ending
            .to_string()
            .contains("[baseline] declined pkg/Main.main"),
        JIT_SUPPORTED
    );
}
