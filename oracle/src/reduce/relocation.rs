//! A candidate may write only in its working folder. So a program that names files elsewhere first has them moved there.

use std::sync::Arc;

use regex_lite::Regex;

use super::{Reducer, Reproducer, SourceCompiler};
use crate::compare::Frequency;
use crate::model::Error;

/// What is cut off the start of a text, and what takes its place: for the name of a file, and for that of a folder.
const MOVES: [(&str, &str); 2] = [(r#"/[^"\n]*/"#, ""), (r#"/[^"\n]+"#, ".")];

/// Why nothing can be tried on a program.
pub(crate) const NOT_CONFINED: &str = "it splits from disk, but not from its classes alone, which may read no resource, \
    write only in their working folder, and start no process";

impl Reducer<'_> {
    /// Whether a user's program fails as a candidate runs too, if need be once its files have been moved.
    pub(crate) fn fails_confined(
        &mut self,
        it: &mut Reproducer,
        mut javac: Option<&mut SourceCompiler>,
    ) -> Result<bool, Error> {
        if self.failure_again(it)?.is_some() {
            return Ok(true);
        }
        // It may only be rare.
        let mut rare = it.clone();
        rare.failure.frequency = Some(Frequency::RARE);
        if it.failure.frequency.is_none() && self.failure_again(&rare)?.is_some() {
            return Ok(true);
        }
        for (path, rest) in MOVES {
            let starting =
                |start| Regex::new(&format!("{start}{path}")).expect("it is an expression");
            let mut moved = it.clone();
            if let (Some(source), Some(javac)) = (&mut moved.source, &mut javac) {
                *source = starting("\"")
                    .replace_all(source, format!("\"{rest}"))
                    .into();
                moved.testcase = it.testcase.with_classes(javac.compile(source)?);
            } else {
                let constant = starting("^");
                for class in moved.testcase.classes.iter_mut().map(Arc::make_mut) {
                    class
                        .pool
                        .change_strings(|text| constant.replace(text, rest).into());
                }
            }
            let is_changed =
                moved.source != it.source || moved.testcase.listing() != it.testcase.listing();
            if is_changed && let Some(failure) = self.failure_again(&moved)? {
                *it = Reproducer { failure, ..moved };
                return Ok(true);
            }
        }
        Ok(false)
    }
}
