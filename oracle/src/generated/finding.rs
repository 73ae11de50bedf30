//! The folder of one finding. It appears whole or not at all, and never replaces another finding.

use std::fs;
use std::path::{self, Path, PathBuf};

use jitfuzz_classgen::{Filter, Program, SeedOptions};

use super::Campaign;
use crate::corpus::ProgramOptions;
use crate::examination::Fault;
use crate::plan::variable;
use crate::shell::ShellCommand;
use crate::{Error, HotSpot, Kind, Limits, Mode, Observation, stored};

/// The file that keeps the fuzz input.
const INPUT: &str = "input";
/// How many lines at the end of stderr a report shows.
const STDERR_LINES: usize = 20;
/// How many lines at the start of stdout it shows. A sound program prints far fewer.
const STDOUT_LINES: usize = 200;

/// What a program was generated from.
pub(super) enum Origin {
    Seed(u64, SeedOptions),
    Input(Vec<u8>),
}

impl Origin {
    pub(super) fn program(&self, filter: &Filter) -> Program {
        match self {
            Self::Seed(seed, options) => Program::from_seed_within(*seed, options, filter),
            Self::Input(bytes) => Program::from_bytes_within(bytes, filter),
        }
    }
}

pub(super) struct Finding {
    pub(super) origin: Origin,
    pub(super) original: Program,
    /// The program after shrinking.
    pub(super) program: Program,
    /// Its fault.
    pub(super) fault: Fault,
    /// The signatures of all failures of the original.
    pub(super) failing: Vec<String>,
}

impl Finding {
    /// Writes it, unless the very same finding is there already, and gives its folder.
    pub(super) fn write(&self, campaign: &Campaign) -> Result<PathBuf, Error> {
        let out = path::absolute(&campaign.out).map_err(Error::at(&campaign.out))?;
        fs::create_dir_all(&out).map_err(Error::at(&out))?;
        let name = self.program.name();
        let options = ProgramOptions::of_finding(&self.fault, campaign.settings.plan.reference.name());
        let identity = [(format!("{name}.json"), stored::to_json(&options)), ("program.txt".into(), self.listings())];
        let holds_it = |folder: &Path| {
            identity.iter().all(|(file, text)| fs::read(folder.join(file)).is_ok_and(|bytes| bytes == text.as_bytes()))
        };
        let folders = (1u64..).map(|n| out.join(if n == 1 { name.into() } else { format!("{name}-{n}") }));
        let folder = folders.into_iter().find(|it| !it.exists() || holds_it(it)).expect("the names never run out");
        let report = self.report(campaign, &out, &folder);
        if folder.exists() {
            // The folder may have been moved since, and the commands name it.
            return stored::write_whole(&folder.join("report.txt"), report.as_bytes()).map(|()| folder);
        }

        let draft = tempfile::Builder::new().prefix(".draft").tempdir_in(&out).map_err(Error::at(&out))?;
        let inside = draft.path().join(name);
        for (program, place) in [(&self.program, inside.clone()), (&self.original, inside.join("original"))] {
            program.build().iter().flatten().try_for_each(|class| stored::write_class(&place, class))?;
            stored::write_whole(&place.join(&identity[0].0), identity[0].1.as_bytes())?;
        }
        stored::write_whole(&inside.join(&identity[1].0), identity[1].1.as_bytes())?;
        stored::write_whole(&inside.join("report.txt"), report.as_bytes())?;
        if let Origin::Input(bytes) = &self.origin {
            stored::write_whole(&inside.join(INPUT), bytes)?;
        }
        fs::rename(&inside, &folder).map_err(Error::at(&folder))?;
        Ok(folder)
    }

    fn listings(&self) -> String {
        let original = format!("==== as generated\n{}", self.original.listing());
        if self.program == self.original {
            original
        } else {
            format!("==== minimized\n{}\n{original}", self.program.listing())
        }
    }

