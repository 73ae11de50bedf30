//! Files that the oracle keeps. Each is written whole or not at all, and each JSON file carries `schema_version`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use jitfuzz_classfile::ClassFile;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::model::Error;

const SCHEMA_VERSION: u32 = 1;

pub(crate) fn to_json(body: &impl Serialize) -> String {
    #[derive(Serialize)]
    struct Versioned<T> {
        schema_version: u32,
        #[serde(flatten)]
        body: T,
    }
    serde_json::to_string_pretty(&Versioned {
        schema_version: SCHEMA_VERSION,
        body,
    })
    .expect("plain data")
        + "\n"
}

/// Reads a JSON file that has a `schema_version` of this release.
pub fn read<T: DeserializeOwned>(file: &Path) -> Result<T, Error> {
    parse(file, &read_text(file)?)
}

pub(crate) fn read_text(file: &Path) -> Result<String, Error> {
    String::from_utf8(fs::read(file).map_err(Error::at(file))?)
        .map_err(|_| Error::damaged(file, "not UTF-8 text"))
}

pub(crate) fn parse<T: DeserializeOwned>(file: &Path, text: &str) -> Result<T, Error> {
    let parsed = serde_json::from_str::<Map<_, _>>(text.trim_start_matches('\u{feff}'));
    let mut fields =
        parsed.map_err(|cause| Error::damaged(file, format!("not a JSON object: {cause}")))?;
    match fields.remove("schema_version") {
        Some(version) if version == SCHEMA_VERSION => serde_json::from_value(Value::Object(fields))
            .map_err(|cause| Error::damaged(file, cause)),
        Some(version) => Err(Error::damaged(
            file,
            format!("schema_version is {version}, and only {SCHEMA_VERSION} is known"),
        )),
        None => Err(Error::damaged(file, "missing field `schema_version`")),
    }
}

/// Writes the fields of a struct as JSON, under a `schema_version`, whole or not at all.
pub fn write(file: &Path, body: &impl Serialize) -> Result<(), Error> {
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
        let mut draft =
            tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        draft.write_all(bytes)?;
        draft
            .persist(&file)
            .map(drop)
            .map_err(|failure| failure.error)
    };
    write().map_err(Error::at(file))
}

/// `parent/name`, or the first of `name-2`, `name-3` and so on, that is free or holds what is to be written already.
pub(crate) fn free_folder(parent: &Path, name: &str, holds_it: impl Fn(&Path) -> bool) -> PathBuf {
    let mut folders = (1u64..).map(|n| {
        parent.join(if n == 1 {
            name.into()
        } else {
            format!("{name}-{n}")
        })
    });
    folders
        .find(|it| !it.exists() || holds_it(it))
        .expect("the names never run out")
}

/// Makes a new folder in one step, from a draft that `fill` writes.
pub(crate) fn write_folder(
    folder: &Path,
    fill: impl FnOnce(&Path) -> Result<(), Error>,
) -> Result<(), Error> {
    let parent = folder.parent().unwrap_or(folder);
    let draft = fs::create_dir_all(parent)
        .and_then(|()| tempfile::Builder::new().prefix(".draft").tempdir_in(parent));
    let draft = draft.map_err(Error::at(parent))?;
    // The draft itself is private to this user, so the folder is made inside it.
    let inside = draft.path().join("folder");
    fill(&inside)?;
    fs::rename(&inside, folder).map_err(Error::at(folder))
}

/// Writes a class into a folder, under the folders of its package.
pub(crate) fn write_class(folder: &Path, class: &ClassFile) -> Result<(), Error> {
    let file = folder.join(format!("{}.class", class.name));
    write_whole(
        &file,
        &class
            .to_bytes()
            .map_err(|cause| Error::damaged(&file, cause))?,
    )
}

/// A scratch folder that is removed when it is dropped.
pub(crate) fn scratch_folder() -> Result<tempfile::TempDir, Error> {
    tempfile::Builder::new()
        .prefix("jitfuzz-")
        .tempdir()
        .map_err(Error::at("the temporary folder"))
}
