//! Tests of OpenJDK's IR framework, as plain programs.
//!
//! Such a test has no driver of its own. The framework starts another JVM, which calls the methods that have
//! annotations, and needs WhiteBox for that. Here the source loses its annotations, and gets a `main` that makes the same
//! calls. The rules about the IR are not checked.
//!
//! A file may hold hundreds of tests. So it is cut into *parts* of a few, and each part is a program without the others'
//! methods. All lines keep their numbers.

mod driver;
mod methods;

use std::collections::{BTreeMap, BTreeSet};

use super::source::Source;
use crate::backend::flag_name;
use crate::reduce::{Span, Tokens};
use methods::Method;

/// So many of the methods that the framework would call make one part.
const CALLS_OF_A_PART: usize = 4;

/// The framework's annotations. `Override` goes too, since the class may lose its superclass.
const ANNOTATIONS: [&str; 13] = [
    "Test",
    "IR",
    "Run",
    "Check",
    "Setup",
    "Arguments",
    "Warmup",
    "ForceInline",
    "DontInline",
    "ForceCompile",
    "DontCompile",
    "ForceCompileClassInitializer",
    "Override",
];

/// The `CompileCommand` that the framework gives a method with an annotation.
const COMMANDS: [(&str, &str); 6] = [
    ("Run", "exclude"),
    ("Check", "exclude"),
    ("Setup", "exclude"),
    ("DontCompile", "exclude"),
    ("DontInline", "dontinline"),
    ("ForceInline", "inline"),
];

/// A superclass of tests that only starts the framework.
const RUNNER: &str = "VectorizationTestRunner";

pub(super) struct IrTest<'s> {
    source: &'s Source,
    tokens: Tokens<'s>,
    /// The simple name of the class that is named after the file, and the position of its closing brace.
    class: &'s str,
    end: usize,
    methods: Vec<Method<'s>>,
}

impl<'s> IrTest<'s> {
    /// `None` unless the source imports the framework, and its class has a method for that to call.
    pub(super) fn of(source: &'s Source) -> Option<Self> {
        let tokens = Tokens::of(&source.text);
        let class = source.file.file_stem()?.to_str()?;
        imports(&tokens).next()?;
        let open = (tokens.outermost(0..tokens.len()))
            .skip_while(|&at| (tokens.word(at), tokens.word(at + 1)) != ("class", class))
            .find(|&at| tokens.word(at) == "{")?;
        let members = tokens.items(tokens.inside(open)).into_iter();
        let test = Self {
            source,
            class,
            end: tokens.inside(open).end,
            methods: members.filter_map(|it| Method::of(&tokens, it)).collect(),
            tokens,
        };
        (test.end < test.tokens.len() && !test.called().is_empty()).then_some(test)
    }

