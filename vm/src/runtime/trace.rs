//! Stack traces. A throwable keeps its own as an `int[]`, with a method id and a bytecode index for each frame.

use super::{Flow, Runtime};
use crate::heap::Object;
use crate::metadata::{Class, Handle, Origin, Site};
use jitfuzz_classfile::{Bci, Primitive};
use jitfuzz_jit::abi::{MethodId, Position};

/// HotSpot's `MaxJavaStackTraceDepth`.
const MAX_DEPTH: usize = 1024;

impl Runtime {
    /// The frames of all tiers, innermost first, without those of hidden classes.
    pub fn call_sites(&self) -> impl Iterator<Item = Site> {
        // A call that overflows the stack may throw before its activation has begun.
        let (frames, floors) = (
            &self.stack.frames,
            &self.run.activation_floors[..self.metadata.machine.activations()],
        );
        // Level n is the interpreter's frames above activation n - 1, then that activation.
        let level = move |level: usize| {
            let activation = level.checked_sub(1);
            let range = activation.map_or(0, |it| floors[it])
                ..floors.get(level).copied().unwrap_or(frames.len());
            let compiled = activation
                .into_iter()
                .flat_map(|it| self.metadata.machine.positions(it));
            frames[range]
                .iter()
                .rev()
                .map(|frame| frame.site())
                .chain(compiled.map(|at| self.metadata.site(at)))
        };
        (0..=floors.len())
            .rev()
            .flat_map(level)
            .filter(|site| !matches!(site.method.class.origin, Origin::Hidden(_)))
    }

    /// The trace for a new throwable. One that Java code `constructed` leaves out the frames that did.
    pub(super) fn trace(&self, class: Handle<Class>, constructed: bool) -> Vec<u32> {
        let is_own = |name: &'static str| {
            move |site: &Site| {
                constructed
                    && site.method.name() == name
                    && class.is_subtype_of(site.method.class.id)
            }
        };
        let sites = self
            .call_sites()
            .skip_while(is_own("fillInStackTrace"))
            .skip_while(is_own("<init>"));
        sites
            .take(MAX_DEPTH)
            .flat_map(|site| [site.method.id.0, site.bci.0.into()])
            .collect()
    }

    pub(super) fn trace_size(&self, trace: &[u32]) -> u64 {
        self.metadata
            .primitive_array(Primitive::Int)
            .layout
            .size(trace.len() as u32)
    }

    /// Stores a trace for which room has been made, and counts the throwable.
    pub(super) fn attach_trace(&mut self, throwable: Object, trace: &[u32]) {
        let array = self.take(
            self.metadata.primitive_array(Primitive::Int),
            trace.len() as u32,
        );
        array.fill(trace);
        throwable.set(self.known.backtrace, array.reference());
        let class = self.metadata.class_of(throwable);
        if self.options.audit {
            self.run.audit.add_trace(class, trace);
        }
        match self
            .run
            .exceptions
            .iter_mut()
            .find(|counted| counted.0 == class)
        {
            Some(counted) => counted.1 += 1,
            None => self.run.exceptions.push((class, 1)),
        }
    }

    pub fn fill_in_stack_trace(&mut self, mut throwable: Object) -> Flow<Object> {
        let trace = self.trace(self.metadata.class_of(throwable), true);
        self.holding(&mut throwable, |runtime| {
            runtime.make_room(runtime.trace_size(&trace))
        })?;
        self.attach_trace(throwable, &trace);
        Ok(throwable)
    }

    /// The frames of a stored trace.
    pub fn traced_sites<'a>(&'a self, trace: &'a Object) -> impl ExactSizeIterator<Item = Site> {
        let site = |pair: &[u32]| {
            self.metadata.site(Position {
                method: MethodId(pair[0]),
                bci: Bci(pair[1] as u16),
            })
        };
        trace.elements().chunks_exact(2).map(site)
    }
}
