//! A compiler and our interpreter as the two modes of one VM. A run "prints" a line for each distinct call of a leaf
//! method, such as `t(7, 0.5f): 3L`. The arguments are those that the program passes on the interpreter.

use std::collections::HashSet;

use jitfuzz_classgen::Subset;

use super::INTERPRETER;
use super::calls::{Call, Site, leaves, record};
use super::compiled::{CALLING, request};
use crate::compare::Interpreter;
use crate::model::{
    CHECKSUM_MARK, Classes, Ending, Error, Executor, Limits, Mode, Run, TestProgram, Testcase,
};

/// About a second of our interpreter.
const MOST_FUEL: u64 = 50_000_000;

pub(super) struct Bare {
    compiler: Box<dyn Executor>,
    ours: Interpreter,
    subset: Subset,
    /// Or why the compiler gets nothing of the program.
    loaded: Result<Loaded, String>,
}

struct Loaded {
    testcase: Testcase,
    leaves: Vec<Site>,
    /// The calls and the reference's run, once the program has been interpreted and the compiler has been given it.
    reference: Option<(Vec<Call>, Run)>,
}

impl Bare {
    pub(super) fn new(compiler: Box<dyn Executor>, ours: Interpreter, subset: Subset) -> Self {
        Self {
            compiler,
            ours,
            subset,
            loaded: Err("no program is loaded".into()),
        }
    }
}

impl Loaded {
    /// Where there is no result, as for a method that is declined, the interpreter's stands.
    fn stdout(&self, calls: &[Call], results: &str) -> Vec<u8> {
        let mut results = results.lines();
        let lines = calls.iter().map(|call| {
            let site = &self.leaves[call.leaf];
            let name = &self.testcase.classes[site.class].methods[site.method].name;
            let arguments =
                Vec::from_iter(call.arguments.iter().map(ToString::to_string)).join(", ");
            let result = match (results.next().unwrap_or_default(), &call.result) {
                ("", Ok(value)) => &value.to_string(),
                ("", Err(thrown)) => thrown,
                (result, _) => result,
            };
            format!("{name}({arguments}): {result}\n")
        });
        format!(
            "{}{CHECKSUM_MARK}calls {}\n",
            String::from_iter(lines),
            calls.len()
        )
        .into()
    }

    fn interpret(
        &self,
        ours: &mut Interpreter,
        compiler: &mut dyn Executor,
        mut limits: Limits,
    ) -> Result<(Vec<Call>, Run), Error> {
        limits.fuel.get_or_insert(MOST_FUEL);
        let (mut calls, interpreted) = record(ours, &self.testcase, &self.leaves, limits)?;
        let mut run = Run::ended(match interpreted.observation.ending {
            Ending::Exit(_) if calls.is_empty() => {
                Ending::Unsupported("it calls no method that the compiler takes".into())
            }
            Ending::Exit(_) => Ending::Exit(0),
            other => other,
        });
        let (mut program, mut seen) = (self.testcase.program(), HashSet::new());
        calls.retain(|call| seen.insert(request(&self.leaves[call.leaf], call)));
        program.invocation.arguments = calls
            .iter()
            .map(|call| request(&self.leaves[call.leaf], call))
            .collect();
        compiler.load(&program)?;
        (run.observation.stdout, run.evidence) = (self.stdout(&calls, ""), interpreted.evidence);
        Ok((calls, run))
    }
}

impl Executor for Bare {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        let Classes::Memory(classes) = &program.classes else {
            unreachable!("the guard reads a program into memory")
        };
        let testcase = Testcase::new(&program.main_class, classes.clone());
        self.loaded =
            leaves(&testcase, program.test_method.as_deref(), self.subset).map(|leaves| Loaded {
                testcase,
                leaves,
                reference: None,
            });
        Ok(())
    }

    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
        let loaded = match &mut self.loaded {
            Ok(loaded) => loaded,
            Err(why) => return Ok(Run::ended(Ending::Unsupported(why.clone()))),
        };
        if loaded.reference.is_none() {
            loaded.reference =
                Some(loaded.interpret(&mut self.ours, &mut *self.compiler, limits)?);
        }
        let (calls, reference) = loaded.reference.as_ref().expect("it has been interpreted");
        if mode.name() == INTERPRETER || calls.is_empty() {
            return Ok(reference.clone());
        }
        let mut run = self.compiler.run(mode, limits)?;
        let it = &mut run.observation;
        match it.ending {
            Ending::Exit(_) => {
                it.stdout = loaded.stdout(calls, &String::from_utf8_lossy(&it.stdout))
            }
            _ => run.evidence.confirmed = String::from_utf8_lossy(&it.stderr).contains(CALLING),
        }
        Ok(run)
    }
}
