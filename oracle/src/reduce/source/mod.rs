//! Reduces Java source against a predicate: declarations and statements first, then expressions.
//!
//! It does not parse Java. It splits the text into tokens, pairs the brackets, and takes what lies
//! between semicolons and braces for the items of a block. Each of the [`STAGES`] turns that into edits
//! of the text, and an edit stays if the text gets shorter and the predicate holds. The predicate
//! compiles the text first, so an edit that breaks the program costs one call of a warm javac and does
//! no harm. That keeps the reducer right for any version of the language, and keeps the user's layout.

mod compiler;
mod tokens;

use std::collections::HashSet;
use std::ops::Range;

use crate::model::Error;

pub(crate) use compiler::{JavacSetup, SourceCompiler};
pub(crate) use tokens::Tokens;
use tokens::{Span, is_operator, is_word};

/// The most items of a block in a run that is tried at every offset.
const SLIDING_ITEMS: usize = 2;

/// Bytes, and what replaces them.
type Edit = (Range<usize>, String);

/// A stage runs when those before it can do no more.
const STAGES: [fn(&str, &Tokens<'_>) -> Vec<Edit>; 3] = [deletions, unwrappings, expressions];

/// Replaces `best` by ever shorter texts for which the predicate holds. After an error it is the best so far.
pub(crate) fn reduce_source(
    best: &mut String,
    holds: &mut dyn FnMut(&str) -> Result<bool, Error>,
) -> Result<(), Error> {
    let mut tried = HashSet::new();
    let mut attempt = |best: &mut String, candidate: String| -> Result<bool, Error> {
        let is_new = candidate.len() < best.len()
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

    let mut stage = 0;
    while let Some(edits_of) = STAGES.get(stage) {
        let (before, mut next) = (best.len(), 0);
        let mut edits = edits_of(best, &Tokens::of(best));
        while let Some((bytes, replacement)) = edits.get(next) {
            let candidate = [&best[..bytes.start], replacement, &best[bytes.end..]].concat();
            if attempt(best, candidate)? {
                edits = edits_of(best, &Tokens::of(best))
            } else {
                next += 1
            }
        }
        stage = if best.len() < before { 0 } else { stage + 1 };
    }
    Ok(())
}

/// Deletes a span with the space before it.
fn deletion(text: &str, tokens: &Tokens<'_>, span: Span) -> Edit {
    let bytes = tokens.bytes(&span);
    (
        text[..bytes.start].trim_end().len()..bytes.end,
        String::new(),
    )
}

/// The file and each of its blocks, the largest first.
fn blocks(tokens: &Tokens<'_>) -> Vec<Span> {
    let inner = (0..tokens.len())
        .filter(|&at| tokens.word(at) == "{")
        .map(|at| tokens.inside(at));
    let mut blocks: Vec<_> = std::iter::once(0..tokens.len()).chain(inner).collect();
    blocks.sort_by_key(|block| std::cmp::Reverse(block.len()));
    blocks
}

/// Runs of items: long ones first, and each from the end, so that a use goes before its declaration.
fn deletions(text: &str, tokens: &Tokens<'_>) -> Vec<Edit> {
    let mut edits = Vec::new();
    for items in blocks(tokens).into_iter().map(|block| tokens.items(block)) {
        let counts = std::iter::successors(Some(items.len()), |&count| {
            (count > 1).then(|| count.div_ceil(2))
        });
        for count in counts.filter(|&count| count > 0) {
            let starts = (0..=items.len() - count)
                .rev()
                .step_by(if count > SLIDING_ITEMS { count } else { 1 });
            edits.extend(
                starts.map(|at| deletion(text, tokens, items[at].start..items[at + count - 1].end)),
            );
        }
    }
    edits
}

/// A statement for what is in one of its blocks, or without its `else`, `catch` or `finally`; a body for a result of 0.
fn unwrappings(text: &str, tokens: &Tokens<'_>) -> Vec<Edit> {
    let mut edits = Vec::new();
    for item in blocks(tokens)
        .into_iter()
        .flat_map(|block| tokens.items(block))
    {
        for at in tokens.outermost(item.clone()) {
            let inside = tokens.inside(at);
            match tokens.word(at) {
                "{" if !inside.is_empty() => {
                    edits.push((tokens.bytes(&item), text[tokens.bytes(&inside)].into()));
                    edits.push((tokens.bytes(&inside), "return 0;".into()));
                }
                "else" | "catch" | "finally" => edits.push(deletion(text, tokens, at..item.end)),
                "(" if at == item.start + 1
                    && matches!(tokens.word(item.start), "if" | "for" | "while") =>
                {
                    let header = tokens.bytes(&(item.start..item.end.min(tokens.after(at) + 1)));
                    edits.push((header, tokens.word(tokens.after(at)).into()));
                }
                _ => {}
            }
        }
    }
    edits
}

/// The end of the operand that starts here, with its calls, indexes and members.
fn operand_end(tokens: &Tokens<'_>, start: usize) -> Option<usize> {
    let opens = |at| {
        tokens
            .word(at)
            .starts_with(|letter| is_word(letter) || "(\"'".contains(letter))
    };
    let mut end = Some(tokens.after(start)).filter(|_| opens(start))?;
    loop {
        end = match tokens.word(end) {
            "(" | "[" => tokens.after(end),
            "." if opens(end + 1) => end + 2,
            _ => return Some(end),
        };
    }
}

/// Constants for what is assigned, returned or in brackets, and operators and list items with one side gone.
fn expressions(text: &str, tokens: &Tokens<'_>) -> Vec<Edit> {
    let mut edits = Vec::new();
    let until = |start, stops: &[&str]| {
        let is_stop = |&at: &usize| {
            stops.contains(&tokens.word(at)) || matches!(tokens.word(at), ")" | "]" | "}")
        };
        start
            ..tokens
                .outermost(start..tokens.len())
                .find(is_stop)
                .unwrap_or(start)
    };
    for at in 0..tokens.len() {
        let word = tokens.word(at);
        let value = until(at + 1, &[";", ","]);
        if (matches!(word, "return" | "(" | "[" | ",") || word.ends_with('=')) && !value.is_empty()
        {
            edits.extend(["0", "1"].map(|constant| (tokens.bytes(&value), constant.into())));
        }
        if word == "," {
            edits.push(deletion(text, tokens, at..value.end));
        } else if word.starts_with(is_operator) {
            edits.extend(operand_end(tokens, at + 1).map(|end| deletion(text, tokens, at..end)));
        } else if let Some(end) =
            operand_end(tokens, at).filter(|_| at > 0 && tokens.word(at - 1) != ".")
        {
            let is_followed = tokens.word(end).starts_with(is_operator) || tokens.word(end) == ",";
            let last = tokens.bytes(&(at..end + usize::from(is_followed)));
            edits.extend(is_followed.then(|| {
                (
                    last.start..text.len() - text[last.end..].trim_start().len(),
                    String::new(),
                )
            }));
        }
    }
    edits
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
            "class A {\r\n  int f() {\r\n    x = (y >>> 33);\r\n  }\r\n}\r\n"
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
