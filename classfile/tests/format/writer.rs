//! What is written reads back the same, and what the format cannot hold is refused.

use jitfuzz_classfile::{
    Bci, ClassFile, Constant, ConstantPool, CpIndex, FrameLocals, VerificationType, WriteError,
};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::sample::{code_of, frame, sample};
use crate::seeded;

/// Writes and reads the class. Its constants keep their indexes, and writing it again gives the same bytes.
pub fn assert_round_trip(class: &ClassFile) {
    let bytes = class.to_bytes().unwrap();
    let read = ClassFile::parse(&bytes).unwrap_or_else(|error| panic!("{}: {error}", class.name));
    assert!(
        read.pool.entries().starts_with(class.pool.entries()),
        "{}",
        class.name
    );
    assert_eq!(
        (&read.fields, &read.methods),
        (&class.fields, &class.methods)
    );
    let rest = |class: &ClassFile| {
        let mut rest = class.clone();
        (rest.pool, rest.fields, rest.methods) = (ConstantPool::new(), vec![], vec![]);
        format!("{rest:?}")
    };
    assert_eq!(rest(&read), rest(class));
    assert!(read.to_bytes().unwrap() == bytes, "{}", class.name);
}

#[test]
fn a_class_with_every_attribute_reads_back() {
    let mut class = sample();
    assert_round_trip(&class);
    (class.nest_host, class.nest_members, class.is_record) = (Some("Host".into()), vec![], true);
    assert_round_trip(&class);
}

#[test]
fn an_empty_class_has_the_bytes_of_the_specification() {
    let expected: [&[u8]; 5] = [
        b"\xca\xfe\xba\xbe\0\0\0\x34\0\x05",
        b"\x01\0\x01A\x07\0\x01",
        b"\x01\0\x01B\x07\0\x03",
        b"\0\x21\0\x02\0\x04",
        &[0; 8],
    ];
    assert_eq!(
        ClassFile::new(52, "A", "B").to_bytes().unwrap(),
        expected.concat()
    );
}

#[test]
fn text_is_modified_utf8() {
    let mut class = ClassFile::new(52, "A", "B");
    class.pool.add_utf8("\0é😀");
    assert!(
        class.to_bytes().unwrap()[10..]
            .starts_with(b"\x01\0\x0a\xc0\x80\xc3\xa9\xed\xa0\xbd\xed\xb8\x80")
    );
}

#[test]
fn equal_constants_share_an_entry_and_wide_ones_take_two() {
    let mut pool = ConstantPool::new();
    let added = [
        pool.add_double(0.0),
        pool.add_double(-0.0),
        pool.add_double(0.0),
        pool.add_int(0),
        pool.add_int(0),
    ];
    assert_eq!(added, [1, 3, 1, 5, 5].map(CpIndex));
    assert_eq!(
        [pool.get(CpIndex(2)), pool.get(CpIndex(999))],
        [&Constant::Unusable; 2]
    );

    let mut read = ClassFile::parse(&sample().to_bytes().unwrap())
        .unwrap()
        .pool;
    let count = read.entries().len();
    read.add_field("demo/Sample", "count", "I");
    assert_eq!(read.entries().len(), count);
}

#[test]
fn what_the_format_cannot_hold_is_refused() {
    let refusal = |change: fn(&mut ClassFile)| {
        let mut class = sample();
        change(&mut class);
        class.to_bytes().unwrap_err()
    };
    let constants = refusal(|class| (0..70_000).for_each(|value| _ = class.pool.add_int(value)));
    assert_eq!(
        constants.to_string(),
        "a class file holds at most 65535 constants"
    );
    let text = refusal(|class| _ = class.pool.add_string(&"é".repeat(32_768)));
    assert_eq!(text, WriteError::TooMany("bytes in a name or a string"));
    let code = refusal(|class| code_of(class).bytes = vec![0; 65_536]);
    assert_eq!(code, WriteError::TooMany("bytes of code in a method"));
    assert_eq!(
        refusal(|class| code_of(class).frames.reverse()),
        WriteError::Frame(Bci(12))
    );
    assert_eq!(
        refusal(|class| code_of(class).frames[0].locals = FrameLocals::Chop(4)),
        WriteError::Frame(Bci(12))
    );
}

fn types(count: std::ops::Range<usize>) -> impl Strategy<Value = Vec<VerificationType>> {
    use VerificationType::*;
    let one = (0..9usize, any::<u16>()).prop_map(|(tag, n)| {
        [
            Top,
            Int,
            Float,
            Double,
            Long,
            Null,
            UninitializedThis,
            Object(CpIndex(n)),
            Uninitialized(Bci(n)),
        ][tag]
    });
    vec(one, count)
}

fn frame_shapes() -> impl Strategy<Value = (FrameLocals, Vec<VerificationType>)> {
    prop_oneof![
        types(0..2).prop_map(|stack| (FrameLocals::Same, stack)),
        (1..=3u8).prop_map(|count| (FrameLocals::Chop(count), vec![])),
        types(1..4).prop_map(|more| (FrameLocals::Append(more), vec![])),
        (types(0..5).prop_map(FrameLocals::Full), types(0..5)),
    ]
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_string_reads_back(units in vec(prop_oneof![0..0x900u16, 0xd7f0..0xe010u16, any::<u16>()], 0..12)) {
        let mut class = sample();
        let index = class.pool.add_string_utf16(&units);
        prop_assert_eq!(ClassFile::parse(&class.to_bytes()?)?.pool.string(index)?, units);
    }

    #[test]
    fn any_stack_map_reads_back(shapes in vec((0..130u16, frame_shapes()), 0..6)) {
        let mut class = sample();
        let mut next = 0;
        code_of(&mut class).frames.clear();
        for (gap, (locals, stack)) in shapes {
            code_of(&mut class).frames.push(frame(next + gap, locals, &stack));
            next += gap + 1;
        }
        assert_round_trip(&class);
    }
}
