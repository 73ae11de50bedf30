//! The audit of traces and monitors.

use crate::programs::{Program, SETTINGS, changed, classes, options, vm_with};
use jitfuzz_classfile::{Opcode, instructions};
use jitfuzz_vm::ClassPath;

#[test]
fn every_tier_records_the_same_traces_and_monitors() {
    for (command, held) in [("Audited", 0), ("Audited exit", 2)] {
        let Some(mut program) = Program::new(command) else {
            return;
        };
        assert_eq!(program.run("").audit, None);
        let expected = program.run("DISABLE_JIT=1 AUDIT=1").audit.unwrap();
        assert_eq!((expected.traces.len(), expected.held_monitors), (3, held));
        let start = "java/lang/ArithmeticException at Audited.divide@3, Audited.fail@";
        assert!(expected.traces[0].starts_with(start), "{expected}");
        for setting in SETTINGS {
            let audit = program.run(&format!("{setting} AUDIT=1")).audit;
            assert_eq!(audit.as_ref(), Some(&expected), "with `{setting}`");
        }
    }
}

#[test]
fn an_object_that_is_collected_with_its_monitor_held_counts_once() {
    let Some(classes) = classes() else { return };
    let leaky = changed(classes, "LockedGarbage", |class| {
        for code in class.methods.iter_mut().flat_map(|method| &mut method.code) {
            let all: Vec<_> = instructions(&code.bytes).flatten().collect();
            for exit in all.iter().filter(|it| it.opcode == Opcode::Monitorexit) {
                code.bytes[exit.bci.index()] = Opcode::Pop as u8;
            }
        }
    });
    let mut vm = vm_with(ClassPath::from_iter([leaky]));
    for knobs in ["", "GC_MOVE_OFTEN=1"] {
        let outcome = vm.run(
            &options(&format!("DISABLE_JIT=1 AUDIT=1 {knobs}")),
            "LockedGarbage",
            &[],
        );
        assert_eq!(outcome.audit.unwrap().held_monitors, 20, "with `{knobs}`");
    }
}
