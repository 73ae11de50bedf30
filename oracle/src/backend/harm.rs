//! Keeps a program that jitfuzz has changed from doing what the original does not. An edit may turn `log7` into `log`.
//!
//! The kernel keeps such a program from files, and a property of HotSpot keeps it from starting processes. Where one of
//! those is missing, a program is not run if its constants name anything that could do that.

use jitfuzz_classfile::{ClassFile, Constant, CpIndex};

use crate::model::{GENERATED, TestProgram, Testcase};
use crate::process::{Rights, can_confine};

/// With these the JDK's library starts no process, and keeps its temporary files in the working folder.
pub(crate) const CONFINING_FLAGS: [&str; 2] = [
    "-Djdk.lang.Process.launchMechanism=none",
    "-Djava.io.tmpdir=.",
];

/// What starts a process, and what can call anything by its name. These are the starts of `class.member`.
const PROCESSES_AND_REFLECTION: [&str; 10] = [
    "java/lang/Process",
    "java/lang/Runtime.exec",
    "java/lang/Runtime.load",
    "java/lang/System.load",
    "java/lang/foreign/Linker",
    "java/lang/reflect/Constructor.newInstance",
    "java/lang/reflect/Method.invoke",
    "java/lang/invoke/MethodHandles$Lookup.",
    "java/lang/ClassLoader.",
    "java/beans/",
];

/// The parts of the library that change no file.
const HARMLESS: [&str; 16] = [
    "[",
    "java/lang/",
    "java/math/",
    "java/text/",
    "java/time/",
    "java/util/",
    "java/security/MessageDigest.",
    "java/io/ByteArray",
    "java/io/IOException.",
    "java/io/PrintStream.print",
    "java/io/PrintStream.flush",
    "java/nio/Buffer",
    "java/nio/Byte",
    "java/nio/charset/",
    "jdk/incubator/vector/",
    "jitfuzz/",
];

/// Those within them that do.
const HARMFUL: [&str; 6] = [
    "java/lang/management/",
    "java/util/Formatter.<init>",
    "java/util/jar/",
    "java/util/logging/",
    "java/util/prefs/",
    "java/util/zip/Zip",
];

/// The rights that a program runs with, or why it must not run. `takes_flags` says whether its JVM gets
/// [`CONFINING_FLAGS`].
pub(super) fn rights(
    program: &TestProgram,
    testcase: &Testcase,
    takes_flags: bool,
) -> Result<Rights, String> {
    // A generator writes no such call, and a wrapper around the JVM may have files of its own to write.
    let is_generated = program.main_class.starts_with(GENERATED)
        && !["java/io/File", "java/nio/file/", "java/lang/Process"]
            .iter()
            .any(|it| testcase.mentions(it));
    if !program.is_derived || is_generated {
        return Ok(Rights::Full);
    }
    match unguarded_call(testcase, can_confine(), takes_flags) {
        Some(call) => Err(format!(
            "it uses {}, and here nothing would keep a changed copy of it from doing harm",
            call.replace('/', ".")
        )),
        None => Ok(Rights::Confined),
    }
}

fn unguarded_call(
    testcase: &Testcase,
    guards_files: bool,
    guards_processes: bool,
) -> Option<String> {
    if guards_files && guards_processes {
        return None;
    }
    let is_in = |list: &[&str], call: &str| list.iter().any(|start| call.starts_with(start));
    let mut calls = (testcase.classes.iter()).flat_map(|class| library_members(testcase, class));
    calls.find(|call| {
        is_in(&PROCESSES_AND_REFLECTION, call)
            || !guards_files && (is_in(&HARMFUL, call) || !is_in(&HARMLESS, call))
    })
}

/// Each as `class.member`. What a class inherits shows in the call of its superclass's constructor.
fn library_members(testcase: &Testcase, class: &ClassFile) -> Vec<String> {
    let indexes = class.pool.entries().iter().zip(0..);
    let members = indexes
        .filter(|(entry, _)| matches!(entry, Constant::Member(..)))
        .filter_map(|(_, index)| class.pool.member(CpIndex(index)).ok());
    members
        .filter(|it| testcase.classes.iter().all(|own| own.name != it.class))
        .map(|it| format!("{}.{}", it.class, it.name))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_no_guard_covers_is_not_run() {
        let refused = |class: &str, member: &str| {
            let mut main = ClassFile::new(52, "Main", "java/lang/Object");
            main.pool.add_method("Main", "helper", "()V");
            main.pool.add_method(class, member, "()V");
            let testcase = Testcase::new("Main", [main]);
            [(true, true), (true, false), (false, true)]
                .map(|(files, processes)| unguarded_call(&testcase, files, processes).is_some())
        };
        assert_eq!(refused("java/io/PrintStream", "println"), [false; 3]);
        for (class, member) in [
            ("java/io/PrintStream", "<init>"),
            ("java/io/File", "delete"),
            ("java/util/logging/FileHandler", "<init>"),
            ("org/example/Unknown", "run"),
        ] {
            assert_eq!(refused(class, member), [false, false, true]);
        }
        for (class, member) in [
            ("java/lang/ProcessBuilder", "start"),
            ("java/lang/reflect/Constructor", "newInstance"),
        ] {
            assert_eq!(refused(class, member), [false, true, true]);
        }
    }
}
