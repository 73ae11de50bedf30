//! The folder of one finding. It appears whole or not at all, and never replaces another finding.

use std::collections::BTreeMap;
use std::fs;
use std::path::{self, Path, PathBuf};

use jitfuzz_classgen::Program;

use super::Campaign;
use super::commands::Commands;
use super::origin::Origin;
use crate::blame::Blame;
use crate::corpus::ProgramOptions;
use crate::shell::ShellCommand;
use crate::triage::Diagnosis;
use crate::triage::layout::{CRASH_REPORT, INPUT, JAVA, LISTING, ORIGINAL, REPORT};
use crate::{Error, FindingSummary, Mode, Observation, ProgramReport, stored};

/// How many lines at the end of stderr a report shows.
const STDERR_LINES: usize = 20;
/// How many lines at the start of stdout it shows. A sound program prints far fewer.
const STDOUT_LINES: usize = 200;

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
    pub(super) fn record(
        &self,
        campaign: &Campaign,
        report: &mut ProgramReport,
    ) -> Result<(), Error> {
        let out = path::absolute(&campaign.out).map_err(Error::at(&campaign.out))?;
        let folder = self.write(campaign, &out)?;
        let diagnosis = &self.diagnosis;
        let mut failures: Vec<_> = report.remarks.iter_mut().filter(|it| it.fails).collect();
        failures.iter_mut().for_each(|it| {
            (it.folder, it.signature) = (Some(folder.clone()), diagnosis.signature())
        });
        failures
            .into_iter()
            .take(1)
            .for_each(|first| diagnosis.annotate(first));
        let commands = Commands {
            campaign,
            folder: &folder,
            finding: self,
        };
        let mut runs = BTreeMap::new();
        for (mode, _) in self.runs() {
            runs.insert(mode.name().into(), commands.run(mode)?.to_string());
        }
        report.finding = Some(FindingSummary {
            program: self.name.clone(),
            signature: diagnosis.signature(),
            blame: diagnosis.culprit(),
            instructions: diagnosis.specimen.size(),
            instructions_before: self.original.specimen.size(),
            repro: commands.repro(&out).to_string(),
            regenerate: commands.regenerate(&out).to_string(),
            promote: commands.promote().map(|command| command.to_string()),
            runs,
            folder,
        });
        Ok(())
    }

    /// The reference's run and then the failing one, where they took place.
    fn runs(&self) -> impl Iterator<Item = (&Mode, &Observation)> {
        let fault = &self.diagnosis.fault;
        let expected = fault.expected.iter().map(|(mode, run)| (mode, run));
        expected.chain(fault.actual.iter().map(|run| (&fault.mode, run)))
    }

    /// Writes it, unless the very same finding is there already, and gives its folder.
    fn write(&self, campaign: &Campaign, out: &Path) -> Result<PathBuf, Error> {
        let options_file = format!("{}.json", self.original.specimen.main_class);
        let (reference, vm) = (
            campaign.settings.lineup().reference,
            campaign.settings.vm.as_ref(),
        );
        let options = |it| stored::to_json(&ProgramOptions::of_finding(it, reference.name(), vm));
        let identity = [
            (&*options_file, options(&self.diagnosis)),
            (LISTING, self.listings()),
        ];
        let holds_it = |folder: &Path| {
            identity.iter().all(|(file, text)| {
                fs::read(folder.join(file)).is_ok_and(|bytes| bytes == text.as_bytes())
            })
        };
        let folder = stored::free_folder(out, &self.name, holds_it);
        let report = self.report(campaign, out, &folder)?;
        if folder.exists() {
            // The folder may have been moved since, and the commands name it.
            return stored::write_whole(&folder.join(REPORT), report.as_bytes()).map(|()| folder);
        }
        stored::write_folder(&folder, |draft| {
            for (diagnosis, place) in [
                (&self.diagnosis, draft),
                (&self.original, &draft.join(ORIGINAL)),
            ] {
                diagnosis
                    .specimen
                    .classes
                    .iter()
                    .try_for_each(|class| stored::write_class(place, class))?;
                stored::write_whole(&place.join(&options_file), options(diagnosis).as_bytes())?;
                let mut report = diagnosis.crash_report().into_iter();
                report.try_for_each(|text| {
                    stored::write_whole(&place.join(CRASH_REPORT), text.as_bytes())
                })?;
            }
            if let Some(
                java @ Diagnosis {
                    source: Some(source),
                    ..
                },
            ) = &self.java
            {
                stored::write_whole(&self.java_file(draft), source.as_bytes())?;
                stored::write_whole(
                    &draft.join(JAVA).join(&options_file),
                    options(java).as_bytes(),
                )?;
            }
            if let Origin::Input(_, bytes) = &self.origin {
                stored::write_whole(&draft.join(INPUT), bytes)?;
            }
            stored::write_whole(&draft.join(LISTING), identity[1].1.as_bytes())?;
            stored::write_whole(&draft.join(REPORT), report.as_bytes())
        })?;
        Ok(folder)
    }

    fn java_file(&self, folder: &Path) -> PathBuf {
        folder.join(JAVA).join(format!("{}.java", self.name))
    }

    fn listings(&self) -> String {
        let (generated, reduced) = (&self.generated, self.diagnosis.specimen.listing());
        let is_reduced = reduced != self.original.specimen.listing();
        let shrunk = self
            .shrunk
            .as_ref()
            .filter(|&shrunk| Some(shrunk) != generated.as_ref());
        let sections = [
            is_reduced.then(|| format!("==== minimized\n{reduced}")),
            shrunk.map(|program| format!("==== as the generator shrank it\n{}", program.listing())),
            Some(match generated {
                Some(program) => format!("==== as generated\n{}", program.listing()),
                None => format!("==== as given\n{}", self.original.specimen.listing()),
            }),
        ];
        sections
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn report(&self, campaign: &Campaign, out: &Path, folder: &Path) -> Result<String, Error> {
        let Diagnosis {
            specimen,
            fault,
            blame,
            ..
        } = &self.diagnosis;
        let mut text = format!("{} {} in {}\n", fault.kind, self.name, fault.mode.name());
        campaign
            .settings
            .vm
            .iter()
            .for_each(|vm| text += &format!("    on {}\n", vm.description()));
        fault
            .details
            .iter()
            .for_each(|detail| text += &format!("    {detail}\n"));
        self.diagnosis
            .verdict()
            .iter()
            .for_each(|verdict| text += &format!("\n{verdict}\n"));
        text += &format!("\nsignature: {}\n", self.diagnosis.signature());
        text += &format!(
            "instructions outside main: {}, from {}\n",
            specimen.size(),
            self.original.specimen.size()
        );
        text += &format!(
            "before it was reduced it showed: {}\n",
            self.failing.join(", ")
        );
        self.unreduced.iter().for_each(|why| {
            text += &format!("not reduced, since {why}; regenerating it does that\n")
        });

        let commands = Commands {
            campaign,
            folder,
            finding: self,
        };
        text += &format!(
            "\nrepro (exits 1 while it fails):\n    {}\n",
            commands.repro(out)
        );
        text += &format!("\nregenerate:\n    {}\n", commands.regenerate(out));
        if let Some(promote) = commands.promote() {
            text += &format!(
                "\nkeep it as a regression, from the root of the checkout:\n    {promote}\n"
            );
        }
        if let (Some(java), Some(vm), Some(jdk)) =
            (&self.java, &campaign.settings.vm, &campaign.javac)
        {
            let compile = ShellCommand::default()
                .arg(jdk.javac()?)
                .option("-encoding", "UTF-8")
                .arg(self.java_file(folder));
            let run = vm.command(&java.fault.mode, &folder.join(JAVA), &java.specimen)?;
            text += &format!("\nas Java source, which fails too:\n    {compile} && {run}\n");
        }
        for (mode, run) in self.runs() {
            text += &format!(
                "\n==== {}: {}\n    {}\n{}",
                mode.name(),
                run.ending,
                commands.run(mode)?,
                streams(run)
            );
        }
        Ok(text + &blame.iter().map(Blame::listings).collect::<String>())
    }
}

fn streams(run: &Observation) -> String {
    let [stdout, stderr] = [&run.stdout, &run.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let mut lines = vec!["-- stdout"];
    lines.extend(stdout.lines().take(STDOUT_LINES));
    lines.extend(
        stdout
            .lines()
            .nth(STDOUT_LINES)
            .map(|_| "-- stdout goes on"),
    );
    lines.push("-- end of stderr");
    lines.extend(
        stderr
            .lines()
            .skip(stderr.lines().count().saturating_sub(STDERR_LINES)),
    );
    lines.join("\n") + "\n"
}
