//! Java source as tokens and brackets. That is all the syntax that the reducer knows: javac judges the rest.

use std::ops::Range;

/// Positions of tokens.
pub(crate) type Span = Range<usize>;

pub(crate) struct Tokens<'a> {
    text: &'a str,
    /// The bytes of each token. Comments are not tokens.
    places: Vec<Range<usize>>,
    /// For an opening bracket the position of its partner, and for any other token its own.
    ends: Vec<usize>,
    pub(crate) comments: Vec<Range<usize>>,
}

/// The length of a literal that opens and closes with `quote`.
fn quoted(text: &str, quote: &str) -> usize {
    let mut at = quote.len();
    while at < text.len() && !text.as_bytes()[at..].starts_with(quote.as_bytes()) {
        at += if text.as_bytes()[at] == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + quote.len())
}

pub(super) fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$')
}

pub(super) fn is_operator(letter: char) -> bool {
    "+-*/%&|^<>=!~".contains(letter)
}

impl<'a> Tokens<'a> {
    pub(crate) fn of(text: &'a str) -> Self {
        let mut tokens = Self {
            text,
            places: Vec::new(),
            ends: Vec::new(),
            comments: Vec::new(),
        };
        let (mut at, mut open) = (0, Vec::new());
        while let Some((gap, first)) = text[at..]
            .char_indices()
            .find(|(_, letter)| !letter.is_whitespace())
        {
            at += gap;
            let rest = &text[at..];
            let run = |belongs: &dyn Fn(char) -> bool| {
                rest.find(|letter| !belongs(letter)).unwrap_or(rest.len())
            };
            let length = match first {
                '/' if rest.starts_with("//") => run(&|letter| !matches!(letter, '\r' | '\n')),
                '/' if rest.starts_with("/*") => {
                    rest[2..].find("*/").map_or(rest.len(), |end| end + 4)
                }
                '"' if rest.starts_with("\"\"\"") => quoted(rest, "\"\"\""),
                '"' | '\'' => quoted(rest, &rest[..1]),
                '0'..='9' => run(&|letter| is_word(letter) || letter == '.'),
                _ if is_word(first) => run(&is_word),
                _ if is_operator(first) => {
                    run(&|letter| is_operator(letter) && (letter != '/' || first == '/'))
                }
                _ => first.len_utf8(),
            };
            if rest.starts_with("//") || rest.starts_with("/*") {
                tokens.comments.push(at..at + length);
            } else {
                let position = tokens.places.len();
                tokens.places.push(at..at + length);
                tokens.ends.push(position);
                match first {
                    '(' | '[' | '{' => open.push(position),
                    ')' | ']' | '}' => open
                        .pop()
                        .into_iter()
                        .for_each(|opening| tokens.ends[opening] = position),
                    _ => {}
                }
            }
            at += length;
        }
        tokens
    }

    pub(crate) fn len(&self) -> usize {
        self.places.len()
    }

    /// It is empty past the end.
    pub(crate) fn word(&self, at: usize) -> &'a str {
        self.places
            .get(at)
            .map_or("", |place| &self.text[place.clone()])
    }

    /// The position after a token, or after all that it opens.
    pub(crate) fn after(&self, at: usize) -> usize {
        self.ends.get(at).map_or(at, |end| end + 1)
    }

    /// What stands between an opening bracket and its partner.
    pub(crate) fn inside(&self, at: usize) -> Span {
        at + 1..self.ends[at].max(at + 1)
    }

    /// The tokens of a span that no bracket in it encloses.
    pub(crate) fn outermost(&self, span: Span) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(span.start), |&at| Some(self.after(at)))
            .take_while(move |&at| at < span.end)
    }

    /// The bytes of a span that is not empty.
    pub(crate) fn bytes(&self, span: &Span) -> Range<usize> {
        self.places[span.start].start..self.places[span.end - 1].end
    }

    /// What stands between the commas inside a bracket.
    pub(crate) fn list(&self, open: usize) -> Vec<Span> {
        let inside = self.inside(open);
        let commas = self
            .outermost(inside.clone())
            .filter(|&at| self.word(at) == ",");
        let mut start = inside.start;
        let parts = commas
            .chain([inside.end])
            .map(|end| std::mem::replace(&mut start, end + 1)..end);
        parts.filter(|part| !part.is_empty()).collect()
    }

    /// The declarations or statements of a block.
    pub(crate) fn items(&self, block: Span) -> Vec<Span> {
        let (mut items, mut start) = (Vec::new(), block.start);
        for at in self.outermost(block) {
            let next = self.word(self.after(at));
            let goes_on = matches!(next, "else" | "catch" | "finally")
                || (next == "while" && self.word(start) == "do");
            let ends = self.word(at) == ";"
                || (self.word(at) == "{" && !matches!(next, ";" | "," | "." | ")"));
            if ends && !goes_on {
                items.push(start..self.after(at));
                start = self.after(at);
            }
        }
        items
    }
}
