//! A generated test as a person would write it: in a package, with a telling name, and without the numbers that kept the
//! generator's variables apart. Its bytecode stays the same but for the names.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use heck::ToLowerCamelCase;

use super::super::naming::Naming;
use super::text::Text;
use crate::reduce::{Span, Tokens};

const COUNTERS: [&str; 4] = ["i", "j", "k", "m"];
const NUMBERS: [&str; 6] = ["x", "y", "z", "u", "v", "w"];
const PRIMITIVES: [&str; 8] = [
    "boolean", "byte", "char", "short", "int", "long", "float", "double",
];

type Edits = BTreeMap<usize, (Range<usize>, String)>;

pub(super) fn of(text: &Text, naming: &Naming) -> Text {
    let java = text.java.replace(&text.class, &naming.class);
    let tokens = Tokens::of(&java);
    let mut edits = Edits::new();
    let mut taken = BTreeSet::from_iter((0..tokens.len()).map(|at| tokens.word(at).to_owned()));
    rename_members(&tokens, &mut taken, &mut edits);
    rename_locals(&tokens, 0..tokens.len(), &taken, &mut edits);
    tidy(&tokens, &mut edits);
    let mut readable = java.clone();
    for (bytes, replacement) in edits.into_values().rev() {
        readable.replace_range(bytes, &replacement);
    }
    Text {
        class: format!("{}.{}", naming.package, naming.class),
        java: format!("package {};\n\n{readable}", naming.package),
        is_renamed: true,
    }
}

fn rename(tokens: &Tokens<'_>, span: Span, old: &str, new: &str, edits: &mut Edits) {
    for at in span.filter(|&at| tokens.word(at) == old) {
        edits.insert(at, (tokens.bytes(&(at..at + 1)), new.into()));
    }
}

/// The first of some names that is free, or else the last with a number.
fn free_name(names: &[&str], taken: &mut BTreeSet<String>) -> String {
    let numbered = (2..).map(|number| format!("{}{number}", names[names.len() - 1]));
    let mut all = names.iter().map(|&it| it.to_owned()).chain(numbered);
    all.find(|it| taken.insert(it.clone()))
        .expect("the numbers do not end")
}

/// A word without its first run of digits, and what follows that.
fn split_number(word: &str) -> Option<(&str, &str)> {
    let start = word
        .find(|it: char| it.is_ascii_digit())
        .filter(|&it| it > 0)?;
    Some((
        &word[..start],
        word[start..].trim_start_matches(|it: char| it.is_ascii_digit()),
    ))
}

fn is_local(word: &str) -> bool {
    matches!(split_number(word), Some(("i" | "l" | "f" | "d" | "r", "")))
}

/// The type before a name, if that is declared there, and whether it is an array.
fn declared_type<'t>(tokens: &Tokens<'t>, at: usize) -> Option<(&'t str, bool)> {
    let mut start = at.checked_sub(1)?;
    while start >= 2 && tokens.word(start) == "]" && tokens.word(start - 1) == "[" {
        start -= 2;
    }
    let word = tokens.word(start);
    (PRIMITIVES.contains(&word) || word == "void" || word.starts_with(char::is_uppercase))
        .then_some((word, start + 1 < at))
}

/// Fields and methods have one name in the whole file.
fn rename_members(tokens: &Tokens<'_>, taken: &mut BTreeSet<String>, edits: &mut Edits) {
    let mut seen = BTreeSet::new();
    for at in (0..tokens.len()).filter(|&at| declared_type(tokens, at).is_some()) {
        let (old, is_method) = (tokens.word(at), tokens.word(at + 1) == "(");
        let new = match split_number(old) {
            _ if is_local(old) => continue,
            None if old == "t" && is_method => "test".into(),
            // The rest of the name is a directive, which a flag may match.
            Some(("m", directives)) if is_method => format!("helper{directives}"),
            Some((stem, "")) if !is_method && stem.ends_with('s') => stem.into(),
            Some((stem, "")) if !is_method && PRIMITIVES.contains(&stem) => format!("{stem}Field"),
            Some(("f", _)) if !is_method => "field".into(),
            Some((stem, "")) if !is_method && stem.contains('_') => "shared".into(),
            _ => continue,
        };
        if seen.insert(old) {
            rename(
                tokens,
                0..tokens.len(),
                old,
                &free_name(&[&new], taken),
                edits,
            );
        }
    }
}

