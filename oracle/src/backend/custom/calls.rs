//! Runs a program on our interpreter, to learn what it passes to its leaf methods and what those give.
//!
//! Each call of a leaf goes through a method of a new class, which prints to stderr a line each for: [`MARK`], the position
//! of the leaf, the bits of each argument, and the bits of the result or the class of the exception.

use std::sync::Arc;

use jitfuzz_classfile::Opcode::*;
use jitfuzz_classfile::{Access, ClassFile, Kind, MethodDescriptor, Operand, instructions};
use jitfuzz_classgen::Subset;
use jitfuzz_classgen::asm::{Assembler, Code, Type};

use crate::compare::Interpreter;
use crate::model::{Ending, Error, GENERATED, Limits, Run, SCAFFOLDING, Testcase, Value};

const RECORDER: &str = "JitFuzzCalls";
const MARK: &str = "##CALL##";

/// A method for the compiler, by its place in a testcase.
pub(super) struct Site {
    pub(super) class: usize,
    pub(super) method: usize,
    parameters: Vec<Kind>,
    result: Kind,
}

pub(super) struct Call {
    /// The position of its leaf.
    pub(super) leaf: usize,
    pub(super) arguments: Vec<Value>,
    /// An error is the class of an exception.
    pub(super) result: Result<Value, String>,
}

/// The static methods on numbers whose code is within a subset, as far as they are the test's. If there is none, it says why.
pub(super) fn leaves(
    testcase: &Testcase,
    test_method: Option<&str>,
    subset: Subset,
) -> Result<Vec<Site>, String> {
    let mut sites = Vec::new();
    let mut why_none = "it has no static method on numbers";
    let is_test = |name: &str| match test_method {
        Some(test) => name == test,
        None => !(testcase.main_class.starts_with(GENERATED) && SCAFFOLDING.contains(&name)),
    };
    for (class, methods) in testcase.classes.iter().map(|it| &it.methods).enumerate() {
        for (method, it) in methods
            .iter()
            .enumerate()
            .filter(|it| it.1.is_static() && is_test(&it.1.name))
        {
            let (
                Some(code),
                Ok(MethodDescriptor {
                    params,
                    result: Some(result),
                }),
            ) = (&it.code, MethodDescriptor::parse(&it.descriptor))
            else {
                continue;
            };
            let (parameters, result) = (
                Vec::from_iter(params.iter().map(|it| it.kind())),
                result.kind(),
            );
            match subset.first_lack(code) {
                _ if result == Kind::Ref || parameters.contains(&Kind::Ref) => {}
                Some(_) => why_none = "it is outside the compiler's `Subset`",
                None => sites.push(Site {
                    class,
                    method,
                    parameters,
                    result,
                }),
            }
        }
    }
    match sites.is_empty() {
        true => Err(why_none.into()),
        false => Ok(sites),
    }
}

/// The calls of the leaves in their order, and the interpreter's run.
pub(super) fn record(
    ours: &mut Interpreter,
    testcase: &Testcase,
    leaves: &[Site],
    limits: Limits,
) -> Result<(Vec<Call>, Run), Error> {
    ours.vm.load(&watched(testcase, leaves)?.program())?;
    let run = ours.vm.run(&ours.mode, limits)?;
    let mut calls = Vec::new();
    if let Ending::Exit(_) = run.observation.ending {
        let stderr = String::from_utf8_lossy(&run.observation.stderr);
        calls.extend(
            stderr
                .split(MARK)
                .skip(1)
                .filter_map(|it| parse(it, leaves)),
        );
    }
    Ok((calls, run))
}

fn parse(record: &str, leaves: &[Site]) -> Option<Call> {
    let mut lines = record.lines().skip(1);
    let leaf: usize = lines.next()?.parse().ok()?;
    let site = leaves.get(leaf)?;
    let value = |kind, line: &str| Some(Value::from_bits(kind, line.parse().ok()?));
    let arguments = site
        .parameters
        .iter()
        .map(|&kind| value(kind, lines.next()?))
        .collect::<Option<_>>()?;
    let last = lines.next()?;
    Some(Call {
        leaf,
        arguments,
        result: value(site.result, last).ok_or_else(|| last.into()),
    })
}

