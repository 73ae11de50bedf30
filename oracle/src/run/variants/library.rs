//! The classes of the library that a test runs with. A stack map names the common superclass of two types, and a
//! JVM's verifier accepts only the right one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use jitfuzz_classfile::ClassFile;
use tempfile::TempDir;

use super::lock;
use crate::backend::library_class;
use crate::model::{Error, VECTOR_MODULE};
use crate::process::{Jdk, Server, Stop, files, scratch_folder, tool};

const CLASS: &[u8] = include_bytes!("../../../runner/jitfuzz/Library.class");
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// A JDK's classes, or else the embedded VM's.
pub(super) struct LibraryClasses(Option<Mutex<OfJdk>>);

struct OfJdk {
    server: Server,
    known: HashMap<String, Option<Arc<ClassFile>>>,
    /// Why a class could not be had.
    fault: Option<String>,
    _folder: TempDir,
}

impl LibraryClasses {
    pub(super) fn of(jdk: Option<&Jdk>, has_vectors: bool, stop: &Stop) -> Result<Self, Error> {
        let Some(jdk) = jdk else {
            return Ok(Self(None));
        };
        let folder = scratch_folder()?;
        files::write_whole(&folder.path().join("jitfuzz/Library.class"), CLASS)?;
        let mut java = tool(jdk.java());
        java.current_dir(&folder)
            .args(has_vectors.then_some(VECTOR_MODULE))
            .args(["-Xint", "-cp", ".", "jitfuzz.Library"]);
        Ok(Self(Some(Mutex::new(OfJdk {
            server: Server::start(java, stop)?,
            known: HashMap::new(),
            fault: None,
            _folder: folder,
        }))))
    }

    pub(super) fn find(&self, name: &str) -> Option<Arc<ClassFile>> {
        let Some(jdk) = &self.0 else {
            return library_class(name);
        };
        let mut jdk = lock(jdk);
        if !jdk.known.contains_key(name) && jdk.fault.is_none() {
            jdk.server.send(&[name.into()]);
            match jdk.server.receive(TIME_LIMIT) {
                Ok(Ok(parts)) => match parts.first().map(|it| ClassFile::parse(it)).transpose() {
                    Ok(class) => _ = jdk.known.insert(name.into(), class.map(Arc::new)),
                    Err(cause) => jdk.fault = Some(format!("{name}: {cause}")),
                },
                Ok(Err(last)) => jdk.fault = Some(last.ending.to_string()),
                Err(error) => jdk.fault = Some(error.to_string()),
            }
        }
        jdk.known.get(name)?.clone()
    }

    /// Fails if a class has passed for missing because the JDK did not answer, or its file could not be read.
    pub(super) fn check(&self) -> Result<(), Error> {
        match self.0.as_ref().and_then(|it| lock(it).fault.clone()) {
            Some(fault) => Err(Error::Unavailable(format!(
                "the JDK's classes cannot be read: {fault}"
            ))),
            None => Ok(()),
        }
    }
}
