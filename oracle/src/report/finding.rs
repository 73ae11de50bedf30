//! The folder of one finding. It appears whole or not at all, and never replaces another finding.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::layout::{INPUT, JAVA, LISTING, ORIGINAL, REPORT};
use crate::model::{Error, Kind, Mode, Observation};
use crate::process::{Jdk, ShellCommand, files};
use crate::reduce::{Filing, JavacSetup, Reproducer};
use crate::report::{
    Commands, Derivation, FindingSummary, Origin, ProgramOptions, ProgramReport, Remark,
    write_crash,
};

/// How many lines at the end of stderr a report shows.
const STDERR_LINES: usize = 20;
/// How many lines at the start of stdout it shows. A sound program prints far fewer.
const STDOUT_LINES: usize = 200;

/// A failing program, with all that its folder gets.
#[derive(Clone)]
pub(crate) struct Finding {
    pub(crate) name: String,
    pub(crate) origin: Origin,
    /// The program and its failure as they were found.
    pub(crate) original: Reproducer,
    /// The same after all reduction.
    pub(crate) reduced: Reproducer,
    /// Its signature as it was found, by which its program's remarks know it.
    pub(crate) found_as: String,
    /// The signatures of all failures of the original.
    pub(crate) failing: Vec<String>,
    /// Only one on HotSpot that has been reduced has it.
    pub(crate) filing: Option<Filing>,
    /// Why it was not reduced, or not to the end, though that was asked for.
    pub(crate) unreduced: Option<&'static str>,
    /// Only a variant has it.
    pub(crate) derivation: Option<Derivation>,
}

impl Finding {
    /// One that is not reduced yet.
    pub(crate) fn new(report: &ProgramReport, origin: Origin, original: Reproducer) -> Self {
        let failures = report.remarks.iter().filter(|it| it.fails);
        Self {
            name: report.name.clone(),
            origin,
            found_as: original.signature(),
            reduced: original.clone(),
            original,
            failing: failures.map(|it| it.signature.clone()).collect(),
            filing: None,
            unreduced: None,
            derivation: None,
        }
    }

    /// Another of the same program.
    pub(crate) fn of_bug(&self, bug: Reproducer) -> Self {
        Self {
            found_as: bug.signature(),
            original: bug.clone(),
            reduced: bug,
            ..self.clone()
        }
    }

    /// The fuzz input that stands for it, if one does.
    pub(crate) fn input(&self) -> Option<Vec<u8>> {
        match (&self.derivation, &self.origin) {
            (Some(derivation), _) => Some(derivation.input()),
            (None, Origin::Input(_, bytes)) => Some(bytes.clone()),
            (None, _) => None,
        }
    }

    /// The reference's run and then the failing one, where they took place.
    fn runs(&self) -> impl Iterator<Item = (&Mode, &Observation)> {
        let failure = &self.reduced.failure;
        let expected = failure.expected.iter().map(|(mode, run)| (mode, run));
        expected.chain(failure.actual.iter().map(|run| (&failure.mode, run)))
    }

    fn best_text(&self) -> String {
        let Reproducer {
            source,
            tree,
            testcase,
            is_reduced,
            ..
        } = &self.reduced;
        let test = self.filing.as_ref().and_then(|it| it.test.as_ref().ok());
        match (source, tree) {
            (Some(source), _) => test.map_or(source, |it| &it.text).clone(),
            (None, Some(tree)) if !is_reduced => tree.listing(),
            (None, _) => testcase.listing(),
        }
    }

    fn why_no_source(&self) -> &'static str {
        match (self.reduced.why_no_source, &self.original.tree) {
            (Some(reason), _) => reason,
            (None, Some(_)) => "only a split gets one, when it is reduced",
            (None, None) if self.derivation.is_some() => "a variant is an edit of class files",
            (None, None) => "the program was given as class files",
        }
    }

    fn java_file(&self, folder: &Path) -> PathBuf {
        folder.join(JAVA).join(format!("{}.java", self.name))
    }

    /// Each form of the program that differs from the one before, the smallest first.
    fn listings(&self) -> String {
        let given = self.original.testcase.listing();
        let reduced = self.reduced.testcase.listing();
        let mut sections = Vec::new();
        if reduced != given {
            sections.push(format!("==== minimized\n{reduced}"));
        }
        if let Some(shrunk) = &self.reduced.tree
            && self.reduced.tree != self.original.tree
        {
            sections.push(format!(
                "==== as the generator shrank it\n{}",
                shrunk.listing()
            ));
        }
        sections.push(match &self.original.tree {
            Some(program) => format!("==== as generated\n{}", program.listing()),
            None => format!("==== as given\n{given}"),
        });
        sections.join("\n")
    }
}

