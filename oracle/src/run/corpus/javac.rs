//! Compiles a corpus's sources in as few runs of javac as their class names and their errors allow.
//!
//! All are tried together first. If that fails, each source root goes alone, so that no file is linked against another
//! folder's class of the same name. Within a root, the files that javac complains of go one by one.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::model::{Ending, Error};
use crate::process::{capture, tool};

const TIME_LIMIT: Duration = Duration::from_secs(600);
/// How many lines of javac's complaints about one file are kept.
const ERROR_LINES: usize = 12;

/// A `.java` file.
#[derive(Clone, Debug)]
pub(super) struct Source {
    /// Its full path.
    pub(super) file: PathBuf,
    /// Its package, with slashes. It is empty for the unnamed one.
    pub(super) package: String,
}

impl Source {
    pub(super) fn read(file: &Path) -> Result<Self, Error> {
        if file.extension().is_none_or(|extension| extension != "java") {
            return Err(Error::damaged(
                file,
                "javac takes only names that end in .java, in lower case",
            ));
        }
        let bytes = fs::read(file).map_err(Error::at(file))?;
        let file = std::path::absolute(file).map_err(Error::at(file))?;
        Ok(Self {
            file,
            package: package_of(&String::from_utf8_lossy(&bytes)).unwrap_or_default(),
        })
    }

    /// The folder in which its siblings are looked up.
    pub(super) fn root(&self) -> &Path {
        let folder = self.file.parent().unwrap_or(&self.file);
        super::package_root(folder, &self.package).unwrap_or(folder)
    }
}

/// Reads the declaration, before which only comments can stand.
fn package_of(mut text: &str) -> Option<String> {
    loop {
        text = text.trim_start();
        match [("//", "\n"), ("/*", "*/")]
            .into_iter()
            .find_map(|(open, close)| Some((text.strip_prefix(open)?, close)))
        {
            Some((comment, close)) => text = comment.split_once(close)?.1,
            None => break,
        }
    }
    let (name, _) = text.strip_prefix("package")?.split_once(';')?;
    Some(name.split('.').map(str::trim).collect::<Vec<_>>().join("/"))
}

/// For each source's file, the folder that holds its classes, or javac's complaint.
pub(super) type Compiled = BTreeMap<PathBuf, Result<PathBuf, String>>;

pub(super) fn compile(javac: &Path, sources: &[Source], scratch: &Path) -> Result<Compiled, Error> {
    let mut compiler = Compiler {
        javac,
        scratch,
        runs: 0,
        compiled: Compiled::new(),
    };
    let mut roots = BTreeMap::<_, Vec<_>>::new();
    sources
        .iter()
        .for_each(|source| roots.entry(source.root()).or_default().push(source));
    if roots.len() > 1
        && compiler
            .run(&sources.iter().collect::<Vec<_>>(), None)?
            .is_none()
    {
        return Ok(compiler.compiled);
    }
    for (root, mut batch) in roots {
        let mut siblings = None;
        while !batch.is_empty() {
            let Some(complaint) = compiler.run(&batch, siblings)? else {
                break;
            };
            let blamed =
                |source: &&Source| complaint.contains(&format!("{}:", source.file.display()));
            let (mut alone, rest): (Vec<_>, Vec<_>) = batch.iter().copied().partition(blamed);
            if alone.is_empty() {
                (alone, batch) = (rest, Vec::new());
            } else {
                batch = rest;
            }
            for source in alone {
                compiler.run(&[source], Some(root))?;
            }
            siblings = Some(root);
        }
    }
    Ok(compiler.compiled)
}

struct Compiler<'a> {
    javac: &'a Path,
    scratch: &'a Path,
    runs: usize,
    compiled: Compiled,
}

impl Compiler<'_> {
    /// Compiles into a new folder and records the result for each source. It gives javac's complaint, if there is one.
    fn run(
        &mut self,
        sources: &[&Source],
        siblings: Option<&Path>,
    ) -> Result<Option<String>, Error> {
        self.runs += 1;
        let out = self.scratch.join(self.runs.to_string());
        fs::create_dir(&out).map_err(Error::at(&out))?;
        let mut command = tool(self.javac);
        // A run is too short to repay C2 or a concurrent collector.
        command.args([
            "-J-XX:TieredStopAtLevel=1",
            "-J-XX:+UseSerialGC",
            "-encoding",
            "UTF-8",
            "-proc:none",
            "-nowarn",
        ]);
        // Naming the root as "." keeps a colon in its path from splitting it.
        command.current_dir(siblings.unwrap_or(&out)).args([
            "-Xmaxerrs",
            "100000",
            "-sourcepath",
            ".",
            "-cp",
        ]);
        command
            .arg(&out)
            .arg("-d")
            .arg(&out)
            .args(sources.iter().map(|source| &source.file));
        let run = capture(&mut command, TIME_LIMIT)?;
        let complaint =
            (run.ending != Ending::Exit(0)).then(|| match String::from_utf8_lossy(&run.stderr) {
                said if said.trim().is_empty() => format!("javac: {}", run.ending),
                said => said.into_owned(),
            });
        let brief = complaint.as_ref().map(|text| {
            text.lines()
                .take(ERROR_LINES)
                .collect::<Vec<_>>()
                .join("\n")
        });
        for source in sources {
            self.compiled.insert(
                source.file.clone(),
                brief.clone().map_or(Ok(out.clone()), Err),
            );
        }
        Ok(complaint)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_package_is_read_past_comments_only() {
        assert_eq!(
            package_of("/* package x; */\r\n// package y;\r\npackage a.b ;class C{}").as_deref(),
            Some("a/b")
        );
        assert_eq!(
            package_of("class C { String s = \"\"\"\npackage a;\"\"\"; }"),
            None
        );
    }
}
