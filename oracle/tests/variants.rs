//! The mutators of variants, on generated programs as the user's tests, with the embedded VM as the judge.

use std::collections::BTreeMap;
use std::sync::Arc;

use jitfuzz_classfile::ClassFile;
use jitfuzz_classgen::variant::{Edit, GAUGE, MAIN_CLASS, Original, Reading, Recipe};
use jitfuzz_classgen::{Library, Program, SeedOptions, Shape};
use jitfuzz_oracle::{Classes, Embedded, Ending, Executor, Limits, Plan, TestProgram};
use jitfuzz_vm::library_class;

const KEEP_THE_MEANING: [&str; 12] = [
    "wrap-loop",
    "wrap-lock",
    "wrap-handler",
    "outline",
    "inline",
    "cold-branch",
    "hot-loop",
    "hide-constant",
    "late-constant",
    "through-field",
    "through-array",
    "through-box",
];
const CHANGE_IT: [&str; 15] = [
    "constant",
    "operator",
    "operand",
    "deepen",
    "loop-bound",
    "loop-start",
    "stride",
    "more-trips",
    "branch",
    "swallow",
    "repeat",
    "delete",
    "library-call",
    "element-type",
    "splice",
];
const WORK: u64 = 300_000;

struct Bench(Embedded);

impl Bench {
    fn new() -> Self {
        Self(Embedded::new().unwrap())
    }

    fn run(&mut self, main_class: &str, classes: Vec<Arc<ClassFile>>) -> String {
        let program = TestProgram::new(main_class, Classes::Memory(classes));
        self.0.load(&program).unwrap();
        let reference = Plan::default().lineup().reference;
        let run = self
            .0
            .run(&reference, Limits::default())
            .unwrap()
            .observation;
        let stderr = String::from_utf8_lossy(&run.stderr);
        assert_eq!(run.ending, Ending::Exit(0), "{stderr}");
        String::from_utf8(run.stdout).unwrap()
    }

    fn gauge(&mut self, original: &Original, edits: &[Edit]) -> Reading {
        let variant = original.edited(edits, &library_class).unwrap();
        let gauged = variant.gauged(WORK, &library_class).unwrap();
        Reading::of(&self.run(GAUGE, gauged)).unwrap()
    }

    fn original(&mut self, seed: u64, shape: Shape) -> Original {
        let program = Program::from_seed(seed, &SeedOptions::of(shape).with_rounds(1));
        let classes = program.build().unwrap().into_iter().map(Arc::new).collect();
        let original = Original::prepare(program.name(), classes, &library_class).unwrap();
        let Reading::Ends(work) = self.gauge(&original, &[]) else {
            panic!("seed {seed} does not end")
        };
        original.measured(&work, &library_class).unwrap().once()
    }

    /// What a variant prints, unless it does not end.
    fn output(&mut self, original: &Original, edits: &[Edit]) -> Option<String> {
        match self.gauge(original, edits) {
            Reading::Ends(_) => {}
            Reading::Error(error) if error.contains("VerifyError") => panic!("{edits:?}: {error}"),
            _ => return None,
        }
        Some(self.run(
            MAIN_CLASS,
            original.edited(edits, &library_class).unwrap().classes,
        ))
    }
}

fn draw(original: &Original, seed: u64, earlier: &[Edit]) -> Option<Edit> {
    original.draw(seed, earlier, Library::default(), &library_class)
}

#[test]
fn each_mutator_keeps_or_changes_the_meaning_as_it_says() {
    let mut bench = Bench::new();
    // By mutator: how many variants ended, and how many of those printed something else.
    let mut counts = BTreeMap::<String, (u32, u32)>::new();
    for seed in 0..40 {
        let original = bench.original(seed, Shape::Full);
        let expected = bench.output(&original, &[]).unwrap();
        for edit in (0..25).filter_map(|it| draw(&original, seed * 100 + it, &[])) {
            let line = edit.to_string();
            let name = line.split(' ').next().unwrap();
            let Some(output) = bench.output(&original, &[edit]) else {
                continue;
            };
            assert!(
                output == expected || CHANGE_IT.contains(&name),
                "seed {seed}: {line}"
            );
            let (ended, changed) = counts.entry(name.into()).or_default();
            *ended += 1;
            *changed += u32::from(output != expected);
        }
    }
    for name in KEEP_THE_MEANING {
        assert!(counts.contains_key(name), "{name} found no place");
    }
    // Few statements of a generated program throw, so `swallow` seldom shows.
    for name in CHANGE_IT {
        let (ended, changed) = counts.get(name).copied().unwrap_or_default();
        assert!(
            changed > 0 || name == "swallow" && ended > 0,
            "{name}: {counts:?}"
        );
    }
    let ended: u32 = counts.values().map(|it| it.0).sum();
    assert!(ended >= 900, "only {ended} of 1,000 ended");
}

#[test]
fn a_list_of_edits_survives_its_text_and_every_part_of_it_verifies() {
    let mut bench = Bench::new();
    for seed in 0..12 {
        let original = bench.original(seed, Shape::Full);
        let mut recipe = Recipe {
            test: "a b/Café.java".into(),
            draw: seed,
            edits: Vec::new(),
        };
        for number in 0..8 {
            recipe
                .edits
                .extend(draw(&original, seed * 100 + number, &recipe.edits));
        }
        let text = recipe.to_string();
        for text in [
            text.clone(),
            format!("\u{feff}{}", text.replace('\n', " \r\n")),
        ] {
            assert_eq!(Recipe::parse(text.as_bytes()).as_ref(), Ok(&recipe));
        }
        let utf16 = Vec::from_iter(text.encode_utf16().flat_map(u16::to_be_bytes));
        assert!(Recipe::is_in(&utf16) && Recipe::parse(&utf16).is_err());
        for start in 0..recipe.edits.len() {
            bench.output(&original, &recipe.edits[start..]);
        }
    }
}

#[test]
fn an_edit_that_names_no_place_does_nothing() {
    let original = Bench::new().original(1, Shape::Classic);
    let text = "jitfuzz variant 1\ntest T\ndraw 0\nconstant 9 0 0 0\nsplice 0 99 0 0 00\ndelete 0 0 65000 0\n";
    let recipe = Recipe::parse(text.as_bytes()).unwrap();
    let variant = original.edited(&recipe.edits, &library_class).unwrap();
    assert_eq!((recipe.edits.len(), variant.edits.len()), (3, 0));
}

/// Each line of the file has a classic seed, what its variant prints, and an edit.
#[test]
fn stored_edits_keep_their_meaning() {
    let mut bench = Bench::new();
    for line in include_str!("stored-edits.txt").lines() {
        let [seed, expected, edit] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let original = bench.original(seed.parse().unwrap(), Shape::Classic);
        let text = format!("jitfuzz variant 1\ntest T\ndraw 0\n{edit}");
        let edits = Recipe::parse(text.as_bytes()).unwrap().edits;
        assert_eq!(
            original.edited(&edits, &library_class).unwrap().edits.len(),
            1,
            "{line}"
        );
        assert_eq!(
            bench.output(&original, &edits).unwrap().trim(),
            expected,
            "{line}"
        );
    }
}
