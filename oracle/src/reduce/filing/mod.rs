//! What a report to a JDK's team needs beyond the reduced program: a [jtreg] test with a [telling name](naming), the
//! [releases] that have the bug, and a [draft] of the report.

mod draft;
mod jtreg;
mod naming;
mod releases;

use super::Reproducer;
use crate::backend::{Plan, hotspot_plan};
use crate::model::{ENABLE_PREVIEW, Error};
use crate::process::{Jdk, Stop};
use jtreg::{Jtreg, Subject};
use naming::Naming;
use releases::Search;
pub use releases::{JdkOutcome, JdkVerdict};

#[derive(Clone, Debug)]
pub(crate) struct Filing {
    /// The test, or why there is none.
    pub(crate) test: Result<Jtreg, &'static str>,
    /// The JDK of the finding, and then the others.
    pub(crate) jdks: Vec<JdkVerdict>,
    /// The JDK of the finding, as its users run it.
    pub(crate) default_flags: Option<JdkVerdict>,
    pub(crate) draft: String,
}

impl Filing {
    /// `None` unless the VM is a JDK's HotSpot. The test is compiled by that JDK, or else by one of the `others`. `found` is
    /// the program before its reduction.
    pub(crate) fn of(
        it: &Reproducer,
        found: &Reproducer,
        signature: &str,
        plan: &Plan,
        others: &[Jdk],
        stop: &Stop,
    ) -> Result<Option<Self>, Error> {
        let mut testcase = it.testcase.clone();
        let mut implied = testcase.implied_flags();
        let for_jtreg = [
            testcase.preview().map(|_| ENABLE_PREVIEW),
            testcase
                .mentions("sun/misc/")
                .then_some("--add-modules=jdk.unsupported"),
        ];
        implied.extend(for_jtreg.into_iter().flatten().map(String::from));
        (testcase.invocation).add_flags(plan.choices.common_flags.iter().chain(&implied));
        let launcher = plan.backend.launcher();
        let launch = launcher.plain_java(&it.failure.mode, &testcase)?;
        let Some((jdk, flags)) = launch.filter(|_| it.failure.expected.is_some()) else {
            return Ok(None);
        };
        let naming = Naming::of(it, signature);
        let subject = Subject {
            it,
            testcase: &testcase,
            naming: &naming,
            plan,
            jdk: &jdk,
            flags: &flags,
            stop,
        };
        let mut test = subject.test(others)?;
        let search = Search {
            it,
            found,
            ours: plan,
            stop,
        };
        let own = JdkVerdict::of(&jdk, Some(plan))?;
        let default_flags = Some(own.clone().after(search.under_default_flags())?);
        let mut jdks = vec![own.fails(None)];
        for other in others {
            // One that is no HotSpot can still run the test.
            let theirs = hotspot_plan(other).ok();
            let mut verdict = JdkVerdict::of(other, theirs.as_ref())?;
            if theirs
                .as_ref()
                .is_some_and(|theirs| theirs.adopt(&it.failure.mode).is_none())
            {
                jdks.push(verdict);
                continue;
            }
            if let Ok(test) = &mut test {
                verdict.outcome = test.try_on(other, theirs.as_ref())?;
            }
            jdks.push(
                match theirs.filter(|_| verdict.outcome != JdkOutcome::Fails) {
                    Some(theirs) => verdict.after(search.on(theirs))?,
                    None => verdict,
                },
            );
        }
        let mut filing = Self {
            test: test.map(|test| test.with_tags(&naming.title)),
            jdks,
            default_flags,
            draft: String::new(),
        };
        filing.draft = draft::of(&filing, &subject, launcher.platform()?);
        Ok(Some(filing))
    }

    /// Lines on where the bug shows.
    pub(crate) fn releases(&self) -> String {
        let jdks = self.jdks.iter().map(|it| format!("    {it}\n"));
        let default = self
            .default_flags
            .iter()
            .map(|it| format!("under default flags: {}\n", it.result()));
        format!("JDKs:\n{}", String::from_iter(jdks.chain(default)))
    }
}
