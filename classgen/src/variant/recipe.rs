//! A variant as a fuzz input. It is text:
//!
//! ```text
//! jitfuzz variant 1
//! test loopopts/TestPeeling.java
//! draw 7
//! constant 0 2 14 9e3779b97f4a7c15
//! ```
//!
//! Each line after `draw` is an edit: a mutator, the positions of a class, a method and an instruction, and the seed of
//! its choices.

use std::fmt;

use super::Edit;

const HEADING: &str = "jitfuzz variant 1";

/// All that it takes to make a variant again from a folder of tests. It displays as its fuzz input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recipe {
    /// The path of the test's file in that folder.
    pub test: String,
    /// It chooses among the test's runs, the modes and their flags.
    pub draw: u64,
    /// Its edits.
    pub edits: Vec<Edit>,
}

impl Recipe {
    /// Whether a fuzz input is meant to be one, even if an editor has saved it in a form that cannot be read.
    pub fn is_in(input: &[u8]) -> bool {
        const START: &[u8] = b"jitfuzzvariant";
        let letters = input.iter().take(64).filter(|it| it.is_ascii_alphabetic());
        letters
            .take(START.len())
            .map(u8::to_ascii_lowercase)
            .eq(START.iter().copied())
    }

    /// Reads a fuzz input. The error names the line that is wrong.
    pub fn parse(input: &[u8]) -> Result<Self, String> {
        let text = str::from_utf8(input).map_err(|cause| cause.to_string())?;
        let mut lines = text
            .trim_start_matches('\u{feff}')
            .lines()
            .map(str::trim_end);
        if lines.next() != Some(HEADING) {
            return Err(format!("line 1 is not `{HEADING}`"));
        }
        let test = lines.next().and_then(|it| it.strip_prefix("test "));
        let draw = lines.next().and_then(|it| it.strip_prefix("draw "));
        let edits = (4..).zip(lines).filter(|(_, line)| !line.is_empty());
        Ok(Self {
            test: test.ok_or("line 2 is not `test` and a path")?.into(),
            draw: (draw.and_then(|it| it.parse().ok()))
                .ok_or("line 3 is not `draw` and a number")?,
            edits: edits
                .map(|(number, line)| Edit::parse(line).ok_or(format!("line {number} is no edit")))
                .collect::<Result<_, _>>()?,
        })
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{HEADING}\ntest {}\ndraw {}", self.test, self.draw)?;
        self.edits.iter().try_for_each(|it| writeln!(out, "{it}"))
    }
}
