//! From a verdict to failures: the things worth a remark, with the runs behind them.

use std::collections::BTreeMap;

use crate::compare::{Agreement, Difference, Failure, ModeVerdict, Symptom, Verdict};
use crate::model::{Ending, Kind, Lineup, Mode, Observation, Run};

const TIER_DEPENDENT: &str =
    "it saw something that may differ by tier: a full stack or heap, NaN bits or a clock";

/// All that was learnt about one program.
#[derive(Debug, Default)]
pub(crate) struct Assessment {
    pub(crate) judged: bool,
    /// The mode of each run that was compared, and whether it is confirmed.
    pub(crate) runs: Vec<(Mode, bool)>,
    pub(crate) failures: Vec<Failure>,
    /// Why a compiler declined its test, for each time that one did.
    pub(crate) declines: Vec<String>,
    /// What the reference threw.
    pub(crate) exceptions: BTreeMap<String, u64>,
    /// The calls and back edges that it took, if its VM counts them.
    #[cfg_attr(
        not(feature = "embedded"),
        expect(dead_code, reason = "only the embedded VM's jobs read it")
    )]
    pub(crate) fuel_used: Option<u64>,
    pub(crate) log: String,
    /// The coverage bits of each row of the matrix, over all runs that agreed.
    pub(crate) coverage: BTreeMap<String, u8>,
    /// The optimizer's stages that changed some IR that was interpreted.
    pub(crate) stages: BTreeMap<u16, String>,
}

impl From<Failure> for Assessment {
    fn from(failure: Failure) -> Self {
        Self {
            failures: vec![failure],
            ..Self::default()
        }
    }
}

impl Assessment {
    pub(super) fn of(verdict: Verdict, lineup: &Lineup) -> Self {
        match verdict {
            Verdict::Judged { reference, modes } => Self::of_judged(reference, modes, lineup),
            Verdict::Nondeterministic(moved) => {
                let symptom = Symptom::differing(&moved);
                Failure::new(
                    Kind::Nondeterministic,
                    &lineup.reference,
                    symptom,
                    lines(&moved),
                )
                .into()
            }
            Verdict::Unfinished(run) => unfinished(run, &lineup.reference).into(),
        }
    }

    /// That of a file which cannot be used. The cause names the file.
    pub(crate) fn bad_input(cause: String) -> Self {
        Failure::new(
            Kind::BadInput,
            &Mode::new(""),
            Symptom::BadInput,
            vec![cause],
        )
        .into()
    }

    /// That of a program which is not run, for this reason.
    pub(crate) fn skipped(reason: String) -> Self {
        Failure::new(
            Kind::Unsupported,
            &Mode::new(""),
            Symptom::Unsupported,
            vec![reason],
        )
        .into()
    }

    /// That of a variant which is dropped, for this reason.
    pub(crate) fn discarded(reason: String) -> Self {
        let mode = Mode::new("");
        Failure::new(Kind::Discarded, &mode, Symptom::Unsupported, vec![reason]).into()
    }

    /// That of a generated program which does not build.
    pub(crate) fn unbuildable(reference: &Mode, cause: String) -> Self {
        Failure::new(Kind::Build, reference, Symptom::Unbuildable, vec![cause]).into()
    }

    fn of_judged(reference: Run, modes: Vec<ModeVerdict>, lineup: &Lineup) -> Self {
        let mut assessment = Self {
            judged: true,
            ..Self::default()
        };
        if let Some(death) = &reference.evidence.earlier_death {
            let details = vec![format!(
                "it ended once in a {death}, and then ran to its end"
            )];
            let symptom = Symptom::Crash(String::new());
            assessment.failures.push(Failure::new(
                Kind::Flaky,
                &lineup.reference,
                symptom,
                details,
            ));
        }
        for ModeVerdict {
            mode,
            run,
            agreement,
            expected_alone,
        } in modes
        {
            let expected = expected_alone.as_ref().unwrap_or(&reference.observation);
            let failure = |kind, symptom, details| Failure {
                expected: Some((lineup.reference.clone(), expected.clone())),
                actual: Some(run.observation.clone()),
                ..Failure::new(kind, &mode, symptom, details)
            };
            let differs = |kind, moved: &[Difference]| {
                let mut details = lines(moved);
                details.extend(last_words(&run.observation));
                if reference.evidence.tier_dependent || run.evidence.tier_dependent {
                    details.push(TIER_DEPENDENT.into());
                }
                failure(kind, Symptom::of(&run.observation, moved), details)
            };
            match &agreement {
                Agreement::Same => merge_coverage(&mut assessment.coverage, &run.evidence.coverage),
                Agreement::Split(moved) => assessment.failures.push(differs(Kind::Split, moved)),
                Agreement::Flaky(moved) => assessment.failures.push(differs(Kind::Flaky, moved)),
                Agreement::Unsupported => {
                    let details = vec![run.observation.ending.to_string()];
                    return failure(
                        Kind::Unsupported,
                        Symptom::of(&run.observation, &[]),
                        details,
                    )
                    .into();
                }
                Agreement::Slow => {
                    let detail = match run.observation.ending {
                        Ending::Timeout => {
                            "it ran out of time twice, but is right so far and still printing; raise --timeout"
                        }
                        _ => "it ran out of time, and agreed when it was given more",
                    };
                    assessment.failures.push(failure(
                        Kind::Slow,
                        Symptom::Timeout,
                        vec![detail.into()],
                    ));
                }
            }
            if !run.evidence.rejections.is_empty() {
                let details = run.evidence.rejections.clone();
                let rejection = failure(Kind::IrVerifyReject, Symptom::Rejected, details);
                assessment.failures.push(rejection);
            }
            if !run.evidence.log.is_empty() {
                assessment.log += &format!("-- {}\n{}", mode.name(), run.evidence.log);
            }
            assessment
                .declines
                .extend(run.evidence.declines().map(String::from));
            assessment.stages.extend(run.evidence.stages);
            assessment.runs.push((mode, run.evidence.confirmed));
        }
        Self {
            exceptions: reference.evidence.exceptions,
            fuel_used: reference.evidence.fuel_used,
            ..assessment
        }
    }
}

/// The failure of a reference that did not reach an exit.
fn unfinished(run: Observation, reference: &Mode) -> Failure {
    let kind = match run.ending {
        Ending::Unsupported(_) | Ending::NotStarted(_) => Kind::Unsupported,
        Ending::Refused(_) => Kind::BadInput,
        Ending::OutOfFuel => Kind::Discarded,
        _ => Kind::Invalid,
    };
    let mut details = vec![run.ending.to_string()];
    details.extend(last_words(&run));
    let mut failure = Failure::new(kind, reference, Symptom::of(&run, &[]), details);
    failure.actual = Some(run);
    failure
}

/// Adds the coverage bits of each row to those seen so far.
pub(crate) fn merge_coverage(total: &mut BTreeMap<String, u8>, rows: &BTreeMap<String, u8>) {
    for (row, bits) in rows {
        *total.entry(row.clone()).or_default() |= bits;
    }
}

fn lines(moved: &[Difference]) -> Vec<String> {
    moved.iter().map(Difference::to_string).collect()
}

/// The place and the message of the panic, if that is what a VM died of.
fn last_words(run: &Observation) -> Option<String> {
    if !matches!(run.ending, Ending::Crash(_)) {
        return None;
    }
    let stderr = String::from_utf8_lossy(&run.stderr);
    let panic = &stderr[stderr.find("panicked at")?..];
    Some(panic.lines().take(2).collect::<Vec<_>>().join(" "))
}
