//! Keeps the [`Audit`] of a run: the stack traces of its exceptions, and the monitors that it never released.
//!
//! A throw only compares numbers. The text is made once for each distinct trace, when the run ends.

use super::Runtime;
use crate::Audit;
use crate::heap::Object;
use crate::metadata::{Class, Handle};
use jitfuzz_jit::abi::MethodId;
use std::fmt::Write;

const MAX_TRACES: usize = 64;
/// Several times the deepest inlining.
const MAX_FRAMES: usize = 32;

/// What has been recorded so far.
#[derive(Default)]
pub(super) struct Records {
    /// Each has a method id and a bytecode index for each frame, as a throwable's own trace does.
    traces: Vec<(Handle<Class>, Vec<u32>)>,
    /// Objects that were collected while their monitor was held.
    pub died_locked: u64,
}

impl Records {
    pub fn add_trace(&mut self, class: Handle<Class>, trace: &[u32]) {
        let trace = &trace[..trace.len().min(2 * MAX_FRAMES)];
        let is_same = |seen: &(Handle<Class>, Vec<u32>)| seen.0 == class && seen.1 == trace;
        if self.traces.len() < MAX_TRACES && !self.traces.iter().any(is_same) {
            self.traces.push((class, trace.to_vec()));
        }
    }
}

impl Runtime {
    /// How many objects in the heap, live or not, have their monitor held. Without `AUDIT` none are counted.
    pub(super) fn locked_objects(&mut self) -> u64 {
        if !self.options.audit {
            return 0;
        }
        let (machine, classes, _) = self.metadata.split();
        // SAFETY: the top is the context's.
        let objects = unsafe { self.heap.objects(machine.context().heap_top, classes) };
        objects
            .map(Object::monitor)
            .filter(|&count| count != 0)
            .count() as u64
    }

    /// The audit of a program that has just ended.
    pub(super) fn finish_audit(&mut self) -> Audit {
        let records = std::mem::take(&mut self.run.audit);
        let traces = records
            .traces
            .iter()
            .map(|(class, trace)| self.describe_trace(*class, trace));
        let audit = Audit {
            traces: traces.collect(),
            held_monitors: records.died_locked + self.locked_objects(),
        };
        // Only a streaming run logs its audit. The oracle audits every run, and that would clutter the logs it shows.
        if self.run.console.is_streaming() {
            self.run.console.log(&audit.to_string());
        }
        audit
    }

    fn describe_trace(&self, class: Handle<Class>, trace: &[u32]) -> String {
        let mut text = class.name.clone();
        let mut separator = " at ";
        for frame in trace.chunks_exact(2) {
            let method = self.metadata.method(MethodId(frame[0]));
            write!(
                text,
                "{separator}{}.{}@{}",
                method.class.name,
                method.name(),
                frame[1]
            )
            .expect("writing to a string succeeds");
            separator = ", ";
        }
        text
    }
}