    fn report(&self, campaign: &Campaign, out: &Path, folder: &Path) -> String {
        let fault = &self.fault;
        let mut text = format!("{} {} in {}\n", fault.kind, self.program.name(), fault.mode.name());
        fault.details.iter().for_each(|detail| text += &format!("    {detail}\n"));
        text += &format!("\nsignature: {}\nas generated it shows: {}\n", fault.signature(), self.failing.join(", "));

        let commands = Commands { campaign, folder, finding: self };
        text += &format!("\nrepro (exits 1 while it fails):\n    {}\n", commands.repro(out));
        text += &format!("\nregenerate:\n    {}\n", commands.regenerate(out));
        let runs = fault.expected.iter().map(|(mode, run)| (mode, run));
        for (mode, run) in runs.chain(fault.actual.iter().map(|run| (&fault.mode, run))) {
            text += &format!("\n==== {}: {}\n    {}\n{}", mode.name(), run.ending, commands.run(mode), streams(run));
        }
        text
    }
}

fn streams(run: &Observation) -> String {
    let [stdout, stderr] = [&run.stdout, &run.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let mut lines = vec!["-- stdout"];
    lines.extend(stdout.lines().take(STDOUT_LINES));
    lines.extend(stdout.lines().nth(STDOUT_LINES).map(|_| "-- stdout goes on"));
    lines.push("-- end of stderr");
    lines.extend(stderr.lines().skip(stderr.lines().count().saturating_sub(STDERR_LINES)));
    lines.join("\n") + "\n"
}

/// The commands of a report. They name everything by its full path, so they work from any folder.
struct Commands<'a> {
    campaign: &'a Campaign,
    folder: &'a Path,
    finding: &'a Finding,
}

impl Commands<'_> {
    /// The start of a command that judges, with the options that are not stored beside the class.
    fn judging(&self, subcommand: &str) -> ShellCommand {
        let settings = &self.campaign.settings;
        let mut command = settings.plan.command().arg(&settings.executable).arg(subcommand);
        if settings.limits.time != Limits::default().time {
            command = command.option("--timeout", settings.limits.time.as_secs_f64().to_string());
        }
        if subcommand != "gate" {
            command = command.option("--reference", settings.plan.reference.name());
        }
        let rejected = self.finding.fault.kind == Kind::IrVerifyReject;
        command.option("--modes", self.finding.fault.mode.name()).args(rejected.then_some("--fail-on-ir-verify-reject"))
    }

    fn repro(&self, out: &Path) -> ShellCommand {
        let fault = &self.finding.fault;
        match (fault.kind, &self.campaign.hotspot) {
            (Kind::Split | Kind::IrVerifyReject, _) => self.judging("path-gate").option("--corpus", self.folder),
            (Kind::HotSpot, Some(jdk)) if fault.expected.is_some() => {
                self.judging("gate").option("--java", jdk.java()).option("--corpus", self.folder)
            }
            // Only a generated program is at fault for throwing, or for printing no checksum.
            _ => self.regenerate(out),
        }
    }

    fn regenerate(&self, out: &Path) -> ShellCommand {
        let mut command = match &self.finding.origin {
            Origin::Input(_) => self.judging("replay").arg(self.folder.join(INPUT)),
            Origin::Seed(seed, options) => (self.judging("fuzz-jit"))
                .option("--seed", seed.to_string())
                .option("--count", "1")
                .option("--shape", options.shape.to_string())
                .option("--class-version", options.class_version.to_string())
                .option("--rounds", options.rounds.to_string()),
        };
        for (knob, value) in &self.campaign.settings.plan.extra {
            command = command.option("--extra-env", format!("{}={value}", variable(knob)));
        }
        if let Some(jdk) = self.campaign.hotspot.as_ref().filter(|_| self.finding.fault.kind == Kind::HotSpot) {
            command = command.arg("--hotspot").option("--java", jdk.java());
        }
        command
            .args(self.campaign.settings.plan.control_fuel_flag())
            .args((!self.campaign.minimize).then_some("--no-minimize"))
            .option("--out", out)
    }

    fn run(&self, mode: &Mode) -> ShellCommand {
        let command = ShellCommand::with_knobs(mode.knobs());
        let launcher = match self.campaign.hotspot.as_ref().filter(|_| mode.name() == HotSpot::INTERPRETER) {
            Some(jdk) => command.arg(jdk.java()).arg("-Xint"),
            None => command.arg(&self.campaign.settings.executable).arg("run").option("--mode", mode.name()),
        };
        launcher.option("-cp", self.folder).arg(self.finding.program.name())
    }
}
