//! A [`Compiler`] as an executor. Each argument of its "program" asks for a call, and a run prints a line with each result.

use std::collections::BTreeMap;
use std::sync::Arc;

use jitfuzz_classfile::{ClassFile, MethodDescriptor};

use super::calls::{Call, Site};
use crate::model::{
    Classes, Compiler, Ending, Error, Evidence, Executor, Leaf, Limits, Mode, Observation, Run,
    TestProgram, Value,
};

/// What a run says between a compilation and its calls. After a crash that tells which of them was under way.
pub(super) const CALLING: &str = "jitfuzz: the method is compiled, and is now called\n";

/// The argument that asks for a call: the positions of the class and of the method, and the bits of each value.
pub(super) fn request(site: &Site, call: &Call) -> String {
    let bits = call.arguments.iter().map(|it| format!(" {}", it.bits()));
    format!("{} {}{}", site.class, site.method, String::from_iter(bits))
}

pub(super) struct Compiled<C> {
    compiler: C,
    classes: Vec<Arc<ClassFile>>,
    requests: Vec<String>,
}

impl<C: Compiler> Compiled<C> {
    pub(super) fn new(compiler: C) -> Self {
        Self {
            compiler,
            classes: Vec::new(),
            requests: Vec::new(),
        }
    }
}

fn compile<C: Compiler>(
    compiler: &mut C,
    class: &ClassFile,
    index: usize,
    evidence: &mut Evidence,
) -> Option<C::Code> {
    let leaf = Leaf {
        class_bytes: &class.to_bytes().expect("it has been read or sent as bytes"),
        class,
        index,
        method: &class.methods[index],
    };
    let code = compiler
        .compile(&leaf)
        .map_err(|reason| evidence.declined(&class.name, &leaf.method.name, reason))
        .ok()?;
    evidence.compiled(&class.name, &leaf.method.name);
    eprint!("{CALLING}");
    Some(code)
}

impl<C: Compiler> Executor for Compiled<C> {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        let Classes::Memory(classes) = &program.classes else {
            unreachable!("the guard reads a program into memory")
        };
        (self.classes, self.requests) = (classes.clone(), program.arguments().into());
        Ok(())
    }

    /// The line of a call is empty if its method is declined.
    fn run(&mut self, _: &Mode, _: Limits) -> Result<Run, Error> {
        let (mut stdout, mut evidence) = (String::new(), Evidence::default());
        let mut methods = BTreeMap::new();
        for request in &self.requests {
            let numbers = Vec::from_iter(
                request
                    .split(' ')
                    .map(|it| it.parse::<i64>().expect("a request has only numbers")),
            );
            let (class, index) = (&*self.classes[numbers[0] as usize], numbers[1] as usize);
            let (code, parameters) = methods.entry((&class.name, index)).or_insert_with(|| {
                let descriptor = MethodDescriptor::parse(&class.methods[index].descriptor)
                    .expect("it is a leaf's");
                (
                    compile(&mut self.compiler, class, index, &mut evidence),
                    descriptor.params,
                )
            });
            if let Some(code) = code {
                let arguments = Vec::from_iter(
                    parameters
                        .iter()
                        .zip(&numbers[2..])
                        .map(|(ty, &bits)| Value::from_bits(ty.kind(), bits)),
                );
                stdout += &match self.compiler.call(code, &arguments) {
                    Ok(value) => value.to_string(),
                    Err(thrown) => match thrown.to_string().replace('/', ".").replace('\n', " ") {
                        class if class.is_empty() => "an exception".into(),
                        class => class,
                    },
                };
            }
            stdout.push('\n');
        }
        Ok(Run {
            observation: Observation::new(Ending::Exit(0), stdout.into(), Vec::new()),
            evidence,
        })
    }
}
