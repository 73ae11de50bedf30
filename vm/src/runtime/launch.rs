//! One run from start to end: what `java` does around `main`, and the reset that readies the VM for the next.

use super::{Abrupt, Console, Flow, RunState, Runtime, Stream};
use crate::heap::Object;
use crate::metadata::{Class, Handle, LinkError, Method};
use crate::{Ending, Evidence, Options, Outcome};
use jitfuzz_classfile::Access;

impl Runtime {
    /// Runs a program, then resets the runtime for the next run.
    ///
    /// # Safety
    /// Every earlier run must have returned, and none of their objects may be used again.
    pub unsafe fn run(
        &mut self,
        options: &Options,
        main_class: &str,
        arguments: &[String],
        console: Console,
    ) -> Outcome {
        self.options.clone_from(options);
        self.options.disable_jit |= !crate::JIT_SUPPORTED;
        self.run.console = console;
        let fuel = options
            .fuel
            .map_or(i64::MAX, |fuel| fuel.try_into().unwrap_or(i64::MAX));
        let context = self.context();
        context.fuel = fuel;
        context.exception = 0;
        context.halted = false;
        self.start_tiering();

        // SAFETY: the caller's promise.
        let launched = self.on_new_span(|runtime| unsafe { runtime.launch(main_class, arguments) });
        let ending = match launched {
            Ok(code) => Ending::Exit(code),
            Err(Abrupt) => self.run.ending.take().unwrap_or(Ending::OutOfFuel),
        };
        let is_audited = options.audit && matches!(ending, Ending::Exit(_));
        let audit = is_audited.then(|| self.finish_audit());
        let is_cut_short = !self.run.console.flush() && matches!(ending, Ending::Exit(_));
        let ending = if is_cut_short {
            Ending::OutputLimit
        } else {
            ending
        };

        self.forget_initialization();
        let methods = self.end_tiering();
        let RunState {
            console,
            evidence,
            observed,
            exceptions,
            ..
        } = std::mem::take(&mut self.run);
        let exceptions = exceptions
            .into_iter()
            .map(|(class, count)| (class.name.clone(), count))
            .collect();
        let evidence = Evidence {
            methods,
            exceptions,
            collections: self.heap.collections(),
            ..evidence
        };
        let Console {
            kept: [stdout, stderr],
            log,
            ..
        } = console;
        let fuel_used = fuel.abs_diff(self.context().fuel.max(0));
        Outcome {
            ending,
            stdout,
            stderr,
            fuel_used,
            observed,
            log,
            evidence,
            audit,
        }
    }

    /// Gives the exit code, unless the run is halted.
    ///
    /// # Safety
    /// No object of an earlier run may be used again.
    unsafe fn launch(&mut self, main_class: &str, arguments: &[String]) -> Flow<i32> {
        let context = self.metadata.machine.context_mut();
        // SAFETY: the caller's promise.
        if let Err(cause) = unsafe { self.heap.reset(&self.options, context) } {
            return Err(self.halt(Ending::CouldNotLoad(format!(
                "could not reserve the heap: {cause}"
            ))));
        }
        let (class, main) = self
            .find_main(main_class)
            .map_err(|ending| self.halt(ending))?;
        // SAFETY: both come from `find_main`.
        if unsafe { self.run_main(class, main, arguments) }.is_ok() {
            return Ok(0);
        }
        let report = self
            .known
            .throwable
            .method("reportUncaught", "(Ljava/lang/Throwable;)V")
            .expect("the library has it");
        let uncaught = self.take_exception()?;
        // SAFETY: the method is static and takes a throwable.
        if unsafe { self.invoke(report, &[uncaught.reference()]) }.is_err() {
            let second = self.take_exception()?;
            let name = self.metadata.class_of(second).java_name();
            let line = format!(
                "\nException: {name} thrown from the UncaughtExceptionHandler in thread \"main\"\n"
            );
            self.print(Stream::Err, &line)?;
        }
        Ok(1)
    }

