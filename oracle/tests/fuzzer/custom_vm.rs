//! A user's VM under the fuzzer: what it lacks, and its own features.

use jitfuzz_classfile::{Opcode, instructions};
use jitfuzz_classgen::{Filter, MAX_TREE_INPUT_LEN, Search};
use jitfuzz_oracle::private::{FuzzInput, Fuzzer};
use jitfuzz_oracle::{
    Classes, CustomVm, Embedded, Error, Executor, Feature, Limits, Mode, Run, Target, TestProgram,
};

/// It panics on an `lrem` or a use of `Math`.
struct Young(Embedded);

impl Executor for Young {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        let Classes::Memory(classes) = &program.classes else {
            panic!("{program:?}")
        };
        for class in classes {
            let bodies = class.methods.iter().flat_map(|method| &method.code);
            let mut code = bodies.flat_map(|code| instructions(&code.bytes).flatten());
            assert!(code.all(|it| it.opcode != Opcode::Lrem));
            assert!(!class.disassemble().to_string().contains("java/lang/Math."));
        }
        self.0.load(program)
    }

    fn run(&mut self, _: &Mode, limits: Limits) -> Result<Run, Error> {
        let mut run = self.0.run(&Mode::new("nojit"), limits)?;
        run.evidence.features.push(Feature::of("young"));
        Ok(run)
    }
}

fn young() -> CustomVm {
    CustomVm::new("young", "slow", &["fast"], || Embedded::new().map(Young))
}

fn fuzzer(vm: CustomVm) -> Result<Fuzzer, Error> {
    let plan = vm.inside("target".into(), &Filter::default())?;
    Ok(crate::fuzzer(Target::Jitfuzz, plan))
}

#[test]
fn it_gets_no_program_that_needs_what_it_lacks_and_its_features_guide() {
    let vm = young()
        .lacking_opcodes([Opcode::Lrem])
        .lacking_library(["java/lang/Math"]);
    let mut fuzzer = fuzzer(vm).unwrap();
    let mut search = Search::blind(Filter::default());
    let mut guided = 0;
    for seed in 0..300 {
        fuzzer
            .test(FuzzInput(&search.propose(seed, MAX_TREE_INPUT_LEN)))
            .unwrap();
        guided += fuzzer
            .coverage()
            .0
            .counters()
            .iter()
            .map(|&it| u64::from(it))
            .sum::<u64>();
    }
    let discards = fuzzer.statistics().discards();
    assert!((1..150).contains(&discards), "{discards}");
    assert_eq!(guided, 300 - discards);
}

#[test]
fn a_description_that_could_test_nothing_is_refused() {
    let alone = CustomVm::new("young", "slow", &["slow"], Embedded::new);
    for (vm, cause) in [
        (
            young().lacking_opcodes([Opcode::Invokevirtual]),
            "most often invokevirtual",
        ),
        (
            young().lacking_library(["java.lang.Math"]),
            "must be written as java/lang/Math",
        ),
        (alone, "needs a mode to compare"),
    ] {
        let error = fuzzer(vm).err().expect(cause);
        assert!(
            error.is_usage() && error.to_string().contains(cause),
            "{error}"
        );
    }
}
