//! The full shape: what its seeds contain, its limits, and shrinking.

use jitfuzz_classfile::{ClassFile, Opcode};
use jitfuzz_classgen::{Census, KindSet, Program, Shape, seed_bytes};

use crate::hotspot::{count_constant, run_programs, verify_programs};
use crate::{VERSIONS, built, census, noise, seeded};

fn seeds(count: u64) -> impl Iterator<Item = Program> {
    (1..=count).flat_map(|seed| VERSIONS.map(|version| seeded(seed, Shape::Full, version)))
}

/// Inputs of every length, which are all of the full shape.
fn fuzzed(count: u64) -> impl Iterator<Item = Program> {
    (0..count).map(|seed| {
        Program::from_bytes(&[&[seed as u8 | 1], &noise(seed, 3 * seed as usize)[..]].concat())
    })
}

#[test]
fn the_two_versions_together_hold_every_opcode_and_every_generator() {
    // The idioms that the default library has nothing for.
    const LACKING: usize = 5;
    let census: Census = census(seeds(1500));
    assert_eq!(census.opcodes().len(), Opcode::ALL.len(), "{census}");
    assert!(
        census.kinds().len() == KindSet::names().count() - LACKING
            && census
                .kinds()
                .keys()
                .all(|name| KindSet::names().any(|it| it == *name)),
        "{census}"
    );
}

#[test]
fn typical_methods_stay_within_what_compilers_take() {
    // HotSpot does not compile a longer one.
    const HUGE_METHOD: usize = 8000;
    for program in seeds(300).chain(fuzzed(700)) {
        for method in built(&program).iter().flat_map(|class| &class.methods) {
            assert!(
                method
                    .code
                    .as_ref()
                    .is_none_or(|code| code.bytes.len() < HUGE_METHOD),
                "{program:?}"
            );
            let descriptor =
                jitfuzz_classfile::MethodDescriptor::parse(&method.descriptor).unwrap();
            assert!(descriptor.params.len() <= 16);
        }
    }
}

#[test]
fn a_seeds_bytes_decode_to_the_seeds_idioms() {
    for seed in 0..32 {
        let fuzzed = Program::from_bytes(&seed_bytes(seed, Shape::Full));
        let seeded = seeded(seed, Shape::Full, fuzzed.class_version());
        assert_eq!(fuzzed.shape(), Shape::Full);
        assert_eq!(census([fuzzed]).kinds(), census([seeded]).kinds());
    }
}

#[test]
fn reserved_records_and_spare_header_bytes_change_nothing() {
    // A class is named after its input, so only the code can be the same.
    let code = |bytes: &[u8]| {
        let methods = built(&Program::from_bytes(bytes))
            .into_iter()
            .flat_map(|class| class.methods);
        methods
            .filter_map(|method| Some(method.code?.bytes))
            .collect::<Vec<_>>()
    };
    for seed in 0..32 {
        let mut bytes = noise(seed, 48 + 4 * 32);
        bytes[0] |= 1;
        let (header, records) = bytes.split_at(48);
        let grown = [
            &header[..30],
            &[0xff; 18],
            &[0xd0 + seed as u8 % 16; 32],
            records,
            &[0xf7; 32],
        ]
        .concat();
        assert_eq!(code(&bytes), code(&grown));
    }
}

#[test]
fn hotspot_verifies_them_and_none_throws() {
    let Some(outputs) = run_programs(
        &seeds(200).chain(fuzzed(200)).collect::<Vec<_>>(),
        &["-Xint"],
    ) else {
        return;
    };
    // The version changes what a program may use, and mostly not what it computes.
    assert!(
        outputs[..400]
            .chunks(2)
            .filter(|pair| pair[0] == pair[1])
            .count()
            > 160
    );
    assert!(count_constant(&outputs) < 12);
}

#[test]
fn a_sample_of_shrink_steps_verifies() {
    let programs = (0..40).map(|seed| seeded(seed, Shape::Full, VERSIONS[seed as usize % 2]));
    let steps = |program: Program| {
        program
            .shrink_steps()
            .take(1200)
            .step_by(37)
            .collect::<Vec<_>>()
    };
    verify_programs(&programs.flat_map(steps).collect::<Vec<_>>());
}

fn instructions_outside_main(classes: &[ClassFile]) -> Vec<Opcode> {
    let methods = classes
        .iter()
        .flat_map(|class| &class.methods)
        .filter(|method| !["main", "step"].contains(&&*method.name));
    let code = methods.filter_map(|method| method.code.as_ref());
    code.flat_map(|code| jitfuzz_classfile::instructions(&code.bytes))
        .map(|it| it.unwrap().opcode)
        .collect()
}

/// The smallest program that still holds an opcode.
fn shrink_around(mut program: Program, op: Opcode) -> Program {
    let holds = |step: &Program| instructions_outside_main(&built(step)).contains(&op);
    while let Some(step) = { program.shrink_steps().find(holds) } {
        program = step;
    }
    program
}

#[test]
fn shrinking_leaves_little_but_the_instruction_that_matters() {
    use Opcode::*;
    let mut sizes = Vec::new();
    for op in [
        Ishr,
        Ldiv,
        Dneg,
        Baload,
        Putfield,
        Tableswitch,
        Monitorenter,
        Invokeinterface,
        I2s,
        Athrow,
    ] {
        for program in seeds(400)
            .filter(|program| instructions_outside_main(&built(program)).contains(&op))
            .take(2)
        {
            let small = shrink_around(program, op);
            assert_eq!(small.rounds(), 0);
            sizes.push(instructions_outside_main(&built(&small)).len());
        }
    }
    sizes.sort_unstable();
    // Half of the opcodes need only their operands. The others need an array, an object or a handler.
    assert!(
        sizes.len() == 20 && sizes[9] <= 8 && sizes[19] <= 32,
        "{sizes:?}"
    );
}

#[test]
fn the_listing_reads_as_java() {
    let program = seeds(50)
        .find(|program| instructions_outside_main(&built(program)).contains(&Opcode::Lneg))
        .unwrap();
    let listing = shrink_around(program, Opcode::Lneg).listing();
    assert!(
        listing.contains("    static long t(int a, long b, float f, double d) {\n"),
        "{listing}"
    );
    assert!(
        listing.contains("-0L") && listing.contains("lneg"),
        "{listing}"
    );
    seeds(200).for_each(|program| assert!(program.listing().contains("{ // "), "{program:?}"));
}
