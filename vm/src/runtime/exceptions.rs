//! The exceptions that the VM throws, worded as HotSpot words them, and the search for a handler in interpreted frames.

use super::{Abrupt, Flow, Runtime};
use crate::Ending;
use crate::heap::Object;
use crate::metadata::{LinkError, LinkResult, Linkage, whereabouts};
use jitfuzz_classfile::{Bci, Kind};
use jitfuzz_jit::FailedCheck;

impl Runtime {
    /// Throws an exception of a library class, with the pending one, if there is any, as its cause. It runs no Java code,
    /// so it works when the stack or the heap is full.
    #[cold]
    pub fn raise(&mut self, class: &str, message: Option<&str>) -> Abrupt {
        if let Ok(exception) = self.new_exception(class, message) {
            self.context().exception = exception.reference();
        }
        Abrupt
    }

    fn new_exception(&mut self, class: &str, message: Option<&str>) -> Flow<Object> {
        let class = self.metadata.library_class(class);
        assert!(
            class.is_subtype_of(self.known.throwable.id),
            "only a throwable can be thrown"
        );
        self.initialize(class)?;
        let message = message.map(|text| text.encode_utf16().collect::<Vec<_>>());
        let trace = self.trace(class, false);
        let message_size = message.as_ref().map_or(0, |units| self.string_size(units));
        self.overdraw(class.layout.size(0) + message_size + self.trace_size(&trace))?;
        let exception = self.take(class, 0);
        let cause = self.context().exception;
        let message = message.map_or(0, |units| self.take_string(&units).reference());
        // SAFETY: the class is a throwable and the cause is a root. Room was made for all of this, so nothing moves.
        unsafe {
            exception.set(self.known.cause, cause);
            exception.set(self.known.message, message);
            self.attach_trace(exception, &trace);
        }
        Ok(exception)
    }

    /// Throws the exception for a failed run-time check.
    #[cold]
    pub fn throw(&mut self, check: FailedCheck) -> Abrupt {
        let (class, message) = match check {
            FailedCheck::NullPointer => ("java/lang/NullPointerException", None),
            FailedCheck::DivideByZero => {
                ("java/lang/ArithmeticException", Some("/ by zero".into()))
            }
            FailedCheck::IndexOutOfBounds { index, length } => (
                "java/lang/ArrayIndexOutOfBoundsException",
                Some(format!("Index {index} out of bounds for length {length}")),
            ),
            FailedCheck::NegativeArraySize(length) => (
                "java/lang/NegativeArraySizeException",
                Some(length.to_string()),
            ),
            FailedCheck::ClassCast { from, to } => {
                let from = self.metadata.class(from);
                let to = self.metadata.class(to);
                let remark = whereabouts(from, to);
                (
                    "java/lang/ClassCastException",
                    Some(format!(
                        "class {} cannot be cast to class {} {remark}",
                        from.java_name(),
                        to.java_name()
                    )),
                )
            }
            FailedCheck::ArrayStore(class) => (
                "java/lang/ArrayStoreException",
                Some(self.metadata.class(class).java_name()),
            ),
            FailedCheck::IllegalMonitorState => ("java/lang/IllegalMonitorStateException", None),
            FailedCheck::StackOverflow => {
                self.run.observed.stack_exhaustion = true;
                ("java/lang/StackOverflowError", None)
            }
        };
        self.raise(class, message.as_deref())
    }

    /// The object of a reference, or a `NullPointerException`.
    ///
    /// # Safety
    /// As for [`Object::at`].
    #[inline]
    pub unsafe fn non_null(&mut self, reference: u64) -> Flow<Object> {
        // SAFETY: the caller's promise.
        unsafe { Object::at(reference) }.ok_or_else(|| self.throw(FailedCheck::NullPointer))
    }

    /// The exception that is being thrown, if there is one.
    pub(super) fn pending_exception(&mut self) -> Option<Object> {
        // SAFETY: it is a root that holds null or a throwable.
        unsafe { Object::at(self.context().exception) }
    }

    /// Runs `link`, and throws its error if it fails.
    #[inline]
    pub fn linked<T>(
        &mut self,
        link: impl FnOnce(&mut crate::metadata::Metadata) -> LinkResult<T>,
    ) -> Flow<T> {
        link(&mut self.metadata).map_err(|error| self.linkage_error(error))
    }

    #[cold]
    pub fn linkage_error(&mut self, error: LinkError) -> Abrupt {
        match error {
            LinkError::Unsupported(what) => self.halt(Ending::Unsupported(what)),
            LinkError::Throw(kind, message) => self.raise(&kind.class_name(), Some(&message)),
            LinkError::Missing(name) => {
                self.raise(
                    "java/lang/ClassNotFoundException",
                    Some(&name.replace('/', ".")),
                );
                self.linkage_error(Linkage::NoClassDefFound.with(name))
            }
        }
    }

    /// Closes frames until one above `floor` has a handler for the pending exception, and readies it to go on there.
    pub fn unwind(&mut self, floor: usize) -> Flow {
        while !self.context().halted && self.stack.frames.len() > floor {
            let frame = *self.stack.frame();
            let Some(target) = self.find_handler() else {
                self.unlock_and_close();
                continue;
            };
            self.stack.top = frame.lock() + 1;
            let exception = std::mem::take(&mut self.context().exception);
            self.stack.push(Kind::Ref, exception);
            self.stack.frame().bci = target;
            // A handler can form a loop, so a backward jump to one costs fuel as a back edge does.
            return self.burn(u64::from(target <= frame.bci));
        }
        Err(Abrupt)
    }

    fn find_handler(&mut self) -> Option<Bci> {
        let frame = *self.stack.frame();
        let exception = self.pending_exception().expect("an exception is pending");
        let thrown = self.metadata.class_of(exception);
        let mut covering = frame
            .method
            .code()?
            .handlers
            .iter()
            .filter(|handler| handler.covers(frame.bci));
        let mut catches = |index| {
            self.metadata
                .catch_type(frame.method, index)
                .is_some_and(|it| thrown.is_subtype_of(it.id))
        };
        covering
            .find(|handler| handler.catch_type.is_none_or(&mut catches))
            .map(|handler| handler.target)
    }
}
