//! What must hold before a program is judged: the gauge has seen it end, within a bound and without meeting anything
//! that may differ.

use std::sync::Arc;
use std::time::Duration;

use jitfuzz_classgen::variant::{
    Edit, GAUGE, MAIN_CLASS, Original, Reading, SHORTENINGS, Variant, Work,
};

use super::{Tests, lock};
use crate::compare::Examiner;
use crate::model::{Ending, Error, Invocation, Limits, Testcase};

/// The most work of a test without edits. An interpreter takes some 50 ms for it.
const TEST_WORK: u64 = 600_000;
/// The same for a variant.
const VARIANT_WORK: u64 = 3_000_000;
/// The gauge cannot count what the library does, so its run has a limit of time too.
const GAUGE_TIME: Duration = Duration::from_secs(10);

/// A test that variants can be made of.
pub(super) struct Admitted {
    pub(super) original: Original,
    /// Its arguments, and the flags that it has in every mode.
    invocation: Invocation,
    /// Its flags that only tune the JVM. The reference runs without, so that one JVM serves all tests.
    pub(super) flags: Vec<String>,
}

/// The error says why a test cannot be used.
pub(super) type Admission = Result<Arc<Admitted>, String>;

/// Why a program is not judged.
pub(super) enum Unfit {
    /// It does more work than it may.
    TooLong,
    Dropped(String),
    /// The JVM's verifier refuses it, which is our fault.
    Unverifiable(String),
}

impl Unfit {
    /// The gauge, or the code that sees its values, does not fit.
    fn cannot_be_watched() -> Self {
        Self::Dropped("a method of it is too large, or has types that cannot be inferred".into())
    }

    pub(super) fn reason(self) -> String {
        match self {
            Self::TooLong => "it runs too long".into(),
            Self::Dropped(reason) | Self::Unverifiable(reason) => reason,
        }
    }
}

impl Tests {
    /// The program of a file that a number draws.
    pub(super) fn admit(
        &self,
        examiner: &mut Examiner<'_>,
        name: &str,
        draw: u64,
    ) -> Result<Admission, Error> {
        let Some((place, program)) = lock(&self.catalogue).draw(name, draw, &self.plan)? else {
            return Ok(Err("it has no `main`".into()));
        };
        if let Some(known) = lock(&self.admitted).get(&place) {
            return Ok(known.clone());
        }
        let outcome = match &*program {
            Ok(testcase) => self.prepare(examiner, testcase.clone())?.map(Arc::new),
            Err(cause) => Err(cause.lines().take(2).collect::<Vec<_>>().join(" ")),
        };
        examiner.stop.check()?;
        self.library.check()?;
        lock(&self.admitted).insert(place, outcome.clone());
        Ok(outcome)
    }

    /// Shortens a test as little as it takes.
    fn prepare(
        &self,
        examiner: &mut Examiner<'_>,
        testcase: Testcase,
    ) -> Result<Result<Admitted, String>, Error> {
        let find = &|name: &str| self.library.find(name);
        let mut invocation = testcase.invocation;
        let (flags, common) = invocation
            .flags
            .into_iter()
            .partition(|it| it.starts_with("-XX:"));
        invocation.flags = common;
        let whole = match Original::prepare(&testcase.main_class, testcase.classes, find) {
            Ok(original) => original,
            Err(cause) => return Ok(Err(cause)),
        };
        let mut gauge = |original: &Original, limit| match original.edited(&[], find) {
            Some(variant) => self.gauge(examiner, &variant, &invocation, limit),
            None => Ok(Err(Unfit::cannot_be_watched())),
        };
        for level in 0..SHORTENINGS {
            let shortened = whole.shortened(level, find);
            let work = match gauge(&shortened, TEST_WORK)? {
                Ok(work) => work,
                Err(Unfit::TooLong) => continue,
                Err(unfit) => return Ok(Err(unfit.reason())),
            };
            let Some(mut original) = shortened.measured(&work, find) else {
                return Ok(Err("none of its code runs".into()));
            };
            if original.repeats() && gauge(&original, TEST_WORK)?.is_err() {
                original = original.once();
            }
            return Ok(Ok(Admitted {
                original,
                invocation,
                flags,
            }));
        }
        Ok(Err(Unfit::TooLong.reason()))
    }

    /// A variant that can be judged, and its edits in words.
    pub(super) fn make(
        &self,
        examiner: &mut Examiner<'_>,
        test: &Admitted,
        edits: &[Edit],
    ) -> Result<Result<(Testcase, Vec<String>), Unfit>, Error> {
        let Some(variant) = test.original.edited(edits, &|name| self.library.find(name)) else {
            return Ok(Err(Unfit::cannot_be_watched()));
        };
        let work = self.gauge(examiner, &variant, &test.invocation, VARIANT_WORK)?;
        Ok(work.map(|_| {
            let testcase = Testcase {
                invocation: test.invocation.clone(),
                ..Testcase::new(MAIN_CLASS, variant.classes)
            };
            (testcase, variant.edits)
        }))
    }

    fn gauge(
        &self,
        examiner: &mut Examiner<'_>,
        variant: &Variant,
        invocation: &Invocation,
        limit: u64,
    ) -> Result<Result<Work, Unfit>, Error> {
        let classes = variant.gauged(limit, &|name| self.library.find(name));
        examiner.stop.check()?;
        self.library.check()?;
        let Some(classes) = classes else {
            return Ok(Err(Unfit::cannot_be_watched()));
        };
        let gauged = Testcase {
            invocation: invocation.clone(),
            ..Testcase::new(GAUGE, classes)
        };
        let limits = Limits {
            time: self.limits.time.min(GAUGE_TIME),
            ..self.limits
        };
        examiner.vm.load(&gauged.program())?;
        let run = examiner.vm.run(&self.plan.reference(), limits);
        let run = examiner.stop.check().and(run)?;
        let stdout = String::from_utf8_lossy(&run.observation.stdout);
        let reason = match Reading::of(&stdout) {
            _ if run.evidence.tier_dependent => "it sees something that may differ by tier".into(),
            Some(Reading::Ends(work)) => return Ok(Ok(work)),
            Some(Reading::Endless) => return Ok(Err(Unfit::TooLong)),
            Some(Reading::Refused(call)) => format!("it uses {call}"),
            Some(Reading::Error(error)) if error.starts_with("java.lang.VerifyError") => {
                return Ok(Err(Unfit::Unverifiable(error)));
            }
            Some(Reading::Error(error)) => format!("it meets {error:.120}"),
            None => match (run.observation.uncaught(), run.observation.ending) {
                (Some(thrown), _) => format!("it meets {thrown}"),
                (None, Ending::Timeout) => "it spends too long in the library".into(),
                (None, ending) => ending.to_string().replace('\n', " "),
            },
        };
        Ok(Err(Unfit::Dropped(reason)))
    }
}
