//! The VM of a profile as an [`Executor`]: one process a run.

use super::file::Profile;
use crate::backend::crash_report;
use crate::backend::staged::Staged;
use crate::model::{Ending, Error, Executor, Limits, Mode, Run, TestProgram};
use crate::process::{Stop, capture_unless, scratch_folder, tool};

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
        let folder = scratch_folder()?;
        let mut command = tool(launch.executable.as_ref());
        for name in &launch.cleared {
            command.env_remove(name);
        }
        command
            .current_dir(&folder)
            .envs(&launch.variables)
            .args(&launch.arguments);
        let mut run = Run::from(capture_unless(&mut command, limits.time, &self.stop)?);
        crash_report::collect(folder.path(), &mut run.observation)?;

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