    /// Clears the pending exception and returns it, unless the run has been halted.
    fn take_exception(&mut self) -> Flow<Object> {
        let exception = self.pending_exception();
        let context = self.context();
        context.exception = 0;
        if context.halted {
            return Err(Abrupt);
        }
        exception.ok_or(Abrupt)
    }

    fn find_main(&mut self, name: &str) -> Result<(Handle<Class>, Handle<Method>), Ending> {
        let loaded = self.metadata.load(&name.replace('.', "/"));
        let class = loaded
            .and_then(|class| self.verify(class).map(|()| class))
            .map_err(|error| match error {
                LinkError::Unsupported(what) => Ending::Unsupported(what),
                error => Ending::CouldNotLoad(format!(
                    "could not find or load main class {name}: {error}"
                )),
            })?;
        let declared = |owner: Handle<Class>| {
            let main = owner.file.as_ref()?.main_method()?;
            owner.method(&main.name, &main.descriptor)
        };
        let can_start = |main: &Handle<Method>| {
            main.access.contains(Access::STATIC)
                || class.is_concrete() && class.method("<init>", "()V").is_some()
        };
        match class.ancestry().find_map(declared).filter(can_start) {
            Some(main) => Ok((class, main)),
            None => Err(Ending::CouldNotLoad(format!(
                "class {name} has no `public static void main(String[])`"
            ))),
        }
    }

    /// Initializes the classes that a JDK initializes before `main`, so that they cannot fail later for lack of stack or
    /// heap. This code is the same in every run, so it is not compiled.
    fn boot(&mut self) -> Flow {
        let classes = [
            self.known.string,
            self.known.class,
            self.metadata.library_class("java/lang/System"),
        ];
        let threshold = std::mem::replace(&mut self.options.threshold, u32::MAX);
        let booted = classes
            .into_iter()
            .try_for_each(|class| self.initialize(class));
        self.options.threshold = threshold;
        booted
    }

    /// # Safety
    /// `main` must be a method of `class` or of a superclass, and take a `String[]` or nothing. Unless it is
    /// static, the class must be concrete and have a constructor that takes nothing.
    unsafe fn run_main(
        &mut self,
        class: Handle<Class>,
        main: Handle<Method>,
        arguments: &[String],
    ) -> Flow {
        self.boot()?;
        self.initialize(class)?;
        let string = self.known.string;
        let strings = self.linked(|metadata| metadata.array_of(string))?;
        let mut array = self.allocate(strings, arguments.len() as u32)?;
        // SAFETY: the array is a `String[]`, and it is held whenever a string is allocated.
        unsafe {
            for (index, argument) in arguments.iter().enumerate() {
                let argument = self.holding(&mut array, |runtime| runtime.new_text(argument))?;
                array.set_element(index as i32, argument.reference());
            }
        }
        let mut words = Vec::new();
        if !main.access.contains(Access::STATIC) {
            // SAFETY: the array is live, and making the receiver leaves the stack as it was.
            let receiver =
                unsafe { self.holding(&mut array, |runtime| runtime.new_main_object(class)) }?;
            words.push(receiver.reference());
        }
        words.push(array.reference());
        words.truncate(main.arguments.len());
        // SAFETY: these are the receiver, if it has one, and the `String[]`, if it takes one.
        unsafe { self.invoke(main, &words).map(drop) }
    }

    /// The receiver of a `main` that is not static.
    fn new_main_object(&mut self, class: Handle<Class>) -> Flow<Object> {
        let constructor = class
            .method("<init>", "()V")
            .expect("`find_main` checks that");
        let mut object = self.allocate(class, 0)?;
        let receiver = object.reference();
        // SAFETY: the object is new, and is held while its constructor runs. That takes only its receiver.
        unsafe {
            self.holding(&mut object, |runtime| {
                runtime.invoke(constructor, &[receiver])
            })
        }?;
        Ok(object)
    }
}