    /// The methods that the framework calls: each `@Run`, and each `@Test` that none of those is for.
    fn called(&self) -> Vec<&Method<'s>> {
        let run = self.methods.iter().flat_map(|it| it.strings_of("Run"));
        let run = BTreeSet::from_iter(run);
        let is_called =
            |it: &&Method<'_>| it.has("Run") || it.has("Test") && !run.contains(it.name);
        self.methods.iter().filter(is_called).collect()
    }

    pub(super) fn parts(&self) -> usize {
        self.called().len().div_ceil(CALLS_OF_A_PART)
    }

    /// The source of a part, and its flags.
    pub(super) fn part(&self, part: usize) -> (String, Vec<String>) {
        let called = self.called();
        let called = called.chunks(CALLS_OF_A_PART).nth(part).unwrap_or_default();
        let main = driver::main(self.class, called, &self.methods);
        let mut removed = self.mentions_of_the_framework();
        let kept = self.remove_unused(&main, &mut removed);

        let mut text = self.source.text.clone().into_bytes();
        let places = (0..self.tokens.len()).filter(|&at| removed[at]);
        for byte in places.flat_map(|at| self.tokens.bytes(&(at..at + 1))) {
            if !b"\r\n".contains(&text[byte]) {
                text[byte] = b' ';
            }
        }
        let mut text = String::from_utf8(text).expect("only whole tokens are blanked");
        text.insert_str(self.tokens.bytes(&(self.end..self.end + 1)).start, &main);
        text += driver::STAND_INS;
        (text, [self.flags(part), self.commands(&kept)].concat())
    }

    /// For each token, whether it belongs to an import, an annotation or the superclass that must go.
    fn mentions_of_the_framework(&self) -> Vec<bool> {
        let tokens = &self.tokens;
        let mention = |at: usize| match (tokens.word(at), tokens.word(at + 1)) {
            ("@", name) if ANNOTATIONS.contains(&name) => Some(methods::annotation(tokens, at)),
            ("extends", RUNNER) => Some(at..at + 2),
            _ => None,
        };
        let mut removed = vec![false; tokens.len()];
        for span in (0..tokens.len()).filter_map(mention).chain(imports(tokens)) {
            removed[span].fill(true);
        }
        removed
    }

    /// Marks the methods that neither the new `main` nor the rest of the file comes to name, and gives the others.
    fn remove_unused(&self, main: &str, removed: &mut [bool]) -> Vec<&Method<'s>> {
        let words_in = |span: Span, removed: &[bool]| {
            let words = span.filter(|&at| !removed[at]);
            // A handle names its method in a string.
            Vec::from_iter(words.map(|at| self.tokens.word(at).trim_matches('"')))
        };
        // The library may call a method that overrides one of its own.
        let may_go = |it: &&Method<'_>| !it.has("Override");
        let mut unused: Vec<_> = self.methods.iter().filter(may_go).collect();
        let mut outside = removed.to_vec();
        for method in &unused {
            outside[method.span.clone()].fill(true);
        }
        let main = Tokens::of(main);
        let mut names = BTreeSet::from_iter((0..main.len()).map(|at| main.word(at)));
        names.extend(words_in(0..self.tokens.len(), &outside));
        while let Some(used) =
            (unused.iter()).position(|it| it.name != "main" && names.contains(it.name))
        {
            names.extend(words_in(unused.swap_remove(used).span.clone(), removed));
        }
        for method in unused {
            removed[method.span.clone()].fill(true);
        }
        let is_kept = |it: &&Method<'_>| !removed[it.span.end - 1];
        self.methods.iter().filter(is_kept).collect()
    }

    /// The flags that stand whole in the source's strings. Where a flag has several values, parts take them in turn.
    fn flags(&self, part: usize) -> Vec<String> {
        let mut values = BTreeMap::<_, Vec<_>>::new();
        for at in (1..self.tokens.len()).filter(|&at| self.tokens.word(at + 1) != "+") {
            let flag = self.tokens.word(at).trim_matches('"');
            if flag.contains(char::is_whitespace) {
                continue;
            }
            let name = match flag_name(flag) {
                Some("CompileCommand") => flag,
                Some(name) => name,
                None if flag.starts_with("--add-modules=") => flag,
                None => continue,
            };
            values.entry(name).or_default().push(flag);
        }
        let chosen = values.into_values().map(|it| it[part % it.len()].into());
        chosen.collect()
    }

    /// What keeps the drivers interpreted, so that each test is compiled by itself and knows nothing of its arguments.
    fn commands(&self, kept: &[&Method<'_>]) -> Vec<String> {
        let mut commands = BTreeSet::from([("exclude", "main")]);
        for (annotation, command) in COMMANDS {
            let methods = kept.iter().filter(|it| it.has(annotation));
            commands.extend(methods.map(|it| (command, it.name)));
        }
        let class = self.source.class_name().replace('/', ".");
        let flag = |(command, method)| format!("-XX:CompileCommand={command},{class}::{method}");
        commands.into_iter().map(flag).collect()
    }
}

/// Each import from the framework's package.
fn imports(tokens: &Tokens<'_>) -> impl Iterator<Item = Span> {
    let is_import = |it: &Span| {
        tokens.word(it.start) == "import" && it.clone().any(|at| tokens.word(at) == "ir_framework")
    };
    tokens.items(0..tokens.len()).into_iter().filter(is_import)
}
