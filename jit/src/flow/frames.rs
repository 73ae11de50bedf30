//! Whether a frame fits the bytecode at its position: the optimizer's shape of one, or one that has
//! been rebuilt.

use super::{Body, Variable};
use crate::code::FrameShape;
use crate::machine::FrameImage;
use jitfuzz_classfile::{Bci, Kind};
use smallvec::SmallVec;

impl Body {
    /// Checks a rebuilt frame against the bytecode: its operands, its live locals and its lock.
    pub fn check_frame(&self, frame: &FrameImage, innermost: bool) -> Result<(), String> {
        let has_local = |it: Variable| {
            frame
                .locals
                .iter()
                .any(|&(slot, value)| (slot, value.kind()) == (it.slot, it.kind))
        };
        let stack: SmallVec<[Kind; 8]> = frame.stack.iter().map(|value| value.kind()).collect();
        self.check_state(
            frame.position.bci,
            has_local,
            &stack,
            frame.lock.is_some(),
            innermost,
        )
    }

    pub(crate) fn check_shape(&self, shape: &FrameShape, innermost: bool) -> Result<(), String> {
        let has_local = |it: Variable| shape.locals.contains(&(it.slot, it.kind));
        self.check_state(
            shape.position.bci,
            has_local,
            &shape.stack,
            shape.locked,
            innermost,
        )
    }

    fn check_state(
        &self,
        bci: Bci,
        has_local: impl Fn(Variable) -> bool,
        operands: &[Kind],
        locked: bool,
        innermost: bool,
    ) -> Result<(), String> {
        if locked != self.is_synchronized() {
            return Err(format!(
                "the frame at {bci} {} a lock",
                if locked { "has" } else { "lacks" }
            ));
        }
        let mut problem = None;
        let earlier = self
            .blocks_by_bci
            .partition_point(|&block| self.block(block).bci <= bci);
        for block in self.blocks_by_bci[..earlier]
            .iter()
            .rev()
            .map(|&block| self.block(block))
        {
            let Ok(at) = block
                .steps
                .binary_search_by_key(&bci, |step| self.instructions[step.instruction].bci)
            else {
                continue;
            };
            let mut stack = block.stack.clone();
            for step in &block.steps[..at] {
                self.signatures[step.instruction].apply(&mut stack, |kind| kind, |&kind| kind);
            }
            if !innermost {
                stack.truncate(
                    stack.len() - self.signatures[block.steps[at].instruction].pops().len(),
                );
            }
            let mut live = block.steps[at]
                .live
                .iter()
                .map(|variable| self.variables[variable]);
            problem = if stack[..] != *operands {
                Some(format!(
                    "the operands at {bci} are {operands:?}, not {stack:?}"
                ))
            } else if let Some(lost) = live.find(|&it| !has_local(it)) {
                Some(format!(
                    "local {} is a live {:?} at {bci}, but the frame lacks it",
                    lost.slot, lost.kind
                ))
            } else {
                return Ok(());
            };
        }
        Err(problem.unwrap_or_else(|| format!("no reachable instruction starts at {bci}")))
    }
}
