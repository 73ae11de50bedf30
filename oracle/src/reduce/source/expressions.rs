//! Edits of expressions.

use super::Edit;
use super::statements::deletion;
use super::tokens::{Span, Tokens, is_operator, is_word};

/// The end of the operand that starts here, with its calls, indexes and members.
pub(super) fn operand_end(tokens: &Tokens<'_>, start: usize) -> Option<usize> {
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

/// The two values of a conditional expression.
fn branches(tokens: &Tokens<'_>, value: &Span) -> Option<[Span; 2]> {
    let mut marks = tokens.outermost(value.clone());
    let question = marks.find(|&at| tokens.word(at) == "?")?;
    let colon = marks.find(|&at| tokens.word(at) == ":")?;
    Some([question + 1..colon, colon + 1..value.end]).filter(|it| !it.iter().any(Span::is_empty))
}

/// Constants or a conditional's branches for what is assigned, returned or in brackets, and operators and list items with one side gone.
pub(super) fn expressions(text: &str, tokens: &Tokens<'_>) -> Vec<Edit> {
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
            let branches = branches(tokens, &value).into_iter().flatten();
            edits.extend(branches.map(|it| (tokens.bytes(&value), text[tokens.bytes(&it)].into())));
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

/// A call for one of its arguments, and what is in parentheses without them.
pub(super) fn arguments(text: &str, tokens: &Tokens<'_>) -> Vec<Edit> {
    let mut edits = Vec::new();
    for open in (1..tokens.len()).filter(|&at| tokens.word(at) == "(") {
        let before = tokens.word(open - 1);
        if matches!(
            before,
            "if" | "for" | "while" | "switch" | "catch" | "synchronized"
        ) {
            continue;
        }
        let mut start = open;
        if before.starts_with(is_word) && before != "return" {
            start -= 1;
            while start >= 2
                && tokens.word(start - 1) == "."
                && tokens.word(start - 2).starts_with(is_word)
            {
                start -= 2;
            }
        }
        let whole = tokens.bytes(&(start..tokens.after(open)));
        edits.extend(
            tokens
                .list(open)
                .iter()
                .map(|part| (whole.clone(), text[tokens.bytes(part)].into())),
        );
    }
    edits
}

/// An integer for one with fewer digits. It takes no step within one length, so a count of calls that
/// gets a method compiled keeps some margin.
pub(super) fn constants(_: &str, tokens: &Tokens<'_>) -> Vec<Edit> {
    let mut edits = Vec::new();
    for at in
        (0..tokens.len()).filter(|&at| tokens.word(at).starts_with(|it: char| it.is_ascii_digit()))
    {
        let literal = tokens.word(at).replace('_', "");
        let digits = literal.trim_end_matches(['L', 'l']);
        let value = match digits.strip_prefix("0x") {
            Some(hexadecimal) => u64::from_str_radix(hexadecimal, 16),
            None => digits.parse(),
        };
        let Some(value) = value.ok().filter(|&it| it >= 10) else {
            continue;
        };
        let greatest_shorter = 10u64.pow(value.ilog10()) - 1;
        let suffix = &literal[digits.len()..];
        for smaller in [
            1,
            2,
            value / 1000,
            value / 10,
            1 << greatest_shorter.ilog2(),
        ] {
            edits.push((tokens.bytes(&(at..at + 1)), format!("{smaller}{suffix}")));
        }
    }
    edits
}
