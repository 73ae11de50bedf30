//! The public face of the VM.

use crate::runtime::{Console, Runtime};
use crate::{ClassPath, Options, Outcome};
use std::io::{self, Write};

/// A JVM with one thread.
///
/// It keeps its memory, the library and the program's loaded classes from run to run. No run can see an earlier one.
pub struct Vm(Box<Runtime>);

impl Vm {
    /// Reserves the address space that all its runs use.
    pub fn new() -> io::Result<Self> {
        Runtime::new().map(|runtime| Self(Box::new(runtime)))
    }

    /// Forgets the program, and takes its classes from here on from `class_path`.
    pub fn load(&mut self, class_path: ClassPath) {
        self.0.metadata.set_class_path(class_path);
    }

    /// Runs the `main` of a class, named with dots or slashes, and keeps the output in the outcome.
    ///
    /// With 5 MiB of the thread's stack left, a run makes no system call. Else it maps a stack of its own.
    pub fn run(&mut self, options: &Options, main_class: &str, arguments: &[String]) -> Outcome {
        self.0
            .run(options, main_class, arguments, Console::default())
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
        self.0.run(
            options,
            main_class,
            arguments,
            Console::streaming(stdout, stderr),
        )
    }
}
