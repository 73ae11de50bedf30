//! The Java programs in `java/`, and the ways to run a program.

use crate::jdk::jdk_tool;
use jitfuzz_classfile::ClassFile;
use jitfuzz_vm::{ClassPath, Lanes, Options, Outcome, Vm};
use once_cell::sync::Lazy;
use std::fs;
use std::path::{Path, PathBuf};

/// Knobs that between them reach every tier and every way in and out of one. The first is the reference.
pub const SETTINGS: [&str; 10] = [
    "DISABLE_JIT=1",
    "DISABLE_JIT=1 INTERP_DECODED=1",
    "JIT_THRESHOLD=1 JIT_NO_IR=1",
    "JIT_THRESHOLD=1 JIT_FORCE_C2=1",
    "JIT_THRESHOLD=1 JIT_FORCE_C2=1 IR_INTERP=1",
    "JIT_THRESHOLD=1 JIT_OSR_EAGER=1 TIER_OSR_BACKEDGE=1 JIT_OSR_TIER=alternate",
    "JIT_THRESHOLD=1 DEOPT_EAGER=1 INTERP_DECODED=1",
    "JIT_THRESHOLD=1 DEOPT_STRESS=every-safepoint",
    "JIT_THRESHOLD=2 TIER_OSR_BACKEDGE=4 GC_MOVE_OFTEN=1",
    "",
];

/// Options from `NAME=value` words, with every check on.
pub fn options(knobs: &str) -> Options {
    let mut options = Options::default();
    (
        options.deopt_verify,
        options.bailout_fatal,
        options.compile.verify,
    ) = (true, true, Lanes::ALL);
    for (name, value) in knobs
        .split_whitespace()
        .map(|knob| knob.split_once('=').unwrap())
    {
        options.set(name, value).unwrap();
    }
    options
}

pub fn vm_with(class_path: ClassPath) -> Vm {
    let mut vm = Vm::new().unwrap();
    vm.load(class_path);
    vm
}

/// The folder of the compiled programs, unless there is no JDK.
pub fn classes() -> Option<&'static Path> {
    static FOLDER: Lazy<Option<PathBuf>> = Lazy::new(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("vm-programs");
        let sources =
            fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/runs/java")).unwrap();
        let mut javac = jdk_tool("javac")?;
        assert!(
            javac
                .arg("-d")
                .arg(&folder)
                .args(sources.map(|file| file.unwrap().path()))
                .status()
                .unwrap()
                .success()
        );
        Some(folder)
    });
    FOLDER.as_deref()
}

/// One of those classes, after a change.
pub fn changed(classes: &Path, name: &str, change: impl FnOnce(&mut ClassFile)) -> ClassFile {
    let mut class =
        ClassFile::parse(&fs::read(classes.join(format!("{name}.class"))).unwrap()).unwrap();
    change(&mut class);
    class
}

/// A program in `java/`: its class, then its arguments.
pub struct Program(Vm, Vec<String>);

impl Program {
    pub fn new(command: &str) -> Option<Self> {
        Some(Self(
            vm_with(ClassPath::parse(classes()?).unwrap()),
            command.split(' ').map(String::from).collect(),
        ))
    }

    pub fn run(&mut self, knobs: &str) -> Outcome {
        self.0.run(&options(knobs), &self.1[0], &self.1[1..])
    }

    /// The outcome that all [`SETTINGS`] agree on, with `knobs` added to each.
    pub fn run_everywhere(&mut self, knobs: &str) -> Outcome {
        agreed(|setting| self.run(&format!("{setting} {knobs}")))
    }
}

/// The outcome that all [`SETTINGS`] agree on.
pub fn agreed(mut run: impl FnMut(&str) -> Outcome) -> Outcome {
    let reference = run(SETTINGS[0]);
    let seen = |it: &Outcome| {
        (
            it.ending.clone(),
            text(&it.stdout),
            text(&it.stderr),
            it.observed.stack_exhaustion,
        )
    };
    SETTINGS[1..]
        .iter()
        .for_each(|setting| assert_eq!(seen(&run(setting)), seen(&reference), "with `{setting}`"));
    reference
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}
