//! Lists the files under a folder, without reading any.

use std::path::{Path, PathBuf};

use jitfuzz_classfile::class_path::is_mac_metadata;
use walkdir::{DirEntry, WalkDir};

use super::FileKind;
use crate::model::Error;
use crate::process::files;

/// Whether a walk should leave it out: what a killed command has half written, or what macOS adds to an archive.
pub(crate) fn is_litter(entry: &DirEntry) -> bool {
    entry.depth() > 0
        && (files::is_draft(entry.path()) || is_mac_metadata(entry.file_name().as_ref()))
}

/// The files under a folder in the order of their names, or a single file.
pub(super) struct Walk {
    pub(super) is_folder: bool,
    /// The folder that names start from.
    base: PathBuf,
    pub(super) programs: Vec<(PathBuf, FileKind)>,
    pub(super) others: Vec<PathBuf>,
    /// The name of each entry that could not be looked at, and why.
    pub(super) unreadable: Vec<(String, String)>,
}

impl Walk {
    pub(super) fn of(path: &Path) -> Result<Self, Error> {
        let is_folder = path.metadata().map_err(Error::at(path))?.is_dir();
        let mut walk = Self {
            is_folder,
            base: path.parent().filter(|_| !is_folder).unwrap_or(path).into(),
            programs: Vec::new(),
            others: Vec::new(),
            unreadable: Vec::new(),
        };
        let entries = WalkDir::new(path).follow_links(true).sort_by_file_name();
        for entry in entries.into_iter().filter_entry(|entry| !is_litter(entry)) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => {
                    match FileKind::of(entry.path()).filter(|_| entry.file_type().is_file()) {
                        Some(kind) => walk.programs.push((entry.into_path(), kind)),
                        None => walk.others.push(entry.into_path()),
                    }
                }
                Err(error) => {
                    let name = walk.name_of(error.path().unwrap_or(path));
                    let cause = error
                        .io_error()
                        .map_or(error.to_string(), ToString::to_string);
                    walk.unreadable.push((name, cause));
                }
            }
        }
        Ok(walk)
    }

    /// A file's path within the folder.
    pub(super) fn name_of(&self, file: &Path) -> String {
        let relative = file.strip_prefix(&self.base).unwrap_or(file);
        relative.to_string_lossy().into_owned()
    }
}
