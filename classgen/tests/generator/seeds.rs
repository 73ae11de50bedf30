//! Seeds: frozen bytes, the categories that they open with, and shrinking.

use jitfuzz_classgen::{ClassVersion, Program, SeedOptions, Shape, seed_bytes};

use crate::categories::NAMES;
use crate::{VERSIONS, built, instructions_of, seeded};

/// The lines of a listing's section that starts with `heading`.
pub fn section(program: &Program, heading: &str) -> Vec<String> {
    let listing = program.listing();
    let lines = listing
        .lines()
        .skip_while(|line| !line.starts_with(heading))
        .skip(1);
    lines
        .take_while(|line| !line.is_empty())
        .map(|line| line.trim().to_owned())
        .collect()
}

#[test]
fn classic_seeds_follow_the_documented_outline() {
    for seed in 0..128 {
        let programs = VERSIONS.map(|version| seeded(seed, Shape::Classic, version));
        let snippets = section(&programs[0], "snippets");
        let inputs = section(&programs[0], "inputs");
        assert!(
            snippets[0].starts_with(NAMES[seed as usize % 16]),
            "{snippets:?}"
        );
        assert!((3..=6).contains(&snippets.len()) && (6..=10).contains(&inputs.len()));

        let [new, old] = programs.map(|program| built(&program).remove(0));
        assert_eq!(
            (new.version.major, old.version.major, new.methods.len()),
            (52, 49, 2)
        );
        assert_eq!(new.name, format!("JitFuzz_{seed}"));
        for (new, old) in new.methods.iter().zip(&old.methods) {
            let new = new.code.as_ref().unwrap();
            let old = old.code.as_ref().unwrap();
            assert!(old.frames.is_empty());
            assert_eq!(
                (&new.bytes, &new.handlers),
                (&old.bytes, &old.handlers),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_seeds_bytes_decode_to_the_seeds_program() {
    for seed in 0..32 {
        let fuzzed = Program::from_bytes(&seed_bytes(seed, Shape::Classic));
        let seeded = seeded(seed, Shape::Classic, fuzzed.class_version());
        assert_eq!(
            instructions_of(&built(&fuzzed)[0], "t"),
            instructions_of(&built(&seeded)[0], "t")
        );
        assert_eq!(
            (section(&fuzzed, "inputs"), fuzzed.tuning()),
            (section(&seeded, "inputs"), seeded.tuning())
        );
    }
}

#[test]
fn shrinking_drops_snippets_then_inputs_then_rounds() {
    let size = |program: &Program| {
        (
            section(program, "snippets").len(),
            section(program, "inputs").len(),
            program.rounds(),
        )
    };
    let mut program = Program::from_seed(5, &SeedOptions::default());
    let (snippets, inputs, _) = size(&program);
    let expected = [
        vec![(snippets - 1, inputs, 256); snippets],
        vec![(snippets, inputs - 1, 256); inputs],
    ]
    .concat();
    let steps: Vec<_> = program.shrink_steps().map(|step| size(&step)).collect();
    assert_eq!(steps, [expected, vec![(snippets, inputs, 128)]].concat());

    while let Some(step) = { program.shrink_steps().next() } {
        built(&step);
        program = step;
    }
    assert_eq!((size(&program), program.name()), ((0, 1, 0), "JitFuzz_5"));
}

#[test]
fn options_parse_in_any_letter_case_and_name_what_is_wrong() {
    assert_eq!(
        ("Classic".parse(), "49".parse()),
        (Ok(Shape::Classic), Ok(ClassVersion::V49))
    );
    assert_eq!(
        "50".parse::<ClassVersion>().unwrap_err().to_string(),
        "unknown class version `50`: expected 52 or 49"
    );
}
