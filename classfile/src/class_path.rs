//! Finds classes in folders, jars and memory.

use crate::{ClassFile, MAX_CLASS_BYTES, ParseError};
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The most bytes that are unpacked from one jar.
const MAX_JAR_BYTES: u64 = 256 << 20;
const MANIFEST: &str = "META-INF/MANIFEST.MF";

/// Folders, jars and classes in memory, searched in the order in which they were added. It is cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct ClassPath {
    entries: Vec<Entry>,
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
    /// Each must exist, and `*` is not expanded.
    pub fn parse(list: impl AsRef<OsStr>) -> Result<Self, ClassPathError> {
        let mut class_path = Self::new();
        for path in std::env::split_paths(&list) {
            class_path.add_path(if path.as_os_str().is_empty() {
                Path::new(".")
            } else {
                &path
            })?;
        }
        Ok(class_path)
    }

    /// Adds a folder, which is read as classes are needed, or a jar, which is unpacked now.
    pub fn add_path(&mut self, path: impl AsRef<Path>) -> Result<(), ClassPathError> {
        let path = path.as_ref();
        if path.is_dir() {
            self.entries.push(Entry::Folder(path.into()));
            return Ok(());
        }
        let file = File::open(path).map_err(|cause| ClassPathError::Unreadable {
            file: path.into(),
            cause,
        })?;
        self.entries.push(Entry::Jar(Arc::new(Jar::unpack(
            path,
            BufReader::new(file),
        )?)));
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
            .find_map(|entry| entry.find(name).transpose())
            .transpose()
    }

    /// The internal names of the classes in its jars, each jar's in order of name.
    pub fn jar_classes(&self) -> impl Iterator<Item = &str> {
        self.jars()
            .flat_map(|jar| jar.classes.keys().map(String::as_str))
    }

    /// The `Main-Class` of the first jar whose manifest names one.
    pub fn jar_main_class(&self) -> Option<&str> {
        self.jars().find_map(|jar| jar.main_class.as_deref())
    }

    fn jars(&self) -> impl Iterator<Item = &Jar> {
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
        }
    }
}

impl Entry {
    fn find(&self, name: &str) -> Result<Option<Arc<ClassFile>>, ClassPathError> {
        match self {
            Self::Class(class) => Ok((class.name == name).then(|| class.clone())),
            Self::Jar(jar) => jar.find(name),
            Self::Folder(folder) => {
                // No class has such a name, and it could lead out of the folder.
                if name
                    .split('/')
                    .any(|part| part.is_empty() || part.contains('.'))
                {
                    return Ok(None);
                }
                let file = folder.join(format!("{name}.class"));
                if !file.is_file() {
                    return Ok(None);
                }
                match File::open(&file).and_then(read_class) {
                    Ok(bytes) => parse(&bytes, || file.display().to_string()).map(Some),
                    Err(cause) => Err(ClassPathError::Unreadable { file, cause }),
                }
            }
        }
    }
}

/// The class files of a jar, unpacked and not yet parsed.
#[derive(Debug)]
pub struct Jar {
    path: PathBuf,
    classes: BTreeMap<String, Vec<u8>>,
    main_class: Option<String>,
}

impl Jar {
    /// Reads a jar. Errors call it `path`.
    pub fn unpack(path: &Path, reader: impl Read + Seek) -> Result<Self, ClassPathError> {
        let broken = |cause: &dyn ToString| ClassPathError::Jar {
            file: path.into(),
            cause: cause.to_string(),
        };
        let mut archive = zip::ZipArchive::new(reader).map_err(|error| broken(&error))?;
        let mut jar = Self {
            path: path.into(),
            classes: BTreeMap::new(),
            main_class: None,
        };
        let mut unpacked = 0;
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(|error| broken(&error))?;
            let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
            let class = name
                .strip_suffix(".class")
                .filter(|class| !class.starts_with("META-INF/"));
            if class.is_none() && !name.eq_ignore_ascii_case(MANIFEST) {
                continue;
            }
            let bytes = read_class(entry).map_err(|error| broken(&format!("{name}: {error}")))?;
            unpacked += bytes.len() as u64;
            if unpacked > MAX_JAR_BYTES {
                return Err(broken(&"it unpacks to more than the limit of 256 MiB"));
            }
            match class {
                Some(class) => drop(jar.classes.insert(class.into(), bytes)),
                None => jar.main_class = main_class(&String::from_utf8_lossy(&bytes)),
            }
        }
        Ok(jar)
    }

    /// Parses the class of this internal name.
    pub fn find(&self, name: &str) -> Result<Option<Arc<ClassFile>>, ClassPathError> {
        let file = || format!("{}!/{name}.class", self.path.display());
        self.classes
            .get(name)
            .map(|bytes| parse(bytes, file))
            .transpose()
    }

    /// The internal names of its classes, in order.
    pub fn class_names(&self) -> impl Iterator<Item = &str> {
        self.classes.keys().map(String::as_str)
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

fn main_class(manifest: &str) -> Option<String> {
    // A line that starts with a space continues the one before it.
    let joined = manifest.replace("\r\n", "\n").replace("\n ", "");
    let mut headers = joined.lines().filter_map(|line| line.split_once(':'));
    headers
        .find(|header| header.0.eq_ignore_ascii_case("Main-Class"))
        .map(|header| header.1.trim().into())
}
