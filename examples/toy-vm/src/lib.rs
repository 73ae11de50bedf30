//! A toy JVM: static methods of one class, on ints, longs and arrays of them. Its "compiler" is a peephole
//! optimizer, and has one bug.

mod arithmetic;
mod interpreter;
mod optimizer;

use std::sync::Arc;

use jitfuzz_classfile::{ClassFile, Opcode};

use interpreter::Interpreter;

/// The library methods that it has. Every generated program needs these.
pub const LIBRARY: [&str; 5] = [
    "java/io/PrintStream.print",
    "java/io/PrintStream.println",
    "java/lang/Object.getClass",
    "java/lang/Class.getName",
    "java/lang/String.hashCode",
];

/// The opcodes that it cannot run.
pub fn missing_opcodes() -> impl Iterator<Item = Opcode> {
    Opcode::ALL
        .into_iter()
        .filter(|&opcode| !interpreter::has(opcode))
}

/// Why a run did not reach the end of `main`.
pub enum Stop {
    /// An exception of this class.
    Threw(&'static str),
    OutOfFuel,
    Lacks(String),
}

/// What a run did.
#[derive(Default)]
pub struct Outcome {
    pub stop: Option<Stop>,
    pub stdout: String,
    /// Calls and jumps.
    pub fuel_used: u64,
    pub optimized_methods: usize,
    /// The optimizer's rules that applied.
    pub rules: Vec<&'static str>,
}

#[derive(Default)]
pub struct Vm {
    /// `None` if the program has several classes.
    class: Option<Arc<ClassFile>>,
}

impl Vm {
    pub fn new(classes: &[Arc<ClassFile>], main_class: &str) -> Self {
        let class = match classes {
            [only] if only.name == main_class => Some(only.clone()),
            _ => None,
        };
        Self { class }
    }

    /// Runs `main` from a clean state.
    pub fn run(&self, optimize: bool, fuel: Option<u64>) -> Outcome {
        match &self.class {
            Some(class) => Interpreter::run(class, optimize, fuel),
            None => Outcome {
                stop: Some(Stop::Lacks("a second class".into())),
                ..Outcome::default()
            },
        }
    }
}