/// The same program, with its calls of the leaves printed.
fn watched(testcase: &Testcase, leaves: &[Site]) -> Result<Testcase, Error> {
    let mut changed = testcase.clone();
    let mut recorder = Assembler::new(Default::default(), RECORDER, "java/lang/Object");
    for (position, site) in leaves.iter().enumerate() {
        let owner = &testcase.classes[site.class];
        let (leaf, name) = (&owner.methods[site.method], format!("m{position}"));
        let access = Access::PUBLIC | Access::STATIC;
        let added = recorder.method(access, &name, &leaf.descriptor, |code| {
            print_call(code, position, site, owner)
        });
        added.map_err(|cause| Error::Unavailable(cause.to_string()))?;
        for class in changed.classes.iter_mut().map(Arc::make_mut) {
            redirect(class, (&owner.name, &leaf.name, &leaf.descriptor), &name);
        }
        let own = Arc::make_mut(&mut changed.classes[site.class]);
        own.access = own.access | Access::PUBLIC;
        own.methods[site.method].access = Access::PUBLIC | Access::STATIC;
    }
    changed.classes.push(recorder.finish().into());
    Ok(changed)
}

/// Makes each call of a method one of the recorder's method of this name.
fn redirect(class: &mut ClassFile, callee: (&str, &str, &str), name: &str) {
    let target = class.pool.add_method(RECORDER, name, callee.2);
    for code in class.methods.iter_mut().flat_map(|it| &mut it.code) {
        for call in Vec::from_iter(instructions(&code.bytes).flatten()) {
            if let (Invokestatic, Operand::Pool(index)) = (call.opcode, &call.operand)
                && class
                    .pool
                    .member(*index)
                    .is_ok_and(|it| (it.class, it.name, it.descriptor) == callee)
            {
                code.bytes[call.bci.index() + 1..][..2].copy_from_slice(&target.0.to_be_bytes());
            }
        }
    }
}

fn print_call<'a>(code: &mut Code<'_, 'a>, position: usize, site: &Site, owner: &'a ClassFile) {
    let leaf = &owner.methods[site.method];
    let parameters = Vec::from_iter((0..site.parameters.len()).map(|index| code.parameter(index)));
    print_text(stderr(code).string(MARK));
    print_bits(stderr(code).int(position as i32), Kind::Int);
    for (&parameter, &kind) in parameters.iter().zip(&site.parameters) {
        print_bits(stderr(code).load(parameter), kind);
    }
    let handler = code.handler(Some("java/lang/Throwable"));
    code.begin_try(handler);
    parameters.iter().for_each(|&it| _ = code.load(it));
    code.invoke(Invokestatic, &owner.name, &leaf.name, &leaf.descriptor)
        .end_try();
    let scope = code.scope();
    let result = code.define(site.result.into());
    print_bits(stderr(code).load(result), site.result);
    code.load(result)
        .leave()
        .end_scope(scope)
        .bind(handler.label());
    let thrown = code.define(Type::Object("java/lang/Throwable"));
    stderr(code).load(thrown).invoke(
        Invokevirtual,
        "java/lang/Object",
        "getClass",
        "()Ljava/lang/Class;",
    );
    print_text(code.invoke(
        Invokevirtual,
        "java/lang/Class",
        "getName",
        "()Ljava/lang/String;",
    ));
    code.load(thrown).op(Athrow);
}

fn stderr<'r, 'c, 'a>(code: &'r mut Code<'c, 'a>) -> &'r mut Code<'c, 'a> {
    code.field(
        Getstatic,
        "java/lang/System",
        "err",
        "Ljava/io/PrintStream;",
    )
}

fn print_text(code: &mut Code<'_, '_>) {
    code.invoke(
        Invokevirtual,
        "java/io/PrintStream",
        "println",
        "(Ljava/lang/String;)V",
    );
}

fn print_bits(code: &mut Code<'_, '_>, kind: Kind) {
    match kind {
        Kind::Long => code,
        Kind::Float => code
            .invoke(Invokestatic, "java/lang/Float", "floatToIntBits", "(F)I")
            .op(I2l),
        Kind::Double => code.invoke(Invokestatic, "java/lang/Double", "doubleToLongBits", "(D)J"),
        _ => code.op(I2l),
    }
    .invoke(Invokevirtual, "java/io/PrintStream", "println", "(J)V");
}
