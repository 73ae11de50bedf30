//! Programs that call the library, on the JDK at hand.

use std::collections::BTreeSet;

use jitfuzz_classgen::{
    Filter, Focus, Library, MAX_TREE_INPUT_LEN, Program, Search, SeedOptions, Shape,
};

use crate::built;
use crate::hotspot::run_programs;
use crate::java::assert_java_prints_the_same;
use crate::jdk::jdk_release;

const MODULES: [&str; 2] = ["jdk.unsupported", "jdk.incubator.vector"];

pub fn seeds(library: Library, count: u64) -> Vec<Program> {
    let options = SeedOptions::of(Shape::Full)
        .with_focus(Focus::Loops)
        .with_rounds(1)
        .with_library(library);
    (0..count)
        .map(|seed| Program::from_seed(seed, &options))
        .collect()
}

/// Every input is a find here, so most of the later ones are mutants.
pub fn mutants(library: Library, count: usize) -> Vec<Program> {
    let mut search = Search::new(Filter::default())
        .with_focus(Focus::Loops)
        .with_library(library);
    let mut fresh = Search::blind(Filter::default())
        .with_focus(Focus::Loops)
        .with_library(library);
    let mut inputs = BTreeSet::new();
    for index in 0..count {
        let source = if index < count / 4 {
            &mut fresh
        } else {
            &mut search
        };
        let input = source.propose(index as u64, MAX_TREE_INPUT_LEN);
        let mut counters = vec![0; count];
        counters[index] = 1;
        search.learn(&input, &[&counters]);
        inputs.insert(input);
    }
    inputs
        .iter()
        .map(|input| Program::from_bytes(input).for_release(library.release()))
        .collect()
}

#[test]
fn programs_need_no_more_than_their_library_and_their_class_version_says_how_much() {
    for library in [
        Library::default(),
        Library::of_jdk(8, []),
        Library::of_jdk(11, MODULES),
        Library::of_jdk(25, MODULES),
    ] {
        let mut newest = 0;
        for program in seeds(library, 300).into_iter().chain(mutants(library, 600)) {
            assert_eq!(library.lacks(&program), None, "{program:?}");
            newest = newest.max(built(&program)[0].version.major - 44);
        }
        assert!(
            newest <= library.release() && newest + 2 >= library.release(),
            "{newest} for {library:?}"
        );
    }
}

#[test]
fn seeds_and_mutants_run_and_their_java_forms_print_the_same() {
    let Some(release) = jdk_release() else { return };
    let library = Library::of_jdk(release, MODULES);
    let mut programs = seeds(library, 200);
    programs.extend(mutants(library, 400));
    let (java, others): (Vec<_>, Vec<_>) = programs
        .into_iter()
        .partition(|it| it.java_source().is_some());
    let excuses = ["node0:", "snippet(", "// missing", "// private to"];
    for listing in others.iter().map(Program::listing) {
        assert!(excuses.iter().any(|it| listing.contains(it)), "{listing}");
    }
    run_programs(&others, &["--add-modules=jdk.incubator.vector"]);
    assert_java_prints_the_same(
        &java,
        &["--add-modules=jdk.incubator.vector"],
        &["--add-modules=jdk.incubator.vector"],
    );
}

/// So that an entry cannot change or go unnoticed, since stored inputs name it.
#[test]
fn stored_inputs_that_call_the_library_keep_their_programs() {
    let inputs = crate::frozen::stored_inputs(include_bytes!("library-inputs.bin"));
    assert_eq!(
        crate::frozen::classes(inputs.map(Program::from_bytes)),
        "e2839102b4cca95a"
    );
}
