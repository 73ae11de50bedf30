//! The time of the inputs that the mutator starts over from, step by step and without instrumentation.

use std::collections::BTreeMap;
use std::sync::Arc;

use jitfuzz_classfile::{ClassFile, instructions};
use jitfuzz_classgen::{Program, Shape, seed_bytes};
use jitfuzz_oracle::private::ModeDefinition;
use jitfuzz_oracle::{
    Classes, Embedded, Error, Executor, Judge, Limits, Lineup, Mode, Plan, Run, TestProgram,
};
use jitfuzz_vm::{ClassPath, Vm};

use crate::{Outcome, timed};

const INPUTS: u64 = 1000;

/// Notes the mode and the time of each run.
struct Stopwatch(Embedded, Vec<(String, f64)>);

impl Executor for Stopwatch {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        let (loaded, time) = timed(|| self.0.load(program));
        self.1 = vec![("load".into(), time)];
        loaded
    }

    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
        let (run, time) = timed(|| self.0.run(mode, limits));
        self.1.push((mode.name().into(), time));
        run
    }
}

/// The instructions of each method that a lineup compiles, once for each compilation.
fn instructions_compiled(
    vm: &mut Vm,
    name: &str,
    classes: &[Arc<ClassFile>],
    lineup: &Lineup,
) -> Outcome<usize> {
    let mut class_path = ClassPath::new();
    classes
        .iter()
        .for_each(|class| class_path.add_class(class.clone()));
    vm.load(class_path);
    let mut count = 0;
    for mode in &lineup.modes {
        let mut options = ModeDefinition::named(mode.name())?.options();
        mode.knobs()
            .try_for_each(|(knob, value)| options.set(knob, value))?;
        for compilation in vm.run(&options, name, &[]).evidence.compilations {
            count += compilation
                .method
                .method()
                .code
                .as_ref()
                .map_or(0, |code| instructions(&code.bytes).count());
        }
    }
    Ok(count)
}

pub fn report() -> Outcome {
    let (mut stopwatch, mut counter, plan) = (
        Stopwatch(Embedded::new()?, Vec::new()),
        Vm::new()?,
        Plan::default(),
    );
    let (mut steps, mut compiled) = (BTreeMap::<(usize, String), f64>::new(), 0);
    for seed in 0..INPUTS {
        let bytes = seed_bytes(
            seed,
            if seed % 8 == 0 {
                Shape::Classic
            } else {
                Shape::Full
            },
        );
        let ((classes, program), generating) = timed(|| {
            let program = Program::from_bytes(&bytes);
            (program.build(), program)
        });
        let (classes, lineup): (Vec<_>, _) = (
            classes?.into_iter().map(Arc::new).collect(),
            plan.lineup_for(&program),
        );
        let test = TestProgram::new(program.name(), Classes::Memory(classes.clone()));
        let (verdict, judging) = timed(|| Judge::new(&mut stopwatch).judge(&test, &lineup));
        verdict?;

        // This judge runs the reference twice, and a fuzz target once. Only the first run verifies and links.
        let [(_, load), (_, first), runs @ ..] = &stopwatch.1[..] else {
            return Err("nothing ran".into());
        };
        let comparing = judging - stopwatch.1.iter().map(|(_, time)| time).sum::<f64>();
        let times = [
            ("generating".into(), generating),
            ("verifying and linking".into(), load + first - runs[0].1),
        ];
        let times = times
            .into_iter()
            .chain(runs.iter().map(|(mode, time)| (format!("`{mode}`"), *time)));
        for (index, (step, time)) in times.chain([("comparing".into(), comparing)]).enumerate() {
            *steps.entry((index, step)).or_default() += time;
        }
        compiled += instructions_compiled(&mut counter, program.name(), &classes, &lineup)?;
    }

    let total: f64 = steps.values().sum();
    println!("| step | µs an input | share |\n|---|---|---|");
    for ((_, step), time) in steps {
        println!(
            "| {step} | {:.0} | {:.1}% |",
            time * 1e6 / INPUTS as f64,
            100.0 * time / total
        );
    }
    let [inputs, bytecodes] = [INPUTS as f64 / total, compiled as f64 / total];
    println!(
        "\nThat is {inputs:.0} inputs a CPU-second, with {bytecodes:.0} bytecodes compiled and checked."
    );
    Ok(())
}
