//! Paths as one argument of `java` or `javac`.

use std::env;
use std::ffi::OsString;
use std::io;
use std::path::{self, Path};

use sha1_smol::Sha1;

use crate::model::Error;

/// The full paths, joined as `-cp` takes them. A list cannot hold a path with a colon, so a link in the
/// folder `links` stands for each such path.
pub(crate) fn path_list(paths: &[impl AsRef<Path>], links: &Path) -> Result<OsString, Error> {
    let mut entries = Vec::new();
    for path in paths {
        let whole = path::absolute(path).map_err(Error::at(path))?;
        if env::join_paths([&whole]).is_ok() {
            entries.push(whole);
            continue;
        }
        let name = Sha1::from(whole.as_os_str().as_encoded_bytes())
            .digest()
            .to_string();
        let link = links
            .join(name)
            .with_extension(if whole.is_dir() { "" } else { "jar" });
        if !link.is_symlink() {
            symlink(&whole, &link).map_err(Error::at(&link))?;
        }
        entries.push(link);
    }
    env::join_paths(entries)
        .map_err(|cause| Error::Unavailable(format!("{}: {cause}", links.display())))
}

#[cfg(unix)]
fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(not(unix))]
fn symlink(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
