//! Shows `NanWatch` each floating-point value whose bits the specification leaves open, before a program reads them.

use std::sync::Arc;

use jitfuzz_classfile::{ClassFile, ConstantPool, FieldType, Kind, Opcode, Operand, Step};

use crate::backend::shims;
use crate::model::{Classes, TestProgram, Testcase};

const WATCH: &[u8] = include_bytes!("../../../../runner/jitfuzz/NanWatch.class");
const WATCH_NAME: &str = "jitfuzz/NanWatch";
/// What the watch prints when it ends the JVM.
pub(super) const SEEN: &str = "jitfuzz: floating-point bits that may differ";
/// Under it the watch replaces a NaN where it can, and goes on.
pub(super) const CANONICAL: &str = "-Djitfuzz.canonical=true";

/// The starts of the classes and methods that show the bits of an argument.
const OF_ARGUMENTS: [(&str, &str); 14] = [
    ("java/lang/Float", "floatToRawIntBits"),
    ("java/lang/Float", "floatToFloat16"),
    ("java/lang/Double", "doubleToRawLongBits"),
    ("java/lang/Math", "copySign"),
    ("java/nio/ByteBuffer", "put"),
    ("java/nio/FloatBuffer", "put"),
    ("java/nio/DoubleBuffer", "put"),
    ("java/lang/foreign/MemorySegment", "set"),
    ("java/lang/invoke/VarHandle", "set"),
    ("sun/misc/Unsafe", "put"),
    ("jdk/internal/misc/Unsafe", "put"),
    ("jdk/incubator/vector/Float16", "valueOf"),
    ("jdk/incubator/vector/FloatVector", "broadcast"),
    ("jdk/incubator/vector/DoubleVector", "broadcast"),
];

/// The starts of a vector's methods that show its lanes, each with the watch's method that sees the vector.
const OF_VECTORS: [(&str, &str); 6] = [
    ("reinterpret", "bits"),
    ("viewAsIntegralLanes", "bits"),
    ("intoMemorySegment", "bits"),
    ("intoByte", "bits"),
    ("test", "bits"),
    ("reduceLanes", "order"),
];

/// `None` if the program reads no such bits. The changed classes go first on its class path.
pub(super) fn watching(program: &TestProgram, testcase: &Testcase) -> Option<TestProgram> {
    let mut classes = testcase.classes.clone();
    let changed = classes.iter_mut().map(|class| {
        shims::replace(Arc::make_mut(class), |class, _, step| {
            Some(vec![shim(class, step)?])
        })
    });
    changed.filter(|&it| it).last()?;
    classes.push(Arc::new(
        ClassFile::parse(WATCH).expect("it is a class file"),
    ));
    let mut watched = program.clone();
    if let Classes::Path(path) = std::mem::replace(&mut watched.classes, Classes::Memory(classes)) {
        watched.invocation.libraries.insert(0, path.into());
    }
    Some(watched)
}

fn shim(class: &mut ClassFile, step: &Step) -> Option<Step> {
    let callee = shims::member_of(step, &class.pool)?;
    let descriptor = shims::type_of(step, &class.pool)?;
    let is_float = |it: &FieldType| matches!(it.kind(), Kind::Float | Kind::Double);
    let shows_arguments = descriptor.params.iter().any(is_float)
        && (OF_ARGUMENTS.iter()).any(|it| callee.class == it.0 && callee.name.starts_with(it.1));
    let simple = callee.class.strip_prefix("jdk/incubator/vector/");
    let may_be_float = matches!(simple, Some("Vector" | "FloatVector" | "DoubleVector"));
    let mut rows = OF_VECTORS.iter().filter(|_| may_be_float);
    let of_receiver = rows.find(|it| callee.name.starts_with(it.0));
    if !shows_arguments && of_receiver.is_none() {
        return None;
    }
    let see = |pool: &mut ConstantPool, position, parameter: &FieldType| {
        let mut call = |name, descriptor: &str| {
            let index = pool.add_method(WATCH_NAME, name, descriptor);
            Step::new(Opcode::Invokestatic, Operand::Pool(index))
        };
        match of_receiver {
            Some((_, watch)) if position == 0 => {
                vec![Opcode::Dup.into(), call(watch, "(Ljava/lang/Object;)V")]
            }
            _ if is_float(parameter) => vec![call("see", &format!("({parameter}){parameter}"))],
            _ => Vec::new(),
        }
    };
    shims::add(class, &descriptor, see, Some(step.clone()))
}
