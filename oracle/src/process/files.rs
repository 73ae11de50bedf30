//! Files that the oracle keeps. Each is written whole or not at all, and each JSON file carries `schema_version`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use jitfuzz_classfile::ClassFile;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::model::Error;

const SCHEMA_VERSION: u32 = 1;
/// What the name of a file or folder starts with until it is whole.
const DRAFT: &str = ".draft";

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

/// Replaces a file in one step, making its folder if need be. A link stays, and what it leads to is replaced.
pub fn write_whole(file: &Path, bytes: &[u8]) -> Result<(), Error> {
    let write = || {
        let Some(file) = replaceable(file)? else {
            return fs::write(file, bytes);
        };
        let folder = file.parent().unwrap_or(&file);
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::Builder::new()
            .prefix(DRAFT)
            .make_in(folder, |path| fs::File::create_new(path))?;
        draft.write_all(bytes)?;
        if let Ok(old) = fs::metadata(&file) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft
            .persist(&file)
            .map(drop)
            .map_err(|failure| failure.error)
    };
    write().map_err(Error::at(file))
}

/// The full path that a file's links lead to. It is `None` for a pipe or a device, such as `/dev/stdout`,
/// which must be written in place.
fn replaceable(file: &Path) -> io::Result<Option<PathBuf>> {
    const MAX_LINKS: usize = 40;
    let mut file = std::path::absolute(file)?;
    for _ in 0..MAX_LINKS {
        let is_open_stream = file.starts_with("/proc") || file.starts_with("/dev/fd");
        match fs::symlink_metadata(&file) {
            _ if is_open_stream => break,
            Ok(found) if found.is_symlink() => file = file.with_file_name(fs::read_link(&file)?),
            Ok(found) if !found.is_file() => break,
            _ => return Ok(Some(file)),
        }
    }
    Ok(None)
}

/// Whether it is something half written, which a command that was killed has left behind.
pub(crate) fn is_draft(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(DRAFT.as_bytes()))
}

/// Refuses a folder in which no finding could be written. It need not exist, and is not made.
pub fn check_writable(folder: &Path) -> Result<(), Error> {
    /// More than most findings take.
    const ROOM: usize = 256 << 10;
    let write = || {
        let whole = std::path::absolute(folder)?;
        let existing = whole.ancestors().find(|it| it.exists()).unwrap_or(&whole);
        tempfile::tempfile_in(existing)?.write_all(&vec![0; ROOM])
    };
    write().map_err(Error::at(folder))
}

/// Refuses a folder for findings that lies in a folder of tests, or would once it is made.
pub fn check_outside(out: &Path, tests: &Path) -> Result<(), Error> {
    let whole = std::path::absolute(out).map_err(Error::at(out))?;
    let existing = whole.ancestors().find_map(|it| it.canonicalize().ok());
    let real_tests = tests.canonicalize().map_err(Error::at(tests))?;
    if existing.is_some_and(|it| it.starts_with(real_tests)) {
        return Err(Error::Usage(format!(
            "{} is inside {}, and nothing is written among the tests; choose another folder",
            out.display(),
            tests.display()
        )));
    }
    Ok(())
}

/// Makes a folder if need be, and waits until no other process holds it. It is held until the result is dropped.
pub(crate) fn lock(folder: &Path) -> Result<fs::File, Error> {
    let lock = || {
        fs::create_dir_all(folder)?;
        let handle = fs::File::open(folder)?;
        #[cfg(unix)]
        rustix::fs::flock(&handle, rustix::fs::FlockOperation::LockExclusive)?;
        Ok(handle)
    };
    lock().map_err(Error::at(folder))
}

/// The file beside this one that has another extension, in any usual letter case.
pub(crate) fn beside(file: &Path, extension: &str) -> Option<PathBuf> {
    let upper = extension.to_uppercase();
    let title = format!("{}{}", &upper[..1], &extension[1..]);
    let spellings = [extension, &upper, &title].map(|it| file.with_extension(it));
    spellings.into_iter().find(|it| it.is_file())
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

/// A folder for what is half written, inside another. It is removed when it is dropped.
pub(crate) fn draft_folder(parent: &Path) -> Result<tempfile::TempDir, Error> {
    let draft = fs::create_dir_all(parent)
        .and_then(|()| tempfile::Builder::new().prefix(DRAFT).tempdir_in(parent));
    draft.map_err(Error::at(parent))
}

/// Makes a new folder in one step, from a draft that `fill` writes.
pub(crate) fn write_folder(
    folder: &Path,
    fill: impl FnOnce(&Path) -> Result<(), Error>,
) -> Result<(), Error> {
    let parent = folder.parent().unwrap_or(folder);
    let draft = draft_folder(parent)?;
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
