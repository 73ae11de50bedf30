//! From a verdict to faults: the things worth a remark, with the runs behind them.

use std::collections::BTreeMap;

use crate::matrix::merge_coverage;
use crate::{
    Agreement, Difference, Ending, Kind, Lineup, Mode, Observation, ProgramReport, Remark, Verdict,
};

/// Something that went wrong with a program, or kept it from being judged.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub(crate) kind: Kind,
    pub(crate) mode: Mode,
    /// What went wrong, without values.
    pub(crate) symptom: String,
    pub(crate) details: Vec<String>,
    /// The reference's run, where there is one to compare with.
    pub(crate) expected: Option<(Mode, Observation)>,
    /// The run in `mode`.
    pub(crate) actual: Option<Observation>,
}

impl Fault {
    pub(crate) fn new(kind: Kind, mode: &Mode, symptom: &str, details: Vec<String>) -> Self {
        Self {
            kind,
            mode: mode.clone(),
            symptom: symptom.into(),
            details,
            expected: None,
            actual: None,
        }
    }

    /// The reference ran, and its result cannot be used.
    pub(crate) fn of_reference(
        kind: Kind,
        lineup: &Lineup,
        symptom: &str,
        detail: String,
        run: &Observation,
    ) -> Self {
        Self {
            actual: Some(run.clone()),
            ..Self::new(kind, &lineup.reference, symptom, vec![detail])
        }
    }

    pub(crate) fn signature(&self) -> String {
        format!("{}:{}", self.mode.name(), self.symptom)
    }

    pub(crate) fn fails(&self, fail_on_rejection: bool) -> bool {
        match self.kind {
            Kind::Split | Kind::Invalid | Kind::Build | Kind::HotSpot | Kind::BadInput => true,
            Kind::IrVerifyReject => fail_on_rejection,
            _ => false,
        }
    }
}

/// All that was learnt about one program.
#[derive(Debug, Default)]
pub(crate) struct Examination {
    pub(crate) judged: bool,
    /// The mode of each run that was compared, and whether it is confirmed.
    pub(crate) runs: Vec<(Mode, bool)>,
    pub(crate) faults: Vec<Fault>,
    /// What the reference threw.
    pub(crate) exceptions: BTreeMap<String, u64>,
    /// The calls and back edges that it took, if its VM counts them.
    pub(crate) fuel_used: Option<u64>,
    pub(crate) log: String,
    /// The coverage bits of each row of the matrix, over all runs that agreed.
    pub(crate) coverage: BTreeMap<String, u8>,
    /// The optimizer's stages that changed some IR that was interpreted.
    pub(crate) stages: BTreeMap<u16, String>,
}

impl From<Fault> for Examination {
    fn from(fault: Fault) -> Self {
        Self {
            faults: vec![fault],
            ..Self::default()
        }
    }
}

