//! Classes and calls that could corrupt the process if the VM took them on trust.

use crate::programs::{SETTINGS, agreed, options, text, vm_with};
use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::{
    Access, Bci, BootstrapMethod, ClassFile, Code, Constant, CpIndex, Field, HandleKind, Handler,
    Method,
};
use jitfuzz_vm::{Ending, Vm};
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

const OBJECT: &str = "java/lang/Object";

fn plain(opcodes: &[Opcode]) -> Vec<u8> {
    opcodes.iter().map(|&opcode| opcode as u8).collect()
}

fn pooled(opcode: Opcode, index: CpIndex) -> Vec<u8> {
    let [high, low] = index.0.to_be_bytes();
    vec![opcode as u8, high, low]
}

fn static_method(name: &str, descriptor: &str, bytes: Vec<u8>) -> Method {
    Method::new(
        Access::PUBLIC | Access::STATIC,
        name,
        descriptor,
        Some(Code::new(2, 1, bytes)),
    )
}

/// The class `Main`, whose first method is a `main` with the code that `body` gives.
fn main_class(body: impl FnOnce(&mut ClassFile) -> Vec<u8>) -> ClassFile {
    let mut class = ClassFile::new(52, "Main", OBJECT);
    let main = static_method("main", "([Ljava/lang/String;)V", body(&mut class));
    class.methods.insert(0, main);
    class
}

fn main_code(class: &mut ClassFile) -> &mut Code {
    class.methods[0].code.as_mut().unwrap()
}

fn vm_of(classes: impl IntoIterator<Item = ClassFile>) -> Vm {
    vm_with(classes.into_iter().collect())
}

fn ending(vm: &mut Vm, knobs: &str) -> Ending {
    vm.run(&options(knobs), "Main", &[]).ending
}

fn refusal(vm: &mut Vm, knobs: &str) -> String {
    match ending(vm, knobs) {
        Ending::CouldNotLoad(why) => why,
        other => panic!("it ended with {other}"),
    }
}

#[test]
fn no_verify_runs_a_class_without_stack_maps_and_never_compiles_it() {
    // Version 52 needs a stack map frame at the target of the `goto`.
    let mut vm = vm_of([main_class(|_| vec![Goto as u8, 0, 3, Return as u8])]);
    // The second round shows that neither verdict takes the place of the other.
    for _ in 0..2 {
        assert!(refusal(&mut vm, "").contains("VerifyError"));
        let outcome = vm.run(&options("NO_VERIFY=1 JIT_THRESHOLD=1"), "Main", &[]);
        assert_eq!(outcome.ending, Ending::Exit(0));
        assert!(outcome.evidence.compilations.is_empty());
    }
}

#[test]
fn no_verify_refuses_ill_typed_code() {
    let bodies: [&[Opcode]; 4] = [
        // It takes an `int` for an array.
        &[Iconst1, Arraylength, Pop, Return],
        // It pops an empty stack.
        &[Pop, Return],
        // It runs off the end of the code.
        &[Nop],
        // It ends inside an instruction.
        &[Sipush],
    ];
    for body in bodies {
        let mut vm = vm_of([main_class(|_| plain(body))]);
        for knobs in ["NO_VERIFY=1", "NO_VERIFY=1 INTERP_DECODED=1"] {
            let why = refusal(&mut vm, knobs);
            assert!(why.contains("VerifyError: Main.main"), "{why}");
            assert!(why.contains("must still be well typed"), "{why}");
        }
    }
}

#[test]
fn a_malformed_class_in_memory_is_refused_as_its_file_is() {
    type Damage = fn(&mut ClassFile);
    let damages: [Damage; 15] = [
        |class| class.access = Access::ABSTRACT | Access::FINAL,
        |class| class.super_name = Some("[I".into()),
        |class| class.interfaces = vec!["java/lang/Cloneable".into(); 2],
        |class| class.nest_host = Some("a.b".into()),
        |class| _ = class.pool.add(Constant::Class(CpIndex(999))),
        |class| _ = class.pool.add_field("Main", "x", "Iunread"),
        |class| class.fields = vec![Field::new(Access::STATIC, "x", "I"); 2],
        |class| class.fields = vec![Field::new(Access::PUBLIC | Access::PRIVATE, "x", "I")],
        |class| {
            // The number would be taken for an address.
            let mut field = Field::new(Access::STATIC, "x", "Ljava/lang/String;");
            field.constant = Some(class.pool.add_long(1 << 40));
            class.fields.push(field);
        },
        |class| class.methods.push(class.methods[0].clone()),
        |class| class.methods[0].access = Access::PUBLIC | Access::STATIC | Access::NATIVE,
        |class| class.methods[0].code = None,
        |class| {
            class
                .methods
                .push(static_method("<init>", "()V", plain(&[Return])))
        },
        |class| main_code(class).max_locals = 0,
        |class| {
            main_code(class).handlers.push(Handler {
                start: Bci(0),
                end: Bci(9),
                target: Bci(0),
                catch_type: None,
            });
        },
    ];
    let mut vm = Vm::new().unwrap();
    for damage in damages {
        let mut class = main_class(|_| plain(&[Return]));
        damage(&mut class);
        let expected = ClassFile::parse(&class.to_bytes().unwrap()).unwrap_err();
        vm.load([class].into_iter().collect());
        for knobs in ["", "NO_VERIFY=1"] {
            let why = refusal(&mut vm, knobs);
            assert!(
                why.ends_with(&format!("ClassFormatError: Main: {expected}")),
                "{why}"
            );
        }
    }
}

