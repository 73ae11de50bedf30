//! How much of the native stack Java code may use.
//!
//! The context's `stack_limit` is set from where a run starts, so the depth at which a program overflows does not depend
//! on the thread that runs it. Calls that pass between the tiers at each level put Rust frames on the stack too. They get
//! further segments, so that a recursion that fits in one mode fits in all.

use super::Runtime;

/// What Java frames get of a segment.
const SPAN: usize = 4 << 20;
/// What stays free below the limit, for the VM's own work and for a frame that is entered by OSR.
const RED_ZONE: usize = 1 << 20;
/// Compiled code that the VM calls has at least this much, until the segments are spent.
const HEADROOM: usize = 2 << 20;
const MAX_SEGMENTS: u32 = 32;

fn stack_pointer() -> usize {
    psm::stack_pointer() as usize
}

impl Runtime {
    /// Runs `work` with a whole span.
    pub(super) fn on_new_span<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        stacker::maybe_grow(SPAN + RED_ZONE, SPAN + RED_ZONE, || {
            let outer = std::mem::replace(&mut self.context().stack_limit, stack_pointer() - SPAN);
            let result = work(self);
            self.context().stack_limit = outer;
            result
        })
    }

    /// Runs `work`, which calls compiled code, with room for a deep recursion.
    #[inline]
    pub(super) fn with_headroom<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if stack_pointer() >= self.context().stack_limit + HEADROOM
            || self.run.stack_segments == MAX_SEGMENTS
        {
            return work(self);
        }
        self.run.stack_segments += 1;
        let result = self.on_new_span(work);
        self.run.stack_segments -= 1;
        result
    }

    /// Runs `work`, which runs no Java code but may recurse deeply.
    pub fn with_red_zone<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        stacker::maybe_grow(RED_ZONE, SPAN, || work(self))
    }

    pub(super) fn native_stack_is_spent(&mut self) -> bool {
        stack_pointer() < self.context().stack_limit
    }
}
