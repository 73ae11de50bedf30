//! A user's VM under the fuzzer: what it lacks and declines, its own features, and which of its modes is wrong.

use jitfuzz_classfile::{Opcode, instructions};
use jitfuzz_classgen::{Filter, MAX_TREE_INPUT_LEN, Search, Subset};
use jitfuzz_oracle::private::{FuzzFailure, FuzzInput, Fuzzer};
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

/// It prints a line too many in each mode whose name starts with `wrong`.
struct Chatty(Embedded);

impl Executor for Chatty {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        self.0.load(program)
    }

    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
        let mut run = self.0.run(&Mode::new("nojit"), limits)?;
        if mode.name().starts_with("wrong") {
            run.observation.stdout.extend(b"1\n");
        }
        Ok(run)
    }
}

#[test]
fn our_interpreter_says_which_mode_is_wrong_even_if_both_are() {
    let wrong_modes = |reference, mode| {
        let vm = CustomVm::new("chatty", reference, &[mode], || Embedded::new().map(Chatty));
        match fuzzer(vm).unwrap().test(FuzzInput(b"")) {
            Err(FuzzFailure::Found(remarks)) => {
                Vec::from_iter(remarks.into_iter().flat_map(|it| it.mode))
            }
            other => other.map(|()| Vec::new()).unwrap(),
        }
    };
    assert_eq!(wrong_modes("slow", "fast"), [""; 0]);
    assert_eq!(wrong_modes("slow", "wrong-fast"), ["wrong-fast"]);
    assert_eq!(wrong_modes("wrong-slow", "fast"), ["wrong-slow"]);
    assert_eq!(
        wrong_modes("wrong-slow", "wrong-fast"),
        ["wrong-slow", "wrong-fast"]
    );
}

/// Its compiler declines each method that is no leaf, and claims to have compiled `main`.
struct Picky(Embedded, Option<TestProgram>);

impl Executor for Picky {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        self.0.load(self.1.insert(program.clone()))
    }

    fn run(&mut self, _: &Mode, limits: Limits) -> Result<Run, Error> {
        let mut run = self.0.run(&Mode::new("nojit"), limits)?;
        let Some(Classes::Memory(classes)) = self.1.as_ref().map(|it| &it.classes) else {
            panic!("it has been loaded")
        };
        for method in &classes[0].methods {
            match Subset::LEAF.first_lack(method.code.as_ref().unwrap()) {
                Some(_) if method.name != "main" => run.evidence.declined(
                    &classes[0].name,
                    &method.name,
                    format!("no leaf: {}", method.name),
                ),
                _ => run.evidence.compiled(&classes[0].name, &method.name),
            }
        }
        Ok(run)
    }
}

#[test]
fn only_the_test_confirms_a_run_and_the_statistics_say_why_it_was_declined() {
    let report = |subset| {
        let vm = CustomVm::new("picky", "slow", &["fast"], || {
            Ok(Picky(Embedded::new()?, None))
        });
        let mut fuzzer = fuzzer(vm.taking(subset)).unwrap();
        for seed in 0..60 {
            let input = fuzzer.propose(seed, MAX_TREE_INPUT_LEN).unwrap();
            fuzzer.test(FuzzInput(&input)).unwrap();
        }
        (fuzzer.statistics().to_string(), fuzzer.warning())
    };
    let (statistics, advice) = report(Subset::ALL);
    assert!(
        statistics.contains("times: no leaf: t\n") && !statistics.contains("step"),
        "{statistics}"
    );
    assert!(advice.unwrap().contains("Subset::LEAF"));
    let (statistics, advice) = report(Subset::LEAF);
    assert!(
        statistics.ends_with("fast 100.0% of 60") && !statistics.contains("declined"),
        "{statistics}"
    );
    assert_eq!(advice, None);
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
