//! A program for a VM that reads its classes from disk.

use std::cell::OnceCell;
use std::path::{self, PathBuf};

use tempfile::TempDir;

use crate::model::{Classes, Error, TestProgram};
use crate::process::{files, scratch_folder};

pub(crate) struct Staged {
    pub(crate) program: TestProgram,
    /// Holds the classes that came in memory, once a process has needed them.
    folder: OnceCell<TempDir>,
}

impl Staged {
    pub(crate) fn new(program: &TestProgram) -> Self {
        Self {
            program: program.clone(),
            folder: OnceCell::new(),
        }
    }

    /// As a launcher takes it.
    pub(crate) fn main_class(&self) -> String {
        self.program.main_class.replace('/', ".")
    }

    /// A full path.
    pub(crate) fn class_path(&self) -> Result<PathBuf, Error> {
        let folder = match (&self.program.classes, self.folder.get()) {
            (Classes::Path(path), _) => return path::absolute(path).map_err(Error::at(path)),
            (_, Some(folder)) => folder,
            (Classes::Memory(classes), None) => {
                let folder = scratch_folder()?;
                classes
                    .iter()
                    .try_for_each(|class| files::write_class(folder.path(), class))?;
                self.folder.get_or_init(|| folder)
            }
        };
        Ok(folder.path().into())
    }
}
