//! The grammar of descriptors, and its limits.

use jitfuzz_classfile::{FieldType, Kind, MethodDescriptor};

#[test]
fn descriptors_print_as_they_were_read() {
    let text = "(ZBCSIJFD[[JLa/é;[La)b;)La;";
    let descriptor = MethodDescriptor::parse(text).unwrap();
    assert_eq!(
        (
            descriptor.to_string(),
            descriptor.params.len(),
            descriptor.param_slots()
        ),
        (text.into(), 11, 13)
    );
    assert_eq!(
        descriptor.result.as_ref().map(FieldType::kind),
        Some(Kind::Ref)
    );
    assert_eq!(MethodDescriptor::parse("()V").unwrap().result, None);
    for name in ["I", "a/B", "[I", "[La/B;"] {
        assert_eq!(
            FieldType::from_class_name(name)
                .unwrap()
                .class_name()
                .as_deref(),
            Some(name)
        );
    }
}

#[test]
fn malformed_descriptors_are_refused() {
    for text in [
        "", "V", "[", "[V", "II", "L;", "La", "La.b;", "La//b;", "L/a;", "La/;", "L[I;", "é",
    ] {
        assert_eq!(
            FieldType::parse(text).unwrap_err().to_string(),
            format!("`{text}` is not a valid descriptor")
        );
    }
    for text in ["", "V", "(", "()", "(V)V", "()VV", "(La)V", "(é)V"] {
        assert!(MethodDescriptor::parse(text).is_err(), "{text}");
    }
}

#[test]
fn dimensions_and_parameter_slots_end_at_255() {
    assert_eq!(
        [255, 256].map(|count| FieldType::parse(&("[".repeat(count) + "I")).is_ok()),
        [true, false]
    );
    let longs = "J".repeat(127);
    assert_eq!(
        ["I", "J"].map(|last| MethodDescriptor::parse(&format!("({longs}{last})V")).is_ok()),
        [true, false]
    );
}
