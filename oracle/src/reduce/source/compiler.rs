//! A javac that stays up. A reduction compiles hundreds of versions, and starting one costs as much as thirty of them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jitfuzz_classfile::ClassFile;
use tempfile::TempDir;

use crate::model::{ENABLE_PREVIEW, Ending, Error, Testcase};
use crate::process::{Jdk, Server, Stop, capture_unless, files, path_list, scratch_folder, tool};

const TIME_LIMIT: Duration = Duration::from_secs(600);

/// Where javac looks for what a source uses, and its other flags.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct JavacSetup {
    pub(crate) source_path: Vec<PathBuf>,
    pub(crate) class_path: Vec<PathBuf>,
    pub(crate) flags: Vec<String>,
}

/// What makes the javac of a release take its preview features.
pub(crate) fn preview_flags(release: u16) -> [String; 3] {
    [ENABLE_PREVIEW.into(), "-source".into(), release.to_string()]
}

impl JavacSetup {
    /// For the Java form of a generated program.
    pub(crate) fn for_classes(testcase: &Testcase) -> Self {
        let mut flags = testcase.implied_flags();
        flags.extend(testcase.preview().into_iter().flat_map(preview_flags));
        Self {
            flags,
            ..Self::default()
        }
    }

    /// As javac's arguments. `empty` is a folder without classes or sources, which may get links.
    pub(crate) fn arguments(&self, empty: &Path) -> Result<Vec<OsString>, Error> {
        // Without either path, javac would look in the current folder.
        let list = |paths: &[PathBuf]| path_list(&[paths, &[empty.into()]].concat(), empty);
        let mut arguments: Vec<OsString> = ["-encoding", "UTF-8", "-proc:none", "-nowarn"]
            .map(Into::into)
            .into();
        arguments.extend([
            "-sourcepath".into(),
            list(&self.source_path)?,
            "-cp".into(),
            list(&self.class_path)?,
        ]);
        arguments.extend(
            self.flags
                .iter()
                .filter(|flag| !flag.starts_with("-J"))
                .map(Into::into),
        );
        Ok(arguments)
    }

    /// The flags of the JVM that runs javac. A run is too short to repay C2 or a concurrent collector.
    pub(crate) fn jvm_flags(&self) -> impl Iterator<Item = &str> {
        let users = self.flags.iter().filter_map(|flag| flag.strip_prefix("-J"));
        [
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
        ]
        .into_iter()
        .chain(users)
    }
}

pub(crate) struct SourceCompiler {
    server: Server,
    /// Holds its classes.
    _folder: TempDir,
}

impl SourceCompiler {
    /// For versions of `file`.
    pub(crate) fn start(
        jdk: &Jdk,
        file: &Path,
        setup: &JavacSetup,
        stop: &Stop,
    ) -> Result<Self, Error> {
        let folder = scratch_folder()?;
        files::write_whole(
            &folder.path().join("SourceCompiler.java"),
            include_bytes!("SourceCompiler.java"),
        )?;
        let built = capture_unless(
            tool(&jdk.javac()?)
                .current_dir(&folder)
                .arg("SourceCompiler.java"),
            TIME_LIMIT,
            stop,
        )?;
        if built.ending != Ending::Exit(0) {
            return Err(Error::Unavailable(format!(
                "javac failed: {}",
                String::from_utf8_lossy(&built.stderr)
            )));
        }
        let mut java = tool(jdk.java());
        let links = folder.path().join("links");
        std::fs::create_dir(&links).map_err(Error::at(&links))?;
        java.args(setup.jvm_flags())
            .arg("-cp")
            .arg(folder.path())
            .arg("SourceCompiler");
        // javac knows a source by its extension, in lower case.
        java.arg(file.with_extension("java"))
            .args(setup.arguments(&links)?);
        Ok(Self {
            server: Server::start(java, stop)?,
            _folder: folder,
        })
    }

    /// The classes of this text and of the siblings that it uses. There are none if it does not compile.
    pub(crate) fn compile(&mut self, text: &str) -> Result<Vec<ClassFile>, Error> {
        self.server.send(&[text.into()]);
        let answer = self
            .server
            .receive(TIME_LIMIT)?
            .map_err(|last| Error::Unavailable(format!("javac: {}", last.ending)))?;
        let parse = |bytes: &Vec<u8>| {
            ClassFile::parse(bytes).map_err(|cause| {
                Error::Unavailable(format!("a class that javac wrote cannot be read: {cause}"))
            })
        };
        answer.iter().map(parse).collect()
    }
}
