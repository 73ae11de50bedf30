//! Gives fuel to a JVM that has none, by a counter in the program itself. An endless candidate then ends
//! at once, and costs neither a timeout nor a new JVM.

use std::sync::Arc;

use jitfuzz_classfile::{ClassFile, Opcode, Operand, Step};

use super::body::{Body, MethodAt, with_draft};
use crate::model::{
    Ending, Error, Executor, Limits, Mode, Observation, Run, TestProgram, Testcase,
};

/// `runner/Meter.java` has the same constants.
const CLASS: &[u8] = include_bytes!("../../../runner/jitfuzz/Meter.class");
const NAME: &str = "jitfuzz/Meter";
const PLACEHOLDER: [u8; 8] = [0x77; 8];
const UNIT: u64 = 4096;
const UNIT_MARK: u8 = 1;
const LIMIT_MARK: u8 = 2;

/// Its runs tell only how much fuel a program takes, and whether that is too much.
pub(in crate::reduce) struct Metered {
    vm: Box<dyn Executor>,
    loaded: Option<Testcase>,
}

impl Metered {
    pub(in crate::reduce) fn new(vm: Box<dyn Executor>) -> Self {
        Self { vm, loaded: None }
    }
}

impl Executor for Metered {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        self.loaded = Testcase::read(program).ok().map(with_ticks);
        Ok(())
    }

    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
        let Some(mut testcase) = self.loaded.clone() else {
            return Ok(Run::ended(Ending::Refused("no program is loaded".into())));
        };
        testcase
            .classes
            .push(Arc::new(meter(limits.fuel.unwrap_or(u64::MAX / 2))));
        self.vm.load(&testcase.program())?;
        let Observation { ending, stderr, .. } = self.vm.run(mode, limits)?.observation;
        let mut run = Run::ended(match ending {
            Ending::Exit(_) if stderr.contains(&LIMIT_MARK) => Ending::OutOfFuel,
            Ending::Exit(_) => Ending::Exit(0),
            other => other,
        });
        let units = stderr.iter().filter(|&&byte| byte == UNIT_MARK).count() as u64;
        run.evidence.fuel_used = Some((units + 1) * UNIT);
        Ok(run)
    }
}

fn meter(limit: u64) -> ClassFile {
    let mut bytes = CLASS.to_vec();
    let place = bytes
        .windows(8)
        .position(|it| it == PLACEHOLDER)
        .expect("the class has the constant");
    bytes[place..place + 8].copy_from_slice(&limit.to_be_bytes());
    ClassFile::parse(&bytes).expect("it is a class file")
}

/// A method whose frames cannot be computed stays as it is.
fn with_ticks(mut testcase: Testcase) -> Testcase {
    for class in 0..testcase.classes.len() {
        let tick = Arc::make_mut(&mut testcase.classes[class])
            .pool
            .add_method(NAME, "tick", "()V");
        for method in 0..testcase.classes[class].methods.len() {
            let at = MethodAt { class, method };
            let Some(Body { mut draft, .. }) = Body::of(&testcase, at) else {
                continue;
            };
            let length = draft.steps.len();
            for position in (0..length).rev() {
                let step = draft.steps[position].clone();
                if step.targets().any(|target| target <= position) {
                    draft.splice(
                        position..position + 1,
                        [Step::new(Opcode::Invokestatic, Operand::Pool(tick)), step],
                    );
                }
            }
            if draft.steps.len() > length
                && let Some(changed) = with_draft(testcase.clone(), at, draft)
            {
                testcase = changed;
            }
        }
    }
    testcase
}
