//! Tests that are built for what a compiler takes, and the methods of the opcode sweep.

use std::collections::{BTreeMap, BTreeSet};

use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::{ClassFile, Kind, Operand, instructions};
use jitfuzz_classgen::{
    Filter, MAX_TREE_INPUT_LEN, OpcodeTest, Program, Search, SeedOptions, Shape, Subset,
};

use crate::{built, instructions_of, noise};

fn filter(subset: Subset) -> Filter {
    let mut filter = Filter::default();
    filter.subset = subset;
    filter
}

/// Those of a search that keeps every tenth input, so that most are mutants.
fn searched(subset: Subset, count: u64) -> Vec<Vec<u8>> {
    let mut search = Search::new(filter(subset));
    let first = search.propose(0, MAX_TREE_INPUT_LEN);
    let mut search = Search::new(filter(subset));
    search.learn(&first, &[&[1]]);
    let step = |seed| {
        let input = search.propose(seed, MAX_TREE_INPUT_LEN);
        let mut counters = [0; 512];
        counters[seed as usize / 10 % 512] = 1;
        search.learn(&input, &[&counters]);
        input
    };
    (1..=count).map(step).collect()
}

fn lack(program: &Program, subset: Subset) -> Option<&'static str> {
    let classes = built(program);
    let test = classes[0].methods.iter().find(|it| it.name == "t").unwrap();
    subset.first_lack(test.code.as_ref().unwrap())
}

fn slots_have_one_type(class: &ClassFile) -> bool {
    let mut kinds = BTreeMap::<u16, Kind>::new();
    instructions_of(class, "t")
        .iter()
        .all(|it| match (&it.operand, it.opcode.effect()) {
            (&Operand::Local(slot), Some((popped, pushed))) => {
                let kind = pushed.or(popped.first().copied()).unwrap_or(Kind::Ref);
                (slot..slot + kind.slots()).all(|slot| *kinds.entry(slot).or_insert(kind) == kind)
            }
            _ => true,
        })
}

#[test]
fn a_leaf_fits_whatever_made_it_and_has_every_opcode_on_numbers() {
    let leaf = &filter(Subset::LEAF);
    // A stored input needs no filter.
    let inputs = searched(Subset::LEAF, 3000)
        .into_iter()
        .map(|it| Program::from_bytes(&it));
    let seeds = (0..200)
        .map(|seed| Program::from_seed_within(seed, &SeedOptions::of(Shape::Classic), leaf));
    let records = (0..200).map(|seed| Program::from_bytes_within(&noise(seed, 200), leaf));
    let mut seen = BTreeSet::new();
    for program in inputs.chain(seeds).chain(records) {
        assert_eq!(lack(&program, Subset::LEAF), None, "{program:?}");
        let class = &built(&program)[0];
        assert!(slots_have_one_type(class), "{program:?}");
        seen.extend(instructions_of(class, "t").iter().map(|it| it.opcode));
    }
    let wanted = Opcode::ALL
        .into_iter()
        .filter(|it| (Iadd..=IfIcmple).contains(it) || (Tableswitch..=Dreturn).contains(it));
    assert_eq!(Vec::from_iter(wanted.filter(|it| !seen.contains(it))), []);
}

#[test]
fn a_test_fits_any_subset_and_keeps_what_that_allows() {
    let ints = [Iconst0, Iconst1, Iload, Istore, Ireturn, Iadd, Ishr];
    let subsets = [
        (Subset::ALL.without_calls(), Iastore),
        (Subset::ALL.without_handlers(), Invokevirtual),
        (Subset::ALL.without_objects(), Invokestatic),
        (Subset::ALL.without_calls().without_handlers(), Putstatic),
        (Subset::ALL.with_one_type_per_slot(), Monitorenter),
        (
            Subset::ALL.without_opcodes([Lmul, Iinc, Ifne, Dup, Fload]),
            Idiv,
        ),
        (Subset::LEAF.without_opcodes([Goto, Ldc, I2l, Pop]), Frem),
        (Subset::LEAF.with_only_opcodes(ints), Ishr),
    ];
    for (subset, kept) in subsets {
        let programs = Vec::from_iter(
            searched(subset, 600)
                .iter()
                .map(|it| Program::from_bytes(it)),
        );
        let misfits = Vec::from_iter(programs.iter().filter_map(|it| lack(it, subset)));
        // What the search shrinks may get a constant that the compiler lacks.
        assert!(misfits.len() <= 12, "{subset:?}: {misfits:?}");
        let has_it = |program| {
            instructions_of(&built(program)[0], "t")
                .iter()
                .any(|it| it.opcode == kept)
        };
        assert!(programs.iter().any(has_it), "{kept}");
    }
}

#[test]
fn a_type_that_cannot_be_loaded_is_not_used_at_all() {
    for input in searched(Subset::LEAF.without_opcodes([Fload, Dload]), 600) {
        let program = Program::from_bytes(&input);
        for it in instructions_of(&built(&program)[0], "t") {
            let pushed = it.opcode.effect().and_then(|it| it.1);
            assert!(
                !matches!(pushed, Some(Kind::Float | Kind::Double)),
                "{program:?}"
            );
        }
    }
}

#[test]
fn a_leaf_shrinks_to_programs_that_build() {
    for input in searched(Subset::LEAF, 60) {
        Program::from_bytes(&input)
            .shrink_steps()
            .take(40)
            .for_each(|it| _ = built(&it));
    }
}

#[test]
fn the_method_of_each_opcode_has_it_and_is_tiny() {
    for opcode in Opcode::ALL {
        let test = OpcodeTest::of(opcode);
        let classes = test
            .build(0..test.cases())
            .unwrap_or_else(|error| panic!("{opcode}: {error}"));
        let own = classes[0]
            .methods
            .iter()
            .filter(|it| ["t", "f"].contains(&&*it.name));
        let all = Vec::from_iter(
            own.flat_map(|it| instructions(&it.code.as_ref().unwrap().bytes).flatten()),
        );
        assert!(
            all.iter()
                .any(|it| it.opcode == opcode || it.wide && opcode == Wide),
            "{opcode}"
        );
        assert!(all.len() <= 24, "{opcode}");
    }
    assert_eq!(OpcodeTest::of(Frem).call(0), "t(0.0f, 0.0f)");
}
