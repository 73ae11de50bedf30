//! One thing that went wrong with a program, and what it takes for another to count as the same.

use std::fmt;

use super::differences::{Frames, compare};
use crate::compare::{Difference, Dimension, Frequency, Process, Rigor};
use crate::model::{Ending, Kind, Limits, Mode, Observation, PathologyKind};

/// While a blow-up is reduced or blamed, a run fails at one part in this many of a compilation's limit.
const HURRIED_SHARE: u32 = 8;

/// Something that went wrong with a program, or kept it from being judged.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub(crate) kind: Kind,
    pub(crate) mode: Mode,
    pub(crate) symptom: Symptom,
    /// Lines for a person, with the values that differ.
    pub(crate) details: Vec<String>,
    /// The reference's run, where there is one to compare with.
    pub(crate) expected: Option<(Mode, Observation)>,
    /// The run in `mode`.
    pub(crate) actual: Option<Observation>,
    /// It is there if the failure is known not to show in every new process.
    pub(crate) frequency: Option<Frequency>,
}

/// What went wrong, without values. It displays as a part of a signature.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Symptom {
    /// The run reached an exit, and differs in these.
    Differs(Vec<Dimension>),
    Timeout,
    OutOfFuel,
    OutputLimit,
    MemoryLimit,
    Pathology(PathologyKind),
    /// The VM died and wrote a report, which names this cause.
    ReportedCrash(String),
    /// It died without one. Only the cause's first words are kept, since the rest holds values.
    Crash(String),
    Unsupported,
    Refused,
    NotStarted,
    /// The IR verifier rejected a method.
    Rejected,
    /// A generated program did not build, threw, exited with another code than 0, or printed no checksum.
    Unbuildable,
    Threw,
    ExitCode,
    NoChecksum,
    /// A file cannot be used.
    BadInput,
}

impl Failure {
    pub(crate) fn new(kind: Kind, mode: &Mode, symptom: Symptom, details: Vec<String>) -> Self {
        Self {
            kind,
            mode: mode.clone(),
            symptom,
            details,
            expected: None,
            actual: None,
            frequency: None,
        }
    }

    /// Takes another run for the right one, and says anew what differs.
    pub(crate) fn compare_with(&mut self, reference: Mode, expected: Observation) {
        if let Some(actual) = &self.actual {
            let moved = compare(&expected, actual, Frames::Own);
            self.symptom = Symptom::of(actual, &moved);
            self.details = moved.iter().map(Difference::to_string).collect();
        }
        self.expected = Some((reference, expected));
    }

    /// Whether it is a wrong result or a crash that did not repeat. A hang or a death without a report may be the
    /// machine's doing.
    pub(crate) fn is_wrong_once(&self) -> bool {
        self.kind == Kind::Flaky
            && self.expected.is_some()
            && matches!(
                self.symptom,
                Symptom::Differs(_) | Symptom::ReportedCrash(_)
            )
    }

    /// Whether it has never shown again.
    pub(crate) fn is_unrepeated(&self) -> bool {
        self.frequency.is_some_and(|it| it.wrong == 0)
    }

    /// The rigor that looks for it, in place of a usual one.
    pub(crate) fn rigor(&self, usual: Rigor) -> Rigor {
        self.frequency
            .map_or(usual, |it| Rigor::Repeated(it.attempts()))
    }

    /// Its kind to a user. Inside the oracle a pathology is a split, and is blamed and reduced as one.
    pub(crate) fn reported_kind(&self) -> Kind {
        match (&self.symptom, self.kind) {
            (Symptom::Pathology(it), Kind::Split) => it.reported_as(),
            (_, kind) => kind,
        }
    }

    pub(crate) fn is_pathology(&self) -> bool {
        matches!(self.symptom, Symptom::Pathology(_))
    }

    /// The limits of a run that looks for it. A pathology of the same program must not pass for a wrong result.
    pub(crate) fn limits(&self, usual: Limits) -> Limits {
        match self.is_pathology() {
            true => usual,
            false => usual.unwatched(),
        }
    }

    /// Those of a reduction's candidate. A quick look ends a long compilation early. If the result then does not reach the
    /// real limit, the thorough look asks for more than that, so that its result will.
    pub(crate) fn candidate_limits(&self, usual: Limits, rigor: Rigor) -> Limits {
        let limits = self.limits(usual);
        match (&self.symptom, rigor) {
            (Symptom::Pathology(PathologyKind::CompileTime), Rigor::Thorough) => Limits {
                compilation: limits.compilation.map(|it| it * 3 / 2),
                ..limits
            },
            (Symptom::Pathology(PathologyKind::CompileTime), _) => {
                limits.with_compilation_share(HURRIED_SHARE)
            }
            _ => limits,
        }
    }

