//! On-stack replacement: an interpreted frame that has just branched backward goes on in compiled code.

use super::activity::LoopCode;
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

    /// Replaces the innermost frame, which is at a loop header, if there is code to be had for that.
    pub fn enter_loop(&mut self) -> Flow<Next> {
        let frame = *self.stack.frame();
        let method = frame.method;
        let body = self.body(method);
        let locals = &self.stack.slots()[frame.local(0)..];
        let entry = body
            .and_then(|body| body.osr_entry(frame.bci, |slot| locals[usize::from(slot)] as u32));
        let Some(code) = entry
            .map(|entry| self.code_for_loop(method, entry))
            .transpose()?
            .flatten()
        else {
            self.activity(method).loop_trips = 0;
            return Ok(Next::Frame);
        };
        let tier = self.metadata.machine.code(code).tier;
        let counts = [
            1,
            self.stack.top - frame.lock() - 1,
            method.is_synchronized().into(),
            0,
        ];
        self.record_transition(method, Transition::new(tier, None, counts));
        match tier {
            Tier::Baseline => self.activity(method).baseline_osr_entries += 1,
            _ => self.activity(method).optimized_osr_entries += 1,
        }
        let words = self.osr_words(frame);
        self.stack.close();
        let Some(visit) = self.options.osr_exit_after else {
            return self.run_compiled(code, method, &words);
        };
        let outer = std::mem::replace(&mut self.context().exit_countdown, i64::from(visit) - 1);
        let next = self.run_compiled(code, method, &words);
        self.context().exit_countdown = outer;
        next
    }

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
        let asked = self.allowed_tier(
            method,
            if optimize {
                Tier::Optimized
            } else {
                Tier::Baseline
            },
        );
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
        let (top, lock) = (self.stack.top, frame.lock());
        let slots = self.stack.slots();
        let mut words = [
            &slots[frame.local(0)..lock],
            &slots[lock + 1..top],
            &slots[lock..=lock],
        ]
        .concat();
        if planted!(self.options.compile.plant, OsrDropsLongHigh) {
            long_locals(&frame.method).for_each(|slot| words[slot + 1] = 0);
        }
        words
    }
}

/// The slots that a method loads a `long` from.
fn long_locals(method: &Method) -> impl Iterator<Item = usize> {
    let loads_long = |opcode: Opcode| opcode.effect() == Some((&[], Some(Kind::Long)));
    instructions(method.bytes())
        .flatten()
        .filter_map(move |instruction| match instruction.operand {
            Operand::Local(slot) if loads_long(instruction.opcode) => Some(slot.into()),
            _ => None,
        })
}
