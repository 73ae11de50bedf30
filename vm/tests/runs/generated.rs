//! Generated programs, which need no JDK: all tiers agree, and no run sees an earlier one.

use crate::programs::{SETTINGS, agreed, options, text, vm_with};
use jitfuzz_classgen::corpus::{Body, recipes};
use jitfuzz_classgen::{Program, SeedOptions};
use jitfuzz_vm::{ClassPath, Ending, Vm};

fn seed(seed: u64) -> (ClassPath, String) {
    let program = Program::from_seed(seed, &SeedOptions::default().with_rounds(3));
    (
        program.build().unwrap().into_iter().collect(),
        program.name().into(),
    )
}

#[test]
fn all_tiers_agree_on_seeds() {
    let mut vm = Vm::new().unwrap();
    for (class_path, name) in (1..=32).map(seed) {
        vm.load(class_path);
        let outcome = agreed(|setting| vm.run(&options(setting), &name, &[]));
        assert!(
            outcome.ending == Ending::Exit(0) && text(&outcome.stdout).contains("CHECKSUM"),
            "{name}: {outcome:?}"
        );
    }
}

#[test]
fn all_tiers_agree_on_the_opcodes_that_javac_never_writes() {
    let assembled = recipes()
        .into_iter()
        .filter_map(|recipe| match recipe.program().unwrap() {
            Body::Class(class) => Some(*class),
            Body::Java(_) => None,
        });
    let run = |class: jitfuzz_classfile::ClassFile| {
        let (name, mut vm) = (class.name.clone(), vm_with([class].into_iter().collect()));
        agreed(|setting| vm.run(&options(setting), &name, &[])).ending
    };
    assert_eq!(
        assembled.map(run).collect::<Vec<_>>(),
        vec![Ending::Exit(0); 5]
    );
}

#[test]
fn a_used_vm_gives_the_same_evidence_as_a_new_one() {
    let mut used = Vm::new().unwrap();
    for (number, setting) in (1..).zip(SETTINGS) {
        let (class_path, name) = seed(number);
        let options = options(&format!("{setting} COVERAGE=1"));
        used.load(class_path.clone());
        used.run(&Default::default(), &name, &[]);
        let [first, second] = [&mut vm_with(class_path), &mut used]
            .map(|vm| format!("{:?}", vm.run(&options, &name, &[])));
        assert_eq!(first, second, "with `{setting}`");
    }
}

#[test]
fn the_interpreters_and_the_baseline_compiler_burn_the_same_fuel() {
    for (class_path, name) in (1..=16).map(seed) {
        let mut vm = vm_with(class_path);
        let fuel: Vec<_> = SETTINGS[..3]
            .iter()
            .map(|setting| vm.run(&options(setting), &name, &[]).fuel_used)
            .collect();
        assert!(fuel[0] > 0 && fuel == [fuel[0]; 3], "{name}: {fuel:?}");
    }
}
