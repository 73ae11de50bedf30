//! What seeds and stored fuzz inputs mean. After a failure here, undo the change and never the hashes. Only those of
//! full seeds may change, with a line in the changelog.

use jitfuzz_classgen::{Filter, Focus, MAX_INPUT_LEN, Program, SeedOptions, Shape, seed_bytes};

use crate::{VERSIONS, built, noise, seeded};

fn digest(parts: impl Iterator<Item = Vec<u8>>) -> String {
    let hash = parts.flatten().fold(0u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    });
    format!("{hash:016x}")
}

pub fn classes(programs: impl Iterator<Item = Program>) -> String {
    digest(
        programs
            .flat_map(|program| built(&program))
            .map(|class| class.to_bytes().unwrap()),
    )
}

/// Inputs from empty to past the limit, with nothing in a reserved slot.
fn inputs(shape: Shape) -> impl Iterator<Item = Vec<u8>> {
    (0..200).map(move |seed| {
        let mut bytes = noise(seed, MAX_INPUT_LEN + 64);
        bytes[0] = if shape == Shape::Full {
            bytes[0] & 0x7f | 1
        } else {
            bytes[0] & 0x78
        };
        bytes[26..29].fill(0);
        bytes[30..48].fill(0);
        let reserved = bytes[48..]
            .iter_mut()
            .step_by(32)
            .filter(|kind| matches!(kind, 0xd0..0xe0 | 0xf0..));
        reserved.for_each(|kind| *kind &= 0x7f);
        bytes.truncate(if seed < 190 {
            3 * seed as usize
        } else {
            MAX_INPUT_LEN + 64
        });
        bytes
    })
}

#[test]
fn classic_seeds_give_the_same_bytes_in_every_release() {
    let seeds = || (0..512).chain([208_120_000, u64::MAX]);
    let hashes =
        VERSIONS.map(|version| classes(seeds().map(|seed| seeded(seed, Shape::Classic, version))));
    assert_eq!(hashes, ["c1808e770a238244", "46edc5d5d161d7e5"]);
}

#[test]
fn full_seeds_keep_their_programs() {
    let hashes = [Focus::Even, Focus::Loops].map(|focus| {
        let options = VERSIONS.map(|version| {
            SeedOptions::of(Shape::Full)
                .with_focus(focus)
                .with_class_version(version)
        });
        classes(
            (1..=200).flat_map(|seed| options.map(|options| Program::from_seed(seed, &options))),
        )
    });
    assert_eq!(hashes, ["6455529446516fed", "a344eb1884c9fa3b"]);
}

#[test]
fn seeds_keep_the_options_that_they_draw() {
    let hashes = [Shape::Classic, Shape::Full].map(|shape| {
        let inputs = (0..200).map(|seed| seed_bytes(seed, shape));
        digest(inputs.map(|bytes| Program::from_bytes(&bytes).tuning().into()))
    });
    assert_eq!(hashes, ["46995dfaea45b1b5", "69395ad28b68ad44"]);
}

/// Inputs of the tree format that a search once made, each after its length in two bytes.
pub fn stored_inputs(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (length, inputs) = rest.split_first_chunk()?;
        let input;
        (input, rest) = inputs.split_at(u16::from_le_bytes(*length).into());
        Some(input)
    })
}

#[test]
fn tree_inputs_keep_their_programs_and_options() {
    let programs = || stored_inputs(include_bytes!("tree-inputs.bin")).map(Program::from_bytes);
    let options = programs().map(|it| [&it.tuning()[..], &it.mode_tuning().unwrap()].concat());
    assert_eq!(
        [classes(programs()), digest(options)],
        ["065f9ab6489229fc", "b9a1c159d25e0ce5"]
    );
}

/// They have every idiom that came with declared classes, value classes and directives.
#[test]
fn inputs_that_declare_classes_keep_their_programs() {
    let inputs = stored_inputs(include_bytes!("declaring-inputs.bin"));
    assert_eq!(classes(inputs.map(Program::from_bytes)), "5c9a4f3e16b57134");
}

#[test]
fn inputs_keep_their_programs() {
    let hashes = [Shape::Classic, Shape::Full]
        .map(|shape| classes(inputs(shape).map(|it| Program::from_bytes(&it))));
    assert_eq!(hashes, ["0ad0de455cb4a019", "5129d4423786deaa"]);
}

#[test]
fn inputs_keep_their_programs_under_a_filter() {
    let mut opcodes = Filter::default();
    let mut kinds = Filter::default();
    opcodes.opcodes = Some("ineg,ishl,daload,jsr".parse().unwrap());
    kinds.kinds = Some("reductions,narrow-lanes,switches".parse().unwrap());
    let hashes = [opcodes, kinds].map(|filter| {
        classes(
            inputs(Shape::Full)
                .step_by(5)
                .map(|it| Program::from_bytes_within(&it, &filter)),
        )
    });
    assert_eq!(hashes, ["9d1aa6b5a8fc7dc0", "f8d1f77a53cf0750"]);
}
