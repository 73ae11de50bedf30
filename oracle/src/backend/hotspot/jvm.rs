//! One HotSpot installation, and the plain command that runs a program on it in a mode.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use jitfuzz_classgen::Library;

use super::cpu::{Cpu, simple_arch};
use super::flags::{FlagTable, chooses_collector};
use super::graal::FLAG as GRAAL;
use super::modes::BaseMode;
use super::scope::Scope;
use super::variation::is_for_values;
use crate::backend::HotSpot;
use crate::backend::launch_errors;
use crate::model::{
    ENABLE_PREVIEW, Ending, Error, Mode, Observation, VALUE_EXPORTS, VECTOR_MODULE,
};
use crate::process::{Jdk, capture, release_of, scratch_folder, tool};

pub(super) const UNLOCK: &str = "-XX:+UnlockDiagnosticVMOptions";
pub(super) const UNLOCK_EXPERIMENTAL: &str = "-XX:+UnlockExperimentalVMOptions";
const PRINT_FLAGS: &str = "-XX:+PrintFlagsFinal";
/// A release build and a debug build start within this on a real CPU, even a busy one.
const USUAL_START: [Duration; 2] = [Duration::from_millis(200), Duration::from_secs(4)];
/// The CPU time that one compilation may take in each. It is several times what a method at C2's limit of nodes needs.
const COMPILATION_TIME: [Duration; 2] = [Duration::from_secs(10), Duration::from_secs(40)];
pub(super) const PROBE_TIME: Duration = Duration::from_secs(120);

/// A debug build's default since JDK 22. It makes a compilation that grows without end a crash that names its method.
const MEMORY_LIMIT: &str = "-XX:CompileCommand=MemLimit,*.*,1g~crash";
const FIRST_WITH_MEMORY_LIMIT: u16 = 22;

/// What every JVM starts with, if it has them. Its stdout then holds the program's output alone.
const ALWAYS: [&str; 3] = [
    "-Xmx256m",
    "-XX:+DisplayVMOutputToStderr",
    "-XX:-ShowCodeDetailsInExceptionMessages",
];

/// What the interpreter gets when it is compared with another VM, whose output is UTF-8.
const AGAINST_OTHERS: [&str; 6] = [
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
    pub(super) library: Library,
    /// Its system properties.
    pub(super) properties: BTreeMap<String, String>,
    /// What the flag of each of Graal's options starts with, if Graal is its compiler.
    pub(super) graal: Option<String>,
    /// The shorter of two starts, on the clock.
    pub(super) start_time: Duration,
}

impl Jvm {
    /// Asks a JDK for its version and its flags.
    pub(crate) fn probe(jdk: &Jdk) -> Result<Self, Error> {
        let start = Instant::now();
        let (version, printed) = jdk.identify()?;
        if !printed.is_empty() {
            return Err(Error::Usage(format!(
                "{} prints to stdout, where only the program may; make it print this to stderr:\n{}",
                jdk.java().display(),
                String::from_utf8_lossy(&printed).trim()
            )));
        }
        let mut jvm = Self {
            jdk: jdk.clone(),
            version,
            flags: FlagTable::default(),
            library: Library::default(),
            properties: BTreeMap::new(),
            graal: None,
            start_time: start.elapsed(),
        };
        let start = Instant::now();
        let asked = [
            UNLOCK,
            UNLOCK_EXPERIMENTAL,
            PRINT_FLAGS,
            "-XshowSettings:properties",
        ];
        let run = jvm.start(&asked.map(String::from))?;
        jvm.start_time = jvm.start_time.min(start.elapsed());
        jvm.flags = FlagTable::parse(&String::from_utf8_lossy(&run.stdout));
        for line in String::from_utf8_lossy(&run.stderr).lines() {
            jvm.properties.extend(
                line.trim()
                    .split_once(" = ")
                    .map(|it| (it.0.into(), it.1.into())),
            );
        }
        if jvm.flags.is_on(GRAAL) {
            let printed = jvm
                .start(&[UNLOCK_EXPERIMENTAL, "-XX:+JVMCIPrintProperties"].map(String::from))?
                .stdout;
            jvm.graal = jvm.flags.add_graal(&String::from_utf8_lossy(&printed));
        }
        Ok(jvm)
    }

    pub(super) fn property(&self, name: &str) -> Option<&str> {
        self.properties.get(name).map(String::as_str)
    }

    /// Such as `x64` or `aarch64`.
    pub(super) fn arch(&self) -> Option<&str> {
        self.property("os.arch").map(simple_arch)
    }

    pub(super) fn cpu(&self) -> Cpu {
        Cpu::of(self.arch().unwrap_or_default())
    }

