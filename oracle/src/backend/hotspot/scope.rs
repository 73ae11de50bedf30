//! Which classes HotSpot compiles for a program.
//!
//! Compiling the JDK too would take most of a run's time, so only the program's own classes are compiled,
//! with whatever they inline. That needs their names. A program that makes classes as it runs has the
//! whole JVM compiled instead.

use std::collections::BTreeSet;

use jitfuzz_classfile::{ClassFile, Constant};
use jitfuzz_classgen::variant::{GAUGE, MAIN_CLASS};

use jitfuzz_classgen::Directive;

use super::directives;
use crate::model::{GENERATED, Testcase, VALUE_EXPORTS};

/// The JDK's test library, which is no part of a test.
const TEST_LIBRARY: &str = "jdk/test/";
/// The packages of the JDK itself.
const PLATFORM: [&str; 5] = ["java.", "javax.", "jdk.", "sun.", "com.sun."];

#[derive(Clone, Debug)]
pub(super) struct Scope {
    /// What the binary names of the program's classes start with.
    prefixes: BTreeSet<String>,
    /// Whether the program may define more classes.
    pub(super) is_open: bool,
    /// Whether the JVM needs the module of the Vector API.
    pub(super) has_vectors: bool,
    /// Whether it needs `--enable-preview`.
    pub(super) has_previews: bool,
    /// Whether it needs the JDK's internal factory of arrays of values.
    pub(super) has_value_arrays: bool,
    /// Those that its methods have.
    pub(super) directives: Vec<Directive>,
    /// Whether the program is a variant of a user's test.
    pub(super) is_variant: bool,
}

impl Scope {
    pub(super) fn of(testcase: &Testcase) -> Self {
        let is_variant = [MAIN_CLASS, GAUGE].contains(&&*testcase.main_class);
        let is_own =
            |name: &str| ![MAIN_CLASS, GAUGE].contains(&name) && !name.starts_with(TEST_LIBRARY);
        let own = || testcase.classes.iter().filter(|class| is_own(&class.name));
        // Some variants of a test have generated classes, and one JVM should run them all.
        let main = if is_variant {
            GENERATED
        } else {
            &testcase.main_class
        };
        let names = own().map(|class| &*class.name).chain([main]);
        let generated = own().filter(|class| class.name.starts_with(GENERATED));
        let methods = generated.flat_map(|class| &class.methods);
        let is_used = |directive: &Directive| {
            methods
                .clone()
                .any(|it| it.name.contains(directive.suffix()))
        };
        Self {
            prefixes: names.map(prefix).collect(),
            directives: Directive::ALL.into_iter().filter(is_used).collect(),
            has_value_arrays: testcase.preview().is_some() && testcase.mentions(VALUE_EXPORTS[0].0),
            is_variant,
            is_open: own().any(|class| defines_classes(class)),
            has_vectors: testcase.uses_vectors(),
            has_previews: testcase.preview().is_some(),
        }
    }

    /// That of every generated program.
    pub(super) fn generated() -> Self {
        Self {
            prefixes: [GENERATED.into()].into(),
            is_open: false,
            has_vectors: false,
            has_previews: false,
            has_value_arrays: false,
            directives: Vec::new(),
            is_variant: false,
        }
    }

    /// The flags that keep the compilers to it, and to its directives.
    pub(super) fn commands(&self) -> impl Iterator<Item = String> {
        // A pattern with `::` must have dots in its package.
        let prefixes = self.prefixes.iter().filter(|_| !self.is_open);
        prefixes
            .map(|prefix| format!("-XX:CompileCommand=compileonly,{prefix}*::*"))
            .chain(
                self.directives
                    .iter()
                    .flat_map(|&it| directives::commands(it)),
            )
    }

    /// Whether the class of this binary name is the program's.
    pub(super) fn holds(&self, class: &str) -> bool {
        self.prefixes.iter().any(|prefix| class.starts_with(prefix))
            || self.is_open && !PLATFORM.iter().any(|package| class.starts_with(package))
    }

    pub(super) fn is_generated(&self) -> bool {
        !self.is_variant && self.prefixes.iter().all(|prefix| prefix == GENERATED)
    }
}

fn prefix(class: &str) -> String {
    let start = match class.rfind('/') {
        // One pattern for all of them lets one JVM run them all.
        _ if class.starts_with(GENERATED) => GENERATED,
        Some(slash) => &class[..=slash],
        None => class,
    };
    // A pattern cannot hold every character that a name can.
    let is_plain = |letter: &char| letter.is_ascii_alphanumeric() || "_/".contains(*letter);
    start
        .chars()
        .take_while(is_plain)
        .collect::<String>()
        .replace('/', ".")
}

/// Whether a class names a way to make a class, or to load one from elsewhere. Reflection needs the name too.
fn defines_classes(class: &ClassFile) -> bool {
    const STARTS: [&str; 4] = [
        "defineClass",
        "defineHiddenClass",
        "defineAnonymousClass",
        "loadClass",
    ];
    const ENDS: [&str; 2] = ["/URLClassLoader", "/ByteCodeLoader"];
    class.pool.entries().iter().any(|entry| {
        matches!(entry, Constant::Utf8(text)
            if STARTS.iter().any(|it| text.starts_with(it)) || ENDS.iter().any(|it| text.ends_with(it)))
    })
}

#[cfg(test)]
mod tests {
    use jitfuzz_classgen::{Focus, Program, SeedOptions, Shape};

    use super::*;

    fn classes<const N: usize>(names: [&str; N]) -> [ClassFile; N] {
        names.map(|name| ClassFile::new(52, name, "java/lang/Object"))
    }

    #[test]
    fn a_scope_covers_nested_classes_packages_and_names_that_no_pattern_spells() {
        let names = [
            "Main$1",
            "a/b/C",
            "Caf\u{e9}",
            "JitFuzz_7$A",
            "jdk/test/lib/Utils",
        ];
        let scope = Scope::of(&Testcase::new("Main", classes(names)));
        assert_eq!(
            Vec::from_iter(&scope.prefixes),
            ["Caf", "JitFuzz_", "Main", "a.b."]
        );
        assert!(scope.holds("a.b.D") && !scope.holds("Cell") && !scope.is_generated());
    }

    #[test]
    fn a_generated_program_gets_a_command_for_each_directive_that_it_has_and_no_other() {
        let mut seen = BTreeSet::new();
        for seed in 0..200 {
            let options = SeedOptions::of(Shape::Full).with_focus(Focus::Loops);
            let program = Program::from_seed(seed, &options);
            let scope = Scope::of(&Testcase::of_generated(&program));
            assert!(scope.is_generated());
            for directive in Directive::ALL.map(Directive::suffix) {
                let has_command = scope.commands().any(|it| it.contains(directive));
                assert_eq!(has_command, program.listing().contains(directive), "{seed}");
                seen.extend(has_command.then_some(directive));
            }
        }
        assert_eq!(seen.len(), Directive::ALL.len());
    }

    #[test]
    fn a_program_that_defines_classes_has_everything_compiled() {
        let [mut main] = classes(["Main"]);
        main.pool.add_utf8("defineHiddenClass");
        let scope = Scope::of(&Testcase::new("Main", [main]));
        assert_eq!(scope.commands().count(), 0);
        assert!(scope.holds("Cell") && !scope.holds("java.lang.String"));
    }
}
