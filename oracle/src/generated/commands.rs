//! The commands of a finding's report. They name everything by its full path, so they work from any folder.

use std::path::{Path, PathBuf};

use jitfuzz_classgen::Shape;

use super::Campaign;
use super::finding::Finding;
use super::origin::Origin;
use crate::knobs::variable;
use crate::shell::ShellCommand;
use crate::triage::layout::{INPUT, ORIGINAL};
use crate::{Error, ExternalVm, HotSpot, Kind, Mode};

pub(super) struct Commands<'a> {
    pub(super) campaign: &'a Campaign,
    pub(super) folder: &'a Path,
    pub(super) finding: &'a Finding,
}

impl Commands<'_> {
    /// The file of the main class in a folder.
    fn class(&self, folder: &Path) -> PathBuf {
        folder.join(format!(
            "{}.class",
            self.finding.original.specimen.main_class
        ))
    }

    pub(super) fn repro(&self, out: &Path) -> ShellCommand {
        let fault = &self.finding.diagnosis.fault;
        let judging = |subcommand| self.campaign.settings.judging_command(subcommand, fault);
        match (fault.kind, &self.campaign.hotspot) {
            (Kind::Split | Kind::IrVerifyReject, _) => {
                judging("path-gate").option("--corpus", self.class(self.folder))
            }
            (Kind::HotSpot, Some(jdk)) if fault.expected.is_some() => judging("gate")
                .option("--java", jdk.java())
                .option("--corpus", self.class(self.folder)),
            // Only a generated program is at fault for throwing, or for printing no checksum.
            _ => self.regenerate(out),
        }
    }

    /// There is none for a failure that `path-gate` would not show.
    pub(super) fn promote(&self) -> Option<ShellCommand> {
        match self.finding.diagnosis.fault.kind {
            Kind::Split | Kind::IrVerifyReject => {
                Some(self.campaign.settings.command("promote").arg(self.folder))
            }
            _ => None,
        }
    }

    pub(super) fn regenerate(&self, out: &Path) -> ShellCommand {
        let fault = &self.finding.original.fault;
        let judging = |subcommand| self.campaign.settings.judging_command(subcommand, fault);
        let mut command = match &self.finding.origin {
            Origin::Input(target, _) => judging("replay")
                .arg(self.folder.join(INPUT))
                .option("--target", target.name()),
            Origin::File(_) => judging("replay").arg(self.class(&self.folder.join(ORIGINAL))),
            Origin::Seed(seed, options) => (judging("fuzz-jit"))
                .option("--seed", seed.to_string())
                .option("--count", "1")
                .option("--shape", options.shape.to_string())
                .option("--class-version", options.class_version.to_string())
                .option("--rounds", options.rounds.to_string())
                .args((options.shape == Shape::Full).then(|| format!("--focus={}", options.focus))),
        };
        for (knob, value) in &self.campaign.settings.plan.extra {
            command = command.option("--extra-env", format!("{}={value}", variable(knob)));
        }
        if let Some(jdk) = self
            .campaign
            .hotspot
            .as_ref()
            .filter(|_| fault.kind == Kind::HotSpot)
        {
            command = command.arg("--hotspot").option("--java", jdk.java());
        }
        command
            .args(
                self.campaign
                    .settings
                    .vm
                    .iter()
                    .flat_map(ExternalVm::extras),
            )
            .args(self.campaign.settings.plan.control_fuel_flag())
            .args((!self.campaign.minimize).then_some("--no-minimize"))
            .option("--out", out)
    }

    pub(super) fn run(&self, mode: &Mode) -> Result<ShellCommand, Error> {
        if let Some(vm) = self
            .campaign
            .settings
            .vm
            .as_ref()
            .filter(|_| mode.name() != HotSpot::INTERPRETER)
        {
            return vm.command(mode, self.folder, &self.finding.diagnosis.specimen);
        }
        let command = ShellCommand::with_knobs(mode.knobs());
        let launcher = match self
            .campaign
            .hotspot
            .as_ref()
            .filter(|_| mode.name() == HotSpot::INTERPRETER)
        {
            Some(jdk) => command.arg(jdk.java()).arg("-Xint"),
            None => command
                .arg(&self.campaign.settings.executable)
                .arg("run")
                .option("--mode", mode.name()),
        };
        Ok(launcher.option("-cp", self.folder).arg(&self.finding.name))
    }
}
