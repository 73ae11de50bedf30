//! A jar, as the JAR File Specification has it.

use std::collections::BTreeMap;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use percent_encoding::percent_decode_str;

use super::{ClassPathError, is_mac_metadata, parse, read_class};
use crate::ClassFile;

/// The most bytes that are unpacked from one jar.
const MAX_BYTES: u64 = 256 << 20;
const MANIFEST: &str = "META-INF/MANIFEST.MF";
const VERSIONS: &str = "META-INF/versions/";
/// What stands for the release of the classes outside [`VERSIONS`].
const ANY_RELEASE: u16 = 0;

/// The class files of a jar, unpacked and not yet parsed.
#[derive(Debug, Default)]
pub struct Jar {
    pub(super) path: PathBuf,
    /// By name, and then by the first release of Java that they are for.
    classes: BTreeMap<String, BTreeMap<u16, Vec<u8>>>,
    /// What its manifest names as the `Main-Class`.
    pub main_class: Option<String>,
    /// Paths from the jar's own folder.
    pub(super) class_path: Vec<String>,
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
            ..Self::default()
        };
        let mut manifest = String::new();
        let mut unpacked = 0;
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(|error| broken(&error))?;
            let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
            let class = class_of(&name);
            if class.is_none() && !name.eq_ignore_ascii_case(MANIFEST) {
                continue;
            }
            let bytes = read_class(entry).map_err(|error| broken(&format!("{name}: {error}")))?;
            unpacked += bytes.len() as u64;
            if unpacked > MAX_BYTES {
                return Err(broken(&"it unpacks to more than the limit of 256 MiB"));
            }
            match class {
                Some((class, release)) => drop(
                    jar.classes
                        .entry(class.into())
                        .or_default()
                        .insert(release, bytes),
                ),
                None => manifest = String::from_utf8_lossy(&bytes).into(),
            }
        }
        jar.apply(&manifest);
        Ok(jar)
    }

    fn apply(&mut self, manifest: &str) {
        // A line that starts with a space continues the one before it, and a blank one ends the main section.
        let text = manifest
            .replace("\r\n", "\n")
            .replace('\r', "\n")
            .replace("\n ", "");
        let header = |name: &str| {
            let main_section = text.lines().take_while(|line| !line.is_empty());
            let mut headers = main_section.filter_map(|line| line.split_once(':'));
            headers
                .find(|(key, _)| key.eq_ignore_ascii_case(name))
                .map(|(_, value)| value.trim())
        };
        self.main_class = header("Main-Class").map(String::from);
        for url in header("Class-Path").unwrap_or_default().split_whitespace() {
            let path = percent_decode_str(url.strip_prefix("file:").unwrap_or(url));
            self.class_path.push(path.decode_utf8_lossy().into());
        }
        if !header("Multi-Release").is_some_and(|value| value.eq_ignore_ascii_case("true")) {
            self.classes.retain(|_, versions| {
                versions.retain(|&release, _| release == ANY_RELEASE);
                !versions.is_empty()
            });
        }
    }

    /// Parses the class of this internal name, as this release of Java sees it, or else as the newest does.
    pub fn find(
        &self,
        name: &str,
        release: Option<u16>,
    ) -> Result<Option<Arc<ClassFile>>, ClassPathError> {
        let versions = self.classes.get(name);
        let newest = versions.and_then(|it| it.range(..=release.unwrap_or(u16::MAX)).next_back());
        let file = || format!("{}!/{name}.class", self.path.display());
        newest.map(|(_, bytes)| parse(bytes, file)).transpose()
    }

    /// The internal names of its classes, in order.
    pub fn class_names(&self) -> impl Iterator<Item = &str> {
        self.classes.keys().map(String::as_str)
    }
}

/// The class that an entry holds, and the first release that it is for.
fn class_of(entry: &str) -> Option<(&str, u16)> {
    let class = entry
        .strip_suffix(".class")
        .filter(|_| !is_mac_metadata(entry.as_ref()))?;
    match class.strip_prefix(VERSIONS) {
        Some(versioned) => {
            let (release, class) = versioned.split_once('/')?;
            Some((class, release.parse().ok()?))
        }
        None if class.starts_with("META-INF/") => None,
        None => Some((class, ANY_RELEASE)),
    }
}
