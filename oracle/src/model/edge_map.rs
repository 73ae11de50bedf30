//! Where in a VM's source each of its edge counters is.

use std::ops::Range;

/// The functions that have edge counters, in the order of their counters.
#[derive(Debug, Default)]
pub(crate) struct EdgeMap {
    pub(crate) functions: Vec<Function>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Function {
    /// With its folder, such as `opto/superword.cpp`.
    pub(crate) file: String,
    pub(crate) name: String,
    pub(crate) counters: Range<usize>,
}

impl EdgeMap {
    /// How many counters there are.
    pub(crate) fn len(&self) -> usize {
        self.functions.last().map_or(0, |last| last.counters.end)
    }
}
