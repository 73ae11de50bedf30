//! The programs in `oracle/seeds/optimizer/` make each pass fire and each speculation fail, under ordinary tiering.

use crate::jdk::jdk_tool;
use crate::programs::{Program, options, text, vm_with};
use jitfuzz_vm::{ClassPath, Ending, Evidence, Pass, Reason, Transition};
use once_cell::sync::Lazy;
use std::fs;
use std::path::{Path, PathBuf};

/// The evidence of a program's run, which must print what the interpreter prints. `None` without a JDK.
fn evidence(program: &str) -> Option<Evidence> {
    static CLASSES: Lazy<Option<PathBuf>> = Lazy::new(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("optimizer-seeds");
        let sources = fs::read_dir(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/../oracle/seeds/optimizer"
        ))
        .unwrap();
        let status = jdk_tool("javac")?
            .arg("-d")
            .arg(&folder)
            .args(sources.map(|file| file.unwrap().path()))
            .status();
        assert!(status.unwrap().success());
        Some(folder)
    });
    let mut vm = vm_with(ClassPath::parse(CLASSES.as_ref()?).unwrap());
    let [reference, tiered] =
        ["DISABLE_JIT=1", ""].map(|knobs| vm.run(&options(knobs), program, &[]));
    assert_eq!(
        (&tiered.ending, text(&tiered.stdout)),
        (&Ending::Exit(0), text(&reference.stdout)),
        "{program}"
    );
    Some(tiered.evidence)
}

#[test]
fn each_pass_fires_in_the_program_of_its_name() {
    for &pass in Pass::ALL {
        let Some(evidence) = evidence(&format!("{pass:?}")) else {
            return;
        };
        let mut own = evidence
            .compilations
            .iter()
            .filter(|it| !it.method.is_built_in());
        assert!(
            own.any(|it| it.rewrites.get(pass) > 0),
            "{} does not fire",
            pass.name()
        );
    }
}

#[test]
fn each_speculation_fails_in_its_program() {
    for (program, reason) in [
        ("BranchProfileFails", Reason::BranchProfile),
        ("TypeProfileFails", Reason::TypeProfile),
        ("PredicatesFails", Reason::LoopPredicate),
        ("HierarchyFailsOnStack", Reason::Invalidated),
    ] {
        let Some(evidence) = evidence(program) else {
            return;
        };
        assert!(
            evidence
                .transitions
                .iter()
                .any(|it| it.reason == Some(reason)),
            "{program}: {:?}",
            evidence.transitions
        );
    }
}

#[test]
fn a_failed_speculation_rebuilds_inlined_frames_removed_objects_and_locks() {
    let rebuilds = |program: &str, wanted: fn(&Transition) -> bool| {
        let Some(Evidence { transitions, .. }) = evidence(program) else {
            return;
        };
        let mut failures = transitions
            .iter()
            .filter(|it| it.reason.is_some_and(Reason::is_failed_speculation));
        assert!(failures.any(wanted), "{program}: {transitions:?}");
    };
    rebuilds("DeoptInlinedFrames", |it| it.frames > 2);
    rebuilds("DeoptRemovedObjects", |it| it.removed_objects > 0);
    rebuilds("DeoptLocks", |it| it.locks > 0 && it.removed_objects > 0);
}

#[test]
fn decisions_name_the_rule_the_shape_or_the_reason_for_a_refusal() {
    let Some(mut program) = Program::new("Decided") else {
        return;
    };
    let evidence = program
        .run("JIT_THRESHOLD=1 JIT_FORCE_C2=1 JIT_DISABLE_PASSES=inline")
        .evidence;
    for (method, expected) in [
        ("divideInt", "strength: rule div int power-of-two"),
        ("divideLong", "strength: rule div long power-of-two"),
        ("add", "vectorize: operation int add lanes invariant"),
        ("stride", "vectorize: refused stride 2..4"),
        ("count", "vectorize: refused stored-value merge"),
    ] {
        let compilation = evidence
            .compilations
            .iter()
            .find(|it| it.method.method().name == method);
        let decisions: Vec<_> = compilation
            .unwrap()
            .decisions
            .iter()
            .map(ToString::to_string)
            .collect();
        assert!(
            decisions.iter().any(|it| it == expected),
            "{method}: {decisions:#?}"
        );
    }
}
