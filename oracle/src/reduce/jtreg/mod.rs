//! A failure on HotSpot as a jtreg test, and what other JDKs make of that test.
//!
//! A test is offered only if plain `java` has run it: it passes under `-Xint`, and fails with the flags
//! in its tags. So the text need not be right for every program.

mod tags;
mod text;
mod trials;

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Reproducer;
use crate::backend::Plan;
use crate::compare::Symptom;
use crate::model::{ENABLE_PREVIEW, Error};
use crate::process::{Jdk, Stop};
use tags::fits_tag;
use trials::Test;

/// One file that jtreg runs.
#[derive(Clone, Debug)]
pub(crate) struct Jtreg {
    pub(crate) file_name: String,
    pub(crate) text: String,
}

/// What a JDK does with the test of a finding. It displays as the version and a few words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct JdkVerdict {
    /// Its version.
    pub version: String,
    /// What it does.
    pub outcome: JdkOutcome,
}

/// How a test ends on one JDK.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum JdkOutcome {
    /// It throws, crashes or hangs, and passes under `-Xint`.
    Fails,
    /// It passes.
    Passes,
    /// It does not compile or start there, or fails under `-Xint` too.
    CannotRun,
}

impl fmt::Display for JdkVerdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = match self.outcome {
            JdkOutcome::Fails => "fails",
            JdkOutcome::Passes => "passes",
            JdkOutcome::CannotRun => "cannot run it",
        };
        write!(out, "{} {words}", self.version)
    }
}

/// What a report to a JDK's team needs beyond the reduced program.
#[derive(Clone, Debug)]
pub(crate) struct Filing {
    /// The test, or why there is none.
    pub(crate) test: Result<Jtreg, &'static str>,
    /// The JDK of the finding, and then the others.
    pub(crate) jdks: Vec<JdkVerdict>,
}

impl Filing {
    /// `None` unless the VM is a JDK's HotSpot. The test is compiled by that JDK, or else by one of the `others`.
    pub(crate) fn of(
        it: &Reproducer,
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
        let launch = plan
            .backend
            .launcher()
            .plain_java(&it.failure.mode, &testcase)?;
        let Some(((jdk, mut flags), (_, expected))) = launch.zip(it.failure.expected.as_ref())
        else {
            return Ok(None);
        };
        let without = |reason| {
            Ok(Some(Self {
                test: Err(reason),
                jdks: Vec::new(),
            }))
        };
        let invocation = &testcase.invocation;
        let Some(compiler) = [&jdk]
            .into_iter()
            .chain(others)
            .find(|it| it.javac().is_ok())
        else {
            return without("the JDK has no javac; name one that has with --also-java");
        };
        if !invocation.libraries.is_empty()
            || !flags
                .iter()
                .chain(&invocation.arguments)
                .all(|it| fits_tag(it))
        {
            return without(
                "it needs a class path, or a flag or an argument that a tag cannot hold",
            );
        }
        flags.retain(|flag| !invocation.flags.contains(flag));
        let expected = String::from_utf8_lossy(&expected.stdout);
        let checking = it
            .source
            .as_ref()
            .and_then(|source| text::checking(source, &testcase.main_class, &expected));
        for text in checking
            .into_iter()
            .chain(text::loading(&testcase, &expected))
        {
            let mut test = Test {
                text,
                attempts: it.failure.frequency.map_or(1, |it| it.attempts()),
                needs_memory_limit: it.failure.symptom == Symptom::MemoryLimit,
                common: invocation.flags.clone(),
                flags: flags.clone(),
                arguments: &invocation.arguments,
                stop,
            };
            if let Some(classes) = test.compile(compiler)?
                && test.outcome(&jdk, classes.path())? == JdkOutcome::Fails
            {
                let classes = test.drop_previews(compiler, &jdk)?.unwrap_or(classes);
                test.drop_flags(&jdk, classes.path())?;
                let all = [&test.common[..], &test.flags].concat();
                let portability = plan.backend.launcher().portability(&it.failure.mode, &all);
                test.unlock(&portability.unlocks);
                let mut jdks = vec![JdkVerdict {
                    version: jdk.version()?,
                    outcome: JdkOutcome::Fails,
                }];
                for other in others {
                    jdks.push(JdkVerdict {
                        version: other.version()?,
                        outcome: test.try_on(other, classes.path())?,
                    });
                }
                return Ok(Some(Self {
                    test: Ok(test.with_tags(signature, &portability.requirements)),
                    jdks,
                }));
            }
        }
        without("a program that checks itself does not fail")
    }
}