    /// What it logs of its CPU. The first line is like `CPU: total 2 … stepping 1, cx8, cmov`.
    pub(super) fn cpu_log(&self) -> Result<Vec<String>, Error> {
        if self.release() <= Library::OLDEST {
            return Ok(Vec::new());
        }
        let logged = self.start(&["-Xlog:os+cpu::none".into()])?.stdout;
        Ok(String::from_utf8_lossy(&logged)
            .lines()
            .map(String::from)
            .collect())
    }

    fn is_debug(&self) -> bool {
        self.property("jdk.debug")
            .is_some_and(|it| it.contains("debug"))
    }

    /// How many times as long as usual it takes. It is 1 unless it runs under an emulator or on a very slow machine.
    pub(super) fn slowness(&self) -> u32 {
        let usual = USUAL_START[usize::from(self.is_debug())];
        (self.start_time.div_duration_f64(usual) as u32).max(1)
    }

    pub(super) fn compilation_time(&self) -> Duration {
        COMPILATION_TIME[usize::from(self.is_debug())] * self.slowness()
    }

    /// The flags of those of Graal's options that it has.
    pub(super) fn graal_flags(
        &self,
        options: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Vec<String> {
        let flags = options
            .into_iter()
            .filter_map(|it| Some(format!("{}{}", self.graal.as_ref()?, it.as_ref())));
        flags.filter(|it| self.flags.has(it)).collect()
    }

    /// Its modes. The reference is first, and `default` last.
    pub(super) fn modes(&self) -> impl Iterator<Item = BaseMode> {
        BaseMode::ALL
            .into_iter()
            .filter(|it| !it.uses_graal() || self.graal.is_some())
    }

    pub(super) fn release(&self) -> u16 {
        release_of(&self.version).unwrap_or(Library::OLDEST)
    }

    /// Whether it has value classes.
    pub(super) fn has_values(&self) -> bool {
        self.flags.has("-XX:+UseFieldFlattening")
    }

    /// The flags that must come before these.
    pub(super) fn unlocks(&self, flags: &[String]) -> Vec<String> {
        let kinds = [
            ("diagnostic", UNLOCK),
            ("experimental", UNLOCK_EXPERIMENTAL),
        ];
        let needs = |(kind, unlock): &(&str, &str)| {
            flags
                .iter()
                .any(|flag| flag != unlock && self.flags.is_of_kind(flag, kind))
        };
        kinds
            .into_iter()
            .filter(needs)
            .map(|it| it.1.into())
            .collect()
    }

    /// Asks it for its modules too.
    pub(super) fn with_library(self) -> Result<Self, Error> {
        let release = self.release();
        let mut listed = String::new();
        if release > Library::OLDEST {
            let run = capture(tool(self.jdk.java()).arg("--list-modules"), PROBE_TIME)?;
            listed = String::from_utf8_lossy(&run.stdout).into();
        }
        let modules = listed
            .lines()
            .filter_map(|line| line.split(['@', ' ']).next());
        let library = Library::of_jdk(release, modules);
        Ok(Self {
            library: if self.has_values() {
                library.with_value_classes()
            } else {
                library
            },
            ..self
        })
    }

    /// Starts it with these flags, and runs nothing.
    pub(super) fn start(&self, flags: &[String]) -> Result<Observation, Error> {
        self.start_in(&Mode::new(""), flags)
    }

    /// The same, with a mode's variables.
    fn start_in(&self, mode: &Mode, flags: &[String]) -> Result<Observation, Error> {
        let folder = scratch_folder()?;
        capture(
            tool(self.jdk.java())
                .envs(mode.knobs())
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

    /// Refuses a mode in which the JVM does not start or prints to stdout by itself, since either would
    /// pass for a split. It also refuses one in which Graal would pass for C2, or C2 for Graal.
    pub(crate) fn check(&self, mode: &Mode, common: &[String]) -> Result<(), Error> {
        let flags = self.arguments(mode, &Scope::generated(), common)?;
        let refusal = |why: String| {
            let given = [common, &mode.flags].concat().join(" ");
            Err(Error::Usage(format!(
                "in {} with `{given}`, {} {why}",
                mode.name(),
                self.jdk.java().display()
            )))
        };
        let values = mode.knobs().map(|(_, value)| value);
        let mut words = flags.iter().map(String::as_str).chain(values);
        let base = BaseMode::named(mode.name())?;
        if base.uses_graal() {
            let printed = self.start_in(mode, &[&flags[..], &[PRINT_FLAGS.into()]].concat())?;
            let table = FlagTable::parse(&String::from_utf8_lossy(
                &[printed.stdout, printed.stderr].concat(),
            ));
            if table.default_of(GRAAL) == Some("false") {
                return refusal("would run C2, which the modes of Graal must not count".into());
            }
        } else if base.uses_c2()
            && words.any(|it| it.contains("+UseJVMCI") || it.contains("+UseGraal"))
        {
            return refusal(
                "would run Graal, which the modes of C2 must not count; use the modes of Graal, or a profile"
                    .into(),
            );
        }
        let run = self.start_in(mode, &flags)?;
        let said = launch_errors::first_words(&run);
        match run.ending {
            Ending::Exit(0) if run.stdout.is_empty() => Ok(()),
            Ending::Exit(0) => refusal(format!(
                "prints to stdout, where only the program may:\n{said}"
            )),
            _ => refusal(format!("does not start:\n{said}")),
        }
    }

    /// All that comes between `java` and `-cp`. `common` are the flags that the program has in every mode.
    ///
    /// A later flag outranks an earlier one. So those can change our defaults, but not what makes the mode.
    pub(super) fn arguments(
        &self,
        mode: &Mode,
        scope: &Scope,
        common: &[String],
    ) -> Result<Vec<String>, Error> {
        let known = |flags: &[&str]| {
            let known = flags.iter().filter(|flag| self.flags.has(flag));
            known.map(|&flag| flag.to_owned()).collect::<Vec<_>>()
        };
        let mut all = known(&ALWAYS);
        if !self.version.starts_with("1.") {
            // Unified logging writes its warnings to stdout.
            all.extend(known(&["-Xlog:disable", "-Xlog:all=warning:stderr"]));
        }
        all.extend(scope.has_vectors.then(|| VECTOR_MODULE.into()));
        all.extend(scope.has_value_arrays.then(|| VALUE_EXPORTS[0].1.into()));
        let asks_for_previews = common
            .iter()
            .chain(&mode.flags)
            .any(|flag| flag == ENABLE_PREVIEW);
        if scope.has_previews && !asks_for_previews {
            all.push(ENABLE_PREVIEW.into());
        }
        if mode.name() == HotSpot::INTERPRETER {
            let chooses = common.iter().any(|flag| chooses_collector(flag));
            all.extend(
                known(&AGAINST_OTHERS)
                    .into_iter()
                    .filter(|it| !(chooses && chooses_collector(it))),
            );
            all.extend_from_slice(common);
            all.push("-Xint".into());
        } else {
            let base = BaseMode::named(mode.name())?;
            all.extend(known(&defaults(base, mode, scope)));
            if !scope.is_generated() {
                // Otherwise identity hashes depend on how many threads have started, and so on the mode.
                all.push("-XX:hashCode=2".into());
            }
            if base.uses_graal() {
                // With it a JVM that cannot run Graal does not start.
                all.push(format!("-XX:+{GRAAL}"));
            } else if self.flags.is_on(GRAAL) && base != BaseMode::Default {
                all.push(format!("-XX:-{GRAAL}"));
            }
            // Before any other command, so that none is echoed.
            all.extend(
                (base != BaseMode::Interpreter || !common.is_empty())
                    .then(|| "-XX:CompileCommand=quiet".into()),
            );
            if base != BaseMode::Interpreter && self.release() >= FIRST_WITH_MEMORY_LIMIT {
                all.push(MEMORY_LIMIT.into());
            }
            all.extend_from_slice(common);
            all.extend(known(base.flags()));
            if !matches!(base, BaseMode::Interpreter | BaseMode::Default) {
                all.extend(scope.commands());
            }
        }
        all.extend_from_slice(&mode.flags);
        if !scope.has_previews && !asks_for_previews {
            // They would do nothing but warn.
            all.retain(|flag| !is_for_values(flag));
        }
        Ok([self.unlocks(&all), all].concat())
    }
}

/// The flags of a mode that a program's own may outrank.
fn defaults(base: BaseMode, mode: &Mode, scope: &Scope) -> Vec<&'static str> {
    const WIDENING: [&str; 4] = [
        "-XX:ObjectAlignmentInBytes",
        "-XX:+UseZGC",
        "-XX:-UseCompressedOops",
        "-XX:-UseCompactObjectHeaders",
    ];
    let mut flags = Vec::new();
    if scope.is_generated() {
        return flags;
    }
    if mode
        .flags()
        .any(|flag| WIDENING.iter().any(|it| flag.starts_with(it)))
    {
        // An object then takes up to four times the room.
        flags.push("-Xmx1g");
    }
    if base != BaseMode::Interpreter {
        // Hot code would throw with no message and no trace. Generated programs look at neither.
        flags.push("-XX:-OmitStackTraceInFastThrow");
    }
    flags
}
