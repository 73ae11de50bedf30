//! Filters: programs hold what is allowed, and little else.

use std::collections::BTreeSet;

use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classgen::{Census, Filter, KindSet, OpcodeSet, Program, SeedOptions, Shape};

use crate::hotspot::run_programs;
use crate::{census, noise};

fn filter(opcodes: Option<&str>, kinds: Option<&str>) -> Filter {
    let mut filter = Filter::default();
    (filter.opcodes, filter.kinds) = (
        opcodes.map(|it| it.parse().unwrap()),
        kinds.map(|it| it.parse().unwrap()),
    );
    filter
}

/// Seeded programs and fuzzed ones, the empty input among them.
fn programs(filter: Filter, count: u64) -> impl Iterator<Item = Program> {
    let options = SeedOptions::default().with_rounds(1);
    (0..count).flat_map(move |seed| {
        [
            Program::from_seed_within(seed, &options, &filter),
            Program::from_bytes_within(&noise(seed, 9 * seed as usize), &filter),
        ]
    })
}

/// The operators and conversions that were written, but for those that hashing and passing operands take.
fn operators(census: &Census) -> BTreeSet<Opcode> {
    let scaffolding = [Ladd, Lmul, Lxor, Lushr, Iinc, I2l];
    census
        .opcodes()
        .keys()
        .copied()
        .filter(|op| (Iadd..=Dcmpg).contains(op) && !scaffolding.contains(op))
        .collect()
}

#[test]
fn each_opcode_alone_is_in_every_program() {
    let mut samples = Vec::new();
    for op in Opcode::ALL {
        for program in programs(filter(Some(op.mnemonic()), None), 8) {
            assert!(
                census([program.clone()]).opcodes().contains_key(&op),
                "no {op} in {program:?}"
            );
            samples.push(program);
        }
    }
    run_programs(
        &samples.into_iter().step_by(7).collect::<Vec<_>>(),
        &["-Xint"],
    );
}

#[test]
fn allowed_operators_nest_and_shut_out_the_others() {
    let narrowed = census(programs(filter(Some("ineg,ishl"), None), 100));
    assert_eq!(operators(&narrowed), [Ineg, Ishl].into(), "{narrowed}");
    assert!(
        ![Getstatic, Newarray, New, Ifeq]
            .iter()
            .any(|op| narrowed.opcodes().contains_key(op)),
        "{narrowed}"
    );
}

#[test]
fn each_kind_alone_is_all_that_there_is() {
    for name in KindSet::names() {
        assert_eq!(
            census(programs(filter(None, Some(name)), 10))
                .kinds()
                .keys()
                .collect::<Vec<_>>(),
            [&name]
        );
    }
    let both = census(programs(filter(Some("dneg"), Some("spills,switches")), 20));
    assert_eq!(
        both.kinds().keys().copied().collect::<Vec<_>>(),
        ["opcodes", "spills", "switches"]
    );
}

#[test]
fn no_filter_changes_nothing() {
    let options = SeedOptions::default();
    assert_eq!(
        Program::from_seed_within(3, &options, &Filter::default()).shape(),
        Shape::Classic
    );
    assert_eq!(
        Program::from_seed_within(3, &options, &filter(None, Some("calls"))).shape(),
        Shape::Full
    );
}

#[test]
fn lists_parse_as_people_type_them() {
    assert_eq!(
        " ISHL, ineg ,ineg,\r\n"
            .parse::<OpcodeSet>()
            .unwrap()
            .to_string(),
        "ineg,ishl"
    );
    assert_eq!(
        "Switches fill-copy".parse::<KindSet>().unwrap().to_string(),
        "fill-copy,switches"
    );
    let error = "calls,reduction"
        .parse::<KindSet>()
        .unwrap_err()
        .to_string();
    assert!(
        error.starts_with(
            "unknown kind `reduction`: expected `reductions`, or another of statements, "
        ),
        "{error}"
    );
    assert!(",".parse::<OpcodeSet>().is_err() && "".parse::<KindSet>().is_err());
}
