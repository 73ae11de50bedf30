//! What compiled code asks of the VM.

use super::{Deoptimization, Machine};
use crate::abi::{ClassId, MethodId, Position, StaticSlot};

/// The VM, as seen from running code.
pub trait Host {
    /// The machine that the code is installed in.
    fn machine(&mut self) -> &mut Machine;

    /// Serves a request and returns its result, if it has one. It may collect, compile, and enter compiled code again. To
    /// throw, it sets [`Context::exception`](crate::abi::Context::exception); to end the run,
    /// [`Context::halted`](crate::abi::Context::halted). A panic here aborts the process.
    ///
    /// # Safety
    /// The request must come from the innermost activation of this host's machine, with nothing collected since.
    unsafe fn serve(&mut self, request: Request<'_>) -> u64;
}

/// One call from compiled code into the VM. [`Machine::caller`] tells where it came from.
#[derive(Debug)]
pub enum Request<'a> {
    /// Run a method that has no machine code as its entry, or [`MethodId::UNLINKED`]. Fuel is yet to be charged.
    Invoke(MethodId, Arguments<'a>),
    /// Rebuild these frames, run them to completion in the interpreter, and return the outermost one's result. The
    /// compiled frame is already gone.
    Resume(Box<Deoptimization>),
    /// Allocate an instance of an initialized class.
    Allocate(ClassId),
    /// Allocate an array of this array class. The length is not negative.
    AllocateArray(ClassId, i32),
    /// Carry out a `multianewarray` with these lengths, outermost first. They have not been checked.
    AllocateMultiArray(ClassId, Vec<i32>),
    /// Initialize the class.
    Initialize(ClassId),
    /// Fill the slot of a [`Constant::Object`](crate::Constant::Object), and return the object.
    MakeConstant(StaticSlot),
    /// Throw the exception for a failed check.
    Throw(FailedCheck),
    /// Throw the error that resolving this instruction gives.
    ThrowLinkageError(Position),
}

/// A failed run-time check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailedCheck {
    /// A null reference was used.
    NullPointer,
    /// An integer was divided by zero.
    DivideByZero,
    /// An array index was out of bounds.
    IndexOutOfBounds {
        /// The index.
        index: i32,
        /// The array's length.
        length: i32,
    },
    /// An array was to have this negative length.
    NegativeArraySize(i32),
    /// A `checkcast` failed.
    ClassCast {
        /// The object's class.
        from: ClassId,
        /// The class that it is not assignable to.
        to: ClassId,
    },
    /// An `aastore` got a value of this class, which the array cannot hold.
    ArrayStore(ClassId),
    /// A `monitorexit` found the monitor free.
    IllegalMonitorState,
    /// A callee's frame did not fit the stack.
    StackOverflow,
}

/// The words of a call, one for each argument. They are not roots: read them before anything can collect.
#[derive(Clone, Copy, Debug)]
pub struct Arguments<'a> {
    pub(super) first: *const u64,
    pub(super) frame: std::marker::PhantomData<&'a [u64]>,
}

impl<'a> Arguments<'a> {
    /// The first `count` of them.
    ///
    /// # Safety
    /// The call must have that many arguments, counting the receiver.
    pub unsafe fn first(self, count: usize) -> &'a [u64] {
        // SAFETY: the caller's outgoing area holds a word for each argument and outlives the request.
        unsafe { std::slice::from_raw_parts(self.first, count) }
    }
}

impl<'a> From<&'a [u64]> for Arguments<'a> {
    fn from(words: &'a [u64]) -> Self {
        Self {
            first: words.as_ptr(),
            frame: std::marker::PhantomData,
        }
    }
}
