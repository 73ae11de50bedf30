//! Each way in which a file can be malformed gets a message that names it. HotSpot refuses the same files.

use jitfuzz_classfile::{
    Access, Bci, ClassFile, Constant, CpIndex, HandleKind, MAX_CLASS_BYTES, ParseError, Version,
};

use crate::hotspot::{hotspot_verdicts, named};
use crate::sample::{code_of, sample};

/// What a message must hold, and a change to the sample that earns it.
type Malformation = (&'static str, fn(&mut ClassFile));

const MALFORMATIONS: &[Malformation] = &[
    ("demo/Sample has no superclass", |class| {
        class.super_name = None
    }),
    ("the array type [I stands where a class must", |class| {
        class.super_name = Some("[I".into())
    }),
    ("interface java/lang/Cloneable is declared twice", |class| {
        class.interfaces.extend_from_within(..)
    }),
    ("illegal class flags 0x0410", |class| {
        class.access = Access::ABSTRACT | Access::FINAL
    }),
    ("a final class permits subclasses", |class| {
        class.access = Access::FINAL
    }),
    ("both a nest's host and a member", |class| {
        class.nest_host = Some("Host".into())
    }),
    ("is its own outer class", |class| {
        class.inner_classes[0].name = class.name.clone()
    }),
    ("`a.b` is not a class name", |class| {
        _ = class.pool.add_class("a.b")
    }),
    ("constant #999 is not Unicode text", |class| {
        _ = class.pool.add(Constant::String(CpIndex(999)))
    }),
    ("wrong sort of descriptor", |class| {
        _ = class.pool.add_field("A", "f", "()V")
    }),
    ("refers to <clinit>", |class| {
        _ = class.pool.add_method("A", "<clinit>", "()V")
    }),
    ("does not fit its member", |class| {
        let field = class.pool.add_field("A", "f", "I");
        class
            .pool
            .add(Constant::MethodHandle(HandleKind::InvokeStatic, field));
    }),
    ("has no bootstrap method", |class| {
        class.bootstrap_methods.clear()
    }),
    ("is not a loadable constant", |class| {
        class.bootstrap_methods[0].arguments.push(CpIndex(2))
    }),
    ("version 54 has no constant with tag 17", |class| {
        class.version.major = 54
    }),
    ("`a;b` is not a field name", |class| {
        class.fields[1].name = "a;b".into()
    }),
    ("the field count has the illegal descriptor `V`", |class| {
        class.fields[1].descriptor = "V".into()
    }),
    ("the field count has the illegal flags", |class| {
        class.fields[1].access = Access::PUBLIC | Access::PRIVATE
    }),
    ("the field LIMIT is not of its type", |class| {
        class.fields[0].descriptor = "I".into()
    }),
    ("is declared twice", |class| {
        class.fields.extend_from_within(1..)
    }),
    ("the method link()V is declared twice", |class| {
        class.methods.extend_from_within(1..)
    }),
    ("`<run>` is not a method name", |class| {
        class.methods[0].name = "<run>".into()
    }),
    ("the method run has the illegal descriptor `(I`", |class| {
        class.methods[0].descriptor = "(I".into()
    }),
    ("the method <init> has the illegal flags", |class| {
        class.methods[0].name = "<init>".into()
    }),
    ("<clinit> must be static and have no parameters", |class| {
        class.methods[0].name = "<clinit>".into()
    }),
    ("the method link has too many parameters", |class| {
        class.methods[1].access = Access::NATIVE;
        class.methods[1].descriptor = format!("({})V", "I".repeat(255));
    }),
    ("the method run has no code", |class| {
        class.methods[0].code = None
    }),
    ("native method run has code", |class| {
        class.methods[0].access = Access::STATIC | Access::NATIVE
    }),
    ("the method run has 0 bytes of code", |class| {
        code_of(class).bytes.clear()
    }),
    ("the parameters of run do not fit its locals", |class| {
        code_of(class).max_locals = 0
    }),
    ("a handler of run has an illegal range", |class| {
        code_of(class).handlers[0].end = Bci(4)
    }),
    ("constant #1 is not a class", |class| {
        code_of(class).handlers[0].catch_type = Some(CpIndex(1))
    }),
    ("a line of run starts outside its code", |class| {
        code_of(class).lines[0].start = Bci(26)
    }),
];

/// The sample's file with the first `old` replaced.
fn patched(old: &[u8], new: &[u8]) -> Vec<u8> {
    let bytes = sample().to_bytes().unwrap();
    let at = bytes
        .windows(old.len())
        .position(|window| window == old)
        .unwrap();
    [&bytes[..at], new, &bytes[at + old.len()..]].concat()
}

fn malformed_files() -> Vec<(&'static str, Vec<u8>)> {
    let mut files = vec![
        (
            "not modified UTF-8",
            patched("Sämple".as_bytes(), b"S\xf0\xa4mple"),
        ),
        ("not modified UTF-8", patched(b"LIMIT", b"LI\0IT")),
        ("not modified UTF-8", patched(b"LIMIT", b"LI\xc1\x81T")),
        (
            "has no constant with tag 2",
            patched(b"\x01\0\x05LIMIT", b"\x02\0\x05LIMIT"),
        ),
        (
            "the Deprecated attribute has the wrong length",
            patched(b"SourceFile", b"Deprecated"),
        ),
        (
            "there are two NestMembers attributes",
            patched(b"\x13PermittedSubclasses", b"\x0bNestMembers"),
        ),
        (
            "the MethodParameters attribute has the wrong length",
            patched(b"\x04Code", b"\x10MethodParameters"),
        ),
        (
            "2 bytes follow the end of the class",
            [sample().to_bytes().unwrap(), vec![0, 0]].concat(),
        ),
    ];
    for &(message, change) in MALFORMATIONS {
        let mut class = sample();
        change(&mut class);
        files.push((message, class.to_bytes().unwrap()));
    }
    files
}

#[test]
fn each_malformation_is_named() {
    for (expected, bytes) in malformed_files() {
        let message = ClassFile::parse(&bytes).expect_err(expected).to_string();
        assert!(
            message.starts_with("malformed class file: ") && message.contains(expected),
            "{message}: {expected}"
        );
    }
}

#[test]
fn hotspot_takes_the_sample_and_refuses_each_malformation() {
    let (messages, files): (Vec<_>, Vec<_>) = malformed_files()
        .into_iter()
        .map(|(message, bytes)| (message, (sample().name, bytes)))
        .unzip();
    let Some(verdicts) = hotspot_verdicts(&[], &[files, vec![named(&sample())]].concat()) else {
        return;
    };
    assert_eq!(verdicts.last(), Some(&Ok(())));
    for (message, verdict) in messages.iter().zip(verdicts) {
        assert!(
            verdict
                .as_ref()
                .is_err_and(|error| error.contains("ClassFormatError")),
            "{message}: {verdict:?}"
        );
    }
}

#[test]
fn every_truncation_is_called_one() {
    let bytes = sample().to_bytes().unwrap();
    for length in 0..bytes.len() {
        assert_eq!(
            ClassFile::parse(&bytes[..length]).unwrap_err(),
            ParseError::Truncated,
            "at {length}"
        );
    }
}

#[test]
fn other_files_and_huge_ones_are_refused() {
    for other in [&b"PK\x03\x04 a jar"[..], b"public class A {}"] {
        assert_eq!(ClassFile::parse(other).unwrap_err(), ParseError::NotAClass);
    }
    let mut huge = sample().to_bytes().unwrap();
    huge.resize(MAX_CLASS_BYTES + 1, 0);
    assert_eq!(
        ClassFile::parse(&huge).unwrap_err().to_string(),
        "the class file is larger than the limit of 16 MiB"
    );
}

#[test]
fn every_version_from_45_on_is_read() {
    let parse = |major, minor| {
        let mut class = ClassFile::new(0, "A", "B");
        class.version = Version { major, minor };
        ClassFile::parse(&class.to_bytes().unwrap())
    };
    for (major, minor) in
        (45..=99)
            .map(|major| (major, 0))
            .chain([(45, 3), (61, 65535), (72, 65535)])
    {
        assert_eq!(
            parse(major, minor).unwrap().version,
            Version { major, minor }
        );
    }
    for (major, minor) in [(44, 0), (61, 1), (72, 7)] {
        let message = parse(major, minor).unwrap_err().to_string();
        assert!(
            message.starts_with(&format!(
                "class file version {major}.{minor} is not supported"
            )),
            "{message}"
        );
    }
}

#[test]
fn an_unknown_attribute_is_skipped() {
    let class = ClassFile::parse(&patched(b"SourceFile", b"SourceFill")).unwrap();
    assert_eq!(
        (class.source_file, class.inner_classes),
        (None, sample().inner_classes)
    );
}

#[test]
fn a_line_holds_until_the_next_starts() {
    let mut class = ClassFile::parse(&sample().to_bytes().unwrap()).unwrap();
    assert_eq!(
        [0, 11, 12, 25].map(|bci| code_of(&mut class).line_at(Bci(bci))),
        [4, 4, 9, 9].map(Some)
    );
}
