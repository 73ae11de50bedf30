//! Counts the arguments that may lie outside their declared type.
//!
//! To the verifier a `byte` is any `int`, so a step may leave 300 in one. A compiler may rely on what javac's code
//! always does, and the candidate would then differ for a reason of its own. So no step may raise this count.

use std::ops::RangeInclusive;

use jitfuzz_classfile::Opcode::*;
use jitfuzz_classfile::steps::{loaded, stored};
use jitfuzz_classfile::{
    Bci, Constant, ConstantPool, FieldType, MethodDescriptor, Operand, Primitive, Step,
    instructions,
};

use super::body::{Body, MethodAt};
use crate::model::Testcase;

/// The values that an `int` may have. A value of any other type has them all.
type Range = RangeInclusive<i32>;
const ANY: Range = i32::MIN..=i32::MAX;

#[derive(Clone, PartialEq)]
struct Frame {
    locals: Vec<Range>,
    stack: Vec<Range>,
}

fn of_primitive(primitive: Primitive) -> Range {
    match primitive {
        Primitive::Boolean => 0..=1,
        Primitive::Byte => -128..=127,
        Primitive::Char => 0..=65535,
        Primitive::Short => -32768..=32767,
        _ => ANY,
    }
}

fn of_type(of: &FieldType) -> Range {
    match of {
        FieldType::Primitive(primitive) => of_primitive(*primitive),
        _ => ANY,
    }
}

fn descriptor<'p>(operand: &Operand, pool: &'p ConstantPool) -> Option<&'p str> {
    let &Operand::Pool(index) = operand else {
        return None;
    };
    let of_member = pool.member(index).map(|it| it.descriptor);
    of_member
        .or_else(|_| pool.dynamic(index).map(|it| it.descriptor))
        .ok()
}

fn callee(operand: &Operand, pool: &ConstantPool) -> Option<MethodDescriptor> {
    MethodDescriptor::parse(descriptor(operand, pool)?).ok()
}

/// In the class at a position.
pub(super) fn wide_arguments(testcase: &Testcase, class: usize) -> usize {
    let pool = &testcase.classes[class].pool;
    let methods = testcase.classes[class].methods.iter().enumerate();
    let callers = methods.filter(|(_, method)| {
        let code = method
            .code
            .iter()
            .flat_map(|it| instructions(&it.bytes).flatten());
        let mut parameters = code
            .filter_map(|it| callee(&it.operand, pool))
            .flat_map(|it| it.params);
        parameters.any(|it| of_type(&it) != ANY)
    });
    let bodies = callers.filter_map(|(method, _)| Body::of(testcase, MethodAt { class, method }));
    bodies.map(|body| in_body(&body)).sum()
}

fn in_body(body: &Body) -> usize {
    let steps = body.draft.steps.iter().zip(frames(body));
    let calls =
        steps.filter_map(|(step, frame)| callee(&step.operand, &body.class.pool).zip(frame));
    let count = |(callee, frame): (MethodDescriptor, Frame)| {
        let arguments = callee.params.iter().rev().zip(frame.stack.iter().rev());
        arguments
            .filter(|(it, range)| hull(&of_type(it), range) != of_type(it))
            .count()
    };
    calls.map(count).sum()
}

fn hull(a: &Range, b: &Range) -> Range {
    *a.start().min(b.start())..=*a.end().max(b.end())
}

/// The frame before each instruction. Every bound is a type's or a constant of the code, so the search ends.
fn frames(body: &Body) -> Vec<Option<Frame>> {
    let mut locals = vec![ANY; usize::from(!body.class.methods[body.at.method].is_static())];
    for parameter in &body.descriptor.params {
        locals.extend(vec![of_type(parameter); parameter.kind().slots().into()]);
    }
    locals.resize(body.max_locals.into(), ANY);
    let mut frames = vec![None::<Frame>; body.len()];
    let stack = Vec::new();
    let mut pending = vec![(0, Frame { locals, stack })];
    while let Some((at, mut frame)) = pending.pop() {
        if let Some(known) = &frames[at] {
            let ranges = frame.locals.iter_mut().chain(&mut frame.stack);
            for (new, old) in ranges.zip(known.locals.iter().chain(&known.stack)) {
                *new = hull(new, old);
            }
        }
        if frames[at].replace(frame.clone()).as_ref() == Some(&frame) {
            continue;
        }
        let step = &body.draft.steps[at];
        for handler in body
            .draft
            .handlers
            .iter()
            .filter(|it| it.covers(Bci(at as u16)))
        {
            let (locals, stack) = (frame.locals.clone(), vec![ANY]);
            pending.push((handler.target.index(), Frame { locals, stack }));
        }
        let goes_on = step.opcode.falls_through() || matches!(step.opcode, Jsr | JsrW);
        for next in step.targets().chain(goes_on.then_some(at + 1)) {
            let depth = body.stacks[next].len();
            pending.push((next, after(step, &body.class.pool, frame.clone(), depth)));
        }
    }
    frames
}

/// `depth` is that of the stack afterwards.
fn after(step: &Step, pool: &ConstantPool, mut frame: Frame, depth: usize) -> Frame {
    let top = frame.stack.last().cloned().unwrap_or(ANY);
    let is_truth = |range: &Range| hull(range, &(0..=1)) == (0..=1);
    let pushed = match (step.opcode, &step.operand) {
        (_, &Operand::Iinc { local, .. }) => {
            frame.locals[usize::from(local)] = ANY;
            None
        }
        (_, &Operand::Int(value)) => Some(value..=value),
        (opcode, _) if (IconstM1..=Iconst5).contains(&opcode) => {
            let value = opcode as i32 - Iconst0 as i32;
            Some(value..=value)
        }
        (Ldc | LdcW | Ldc2W, &Operand::Pool(index)) => match *pool.get(index) {
            Constant::Integer(value) => Some(value..=value),
            _ => Some(ANY),
        },
        (I2b | Baload, _) => Some(of_primitive(Primitive::Byte)),
        (I2c | Caload, _) => Some(of_primitive(Primitive::Char)),
        (I2s | Saload, _) => Some(of_primitive(Primitive::Short)),
        (Instanceof, _) => Some(0..=1),
        (Iand, _) if *top.start() >= 0 => Some(0..=*top.end()),
        (Ior | Ixor, _) if frame.stack.iter().rev().take(2).all(is_truth) => Some(0..=1),
        (Dup, _) => Some(top),
        (DupX1 | DupX2 | Dup2 | Dup2X1 | Dup2X2 | Swap, _) => {
            frame.stack.clear();
            None
        }
        (Getfield | Getstatic, operand) => {
            let field = descriptor(operand, pool).and_then(|it| FieldType::parse(it).ok());
            Some(field.as_ref().map_or(ANY, of_type))
        }
        (Pop | Pop2 | Putfield | Putstatic, _) => None,
        (opcode, operand) => match (loaded(step), stored(step), callee(operand, pool)) {
            (Some((local, _)), ..) => Some(frame.locals[usize::from(local)].clone()),
            (_, Some((local, _)), _) => {
                frame.locals[usize::from(local)] = top;
                None
            }
            (.., Some(callee)) => callee.result.as_ref().map(of_type),
            _ => opcode
                .effect()
                .is_none_or(|(_, it)| it.is_some())
                .then_some(ANY),
        },
    };
    frame.stack.resize(depth, ANY);
    if let Some((slot, range)) = frame.stack.last_mut().zip(pushed) {
        *slot = range;
    }
    frame
}
