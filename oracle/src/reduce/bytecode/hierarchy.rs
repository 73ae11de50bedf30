//! The classes that the verifier asks for while a candidate is checked.

use std::sync::Arc;

use jitfuzz_classfile::{Access, ClassFile};

use crate::backend::library_class;
use crate::model::Testcase;

const OBJECT: &str = "java/lang/Object";
const THROWABLE: &str = "java/lang/Throwable";
const EXCEPTION: &str = "java/lang/Exception";

/// The testcase's class of this name, the embedded library's, or a stand-in.
pub(super) fn look_up(testcase: &Testcase, name: &str) -> Arc<ClassFile> {
    let own = testcase.classes.iter().find(|class| class.name == name);
    own.cloned()
        .or_else(|| library_class(name))
        .unwrap_or_else(|| Arc::new(stand_in(name)))
}

/// Another JVM has classes that we lack. An exception or an interface stands in for each, which lets
/// most uses pass. That JVM's own verifier has the last word.
fn stand_in(name: &str) -> ClassFile {
    let mut class = ClassFile::new(52, name, OBJECT);
    match name {
        OBJECT => class.super_name = None,
        THROWABLE => {}
        EXCEPTION => class.super_name = Some(THROWABLE.into()),
        _ if name.ends_with("Exception") || name.ends_with("Error") => {
            class.super_name = Some(EXCEPTION.into());
        }
        _ => class.access = Access::INTERFACE,
    }
    class
}
