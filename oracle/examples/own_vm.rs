//! A JVM written in Rust, plugged into the oracle: `cargo run -p jitfuzz-oracle --example own_vm`.
//!
//! `jitfuzz-vm` stands in for yours. Replace the calls to it in `load` and `run`, and keep the rest.

use std::process::ExitCode;
use std::sync::Arc;

use jitfuzz_classgen::{Program, SeedOptions, Shape};
use jitfuzz_oracle::{
    Agreement, Classes, Ending, Error, Executor, Judge, Limits, Lineup, Mode, Observation, Run,
    TestProgram, Verdict,
};
use jitfuzz_vm::{ClassPath, Options, Vm};

const SEEDS: u64 = 20;

struct OwnVm {
    vm: Vm,
    main_class: String,
}

impl Executor for OwnVm {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        let mut class_path = ClassPath::new();
        match &program.classes {
            // `ClassFile::to_bytes` gives what a VM with its own reader needs.
            Classes::Memory(classes) => classes
                .iter()
                .for_each(|class| class_path.add_class(class.clone())),
            Classes::Path(path) => class_path
                .add_path(path)
                .map_err(|cause| Error::Unavailable(cause.to_string()))?,
        }
        self.vm.load(class_path);
        self.main_class.clone_from(&program.main_class);
        Ok(())
    }

    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
        let (mut options, compiles) = (Options::default(), mode.name() == "compiled");
        options.set(
            if compiles {
                "JIT_THRESHOLD"
            } else {
                "DISABLE_JIT"
            },
            "1",
        )?;
        options.fuel = limits.fuel;
        let outcome = self.vm.run(&options, &self.main_class, &[]);
        let ending = match outcome.ending {
            jitfuzz_vm::Ending::Exit(code) => Ending::Exit(code),
            jitfuzz_vm::Ending::OutOfFuel => Ending::OutOfFuel,
            other => Ending::Crash(other.to_string()),
        };
        let mut run = Run::from(Observation::new(ending, outcome.stdout, outcome.stderr));
        run.evidence.fuel_used = Some(outcome.fuel_used);
        // Without this, agreement could be that of an interpreter with itself.
        let test = outcome.evidence.method(&self.main_class, "t");
        run.evidence.confirmed =
            test.is_some_and(|it| (it.ran_baseline || it.ran_optimized) == compiles);
        Ok(run)
    }
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let mut vm = OwnVm {
        vm: Vm::new()?,
        main_class: String::new(),
    };
    let lineup = Lineup::new(Mode::new("interpreted"), vec![Mode::new("compiled")]);
    let mut clean = 0;
    for seed in 1..=SEEDS {
        let program = Program::from_seed(seed, &SeedOptions::of(Shape::Full));
        let classes = Classes::Memory(program.build()?.into_iter().map(Arc::new).collect());
        match Judge::new(&mut vm).judge(&TestProgram::new(program.name(), classes), &lineup)? {
            Verdict::Judged { modes, .. } if modes[0].agreement != Agreement::Same => {
                println!("seed {seed}: {:?}", modes[0].agreement);
            }
            Verdict::Judged { modes, .. } => clean += u64::from(modes[0].run.evidence.confirmed),
            unjudged => println!("seed {seed}: {unjudged:?}"),
        }
    }
    println!("{clean} of {SEEDS} programs ran compiled and agreed");
    Ok(if clean == SEEDS {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
