//! The expression language of `@requires`. Every value is text, and `None` is one that is not known.

use std::iter::Peekable;
use std::vec::IntoIter;

use regex_lite::Regex;

use crate::process::size;

type Value = Option<String>;

/// The operators, from the loosest to the tightest.
const LEVELS: [&[&str]; 6] = [
    &["|"],
    &["&"],
    &["==", "!=", "~="],
    &["<", "<=", ">", ">="],
    &["+", "-"],
    &["*", "/", "%"],
];

/// `None` if it depends on what is not known, or cannot be read.
pub(super) fn evaluate(text: &str, look_up: &dyn Fn(&str) -> Value) -> Option<bool> {
    let token = Regex::new(r#""[^"]*"|[\w.]+|[=!~<>]=|\S"#).expect("it is an expression");
    let tokens = Vec::from_iter(token.find_iter(text).map(|it| it.as_str()));
    let mut parser = Parser {
        tokens: tokens.into_iter().peekable(),
        look_up,
        depth: 0,
    };
    let value = parser.binary(0)?;
    truth(&value).filter(|_| parser.tokens.next().is_none())
}

fn truth(value: &Value) -> Option<bool> {
    value.as_ref()?.parse().ok()
}

/// Its methods give `None` for text that cannot be read.
struct Parser<'t> {
    tokens: Peekable<IntoIter<&'t str>>,
    look_up: &'t dyn Fn(&str) -> Value,
    depth: usize,
}

impl Parser<'_> {
    const DEEPEST: usize = 64;

    fn binary(&mut self, level: usize) -> Option<Value> {
        let Some(operators) = LEVELS.get(level) else {
            return self.operand();
        };
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = self.tokens.next_if(|it| operators.contains(it)) {
            left = apply(operator, left, self.binary(level + 1)?);
        }
        Some(left)
    }

    fn operand(&mut self) -> Option<Value> {
        self.depth = Some(self.depth + 1).filter(|&it| it < Self::DEEPEST)?;
        let value = match self.tokens.next()? {
            "!" => truth(&self.operand()?).map(|it| (!it).to_string()),
            "(" => {
                let inner = self.binary(0)?;
                self.tokens.next_if_eq(&")")?;
                inner
            }
            word @ ("true" | "false" | "null") => Some(word.into()),
            text if text.starts_with('"') => Some(text.trim_matches('"').replace("\\\\", "\\")),
            name => size(name)
                .map(|it| it.to_string())
                .or_else(|| (self.look_up)(name)),
        };
        self.depth -= 1;
        Some(value)
    }
}

fn apply(operator: &str, left: Value, right: Value) -> Value {
    if let "&" | "|" = operator {
        // Either side may decide by itself.
        let decisive = operator == "|";
        let sides = [truth(&left), truth(&right)];
        let is_decided = sides.contains(&Some(decisive));
        return (is_decided || !sides.contains(&None))
            .then(|| (is_decided == decisive).to_string());
    }
    let (left, right) = (left?, right?);
    let numbers = || left.parse::<i64>().ok().zip(right.parse::<i64>().ok());
    Some(match operator {
        "==" => left.eq_ignore_ascii_case(&right).to_string(),
        "!=" => (!left.eq_ignore_ascii_case(&right)).to_string(),
        "~=" => Regex::new(&format!("^(?:{right})$"))
            .ok()?
            .is_match(&left)
            .to_string(),
        "<" => numbers().map(|(a, b)| a < b)?.to_string(),
        "<=" => numbers().map(|(a, b)| a <= b)?.to_string(),
        ">" => numbers().map(|(a, b)| a > b)?.to_string(),
        ">=" => numbers().map(|(a, b)| a >= b)?.to_string(),
        "+" => numbers().and_then(|(a, b)| a.checked_add(b))?.to_string(),
        "-" => numbers().and_then(|(a, b)| a.checked_sub(b))?.to_string(),
        "*" => numbers().and_then(|(a, b)| a.checked_mul(b))?.to_string(),
        "/" => numbers().and_then(|(a, b)| a.checked_div(b))?.to_string(),
        _ => numbers().and_then(|(a, b)| a.checked_rem(b))?.to_string(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_known_decides_nothing() {
        let look_up = |name: &str| match name {
            "os.arch" => Some("amd64".into()),
            "vm.debug" => Some("false".into()),
            "vm.cpu.features" => Some("[sse4.1, avx2]".into()),
            _ => None,
        };
        for (text, expected) in [
            (
                r#"os.arch=="aarch64" | os.arch == "amd64" & !vm.debug"#,
                Some(true),
            ),
            (
                r#"(os.arch == "amd64" | odd) & vm.debug == true"#,
                Some(false),
            ),
            (r#"vm.cpu.features ~= ".*sse4\\.1.*""#, Some(true)),
            (r#"vm.cpu.features ~= "avx2""#, Some(false)),
            ("2G >= 1024 * 2M + 1", Some(false)),
            ("vm.debug & odd", Some(false)),
            ("vm.debug | odd", None),
            ("(vm.debug", None),
            ("vm.debug vm.debug", None),
            (&"(".repeat(100_000), None),
        ] {
            assert_eq!(evaluate(text, &look_up), expected, "{text:.80}");
        }
    }
}
