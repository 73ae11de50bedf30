//! What `replay` is given: fuzz inputs, programs, findings, and folders of them.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use jitfuzz_classfile::MAX_CLASS_BYTES;
use jitfuzz_classgen::MAX_TREE_INPUT_LEN;
use jitfuzz_classgen::variant::Recipe;
use walkdir::WalkDir;

use crate::model::{Error, InputFlags, Target};
use crate::report::Origin;
use crate::report::layout::{LISTING, REPORT};
use crate::run::corpus::{FileKind, finding_files, is_helper_class, is_litter};

/// The files to replay. A finding's folder stands for its minimized program.
pub(in crate::run) fn collect(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for path in paths {
        let mut walk = WalkDir::new(path)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| !is_litter(entry));
        while let Some(entry) = walk.next() {
            let entry = entry.map_err(Error::of_walk)?;
            let file = entry.path();
            let is_options = || {
                file.extension()
                    .is_some_and(|it| it.eq_ignore_ascii_case("json"))
            };
            if file.join(REPORT).is_file() && file.join(LISTING).is_file() {
                files.extend(
                    finding_files(file)?
                        .into_iter()
                        .filter(|it| !is_helper_class(it)),
                );
                walk.skip_current_dir();
            } else if entry.file_type().is_file()
                && (entry.depth() == 0 || !(is_options() || is_helper_class(file)))
            {
                files.push(entry.into_path());
            }
        }
    }
    if let Some(file) = files
        .iter()
        .find(|file| FileKind::of(file) == Some(FileKind::Java))
    {
        return Err(Error::damaged(
            file,
            "Java source, not a fuzz input; reduce it with `jitfuzz min`",
        ));
    }
    if files.is_empty() {
        let names: Vec<_> = paths
            .iter()
            .map(|path| path.display().to_string())
            .collect();
        return Err(Error::Unavailable(format!(
            "no fuzz inputs or classes in {}",
            names.join(", ")
        )));
    }
    Ok(files)
}

/// Any bytes decode, so only a file's name tells a program from an input, and only its folder tells the target.
pub(in crate::run) fn read(
    file: &Path,
    target: Option<Target>,
    has_tests: bool,
) -> Result<Origin, Error> {
    let whole = std::path::absolute(file).map_err(Error::at(file))?;
    if FileKind::of(file).is_some() {
        return Ok(Origin::File(whole));
    }
    let folder = whole.parent().and_then(Path::file_name).unwrap_or_default();
    let of_folder = Target::ALL
        .iter()
        .copied()
        .find(|target| folder.eq_ignore_ascii_case(target.name()));
    let target = target.or(of_folder).unwrap_or_default();
    let mut bytes = Vec::new();
    File::open(file)
        .and_then(|it| it.take(MAX_CLASS_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(Error::at(file))?;
    let (_, program) = InputFlags::split(&bytes).map_err(|cause| Error::damaged(file, cause))?;
    if Recipe::is_in(program) {
        Recipe::parse(program).map_err(|cause| Error::damaged(file, cause))?;
        if !has_tests {
            return Err(Error::damaged(
                file,
                "it is a variant; name the folder of its test with --from",
            ));
        }
    } else if target != Target::Mutate {
        bytes.truncate(bytes.len() - program.len() + MAX_TREE_INPUT_LEN);
    }
    Ok(Origin::Input(target, bytes))
}
