//! The commands that a report prints. They name everything by its full path, so they work from any folder.

use std::path::Path;

use jitfuzz_classgen::{Shape, Subset};

use super::layout::{INPUT, ORIGINAL};
use crate::backend::{Frontend, HotSpot, Plan, Settings};
use crate::compare::{Failure, Process};
use crate::model::{Error, Kind, Limits, Mode, Target, Testcase};
use crate::process::{Jdk, ShellCommand};
use crate::reduce::Reproducer;
use crate::report::{Finding, Origin};

/// Makes commands that choose the same VM and limits again.
#[derive(Clone, Copy)]
pub(crate) struct Commands<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) plan: &'a Plan,
    /// The JDK whose interpreter the reference is checked against.
    pub(crate) hotspot: Option<&'a Jdk>,
}

impl Commands<'_> {
    /// The start of a `jitfuzz` command on the same VM, if that command can drive it.
    fn jitfuzz(self, subcommand: &str) -> Option<ShellCommand> {
        let Frontend::Command { variables, options } = self.plan.backend.frontend() else {
            return None;
        };
        let mut command = self.settings.plan.command();
        for (name, value) in variables {
            command = command.assign(&name, value);
        }
        command = command
            .arg(&self.plan.choices.executable)
            .arg(subcommand)
            .args(options);
        // The reference of `gate` is always HotSpot's interpreter.
        Some(self.with_program_options(command, subcommand != "gate"))
    }

    fn with_program_options(self, mut command: ShellCommand, has_reference: bool) -> ShellCommand {
        for path in &self.settings.class_path {
            command = command.option("--class-path", path);
        }
        command = command.args(
            self.settings
                .all_javac_flags()
                .iter()
                .map(|flag| format!("--javac-flag={flag}")),
        );
        let choices = &self.plan.choices;
        if choices.reference != choices.usual_reference && has_reference {
            command = command.option("--reference", &*choices.reference);
        }
        command
    }

    /// The same for a failure's mode, with the options that are not stored beside a program.
    fn judging(self, subcommand: &str, failure: &Failure) -> Option<ShellCommand> {
        let mut command = self.jitfuzz(subcommand)?;
        let time = self.settings.limits.time;
        if time != Limits::default().time {
            command = command.option("--timeout", time.as_secs_f64().to_string());
        }
        command = command.option("--modes", failure.mode.name());
        if failure.kind == Kind::IrVerifyReject {
            command = command.arg("--fail-on-ir-verify-reject");
        }
        Some(command)
    }

    /// A run of the fuzz target that has the VM in it, with flags that each take a path.
    fn fuzz_target(self, flags: &[(&str, &Path)]) -> Option<ShellCommand> {
        let Frontend::FuzzTarget(target) = self.plan.backend.frontend() else {
            return None;
        };
        let flags = flags
            .iter()
            .map(|(flag, path)| format!("{flag}={}", path.display()));
        Some(self.settings.plan.command().arg(target).args(flags))
    }

    /// The command that exits with 1 while a stored program fails, if it is a failure that one can show.
    pub(crate) fn repro(self, failure: &Failure, file: &Path) -> Option<ShellCommand> {
        let repeat = failure
            .frequency
            .map(|it| format!("--repeat={}", it.attempts()));
        match (failure.kind, self.hotspot) {
            // `path-gate` gives each run a process of its own.
            _ if failure.process() == Process::Shared => None,
            (Kind::Split | Kind::IrVerifyReject, _) => match self.judging("path-gate", failure) {
                Some(command) => Some(command.args(repeat).option("--corpus", file)),
                None => self.fuzz_target(&[("--check", file)]),
            },
            (Kind::HotSpot, Some(jdk)) if failure.expected.is_some() => {
                let gate = self.judging("gate", failure)?;
                Some(gate.option("--java", jdk.java()).option("--corpus", file))
            }
            // Only a generated program is at fault for throwing, or for printing no checksum.
            _ => None,
        }
    }

    /// There is none for a failure that `path-gate` would not show.
    pub(super) fn promote(self, failure: &Failure, folder: &Path) -> Option<ShellCommand> {
        match failure.kind {
            Kind::Split | Kind::IrVerifyReject => Some(self.jitfuzz("promote")?.arg(folder)),
            _ => None,
        }
    }

    /// The command that makes the finding in `folder` again, and writes it into `out`. `javac` is the JDK that must be
    /// named to compile a variant's test.
    pub(super) fn regenerate(
        self,
        finding: &Finding,
        folder: &Path,
        out: &Path,
        minimize: bool,
        javac: Option<&Jdk>,
    ) -> Option<ShellCommand> {
        let Reproducer {
            testcase, failure, ..
        } = &finding.original;
        let stored = match finding.origin {
            Origin::File(_) => folder
                .join(ORIGINAL)
                .join(format!("{}.class", testcase.main_class)),
            Origin::Input(..) | Origin::Seed(..) | Origin::Variant(_) => folder.join(INPUT),
        };
        if let Some(command) = self.fuzz_target(&[("--replay", &stored), ("--out", out)]) {
            return Some(command);
        }
        let mut command = match &finding.origin {
            Origin::Input(target, _) => self
                .judging("replay", failure)?
                .arg(stored)
                .option("--target", target.name()),
            Origin::File(_) => self.judging("replay", failure)?.arg(stored),
            Origin::Variant(seed) => (self.judging("fuzz-jit", failure)?)
                .option("--seed", seed.to_string())
                .option("--count", "1"),
            Origin::Seed(seed, options) => (self.judging("fuzz-jit", failure)?)
                .option("--seed", seed.to_string())
                .option("--count", "1")
                .option("--shape", options.shape.to_string())
                .option("--class-version", options.class_version.to_string())
                .option("--rounds", options.rounds.to_string())
                .args((options.shape == Shape::Full).then(|| format!("--focus={}", options.focus))),
        };
        if let (Kind::HotSpot, Some(jdk)) = (failure.kind, self.hotspot) {
            command = command.arg("--hotspot").option("--java", jdk.java());
        }
        let tests = finding.derivation.as_ref().map(|it| &*it.folder);
        let command = self.with_choices(command, tests, javac);
        Some(
            command
                .args((!minimize).then_some("--no-minimize"))
                .option("--out", out),
        )
    }

    /// The command that turns a fuzz target's artifact into a minimized finding, built from the checkout at `workspace`.
    pub(crate) fn replay(
        self,
        workspace: &Path,
        artifact: &Path,
        target: Target,
        tests: Option<&Path>,
        javac: Option<&Jdk>,
    ) -> ShellCommand {
        if let Some(own) = self.fuzz_target(&[("--replay", artifact)]) {
            return own;
        }
        let Plan { backend, choices } = self.plan;
        let features = cfg!(feature = "planted-bugs").then_some(["--features", "planted-bugs"]);
        let mut command = (self.plan.command())
            .args(["cargo", "run"])
            .option("--manifest-path", workspace.join("cli/Cargo.toml"))
            .args(features.into_iter().flatten())
            .args(["--", "replay"])
            .arg(artifact)
            .option("--target", target.name());
        if let Frontend::Command { options, .. } = backend.frontend()
            && !options.is_empty()
        {
            command = command
                .args(options)
                .option("--modes", choices.modes.join(","));
        }
        self.with_choices(self.with_program_options(command, true), tests, javac)
            .option("--out", "findings")
    }

    /// Adds the options that a finding stores, and that its seed or input does not. `javac` is the JDK that must be named
    /// to compile the `tests` of a variant.
    fn with_choices(
        self,
        mut command: ShellCommand,
        tests: Option<&Path>,
        javac: Option<&Jdk>,
    ) -> ShellCommand {
        if let Some(folder) = tests {
            command = command.option("--from", folder);
            if let Some(jdk) = javac {
                command = command.option("--also-java", jdk.java());
            }
        }
        let Plan { backend, choices } = self.plan;
        for (knob, value) in &choices.knobs {
            command = command.option("--extra-env", format!("{}={value}", backend.variable(knob)));
        }
        let fuel = Some(choices.control_fuel).filter(|&it| it != Plan::CONTROL_FUEL);
        command
            .args(
                choices
                    .library_release
                    .map(|release| format!("--library={release}")),
            )
            .args(choices.flags.iter().map(|flag| format!("--vm-flag={flag}")))
            .args((choices.common_flags.iter()).map(|flag| format!("--common-flag={flag}")))
            .args(fuel.map(|fuel| format!("--fuel={fuel}")))
            .args((choices.filter.subset == Subset::LEAF).then_some("--leaf"))
    }

    /// The command of one run.
    pub(crate) fn run(
        self,
        mode: &Mode,
        class_path: &Path,
        testcase: &Testcase,
    ) -> Result<Option<ShellCommand>, Error> {
        match self.hotspot {
            Some(jdk) if mode.name() == HotSpot::INTERPRETER => {
                let java = ShellCommand::default().arg(jdk.java()).arg("-Xint");
                Ok(Some(
                    java.option("-cp", class_path)
                        .arg(testcase.main_class.replace('/', ".")),
                ))
            }
            _ => self.plan.run_command(mode, class_path, testcase),
        }
    }
}
