//! Classes that no longer fit the code that was compiled against them. Every tier must make the same of that.

use crate::programs::{agreed, changed, classes, options, text, vm_with};
use jitfuzz_classfile::{Access, ClassFile, Opcode};
use jitfuzz_vm::ClassPath;

/// What `Stale` prints in every tier, with these classes ahead of the compiled ones.
fn printed(way: &str, changed: impl IntoIterator<Item = ClassFile>) -> String {
    let mut class_path = ClassPath::from_iter(changed);
    class_path.add_path(classes().unwrap()).unwrap();
    let mut vm = vm_with(class_path);
    text(&agreed(|setting| vm.run(&options(setting), "Stale", &[way.into()])).stdout)
}

#[test]
fn a_direct_call_in_an_interface_takes_any_receiver() {
    let Some(classes) = classes() else { return };
    let greeter = changed(classes, "Stale$Greeter", |class| {
        let call = class
            .methods
            .iter_mut()
            .find(|method| method.name == "call")
            .unwrap();
        let bytes = &mut call.code.as_mut().unwrap().bytes;
        assert_eq!(bytes[1], Opcode::Invokeinterface as u8);
        (bytes[1], bytes[4]) = (Opcode::Invokespecial as u8, Opcode::Nop as u8);
    });
    let stranger = changed(classes, "Stale$Stranger", |class| class.interfaces.clear());
    assert_eq!(printed("stranger", [greeter, stranger]), "60\n");
}

#[test]
fn a_call_site_can_fail_more_often_than_there_can_be_classes() {
    let Some(classes) = classes() else { return };
    let action = changed(classes, "Stale$Action", |class| {
        class.access = Access::ABSTRACT
    });
    assert_eq!(printed("lambda", [action]), "31000\n");
}

#[test]
fn a_hierarchy_past_the_limit_leaves_the_library_whole() {
    let Some(classes) = classes() else { return };
    for depth in 508..=512 {
        let name = |level| {
            if level == depth {
                "java/lang/ArithmeticException".into()
            } else {
                format!("Level{level}")
            }
        };
        let deep = changed(classes, "Stale$Deep", |class| {
            class.super_name = Some(name(0))
        });
        let chain = (0..depth).map(|level| ClassFile::new(52, &name(level), &name(level + 1)));
        assert_eq!(printed("deep", chain.chain([deep])), "7\n");
    }
}
