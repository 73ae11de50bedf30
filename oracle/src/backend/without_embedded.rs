//! What stands for the `embedded` module in a build without that feature.

use std::ffi::OsString;
use std::sync::Arc;

use jitfuzz_classfile::ClassFile;

use crate::backend::{Choices, Plan};
use crate::compare::Interpreter;
use crate::model::{Error, Lineup, Mode, ModeName};

pub(super) fn plan() -> Plan {
    Plan::of_caller(&Lineup::new(Mode::new(""), Vec::new()))
}

pub(super) fn inherit(_: &mut Choices, _: &[(OsString, OsString)]) -> Result<Vec<String>, Error> {
    Ok(Vec::new())
}

pub(crate) fn interpreter() -> Result<Option<Interpreter>, Error> {
    Ok(None)
}

pub(super) fn spelling(_mode: &str) -> Option<ModeName> {
    None
}

pub(crate) fn library_class(_name: &str) -> Option<Arc<ClassFile>> {
    None
}
