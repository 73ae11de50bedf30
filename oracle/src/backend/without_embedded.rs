//! What stands for the `embedded` module in a build without that feature.

use std::path::Path;
use std::sync::Arc;

use jitfuzz_classfile::ClassFile;

use crate::backend::{Plan, Subject};
use crate::compare::Interpreter;
use crate::model::{Error, ModeName};

/// There are no modes to choose from.
#[derive(Clone, Debug, Default)]
pub(super) struct Selection {}

impl Selection {
    pub(super) fn variables(&self) -> Vec<(String, String)> {
        Vec::new()
    }
}

impl Plan {
    pub(crate) fn subject(&self, _executable: &Path) -> Result<Subject, Error> {
        let cause = "there is no VM to judge: name one, or build jitfuzz-oracle with its `embedded` feature";
        Err(Error::Unavailable(cause.into()))
    }
}

pub(super) fn interpreter() -> Result<Option<Interpreter>, Error> {
    Ok(None)
}

pub(super) fn spelling(_mode: &str) -> Option<ModeName> {
    None
}

pub(crate) fn library_class(_name: &str) -> Option<Arc<ClassFile>> {
    None
}
