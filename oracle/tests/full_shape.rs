//! Full programs do what they are for: they provoke every pass, make every speculation fail, and stay cheap.

use std::collections::BTreeSet;

use jitfuzz_classgen::{ClassVersion, Focus, Program, SeedOptions, Shape};
use jitfuzz_vm::{Allocator, Ending, JIT_SUPPORTED, Options, Pass, PassCounts, Reason, Vm};

#[test]
fn seeds_fire_every_pass_and_fail_every_speculation() {
    if !JIT_SUPPORTED {
        return eprintln!("skipped: the compilers need x86-64 Linux");
    }
    let (mut vm, mut options) = (Vm::new().unwrap(), Options::default());
    (options.force_c2, options.fuel) = (true, Some(2_000_000));
    options.compile.allocator = Allocator::Fast;
    let (mut rewrites, mut exits) = (PassCounts::default(), BTreeSet::new());
    for seed in 1..=600 {
        let class_version = [ClassVersion::V52, ClassVersion::V49][seed as usize / 20 % 2];
        let program = Program::from_seed(
            seed,
            &SeedOptions::of(Shape::Full)
                .with_class_version(class_version)
                .with_rounds(3),
        );
        vm.load(program.build().unwrap().into_iter().collect());
        // With no profile nothing cold is cut off, so classes load and loops overrun under compiled frames.
        options.threshold = if seed % 3 == 0 { 6 } else { 1 };
        let outcome = vm.run(&options, program.name(), &[]);
        assert_eq!(outcome.ending, Ending::Exit(0), "seed {seed}");

        // The library's own code does not count.
        let compilations = outcome
            .evidence
            .compilations
            .iter()
            .filter(|it| !it.method.is_built_in());
        compilations.for_each(|compilation| rewrites += compilation.rewrites);
        let methods = outcome
            .evidence
            .methods
            .iter()
            .filter(|it| !it.method.is_built_in());
        exits.extend(
            methods
                .flat_map(|method| &method.deoptimizations)
                .map(|(_, reason, _)| *reason),
        );
    }
    let idle: Vec<_> = Pass::ALL
        .iter()
        .filter(|&&pass| rewrites.get(pass) == 0)
        .collect();
    assert!(idle.is_empty(), "{idle:?} never fired");
    let failures = [
        Reason::Invalidated,
        Reason::BranchProfile,
        Reason::TypeProfile,
        Reason::LoopPredicate,
    ];
    assert!(exits.is_superset(&failures.into()), "{exits:?}");
}

#[test]
fn a_program_for_another_jvm_throws_a_bounded_number_of_exceptions() {
    let options = SeedOptions::of(Shape::Full)
        .with_focus(Focus::Loops)
        .with_rounds(3);
    let mut vm = Vm::new().unwrap();
    let per_call = |seed| {
        let program = Program::from_seed(seed, &options);
        vm.load(program.build().unwrap().into_iter().collect());
        let run = vm.run(&Options::default(), program.name(), &[]);
        run.evidence.exceptions.values().sum::<u64>() / program.calls()
    };
    // An idiom that is about exceptions may throw on each trip of its own loop, so a few throw more.
    let thrown = Vec::from_iter((0..400).map(per_call).filter(|&it| it > 0));
    let many = thrown.iter().filter(|&&it| it >= 100).count();
    assert!(thrown.len() > 20 && many < 8, "{thrown:?}");
}
