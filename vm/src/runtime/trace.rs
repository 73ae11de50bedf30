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
        let floors = &self.run.activation_floors[..self.metadata.machine.activations()];
        let frames = &self.stack.frames;
        // Interpreted frames and activations of compiled code alternate on the stack. Level 0 is the interpreted frames
        // below the first activation. Level n is activation n - 1, with the interpreted frames just above it.
        let level = move |level: usize| {
            let activation = level.checked_sub(1);
            let start = activation.map_or(0, |it| floors[it]);
            let end = floors.get(level).copied().unwrap_or(frames.len());
            let interpreted = frames[start..end].iter().rev().map(|frame| frame.site());
            let compiled = activation
                .into_iter()
                .flat_map(|it| self.metadata.machine.positions(it));
            interpreted.chain(compiled.map(|at| self.metadata.site(at)))
        };
        (0..=floors.len())
            .rev()
            .flat_map(level)
            .filter(|site| !matches!(site.method.class.origin, Origin::Hidden(_)))
    }

    /// The trace for a new throwable. If Java code `constructed` it, the trace leaves out its `fillInStackTrace` and its
    /// constructors.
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
    ///
    /// # Safety
    /// `throwable` must be a live instance of `Throwable`.
    pub(super) unsafe fn attach_trace(&mut self, throwable: Object, trace: &[u32]) {
        let array = self.take(
            self.metadata.primitive_array(Primitive::Int),
            trace.len() as u32,
        );
        // SAFETY: the array is a new `int[]`, `take` does not collect, and a throwable has that field.
        unsafe {
            array.fill(trace);
            throwable.set(self.known.backtrace, array.reference());
        }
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

    /// # Safety
    /// `throwable` must be a live instance of `Throwable`.
    pub unsafe fn fill_in_stack_trace(&mut self, mut throwable: Object) -> Flow<Object> {
        let trace = self.trace(self.metadata.class_of(throwable), true);
        let size = self.trace_size(&trace);
        // SAFETY: the throwable is held while room is made, so it stays live.
        unsafe {
            self.holding(&mut throwable, |runtime| runtime.make_room(size))?;
            self.attach_trace(throwable, &trace);
        }
        Ok(throwable)
    }

    /// The frames of a stored trace.
    ///
    /// # Safety
    /// `trace` must be the live `backtrace` of a throwable.
    pub unsafe fn traced_sites<'a>(
        &'a self,
        trace: &'a Object,
    ) -> impl ExactSizeIterator<Item = Site> {
        let site = |pair: &[u32]| {
            self.metadata.site(Position {
                method: MethodId(pair[0]),
                bci: Bci(pair[1] as u16),
            })
        };
        // SAFETY: a backtrace is an `int[]`, and nothing can collect while the runtime is borrowed.
        unsafe { trace.elements() }.chunks_exact(2).map(site)
    }
}
