//! The public face of the VM.

use crate::runtime::{Console, Runtime};
use crate::{ClassPath, Options, Outcome};
use std::io::{self, Write};

/// A JVM with one thread.
///
/// It keeps its memory, the library and the program's loaded classes from run to run. No run can see an earlier one.
///
/// If a run panics, for example in a stream given to [`Vm::run_streaming`], the next call starts from a new VM with the
/// same class path. A panic while compiled code is on the stack aborts the process.
pub struct Vm {
    runtime: Box<Runtime>,
    /// Whether a run has begun and not returned. Between calls, that means that it panicked.
    is_running: bool,
}

impl Vm {
    /// Reserves the address space that all its runs use.
    pub fn new() -> io::Result<Self> {
        // SAFETY: the runtime is private, and nothing that a `Vm` returns holds a handle or an object.
        let runtime = Box::new(unsafe { Runtime::new() }?);
        Ok(Self {
            runtime,
            is_running: false,
        })
    }

    /// Forgets the current program, and loads classes from `class_path` from now on.
    pub fn load(&mut self, class_path: ClassPath) {
        if self.is_running {
            // The run that panicked has left frames and records that point to the program's classes.
            *self = Self::new()
                .expect("there is address space for a VM to replace the one that panicked");
        }
        // SAFETY: outside the metadata only the state of a run holds handles to the program's entries, and a run that
        // returns clears that state.
        unsafe { self.runtime.metadata.set_class_path(class_path) };
    }

    /// Runs the `main` of a class, named with dots or slashes, and keeps the output in the outcome.
    ///
    /// If the thread has 5 MiB of stack left, a run makes no system call. Otherwise it maps a stack of its own.
    pub fn run(&mut self, options: &Options, main_class: &str, arguments: &[String]) -> Outcome {
        self.run_on(Console::default(), options, main_class, arguments)
    }

    /// Like [`Vm::run`], but writes the output as it comes. The log goes to `stderr`.
    pub fn run_streaming(
        &mut self,
        options: &Options,
        main_class: &str,
        arguments: &[String],
        stdout: Box<dyn Write>,
        stderr: Box<dyn Write>,
    ) -> Outcome {
        self.run_on(
            Console::streaming(stdout, stderr),
            options,
            main_class,
            arguments,
        )
    }

    fn run_on(
        &mut self,
        console: Console,
        options: &Options,
        main_class: &str,
        arguments: &[String],
    ) -> Outcome {
        if self.is_running {
            self.load(self.runtime.metadata.class_path().clone());
        }
        self.is_running = true;
        // SAFETY: every earlier run of this runtime has returned, and no object leaves a run.
        let outcome = unsafe { self.runtime.run(options, main_class, arguments, console) };
        self.is_running = false;
        outcome
    }
}
