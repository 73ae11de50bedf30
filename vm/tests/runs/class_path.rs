//! Folders and jars, whole and broken.

use jitfuzz_classfile::ClassFile;
use jitfuzz_vm::ClassPath;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use zip::write::SimpleFileOptions;

fn class(name: &str, version: u16) -> Vec<u8> {
    ClassFile::new(version, name, "java/lang/Object")
        .to_bytes()
        .unwrap()
}

fn write_jar(path: &Path, entries: &[(&str, &[u8])]) {
    let mut jar = zip::ZipWriter::new(File::create(path).unwrap());
    for (name, bytes) in entries {
        jar.start_file(*name, SimpleFileOptions::default()).unwrap();
        jar.write_all(bytes).unwrap();
    }
    jar.finish().unwrap();
}

#[test]
fn entries_are_searched_in_order() {
    let folder = tempfile::Builder::new()
        .prefix("a földer")
        .tempdir()
        .unwrap();
    let jar = folder.path().join("app.jar");
    let manifest = b"Manifest-Version: 1.0\r\nMain-Class: pkg.\r\n B\r\n";
    write_jar(
        &jar,
        &[
            ("META-INF/MANIFEST.MF", manifest),
            ("A.class", &class("A", 49)),
            ("pkg/B.class", &class("pkg/B", 50)),
        ],
    );
    fs::write(folder.path().join("A.class"), class("A", 52)).unwrap();
    let class_path =
        ClassPath::parse(std::env::join_paths([folder.path(), &jar]).unwrap()).unwrap();
    let version = |name| {
        class_path
            .find(name)
            .unwrap()
            .map(|class| class.version.major)
    };
    assert_eq!(
        [
            version("A"),
            version("pkg/B"),
            version("C"),
            version("pkg/../A")
        ],
        [Some(52), Some(50), None, None]
    );
    let jar = class_path.jars().next().unwrap();
    assert_eq!(
        (jar.main_class.as_deref(), jar.class_names().count()),
        (Some("pkg.B"), 2)
    );
}

#[test]
fn errors_name_the_file_and_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let (jar, broken) = (
        folder.path().join("app.jar"),
        folder.path().join("broken.jar"),
    );
    write_jar(&jar, &[("Cut.class", &class("Cut", 52)[..20])]);
    fs::write(&broken, &fs::read(&jar).unwrap()[..30]).unwrap();
    assert!(
        ClassPath::parse(&broken)
            .unwrap_err()
            .to_string()
            .contains("broken.jar: not a usable jar")
    );
    assert!(
        ClassPath::parse(folder.path().join("absent.jar"))
            .unwrap_err()
            .to_string()
            .contains("absent.jar: ")
    );
    assert!(
        ClassPath::parse(&jar)
            .unwrap()
            .find("Cut")
            .unwrap_err()
            .to_string()
            .contains("app.jar!/Cut.class: ")
    );
}
