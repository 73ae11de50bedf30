//! `System`, `Thread`, `String` and `PrintStream`.

use super::Native;
use crate::Ending;
use crate::heap::Object;
use crate::runtime::{Flow, InterpreterFrame, Runtime, Stream};
use jitfuzz_classfile::Kind;
use once_cell::sync::Lazy;
use std::time::{Duration, Instant, SystemTime};

pub(super) fn system(name: &str) -> Option<Native> {
    // SAFETY: each closure is a `Native`, so its frame holds the arguments that the library declares for it.
    unsafe {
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
}

fn clock(runtime: &mut Runtime) -> Duration {
    runtime.run.observed.clock = true;
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// Hashes follow from the order in which they are asked for, so that all tiers agree on them.
///
/// # Safety
/// As for a [`Native`].
pub(super) unsafe fn identity_hash(runtime: &mut Runtime, frame: InterpreterFrame) -> Flow<u64> {
    // SAFETY: the first argument is a reference.
    let Some(object) = (unsafe { Object::at(runtime.bits(frame, 0, Kind::Ref)) }) else {
        return Ok(0);
    };
    let draw = || {
        runtime.run.hashes = runtime.run.hashes.wrapping_add(1);
        (runtime.run.hashes.wrapping_mul(0x9e37_79b9) >> 1).max(1)
    };
    // SAFETY: the object was just read from a root, and `draw` does not collect.
    Ok(unsafe { object.identity_hash(draw) }.into())
}

pub(super) fn string(name: &str) -> Option<Native> {
    // SAFETY: each closure is a `Native` whose receiver is a string, and reads its characters before anything collects.
    unsafe {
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
}

pub(super) fn print_stream(name: &str, descriptor: &str) -> Option<Native> {
    match (name, descriptor) {
        ("print" | "println", "(Ljava/lang/String;)V" | "(I)V" | "(J)V" | "()V") => Some(print),
        _ => None,
    }
}

/// # Safety
/// As for a [`Native`].
unsafe fn print(runtime: &mut Runtime, frame: InterpreterFrame) -> Flow<u64> {
    let mut text = match frame.method.arguments.get(1) {
        None => String::new(),
        Some(Kind::Int) => runtime.int(frame, 1).to_string(),
        Some(Kind::Long) => (runtime.bits(frame, 1, Kind::Long) as i64).to_string(),
        // SAFETY: `print_stream` accepts no other reference type than `String`.
        Some(_) => unsafe {
            match Object::at(runtime.bits(frame, 1, Kind::Ref)) {
                Some(string) => runtime.text(string),
                None => "null".into(),
            }
        },
    };
    if frame.method.name() == "println" {
        text.push('\n');
    }
    // SAFETY: the receiver is a `PrintStream`, which has that `int` field.
    let descriptor: i32 = unsafe {
        runtime
            .object(frame, 0)?
            .get(runtime.known.stream_descriptor)
    };
    let stream = if descriptor == 1 {
        Stream::Out
    } else {
        Stream::Err
    };
    runtime.print(stream, &text)?;
    Ok(0)
}
