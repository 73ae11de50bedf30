//! When a method is compiled and by which compiler, and all else that joins the runtime to the JIT.
//!
//! ```text
//! interpreter --threshold, or OSR--> baseline --budget spent--> optimizer
//!      ^-------------------- deoptimization -----------------------'
//! ```
//!
//! Compilation is synchronous, and each decision follows from the options and from counts, so a run repeats exactly.

mod activity;
mod compile;
mod hierarchy;
mod host;
mod linker;
mod osr;
mod rebuild;

pub use activity::{ActivityId, Tiers};

use crate::metadata::{Handle, Method};
use crate::runtime::{Flow, Runtime};
use jitfuzz_jit::{CodeId, Tier};

impl Runtime {
    /// Counts a call, and returns the compiled code that should run it. `None` means that it is interpreted.
    pub fn code_for_call(&mut self, method: Handle<Method>) -> Flow<Option<CodeId>> {
        let activity = self.activity(method);
        if activity.entry.is_some() {
            return Ok(activity.entry);
        }
        activity.calls = activity.calls.saturating_add(1);
        let calls = activity.calls;
        let wanted = if activity.is_hot {
            Tier::Optimized
        } else {
            Tier::Baseline
        };
        if activity.stays_interpreted || !self.options.compiles() {
            method.plain_entry.set(!method.is_synchronized());
        } else if self.starts_interpreted(method) {
            self.activity(method).loop_trips = 0;
        } else if calls >= self.options.threshold {
            let tier = self.allowed_tier(method, wanted);
            if let Some(code) = self.compile(method, tier, None)? {
                self.set_entry(method, Some(code));
                return Ok(Some(code));
            }
        }
        let activity = self.activity(method);
        activity.interpreted_calls += 1;
        Ok(None)
    }

    /// Whether every call of the method is to reach compiled code by OSR alone.
    fn starts_interpreted(&mut self, method: Handle<Method>) -> bool {
        self.options.osr_eager
            && self.options.osr
            && self.body(method).is_some_and(|body| body.has_loop())
    }

    /// Whether the options, or the directive in its name, keep the optimizer off a method.
    fn stays_baseline(&self, method: Handle<Method>) -> bool {
        self.options.no_ir
            || method.name().contains("__baseline")
            || self
                .options
                .baseline_methods
                .iter()
                .any(|name| name.eq_ignore_ascii_case(method.name()))
    }

    /// The compiler that takes the place of `wanted` under the options.
    fn allowed_tier(&self, method: Handle<Method>, wanted: Tier) -> Tier {
        match (self.stays_baseline(method), self.options.force_c2) {
            (true, _) => Tier::Baseline,
            (_, true) => Tier::Optimized,
            _ => wanted,
        }
    }

    fn set_entry(&mut self, method: Handle<Method>, code: Option<CodeId>) {
        self.activity(method).entry = code;
        self.metadata.machine.set_entry(method.id, code);
    }

    /// Stops entering a method's `obsolete` code, by call or by OSR. Frames that are already in it go on.
    fn discard(&mut self, method: Handle<Method>, obsolete: impl Fn(&Self, CodeId) -> bool) {
        if self
            .activity(method)
            .entry
            .is_some_and(|code| obsolete(self, code))
        {
            self.set_entry(method, None);
        }
        let mut loops = std::mem::take(&mut self.activity(method).loops);
        loops.retain(|it| !it.code.is_some_and(|code| obsolete(self, code)));
        self.activity(method).loops = loops;
    }
}
