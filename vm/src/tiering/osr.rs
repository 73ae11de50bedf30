//! On-stack replacement (OSR): an interpreted frame that has just branched backward continues in compiled code.
//!
//! # How it works
//!
//! 1. Both interpreters report each backward branch to [`Runtime::count_back_edge`]. When the method's count reaches
//!    `TIER_OSR_BACKEDGE`, they move the frame to the branch's target and call [`Runtime::enter_loop`].
//! 2. The method is compiled again, with that loop header as its entry. The result is kept for each header and compiler,
//!    and so is a failure. Without code, the count restarts and the interpreter goes on.
//! 3. The frame's slots are copied out as the arguments of that code: locals, operands, then the lock. The interpreter
//!    frame is closed, and the code is called.
//! 4. The code finishes the whole call. If it returns or throws, the caller sees what the interpreter would have given
//!    it. If it deoptimizes, the rebuilt frame takes the place of the one that was closed.
//!
//! # Why it is right
//!
//! - Between two instructions, a frame's slots are its whole state. Monitors are counted in their objects, so they need
//!   no transfer. Only the lock of a synchronized method is passed on, and the compiled code releases it.
//! - The copied words are not roots, but nothing collects while they are in use. Compiling comes before the copy, and
//!   the code moves its arguments into its own frame before its first safepoint.
//! - The compilers copy a subroutine for each `jsr`, so a loop in one has several entries. The return addresses in the
//!   frame's locals select the right one.
//! - The interpreter frame is closed first, so a stack trace shows the method once.

use super::activity::LoopCode;
use crate::evidence::FrameCounts;
use crate::metadata::{Handle, Method};
use crate::runtime::{Flow, InterpreterFrame, Next, Runtime};
use crate::{OsrTier, Transition};
use jitfuzz_classfile::{Kind, Opcode, Operand, instructions};
use jitfuzz_jit::{CodeId, OsrEntry, Tier, planted};

impl Runtime {
    /// Counts a back edge, and says whether to try [`Runtime::enter_loop`].
    #[inline]
    pub fn count_back_edge(&mut self, method: Handle<Method>) -> bool {
        let activity = self.tiers.of(method);
        activity.back_edges += 1;
        activity.loop_trips = activity.loop_trips.saturating_add(1);
        activity.loop_trips >= self.options.osr_backedge
            && !activity.stays_interpreted
            && self.options.osr
            && self.options.compiles()
    }

    /// Continues the innermost frame in compiled code, if its loop can be compiled.
    ///
    /// # Safety
    /// That frame must be well typed, and must have just branched backward to its `bci`.
    pub unsafe fn enter_loop(&mut self) -> Flow<Next> {
        let frame = *self.stack.frame();
        let method = frame.method;
        let body = self.body(method);
        let locals = &self.stack.slots()[frame.local(0)..];
        let entry = body
            .and_then(|body| body.osr_entry(frame.bci, |slot| locals[usize::from(slot)] as u32));
        let code = match entry {
            Some(entry) => self.code_for_loop(method, entry)?,
            None => None,
        };
        let Some(code) = code else {
            self.activity(method).loop_trips = 0;
            return Ok(Next::Frame);
        };
        let tier = self.metadata.machine.code(code).tier;
        let counts = FrameCounts {
            frames: 1,
            operand_slots: self.stack.top - frame.lock() - 1,
            locks: method.is_synchronized().into(),
            removed_objects: 0,
        };
        self.record_transition(method, Transition::new(tier, None, counts));
        match tier {
            Tier::Baseline => self.activity(method).baseline_osr_entries += 1,
            _ => self.activity(method).optimized_osr_entries += 1,
        }
        let words = self.osr_words(frame);
        self.stack.close();
        // `OSR_EXIT_AFTER` counts from this entry, so the countdown of any enclosing code is set aside.
        let outer_countdown = self.options.osr_exit_after.map(|visit| {
            std::mem::replace(&mut self.context().exit_countdown, i64::from(visit) - 1)
        });
        // SAFETY: the code was compiled for this loop header, and the words are the frame that stood there.
        let next = unsafe { self.run_compiled(code, method, &words) };
        if let Some(countdown) = outer_countdown {
            self.context().exit_countdown = countdown;
        }
        next
    }

    /// The code that enters a loop, from the compiler that the options choose. It is compiled on first use.
    fn code_for_loop(&mut self, method: Handle<Method>, entry: OsrEntry) -> Flow<Option<CodeId>> {
        let osr_tier = self.options.osr_tier;
        let activity = self.activity(method);
        let optimize = match osr_tier {
            OsrTier::Tiered => activity.is_hot,
            OsrTier::Alternate => {
                (activity.baseline_osr_entries + activity.optimized_osr_entries) % 2 == 1
            }
            OsrTier::Baseline => false,
            OsrTier::Optimized => true,
        };
        let wanted = if optimize {
            Tier::Optimized
        } else {
            Tier::Baseline
        };
        let asked = self.allowed_tier(method, wanted);
        if let Some(known) = self
            .activity(method)
            .loops
            .iter()
            .find(|it| it.entry == entry && it.asked == asked)
        {
            return Ok(known.code);
        }
        let code = self.compile(method, asked, Some(entry))?;
        self.activity(method)
            .loops
            .push(LoopCode { entry, asked, code });
        Ok(code)
    }

    /// The frame as an OSR entry takes it: locals, operands, lock.
    fn osr_words(&mut self, frame: InterpreterFrame) -> Vec<u64> {
        let top = self.stack.top;
        let lock = frame.lock();
        let slots = self.stack.slots();
        let mut words = [
            &slots[frame.local(0)..lock],
            &slots[lock + 1..top],
            &slots[lock..=lock],
        ]
        .concat();
        if planted!(self.options.compile.plant, OsrDropsLongHigh) {
            for slot in long_locals(&frame.method) {
                words[slot + 1] = 0;
            }
        }
        words
    }
}

/// The slots that a method loads a `long` from. Only a planted bug uses this.
fn long_locals(method: &Method) -> impl Iterator<Item = usize> {
    let loads_long = |opcode: Opcode| opcode.effect() == Some((&[], Some(Kind::Long)));
    instructions(method.bytes())
        .flatten()
        .filter_map(move |instruction| match instruction.operand {
            Operand::Local(slot) if loads_long(instruction.opcode) => Some(slot.into()),
            _ => None,
        })
}
