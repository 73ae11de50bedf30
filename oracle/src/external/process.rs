//! The VM of a profile as an [`Executor`]: one process a run.

use std::collections::BTreeMap;
use std::ffi::OsString;

use super::Staged;
use super::profile::Profile;
use crate::error::scratch_folder;
use crate::hotspot::{capture_unless, collect_crash, tool};
use crate::shell::ShellCommand;
use crate::stop::Stop;
use crate::{Ending, Error, Executor, Limits, Mode, Run, TestProgram};

/// A process to start, or to print for a user to start.
pub(crate) struct Launch {
    pub(super) cleared: Vec<OsString>,
    pub(super) variables: BTreeMap<String, String>,
    pub(super) executable: OsString,
    pub(super) arguments: Vec<OsString>,
}

impl From<Launch> for ShellCommand {
    fn from(launch: Launch) -> Self {
        let mut command = Self::default();
        if !(launch.cleared.is_empty() && launch.variables.is_empty()) {
            command = launch
                .cleared
                .iter()
                .fold(command.arg("env"), |command, name| {
                    command.option("-u", name)
                });
        }
        let variables = launch
            .variables
            .iter()
            .map(|(name, value)| format!("{name}={value}"));
        command
            .args(variables)
            .arg(launch.executable)
            .args(launch.arguments)
    }
}

pub(super) struct Process {
    pub(super) profile: Profile,
    pub(super) stop: Stop,
    pub(super) loaded: Option<Staged>,
}

impl Executor for Process {
    fn load(&mut self, program: &TestProgram) -> Result<(), Error> {
        self.loaded = Some(Staged::new(program));
        Ok(())
    }

    fn run(&mut self, mode: &Mode, limits: Limits) -> Result<Run, Error> {
        let Some(staged) = &self.loaded else {
            return Ok(Run::ended(Ending::Refused("no program is loaded".into())));
        };
        let launch = self
            .profile
            .launch(mode, &staged.class_path()?, &staged.main_class())?;
        let (folder, mut command) = (scratch_folder()?, tool(launch.executable.as_ref()));
        launch
            .cleared
            .iter()
            .for_each(|name| _ = command.env_remove(name));
        command
            .current_dir(&folder)
            .envs(&launch.variables)
            .args(&launch.arguments);
        let mut run = Run::from(capture_unless(&mut command, limits.time, &self.stop)?);
        collect_crash(folder.path(), &mut run.observation)?;

        let said = String::from_utf8_lossy(&run.observation.stderr);
        let is_rejection = |line: &&str| {
            self.profile
                .rejection
                .as_ref()
                .is_some_and(|mark| line.contains(mark))
        };
        run.evidence.rejections = said
            .lines()
            .filter(is_rejection)
            .map(String::from)
            .collect();
        run.evidence.confirmed = self
            .profile
            .mode(mode.name())?
            .confirmed_by
            .as_ref()
            .is_some_and(|it| said.contains(it));
        Ok(run)
    }
}
