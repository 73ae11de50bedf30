//! The VM under test, with the modes and options that the user chose. It makes each program's lineup.

use std::env;
use std::path::Path;
use std::sync::Arc;

use jitfuzz_classfile::ClassFile;
use jitfuzz_classgen::{Filter, Library, Program};

use super::embedded;
use crate::backend::{Backend, Draw, Recorder};
use crate::compare::Failure;
use crate::model::{
    Error, Executor, Kind, KnobValue, Limits, Lineup, Mode, ModeName, Observation, Run, Target,
    TestProgram, Testcase,
};
use crate::process::{ShellCommand, Stop};

/// What the user asked of a VM.
#[derive(Clone, Debug, Default)]
pub(crate) struct Choices {
    pub(crate) reference: ModeName,
    /// The reference that it has unless another is chosen.
    pub(crate) usual_reference: ModeName,
    pub(crate) modes: Vec<ModeName>,
    /// Those that a program with no seed runs in as well, unless the user has named the modes.
    pub(crate) file_modes: Vec<ModeName>,
    /// For every mode, the reference too.
    pub(crate) common_knobs: Vec<KnobValue>,
    pub(crate) common_flags: Vec<String>,
    /// For every mode but the reference.
    pub(crate) knobs: Vec<KnobValue>,
    pub(crate) flags: Vec<String>,
    /// The release of Java that runs the reference, where that is known.
    pub(crate) release: Option<u16>,
    /// What generated programs may call.
    pub(crate) library: Library,
    /// The signatures of the bugs that it is known to have.
    pub(crate) known: Vec<String>,
    /// If it is there, it is told what the compilers do in every run.
    pub(crate) recorder: Option<Recorder>,
}

impl Choices {
    pub(super) fn new(reference: ModeName, modes: Vec<ModeName>) -> Self {
        Self {
            usual_reference: reference.clone(),
            reference,
            modes,
            ..Self::default()
        }
    }

