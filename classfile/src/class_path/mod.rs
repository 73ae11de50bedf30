//! Finds classes in folders, jars and memory.

mod jar;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{ClassFile, MAX_CLASS_BYTES, ParseError};
pub use jar::Jar;

/// How a class file's extension is spelled. Some file systems and archivers change its case.
const EXTENSIONS: [&str; 3] = ["class", "CLASS", "Class"];

/// Folders, jars and classes in memory, searched in the order in which they were added. It is cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct ClassPath {
    entries: Vec<Entry>,
    /// The Java release whose classes a multi-release jar gives. Without one it gives its newest.
    release: Option<u16>,
}

#[derive(Clone, Debug)]
enum Entry {
    Folder(PathBuf),
    Jar(Arc<Jar>),
    Class(Arc<ClassFile>),
}

/// Why a class path entry or a class in it cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ClassPathError {
    /// The system could not read a file.
    #[error("{}: {cause}", file.display())]
    Unreadable {
        /// The file.
        file: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A jar is broken or too large.
    #[error("{}: not a usable jar: {cause}", file.display())]
    Jar {
        /// The jar.
        file: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A class file is broken, too large or too new.
    #[error("{file}: {cause}")]
    Class {
        /// The file; in a jar, as `app.jar!/Main.class`.
        file: String,
        /// What is wrong with it.
        cause: ParseError,
    },
}

impl ClassPath {
    /// An empty class path.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a list of folders and jars, separated as in `java -cp`. An empty item is the current folder.
    ///
    /// Each must exist. `lib/*` stands for the jars in `lib`.
    pub fn parse(list: impl AsRef<OsStr>) -> Result<Self, ClassPathError> {
        let mut class_path = Self::new();
        for path in expand(list.as_ref())? {
            class_path.add_path(path)?;
        }
        Ok(class_path)
    }

    /// Takes from a multi-release jar the classes for this release of Java, such as 17.
    pub fn set_release(&mut self, release: u16) {
        self.release = Some(release);
    }

    /// Adds a folder, which is read as classes are needed, or a jar, which is unpacked now. What the
    /// jar's manifest names as its `Class-Path` follows it.
    pub fn add_path(&mut self, path: impl AsRef<Path>) -> Result<(), ClassPathError> {
        let path = path.as_ref();
        if path.is_dir() {
            self.entries.push(Entry::Folder(path.into()));
            return Ok(());
        }
        let real = path.canonicalize().map_err(unreadable(path))?;
        // Manifests may name each other.
        if self
            .jars()
            .any(|jar| jar.path.canonicalize().is_ok_and(|it| it == real))
        {
            return Ok(());
        }
        let file = File::open(path).map_err(unreadable(path))?;
        let jar = Arc::new(Jar::unpack(path, BufReader::new(file))?);
        self.entries.push(Entry::Jar(jar.clone()));
        let named = jar
            .class_path
            .iter()
            .map(|entry| real.with_file_name(entry));
        // `java` too ignores those that are missing.
        for dependency in named.filter(|it| it.exists()) {
            self.add_path(dependency)?;
        }
        Ok(())
    }

    /// Adds a class file's bytes. Errors call it `file`.
    pub fn add_bytes(&mut self, file: &str, bytes: &[u8]) -> Result<(), ClassPathError> {
        self.add_class(parse(bytes, || file.into())?);
        Ok(())
    }

    /// Adds a class.
    pub fn add_class(&mut self, class: impl Into<Arc<ClassFile>>) {
        self.entries.push(Entry::Class(class.into()));
    }

    /// The first class that is stored under this internal name, such as `pkg/Main`.
    pub fn find(&self, name: &str) -> Result<Option<Arc<ClassFile>>, ClassPathError> {
        self.entries
            .iter()
            .find_map(|entry| entry.find(name, self.release).transpose())
            .transpose()
    }

    /// Its jars, in order.
    pub fn jars(&self) -> impl Iterator<Item = &Jar> {
        self.entries.iter().filter_map(|entry| {
            if let Entry::Jar(jar) = entry {
                Some(&**jar)
            } else {
                None
            }
        })
    }
}

impl FromIterator<ClassFile> for ClassPath {
    fn from_iter<I: IntoIterator<Item = ClassFile>>(classes: I) -> Self {
        Self {
            entries: classes
                .into_iter()
                .map(|class| Entry::Class(Arc::new(class)))
                .collect(),
            release: None,
        }
    }
}

impl Entry {
    fn find(
        &self,
        name: &str,
        release: Option<u16>,
    ) -> Result<Option<Arc<ClassFile>>, ClassPathError> {
        match self {
            Self::Class(class) => Ok((class.name == name).then(|| class.clone())),
            Self::Jar(jar) => jar.find(name, release),
            Self::Folder(folder) => {
                // No class has such a name, and it could lead out of the folder.
                if name
                    .split('/')
                    .any(|part| part.is_empty() || part.contains('.'))
                {
                    return Ok(None);
                }
                let mut files = EXTENSIONS
                    .iter()
                    .map(|it| folder.join(format!("{name}.{it}")));
                let Some(file) = files.find(|file| file.is_file()) else {
                    return Ok(None);
                };
                match File::open(&file).and_then(read_class) {
                    Ok(bytes) => parse(&bytes, || file.display().to_string()).map(Some),
                    Err(cause) => Err(ClassPathError::Unreadable { file, cause }),
                }
            }
        }
    }
}

/// Stops one byte past the limit, which is enough for the parser to refuse it.
fn read_class(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader
        .take(MAX_CLASS_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn parse(bytes: &[u8], file: impl FnOnce() -> String) -> Result<Arc<ClassFile>, ClassPathError> {
    ClassFile::parse(bytes)
        .map(Arc::new)
        .map_err(|cause| ClassPathError::Class {
            file: file(),
            cause,
        })
}

fn unreadable(file: &Path) -> impl FnOnce(io::Error) -> ClassPathError {
    move |cause| ClassPathError::Unreadable {
        file: file.into(),
        cause,
    }
}

/// The folders and jars of a list as `java -cp` takes it.
pub fn expand(list: &OsStr) -> Result<Vec<PathBuf>, ClassPathError> {
    let mut paths = Vec::new();
    for item in std::env::split_paths(list) {
        if item.as_os_str().is_empty() {
            paths.push(".".into());
        } else if item.file_name().is_some_and(|name| name == "*") {
            let folder = item.with_file_name(".");
            let entries = fs::read_dir(&folder).map_err(unreadable(&folder))?;
            let mut jars: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
            jars.retain(|file| {
                file.extension()
                    .is_some_and(|it| it.eq_ignore_ascii_case("jar"))
            });
            jars.retain(|file| !is_mac_metadata(file));
            jars.sort();
            paths.extend(jars);
        } else {
            paths.push(item);
        }
    }
    Ok(paths)
}

/// Whether it is what macOS adds to an archive or a foreign disk, to hold another file's attributes.
pub fn is_mac_metadata(path: &Path) -> bool {
    let is_double = |name: &OsStr| name.as_encoded_bytes().starts_with(b"._");
    path.file_name().is_some_and(is_double) || path.iter().any(|part| part == "__MACOSX")
}
