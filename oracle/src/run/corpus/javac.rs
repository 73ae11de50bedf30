//! Compiles a corpus's sources, on one javac that stays up.
//!
//! Plain sources go in as few runs as their class names and their errors allow. All are tried together
//! first. If that fails, each source root goes alone, so that no file is linked against another folder's
//! class of the same name. Within a root, the files that javac complains of go one by one.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::source::Source;
use crate::backend::Settings;
use crate::model::{ENABLE_PREVIEW, Error};
use crate::process::{Jdk, Server, files, release_of, tool};
use crate::reduce::{JavacSetup, preview_flags};

const CLASS: &[u8] = include_bytes!("../../../runner/jitfuzz/Javac.class");
const TIME_LIMIT: Duration = Duration::from_secs(600);
/// How many lines of javac's complaints about one file are kept.
const ERROR_LINES: usize = 12;

/// The folder that holds the classes, or javac's complaint.
pub(super) type Compiled = Result<PathBuf, String>;

pub(super) struct Javac {
    jdk: Jdk,
    server: Server,
    /// What the user gave for every source.
    users: JavacSetup,
    scratch: PathBuf,
    runs: usize,
}

impl Javac {
    pub(super) fn start(jdk: Jdk, settings: &Settings, scratch: &Path) -> Result<Self, Error> {
        jdk.javac()?;
        let mut flags = settings.all_javac_flags();
        let names_release = |flag: &String| {
            ["-source", "--source", "--release"]
                .iter()
                .any(|it| flag.starts_with(it))
        };
        if flags.iter().any(|flag| flag == ENABLE_PREVIEW) && !flags.iter().any(names_release) {
            flags.retain(|flag| flag != ENABLE_PREVIEW);
            flags.extend(preview_flags(jdk.release()?));
        }
        let users = JavacSetup {
            // A folder of the class path may hold sources, as a test library does.
            source_path: settings
                .class_path
                .iter()
                .filter(|it| it.is_dir())
                .cloned()
                .collect(),
            class_path: settings.class_path.clone(),
            flags,
        };
        let own = scratch.join("javac");
        files::write_whole(&own.join("jitfuzz/Javac.class"), CLASS)?;
        let mut java = tool(jdk.java());
        java.args(users.jvm_flags())
            .arg("-cp")
            .arg(&own)
            .arg("jitfuzz.Javac");
        let server = Server::start(java, &settings.stop())?;
        Ok(Self {
            jdk,
            server,
            users,
            scratch: scratch.into(),
            runs: 0,
        })
    }

    /// The release of Java that it compiles for.
    pub(super) fn release(&self) -> Result<u16, Error> {
        Ok(release_of(&self.jdk.version()?).unwrap_or_default())
    }

    /// The user's setup, after these source folders and flags.
    pub(super) fn setup(&self, source_path: &[PathBuf], flags: &[String]) -> JavacSetup {
        JavacSetup {
            source_path: [source_path, &self.users.source_path].concat(),
            class_path: self.users.class_path.clone(),
            flags: [flags, &self.users.flags].concat(),
        }
    }

    /// Compiles plain sources, and gives the result of each by its file.
    pub(super) fn compile_all(
        &mut self,
        sources: &[&Source],
    ) -> Result<BTreeMap<PathBuf, Compiled>, Error> {
        let mut results = BTreeMap::new();
        let mut compile = |sources: &[&Source], siblings: Option<&Path>| {
            let files: Vec<_> = sources.iter().map(|source| source.file.clone()).collect();
            let flags = sources.iter().find_map(|source| source.javac_flags());
            let setup = self.setup(
                &Vec::from_iter(siblings.map(PathBuf::from)),
                flags.as_slice(),
            );
            let compiled = self.compile(&files, &setup)?;
            results.extend(files.into_iter().map(|file| (file, compiled.clone())));
            Ok::<_, Error>(compiled.err())
        };
        let mut roots = BTreeMap::<_, Vec<_>>::new();
        for &source in sources {
            roots.entry(source.root()).or_default().push(source);
        }
        if roots.len() > 1 && compile(sources, None)?.is_none() {
            return Ok(results);
        }
        for (root, mut batch) in roots {
            let mut siblings = None;
            while !batch.is_empty()
                && let Some(complaint) = compile(&batch, siblings)?
            {
                let is_blamed =
                    |source: &&Source| complaint.contains(&format!("{}:", source.file.display()));
                let (mut alone, mut rest): (Vec<_>, Vec<_>) =
                    batch.into_iter().partition(is_blamed);
                if alone.is_empty() {
                    alone = std::mem::take(&mut rest);
                }
                for source in alone {
                    compile(&[source], Some(root))?;
                }
                batch = rest;
                siblings = Some(root);
            }
        }
        Ok(results)
    }

    /// Compiles files into a new folder.
    pub(super) fn compile(
        &mut self,
        sources: &[PathBuf],
        setup: &JavacSetup,
    ) -> Result<Compiled, Error> {
        self.runs += 1;
        let folder = self.scratch.join(self.runs.to_string());
        let [out, links] = ["classes", "links"].map(|name| folder.join(name));
        for folder in [&out, &links] {
            fs::create_dir_all(folder).map_err(Error::at(folder))?;
        }
        let mut arguments = setup.arguments(&links)?;
        arguments.extend([
            "-Xmaxerrs".into(),
            "100000".into(),
            "-d".into(),
            out.clone().into(),
        ]);
        let mut copies = Vec::new();
        for (source, index) in sources.iter().zip(0u32..) {
            let mut given = source.clone();
            // javac takes only names that end in `.java`, in lower case.
            if source.extension().is_some_and(|it| it != "java") {
                let name = source.with_extension("java");
                given = folder
                    .join(index.to_string())
                    .join(name.file_name().unwrap_or_default());
                files::write_whole(&given, &fs::read(source).map_err(Error::at(source))?)?;
                copies.push((given.display().to_string(), source.display().to_string()));
            }
            arguments.push(given.into());
        }
        self.server.send(&Vec::from_iter(
            arguments.into_iter().map(OsString::into_encoded_bytes),
        ));
        let answer = self.server.receive(TIME_LIMIT)?.map_err(|last| {
            Error::Unavailable(format!(
                "javac: {}\n{}",
                last.ending,
                String::from_utf8_lossy(&last.stderr)
            ))
        })?;
        let Some(complaint) = answer.first() else {
            return Ok(Ok(out));
        };
        let complaint = String::from_utf8_lossy(complaint).into_owned();
        Ok(Err(copies
            .iter()
            .fold(complaint, |text, (copy, source)| {
                text.replace(copy, source)
            })))
    }
}

/// The error of a source that javac has refused.
pub(super) fn refusal(source: &Source, shown_as: &Path, complaint: &str) -> String {
    if !source.is_plain_utf8 {
        let cause = "its encoding must be UTF-8, without a byte order mark";
        return format!("{} does not compile: {cause}", shown_as.display());
    }
    let lines: Vec<_> = complaint.lines().take(ERROR_LINES).collect();
    format!(
        "{} does not compile:\n{}",
        shown_as.display(),
        lines.join("\n")
    )
}
