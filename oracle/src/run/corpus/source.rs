//! What must be known of a `.java` file before javac sees it.

use std::fs;
use std::path::{self, Path, PathBuf};

use super::package_root;
use crate::model::Error;
use crate::reduce::Tokens;

#[derive(Clone, Debug)]
pub(super) struct Source {
    /// Its full path.
    pub(super) file: PathBuf,
    /// Its package, with slashes. It is empty for the unnamed one.
    pub(super) package: String,
    pub(super) text: String,
    /// Whether it is UTF-8 without a byte order mark, as javac needs.
    pub(super) is_plain_utf8: bool,
}

impl Source {
    pub(super) fn read(file: &Path) -> Result<Self, Error> {
        let bytes = fs::read(file).map_err(Error::at(file))?;
        let text = String::from_utf8_lossy(&bytes).into_owned();
        Ok(Self {
            file: path::absolute(file).map_err(Error::at(file))?,
            package: package_of(&text),
            is_plain_utf8: text.as_bytes() == bytes
                && !text.starts_with('\u{feff}')
                && !text.contains('\0'),
            text,
        })
    }

    /// What javac needs for it: the one module that it does not see by default.
    pub(super) fn javac_flags(&self) -> Option<String> {
        let uses_vectors = self.text.contains("jdk.incubator.vector.");
        uses_vectors.then(|| crate::model::VECTOR_MODULE.into())
    }

    /// The folder in which its siblings are looked up.
    pub(super) fn root(&self) -> &Path {
        let folder = self.file.parent().unwrap_or(&self.file);
        package_root(folder, &self.package).unwrap_or(folder)
    }

    /// The internal name of the class that is named after it.
    pub(super) fn class_name(&self) -> String {
        let stem = self.file.file_stem().unwrap_or_default().to_string_lossy();
        format!("{}/{stem}", self.package)
            .trim_start_matches('/')
            .into()
    }
}

fn package_of(text: &str) -> String {
    let tokens = Tokens::of(text);
    if tokens.word(0) != "package" {
        return String::new();
    }
    let words = (1..tokens.len()).map(|at| tokens.word(at));
    words
        .take_while(|&word| word != ";")
        .collect::<String>()
        .replace('.', "/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_package_is_read_past_comments_and_any_line_ends() {
        assert_eq!(
            package_of("/* package x; */\r// package y;\rpackage a /*;*/ . // c\r\nb ;class C{}"),
            "a/b"
        );
        assert_eq!(
            package_of("class C { String s = \"\"\"\npackage a;\"\"\"; }"),
            ""
        );
    }
}
