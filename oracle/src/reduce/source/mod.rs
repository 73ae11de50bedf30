//! Reduces Java source against a predicate: declarations and statements first, then expressions.
//!
//! It does not parse Java. It splits the text into tokens, pairs the brackets, and takes what lies
//! between semicolons and braces for the items of a block. Each of the [`STAGES`] turns that into edits
//! of the text, and an edit stays if the text gets lighter and the predicate holds. The predicate
//! compiles the text first, so an edit that breaks the program costs one call of a warm javac and does
//! no harm. That keeps the reducer right for any version of the language, and keeps the user's layout.

mod compiler;
mod expressions;
mod inlining;
mod statements;
mod tokens;

use std::collections::HashSet;
use std::ops::Range;

use crate::model::Error;

pub(crate) use compiler::{JavacSetup, SourceCompiler, preview_flags};
pub(crate) use tokens::{Span, Tokens};

const PRINT: &str = "System.out.println";

/// Bytes, and what replaces them.
type Edit = (Range<usize>, String);

/// They run in turn, until a whole round has changed nothing.
const STAGES: [fn(&str, &Tokens<'_>) -> Vec<Edit>; 10] = [
    statements::deletions,
    statements::direct_prints,
    // What the prints have cut off, and what the first pass could not take before its uses.
    statements::deletions,
    // Fewer trips make every later run quicker.
    expressions::constants,
    statements::unwrappings,
    inlining::parameters,
    inlining::variables,
    expressions::arguments,
    inlining::calls,
    expressions::expressions,
];

/// Tokens count first, and then bytes. A print counts as no token, so that it can replace any other call.
fn weight(text: &str) -> (usize, usize) {
    const PRINT_TOKENS: usize = 5;
    (
        Tokens::of(text)
            .len()
            .saturating_sub(PRINT_TOKENS * text.matches(PRINT).count()),
        text.len(),
    )
}

/// The text with each line indented by its braces, for one whose layout is no user's.
pub(super) fn indented(text: &str) -> String {
    let mut depth = 0usize;
    let mut goes_on = false;
    let mut lines = String::new();
    for line in text.lines().map(str::trim) {
        let tokens = Tokens::of(line);
        let count = |word| {
            (0..tokens.len())
                .filter(|&at| tokens.word(at) == word)
                .count()
        };
        let level = depth.saturating_sub(line.starts_with('}').into()) + usize::from(goes_on);
        lines += ("    ".repeat(level) + line).trim_end();
        lines.push('\n');
        depth = (depth + count("{")).saturating_sub(count("}"));
        goes_on = line.ends_with(')');
    }
    lines
}

/// Replaces `best` by ever lighter texts for which the predicate holds. After an error it is the best so far.
pub(crate) fn reduce_source(
    best: &mut String,
    holds: &mut dyn FnMut(&str) -> Result<bool, Error>,
) -> Result<(), Error> {
    let mut tried = HashSet::new();
    let mut attempt = |best: &mut String, candidate: String| -> Result<bool, Error> {
        let is_new = weight(&candidate) < weight(best)
            && tried.insert(sha1_smol::Sha1::from(&candidate).digest());
        let is_better = is_new && holds(&candidate)?;
        if is_better {
            *best = candidate;
        }
        Ok(is_better)
    };
    let mut bare = best.clone();
    for comment in Tokens::of(best).comments.into_iter().rev() {
        // The tags of a jtreg test say how it is built and run.
        if bare[comment.clone()].contains("@test") {
            continue;
        }
        let joins_tokens = bare[comment.end..].starts_with(|letter: char| !letter.is_whitespace());
        bare.replace_range(
            bare[..comment.start].trim_end().len()..comment.end,
            if joins_tokens { " " } else { "" },
        );
    }
    attempt(best, bare.trim_start().into())?;

    // How many stages in a row have changed nothing.
    let mut idle = 0;
    for edits_of in STAGES.iter().cycle() {
        if idle == STAGES.len() {
            break;
        }
        idle += 1;
        let mut next = 0;
        let mut edits = edits_of(best, &Tokens::of(best));
        while let Some((bytes, replacement)) = edits.get(next) {
            let candidate = [&best[..bytes.start], replacement, &best[bytes.end..]].concat();
            if attempt(best, candidate)? {
                idle = 0;
                edits = edits_of(best, &Tokens::of(best));
            } else {
                next += 1;
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_only_what_the_predicate_needs() {
        let mut text =
            "// é { \r\nclass A { /* } */\r\n  int x = 1;\r\n  int f() {\r\n    String s = \"};\\\"\";\r\n    \
                        if (x > '}') { x++; } else { for (;;) { x = g(x) + (y >>> 33) * 2; } }\r\n  }\r\n}\r\n"
                .to_owned();
        let is_balanced = |text: &str| text.matches('(').count() == text.matches(')').count();
        let needs = ["class A {", "int f() {", "x =", "y >>> 33", ";"];
        reduce_source(&mut text, &mut |text| {
            Ok(is_balanced(text) && needs.iter().all(|it| text.contains(it)))
        })
        .unwrap();
        assert_eq!(
            text,
            "class A {\r\n  int f() {\r\n    x = y >>> 33;\r\n  }\r\n}\r\n"
        );
    }

    fn reduced(text: &str, holds: impl Fn(&str) -> bool) -> String {
        let mut text = text.to_owned();
        reduce_source(&mut text, &mut |text| Ok(holds(text))).unwrap();
        text
    }

    #[test]
    fn a_value_is_printed_directly_and_its_variable_and_method_are_inlined() {
        let steps = [
            "class A { int f(int x, int y) { return x % 7; } void main() { int v = 41; log.add(1, f(v, 3)); } }",
            "class A { int f(int x, int y) { return x % 7; } void main() { int v = 41; System.out.println(f(v, 3)); } }",
            "class A { int f(int x) { return x % 7; } void main() { int v = 41; System.out.println(f(v)); } }",
            "class A { int f(int x) { return x % 7; } void main() { System.out.println(f(41)); } }",
            "class A { void main() { System.out.println((41 % 7)); } }",
            "class A { void main() { System.out.println(41 % 7); } }",
        ];
        assert_eq!(reduced(steps[0], |text| steps.contains(&text)), steps[5]);
    }

    #[test]
    fn a_class_keeps_its_declaration() {
        assert_eq!(
            reduced("class A { void main() {} }", |text| text
                .contains("void main() {}")),
            "class A { void main() {} }"
        );
    }

    #[test]
    fn a_constant_loses_digits() {
        let is_large = |text: &str| {
            text.trim_matches(['x', '=', ';', ' '])
                .parse()
                .is_ok_and(|it: u32| it > 200)
        };
        assert_eq!(
            reduced("x = 30_000;", |text| text.starts_with("x = ")
                && is_large(text)),
            "x = 300;"
        );
    }

    #[test]
    fn no_text_makes_it_panic() {
        let text = "class é { char c = '\\''; String s = \"\"\"\n\\é\"\"\"; int[] a = {1, 2}; ) ] /* x */ do {} while (a[0].b); ";
        for (end, _) in text.char_indices() {
            let mut cut = text[..end].to_owned();
            reduce_source(&mut cut, &mut |_| Ok(false)).unwrap();
            assert_eq!(cut, text[..end]);
        }
    }
}
