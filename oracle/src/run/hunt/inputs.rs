//! A folder of inputs, each in a file that is named after its content. Two such folders merge by copying, and libFuzzer
//! reads and writes the same form.

use std::fs::{self, DirEntry};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha1_smol::Sha1;

use crate::model::Error;
use crate::process::files;

/// A draft that is older than this was left by a hunt that was killed.
const STALE: Duration = Duration::from_secs(3600);

pub(super) struct Inputs(pub(super) PathBuf);

/// Another hunt on the same folder may have removed a file first.
pub(super) fn unless_gone<T>(file: &Path, outcome: io::Result<T>) -> Result<Option<T>, Error> {
    match outcome {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some).map_err(Error::at(file)),
    }
}

/// What a folder holds, the oldest first. A missing folder is empty. It removes stale drafts on the way.
pub(super) fn entries(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let listing = unless_gone(folder, fs::read_dir(folder))?
        .into_iter()
        .flatten();
    let dated = |it: DirEntry| Some((it.metadata().ok()?.modified().ok()?, it.path()));
    let mut all = Vec::from_iter(listing.flatten().filter_map(dated));
    for (time, draft) in all.extract_if(.., |it| files::is_draft(&it.1)) {
        if time.elapsed().is_ok_and(|age| age > STALE) {
            _ = fs::remove_file(&draft).or_else(|_| fs::remove_dir_all(&draft));
        }
    }
    all.sort();
    Ok(all.into_iter().map(|it| it.1).collect())
}

impl Inputs {
    fn file_of(&self, input: &[u8]) -> PathBuf {
        self.0.join(Sha1::from(input).digest().to_string())
    }

    pub(super) fn files(&self) -> Result<Vec<PathBuf>, Error> {
        let mut all = entries(&self.0)?;
        all.retain(|it| it.is_file());
        Ok(all)
    }

    /// It gives the file.
    pub(super) fn add(&self, input: &[u8]) -> Result<PathBuf, Error> {
        let file = self.file_of(input);
        files::write_whole(&file, input).map(|()| file)
    }

    pub(super) fn remove(file: &Path) -> Result<(), Error> {
        unless_gone(file, fs::remove_file(file)).map(drop)
    }

    /// Removes the oldest files, until only so many are left. It gives those.
    pub(super) fn keep_newest(&self, count: usize) -> Result<Vec<PathBuf>, Error> {
        let mut all = self.files()?;
        let surplus = all.len().saturating_sub(count);
        all.drain(..surplus).try_for_each(|it| Self::remove(&it))?;
        Ok(all)
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn the_oldest_inputs_and_stale_drafts_go() {
        let folder = tempfile::tempdir().unwrap();
        let inputs = Inputs(folder.path().into());
        let age = |file: PathBuf, hours: u64| {
            let time = SystemTime::now() - Duration::from_secs(3600 * hours);
            let opened = fs::OpenOptions::new().append(true).create(true).open(&file);
            opened.unwrap().set_modified(time).unwrap();
            file
        };
        let files = [3, 1, 2].map(|hours| age(inputs.add(&[hours as u8]).unwrap(), hours));
        let drafts = [0, 2].map(|hours| age(folder.path().join(format!(".draft{hours}")), hours));
        assert_eq!(inputs.keep_newest(2).unwrap(), [&*files[2], &files[1]]);
        assert_eq!(files.map(|it| it.exists()), [false, true, true]);
        assert_eq!(drafts.map(|it| it.exists()), [true, false]);
    }
}
