//! The VM under test, with the modes and options that the user chose. It makes each program's lineup.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use jitfuzz_classfile::ClassFile;
use jitfuzz_classgen::{Filter, Focus, Library, Program, SeedOptions, Shape};

use super::{embedded, filter};
use crate::backend::{Backend, Draw, Place, Recorder, Switch};
use crate::compare::Failure;
use crate::model::{
    Error, Executor, InputFlags, Kind, KnobValue, Limits, Lineup, Mode, ModeName, Observation, Run,
    Target, TestProgram, Testcase,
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
    /// The release of Java that the user asked for that of.
    pub(crate) library_release: Option<u16>,
    /// What generated programs are narrowed to.
    pub(crate) filter: Filter,
    /// How many heuristic decisions of each compilation an input may perturb.
    pub(crate) control_fuel: u16,
    /// The `jitfuzz` executable. Workers run it, and printed commands name it.
    pub(crate) executable: PathBuf,
    /// The signatures of the bugs that it is known to have.
    pub(crate) known: Vec<String>,
    /// The switch that a search aims at.
    pub(crate) switch: Option<Switch>,
    /// If it is there, it is told what the compilers do in every run.
    pub(crate) recorder: Option<Recorder>,
}

impl Choices {
    pub(super) fn new(reference: ModeName, modes: Vec<ModeName>) -> Self {
        Self {
            usual_reference: reference.clone(),
            reference,
            modes,
            control_fuel: Plan::CONTROL_FUEL,
            ..Self::default()
        }
    }
}

/// A VM, the modes of it to compare, the options on top of them, and what is generated for it.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) backend: Arc<dyn Backend>,
    pub(crate) choices: Choices,
}

impl Default for Plan {
    /// The embedded VM, with the default modes that this machine has against `nojit`. Without the `embedded` feature it
    /// has no VM.
    fn default() -> Self {
        embedded::plan()
    }
}

impl Plan {
    /// How many heuristic decisions of each compilation an input may perturb, unless that is set.
    pub(crate) const CONTROL_FUEL: u16 = 20;