    /// Where it is confirmed.
    pub(crate) fn process(&self) -> Process {
        self.frequency.map_or(Process::OfItsOwn, |it| it.process)
    }

    /// The mode and the symptom.
    pub(crate) fn signature(&self) -> String {
        format!("{}:{}", self.mode.name(), self.symptom)
    }

    /// Whether it makes a command fail.
    pub(crate) fn fails(&self, fail_on_rejection: bool) -> bool {
        match self.kind {
            Kind::Split | Kind::Invalid | Kind::Build | Kind::HotSpot | Kind::BadInput => true,
            Kind::IrVerifyReject => fail_on_rejection,
            _ => false,
        }
    }

    /// Whether a reduction may take it for the other. Every reducer decides by this.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        // A checksum is only a part of stdout, so the line that declares it may go.
        let counts = |dimension: &&Dimension| !matches!(dimension, Dimension::Checksum(_));
        self.kind == other.kind
            && match (&self.symptom, &other.symptom) {
                (Symptom::Differs(ours), Symptom::Differs(theirs)) => {
                    ours.iter().filter(counts).eq(theirs.iter().filter(counts))
                }
                (ours, theirs) => ours == theirs,
            }
    }

    /// Whether the VM died, which no program may cause.
    pub(crate) fn is_crash(&self) -> bool {
        matches!(self.symptom, Symptom::Crash(_) | Symptom::ReportedCrash(_))
    }

    pub(crate) fn crash_report(&self) -> Option<&str> {
        self.actual.as_ref()?.crash_report.as_deref()
    }
}

impl Symptom {
    /// That of a run which has these differences from its reference.
    pub(super) fn of(run: &Observation, moved: &[Difference]) -> Self {
        if let (Some(pathology), [only]) = (&run.pathology, moved)
            && only.dimension == Dimension::Compiler
        {
            return Self::Pathology(pathology.kind.clone());
        }
        match &run.ending {
            Ending::Exit(_) => Self::differing(moved),
            Ending::CompileLimit => Self::Pathology(PathologyKind::CompileTime),
            Ending::Timeout => Self::Timeout,
            Ending::OutOfFuel => Self::OutOfFuel,
            Ending::OutputLimit => Self::OutputLimit,
            Ending::MemoryLimit => Self::MemoryLimit,
            Ending::Crash(cause) if run.crash_report.is_some() => {
                Self::ReportedCrash(cause.clone())
            }
            Ending::Crash(cause) => {
                let is_word = |letter: &char| *letter != ':' && !letter.is_ascii_digit();
                Self::Crash(cause.chars().take_while(is_word).collect())
            }
            Ending::Unsupported(_) => Self::Unsupported,
            Ending::Refused(_) => Self::Refused,
            Ending::NotStarted(_) => Self::NotStarted,
        }
    }

    /// That of a run, unless it agrees with its reference.
    pub(crate) fn between(expected: &Observation, run: &Observation) -> Option<Self> {
        let moved = compare(expected, run, Frames::Own);
        (!moved.is_empty()).then(|| Self::of(run, &moved))
    }

    pub(super) fn differing(moved: &[Difference]) -> Self {
        Self::Differs(moved.iter().map(|it| it.dimension.clone()).collect())
    }
}

impl fmt::Display for Symptom {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = match self {
            Self::Differs(dimensions) => {
                let names: Vec<_> = dimensions.iter().map(Dimension::to_string).collect();
                return out.write_str(&names.join("+"));
            }
            Self::ReportedCrash(cause) => return write!(out, "crash:{cause}"),
            Self::Pathology(kind) => return kind.fmt(out),
            Self::Timeout => "timeout",
            Self::OutOfFuel => "hang",
            Self::OutputLimit => "output-limit",
            Self::MemoryLimit => "memory",
            Self::Crash(_) => "crash",
            Self::Unsupported => "unsupported",
            Self::Refused => "refused",
            Self::NotStarted => "not-started",
            Self::Rejected => "ir-verify-reject",
            Self::Unbuildable => "build",
            Self::Threw => "exception",
            Self::ExitCode => "exit-code",
            Self::NoChecksum => "no-checksum",
            Self::BadInput => "bad-input",
        };
        out.write_str(word)
    }
}
