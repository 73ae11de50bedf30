//! The class files of the built-in library, each parsed at most once in a process.

use jitfuzz_classfile::ClassFile;
use jitfuzz_classfile::class_path::Jar;
use once_cell::sync::{Lazy, OnceCell};
use rustc_hash::FxHashMap;
use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

static JAR: Lazy<Jar> = Lazy::new(|| {
    let bytes: &[u8] = include_bytes!("../../library/library.jar");
    Jar::unpack(Path::new("library.jar"), Cursor::new(bytes)).expect("the library is a jar")
});

static PARSED: Lazy<FxHashMap<&str, OnceCell<Arc<ClassFile>>>> = Lazy::new(|| {
    JAR.class_names()
        .map(|name| (name, OnceCell::new()))
        .collect()
});

/// The class of the built-in library that has this internal name.
pub fn find(name: &str) -> Option<Arc<ClassFile>> {
    let parse = || {
        JAR.find(name, None)
            .ok()
            .flatten()
            .expect("the library's classes are well formed")
    };
    Some(PARSED.get(name)?.get_or_init(parse).clone())
}

/// Whether a JDK would be expected to have a class of this name.
pub fn is_platform_name(name: &str) -> bool {
    ["java/", "javax/", "jdk/", "sun/", "com/sun/"]
        .iter()
        .any(|prefix| name.starts_with(prefix))
}

#[cfg(test)]
pub fn classes() -> impl Iterator<Item = Arc<ClassFile>> {
    JAR.class_names().filter_map(find)
}
