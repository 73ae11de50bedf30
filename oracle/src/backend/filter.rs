//! The environment variables that narrow generation.

use std::ffi::OsString;
use std::str::FromStr;

use jitfuzz_classgen::{Filter, UnknownName};

use crate::model::Error;

const OPCODES: &str = "JITFUZZ_ALLOWED_OPS";
const KINDS: &str = "JITFUZZ_ALLOWED_KINDS";
/// The name under which users of cranelift-fuzzgen know the first.
const FUZZGEN_OPCODES: &str = "FUZZGEN_ALLOWED_OPS";

/// The filter that an environment asks for.
pub(crate) fn read(variables: &[(OsString, OsString)]) -> Result<Filter, Error> {
    let mut filter = Filter::default();
    filter.opcodes =
        parse(variables, OPCODES.into())?.or(parse(variables, FUZZGEN_OPCODES.into())?);
    filter.kinds = parse(variables, KINDS.into())?;
    Ok(filter)
}

/// An empty variable is unset.
fn parse<T: FromStr<Err = UnknownName>>(
    variables: &[(OsString, OsString)],
    name: String,
) -> Result<Option<T>, Error> {
    let list = variables
        .iter()
        .find(|(variable, list)| *variable == *name && !list.is_empty());
    list.map(|(_, list)| list.to_string_lossy().parse())
        .transpose()
        .map_err(|cause| Error::Filter { name, cause })
}

/// The variables that give the same filter.
pub(crate) fn variables(filter: &Filter) -> impl Iterator<Item = (String, String)> {
    let lists = [
        (OPCODES, filter.opcodes.map(|it| it.to_string())),
        (KINDS, filter.kinds.map(|it| it.to_string())),
    ];
    lists
        .into_iter()
        .filter_map(|(name, list)| Some((name.into(), list?)))
}
