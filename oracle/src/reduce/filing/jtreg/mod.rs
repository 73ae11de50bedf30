//! A failure on HotSpot as a jtreg test.
//!
//! A test is offered only if plain `java` has run it: it passes under `-Xint`, and fails with the flags
//! in its tags. So the text need not be right for every program.

mod readable;
mod tags;
mod text;
mod trials;

use super::naming::Naming;
use super::releases::JdkOutcome;
use crate::backend::Plan;
use crate::compare::Symptom;
use crate::model::{Error, GENERATED, PathologyKind, Testcase};
use crate::process::{Jdk, Stop};
use crate::reduce::Reproducer;
use tags::fits_tag;
use trials::{Fault, Test};

/// One file that jtreg runs.
#[derive(Clone, Debug)]
pub(crate) struct Jtreg {
    pub(crate) file_name: String,
    pub(crate) text: String,
    /// What compiles it without jtreg.
    pub(super) javac_flags: Vec<String>,
    /// All that follows `java`.
    pub(super) arguments: Vec<String>,
}

/// A failure, and how plain `java` shows it.
pub(super) struct Subject<'s> {
    pub(super) it: &'s Reproducer,
    /// Its testcase, with all the flags that it needs in any mode.
    pub(super) testcase: &'s Testcase,
    pub(super) naming: &'s Naming,
    pub(super) plan: &'s Plan,
    pub(super) jdk: &'s Jdk,
    /// All of them, those of the mode too.
    pub(super) flags: &'s [String],
    pub(super) stop: &'s Stop,
}

impl<'s> Subject<'s> {
    /// Its test, or why there is none. One of the `others` compiles it if its own JDK cannot.
    pub(super) fn test(&self, others: &[Jdk]) -> Result<Result<Test<'s>, &'static str>, Error> {
        let &Self {
            it,
            testcase,
            naming,
            plan,
            jdk,
            stop,
            ..
        } = self;
        let (launcher, invocation, mode) = (
            plan.backend.launcher(),
            &testcase.invocation,
            &it.failure.mode,
        );
        let Some(compiler) = [jdk]
            .into_iter()
            .chain(others)
            .find(|it| it.javac().is_ok())
        else {
            return Ok(Err(
                "the JDK has no javac; name one that has with --also-java",
            ));
        };
        if !invocation.libraries.is_empty()
            || !self
                .flags
                .iter()
                .chain(&invocation.arguments)
                .all(|it| fits_tag(it))
        {
            return Ok(Err(
                "it needs a class path, or a flag or an argument that a tag cannot hold",
            ));
        }
        let mut flags = self.flags.to_vec();
        flags.retain(|flag| !invocation.flags.contains(flag));
        let fault = match &it.failure.symptom {
            Symptom::Pathology(PathologyKind::DeoptLoop(_)) => {
                return Ok(Err("only the JVM's log shows endless deoptimization"));
            }
            Symptom::Pathology(PathologyKind::Bailout(reason)) => {
                flags.extend(launcher.abort_on_bailout(mode));
                // The words of an exception are not all there, but its class is.
                Fault::Bailout(
                    reason
                        .split(' ')
                        .next()
                        .filter(|it| it.ends_with("Error") || it.ends_with("Exception"))
                        .unwrap_or(reason),
                )
            }
            Symptom::Pathology(PathologyKind::CompileMemory) | Symptom::MemoryLimit => {
                Fault::Memory
            }
            Symptom::Pathology(PathologyKind::CompileTime) => Fault::CompileTime,
            _ => Fault::Other,
        };
        let expected = it
            .failure
            .expected
            .as_ref()
            .map(|it| String::from_utf8_lossy(&it.1.stdout))
            .unwrap_or_default();
        let checking = it
            .source
            .as_ref()
            .and_then(|source| text::checking(source, &testcase.main_class, &expected));
        // A user's program keeps the names that its author chose.
        let own_naming = Some(naming).filter(|_| testcase.main_class.starts_with(GENERATED));
        let readable = checking
            .as_ref()
            .zip(own_naming)
            .map(|(text, naming)| readable::of(text, naming));
        for text in readable
            .into_iter()
            .chain(checking)
            .chain(text::loading(testcase, &expected, own_naming))
        {
            let mut test = Test {
                flags: flags.iter().map(|it| text.flag(it)).collect(),
                text,
                attempts: it.failure.frequency.map_or(1, |it| it.attempts()),
                fault,
                common: invocation.flags.clone(),
                arguments: &invocation.arguments,
                requirements: Vec::new(),
                classes: None,
                release: jdk.release()?,
                slowness: plan.backend.traits().slowness.unwrap_or(1),
                stop,
            };
            if let Some(classes) = test.compile(compiler)?
                && test.outcome(jdk, classes.path())? == JdkOutcome::Fails
            {
                let classes = test.drop_previews(compiler, jdk)?.unwrap_or(classes);
                test.drop_flags(jdk, classes.path())?;
                let portability =
                    launcher.portability(mode, &[&test.common[..], &test.flags].concat());
                test.unlock(&portability.unlocks);
                (test.requirements, test.classes) = (portability.requirements, Some(classes));
                return Ok(Ok(test));
            }
        }
        Ok(Err("a program that checks itself does not fail"))
    }
}
