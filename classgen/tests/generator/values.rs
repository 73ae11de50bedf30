//! Programs with value classes. Only a JDK from 28 on can run them.

use jitfuzz_classgen::{Library, Program};

use crate::built;
use crate::hotspot::run_programs;
use crate::java::assert_java_prints_the_same;
use crate::jdk::jdk_release;
use crate::library::{mutants, seeds};

const FIRST_RELEASE: u16 = 28;
const EXPORTS: [&str; 3] = [
    "--enable-preview",
    "--add-exports=java.base/jdk.internal.value=ALL-UNNAMED",
    "--add-exports=java.base/jdk.internal.vm.annotation=ALL-UNNAMED",
];

/// Those of some seeds and mutants that have a value class. `JITFUZZ_VALUE_SEEDS` asks for more seeds.
fn programs(release: u16) -> Vec<Program> {
    let library = Library::of_jdk(release, []).with_value_classes();
    let count = std::env::var("JITFUZZ_VALUE_SEEDS").map_or(500, |it| it.parse().unwrap());
    let mut programs = seeds(library, count);
    programs.extend(mutants(library, 1000));
    programs.retain(|it| built(it).iter().any(|class| class.is_value_class()));
    programs
}

#[test]
fn they_are_previews_of_their_release_with_strict_fields_and_most_have_a_java_form() {
    let programs = programs(FIRST_RELEASE + 1);
    assert!(programs.len() > 200, "{}", programs.len());
    for program in &programs {
        assert!(
            Library::of_jdk(FIRST_RELEASE + 1, [])
                .lacks(program)
                .is_some_and(|it| it.contains("value classes"))
        );
        for class in built(program) {
            assert!(class.version.is_preview() && class.version.release() == FIRST_RELEASE + 1);
            let fields = class
                .fields
                .iter()
                .filter(|it| !it.access.contains(jitfuzz_classfile::Access::STATIC));
            assert!(!class.is_value_class() || fields.count() == class.strict_fields().count());
        }
    }
    let java = programs
        .iter()
        .filter(|it| it.java_source().is_some())
        .count();
    assert!(
        java * 10 >= programs.len() * 9,
        "{java} of {}",
        programs.len()
    );
}

#[test]
fn they_print_the_same_flat_or_not_and_from_their_java_forms() {
    let Some(release) = jdk_release().filter(|&it| it >= FIRST_RELEASE) else {
        return eprintln!("skipped: value classes need JDK {FIRST_RELEASE} or later");
    };
    let mut programs = programs(release);
    let flat = [&EXPORTS[..], &["-Xint"]].concat();
    let unflat = [
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:-UseFieldFlattening",
        "-XX:-UseArrayFlattening",
    ];
    let [flat, unflat] = [flat.clone(), [&flat[..], &unflat].concat()]
        .map(|flags| run_programs(&programs, &flags).unwrap());
    for ((program, flat), unflat) in programs.iter().zip(flat).zip(unflat) {
        assert_eq!(flat, unflat, "{program:?}");
    }
    let all = programs.len();
    programs.retain(|it| it.java_source().is_some());
    println!("{all} programs, {} with a Java form", programs.len());
    let source = ["-source", &release.to_string()];
    for some in programs.chunks(500) {
        assert_java_prints_the_same(some, &[&EXPORTS[..], &source].concat(), &EXPORTS);
    }
}
