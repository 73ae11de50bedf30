//! Places in the checkout, and the files in them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("xtask/ is in the checkout")
}

/// Makes an empty folder under `target/`, in place of that of an earlier run.
///
/// It is inside the checkout so that a printed cargo command sees the checkout's configuration and reuses its build.
pub fn fresh(name: impl AsRef<Path>) -> Result<PathBuf> {
    let folder = checkout().join("target").join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder).with_context(|| folder.display().to_string())?;
    }
    fs::create_dir_all(&folder).with_context(|| folder.display().to_string())?;
    Ok(folder)
}

/// The files under a folder, sorted by name. A missing folder has none.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| entry.into_path())
        .collect()
}

pub fn name_starts_with(file: &Path, prefix: &str) -> bool {
    file.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(prefix.as_bytes()))
}

/// The first input under a folder that libFuzzer saved for a crash or a timeout.
pub fn artifact(folder: &Path) -> Option<PathBuf> {
    files(folder)
        .into_iter()
        .find(|file| name_starts_with(file, "crash-") || name_starts_with(file, "timeout-"))
}

/// Replaces a file in one step, making its folder if need be.
pub fn write_whole(file: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        if fs::symlink_metadata(file).is_ok_and(|it| !it.is_file()) {
            // A link or a device such as /dev/stdout must not be replaced by a plain file.
            return Ok(fs::write(file, bytes)?);
        }
        let file = std::path::absolute(file)?;
        let folder = file.parent().unwrap_or(&file);
        fs::create_dir_all(folder)?;
        let draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        fs::write(&draft, bytes)?;
        draft.persist(&file)?;
        Ok(())
    };
    write().with_context(|| file.display().to_string())
}
