//! Edits of whole statements and declarations.

use super::tokens::{Span, Tokens};
use super::{Edit, PRINT};

/// The most items of a block in a run that is tried at every offset.
const SLIDING_ITEMS: usize = 2;

/// Deletes a span with the space before it.
pub(super) fn deletion(text: &str, tokens: &Tokens<'_>, span: Span) -> Edit {
    let bytes = tokens.bytes(&span);
    (
        text[..bytes.start].trim_end().len()..bytes.end,
        String::new(),
    )
}

/// The file and each of its blocks, the largest first.
pub(super) fn blocks(tokens: &Tokens<'_>) -> Vec<Span> {
    let inner = (0..tokens.len())
        .filter(|&at| tokens.word(at) == "{")
        .map(|at| tokens.inside(at));
    let mut blocks: Vec<_> = std::iter::once(0..tokens.len()).chain(inner).collect();
    blocks.sort_by_key(|block| std::cmp::Reverse(block.len()));
    blocks
}

/// Runs of items: long ones first, and each from the end, so that a use goes before its declaration.
pub(super) fn deletions(text: &str, tokens: &Tokens<'_>) -> Vec<Edit> {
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
pub(super) fn unwrappings(text: &str, tokens: &Tokens<'_>) -> Vec<Edit> {
    let mut edits = Vec::new();
    for item in blocks(tokens)
        .into_iter()
        .flat_map(|block| tokens.items(block))
    {
        // Java 25 would take the members of a class without the class.
        if tokens
            .outermost(item.clone())
            .any(|at| tokens.word(at) == "class")
        {
            continue;
        }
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

/// A statement for a print of one of the values that it passes on. Whatever only carried that value to the
/// output can then go.
pub(super) fn direct_prints(text: &str, tokens: &Tokens<'_>) -> Vec<Edit> {
    let mut edits = Vec::new();
    for item in blocks(tokens)
        .into_iter()
        .flat_map(|block| tokens.items(block))
    {
        let ends_in_call =
            item.len() > 3 && tokens.word(item.end - 1) == ";" && tokens.word(item.end - 2) == ")";
        for call in tokens
            .outermost(item.clone())
            .filter(|&at| ends_in_call && tokens.word(at) == "(")
        {
            for value in tokens.list(call) {
                edits.push((
                    tokens.bytes(&item),
                    format!("{PRINT}({});", &text[tokens.bytes(&value)]),
                ));
            }
        }
    }
    edits
}
