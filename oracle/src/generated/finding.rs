//! The folder of one finding. It appears whole or not at all, and never replaces another finding.

use std::fs;
use std::path::{self, Path, PathBuf};

use jitfuzz_classgen::{Filter, Program, SeedOptions, Shape};

use super::{Campaign, FuzzInput, Target};
use crate::blame::Blame;
use crate::corpus::ProgramOptions;
use crate::plan::variable;
use crate::shell::ShellCommand;
use crate::triage::{CRASH_REPORT, Diagnosis, JAVA, ORIGINAL};
use crate::{Error, ExternalVm, FindingSummary, HotSpot, Kind, Mode, Observation, ProgramReport, stored};

/// The file that keeps the fuzz input.
const INPUT: &str = "input";
/// How many lines at the end of stderr a report shows.
const STDERR_LINES: usize = 20;
/// How many lines at the start of stdout it shows. A sound program prints far fewer.
const STDOUT_LINES: usize = 200;

/// Where a program came from.
pub(super) enum Origin {
    Seed(u64, SeedOptions),
    Input(Target, Vec<u8>),
    /// A class or a jar, by its full path.
    File(PathBuf),
}

impl Origin {
    /// `None` if no generator made it.
    pub(super) fn program(&self, filter: &Filter) -> Option<Program> {
        match self {
            Self::Seed(seed, options) => Some(Program::from_seed_within(*seed, options, filter)),
            Self::Input(Target::Mutate, _) | Self::File(_) => None,
            Self::Input(_, bytes) => Some(Program::from_bytes_within(bytes, filter)),
        }
    }

    /// What it is called if it holds no class.
    pub(super) fn name(&self) -> String {
        match self {
            Self::Seed(seed, _) => seed.to_string(),
            Self::Input(_, bytes) => FuzzInput(bytes).artifact_name(),
            Self::File(file) => file.display().to_string(),
        }
    }
}

pub(super) struct Finding {
    pub(super) name: String,
    pub(super) origin: Origin,
    /// The program and its failure as they were found.
    pub(super) original: Diagnosis,
    /// What the generator made, and what its own shrinker made of that.
    pub(super) generated: Option<Program>,
    pub(super) shrunk: Option<Program>,
    /// The program and its failure after all reduction.
    pub(super) diagnosis: Diagnosis,
    /// The signatures of all failures of the original.
    pub(super) failing: Vec<String>,
    /// The shrunk program as Java source, which fails too.
    pub(super) java: Option<Diagnosis>,
    /// Why it was not reduced, though that was asked for.
    pub(super) unreduced: Option<&'static str>,
}

impl Finding {
    /// Writes it, and makes its program's report say so.
    pub(super) fn record(&self, campaign: &Campaign, report: &mut ProgramReport) -> Result<(), Error> {
        let (folder, diagnosis) = (self.write(campaign)?, &self.diagnosis);
        let mut failures: Vec<_> = report.remarks.iter_mut().filter(|it| it.fails).collect();
        failures.iter_mut().for_each(|it| (it.folder, it.signature) = (Some(folder.clone()), diagnosis.signature()));
        failures.into_iter().take(1).for_each(|first| diagnosis.annotate(first));
        report.finding = Some(FindingSummary {
            program: self.name.clone(),
            signature: diagnosis.signature(),
            blame: diagnosis.culprit(),
            instructions: diagnosis.specimen.size(),
            folder,
        });
        Ok(())
    }

    /// Writes it, unless the very same finding is there already, and gives its folder.
    fn write(&self, campaign: &Campaign) -> Result<PathBuf, Error> {
        let out = path::absolute(&campaign.out).map_err(Error::at(&campaign.out))?;
        let options_file = format!("{}.json", self.original.specimen.main_class);
        let (reference, vm) = (campaign.settings.lineup().reference, campaign.settings.vm.as_ref());
        let options = |it| stored::to_json(&ProgramOptions::of_finding(it, reference.name(), vm));
        let identity = [(&*options_file, options(&self.diagnosis)), ("program.txt", self.listings())];
        let holds_it = |folder: &Path| {
            identity.iter().all(|(file, text)| fs::read(folder.join(file)).is_ok_and(|bytes| bytes == text.as_bytes()))
        };
        let folder = stored::free_folder(&out, &self.name, holds_it);
        let report = self.report(campaign, &out, &folder)?;
        if folder.exists() {
            // The folder may have been moved since, and the commands name it.
            return stored::write_whole(&folder.join("report.txt"), report.as_bytes()).map(|()| folder);
        }
        stored::write_folder(&folder, |draft| {
            for (diagnosis, place) in [(&self.diagnosis, draft), (&self.original, &draft.join(ORIGINAL))] {
                diagnosis.specimen.classes.iter().try_for_each(|class| stored::write_class(place, class))?;
                stored::write_whole(&place.join(&options_file), options(diagnosis).as_bytes())?;
                let mut report = diagnosis.crash_report().into_iter();
                report.try_for_each(|text| stored::write_whole(&place.join(CRASH_REPORT), text.as_bytes()))?;
            }
            if let Some(java @ Diagnosis { source: Some(source), .. }) = &self.java {
                stored::write_whole(&self.java_file(draft), source.as_bytes())?;
                stored::write_whole(&draft.join(JAVA).join(&options_file), options(java).as_bytes())?;
            }
            if let Origin::Input(_, bytes) = &self.origin {
                stored::write_whole(&draft.join(INPUT), bytes)?;
            }
            stored::write_whole(&draft.join(identity[1].0), identity[1].1.as_bytes())?;
            stored::write_whole(&draft.join("report.txt"), report.as_bytes())
        })?;
        Ok(folder)
    }

