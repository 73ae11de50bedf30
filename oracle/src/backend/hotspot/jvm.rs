//! One HotSpot installation, and the plain command that runs a program on it in a mode.

use std::collections::BTreeSet;
use std::time::Duration;

use super::flags::FlagTable;
use super::modes::BaseMode;
use crate::backend::HotSpot;
use crate::model::{Ending, Error, Mode, Observation};
use crate::process::{Jdk, capture, scratch_folder, tool};

/// What the names of all generated classes start with.
const GENERATED: &str = "JitFuzz_";
pub(super) const UNLOCK: &str = "-XX:+UnlockDiagnosticVMOptions";
const PROBE_TIME: Duration = Duration::from_secs(120);

/// What every JVM starts with, if it has them. Its stdout then holds the program's output alone.
const ALWAYS: [&str; 3] = [
    "-Xmx256m",
    "-XX:+DisplayVMOutputToStderr",
    "-XX:-ShowCodeDetailsInExceptionMessages",
];

/// What the interpreter gets when it is compared with another VM, whose output is UTF-8.
const AGAINST_OTHERS: [&str; 7] = [
    "-Xint",
    "-XX:+UseSerialGC",
    "-Dfile.encoding=UTF-8",
    "-Dstdout.encoding=UTF-8",
    "-Dstderr.encoding=UTF-8",
    "-Dsun.stdout.encoding=UTF-8",
    "-Dsun.stderr.encoding=UTF-8",
];

#[derive(Clone, Debug)]
pub(crate) struct Jvm {
    pub(crate) jdk: Jdk,
    pub(crate) version: String,
    pub(super) flags: FlagTable,
}

/// The classes of a program, as patterns of a compile command. Only they are compiled.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scope {
    prefixes: BTreeSet<String>,
}

impl Scope {
    pub(crate) fn of<'a>(classes: impl IntoIterator<Item = &'a str>) -> Self {
        let prefix = |class: &'a str| match class.rfind('/') {
            Some(slash) => &class[..=slash],
            // One pattern for all of them lets one JVM run them all.
            None if class.starts_with(GENERATED) => GENERATED,
            None => class,
        };
        // A pattern cannot hold every character that a name can.
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_/".contains(letter);
        let plain = |name: &'a str| {
            name.split(|letter| !is_plain(letter))
                .next()
                .unwrap_or_default()
                .to_owned()
        };
        Self {
            prefixes: classes.into_iter().map(prefix).map(plain).collect(),
        }
    }

    /// Whether it holds the class of this binary name.
    pub(super) fn holds(&self, class: &str) -> bool {
        let class = class.replace('.', "/");
        self.prefixes.iter().any(|prefix| class.starts_with(prefix))
    }

    fn is_generated(&self) -> bool {
        self.prefixes.iter().all(|prefix| prefix == GENERATED)
    }
}

impl Jvm {
    /// Asks a JDK for its version and its flags.
    pub(crate) fn probe(jdk: &Jdk) -> Result<Self, Error> {
        let mut jvm = Self {
            jdk: jdk.clone(),
            version: jdk.version()?,
            flags: FlagTable::default(),
        };
        let printed = jvm
            .start(&[UNLOCK.into(), "-XX:+PrintFlagsFinal".into()])?
            .stdout;
        jvm.flags = FlagTable::parse(&String::from_utf8_lossy(&printed));
        Ok(jvm)
    }

    /// Starts it with these flags, and runs nothing.
    pub(super) fn start(&self, flags: &[String]) -> Result<Observation, Error> {
        let folder = scratch_folder()?;
        capture(
            tool(self.jdk.java())
                .current_dir(&folder)
                .args(flags)
                .arg("-version"),
            PROBE_TIME,
        )
    }

    pub(crate) fn has_compilers(&self) -> bool {
        ["-XX:+TieredCompilation", "-XX:+UseLoopPredicate"]
            .iter()
            .all(|flag| self.flags.has(flag))
    }

    /// Refuses a mode in which the JVM does not start, or prints to stdout by itself. Either would pass for a split.
    pub(crate) fn check(&self, mode: &Mode) -> Result<(), Error> {
        let run = self.start(&self.arguments(mode, &Scope::of([GENERATED]))?)?;
        let (why, said) = match run.ending {
            Ending::Exit(0) if run.stdout.is_empty() => return Ok(()),
            Ending::Exit(0) => ("prints to stdout, where only the program may", run.stdout),
            _ => ("does not start", [run.stdout, run.stderr].concat()),
        };
        let (java, flags, said) = (
            self.jdk.java().display(),
            mode.flags.join(" "),
            String::from_utf8_lossy(&said),
        );
        let said = said.lines().take(4).collect::<Vec<_>>().join("\n");
        Err(Error::Usage(format!(
            "with {flags}, {java} {why}:\n{}",
            said.trim()
        )))
    }

    /// All that comes between `java` and `-cp`.
    pub(crate) fn arguments(&self, mode: &Mode, scope: &Scope) -> Result<Vec<String>, Error> {
        let mut fixed: Vec<_> = ALWAYS.into();
        if !self.version.starts_with("1.") {
            // Unified logging writes its warnings to stdout.
            fixed.extend(["-Xlog:disable", "-Xlog:all=warning:stderr"]);
        }
        let mut only = Vec::new();
        if mode.name() == HotSpot::INTERPRETER {
            fixed.extend(AGAINST_OTHERS);
        } else {
            let base = BaseMode::named(mode.name())?;
            fixed.extend(base.flags());
            // A vector loop's path depends on its array's address, and so would on the length of the command line.
            fixed.extend(base.uses_c2().then_some("-XX:ObjectAlignmentInBytes=64"));
            if base != BaseMode::Interpreter {
                // Hot code would throw with no message and no trace. Generated programs look at neither.
                fixed.extend((!scope.is_generated()).then_some("-XX:-OmitStackTraceInFastThrow"));
                fixed.push("-XX:CompileCommand=quiet");
                only.extend(
                    scope
                        .prefixes
                        .iter()
                        .map(|it| format!("-XX:CompileCommand=compileonly,{it}*::*")),
                );
            }
        }
        let fixed = fixed
            .into_iter()
            .filter(|flag| self.flags.has(flag))
            .map(String::from);
        let mut all: Vec<_> = fixed
            .chain(only)
            .chain(mode.flags.iter().cloned())
            .collect();
        if all.iter().any(|flag| self.flags.is_diagnostic(flag)) {
            all.insert(0, UNLOCK.into());
        }
        Ok(all)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scope_covers_nested_classes_packages_and_names_that_no_pattern_spells() {
        let scope = Scope::of(["Main", "Main$1", "a/b/C", "Caf\u{e9}", "JitFuzz_7$A"]);
        assert_eq!(
            Vec::from_iter(&scope.prefixes),
            ["Caf", "JitFuzz_", "Main", "a/b/"]
        );
        assert!(scope.holds("a.b.D") && !scope.holds("java.lang.String") && !scope.is_generated());
    }
}
