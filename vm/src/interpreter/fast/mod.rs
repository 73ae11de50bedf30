//! The fast interpreter. It reads the raw bytecode itself, without the decoder that the other tiers share.
//!
//! Each instruction gets a [`Word`] at its own bytecode index, with its operands resolved. Where a common sequence starts,
//! the word is a superinstruction that does all of it. The words of the sequence's other instructions stay, so a jump, a
//! handler or a deoptimization can land on any of them.

mod execute;
mod fuse;
mod registers;
mod slow;
mod translate;
mod word;

use crate::Ending;
use crate::runtime::{Flow, Next, Runtime};
use jitfuzz_jit::FailedCheck;
use word::Word;

/// A word for each byte of a method's code.
pub struct FusedCode(Box<[Word]>);

/// Why the loop of [`execute`] stopped. It has stored its place in the frame and the stack.
enum Stop {
    /// The instruction needs the runtime. Its operands are still on the stack.
    Slow,
    Throw(FailedCheck),
    /// A backward branch has been taken, and OSR is due.
    HotLoop,
    OutOfFuel,
    /// A method has returned to a caller that the loop cannot go on in.
    Returned,
}

/// Runs the innermost frame, and the frames above `floor` that it calls or returns to, for as long as it can.
pub(super) fn run(runtime: &mut Runtime, floor: usize) -> Flow<Next> {
    let method = runtime.stack.frame().method;
    let code = method.fused.get_or_init(|| {
        let mut words = translate::translate(&mut runtime.metadata, method);
        fuse::fuse(&mut words, method.bytes());
        FusedCode(words)
    });
    let stop = match runtime.watches_interpreter() {
        false => execute::execute::<false>(runtime, code, floor),
        true => execute::execute::<true>(runtime, code, floor),
    };
    match stop {
        Stop::Slow => slow::complete(runtime),
        Stop::Throw(check) => Err(runtime.throw(check)),
        Stop::HotLoop => runtime.enter_loop(),
        Stop::OutOfFuel => Err(runtime.halt(Ending::OutOfFuel)),
        Stop::Returned => Ok(Next::Returned),
    }
}