    /// Compares these modes, each once.
    pub fn set_modes(
        &mut self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<(), Error> {
        let mut modes = Vec::new();
        for name in names {
            let mode = self.backend.mode_named(name.as_ref())?;
            if !modes.contains(&mode) {
                modes.push(mode);
            }
        }
        self.choices.modes = modes;
        self.choices.file_modes.clear();
        Ok(())
    }

    /// Takes this mode's result as right.
    pub fn set_reference(&mut self, name: &str) -> Result<(), Error> {
        self.choices.reference = self.backend.mode_named(name)?;
        Ok(())
    }

    /// Sets a knob, or a variable of another JVM, on top of every mode but the reference.
    pub fn set_knob(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let knob = self.backend.checked_knob(name, value)?;
        self.choices.knobs.push(knob);
        Ok(())
    }

    /// The lineup of a program that draws no options.
    pub fn lineup(&self) -> Lineup {
        self.lineup_of(Draw::Nothing)
    }

    /// The lineup of a fuzz input's program: every mode, under the options that it draws.
    #[doc(hidden)]
    pub fn lineup_for(&self, program: &Program) -> Lineup {
        self.lineup_of(Draw::Input(
            Target::Jitfuzz,
            program,
            &InputFlags::default(),
        ))
    }

    /// `hotspot`, or the name in a profile. The embedded VM has none.
    #[doc(hidden)]
    pub fn vm_name(&self) -> Option<&str> {
        self.backend.name()
    }

    /// The modes that it compares, each with the flags that make it where those are ours. The reference is first.
    #[doc(hidden)]
    pub fn modes(&self) -> Vec<(&str, Vec<String>)> {
        let Choices {
            reference,
            modes,
            file_modes,
            ..
        } = &self.choices;
        let others = modes.iter().chain(file_modes).filter(|it| *it != reference);
        let with_flags = |name| (name, self.backend.launcher().flags_of(name));
        [reference]
            .into_iter()
            .chain(others)
            .map(|it| with_flags(&**it))
            .collect()
    }

    /// What generated programs may call. It is an error if the filter asks for more.
    pub(crate) fn library(&self) -> Result<Library, Error> {
        match self.choices.library.lacks_for(&self.choices.filter) {
            Some(idiom) => Err(Error::Usage(format!(
                "the library of this VM has nothing for `{idiom}`; use --vm hotspot with a newer JDK"
            ))),
            None => Ok(self.choices.library),
        }
    }

    /// What a seed of a shape stands for on this VM. Without one, another JVM gets the full shape.
    #[doc(hidden)]
    pub fn seed_options(&self, shape: Option<Shape>) -> Result<SeedOptions, Error> {
        let traits = self.backend.traits();
        let is_full = self.choices.filter.narrows() || shape.is_none() && traits.has_launcher;
        let shape = if is_full {
            Shape::Full
        } else {
            shape.unwrap_or_default()
        };
        let mut options = SeedOptions::of(shape).with_library(self.library()?);
        if traits.has_launcher {
            options.focus = Focus::Loops;
        }
        if let (Shape::Full, Some(rounds)) = (shape, traits.full_seed_rounds) {
            options.rounds = rounds;
        }
        Ok(options)
    }

    /// Generates only calls that this release of Java has, unless the user has named one.
    #[doc(hidden)]
    pub fn limit_library(&mut self, release: u16) -> Result<(), Error> {
        match self.choices.library_release {
            None if release < self.choices.library.release() => self.set_library(release),
            _ => Ok(()),
        }
    }

    pub(super) fn set_library(&mut self, release: u16) -> Result<(), Error> {
        let choices = &mut self.choices;
        choices.library = (self.backend.launcher()).library_as_of(choices.library, release)?;
        choices.library_release = Some(release);
        Ok(())
    }

    /// What it took from the environment, as `JITFUZZ_NAME=value`.
    #[doc(hidden)]
    pub fn inherited(&self) -> impl Iterator<Item = String> {
        let variables = self.environment();
        variables.map(|(name, value)| format!("{name}={value}"))
    }

    /// The start of a command that inherits the same knobs and filter.
    pub(crate) fn command(&self) -> ShellCommand {
        let assign =
            |command: ShellCommand, (name, value): (String, _)| command.assign(&name, value);
        self.environment().fold(ShellCommand::default(), assign)
    }

    fn environment(&self) -> impl Iterator<Item = (String, String)> {
        let knobs = self.choices.common_knobs.iter();
        let knobs = knobs.map(|(knob, value)| (self.backend.variable(knob), value.to_string()));
        knobs.chain(filter::variables(&self.choices.filter))
    }

    /// What a report calls the VM, with its version where that is known.
    #[doc(hidden)]
    pub fn description(&self) -> Option<String> {
        let traits = self.backend.traits();
        let words = [Some(self.backend.name()?), traits.jdk_version];
        let cpu = traits.cpu.map(|it| format!(" ({it})"));
        Some(Vec::from_iter(words.into_iter().flatten()).join(" ") + &cpu.unwrap_or_default())
    }

    /// The limits of a run, unless the user sets others. `time` is that of a VM of the usual speed.
    pub(crate) fn limits(&self, time: Duration) -> Limits {
        let traits = self.backend.traits();
        let slowness = traits.slowness.unwrap_or(1);
        Limits {
            time: time * slowness,
            compilation: traits.compilation_time,
            slowness,
            fuel: None,
        }
    }

    /// Has every mode run with a switch set, and leaves only the modes whose code it can change.
    pub(crate) fn aim_at(&mut self, name: &str) -> Result<(), Error> {
        let Self { backend, choices } = self;
        let refusal = |why: &str| Error::Usage(format!("--aim-flag {name} {why}"));
        let coverage = backend
            .coverage()
            .ok_or_else(|| refusal("needs --vm hotspot"))?;
        let switch =
            coverage.switch(name, &[&choices.common_flags[..], &choices.flags].concat())?;
        choices.modes.retain(|it| switch.modes.contains(it));
        let mode = choices
            .modes
            .first()
            .ok_or_else(|| refusal("bears on none of the chosen modes"))?;
        for flag in [&switch.set, &switch.flipped] {
            let mode = Mode::new(mode.clone()).with_flags(choices.flags.iter().chain([flag]));
            backend
                .launcher()
                .check_flags(&mode, &choices.common_flags)?;
        }
        choices.flags.push(switch.set.clone());
        choices.switch = Some(switch);
        Ok(())
    }

    /// The same mode on another JDK, without the flags that this one lacks. `None` if it lacks the mode.
    pub(crate) fn adopt(&self, mode: &Mode) -> Option<Mode> {
        self.backend.mode_named(mode.name()).ok()?;
        let mut mode = mode.clone();
        self.backend
            .launcher()
            .drop_unusable_flags(&mut mode.flags, &[]);
        Some(mode)
    }

    /// An executor for one thread.
    pub(crate) fn executor(&self, stop: &Stop) -> Result<Box<dyn Executor>, Error> {
        if self.choices.recorder.is_some() {
            return self.recording_executor(Place::Worker, stop);
        }
        Ok(self.with_common_flags(self.backend.executor(&self.choices, stop)?))
    }

    /// One whose evidence says all that the compilers did, if the VM can tell.
    pub(crate) fn recording_executor(
        &self,
        place: Place,
        stop: &Stop,
    ) -> Result<Box<dyn Executor>, Error> {
        let vm = self.with_common_flags(match self.backend.coverage() {
            Some(coverage) => coverage.recording_executor(&self.choices, place, stop)?,
            None => self.backend.executor(&self.choices, stop)?,
        });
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
        let command = self
            .backend
            .run_command(&self.choices, mode, list.as_ref(), &testcase)?;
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
        if split.kind != Kind::Split || split.is_crash() || split.is_pathology() {
            return Ok(None);
        }
        program.invocation.add_flags(&self.choices.common_flags);
        self.backend
            .launcher()
            .legal_difference(&program, split, limits.unwatched(), stop)
    }

    pub(crate) fn reference(&self) -> Mode {
        Mode::new(self.choices.reference.clone()).with_knobs(self.choices.common_knobs.clone())
    }

    /// The program of a fuzz input as a target runs it, and the options that it runs under.
    pub(crate) fn read_input(
        &self,
        target: Target,
        input: &[u8],
    ) -> Result<(Program, InputFlags), Error> {
        let (stored, bytes) = InputFlags::of(input);
        let program = Program::from_bytes_within(bytes, &self.choices.filter)
            .for_release(self.choices.library.release());
        let flags =
            (self.backend.sampler()).flags_of_input(&self.choices, target, &program, stored)?;
        Ok((program.with_calls(flags.calls.unwrap_or(0)), flags))
    }

    /// The same VM with only the modes of an input: those that it has stored, or else, given its classes, those that
    /// its program draws.
    pub(crate) fn for_input(
        &self,
        program: &Program,
        flags: &InputFlags,
        classes: Option<&[ClassFile]>,
    ) -> Self {
        let mut narrowed = self.clone();
        if !flags.modes.is_empty() {
            narrowed
                .choices
                .modes
                .retain(|it| flags.of_mode(it).is_some());
        } else if let Some(classes) = classes {
            (self.backend.sampler()).narrow_to_drawn(&mut narrowed.choices, program, classes);
        }
        narrowed
    }

    /// The chosen modes, under the options that a program draws.
    pub(crate) fn lineup_of(&self, draw: Draw<'_>) -> Lineup {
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
        let bounds = self.backend.sampler().raw_class_knobs()?;
        let mut lineup = self.lineup_of(Draw::Nothing);
        for mode in lineup.modes.iter_mut().chain([&mut lineup.reference]) {
            mode.knobs.extend_from_slice(&bounds);
        }
        Ok(lineup)
    }

    /// The same VM, with only the modes that a fuzz target compares.
    pub(crate) fn for_target(mut self, target: Target) -> Self {
        self.backend
            .sampler()
            .narrow_to_target(&mut self.choices, target);
        self
    }

    fn runs(&self, name: &ModeName, draw: Draw<'_>) -> impl Iterator<Item = Mode> + use<'_> {
        let variations = self.backend.sampler().variations(&self.choices, name, draw);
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
            .launcher()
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
