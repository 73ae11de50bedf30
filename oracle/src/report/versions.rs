//! Ranges of JDK versions, as a known file has them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// `17`, `17.0.3-21`, `21-` or `-11`. Both ends are included, and `21` stands for every 21.x.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct JdkRange {
    first: Vec<u32>,
    last: Vec<u32>,
}

impl JdkRange {
    /// `version` is as `java -version` gives it, such as `21-internal` or `1.8.0_192`.
    pub(super) fn contains(&self, version: &str) -> bool {
        let version = version.strip_prefix("1.").unwrap_or(version);
        let mut numbers: Vec<u32> = version
            .split(['.', '_', '-', '+'])
            .map_while(|it| it.parse().ok())
            .collect();
        numbers.resize(numbers.len().max(self.first.len()).max(self.last.len()), 0);
        numbers[..self.first.len()] >= self.first[..] && numbers[..self.last.len()] <= self.last[..]
    }
}

impl FromStr for JdkRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = |end: &str| {
            end.trim()
                .split_terminator('.')
                .map(str::parse)
                .collect::<Result<Vec<u32>, _>>()
        };
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        match (numbers(first), numbers(last)) {
            (Ok(first), Ok(last))
                if first.len() + last.len() > 0 && first.iter().take(last.len()).le(&last) =>
            {
                Ok(Self { first, last })
            }
            _ => Err(format!(
                "`{text}` is no range of JDKs; expected one such as 17, 17.0.3-21 or 21-"
            )),
        }
    }
}

impl fmt::Display for JdkRange {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dotted = |numbers: &[u32]| Vec::from_iter(numbers.iter().map(u32::to_string)).join(".");
        if self.first == self.last {
            return out.write_str(&dotted(&self.first));
        }
        write!(out, "{}-{}", dotted(&self.first), dotted(&self.last))
    }
}

impl TryFrom<String> for JdkRange {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<JdkRange> for String {
    fn from(range: JdkRange) -> Self {
        range.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_holds_both_its_ends_with_all_their_updates() {
        let versions = [
            "1.8.0_192",
            "17.0.2",
            "17.0.15",
            "21-internal",
            "21.0.2",
            "25",
        ];
        let held = |text: &str| {
            let range: JdkRange = text.parse().unwrap();
            assert_eq!(range.to_string(), text);
            Vec::from_iter(versions.into_iter().filter(|it| range.contains(it)))
        };
        assert_eq!(held("17"), ["17.0.2", "17.0.15"]);
        assert_eq!(held("17.0.3-21.0.1"), ["17.0.15", "21-internal"]);
        assert_eq!(held("21.0.1-"), ["21.0.2", "25"]);
        assert_eq!(held("-11"), ["1.8.0_192"]);
        for wrong in ["", "-", "21-17", "new", "17..21"] {
            assert!(wrong.parse::<JdkRange>().is_err(), "{wrong}");
        }
    }
}
