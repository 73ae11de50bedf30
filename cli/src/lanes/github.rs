//! What the explorer says on GitHub: notices, the job summary and issues. No text passes through a shell.

use std::env;
use std::fs::OpenOptions;
use std::io::{self, Seek, Write};
use std::process::{Command, Stdio};

use jitfuzz_oracle::Error;
use serde::Deserialize;

use crate::console::{say, warn};

const LABEL: &str = "jit-explore";
/// GitHub refuses a body of over 65,536 characters.
const MAX_BODY: usize = 60_000;

/// Markdown that shows the text as it is. Unlike a fence, an indent cannot be closed from inside.
pub fn verbatim(text: &str) -> String {
    text.split(['\n', '\r'])
        .map(|line| format!("    {line}\n"))
        .collect()
}

/// Prints a notice. In a job of GitHub Actions it also becomes an annotation and a part of the job summary.
pub fn announce(title: &'static str, text: &str) {
    say(text);
    if env::var_os("GITHUB_ACTIONS").is_some_and(|it| it == "true") {
        say(format_args!(
            "::notice title={title}::{}",
            text.replace('%', "%25")
                .replace('\r', "%0D")
                .replace('\n', "%0A")
        ));
    }
    if let Some(file) = env::var_os("GITHUB_STEP_SUMMARY").filter(|file| !file.is_empty()) {
        let opened = OpenOptions::new().create(true).append(true).open(&file);
        if let Err(cause) =
            opened.and_then(|mut summary| write!(summary, "### {title}\n\n{}\n", verbatim(text)))
        {
            warn(format_args!(
                "{}: the job summary was not written: {cause}",
                file.display()
            ));
        }
    }
}

/// Runs `gh` with this text on its standard input, and gives what it printed.
fn gh(arguments: &[&str], input: &str) -> Result<String, Error> {
    let run = || -> io::Result<_> {
        let mut stdin = tempfile::tempfile()?;
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        Command::new("gh")
            .args(arguments)
            .stdin(stdin)
            .stderr(Stdio::inherit())
            .output()
    };
    let output = run().map_err(|cause| {
        Error::Unavailable(format!("`gh`, GitHub's command, did not start: {cause}"))
    })?;
    if !output.status.success() {
        return Err(Error::Unavailable(format!(
            "`gh {}` failed with {}",
            arguments[..2].join(" "),
            output.status
        )));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().into())
}

/// Whether outsiders cannot read the repository that `gh` chooses.
pub fn is_private() -> Result<bool, Error> {
    Ok(gh(
        &["repo", "view", "--json", "isPrivate", "--jq", ".isPrivate"],
        "",
    )? == "true")
}

/// The explorer's open issues in the repository that `gh` chooses.
pub struct Issues(Vec<Issue>);

#[derive(Deserialize)]
struct Issue {
    number: u64,
    title: String,
}

impl Issues {
    pub fn list() -> Result<Self, Error> {
        let open = [
            "issue",
            "list",
            "--label",
            LABEL,
            "--state",
            "open",
            "--limit",
            "1000",
            "--json",
            "number,title",
        ];
        let issues = serde_json::from_str(&gh(&open, "")?);
        issues.map(Self).map_err(|cause| {
            Error::Unavailable(format!("`gh issue list` printed no list: {cause}"))
        })
    }

    /// Comments on the open issue of this title, or opens one. It gives the address that `gh` printed.
    pub fn report(&self, title: &str, body: &str) -> Result<String, Error> {
        let body = match body.char_indices().nth(MAX_BODY) {
            Some((end, _)) => format!("{}\n\nThe rest is in the run's artifacts.\n", &body[..end]),
            None => body.into(),
        };
        if let Some(issue) = self.0.iter().find(|issue| issue.title == title) {
            return gh(
                &[
                    "issue",
                    "comment",
                    &issue.number.to_string(),
                    "--body-file",
                    "-",
                ],
                &body,
            );
        }
        gh(
            &[
                "label",
                "create",
                LABEL,
                "--force",
                "--color",
                "d93f0b",
                "--description",
                "Found by jitfuzz explore",
            ],
            "",
        )?;
        gh(
            &[
                "issue",
                "create",
                "--title",
                title,
                "--label",
                LABEL,
                "--body-file",
                "-",
            ],
            &body,
        )
    }
}
