//! All that it takes to fuzz a VM: an `Executor`, and one macro.
#![no_main]

use jitfuzz_oracle::{
    Classes, CustomVm, Ending, Error, Executor, Feature, Limits, Mode, Observation, Run,
    TestProgram,
};

#[derive(Default)]
struct Toy(toy_vm::Vm);

impl Executor for Toy {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        // A custom VM gets every program in memory. `ClassFile::to_bytes` serves one with its own reader.
        if let Classes::Memory(classes) = &program.classes {
            self.0 = toy_vm::Vm::new(classes, &program.main_class);
        }
        Ok(())
    }

    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
        let result = self.0.run(mode.name() == "optimized", limits.fuel);
        let ending = match result.stop {
            None => Ending::Exit(0),
            Some(toy_vm::Stop::Threw(_)) => Ending::Exit(1),
            Some(toy_vm::Stop::OutOfFuel) => Ending::OutOfFuel,
            Some(toy_vm::Stop::Lacks(what)) => Ending::Unsupported(what),
        };
        let mut run = Run::from(Observation::new(ending, result.stdout.into(), Vec::new()));
        // Without this, agreement could be that of the interpreter with itself.
        run.evidence.confirmed = result.optimized_methods > 0;
        run.evidence.fuel_used = Some(result.fuel_used);
        let rules = result.rules.iter();
        run.evidence.features = rules.map(|rule| Feature::of("rule").word(rule)).collect();
        Ok(run)
    }
}

jitfuzz_harness::fuzz_target!(
    CustomVm::new("toy", "interpreted", &["optimized"], || Ok(Toy::default()))
        .lacking_opcodes(toy_vm::missing_opcodes())
        .with_only_library(toy_vm::LIBRARY)
);
