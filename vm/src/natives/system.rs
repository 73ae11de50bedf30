//! `System`, `Thread`, `String` and `PrintStream`.

use super::Native;
use crate::Ending;
use crate::heap::Object;
use crate::runtime::{Flow, InterpreterFrame, Runtime, Stream};
use jitfuzz_classfile::Kind;
use once_cell::sync::Lazy;
use std::time::{Duration, Instant, SystemTime};

pub(super) fn system(name: &str) -> Option<Native> {
    Some(match name {
        "arraycopy" => super::arraycopy::arraycopy,
        "currentTimeMillis" => |runtime, _| Ok(clock(runtime).as_millis() as u64),
        "nanoTime" => |runtime, _| {
            static START: Lazy<Instant> = Lazy::new(Instant::now);
            runtime.run.observed.clock = true;
            Ok(START.elapsed().as_nanos() as u64)
        },
        "exit" => |runtime, frame| {
            let code = runtime.int(frame, 0);
            Err(runtime.halt(Ending::Exit(code)))
        },
        "gc" => |runtime, _| {
            // A flat price, since what is live differs by tier.
            const FUEL: u64 = 1000;
            runtime.burn(FUEL)?;
            runtime.collect(0, true).map(u64::from)
        },
        "holdsLock" => |runtime, frame| Ok((runtime.object(frame, 0)?.monitor() != 0).into()),
        "identityHashCode" => identity_hash,
        "unsupported" => |runtime, frame| {
            let what = runtime.object(frame, 0)?;
            Err(runtime.halt(Ending::Unsupported(runtime.text(what))))
        },
        _ => return None,
    })
}

fn clock(runtime: &mut Runtime) -> Duration {
    runtime.run.observed.clock = true;
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// Hashes follow from the order in which they are asked for, so that all tiers agree on them.
pub(super) fn identity_hash(runtime: &mut Runtime, frame: InterpreterFrame) -> Flow<u64> {
    let object = Object::at(runtime.bits(frame, 0, Kind::Ref));
    let draw = || {
        runtime.run.hashes = runtime.run.hashes.wrapping_add(1);
        (runtime.run.hashes.wrapping_mul(0x9e37_79b9) >> 1).max(1)
    };
    Ok(object.map_or(0, |object| object.identity_hash(draw)).into())
}

pub(super) fn string(name: &str) -> Option<Native> {
    Some(match name {
        "hashCode" => |runtime, frame| {
            let string = runtime.object(frame, 0)?;
            let add = |hash: u32, &unit: &u16| hash.wrapping_mul(31).wrapping_add(unit.into());
            Ok(runtime
                .characters(string)
                .elements()
                .iter()
                .fold(0, add)
                .into())
        },
        "intern" => |runtime, frame| {
            let string = runtime.object(frame, 0)?;
            let text = runtime.characters(string).elements::<u16>().into();
            runtime
                .intern(text, |_, _| Ok(string))
                .map(Object::reference)
        },
        _ => return None,
    })
}

pub(super) fn print_stream(name: &str, descriptor: &str) -> Option<Native> {
    matches!(
        (name, descriptor),
        (
            "print" | "println",
            "(Ljava/lang/String;)V" | "(I)V" | "(J)V" | "()V"
        )
    )
    .then_some(print)
}

fn print(runtime: &mut Runtime, frame: InterpreterFrame) -> Flow<u64> {
    let mut text = match frame.method.arguments.get(1) {
        None => String::new(),
        Some(Kind::Int) => runtime.int(frame, 1).to_string(),
        Some(Kind::Long) => (runtime.bits(frame, 1, Kind::Long) as i64).to_string(),
        Some(_) => Object::at(runtime.bits(frame, 1, Kind::Ref))
            .map_or_else(|| "null".into(), |it| runtime.text(it)),
    };
    text.extend((frame.method.name() == "println").then_some('\n'));
    let descriptor: i32 = runtime
        .object(frame, 0)?
        .get(runtime.known.stream_descriptor);
    runtime
        .print(
            if descriptor == 1 {
                Stream::Out
            } else {
                Stream::Err
            },
            &text,
        )
        .map(|()| 0)
}
