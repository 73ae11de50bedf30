//! The fast interpreter. It reads the raw bytecode itself, without the decoder that the other tiers share.
//!
//! # How it works
//!
//! At a method's first interpreted call, [`translate`] makes an array with one [`Word`] for each byte of its code. The
//! word at an instruction's bytecode index holds an operation and its resolved operands, such as a field's offset or a
//! method's id. A position in the array is therefore a bytecode index, and branches need no table.
//!
//! Then [`fuse`] looks for common sequences, and replaces the first word of each with a *superinstruction* that does the
//! work of the whole sequence. The other words stay as they were:
//!
//! ```text
//! bci    bytecode    word
//! 0      iload_1     AddLocals, length 3     adds locals 1 and 2, and goes on at 3
//! 1      iload_2     AddLocal, length 2      only reached by a jump to 1
//! 2      iadd        Iadd, length 1          only reached by a jump to 2
//! ```
//!
//! [`execute`] loops over the words, and keeps the current word, the top of the stack and the locals in machine
//! registers. It makes simple calls and returns itself. For anything that may collect, link, initialize a class or
//! compile, it writes those registers back and returns a [`Stop`]. [`run`] then asks the runtime, mostly through [`slow`].
//!
//! # Why it is right
//!
//! - Every instruction keeps a word that starts there. So a jump, a handler or a rebuilt frame can land on any of them.
//! - Only the last instruction of a superinstruction may jump or throw. So the others always complete, and an exception
//!   has the same bytecode index as it would have without fusing.
//! - Resolving early is invisible, since it runs no Java code. An instruction that fails to resolve gets the word `Slow`,
//!   and throws its error only if it is reached.
//! - The words outlast a run, so they hold nothing that depends on one. Whether a class is initialized, or a constant
//!   has been made, is tested each time.
//! - The loop never collects. So the collector only ever sees a stack whose `top` has been written back.
//! - The loop checks neither the bounds of a frame nor the type of a slot. The verifier has done both, and a frame is
//!   only opened where all of it fits the stack.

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
    /// A method has returned, and the loop cannot continue its caller: that frame is below the floor or has no words.
    Returned,
}

/// Runs the innermost frame, and the frames above `floor` that it calls or returns to, for as long as it can.
///
/// # Safety
/// As for [`interpreter::run`](super::run).
pub(super) unsafe fn run(runtime: &mut Runtime, floor: usize) -> Flow<Next> {
    let method = runtime.stack.frame().method;
    let code = method.fused.get_or_init(|| {
        let mut words = translate::translate(&mut runtime.metadata, method);
        fuse::fuse(&mut words, method.bytes());
        FusedCode(words)
    });
    // SAFETY: the words are those of the innermost frame's method. The loop leaves the frames well typed, with the
    // innermost at the instruction that `stop` is about.
    unsafe {
        let stop = if runtime.watches_interpreter() {
            execute::execute::<true>(runtime, code, floor)
        } else {
            execute::execute::<false>(runtime, code, floor)
        };
        match stop {
            Stop::Slow => slow::complete(runtime),
            Stop::Throw(check) => Err(runtime.throw(check)),
            Stop::HotLoop => runtime.enter_loop(),
            Stop::OutOfFuel => Err(runtime.halt(Ending::OutOfFuel)),
            Stop::Returned => Ok(Next::Returned),
        }
    }
}
