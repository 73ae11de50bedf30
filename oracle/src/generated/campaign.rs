//! Runs many generated programs in worker processes, and writes a finding for each that fails.

use std::num::NonZeroU64;
use std::ops::{ControlFlow, RangeInclusive};
use std::path::{Path, PathBuf};
use std::time::Instant;

use jitfuzz_classfile::ClassFile;
use jitfuzz_classgen::{Census, Program, SeedOptions, Shape};

use super::bench::{Bench, build_fault, lower};
use super::finding::Finding;
use super::fuzzer::INPUT_FUEL;
use super::hunt::{self, Hunt};
use super::origin::Origin;
use super::target::Modes;
use super::{Target, artifacts};
use crate::corpus::{ProgramFile, bad_input};
use crate::examination::Examination;
use crate::judge::Rigor;
use crate::parallel::in_order;
use crate::reduce::{Specimen, Trial};
use crate::triage::Diagnosis;
use crate::{Error, HotSpot, Jdk, Limits, ProgramReport, Settings, Summary, stored};
use crate::{Executor, Judge, Kind};

type Subject = Bench<Box<dyn Executor>>;

/// A run of seeds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Seeds {
    /// The seeds.
    pub range: RangeInclusive<u64>,
    /// How each becomes a program.
    pub options: SeedOptions,
    /// No seed is started after this, and on another JVM no reduction goes on.
    pub deadline: Option<Instant>,
}

impl Seeds {
    /// These seeds, however long they take.
    pub fn new(range: RangeInclusive<u64>, options: SeedOptions) -> Self {
        Self {
            range,
            options,
            deadline: None,
        }
    }

    fn iter(&self) -> impl Iterator<Item = u64> + Send {
        self.range.clone().take_while(|_| {
            self.deadline
                .is_none_or(|deadline| Instant::now() < deadline)
        })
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
    /// The JDK whose `javac` compiles the Java form of a finding on another JVM. Without one there is no such form.
    pub javac: Option<Jdk>,
    /// It stops after this many failing programs.
    pub max_failures: Option<NonZeroU64>,
}

impl Campaign {
    /// One that shrinks every failure and never stops early.
    pub fn new(settings: Settings, out: PathBuf) -> Self {
        Self {
            settings,
            out,
            minimize: true,
            hotspot: None,
            javac: None,
            max_failures: None,
        }
    }

    /// Judges the program of each seed, and tells `progress` of each in order.
    pub fn run_seeds(
        &self,
        seeds: &Seeds,
        progress: impl FnMut(&ProgramReport),
    ) -> Result<Summary, Error> {
        let origins = seeds
            .iter()
            .map(|seed| Ok(Origin::Seed(seed, seeds.options)));
        self.run(origins, self.settings.limits, seeds.deadline, progress)
    }

    /// Judges fuzz inputs as a fuzz target did, under the options that each draws, and classes and jars under the options
    /// beside them. A folder stands for its files. Without a target, an input's is the one that its folder is named after.
    pub fn replay(
        &self,
        paths: &[PathBuf],
        target: Option<Target>,
        progress: impl FnMut(&ProgramReport),
    ) -> Result<Summary, Error> {
        let files = artifacts::collect(paths)?;
        let origins = files.iter().map(|file| artifacts::read(file, target));
        self.run(
            origins,
            Limits {
                fuel: Some(INPUT_FUEL),
                ..self.settings.limits
            },
            None,
            progress,
        )
    }

    fn run(
        &self,
        origins: impl Iterator<Item = Result<Origin, Error>> + Send,
        limits: Limits,
        deadline: Option<Instant>,
        mut progress: impl FnMut(&ProgramReport),
    ) -> Result<Summary, Error> {
        let start = || {
            let hotspot = self.hotspot.as_ref().map(HotSpot::new).transpose()?;
            Ok(Bench {
                subject: self.settings.subject(),
                hotspot,
                limits,
                rigor: Rigor::Thorough,
            })
        };
        let (mut summary, mut failed) = (Summary::of(&self.settings), 0);
        let mut hunt = self
            .settings
            .vm
            .as_ref()
            .filter(|_| self.minimize)
            .map(|vm| Hunt::new(self, vm, deadline));
        let work = |bench: &mut _, origin: Result<_, _>| {
            let examined = self.examine(bench, origin?);
            // Ctrl-C kills a worker too, and that must not pass for a crash.
            self.settings.stop().check().and(examined)
        };
        let outcome = in_order(
            self.settings.jobs,
            origins,
            start,
            work,
            |(mut report, finding)| {
                if let Some(mut finding) = finding {
                    hunt.iter_mut()
                        .try_for_each(|hunt| hunt.triage(&mut finding))?;
                    finding.record(self, &mut report)?;
                    failed += 1;
                }
                progress(&report);
                summary.add(report);
                let enough = self.max_failures.is_some_and(|most| failed >= most.get());
                Ok(if enough {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                })
            },
        );
        summary.ended(&self.settings, outcome)
    }