#[test]
fn a_class_in_memory_must_have_a_supported_version() {
    let refusal_of = |major, minor, access| {
        let mut class = main_class(|_| plain(&[Return]));
        (class.version.major, class.version.minor, class.access) = (major, minor, access);
        refusal(&mut vm_of([class]), "")
    };
    let identity = Access::PUBLIC | Access::IDENTITY;
    assert!(refusal_of(44, 0, identity).contains("UnsupportedClassVersionError"));
    for why in [
        refusal_of(72, u16::MAX, identity),
        refusal_of(99, 0, Access::PUBLIC),
    ] {
        assert!(why.contains("no preview features, value classes"), "{why}");
    }
}

#[test]
fn an_old_initializer_has_no_receiver_whatever_its_flags() {
    let mut class = main_class(|_| plain(&[Return]));
    class.version.major = 49;
    let mut initializer = static_method("<clinit>", "()V", plain(&[Aload0, Pop, Return]));
    initializer.access = Access::PUBLIC;
    class.methods.push(initializer);
    assert!(refusal(&mut vm_of([class]), "").contains("VerifyError: Main.<clinit>"));
}

/// An `invokedynamic` that makes a `Runnable` of `target`, then a call of its `run`. `site` is its descriptor.
fn run_lambda(class: &mut ClassFile, site: &str, kind: HandleKind, target: CpIndex) -> Vec<u8> {
    let pool = &mut class.pool;
    let factory = pool.add_method("java/lang/invoke/LambdaMetafactory", "metafactory", "()V");
    let no_arguments = pool.add_utf8("()V");
    let no_arguments = pool.add(Constant::MethodType(no_arguments));
    let target = pool.add(Constant::MethodHandle(kind, target));
    class.bootstrap_methods.push(BootstrapMethod {
        handle: pool.add(Constant::MethodHandle(HandleKind::InvokeStatic, factory)),
        arguments: vec![no_arguments, target, no_arguments],
    });
    let site = pool.add_name_and_type("run", site);
    let site = pool.add(Constant::InvokeDynamic(0, site));
    let run = pool.add_interface_method("java/lang/Runnable", "run", "()V");
    [
        pooled(Invokedynamic, site),
        vec![0, 0],
        pooled(Invokeinterface, run),
        vec![1, 0],
    ]
    .concat()
}

#[test]
fn a_lambda_cannot_reach_an_unverified_interface() {
    let mut interface = ClassFile::new(52, "Unverified", OBJECT);
    interface.access = Access::PUBLIC | Access::INTERFACE | Access::ABSTRACT;
    let mut ill_typed = static_method("act", "()V", plain(&[Fconst1, Ineg, Pop, Return]));
    ill_typed.access = Access::PUBLIC;
    interface.methods.push(ill_typed);
    // The verifier lets a string pass for the interface, so no class that implements it is ever initialized.
    let main = main_class(|class| {
        let receiver = pooled(LdcW, class.pool.add_string("any object"));
        let target = class.pool.add_interface_method("Unverified", "act", "()V");
        let site = "(LUnverified;)Ljava/lang/Runnable;";
        let call = run_lambda(class, site, HandleKind::InvokeSpecial, target);
        [receiver, call, plain(&[Return])].concat()
    });
    let mut vm = vm_of([main, interface]);
    let outcome = agreed(|setting| vm.run(&options(setting), "Main", &[]));
    let stderr = text(&outcome.stderr);
    assert!(stderr.contains("VerifyError: Unverified.act"), "{stderr}");
}

#[test]
fn a_hidden_class_is_not_taken_for_a_class_of_the_same_name() {
    // The name that the VM would give to a call site at the start of the first method.
    const TWIN: &str = "Main$$Lambda$0$0";
    let mut twin = ClassFile::new(52, TWIN, OBJECT);
    twin.methods
        .push(static_method("act", "()V", plain(&[Return])));
    let main = main_class(|class| {
        let target = class.pool.add_method(TWIN, "act", "()V");
        let call = run_lambda(
            class,
            "()Ljava/lang/Runnable;",
            HandleKind::InvokeStatic,
            target,
        );
        [call, plain(&[Return])].concat()
    });
    assert_eq!(
        ending(&mut vm_of([main, twin]), SETTINGS[0]),
        Ending::Exit(0)
    );
}

#[test]
fn a_run_that_panicked_leaves_nothing_behind() {
    struct Panicking;

    impl Write for Panicking {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            panic!("the stream panics")
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    // The report of the uncaught exception writes to the stream.
    let throwing = || main_class(|_| plain(&[AconstNull, Athrow]));
    let options = options("DISABLE_JIT=1");
    let mut vm = vm_of([throwing()]);
    let expected = format!("{:?}", vm.run(&options, "Main", &[]));
    for reload in [false, true] {
        let run = || {
            vm.run_streaming(
                &options,
                "Main",
                &[],
                Box::new(io::sink()),
                Box::new(Panicking),
            )
        };
        assert!(catch_unwind(AssertUnwindSafe(run)).is_err());
        if reload {
            vm.load([throwing()].into_iter().collect());
        }
        assert_eq!(format!("{:?}", vm.run(&options, "Main", &[])), expected);
    }
}
