//! `jitfuzz file-issues`: the explorer's findings as GitHub issues, one open issue an axis.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use jitfuzz_oracle::Error;
use jitfuzz_oracle::private::read_json;
use walkdir::WalkDir;

use crate::console::{Status, say};
use crate::lanes::axis::Axis;
use crate::lanes::exploration::Exploration;
use crate::lanes::github::{Issues, is_private, verbatim};

/// The name by which a result of `explore` is known inside a folder.
const RESULT: &str = "explore.json";

/// Report what `explore` found on GitHub, through `gh`: a comment on each axis's open issue, or a new issue
#[derive(Args)]
#[command(after_help = "Example: jitfuzz file-issues findings/explore.json --dry-run")]
pub struct FileIssues {
    /// What `explore --json` wrote, or folders to search for files named explore.json
    #[arg(value_name = "FILE|DIR", required = true)]
    results: Vec<PathBuf>,
    /// The address at which the findings can be fetched
    #[arg(long, value_name = "URL", value_parser = link)]
    link: Option<String>,
    /// Only print the titles and texts
    #[arg(long)]
    dry_run: bool,
}

/// An address that stays one between Markdown's angle brackets.
fn link(text: &str) -> Result<String, &'static str> {
    let is_web = text.starts_with("https://") || text.starts_with("http://");
    let is_whole =
        !text.contains(|it: char| it.is_whitespace() || it.is_control() || "<>".contains(it));
    if is_web && is_whole {
        Ok(text.into())
    } else {
        Err("expected an http or https address with no space, < or >")
    }
}

fn find(path: &Path) -> Result<Vec<Exploration>, Error> {
    let mut found = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name() {
        let entry = entry.map_err(|cause| Error::Usage(cause.to_string()))?;
        if entry.path().is_file()
            && (entry.depth() == 0 || entry.file_name().eq_ignore_ascii_case(RESULT))
        {
            found.push(read_json(entry.path())?);
        }
    }
    if found.is_empty() {
        return Err(Error::Unavailable(format!(
            "{}: it holds no {RESULT}",
            path.display()
        )));
    }
    Ok(found)
}

impl FileIssues {
    pub fn execute(self) -> Result<Status, Error> {
        let found = self
            .results
            .iter()
            .map(|path| find(path))
            .collect::<Result<Vec<_>, _>>()?;
        let shards: Vec<_> = found.into_iter().flatten().collect();
        let report = |&axis: &Axis| {
            Some((
                format!("Explorer findings on the {axis} axis"),
                self.body(axis, &shards)?,
            ))
        };
        let reports: Vec<_> = Axis::value_variants().iter().filter_map(report).collect();
        if reports.is_empty() {
            say("no findings, so nothing to file");
        } else if self.dry_run {
            reports
                .iter()
                .for_each(|(title, body)| say(format_args!("# {title}\n\n{body}")));
        } else {
            if shards.iter().any(Exploration::shows_hotspot_bug) && !is_private()? {
                return Err(Error::Usage(
                    "the repository is public, and a seed that HotSpot gets wrong may be a security matter; \
                     nothing was filed. File in a private repository, or read the texts with --dry-run"
                        .into(),
                ));
            }
            let issues = Issues::list()?;
            for (title, body) in reports {
                say(format_args!("{title}: {}", issues.report(&title, &body)?));
            }
        }
        Ok(Status::Clean)
    }

    /// The first failure of each signature, under the shard that met it. There is no text if the axis is clean.
    fn body(&self, axis: Axis, shards: &[Exploration]) -> Option<String> {
        let (mut seen, mut sections) = (BTreeSet::new(), String::new());
        for shard in shards {
            let failures = shard
                .axes
                .get(&axis)
                .into_iter()
                .flat_map(|result| &result.failures);
            let new = failures.filter(|(signature, _)| seen.insert(*signature));
            let text: String = new
                .map(|(signature, text)| format!("signature: {signature}\n{text}\n\n"))
                .collect();
            if !text.is_empty() {
                let text = verbatim(&format!("{text}to repeat it:\n    {}", shard.command));
                sections += &format!("In {}:\n\n{text}\n", shard.window);
            }
        }
        let link = self
            .link
            .as_ref()
            .map(|link| format!("The minimized classes and their reports: <{link}>\n\n"));
        (!sections.is_empty()).then(|| link.unwrap_or_default() + &sections)
    }
}