    fn java_file(&self, folder: &Path) -> PathBuf {
        folder.join(JAVA).join(format!("{}.java", self.name))
    }

    fn listings(&self) -> String {
        let (generated, reduced) = (&self.generated, self.diagnosis.specimen.listing());
        let is_reduced = reduced != self.original.specimen.listing();
        let shrunk = self.shrunk.as_ref().filter(|&shrunk| Some(shrunk) != generated.as_ref());
        let sections = [
            is_reduced.then(|| format!("==== minimized\n{reduced}")),
            shrunk.map(|program| format!("==== as the generator shrank it\n{}", program.listing())),
            Some(match generated {
                Some(program) => format!("==== as generated\n{}", program.listing()),
                None => format!("==== as given\n{}", self.original.specimen.listing()),
            }),
        ];
        sections.into_iter().flatten().collect::<Vec<_>>().join("\n")
    }

    fn report(&self, campaign: &Campaign, out: &Path, folder: &Path) -> Result<String, Error> {
        let Diagnosis { specimen, fault, blame, .. } = &self.diagnosis;
        let mut text = format!("{} {} in {}\n", fault.kind, self.name, fault.mode.name());
        campaign.settings.vm.iter().for_each(|vm| text += &format!("    on {}\n", vm.description()));
        fault.details.iter().for_each(|detail| text += &format!("    {detail}\n"));
        self.diagnosis.verdict().iter().for_each(|verdict| text += &format!("\n{verdict}\n"));
        text += &format!("\nsignature: {}\n", self.diagnosis.signature());
        text += &format!("instructions outside main: {}, from {}\n", specimen.size(), self.original.specimen.size());
        text += &format!("before it was reduced it showed: {}\n", self.failing.join(", "));
        self.unreduced.iter().for_each(|why| text += &format!("not reduced, since {why}; regenerating it does that\n"));

        let commands = Commands { campaign, folder, finding: self };
        text += &format!("\nrepro (exits 1 while it fails):\n    {}\n", commands.repro(out));
        text += &format!("\nregenerate:\n    {}\n", commands.regenerate(out));
        if matches!(fault.kind, Kind::Split | Kind::IrVerifyReject) {
            text += &format!("\nkeep it as a regression, from the root of the checkout:\n    {}\n", commands.promote());
        }
        if let (Some(java), Some(vm), Some(jdk)) = (&self.java, &campaign.settings.vm, &campaign.javac) {
            let compile =
                ShellCommand::default().arg(jdk.javac()?).option("-encoding", "UTF-8").arg(self.java_file(folder));
            let run = vm.command(&java.fault.mode, &folder.join(JAVA), &java.specimen)?;
            text += &format!("\nas Java source, which fails too:\n    {compile} && {run}\n");
        }
        let runs = fault.expected.iter().map(|(mode, run)| (mode, run));
        for (mode, run) in runs.chain(fault.actual.iter().map(|run| (&fault.mode, run))) {
            text += &format!("\n==== {}: {}\n    {}\n{}", mode.name(), run.ending, commands.run(mode)?, streams(run));
        }
        Ok(text + &blame.iter().map(Blame::listings).collect::<String>())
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
    /// The file of the main class in a folder.
    fn class(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.class", self.finding.original.specimen.main_class))
    }

    fn repro(&self, out: &Path) -> ShellCommand {
        let fault = &self.finding.diagnosis.fault;
        let judging = |subcommand| self.campaign.settings.judging_command(subcommand, fault);
        match (fault.kind, &self.campaign.hotspot) {
            (Kind::Split | Kind::IrVerifyReject, _) => judging("path-gate").option("--corpus", self.class(self.folder)),
            (Kind::HotSpot, Some(jdk)) if fault.expected.is_some() => {
                judging("gate").option("--java", jdk.java()).option("--corpus", self.class(self.folder))
            }
            // Only a generated program is at fault for throwing, or for printing no checksum.
            _ => self.regenerate(out),
        }
    }

    fn promote(&self) -> ShellCommand {
        self.campaign.settings.command("promote").arg(self.folder)
    }

    fn regenerate(&self, out: &Path) -> ShellCommand {
        let fault = &self.finding.original.fault;
        let judging = |subcommand| self.campaign.settings.judging_command(subcommand, fault);
        let mut command = match &self.finding.origin {
            Origin::Input(target, _) => {
                judging("replay").arg(self.folder.join(INPUT)).option("--target", target.name())
            }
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
        if let Some(jdk) = self.campaign.hotspot.as_ref().filter(|_| fault.kind == Kind::HotSpot) {
            command = command.arg("--hotspot").option("--java", jdk.java());
        }
        command
            .args(self.campaign.settings.vm.iter().flat_map(ExternalVm::extras))
            .args(self.campaign.settings.plan.control_fuel_flag())
            .args((!self.campaign.minimize).then_some("--no-minimize"))
            .option("--out", out)
    }

    fn run(&self, mode: &Mode) -> Result<ShellCommand, Error> {
        if let Some(vm) = self.campaign.settings.vm.as_ref().filter(|_| mode.name() != HotSpot::INTERPRETER) {
            return vm.command(mode, self.folder, &self.finding.diagnosis.specimen);
        }
        let command = ShellCommand::with_knobs(mode.knobs());
        let launcher = match self.campaign.hotspot.as_ref().filter(|_| mode.name() == HotSpot::INTERPRETER) {
            Some(jdk) => command.arg(jdk.java()).arg("-Xint"),
            None => command.arg(&self.campaign.settings.executable).arg("run").option("--mode", mode.name()),
        };
        Ok(launcher.option("-cp", self.folder).arg(&self.finding.name))
    }
}
