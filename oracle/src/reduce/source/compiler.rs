//! A javac that stays up. A reduction compiles hundreds of versions, and starting one costs as much as thirty of them.

use std::path::Path;
use std::time::Duration;

use jitfuzz_classfile::ClassFile;
use tempfile::TempDir;

use crate::model::{Ending, Error};
use crate::process::{Jdk, Server, capture, files, scratch_folder, tool};

const TIME_LIMIT: Duration = Duration::from_secs(600);

pub(crate) struct SourceCompiler {
    server: Server,
    /// Holds its classes.
    _folder: TempDir,
}

impl SourceCompiler {
    /// For versions of `file`, whose siblings are under the full path `root`.
    pub(crate) fn start(jdk: &Jdk, file: &Path, root: &Path) -> Result<Self, Error> {
        let folder = scratch_folder()?;
        files::write_whole(
            &folder.path().join("SourceCompiler.java"),
            include_bytes!("SourceCompiler.java"),
        )?;
        let built = capture(
            tool(&jdk.javac()?)
                .current_dir(&folder)
                .arg("SourceCompiler.java"),
            TIME_LIMIT,
        )?;
        if built.ending != Ending::Exit(0) {
            return Err(Error::Unavailable(format!(
                "javac failed: {}",
                String::from_utf8_lossy(&built.stderr)
            )));
        }
        let mut java = tool(jdk.java());
        java.current_dir(&folder).args([
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
        ]);
        java.args(["-cp", ".", "SourceCompiler"])
            .arg(std::path::absolute(file).map_err(Error::at(file))?)
            .arg(root);
        Ok(Self {
            server: Server::start(java)?,
            _folder: folder,
        })
    }

    /// The classes of this text and of the siblings that it uses. There are none if it does not compile.
    pub(crate) fn compile(&mut self, text: &str) -> Result<Vec<ClassFile>, Error> {
        self.server.send(&[text.into()]);
        let answer = self
            .server
            .receive(TIME_LIMIT)
            .map_err(|last| Error::Unavailable(format!("javac: {}", last.ending)))?;
        Ok(answer
            .iter()
            .map(|bytes| ClassFile::parse(bytes))
            .collect::<Result<_, _>>()
            .unwrap_or_default())
    }
}
