//! Classes for the tests to start from.

use std::sync::Arc;

use jitfuzz_classfile::{
    Access, Bci, BootstrapMethod, ClassFile, Code, Constant, Field, FrameLocals, HandleKind,
    Handler, InnerClass, LineNumber, MemberKind, Method, Opcode, Operand, StackMapFrame,
    VerificationType, instructions,
};

pub const OBJECT: &str = "java/lang/Object";

pub fn frame(bci: u16, locals: FrameLocals, stack: &[VerificationType]) -> StackMapFrame {
    StackMapFrame {
        bci: Bci(bci),
        locals,
        stack: stack.into(),
    }
}

/// A class that verifies, with every sort of constant and most attributes. Its one method with code comes first.
pub fn sample() -> ClassFile {
    let mut class = ClassFile::new(61, "demo/Sample", OBJECT);
    let pool = &mut class.pool;
    let limit = pool.add_long(-5);
    let text = pool.add_string_utf16(&[0x61, 0, 0xe9, 0x20ac, 0xd800]);
    let count = pool.add_field("demo/Sample", "count", "I");
    let error = pool.add_class("java/lang/Error");
    let half = pool.add_float(0.5);
    let nan = pool.add_double(f64::from_bits(0x7ff0_0000_0000_0001));
    let target = pool.add_method("demo/Sample", "link", "()V");
    let handle = pool.add(Constant::MethodHandle(HandleKind::InvokeStatic, target));
    let site = pool.add_name_and_type("make", "()I");
    let signature = pool.add_utf8("(J)V");
    let call = pool.add(Constant::InvokeDynamic(0, site));
    let arguments = vec![pool.add(Constant::MethodType(signature)), pool.add_int(7)];
    let computed = pool.add_name_and_type("value", "J");
    pool.add(Constant::Dynamic(0, computed));
    pool.add_interface_method("java/lang/Runnable", "run", "()V");

    let bytes = [
        code![
            Iload0, Ifeq, 0, 11, Ldc, text.0, Ldc, half.0, Pop2, Iinc, 0, -3i8
        ],
        code![
            Ldc2W,
            0,
            nan.0,
            Pop2,
            Invokedynamic,
            0,
            call.0,
            0,
            0,
            Putstatic,
            0,
            count.0,
            Return,
            Athrow
        ],
    ];
    let mut code = Code::new(2, 1, bytes.concat());
    code.handlers = vec![Handler {
        start: Bci(4),
        end: Bci(24),
        target: Bci(25),
        catch_type: Some(error),
    }];
    code.frames = vec![
        frame(12, FrameLocals::Same, &[]),
        frame(
            25,
            FrameLocals::Full(vec![]),
            &[VerificationType::Object(error)],
        ),
    ];
    code.lines = vec![
        LineNumber {
            start: Bci(12),
            line: 9,
        },
        LineNumber {
            start: Bci(0),
            line: 4,
        },
    ];
    let inner = InnerClass {
        name: "demo/Sample$In".into(),
        outer: Some("demo/Sample".into()),
        simple_name: Some("In".into()),
        access: Access::STATIC,
    };
    class.interfaces = vec!["java/lang/Cloneable".into()];
    class.fields = vec![
        Field::new(Access::STATIC | Access::FINAL, "LIMIT", "J"),
        Field::new(Access::PRIVATE | Access::STATIC, "count", "I"),
    ];
    class.fields[0].constant = Some(limit);
    class.methods = vec![
        Method::new(Access::PUBLIC | Access::STATIC, "run", "(I)V", Some(code)),
        Method::new(Access::STATIC | Access::NATIVE, "link", "()V", None),
    ];
    class.source_file = Some("Sämple.java".into());
    class.bootstrap_methods = vec![BootstrapMethod { handle, arguments }];
    class.nest_members = vec![inner.name.clone()];
    class.permitted_subclasses = Some(vec![inner.name.clone()]);
    class.inner_classes = vec![inner];
    class
}

pub fn code_of(class: &mut ClassFile) -> &mut Code {
    class.methods[0].code.as_mut().unwrap()
}

/// A few classes of `java.lang` without their members, for tests that run with no JDK.
pub fn small_hierarchy(name: &str) -> Option<Arc<ClassFile>> {
    let mut class = ClassFile::new(52, name, OBJECT);
    match name.strip_prefix("java/lang/")? {
        "Object" => {
            class.super_name = None;
            class.methods.push(Method::new(
                Access::PROTECTED | Access::NATIVE,
                "clone",
                "()Ljava/lang/Object;",
                None,
            ));
        }
        "String" | "Number" | "Throwable" => {}
        "Integer" | "Long" => class.super_name = Some("java/lang/Number".into()),
        "Error" => class.super_name = Some("java/lang/Throwable".into()),
        "Runnable" | "Cloneable" => class.access = Access::INTERFACE | Access::ABSTRACT,
        _ => return None,
    }
    Some(Arc::new(class))
}

/// The class as version 49, which has no stack maps, unless it uses something newer.
pub fn at_version_49(class: &ClassFile) -> Option<ClassFile> {
    let mut old = class.clone();
    old.version.major = 49;
    for code in old
        .methods
        .iter_mut()
        .filter_map(|method| method.code.as_mut())
    {
        code.frames.clear();
        for instruction in instructions(&code.bytes).map(Result::unwrap) {
            if let Operand::Pool(index) = instruction.operand
                && matches!(
                    class.pool.get(index),
                    Constant::Member(MemberKind::InterfaceMethod, ..)
                )
                && instruction.opcode != Opcode::Invokeinterface
            {
                return None;
            }
        }
    }
    ClassFile::parse(&old.to_bytes().unwrap()).ok()
}
