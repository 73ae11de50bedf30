//! Spun classes run unverified, so whatever is spun for any mix of types has to verify.

use jitfuzz_classfile::{BootstrapMethod, Constant, ConstantPool, HandleKind, verify};

use super::*;
use crate::metadata::library;

const LAMBDA: (&str, &str) = ("java/lang/invoke/LambdaMetafactory", "metafactory");
const CONCAT: (&str, &str) = (
    "java/lang/invoke/StringConcatFactory",
    "makeConcatWithConstants",
);
const RECORD: (&str, &str) = ("java/lang/runtime/ObjectMethods", "bootstrap");
const SWITCH: (&str, &str) = ("java/lang/runtime/SwitchBootstraps", "typeSwitch");

fn types() -> Vec<String> {
    let classes = [
        "Object",
        "String",
        "Number",
        "Integer",
        "Long",
        "Character",
        "Boolean",
        "Comparable",
    ];
    let others = ["Z", "B", "C", "S", "I", "J", "F", "D", "[I"].map(String::from);
    classes
        .iter()
        .map(|name| format!("Ljava/lang/{name};"))
        .chain(others)
        .collect()
}

/// Spins a call site, and verifies the class if there is one.
fn link(
    (holder, method): (&str, &str),
    (name, descriptor): (&str, &str),
    arguments: impl FnOnce(&mut ConstantPool) -> Vec<CpIndex>,
) -> Spun {
    let mut caller = ClassFile::new(61, "Caller", OBJECT);
    let pool = &mut caller.pool;
    let (method, site) = (
        pool.add_method(holder, method, "()V"),
        pool.add_name_and_type(name, descriptor),
    );
    let handle = pool.add(Constant::MethodHandle(HandleKind::InvokeStatic, method));
    let index = pool.add(Constant::InvokeDynamic(0, site));
    caller.bootstrap_methods.push(BootstrapMethod {
        handle,
        arguments: arguments(pool),
    });
    let mut class = spin(&caller, index, "Spun")?;
    // It has no stack maps, so its types are inferred.
    class.version.major = 49;
    let mut hierarchy = |name: &str| {
        if name == caller.name {
            Some(caller.clone().into())
        } else {
            library::find(name)
        }
    };
    assert_eq!(
        verify(&class, &mut hierarchy),
        Ok(()),
        "{}",
        class.disassemble()
    );
    Ok(())
}

fn lambda(captured: &str, erased: &str, target: &str) -> Spun {
    link(
        LAMBDA,
        ("run", &format!("({captured})Ljava/lang/Runnable;")),
        |pool| {
            let (erased, target) = (
                pool.add_utf8(erased),
                pool.add_method("Caller", "target", target),
            );
            let erased = pool.add(Constant::MethodType(erased));
            vec![
                erased,
                pool.add(Constant::MethodHandle(HandleKind::InvokeStatic, target)),
                erased,
            ]
        },
    )
}

#[test]
fn a_lambda_converts_between_any_two_types_or_is_refused() {
    let mut linked = 0;
    for from in types() {
        for to in types() {
            let passed = lambda("", &format!("(J{from})V"), &format!("(J{to}){from}")).is_ok();
            let captured = lambda(&from, "()V", &format!("({to})V")).is_ok();
            let returned = lambda("", &format!("(){to}"), &format!("(){from}")).is_ok();
            assert!(
                passed == captured && passed == returned && (passed || from != to),
                "{from} to {to}"
            );
            linked += usize::from(passed);
        }
    }
    assert!((150..250).contains(&linked), "{linked}");
}

#[test]
fn any_type_is_concatenated_and_is_a_record_component() {
    for holds in types() {
        let descriptor = format!("({holds}{holds})Ljava/lang/String;");
        let recipe = |pool: &mut ConstantPool| {
            vec![pool.add_string("a\u{1}\u{2}\u{1}"), pool.add_double(0.5)]
        };
        assert_eq!(link(CONCAT, ("concat", &descriptor), recipe), Ok(()));
        for site in [
            ("toString", "(LCaller;)Ljava/lang/String;"),
            ("hashCode", "(LCaller;)I"),
            ("equals", "(LCaller;Ljava/lang/Object;)Z"),
        ] {
            let components = |pool: &mut ConstantPool| {
                let field = pool.add_field("Caller", "x", &holds);
                let getter = pool.add(Constant::MethodHandle(HandleKind::GetField, field));
                vec![
                    pool.add_class("Caller"),
                    pool.add_string("x;y"),
                    getter,
                    getter,
                ]
            };
            assert_eq!(link(RECORD, site, components), Ok(()));
        }
    }
}

#[test]
fn a_switch_takes_every_sort_of_label_and_no_primitive() {
    for selector in types() {
        let labels = |pool: &mut ConstantPool| {
            vec![
                pool.add_class("[J"),
                pool.add_string("a"),
                pool.add_int(1 << 20),
            ]
        };
        match link(SWITCH, ("typeSwitch", &format!("({selector}I)I")), labels) {
            Ok(()) => assert!(selector.len() > 1),
            Err(error) => assert!(
                selector.len() == 1 && matches!(error, IndyError::Unsupported(_)),
                "{error}"
            ),
        }
    }
}

#[test]
fn a_site_that_cannot_be_linked_says_why() {
    let invalid = |reason: &str| Err(IndyError::Invalid(reason.into()));
    assert_eq!(
        lambda("", "(J)V", "(I)V"),
        invalid("long does not widen to int")
    );
    assert_eq!(
        lambda("I", "(I)V", "(I)V"),
        invalid("wrong count of parameters")
    );
    assert_eq!(
        lambda("", "()I", "()V"),
        invalid("a void method cannot give the lambda's result")
    );
    let site = ("concat", "(I)Ljava/lang/String;");
    assert_eq!(
        link(CONCAT, site, |_| vec![]),
        invalid("too few bootstrap arguments")
    );
    assert_eq!(
        link(CONCAT, site, |pool| vec![pool.add_string("")]),
        invalid("the recipe does not fit the arguments")
    );
    assert_eq!(
        link(("My", "own"), site, |_| vec![]),
        Err(IndyError::Unsupported("the bootstrap method My.own".into()))
    );
}