/// Writes the findings of one command.
pub(crate) struct FindingWriter<'a> {
    pub(crate) commands: Commands<'a>,
    /// The full path of the folder that gets them.
    pub(crate) out: PathBuf,
    /// Whether they were to be reduced.
    pub(crate) minimize: bool,
    /// The JDK that compiled their Java forms.
    pub(crate) javac: Option<&'a Jdk>,
    /// The same, if it is not the JDK under test.
    pub(crate) other_javac: Option<&'a Jdk>,
}

impl FindingWriter<'_> {
    /// Writes a finding, unless the very same is there already, and makes its program's report say so.
    pub(crate) fn record(
        &self,
        finding: &Finding,
        report: &mut ProgramReport,
    ) -> Result<FindingSummary, Error> {
        let listings = finding.listings();
        let options = self.options(&finding.reduced);
        let holds_it = |folder: &Path| {
            let has =
                |file: PathBuf, text: &str| fs::read(file).is_ok_and(|it| it == text.as_bytes());
            has(options_file(folder, finding), &options) && has(folder.join(LISTING), &listings)
        };
        let folder = files::free_folder(&self.out, &finding.name, holds_it);
        let summary = self.summary(finding, &folder)?;
        let text = self.report(finding, &summary)?;
        let written = if folder.exists() {
            // The folder may have been moved since, and the commands name it.
            files::write_whole(&folder.join(REPORT), text.as_bytes())
        } else {
            files::write_folder(&folder, |draft| {
                self.write_programs(finding, draft)?;
                files::write_whole(&draft.join(LISTING), listings.as_bytes())?;
                files::write_whole(&draft.join(REPORT), text.as_bytes())
            })
        };
        written.map_err(|cause| {
            let again = match finding.origin {
                Origin::Seed(..) | Origin::Variant(_) => {
                    format!("; to make it again:\n    {}", summary.regenerate)
                }
                Origin::Input(..) | Origin::File(_) => String::new(),
            };
            Error::Unavailable(format!(
                "the finding of {} was not written: {cause}{again}",
                finding.name
            ))
        })?;
        let is_own = |it: &&mut Remark| {
            it.fails
                && it.folder.is_none()
                && it.kind != Kind::BadInput
                && (it.signature == finding.found_as || it.mode.is_none())
        };
        for (position, remark) in report.remarks.iter_mut().filter(is_own).enumerate() {
            remark.folder = Some(folder.clone());
            remark.signature.clone_from(&summary.signature);
            if position == 0 {
                remark.annotate(&finding.reduced);
                remark
                    .details
                    .extend(finding.derivation.iter().map(Derivation::to_string));
            }
        }
        match report.finding {
            None => report.finding = Some(summary.clone()),
            Some(_) => report.further_findings.push(summary.clone()),
        }
        Ok(summary)
    }

    fn options(&self, reproducer: &Reproducer) -> String {
        files::to_json(&ProgramOptions::of_finding(reproducer, self.commands.plan))
    }

    fn write_programs(&self, finding: &Finding, folder: &Path) -> Result<(), Error> {
        let write_options = |place: &Path, reproducer| {
            files::write_whole(
                &options_file(place, finding),
                self.options(reproducer).as_bytes(),
            )
        };
        for (reproducer, place) in [
            (&finding.reduced, folder),
            (&finding.original, &folder.join(ORIGINAL)),
        ] {
            for class in &reproducer.testcase.classes {
                files::write_class(place, class)?;
            }
            write_options(place, reproducer)?;
            write_crash(place, &reproducer.failure)?;
        }
        if let Some(filing) = &finding.filing {
            filing.write(folder)?;
        }
        if let Some(source) = &finding.reduced.source {
            files::write_whole(&finding.java_file(folder), source.as_bytes())?;
            write_options(&folder.join(JAVA), &finding.reduced)?;
        }
        if let Some(input) = finding.input() {
            files::write_whole(&folder.join(INPUT), &input)?;
        }
        Ok(())
    }

    fn summary(&self, finding: &Finding, folder: &Path) -> Result<FindingSummary, Error> {
        let Reproducer {
            testcase,
            failure,
            blame,
            ..
        } = &finding.reduced;
        let name = format!("{}.class", testcase.main_class);
        let class = folder.join(&name);
        let regenerate =
            self.commands
                .regenerate(finding, folder, &self.out, self.minimize, self.other_javac);
        let repro = self.commands.repro(failure, &class).or(regenerate.clone());
        let mut runs = BTreeMap::new();
        for (mode, _) in finding.runs() {
            if let Some(command) = self.commands.run(mode, folder, testcase)? {
                runs.insert(mode.name().into(), command.to_string());
            }
        }
        let explanation = (blame.iter().map(|it| it.explanation.clone()))
            .chain(finding.reduced.caveats())
            .chain(finding.derivation.iter().map(Derivation::to_string));
        Ok(FindingSummary {
            program: finding.name.clone(),
            signature: finding.reduced.signature(),
            blame: blame.as_ref().map(|it| it.culprit.clone()),
            instructions: testcase.size(),
            instructions_before: finding.original.testcase.size(),
            repro: repro.unwrap_or_default().to_string(),
            regenerate: regenerate.unwrap_or_default().to_string(),
            promote: self
                .commands
                .promote(failure, folder)
                .map(|it| it.to_string()),
            runs,
            jdks: finding
                .filing
                .iter()
                .flat_map(|it| it.jdks.clone())
                .collect(),
            default_flags: finding
                .filing
                .as_ref()
                .and_then(|it| it.default_flags.clone()),
            explanation: Vec::from_iter(explanation).join("\n"),
            differences: failure.details.clone(),
            repro_in_folder: self
                .commands
                .repro(failure, name.as_ref())
                .map(|it| it.to_string()),
            text: finding.best_text(),
            is_reduced: finding.reduced.is_reduced,
            test: finding.derivation.as_ref().map(|it| it.recipe.test.clone()),
            edits: finding
                .derivation
                .iter()
                .flat_map(|it| it.edits.clone())
                .collect(),
            folder: folder.into(),
        })
    }

    fn report(&self, finding: &Finding, summary: &FindingSummary) -> Result<String, Error> {
        let Reproducer {
            testcase,
            failure,
            blame,
            ..
        } = &finding.reduced;
        let mut text = format!(
            "{} {} in {}\n",
            failure.reported_kind(),
            finding.name,
            failure.mode.name()
        );
        if let Some(vm) = self.commands.plan.description() {
            text += &format!("    on {vm}\n");
        }
        for detail in &failure.details {
            text += &format!("    {detail}\n");
        }
        if let Some(blame) = blame {
            text += &format!("\n{}\n", blame.explanation);
        }
        for line in finding.reduced.caveats() {
            text += &format!("{line}\n");
        }
        if let Some(derivation) = &finding.derivation {
            text += &format!("\n{derivation}\n");
        }
        text += &format!("\nsignature: {}\n", summary.signature);
        text += &format!(
            "instructions outside main: {}, from {}\n",
            summary.instructions, summary.instructions_before
        );
        text += &format!(
            "as it was found it showed: {}\n",
            finding.failing.join(", ")
        );
        if let Some(why) = finding.unreduced {
            let how_far = if finding.reduced.is_reduced {
                " to the end"
            } else {
                ""
            };
            text += &format!("not reduced{how_far}, since {why}; regenerating it does that\n");
        }
        text += &format!("its code is in {LISTING}\n");
        text += &format!("\nrepro (exits 1 while it fails):\n    {}\n", summary.repro);
        text += &format!("\nregenerate:\n    {}\n", summary.regenerate);
        if let Some(promote) = &summary.promote {
            text += &format!(
                "\nkeep it as a regression, from the root of the checkout:\n    {promote}\n"
            );
        }
        let folder = &summary.folder;
        if let Some(filing) = &finding.filing {
            text += &format!("\n{}\n", filing.describe(folder));
        }
        if finding.reduced.source.is_none() && self.commands.plan.backend.traits().has_launcher {
            text += &format!("\nno Java form, since {}\n", finding.why_no_source());
        }
        if let (Some(_), Some(jdk)) = (&finding.reduced.source, self.javac)
            && let Some(run) = self
                .commands
                .run(&failure.mode, &folder.join(JAVA), testcase)?
        {
            let compile = ShellCommand::default()
                .arg(jdk.javac()?)
                .option("-encoding", "UTF-8")
                .args(JavacSetup::for_classes(testcase).flags)
                .arg(finding.java_file(folder));
            text += &format!("\nas Java source, which fails too:\n    {compile} && {run}\n");
        }
        for (mode, run) in finding.runs() {
            text += &format!("\n==== {}: {}\n", mode.name(), run.ending);
            if let Some(command) = self.commands.run(mode, folder, testcase)? {
                text += &format!("    {command}\n");
            }
            text += &streams(run);
        }
        Ok(text + blame.as_ref().map_or("", |it| &it.listings))
    }
}

fn options_file(folder: &Path, finding: &Finding) -> PathBuf {
    folder.join(format!("{}.json", finding.original.testcase.main_class))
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
    let skipped = stderr.lines().count().saturating_sub(STDERR_LINES);
    lines.push(match skipped {
        0 => "-- stderr",
        _ => "-- the last lines of stderr",
    });
    lines.extend(stderr.lines().skip(skipped));
    lines.join("\n") + "\n"
}
