//! Under `-fork` and `-jobs`, many processes fuzz. Each leaves its own figures in a folder of their parent's, and writes
//! the sum of all to `--json` and `--reach`.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, fs, process};

use jitfuzz_oracle::Error;
use jitfuzz_oracle::private::scratch_root;

const FOLDER: &str = "JITFUZZ_TARGET_PARTS";

pub(crate) struct Parts {
    folder: PathBuf,
    /// No other process has it, though one may have had the same id.
    name: String,
}

impl Parts {
    /// `None` in a process that fuzzes alone. It must run before any thread starts.
    pub(crate) fn join(delegates: bool) -> Result<Option<Self>, Error> {
        if delegates && env::var_os(FOLDER).is_none() {
            let folder = scratch_root()?;
            // SAFETY: there is no other thread.
            unsafe { env::set_var(FOLDER, folder) };
        }
        let now = SystemTime::now().duration_since(UNIX_EPOCH);
        Ok(env::var_os(FOLDER).map(|folder| Self {
            folder: folder.into(),
            name: format!("{}-{}", now.unwrap_or_default().as_nanos(), process::id()),
        }))
    }

    /// Has `write` store this process's part of one kind, and gives the files of all, the oldest process's first.
    pub(crate) fn share(
        &self,
        kind: &str,
        write: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<Vec<PathBuf>, Error> {
        write(&self.folder.join(format!("{}.{kind}", self.name)))?;
        let entries = fs::read_dir(&self.folder).map_err(|cause| Error::Io {
            file: self.folder.clone(),
            cause,
        })?;
        let mut parts = Vec::from_iter(entries.flatten().map(|it| it.path()));
        parts.retain(|it| it.extension().is_some_and(|it| it == kind));
        parts.sort();
        Ok(parts)
    }
}
