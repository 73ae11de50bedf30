//! Files that the oracle keeps. Each is written whole or not at all, and each JSON file carries `schema_version`.

use std::fs;
use std::io::Write;
use std::path::Path;

use jitfuzz_classfile::ClassFile;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::Error;

const SCHEMA_VERSION: u32 = 1;

pub(crate) fn to_json(body: &impl Serialize) -> String {
    #[derive(Serialize)]
    struct Versioned<T> {
        schema_version: u32,
        #[serde(flatten)]
        body: T,
    }
    serde_json::to_string_pretty(&Versioned { schema_version: SCHEMA_VERSION, body }).expect("plain data") + "\n"
}

pub(crate) fn read<T: DeserializeOwned>(file: &Path) -> Result<T, Error> {
    let text = String::from_utf8(fs::read(file).map_err(Error::at(file))?);
    let text = text.map_err(|_| Error::damaged(file, "not UTF-8 text"))?;
    let parsed = serde_json::from_str::<Map<_, _>>(text.trim_start_matches('\u{feff}'));
    let mut fields = parsed.map_err(|cause| Error::damaged(file, format!("not a JSON object: {cause}")))?;
    match fields.remove("schema_version") {
        Some(version) if version == SCHEMA_VERSION => {
            serde_json::from_value(Value::Object(fields)).map_err(|cause| Error::damaged(file, cause))
        }
        Some(version) => {
            Err(Error::damaged(file, format!("schema_version is {version}, and only {SCHEMA_VERSION} is known")))
        }
        None => Err(Error::damaged(file, "missing field `schema_version`")),
    }
}

pub(crate) fn write(file: &Path, body: &impl Serialize) -> Result<(), Error> {
    write_whole(file, to_json(body).as_bytes())
}

/// Replaces a file in one step, making its folder if need be.
pub(crate) fn write_whole(file: &Path, bytes: &[u8]) -> Result<(), Error> {
    let write = || {
        if fs::symlink_metadata(file).is_ok_and(|it| !it.is_file()) {
            // A link, a pipe or a device such as /dev/stdout must not be replaced by a plain file.
            return fs::write(file, bytes);
        }
        let file = std::path::absolute(file)?;
        let folder = file.parent().unwrap_or(&file);
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        draft.write_all(bytes)?;
        draft.persist(&file).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(Error::at(file))
}

/// Writes a class of the unnamed package into a folder.
pub(crate) fn write_class(folder: &Path, class: &ClassFile) -> Result<(), Error> {
    let file = folder.join(format!("{}.class", class.name));
    write_whole(&file, &class.to_bytes().map_err(|cause| Error::damaged(&file, cause))?)
}