/// Each method names its own.
fn rename_locals(tokens: &Tokens<'_>, block: Span, taken: &BTreeSet<String>, edits: &mut Edits) {
    for item in tokens.items(block) {
        let outermost = Vec::from_iter(tokens.outermost(item.clone()));
        let is_class = outermost.iter().any(|&at| {
            ["class", "interface", "enum", "record"].contains(&tokens.word(at))
                && tokens.word(at.max(1) - 1) != "."
        });
        if let Some(&body) = outermost
            .iter()
            .find(|&&at| is_class && tokens.word(at) == "{")
        {
            rename_locals(tokens, tokens.inside(body), taken, edits);
            continue;
        }
        let (mut taken, mut seen) = (taken.clone(), BTreeSet::new());
        for at in item.clone().filter(|&at| is_local(tokens.word(at))) {
            let Some((ty, is_array)) =
                declared_type(tokens, at).filter(|_| seen.insert(tokens.word(at)))
            else {
                continue;
            };
            let opener = if at >= 3 && tokens.word(at - 2) == "(" {
                tokens.word(at - 3)
            } else {
                ""
            };
            let of_type = match ty {
                "Object" => "object".into(),
                _ if ty.len() <= 2 => "item".into(),
                _ => ty.to_lower_camel_case(),
            };
            let name = match opener {
                "catch" => free_name(&["e"], &mut taken),
                _ if is_array => free_name(
                    &[&format!("{of_type}s"), &format!("{of_type}Array")],
                    &mut taken,
                ),
                "for" if PRIMITIVES.contains(&ty) => free_name(&COUNTERS, &mut taken),
                _ if PRIMITIVES.contains(&ty) => free_name(&NUMBERS, &mut taken),
                _ if PRIMITIVES.contains(&&*of_type) => free_name(&["boxed"], &mut taken),
                _ => free_name(
                    &[if of_type == "class" { "type" } else { &of_type }],
                    &mut taken,
                ),
            };
            rename(tokens, item.clone(), tokens.word(at), &name, edits);
        }
    }
}

/// `i += 1` becomes `i++`, and a cast that is written twice is written once.
fn tidy(tokens: &Tokens<'_>, edits: &mut Edits) {
    for at in 1..tokens.len() {
        let words = [0, 1, 2, 3, 4, 5].map(|it| tokens.word(at + it));
        let is_statement = at >= 2 && [";", "{", "}"].contains(&tokens.word(at - 2));
        match words {
            [sign @ ("+=" | "-="), "1", ";" | ")", ..] if is_statement => {
                let start = tokens.bytes(&(at - 1..at)).end;
                edits.insert(
                    at,
                    (start..tokens.bytes(&(at..at + 2)).end, sign[..1].repeat(2)),
                );
            }
            ["(", first, ")", "(", second, ")"]
                if first == second && PRIMITIVES.contains(&first) =>
            {
                edits.insert(
                    at,
                    (
                        tokens.bytes(&(at..at + 1)).start..tokens.bytes(&(at + 3..at + 4)).start,
                        String::new(),
                    ),
                );
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_are_named_for_what_they_are() {
        let java = "class JitFuzz_7 { static float[] floats1; static class A { int int0; A(int i1) { int0 = i1; } }\n\
                    static long t() { long l9 = 0; A r3 = new A(0); int[] r4 = {};\n\
                    for (int i7 = 0; i7 < 9; i7 += 1) { for (int i8 = 0; i8 < i7; i8 += 2) { floats1[i8] = (short) (short) r3.int0; } }\n\
                    try { m2__late(l9 += 1); } catch (Throwable r5) { } return l9; } static void m2__late(long l1) { } }";
        let text = Text {
            class: "JitFuzz_7".into(),
            java: java.into(),
            is_renamed: false,
        };
        let naming = Naming {
            title: String::new(),
            package: "compiler.c2".into(),
            class: "TestIt".into(),
        };
        let readable = of(&text, &naming);
        assert_eq!(
            readable.java,
            "package compiler.c2;\n\nclass TestIt { static float[] floats; static class A { int intField; A(int x) { intField = x; } }\n\
             static long test() { long x = 0; A item = new A(0); int[] ints = {};\n\
             for (int i = 0; i < 9; i++) { for (int j = 0; j < i; j += 2) { floats[j] = (short) item.intField; } }\n\
             try { helper__late(x += 1); } catch (Throwable e) { } return x; } static void helper__late(long x) { } }"
        );
        assert_eq!(
            readable.flag("-XX:CompileCommand=compileonly,JitFuzz_*::*"),
            "-XX:CompileCommand=compileonly,compiler.c2.TestIt*::*"
        );
    }
}
