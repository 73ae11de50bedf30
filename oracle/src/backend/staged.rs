//! A program for a VM that reads its classes from disk.

use std::cell::OnceCell;
use std::ffi::OsString;

use tempfile::TempDir;

use crate::model::{Classes, Error, TestProgram};
use crate::process::{files, path_list, scratch_folder};

pub(super) struct Staged {
    pub(super) program: TestProgram,
    /// The class path, and the folder that holds the classes which came in memory. Neither is made until
    /// a process needs them.
    written: OnceCell<(OsString, TempDir)>,
}

impl Staged {
    pub(super) fn new(program: &TestProgram) -> Self {
        Self {
            program: program.clone(),
            written: OnceCell::new(),
        }
    }

    /// As a launcher takes it.
    pub(super) fn main_class(&self) -> String {
        self.program.main_class.replace('/', ".")
    }

    /// As `-cp` takes it, with full paths.
    pub(super) fn class_path(&self) -> Result<&OsString, Error> {
        if let Some((class_path, _)) = self.written.get() {
            return Ok(class_path);
        }
        let folder = scratch_folder()?;
        let own = match &self.program.classes {
            Classes::Path(path) => path,
            Classes::Memory(classes) => {
                for class in classes {
                    files::write_class(folder.path(), class)?;
                }
                folder.path()
            }
        };
        let libraries = self.program.invocation.libraries.iter().map(AsRef::as_ref);
        let entries: Vec<_> = [own].into_iter().chain(libraries).collect();
        let class_path = path_list(&entries, folder.path())?;
        Ok(&self.written.get_or_init(|| (class_path, folder)).0)
    }
}
