//! Runs many generated programs in worker processes, and writes a finding for each that fails.

use std::fs::File;
use std::io::Read;
use std::num::NonZeroU64;
use std::ops::{ControlFlow, RangeInclusive};
use std::path::{Path, PathBuf};
use std::time::Instant;

use jitfuzz_classgen::{Census, MAX_INPUT_LEN, Program, SeedOptions, Shape};
use walkdir::WalkDir;

use super::bench::{Bench, build_fault, lower};
use super::finding::{Finding, Origin};
use super::fuzzer::INPUT_FUEL;
use crate::examination::Examination;
use crate::judge::Rigor;
use crate::parallel::in_order;
use crate::{Error, HotSpot, Jdk, Limits, Plan, ProgramReport, Settings, Summary, Worker, stored};

/// A run of seeds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Seeds {
    /// The seeds.
    pub range: RangeInclusive<u64>,
    /// How each becomes a program.
    pub options: SeedOptions,
    /// No seed is started after this.
    pub deadline: Option<Instant>,
}

impl Seeds {
    /// These seeds, however long they take.
    pub fn new(range: RangeInclusive<u64>, options: SeedOptions) -> Self {
        Self { range, options, deadline: None }
    }

    fn iter(&self) -> impl Iterator<Item = u64> + Send {
        self.range.clone().take_while(|_| self.deadline.is_none_or(|deadline| Instant::now() < deadline))
    }
}

/// How generated programs are judged, and what is done with those that fail.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Campaign {
    /// What is compared.
    pub settings: Settings,
    /// The folder that gets a folder for each finding.
    pub out: PathBuf,
    /// Whether a failing program is shrunk.
    pub minimize: bool,
    /// The JDK whose interpreter the reference is checked against.
    pub hotspot: Option<Jdk>,
    /// It stops after this many failing programs.
    pub max_failures: Option<NonZeroU64>,
}

impl Campaign {
    /// One that shrinks every failure and never stops early.
    pub fn new(settings: Settings, out: PathBuf) -> Self {
        Self { settings, out, minimize: true, hotspot: None, max_failures: None }
    }

    /// Judges the program of each seed, and tells `progress` of each in order.
    pub fn run_seeds(&self, seeds: &Seeds, progress: impl FnMut(&ProgramReport)) -> Result<Summary, Error> {
        let origins = seeds.iter().map(|seed| Ok(Origin::Seed(seed, seeds.options)));
        self.run(origins, self.settings.limits, progress)
    }

    /// Judges fuzz inputs as the fuzz target did, under the options that each draws. A folder stands for its files.
    pub fn replay(&self, paths: &[PathBuf], progress: impl FnMut(&ProgramReport)) -> Result<Summary, Error> {
        let mut files = Vec::new();
        for path in paths {
            for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
                let entry = entry.map_err(|error| Error::Unavailable(error.to_string()))?;
                files.extend(entry.file_type().is_file().then(|| entry.into_path()));
            }
        }
        // Any bytes decode, so a class file would pass as some other program, and seem fixed.
        if let Some(file) = files.iter().find(|file| crate::corpus::is_program_file(file)) {
            return Err(Error::damaged(file, "a program, not a fuzz input; run it with `jitfuzz path-gate --corpus`"));
        }
        if files.is_empty() {
            let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
            return Err(Error::Unavailable(format!("no fuzz inputs in {}", names.join(", "))));
        }
        let origins = files.iter().map(|file| read_input(file).map(Origin::Input));
        self.run(origins, Limits { fuel: Some(INPUT_FUEL), ..self.settings.limits }, progress)
    }

    fn run(
        &self,
        origins: impl Iterator<Item = Result<Origin, Error>> + Send,
        limits: Limits,
        mut progress: impl FnMut(&ProgramReport),
    ) -> Result<Summary, Error> {
        let start = || {
            let hotspot = self.hotspot.as_ref().map(HotSpot::new).transpose()?;
            Ok(Bench { subject: Worker::new(&self.settings.executable), hotspot, limits, rigor: Rigor::Thorough })
        };
        let (mut summary, mut failed) = (Summary::of(&self.settings.plan), 0);
        let work = |bench: &mut _, origin: Result<_, _>| self.examine(bench, origin?);
        in_order(self.settings.jobs, origins, start, work, |(mut report, finding)| {
            if let Some(finding) = finding {
                let folder = finding.write(self)?;
                report.remarks.iter_mut().filter(|it| it.fails).for_each(|it| it.folder = Some(folder.clone()));
                failed += 1;
            }
            progress(&report);
            summary.add(report);
            let enough = self.max_failures.is_some_and(|most| failed >= most.get());
            Ok(if enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        Ok(summary)
    }

    fn examine(&self, bench: &mut Bench<Worker>, origin: Origin) -> Result<(ProgramReport, Option<Finding>), Error> {
        let original = origin.program(self.settings.plan.filter());
        // Classic seeds are the regression gate, which runs each mode exactly as its table row says.
        let is_gate = matches!(origin, Origin::Seed(..)) && original.shape() == Shape::Classic;
        let lineup = self.settings.plan.tuned_lineup((!is_gate).then(|| original.tuning()));
        let examination = bench.examine(&original, &lineup)?;
        let report = examination.report(original.name(), self.settings.fail_on_rejection);
        let Some(fault) = examination.faults.into_iter().find(|it| it.fails(self.settings.fail_on_rejection)) else {
            return Ok((report, None));
        };
        let (program, fault) =
            if self.minimize { bench.shrink(&original, &lineup.reference, &fault)? } else { (original.clone(), fault) };
        let failing = report.remarks.iter().filter(|it| it.fails).map(|it| it.signature.clone()).collect();
        Ok((report, Some(Finding { origin, original, program, fault, failing })))
    }
}

fn read_input(file: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    File::open(file).and_then(|it| it.take(MAX_INPUT_LEN as u64).read_to_end(&mut bytes)).map_err(Error::at(file))?;
    Ok(bytes)
}

/// Generates and checks the classes of each seed, and runs nothing. With `dump`, it writes them flat into that folder.
///
/// It also gives what the programs are made of.
pub fn dry_run(
    seeds: &Seeds,
    plan: &Plan,
    dump: Option<&Path>,
    mut progress: impl FnMut(&ProgramReport),
) -> Result<(Summary, Census), Error> {
    let (mut summary, mut census) = (Summary::default(), Census::default());
    for seed in seeds.iter() {
        let program = Program::from_seed_within(seed, &seeds.options, plan.filter());
        let examination = match lower(&program, Rigor::Thorough) {
            Ok(classes) => {
                dump.iter().try_for_each(|folder| classes.iter().try_for_each(|it| stored::write_class(folder, it)))?;
                census.add(&program, &classes);
                Examination::default()
            }
            Err(cause) => build_fault(&plan.lineup().reference, cause),
        };
        let report = examination.report(program.name(), false);
        progress(&report);
        summary.add(report);
    }
    Ok((summary, census))
}
