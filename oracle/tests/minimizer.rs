//! The minimizer on a VM that is not ours, through `Executor` alone.

use std::fs;
use std::path::Path;

use jitfuzz_classfile::{ClassFile, Opcode, instructions};
use jitfuzz_classgen::{Program, SeedOptions};
use jitfuzz_oracle::{
    Classes, Embedded, Error, Executor, Limits, Lineup, Minimizer, Mode, Plan, Run, Settings,
    TestProgram,
};

/// Its mode `fast` garbles the output of a program with an `lxor`. Without an `lmul`, no two of its runs are alike.
struct Faulty {
    vm: Embedded,
    opcodes: Vec<Opcode>,
    runs: u32,
}

fn opcodes(class: &ClassFile) -> Vec<Opcode> {
    let bodies = class
        .methods
        .iter()
        .filter(|method| method.name != "main")
        .flat_map(|method| &method.code);
    bodies
        .flat_map(|code| instructions(&code.bytes))
        .map(|instruction| instruction.unwrap().opcode)
        .collect()
}

fn read(folder: &Path) -> ClassFile {
    ClassFile::parse(&fs::read(folder.join("JitFuzz_1.class")).unwrap()).unwrap()
}

impl Executor for Faulty {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        self.opcodes = match &program.classes {
            Classes::Memory(classes) => opcodes(&classes[0]),
            Classes::Path(folder) => opcodes(&read(folder)),
        };
        self.vm.load(program)
    }

    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
        let mut run = self.vm.run(&Mode::new("nojit"), limits)?;
        self.runs += 1;
        if !self.opcodes.contains(&Opcode::Lmul) {
            run.observation.stdout.extend(self.runs.to_le_bytes());
        } else if mode.name() == "fast" && self.opcodes.contains(&Opcode::Lxor) {
            run.observation.stdout.push(b'!');
        }
        Ok(run)
    }
}

#[test]
fn it_keeps_the_split_and_a_reference_that_repeats_itself() {
    let folder = tempfile::tempdir().unwrap();
    let (file, out) = (
        folder.path().join("JitFuzz_1.class"),
        folder.path().join("out"),
    );
    let class = Program::from_seed(1, &SeedOptions::default().with_rounds(1))
        .build()
        .unwrap()
        .remove(0);
    fs::write(&file, class.to_bytes().unwrap()).unwrap();

    let mut vm = Faulty {
        vm: Embedded::new().unwrap(),
        opcodes: Vec::new(),
        runs: 0,
    };
    let lineup = Lineup::new(Mode::new("slow"), vec![Mode::new("fast")]);
    let minimizer = Minimizer::new(Settings::new(Plan::default(), "unused".into()), out.clone());
    let result = minimizer
        .run_on(
            &mut vm,
            &lineup,
            &file,
            || panic!("a class needs no JDK"),
            |_| (),
        )
        .unwrap();

    let kept = opcodes(&read(&out));
    assert!(
        kept.contains(&Opcode::Lxor) && kept.contains(&Opcode::Lmul) && kept.len() <= 8,
        "{kept:?}"
    );
    assert_eq!(
        (result.instructions_before, result.instructions),
        (opcodes(&class).len(), kept.len())
    );
    assert_eq!(result.summary.failures[0].signature, "fast:arithmetic");
}