impl Examination {
    pub(crate) fn of(verdict: Verdict, lineup: &Lineup) -> Self {
        let (reference, modes) = match verdict {
            Verdict::Judged { reference, modes } => (reference, modes),
            Verdict::Nondeterministic(moved) => {
                return Fault::new(
                    Kind::Nondeterministic,
                    &lineup.reference,
                    &dimensions(&moved),
                    lines(&moved),
                )
                .into();
            }
            Verdict::Unfinished(run) => {
                let kind = match run.ending {
                    Ending::Unsupported(_) => Kind::Unsupported,
                    Ending::Refused(_) => Kind::BadInput,
                    Ending::OutOfFuel => Kind::Discarded,
                    _ => Kind::Invalid,
                };
                let mut fault = Fault::of_reference(
                    kind,
                    lineup,
                    &symptom(&run, &[]),
                    run.ending.to_string(),
                    &run,
                );
                fault.details.extend(last_words(&run));
                return fault.into();
            }
        };
        let mut examination = Self {
            judged: true,
            ..Self::default()
        };
        for verdict in modes {
            let (mode, run) = (verdict.mode, verdict.run);
            let fault = |kind, symptom: &str, details| Fault {
                expected: Some((lineup.reference.clone(), reference.observation.clone())),
                actual: Some(run.observation.clone()),
                ..Fault::new(kind, &mode, symptom, details)
            };
            let differs = |kind, moved: &[Difference]| {
                let mut details = lines(moved);
                details.extend(last_words(&run.observation));
                if reference.evidence.tier_dependent || run.evidence.tier_dependent {
                    details.push(
                        "it saw something that may differ by tier: a full stack or heap, NaN bits or a clock".into(),
                    );
                }
                fault(kind, &symptom(&run.observation, moved), details)
            };
            match &verdict.agreement {
                Agreement::Same => {
                    merge_coverage(&mut examination.coverage, &run.evidence.coverage)
                }
                Agreement::Split(moved) => examination.faults.push(differs(Kind::Split, moved)),
                Agreement::Flaky(moved) => examination.faults.push(differs(Kind::Flaky, moved)),
                Agreement::Unsupported => {
                    return fault(
                        Kind::Unsupported,
                        "unsupported",
                        vec![run.observation.ending.to_string()],
                    )
                    .into();
                }
            }
            if !run.evidence.rejections.is_empty() {
                examination.faults.push(fault(
                    Kind::IrVerifyReject,
                    "ir-verify-reject",
                    run.evidence.rejections.clone(),
                ));
            }
            if !run.evidence.log.is_empty() {
                examination.log += &format!("-- {}\n{}", mode.name(), run.evidence.log);
            }
            examination.stages.extend(run.evidence.stages);
            examination.runs.push((mode, run.evidence.confirmed));
        }
        Self {
            exceptions: reference.evidence.exceptions,
            fuel_used: reference.evidence.fuel_used,
            ..examination
        }
    }

    /// Merges the runs of each mode: it is confirmed if all are, and has one remark of a kind.
    pub(crate) fn report(&self, name: &str, fail_on_rejection: bool) -> ProgramReport {
        let mut report = ProgramReport {
            name: name.into(),
            judged: self.judged,
            log: self.log.clone(),
            ..ProgramReport::default()
        };
        for (mode, confirmed) in &self.runs {
            match report
                .modes
                .iter_mut()
                .find(|(name, _)| name == mode.name())
            {
                Some((_, all)) => *all &= confirmed,
                None => report.modes.push((mode.name().into(), *confirmed)),
            }
        }
        for fault in &self.faults {
            let ran = !matches!(fault.kind, Kind::Build | Kind::BadInput | Kind::Unsupported);
            let mode = ran.then(|| fault.mode.name().to_owned());
            if !report
                .remarks
                .iter()
                .any(|remark| remark.kind == fault.kind && remark.mode == mode)
            {
                report.remarks.push(Remark {
                    program: name.into(),
                    kind: fault.kind,
                    signature: if ran {
                        fault.signature()
                    } else {
                        fault.symptom.clone()
                    },
                    mode,
                    details: fault.details.clone(),
                    folder: None,
                    fails: fault.fails(fail_on_rejection),
                });
            }
        }
        report
    }
}

fn lines(moved: &[Difference]) -> Vec<String> {
    moved.iter().map(Difference::to_string).collect()
}

fn dimensions(moved: &[Difference]) -> String {
    moved
        .iter()
        .map(|difference| difference.dimension.to_string())
        .collect::<Vec<_>>()
        .join("+")
}

fn symptom(run: &Observation, moved: &[Difference]) -> String {
    match run.ending {
        Ending::Exit(_) => return dimensions(moved),
        Ending::Timeout => "timeout",
        Ending::OutOfFuel => "hang",
        Ending::OutputLimit => "output-limit",
        Ending::Crash(ref cause) if run.crash_report.is_some() => return format!("crash:{cause}"),
        Ending::Crash(_) => "crash",
        Ending::Unsupported(_) => "unsupported",
        Ending::Refused(_) => "refused",
    }
    .into()
}

/// The place and the message of the panic, if that is what a VM died of.
fn last_words(run: &Observation) -> Option<String> {
    let stderr =
        matches!(run.ending, Ending::Crash(_)).then(|| String::from_utf8_lossy(&run.stderr))?;
    Some(
        stderr[stderr.find("panicked at")?..]
            .lines()
            .take(2)
            .collect::<Vec<_>>()
            .join(" "),
    )
}
