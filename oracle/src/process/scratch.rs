//! Temporary folders. All of a process's lie under one root, which does not outlive it.
//!
//! A fuzz target ends by `_exit` or `abort`, and any process may be killed, so no destructor can be relied on. A shell
//! waits for the end of a pipe from us instead, and then removes the root.

use std::io;
use std::path::{self, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use tempfile::TempDir;

use crate::model::Error;

/// A JVM that is being killed may still add a file, so the removal gets a second try.
const REMOVAL: &str = r#"read line; rm -rf -- "$0" || { sleep 1; rm -rf -- "$0"; }"#;

static ROOT: Mutex<Option<(PathBuf, Child)>> = Mutex::new(None);

fn make_root() -> io::Result<(PathBuf, Child)> {
    let folder = tempfile::Builder::new().prefix("jitfuzz-").tempdir()?;
    let root = path::absolute(&folder)?;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", REMOVAL]).arg(&root).current_dir("/");
    shell
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    // Ctrl-C must not reach it.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut shell, 0);
    let shell = shell.spawn()?;
    _ = folder.keep();
    Ok((root, shell))
}

/// The folder that holds all the others.
pub fn scratch_root() -> Result<PathBuf, Error> {
    let mut root = ROOT.lock().unwrap_or_else(PoisonError::into_inner);
    let (path, _) = match &mut *root {
        Some(made) => made,
        missing => missing.insert(make_root().map_err(Error::at("the temporary folder"))?),
    };
    Ok(path.clone())
}

/// A folder that is removed when it is dropped.
pub(crate) fn scratch_folder() -> Result<TempDir, Error> {
    let root = scratch_root()?;
    let folder = tempfile::Builder::new().prefix("s").tempdir_in(&root);
    folder.map_err(Error::at(root))
}

/// Removes the root now, and not just after the process has ended.
pub fn remove_scratch() {
    let root = ROOT.lock().unwrap_or_else(PoisonError::into_inner).take();
    if let Some((_, mut shell)) = root {
        // Waiting for a child closes its stdin first.
        _ = shell.wait();
    }
}
