//! The VM of a profile as an [`Executor`]: one process a run.
//!
//! We know nothing of this VM's messages, and one that refuses a flag exits much as a program that throws
//! does. So after a run that printed nothing or failed, the same mode is tried on a class that only prints
//! a mark. If that fails too, the VM never ran the program.

use std::collections::HashSet;
use std::sync::Arc;

use jitfuzz_classfile::class_path::ClassPath;
use jitfuzz_classfile::{Access, ClassFile, Code, Method, Opcode};

use super::file::Profile;
use crate::backend::staged::Staged;
use crate::backend::{crash_report, harm, launch_errors};
use crate::model::{
    Classes, Ending, Error, Executor, Limits, Mode, Observation, Run, TestProgram, Testcase,
};
use crate::process::{Rights, Stop, capture_with, scratch_folder, tool};

const MARK: &str = "~";
/// The class version of the probe where the program's is not known.
const OLDEST_VERSION: u16 = 49;

pub(super) struct Process {
    profile: Profile,
    stop: Stop,
    /// Or how each run ends, if there is nothing to run.
    loaded: Result<(Staged, Rights), Ending>,
    /// The modes, flags and class versions under which the probe has run.
    working: HashSet<(Mode, Vec<String>, u16)>,
}

impl Process {
    pub(super) fn new(profile: Profile, stop: Stop) -> Self {
        Self {
            profile,
            stop,
            loaded: Err(Ending::Refused("no program is loaded".into())),
            working: HashSet::new(),
        }
    }

    fn launch(
        &self,
        staged: &Staged,
        rights: Rights,
        mode: &Mode,
        limits: Limits,
    ) -> Result<Observation, Error> {
        let invocation = &staged.program.invocation;
        let launch =
            self.profile
                .launch(mode, staged.class_path()?, &staged.main_class(), invocation)?;
        let folder = scratch_folder()?;
        let mut command = tool(launch.executable.as_ref());
        for name in &launch.cleared {
            command.env_remove(name);
        }
        command
            .current_dir(&folder)
            .envs(&launch.variables)
            .args(&launch.arguments);
        let mut run = capture_with(rights, &mut command, limits.time, &self.stop)?;
        crash_report::collect(folder.path(), &mut run)?;
        Ok(run)
    }

    /// The VM's words, if it does not even run the probe as it would run this program.
    fn complaint(
        &mut self,
        program: &TestProgram,
        mode: &Mode,
        limits: Limits,
    ) -> Result<Option<String>, Error> {
        let version = version_of(program);
        let key = (mode.clone(), program.invocation.flags.clone(), version);
        if self.working.contains(&key) {
            return Ok(None);
        }
        let mut probe = probe(version);
        probe.invocation.flags.clone_from(&program.invocation.flags);
        let run = self.launch(&Staged::new(&probe), Rights::Full, mode, limits)?;
        let has_mark = String::from_utf8_lossy(&run.stdout).contains(MARK);
        if is_suspect(&run) && !has_mark {
            return Ok(Some(launch_errors::first_words(&run)));
        }
        self.working.insert(key);
        Ok(None)
    }
}

impl Executor for Process {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        let mut rights = Ok(Rights::Full);
        if program.is_derived {
            let testcase = Testcase::read(program).map_err(|cause| cause.to_string());
            rights = testcase.and_then(|it| harm::rights(program, &it, false));
        }
        self.loaded = match rights {
            Ok(rights) => Ok((Staged::new(program), rights)),
            Err(cause) => Err(Ending::Unsupported(cause)),
        };
        Ok(())
    }

    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
        let (staged, rights) = match &self.loaded {
            Ok(loaded) => loaded,
            Err(ending) => return Ok(Run::ended(ending.clone())),
        };
        let mut run = Run::from(self.launch(staged, *rights, mode, limits)?);
        let program = staged.program.clone();
        if is_suspect(&run.observation)
            && let Some(words) = self.complaint(&program, mode, limits)?
        {
            let vm = &self.profile.name;
            let cause = format!(
                "{vm} does not run even a trivial class of this version in {}:\n{words}",
                mode.name()
            );
            return Ok(Run::ended(Ending::NotStarted(cause)));
        }
        if let Some(refusal) = launch_errors::refusal(&run.observation) {
            run.observation.ending = Ending::Refused(refusal);
        }

        let said = String::from_utf8_lossy(&run.observation.stderr);
        if let Some(mark) = &self.profile.rejection {
            let rejections = said.lines().filter(|line| line.contains(mark));
            run.evidence.rejections = rejections.map(String::from).collect();
        }
        if let Some(mark) = &self.profile.mode(mode.name())?.confirmed_by {
            run.evidence.confirmed = said.contains(mark);
        }
        Ok(run)
    }
}

/// Whether a VM that never ran the program could have ended so. A crash or a hang is a result either way.
fn is_suspect(run: &Observation) -> bool {
    // A script reports the signal that killed its child as 128 and more.
    matches!(run.ending, Ending::Exit(1..128 | 255))
        || run.ending == Ending::Exit(0) && run.stdout.is_empty()
}

fn version_of(program: &TestProgram) -> u16 {
    let main = match &program.classes {
        Classes::Memory(classes) => classes.first().cloned(),
        Classes::Path(path) => {
            let mut class_path = ClassPath::new();
            class_path.set_release(0);
            let found = class_path
                .add_path(path)
                .and_then(|()| class_path.find(&program.main_class));
            found.ok().flatten()
        }
    };
    main.map_or(OLDEST_VERSION, |class| class.version.major)
}

/// A program that prints the mark.
fn probe(version: u16) -> TestProgram {
    let mut class = ClassFile::new(version, "JitFuzzProbe", "java/lang/Object");
    let out = class
        .pool
        .add_field("java/lang/System", "out", "Ljava/io/PrintStream;");
    let mark = class.pool.add_string(MARK);
    let print = class
        .pool
        .add_method("java/io/PrintStream", "print", "(Ljava/lang/String;)V");
    let mut bytes = Vec::new();
    for (opcode, index) in [
        (Opcode::Getstatic, out),
        (Opcode::LdcW, mark),
        (Opcode::Invokevirtual, print),
    ] {
        bytes.push(opcode as u8);
        bytes.extend(index.0.to_be_bytes());
    }
    bytes.push(Opcode::Return as u8);
    let code = Some(Code::new(2, 1, bytes));
    class.methods.push(Method::new(
        Access::PUBLIC | Access::STATIC,
        "main",
        "([Ljava/lang/String;)V",
        code,
    ));
    TestProgram::new(class.name.clone(), Classes::Memory(vec![Arc::new(class)]))
}
