//! The files beside a failing program that a JVM's team wants: what a crash left, a jtreg test and a draft of the report.

use std::path::Path;

use super::layout::{CRASH_REPORT, DRAFT, JTREG, REPLAY_DATA};
use crate::compare::Failure;
use crate::model::Error;
use crate::process::files;
use crate::reduce::Filing;

/// jtreg runs only tests that lie under a file of this name.
const SUITE_MARK: &str = "TEST.ROOT";

pub(crate) fn write_crash(folder: &Path, failure: &Failure) -> Result<(), Error> {
    let replay_data = failure
        .actual
        .as_ref()
        .and_then(|run| run.replay_data.as_deref());
    for (name, text) in [
        (CRASH_REPORT, failure.crash_report()),
        (REPLAY_DATA, replay_data),
    ] {
        if let Some(text) = text {
            files::write_whole(&folder.join(name), text.as_bytes())?;
        }
    }
    Ok(())
}

impl Filing {
    pub(crate) fn write(&self, folder: &Path) -> Result<(), Error> {
        files::write_whole(&folder.join(DRAFT), self.draft.as_bytes())?;
        let Ok(test) = &self.test else { return Ok(()) };
        let folder = folder.join(JTREG);
        files::write_whole(&folder.join(&test.file_name), test.text.as_bytes())?;
        files::write_whole(&folder.join(SUITE_MARK), b"")
    }

    /// Lines for a person, once it has been written into this folder.
    pub(crate) fn describe(&self, folder: &Path) -> String {
        let test = match &self.test {
            Ok(test) => format!(
                "as a jtreg test:\n    {}",
                folder.join(JTREG).join(&test.file_name).display()
            ),
            Err(reason) => format!("no jtreg test, since {reason}"),
        };
        format!(
            "{test}\n{}a draft of the report:\n    {}",
            self.releases(),
            folder.join(DRAFT).display()
        )
    }
}
