//! What a campaign does with a failure of another JVM, where a run costs a thousand times what one of ours does.
//!
//! One bug may be hit hundreds of times, and reducing each would leave no time to look for others. So every finding is
//! blamed as it is, which is cheap, and findings of one blame are reduced only while they turn out to be something new.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use jitfuzz_classgen::Program;

use super::bench::Bench;
use super::campaign::built;
use super::finding::Finding;
use super::origin::Origin;
use crate::error::scratch_folder;
use crate::judge::Rigor;
use crate::reduce::{SourceCompiler, Specimen, Trial};
use crate::stop::Stop;
use crate::triage::Diagnosis;
use crate::{Campaign, Error, Executor, ExternalVm, Kind};

/// After this many reductions in a row that gave a known signature, only every 2ⁿ-th finding of a blame is reduced.
const PATIENCE: u32 = 2;

/// Under a deadline, a second finding of a blame is reduced only while reductions have taken under 1 / this of the time.
const REDUCING_SHARE: u32 = 3;

#[derive(Default)]
struct History {
    findings: u32,
    repeats: u32,
    signatures: BTreeSet<String>,
}

/// Takes the findings in the order of their seeds, so that the result does not depend on the number of jobs.
pub(super) struct Hunt<'c> {
    campaign: &'c Campaign,
    vm: &'c ExternalVm,
    stop: Stop,
    start: Instant,
    reducing: Duration,
    /// By the signature before reduction.
    histories: BTreeMap<String, History>,
}

impl<'c> Hunt<'c> {
    pub(super) fn new(
        campaign: &'c Campaign,
        vm: &'c ExternalVm,
        deadline: Option<Instant>,
    ) -> Self {
        let stop = Stop {
            deadline,
            ..campaign.settings.stop()
        };
        Self {
            campaign,
            vm,
            stop,
            start: Instant::now(),
            reducing: Duration::ZERO,
            histories: BTreeMap::new(),
        }
    }

    /// Reduces a finding, or notes why not.
    pub(super) fn triage(&mut self, finding: &mut Finding) -> Result<(), Error> {
        let blame = finding.diagnosis.signature();
        let history = self.histories.entry(blame.clone()).or_default();
        history.findings += 1;
        let is_short =
            self.stop.deadline.is_some() && self.reducing * REDUCING_SHARE > self.start.elapsed();
        let is_routine = history.repeats >= PATIENCE && !history.findings.is_power_of_two()
            || is_short && history.findings > 1;
        if is_routine && matches!(finding.origin, Origin::Seed(..)) {
            finding.unreduced = Some("earlier findings of this blame were");
            return Ok(());
        }
        let (start, outcome) = (Instant::now(), self.reduce(finding));
        self.reducing += start.elapsed();
        if outcome.is_err() && self.stop.check().is_err() {
            finding.unreduced = (!finding.diagnosis.is_reduced).then_some("the hunt ended first");
            return Ok(());
        }
        let history = self.histories.entry(blame).or_default();
        history.repeats = if history.signatures.insert(finding.diagnosis.signature()) {
            0
        } else {
            history.repeats + 1
        };
        outcome
    }

    /// The finding changes only to what has failed in a JVM of its own.
    fn reduce(&mut self, finding: &mut Finding) -> Result<(), Error> {
        let (limits, original) = (self.campaign.settings.limits, finding.original.clone());
        let subject = self.vm.executor(self.stop.clone());
        let mut bench = Bench {
            subject,
            hotspot: None,
            limits,
            rigor: Rigor::Thorough,
        };
        let mut diagnosis = original.clone();
        if let Some(program) = &finding.generated {
            let (program, fault) =
                bench.shrink(program, &self.vm.lineup(None).reference, &original.fault)?;
            diagnosis = Diagnosis::new(built(&program), fault);
            finding.shrunk = Some(program);
        }
        let shrunk = diagnosis.clone();
        let Some(mut trial) = Trial::new(
            &mut bench.subject,
            None,
            limits,
            &shrunk.specimen,
            &shrunk.fault,
        )?
        else {
            finding.diagnosis = diagnosis;
            return Ok(());
        };
        trial.screen_by(&shrunk.specimen)?;
        diagnosis.minimize(&mut trial, false, |it, trial| {
            it.reduce_classes(trial, &mut |_| ())
        })?;
        diagnosis.blame_flags(self.vm, &mut trial)?;
        finding.diagnosis = diagnosis;
        if let Some(program) = finding
            .shrunk
            .as_ref()
            .filter(|_| shrunk.fault.kind == Kind::Split)
        {
            finding.java = self.java_form(program, &mut trial, [&finding.diagnosis, &shrunk])?;
        }
        Ok(())
    }

    /// The program as Java, if javac takes it and it fails in the mode of one of the diagnoses.
    fn java_form(
        &self,
        program: &Program,
        trial: &mut Trial<'_>,
        diagnoses: [&Diagnosis; 2],
    ) -> Result<Option<Diagnosis>, Error> {
        let jdk = self
            .campaign
            .javac
            .as_ref()
            .filter(|jdk| jdk.javac().is_ok());
        let (Some(jdk), Some(source)) = (jdk, program.java_source()) else {
            return Ok(None);
        };
        // In an empty folder it finds no other source.
        let empty = scratch_folder()?;
        let mut javac = SourceCompiler::start(
            jdk,
            &empty.path().join(format!("{}.java", program.name())),
            empty.path(),
        )?;
        let specimen = Specimen::new(program.name(), javac.compile(&source)?);
        for diagnosis in diagnoses.iter().filter(|_| !specimen.classes.is_empty()) {
            if let Some(fault) = trial.confirm(&specimen, &diagnosis.fault.mode)? {
                return Ok(Some(Diagnosis {
                    specimen,
                    fault,
                    source: Some(source),
                    ..(*diagnosis).clone()
                }));
            }
        }
        Ok(None)
    }
}

/// Blames a failure as it was found.
pub(super) fn blame(
    campaign: &Campaign,
    vm: &ExternalVm,
    subject: &mut dyn Executor,
    it: &mut Diagnosis,
) -> Result<(), Error> {
    let trial = Trial::new(
        subject,
        None,
        campaign.settings.limits,
        &it.specimen,
        &it.fault,
    )?;
    trial.map_or(Ok(()), |mut trial| it.blame_flags(vm, &mut trial))
}