    /// Compares these modes, each once. `look_up` checks and spells a name.
    pub(super) fn set_modes(
        &mut self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
        look_up: impl Fn(&str) -> Result<ModeName, Error>,
    ) -> Result<(), Error> {
        let mut modes = Vec::new();
        for name in names {
            let mode = look_up(name.as_ref())?;
            if !modes.contains(&mode) {
                modes.push(mode);
            }
        }
        self.modes = modes;
        self.file_modes.clear();
        Ok(())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Subject {
    pub(crate) backend: Arc<dyn Backend>,
    pub(crate) choices: Choices,
}

impl Subject {
    /// An executor for one thread.
    pub(crate) fn executor(&self, stop: &Stop) -> Result<Box<dyn Executor>, Error> {
        if self.choices.recorder.is_some() {
            return self.recording_executor(stop);
        }
        Ok(self.with_common_flags(self.backend.executor(stop)?))
    }

    /// One whose evidence says all that the compilers did.
    pub(crate) fn recording_executor(&self, stop: &Stop) -> Result<Box<dyn Executor>, Error> {
        let vm = self.with_common_flags(self.backend.recording_executor(stop)?);
        Ok(match &self.choices.recorder {
            Some(recorder) => recorder.watch(vm),
            None => vm,
        })
    }

    /// Makes a VM give the common flags to every program.
    pub(crate) fn with_common_flags(&self, vm: Box<dyn Executor>) -> Box<dyn Executor> {
        let flags = self.choices.common_flags.clone();
        if flags.is_empty() {
            vm
        } else {
            Box::new(WithFlags { vm, flags })
        }
    }

    /// The command that runs a program once, in one mode.
    pub(crate) fn run_command(
        &self,
        mode: &Mode,
        class_path: &Path,
        testcase: &Testcase,
    ) -> Result<Option<ShellCommand>, Error> {
        let mut testcase = testcase.clone();
        testcase.invocation.add_flags(&self.choices.common_flags);
        // A class path cannot hold a folder with a colon in its name, but can be relative to one.
        let is_spellable = env::join_paths([class_path]).is_ok();
        let own = if is_spellable {
            class_path
        } else {
            Path::new(".")
        };
        let libraries = testcase.invocation.libraries.iter().map(Path::new);
        let list = env::join_paths([own].into_iter().chain(libraries)).unwrap_or(own.into());
        let command = self.backend.run_command(mode, list.as_ref(), &testcase)?;
        Ok(command.map(|it| {
            if is_spellable {
                it
            } else {
                it.inside(class_path)
            }
        }))
    }

    /// What the runs of a split met that the specification lets differ. No crash is legal.
    pub(crate) fn legal_difference(
        &self,
        mut program: TestProgram,
        split: &mut Failure,
        limits: Limits,
        stop: &Stop,
    ) -> Result<Option<&'static str>, Error> {
        if split.kind != Kind::Split || split.is_crash() {
            return Ok(None);
        }
        program.invocation.add_flags(&self.choices.common_flags);
        self.backend.legal_difference(&program, split, limits, stop)
    }

    pub(crate) fn reference(&self) -> Mode {
        Mode::new(self.choices.reference.clone()).with_knobs(self.choices.common_knobs.clone())
    }

    /// The program of a fuzz input, as a target runs it.
    pub(crate) fn program_of(
        &self,
        target: Target,
        input: &[u8],
        filter: &Filter,
    ) -> Result<Program, Error> {
        self.backend.prepare(
            &self.choices,
            target,
            Program::from_bytes_within(input, filter),
        )
    }

    /// The chosen modes, under the options that a program draws.
    pub(crate) fn lineup(&self, draw: Draw<'_>) -> Lineup {
        let reference = self.reference();
        let mut modes = Vec::new();
        let for_files = self.choices.file_modes.iter();
        let for_files = for_files.filter(|_| matches!(draw, Draw::Nothing));
        for name in self.choices.modes.iter().chain(for_files) {
            if *name == reference.name {
                modes.push(reference.clone());
            } else {
                modes.extend(self.runs(name, draw));
            }
        }
        Lineup::new(reference, modes)
    }

    /// The lineup where the reference is another VM, so that no mode is spared the user's options.
    pub(crate) fn lineup_against(&self, reference: Mode) -> Lineup {
        let modes = self.choices.modes.iter();
        Lineup::new(
            reference,
            modes
                .flat_map(|name| self.runs(name, Draw::Nothing))
                .collect(),
        )
    }

    /// The lineup of a class of the `mutate` target.
    pub(crate) fn raw_class_lineup(&self) -> Result<Lineup, Error> {
        let bounds = self.backend.raw_class_knobs()?;
        let mut lineup = self.lineup(Draw::Nothing);
        for mode in lineup.modes.iter_mut().chain([&mut lineup.reference]) {
            mode.knobs.extend_from_slice(&bounds);
        }
        Ok(lineup)
    }

    /// The same VM, with only the modes that a fuzz target compares.
    pub(crate) fn for_target(mut self, target: Target) -> Self {
        self.backend.narrow_to_target(&mut self.choices, target);
        self
    }

    /// The same VM, with only the modes that a fuzz input draws.
    pub(crate) fn drawn_by(
        &self,
        target: Target,
        program: &Program,
        classes: &[ClassFile],
    ) -> Self {
        let mut narrowed = self.clone();
        self.backend
            .narrow_to_drawn(&mut narrowed.choices, target, program, classes);
        narrowed
    }

    fn runs(&self, name: &ModeName, draw: Draw<'_>) -> impl Iterator<Item = Mode> + use<'_> {
        let variations = self.backend.variations(name, draw);
        variations.into_iter().map(|mode| self.with_choices(mode))
    }

    /// A mode with a program's own knobs and flags, under those of the user.
    pub(crate) fn with_choices(&self, mut mode: Mode) -> Mode {
        let Choices {
            common_knobs,
            common_flags,
            knobs,
            flags,
            ..
        } = &self.choices;
        self.backend
            .drop_unusable_flags(&mut mode.flags, &[&common_flags[..], flags].concat());
        mode.with_knobs(common_knobs.iter().chain(knobs).cloned())
            .with_flags(flags)
    }

    /// The spelling of a mode of this VM or of the embedded one, since one known file may serve both.
    pub(crate) fn known_mode(&self, name: &str) -> Result<ModeName, Error> {
        self.backend
            .mode_named(name)
            .or_else(|unknown| embedded::spelling(name).ok_or(unknown))
    }

    /// The start of a command, which puts these knobs into its environment.
    pub(crate) fn assignments(&self, knobs: &[KnobValue]) -> ShellCommand {
        knobs
            .iter()
            .fold(ShellCommand::default(), |command, (knob, value)| {
                command.assign(&self.backend.variable(knob), &**value)
            })
    }
}

struct WithFlags {
    vm: Box<dyn Executor>,
    flags: Vec<String>,
}

impl Executor for WithFlags {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        let mut program = program.clone();
        program.invocation.add_flags(&self.flags);
        self.vm.load(&program)
    }

    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
        self.vm.run(mode, limits)
    }

    fn run_alone(&mut self, mode: &Mode, limits: Limits) -> Result<Option<Observation>, Error> {
        self.vm.run_alone(mode, limits)
    }

    fn renew(&mut self) {
        self.vm.renew();
    }
}
