//! The two interpreters. They share the frame layout and the runtime, and nothing of what an opcode computes.
//!
//! Neither recurses to make a call: a callee's frame is opened on the same stack and run by the same loop.

mod decoded;
mod fast;

pub use decoded::DecodedCode;
pub use fast::FusedCode;

use crate::runtime::{Flow, Next, Runtime};

/// Goes on from `next` until the frames above `floor` have returned, or an exception has closed them.
///
/// # Safety
/// The frames above `floor` must be frames of verified code. Each must be at the start of an instruction, with slots
/// that hold what the verifier found there, and must lie within the stack's mapping.
pub unsafe fn run(runtime: &mut Runtime, floor: usize, mut next: Flow<Next>) -> Flow {
    loop {
        match next {
            Ok(Next::Frame) => {}
            Ok(Next::Returned) if runtime.stack.frames.len() == floor => return Ok(()),
            Ok(Next::Returned) => {
                let caller = runtime.stack.frame();
                caller.bci = caller.site().after_invoke();
            }
            Err(_) => runtime.unwind(floor)?,
        }
        // SAFETY: the caller's promise holds at first, and every instruction, call and handler preserves it.
        next = unsafe {
            if runtime.options.decoded {
                decoded::run(runtime)
            } else {
                fast::run(runtime, floor)
            }
        };
    }
}
