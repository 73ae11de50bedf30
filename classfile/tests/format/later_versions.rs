//! Classes of versions after Java 25, made here so that no such JDK is needed: attributes that are not known, records,
//! value classes, strict fields and their frames.

use jitfuzz_classfile::{
    Access, Attribute, Bci, ClassFile, Code, Constant, CpIndex, Draft, Field, Method, Opcode,
    RecordComponent, verify,
};

use crate::sample::{code_of, small_hierarchy};
use crate::writer::assert_round_trip;

/// `value class V { int a, b; V(int p) { … } }`. `body` is given the indexes of the two fields and of `Object`'s constructor.
fn value_class(body: impl Fn(u8, u8, u8) -> Vec<u8>) -> ClassFile {
    let mut class = ClassFile::new(72, "V", "java/lang/Object");
    class.version.minor = u16::MAX;
    class.access = Access::PUBLIC | Access::FINAL;
    class.pool.add_string("a constant that nothing uses");
    let [a, b] = ["a", "b"].map(|name| {
        let access = Access::FINAL | Access::STRICT_INIT;
        class.fields.push(Field::new(access, name, "I"));
        class.pool.add_field("V", name, "I").0 as u8
    });
    let parent = class.pool.add_method("java/lang/Object", "<init>", "()V");
    let code = Code::new(2, 2, body(a, b, parent.0 as u8));
    let constructor = Method::new(Access::PUBLIC, "<init>", "(I)V", Some(code));
    class.methods.push(constructor);
    class
}

/// `a = p; b = p == 0 ? 1 : 0;` with a store on each side of the branch.
fn branching() -> ClassFile {
    let mut class = value_class(|a, b, parent| {
        code![
            Aload0,
            Iload1,
            Putfield,
            0,
            a,
            Iload1,
            Ifeq,
            0,
            11,
            Aload0,
            Iconst0,
            Putfield,
            0,
            b,
            Goto,
            0,
            8,
            Aload0,
            Iconst1,
            Putfield,
            0,
            b,
            Aload0,
            Invokespecial,
            0,
            parent,
            Return
        ]
    });
    class.compute_frames(0, &mut small_hierarchy).unwrap();
    class
}

fn unset_names(class: &ClassFile) -> Vec<(u16, Vec<&str>)> {
    let code = class.methods[0].code.as_ref().unwrap();
    let name = |&index: &CpIndex| class.pool.name_and_type(index).unwrap().0;
    let frames = code.unset_fields.iter();
    frames
        .map(|(bci, fields)| (bci.0, fields.iter().map(name).collect()))
        .collect()
}

fn complaint(class: &ClassFile) -> String {
    verify(class, &mut small_hierarchy).unwrap_err().to_string()
}

#[test]
fn a_branch_before_super_gets_frames_that_list_the_unset_fields() {
    let class = branching();
    assert!(class.is_value_class());
    assert_eq!(unset_names(&class), [(17, vec!["b"]), (22, vec![])]);
    assert_eq!(verify(&class, &mut small_hierarchy), Ok(()));
    assert_round_trip(&class);

    // The frame's type, one unset field, and then the frame that it wraps.
    let field = class.methods[0].code.as_ref().unwrap().unset_fields[&Bci(17)][0];
    let frame = [246, 0, 1, 0, field.0 as u8, 255, 0, 17];
    assert!(class.to_bytes().unwrap().windows(8).any(|it| it == frame));
    assert!(class.disassemble().to_string().contains("value class V"));
}

#[test]
fn those_frames_follow_an_edit_and_a_smaller_pool() {
    let mut class = branching();
    let mut draft = Draft::of(code_of(&mut class)).unwrap();
    draft.splice(0..0, [Opcode::Nop.into()]);
    class.methods[0].code = Some(draft.encode(&class.pool).unwrap());
    class.compute_frames(0, &mut small_hierarchy).unwrap();
    let before = class.pool.entries().len();
    class.compact_pool().unwrap();
    assert!(class.pool.entries().len() < before);
    assert_eq!(unset_names(&class), [(18, vec!["b"]), (23, vec![])]);
    assert_eq!(verify(&class, &mut small_hierarchy), Ok(()));
}

#[test]
fn a_frame_without_a_list_has_that_of_the_frame_before() {
    let mut class = branching();
    code_of(&mut class).unset_fields.remove(&Bci(22));
    assert!(complaint(&class).contains("a strict field is unset"));

    let mut class = branching();
    code_of(&mut class).unset_fields.insert(Bci(17), Vec::new());
    assert!(complaint(&class).contains("takes a strict field for set"));
}

#[test]
fn a_strict_field_is_set_before_super_and_never_after() {
    let mut forgetful = value_class(|a, _, parent| {
        code![
            Aload0,
            Iload1,
            Putfield,
            0,
            a,
            Aload0,
            Invokespecial,
            0,
            parent,
            Return
        ]
    });
    assert!(complaint(&forgetful).contains("a strict field is unset"));
    assert!(forgetful.compute_frames(0, &mut small_hierarchy).is_err());

    let mut late = value_class(|a, b, parent| {
        code![
            Aload0,
            Iload1,
            Putfield,
            0,
            a,
            Aload0,
            Iload1,
            Putfield,
            0,
            b,
            Aload0,
            Invokespecial,
            0,
            parent,
            Aload0,
            Iload1,
            Putfield,
            0,
            a,
            Return
        ]
    });
    assert!(complaint(&late).contains("is set in a constructed object"));
    // The flag meant nothing on a field of Java 25.
    (late.version.major, late.version.minor) = (69, 0);
    assert_eq!(verify(&late, &mut small_hierarchy), Ok(()));
    assert!(!late.is_value_class());
}

#[test]
fn only_a_later_version_has_those_frames_and_any_flags() {
    let mut class = branching();
    class.fields[0].access = Access::FINAL | Access::VOLATILE;
    assert_round_trip(&class);
    for mut old in [class, branching()] {
        (old.version.major, old.version.minor) = (69, 0);
        assert!(ClassFile::parse(&old.to_bytes().unwrap()).is_err());
    }
}

#[test]
fn attributes_and_components_survive_with_the_constants_that_they_name() {
    let mut class = branching();
    let mut naming = |name: &str, text: &str| Attribute {
        name: name.into(),
        bytes: class.pool.add_utf8(text).0.to_be_bytes().into(),
    };
    let attributes = [
        naming("Tomorrow", "of the class"),
        naming("Tomorrow", "of a field"),
        naming("Signature", "()V"),
        naming("Tomorrow", "of the code"),
        naming("Signature", "TT;"),
    ];
    let [of_class, of_field, of_method, of_code, of_component] = attributes.map(|it| vec![it]);
    class.attributes = of_class;
    class.fields[0].attributes = of_field;
    class.methods[0].attributes = of_method;
    code_of(&mut class).attributes = of_code;
    class.is_record = true;
    class.record_components.push(RecordComponent {
        name: "a".into(),
        descriptor: "I".into(),
        attributes: of_component,
    });
    assert_round_trip(&class);

    class.compact_pool().unwrap();
    let read = ClassFile::parse(&class.to_bytes().unwrap()).unwrap();
    let text = |it: &Attribute| read.pool.utf8(CpIndex(it.bytes[1].into())).unwrap();
    assert_eq!(
        Vec::from_iter(read.other_attributes().map(text)),
        ["of a field", "TT;", "of the code", "()V", "of the class"]
    );
    let unused = Constant::Utf8("a constant that nothing uses".into());
    assert!(!read.pool.entries().contains(&unused));
    assert_eq!(verify(&read, &mut small_hierarchy), Ok(()));
}
