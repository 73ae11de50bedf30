//! The methods of a class, as far as their tokens tell: annotations, names and the types of parameters.

use crate::reduce::{Span, Tokens};

pub(super) struct Method<'s> {
    /// With its annotations and its body.
    pub(super) span: Span,
    pub(super) name: &'s str,
    pub(super) is_static: bool,
    /// The type of each, as source.
    pub(super) parameters: Vec<String>,
    /// Each with the tokens in its brackets.
    annotations: Vec<(&'s str, Vec<&'s str>)>,
}

/// The annotation whose `@` is at a position.
pub(super) fn annotation(tokens: &Tokens<'_>, at: usize) -> Span {
    match tokens.word(at + 2) {
        "(" => at..tokens.after(at + 2),
        _ => at..tokens.len().min(at + 2),
    }
}

impl<'s> Method<'s> {
    /// `None` if the member is no method with a body.
    pub(super) fn of(tokens: &Tokens<'s>, member: Span) -> Option<Self> {
        let words = |span: Span| Vec::from_iter(span.map(|at| tokens.word(at)));
        let mut annotations = Vec::new();
        let mut is_static = false;
        let mut at = member.start;
        while tokens.word(at) != "(" {
            match tokens.word(at) {
                "@" => {
                    let span = annotation(tokens, at);
                    annotations.push((tokens.word(at + 1), words(at + 2..span.end)));
                    at = span.end;
                    continue;
                }
                "=" | ";" | "{" | "record" | "" => return None,
                word => is_static |= word == "static",
            }
            at += 1;
        }
        let type_of = |parameter: Span| {
            let mut words = words(parameter);
            // Brackets may follow the name.
            let name = words.iter().rposition(|it| !["[", "]"].contains(it))?;
            words.remove(name);
            words.retain(|&it| it != "final");
            Some(words.join(" "))
        };
        (tokens.word(member.end - 1) == "}").then(|| Self {
            span: member,
            name: tokens.word(at - 1),
            is_static,
            parameters: tokens.list(at).into_iter().filter_map(type_of).collect(),
            annotations,
        })
    }

    pub(super) fn has(&self, annotation: &str) -> bool {
        self.annotations.iter().any(|(name, _)| *name == annotation)
    }

    /// The tokens in the brackets of an annotation.
    pub(super) fn words_of(&self, annotation: &str) -> impl Iterator<Item = &'s str> {
        let named = self.annotations.iter().filter(move |it| it.0 == annotation);
        named.flat_map(|(_, words)| words.iter().copied())
    }

    /// The strings among those, which name other methods.
    pub(super) fn strings_of(&self, annotation: &str) -> impl Iterator<Item = &'s str> {
        let words = self.words_of(annotation);
        words.filter_map(|it| it.strip_prefix('"')?.strip_suffix('"'))
    }
}