    fn examine(
        &self,
        bench: &mut Subject,
        origin: Origin,
    ) -> Result<(ProgramReport, Option<Finding>), Error> {
        let (settings, program) = (&self.settings, origin.program(self.settings.plan.filter()));
        let (examination, stored) = match (&origin, &program, &settings.vm) {
            (Origin::File(file), ..) => self.examine_file(bench, file)?,
            (Origin::Seed(seed, _), Some(program), Some(vm)) => {
                (bench.examine(program, &vm.lineup(Some(*seed)))?, None)
            }
            (_, Some(program), Some(vm)) => (bench.examine(program, &vm.lineup(None))?, None),
            (_, None, Some(_)) => {
                return Err(Error::Usage(
                    "an input of `mutate` is a class: name it .class for another JVM".into(),
                ));
            }
            (Origin::Input(target, _), Some(program), None) => (
                bench.examine_for(*target, program, &settings.plan, Modes::All)?,
                None,
            ),
            (Origin::Input(_, bytes), None, None) => {
                let specimen = ClassFile::parse(bytes)
                    .ok()
                    .map(|class| Specimen::new(&class.name.clone(), [class]));
                (bench.examine_class(bytes, &settings.plan)?, specimen)
            }
            (Origin::Seed(..), program, None) => {
                let program = program.as_ref().expect("a seed has a program");
                // Classic seeds are the regression gate, which runs each mode exactly as its table row says.
                let tuned = Some(program).filter(|it| it.shape() != Shape::Classic);
                (
                    bench.examine(program, &settings.plan.tuned_lineup(tuned))?,
                    None,
                )
            }
        };
        let name = program
            .as_ref()
            .map(|it| it.name().into())
            .or(stored.as_ref().map(|it| it.main_class.replace('/', ".")));
        let report = examination.report(
            &name.unwrap_or_else(|| origin.name()),
            settings.fail_on_rejection,
        );
        let fault = examination
            .faults
            .into_iter()
            .find(|it| it.fails(settings.fail_on_rejection));
        let fault = fault.filter(|it| it.kind != Kind::BadInput);
        let (Some(fault), Some(specimen)) = (fault, stored.or_else(|| program.as_ref().map(built)))
        else {
            return Ok((report, None));
        };
        let original = Diagnosis::new(specimen, fault);
        let (mut diagnosis, mut shrunk) = (original.clone(), None);
        if let Some(vm) = &settings.vm {
            hunt::blame(self, vm, &mut bench.subject, &mut diagnosis)?;
        } else {
            if let Some(program) = program.as_ref().filter(|_| self.minimize) {
                let (program, fault) =
                    bench.shrink(program, &settings.plan.lineup().reference, &original.fault)?;
                (diagnosis, shrunk) = (Diagnosis::new(built(&program), fault), Some(program));
            }
            diagnosis = self.diagnose(bench, diagnosis)?;
        }
        let failing = report
            .remarks
            .iter()
            .filter(|it| it.fails)
            .map(|it| it.signature.clone())
            .collect();
        let (name, generated, java, unreduced) = (report.name.clone(), program, None, None);
        let finding = Finding {
            name,
            origin,
            generated,
            original,
            shrunk,
            diagnosis,
            failing,
            java,
            unreduced,
        };
        Ok((report, Some(finding)))
    }

    /// A file that cannot be used is reported, and the rest go on.
    fn examine_file(
        &self,
        bench: &mut Subject,
        file: &Path,
    ) -> Result<(Examination, Option<Specimen>), Error> {
        let opened = ProgramFile::open(file, || unreachable!("source is not replayed"));
        match opened.and_then(|program| Ok((program.specimen()?, program))) {
            Ok((specimen, program)) => {
                let judge = Judge::new(&mut bench.subject).within(self.settings.limits);
                Ok((
                    program.examine(judge, &self.settings.lineup(), &self.settings)?,
                    Some(specimen),
                ))
            }
            Err(error) if error.is_usage() => Ok((bad_input(error.to_string()), None)),
            Err(error) => Err(error),
        }
    }

    /// Reduces the bytecode and the options, and finds what is at fault.
    fn diagnose(&self, bench: &mut Subject, mut diagnosis: Diagnosis) -> Result<Diagnosis, Error> {
        let is_foreign = diagnosis.fault.kind == Kind::HotSpot;
        let foreign = bench
            .hotspot
            .as_mut()
            .filter(|_| is_foreign)
            .map(|it| it as &mut dyn Executor);
        let trial = Trial::new(
            &mut bench.subject,
            foreign,
            self.settings.limits,
            &diagnosis.specimen,
            &diagnosis.fault,
        )?;
        if let Some(mut trial) = trial {
            trial.stop = Some(&self.settings.stop);
            if self.minimize {
                diagnosis.minimize(&mut trial, !is_foreign, |it, trial| {
                    it.reduce_classes(trial, &mut |_| ())
                })?;
            }
            diagnosis.blame(&mut trial)?;
        }
        Ok(diagnosis)
    }
}

/// A program's classes. One that does not build has none.
pub(super) fn built(program: &Program) -> Specimen {
    Specimen::new(program.name(), program.build().into_iter().flatten())
}

/// Generates and checks the classes of each seed, and runs nothing. With `dump`, it writes them flat into that folder.
///
/// It also gives what the programs are made of.
pub fn dry_run(
    seeds: &Seeds,
    settings: &Settings,
    dump: Option<&Path>,
    mut progress: impl FnMut(&ProgramReport),
) -> Result<(Summary, Census), Error> {
    let (mut summary, mut census) = (Summary::default(), Census::default());
    let plan = &settings.plan;
    for seed in seeds.iter().take_while(|_| settings.stop().check().is_ok()) {
        let program = Program::from_seed_within(seed, &seeds.options, plan.filter());
        let examination = match lower(&program, Rigor::Thorough) {
            Ok(classes) => {
                dump.iter().try_for_each(|folder| {
                    classes
                        .iter()
                        .try_for_each(|it| stored::write_class(folder, it))
                })?;
                census.add(&program, &classes);
                Examination::default()
            }
            Err(cause) => build_fault(&plan.lineup().reference, cause),
        };
        let report = examination.report(program.name(), false);
        progress(&report);
        summary.add(report);
    }
    Ok((summary.ended(settings, Ok(()))?, census))
}
