//! Edits that put a variable's value or a method's body where it is used, or that drop a parameter.
//!
//! They go by names alone. One that meets another thing of the same name, or that changes what the
//! program computes, is refused by javac or by the predicate.

use std::ops::Range;

use super::Edit;
use super::expressions::operand_end;
use super::statements::{blocks, deletion};
use super::tokens::{Span, Tokens, is_word};

/// Several edits as one of the text from the first to the last. One that overlaps an earlier one is left out.
fn combined(text: &str, mut edits: Vec<Edit>) -> Option<Edit> {
    edits.sort_by_key(|(bytes, _)| bytes.start);
    let start = edits.first()?.0.start;
    let mut end = start;
    let mut replacement = String::new();
    for (bytes, new) in edits {
        if bytes.start >= end {
            replacement += &text[end..bytes.start];
            replacement += &new;
            end = bytes.end;
        }
    }
    Some((start..end, replacement))
}

/// Where a simple name stands in a span.
fn mentions(tokens: &Tokens<'_>, span: Span, name: &str) -> Vec<usize> {
    span.filter(|&at| tokens.word(at) == name && (at == 0 || tokens.word(at - 1) != "."))
        .collect()
}

fn bytes_of(tokens: &Tokens<'_>, at: usize) -> Range<usize> {
    tokens.bytes(&(at..at + 1))
}

/// An expression as text that an operator can apply to.
fn as_operand(text: &str, tokens: &Tokens<'_>, value: &Span) -> String {
    let source = &text[tokens.bytes(value)];
    if operand_end(tokens, value.start) == Some(value.end) {
        source.into()
    } else {
        format!("({source})")
    }
}

/// The edits that put an argument in place of each use of its parameter in a span.
fn passing(
    text: &str,
    tokens: &Tokens<'_>,
    span: &Span,
    parameter: &Span,
    argument: &Span,
) -> Vec<Edit> {
    let uses = mentions(tokens, span.clone(), tokens.word(parameter.end - 1));
    uses.into_iter()
        .map(|at| (bytes_of(tokens, at), as_operand(text, tokens, argument)))
        .collect()
}

/// `x = value;` goes, and the value stands for `x` in the rest of the block. If the value is a list, its
/// first element stands for each `x[…]`.
pub(super) fn variables(text: &str, tokens: &Tokens<'_>) -> Vec<Edit> {
    let mut edits = Vec::new();
    for block in blocks(tokens) {
        for item in tokens.items(block.clone()) {
            let equals = tokens
                .outermost(item.clone())
                .find(|&at| tokens.word(at) == "=");
            let Some(equals) = equals.filter(|&at| at > item.start && at + 2 < item.end) else {
                continue;
            };
            let value = equals + 1..item.end - 1;
            let first = tokens
                .list(value.start)
                .first()
                .cloned()
                .filter(|_| tokens.word(value.start) == "{");
            let mut parts = vec![deletion(text, tokens, item.clone())];
            for at in mentions(tokens, item.end..block.end, tokens.word(equals - 1)) {
                parts.push(match &first {
                    Some(first) if tokens.word(at + 1) == "[" => (
                        tokens.bytes(&(at..tokens.after(at + 1))),
                        as_operand(text, tokens, first),
                    ),
                    _ => (bytes_of(tokens, at), as_operand(text, tokens, &value)),
                });
            }
            if parts.len() > 1 {
                edits.extend(combined(text, parts));
            }
        }
    }
    edits
}

/// A method's declaration, by the positions of its tokens.
struct Method {
    whole: Span,
    /// The opening parenthesis, which follows the name.
    parameters: usize,
    body: Span,
    /// The opening parenthesis of each call.
    calls: Vec<usize>,
}

fn methods(tokens: &Tokens<'_>) -> Vec<Method> {
    let mut methods = Vec::new();
    for whole in blocks(tokens)
        .into_iter()
        .flat_map(|block| tokens.items(block))
    {
        let find = |word| {
            tokens
                .outermost(whole.clone())
                .find(|&at| tokens.word(at) == word)
        };
        let (Some(parameters), Some(body)) = (find("("), find("{")) else {
            continue;
        };
        let is_declaration = (whole.start + 2..body).contains(&parameters) && find("=").is_none();
        let name = tokens.word(parameters.saturating_sub(1));
        if is_declaration && name != "main" && name.starts_with(is_word) {
            let is_call = |&open: &usize| {
                open != parameters && tokens.word(open) == "(" && tokens.word(open - 1) == name
            };
            let calls = (1..tokens.len()).filter(is_call).collect();
            methods.push(Method {
                whole,
                parameters,
                body: tokens.inside(body),
                calls,
            });
        }
    }
    methods
}

/// A parameter goes, with its argument in each call. The first call's argument stands for it in the body.
pub(super) fn parameters(text: &str, tokens: &Tokens<'_>) -> Vec<Edit> {
    let without = |open: usize, index: usize| {
        let mut parts: Vec<_> = tokens
            .list(open)
            .iter()
            .map(|part| &text[tokens.bytes(part)])
            .collect();
        (index < parts.len()).then(|| {
            parts.remove(index);
            (
                tokens.bytes(&(open..tokens.after(open))),
                format!("({})", parts.join(", ")),
            )
        })
    };
    let mut edits = Vec::new();
    for method in methods(tokens) {
        for (index, parameter) in tokens.list(method.parameters).into_iter().enumerate() {
            let lists = method.calls.iter().chain([&method.parameters]);
            let mut parts: Vec<_> = lists.filter_map(|&open| without(open, index)).collect();
            if let Some(argument) = method
                .calls
                .first()
                .and_then(|&open| tokens.list(open).get(index).cloned())
            {
                parts.extend(passing(text, tokens, &method.body, &parameter, &argument));
            }
            edits.extend(combined(text, parts));
        }
    }
    edits
}

/// A method goes, and its statements, or the value that it returns at once, stand for each call.
pub(super) fn calls(text: &str, tokens: &Tokens<'_>) -> Vec<Edit> {
    let mut edits = Vec::new();
    for method in methods(tokens)
        .into_iter()
        .filter(|it| it.body.len() > 2 && !it.calls.is_empty())
    {
        let is_value = tokens.word(method.body.start) == "return";
        let kept = if is_value {
            method.body.start + 1..method.body.end - 1
        } else {
            method.body.clone()
        };
        let mut parts = vec![deletion(text, tokens, method.whole.clone())];
        for &open in &method.calls {
            let body = substituted(text, tokens, &method, &kept, open);
            let is_qualified = open >= 3 && tokens.word(open - 2) == ".";
            let start = open - if is_qualified { 3 } else { 1 };
            let end = tokens.after(open)
                + usize::from(!is_value && tokens.word(tokens.after(open)) == ";");
            parts.push((
                tokens.bytes(&(start..end)),
                if is_value { format!("({body})") } else { body },
            ));
        }
        edits.extend(combined(text, parts));
    }
    edits
}

/// A part of a method's body, with the arguments of a call for its parameters.
fn substituted(
    text: &str,
    tokens: &Tokens<'_>,
    method: &Method,
    part: &Span,
    call: usize,
) -> String {
    let bytes = tokens.bytes(part);
    let mut edits = vec![(bytes.start..bytes.start, String::new())];
    for (parameter, argument) in tokens.list(method.parameters).iter().zip(tokens.list(call)) {
        edits.extend(passing(text, tokens, part, parameter, &argument));
    }
    edits.push((bytes.end..bytes.end, String::new()));
    combined(text, edits)
        .map(|(_, body)| body)
        .unwrap_or_default()
}
