//! A JVM that a JSON file describes, as a [`Backend`].

mod executor;
mod file;

use std::ffi::OsString;
use std::path::{self, Path};
use std::sync::Arc;

use super::find_mode;
use jitfuzz_classgen::Library;

use crate::backend::{
    Backend, Choices, Frontend, Launcher, NewInput, Plan, Sampler, Traits, embedded_interpreter,
};
use crate::compare::Failure;
use crate::model::{
    Error, Executor, GENERATED, InputFlags, Limits, Mode, ModeName, Observation, TestProgram,
    Testcase,
};
use crate::process::{Jdk, ShellCommand, Stop, files};
use executor::Process;
use file::{Profile, Source};

const CRATONVM: &str = include_str!("../../../profiles/cratonvm.json");

const EXHAUSTIONS: [&str; 2] = ["java.lang.StackOverflowError", "java.lang.OutOfMemoryError"];
/// How often a new input calls its test: about as often as a full seed does.
const CALLS: u32 = 256;
/// About a second of our interpreter.
const INTERPRETER_FUEL: u64 = 50_000_000;

#[derive(Debug)]
struct ProfileBackend {
    profile: Profile,
    /// What `--vm` calls it.
    argument: OsString,
}

pub(super) fn cratonvm(variables: &[(OsString, OsString)]) -> Result<Plan, Error> {
    let no_jdk = || unreachable!("its command has no `java`");
    let profile = Profile::parse("cratonvm".as_ref(), CRATONVM, variables, no_jdk)?;
    Ok(plan(profile, "cratonvm".into()))
}

pub(super) fn from_file(
    file: &Path,
    variables: &[(OsString, OsString)],
    jdk: impl FnOnce() -> Result<Jdk, Error>,
) -> Result<Plan, Error> {
    let profile = Profile::parse(file, &files::read_text(file)?, variables, jdk)?;
    let argument = path::absolute(file).map_err(Error::at(file))?;
    Ok(plan(profile, argument.into()))
}

fn plan(profile: Profile, argument: OsString) -> Plan {
    let mut modes: Vec<_> = profile
        .modes
        .iter()
        .map(|mode| mode.name.clone().into())
        .collect();
    Plan {
        choices: Choices::new(modes.remove(0), modes),
        backend: Arc::new(ProfileBackend { profile, argument }),
    }
}

impl Backend for ProfileBackend {
    fn name(&self) -> Option<&str> {
        Some(&self.profile.name)
    }

    fn mode_named(&self, name: &str) -> Result<ModeName, Error> {
        find_mode(
            name,
            &self.profile.name,
            self.profile.modes.iter().map(|mode| &*mode.name),
        )
    }

    fn executor(&self, _: &Choices, stop: &Stop) -> Result<Box<dyn Executor>, Error> {
        Ok(Box::new(Process::new(self.profile.clone(), stop.clone())))
    }

    fn frontend(&self) -> Frontend {
        let mut variables = Vec::new();
        let mut options = vec!["--vm".into(), self.argument.clone()];
        match &self.profile.source {
            Source::Literal => {}
            Source::Variable(name, value) => variables.push((name.clone(), value.clone())),
            Source::Java(jdk) => options.extend(["--java".into(), jdk.java().into()]),
        }
        Frontend::Command { variables, options }
    }

    fn traits(&self) -> Traits<'_> {
        Traits {
            has_launcher: true,
            advice: Some("if its compiler declines calls, handlers or objects, add --leaf"),
            ..Traits::default()
        }
    }

    fn sampler(&self) -> &dyn Sampler {
        self
    }

    fn launcher(&self) -> &dyn Launcher {
        self
    }

    fn can_confirm(&self, mode: &str) -> bool {
        self.profile
            .mode(mode)
            .is_ok_and(|it| it.confirmed_by.is_some())
    }

    fn run_command(
        &self,
        _: &Choices,
        mode: &Mode,
        class_path: &Path,
        testcase: &Testcase,
    ) -> Result<Option<ShellCommand>, Error> {
        let main_class = testcase.main_class.replace('/', ".");
        Ok(Some(
            self.profile
                .launch(
                    mode,
                    class_path.as_os_str(),
                    &main_class,
                    &testcase.invocation,
                )?
                .into(),
        ))
    }
}

impl Sampler for ProfileBackend {
    fn flags_for(&self, _: &Choices, input: NewInput<'_>) -> InputFlags {
        InputFlags {
            calls: matches!(input, NewInput::Generated(..)).then_some(CALLS),
            ..InputFlags::default()
        }
    }
}

impl Launcher for ProfileBackend {
    /// A profile does not say what its VM has, so the user is believed.
    fn library_as_of(&self, _own: Library, release: u16) -> Result<Library, Error> {
        Ok(Library::of_jdk(release, []))
    }

    /// The `-XX` flags are HotSpot's.
    fn takes_flag(&self, flag: &str) -> bool {
        !flag.starts_with("-XX:")
    }

    /// This VM tells us nothing, so we go by an error that ended a run, and by what our interpreter meets.
    fn legal_difference(
        &self,
        program: &TestProgram,
        split: &mut Failure,
        limits: Limits,
        _stop: &Stop,
    ) -> Result<Option<&'static str>, Error> {
        let runs = split
            .expected
            .iter()
            .map(|(_, run)| run)
            .chain(&split.actual);
        let mut thrown = runs.filter_map(Observation::uncaught);
        let is_exhausted = thrown.any(|it| EXHAUSTIONS.contains(&&*it.class));
        if is_exhausted && !program.main_class.starts_with(GENERATED) {
            return Ok(Some(
                "it ran out of stack or heap, at a point that may differ by tier",
            ));
        }
        let Some(mut ours) = embedded_interpreter()? else {
            return Ok(None);
        };
        ours.vm.load(program)?;
        let run = ours.vm.run(
            &ours.mode,
            Limits {
                fuel: Some(INTERPRETER_FUEL),
                ..limits
            },
        )?;
        let cause = "on the embedded VM it meets a full stack or heap, a NaN's raw bits or a clock";
        Ok(run.evidence.tier_dependent.then_some(cause))
    }
}
