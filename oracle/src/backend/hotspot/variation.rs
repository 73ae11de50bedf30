//! The flags on top of a mode: drawn by seed for generated programs, and a fixed matrix for all others.
//!
//! Defaults hide bugs. A draw is the same on every JVM, which then leaves out the flags that it lacks.

use super::flags::{chooses_collector, name_of};
use super::jvm::Jvm;
use super::modes::BaseMode;
use super::thrift;
use crate::model::{Ending, Error};

/// This many seeds in a row share their flags, and so their runner JVMs.
const BLOCK: u64 = 128;

/// Every build has the first three.
const COLLECTORS: [&str; 5] = [
    "-XX:+UseSerialGC",
    "-XX:+UseG1GC",
    "-XX:+UseParallelGC",
    "-XX:+UseZGC",
    "-XX:+UseShenandoahGC",
];

/// One of each row is drawn. An empty one leaves the default.
type Choices = &'static [&'static [&'static str]];

const FOR_BOTH_COMPILERS: Choices = &[
    &[
        "",
        "",
        "-XX:UseAVX=2",
        "-XX:UseAVX=2",
        "-XX:UseAVX=3",
        "-XX:UseAVX=3",
        "-XX:UseAVX=1",
        "-XX:UseAVX=0",
    ],
    &["", "", "", "", "", "", "", "-XX:-UseCompressedOops"],
];

const FOR_C2: Choices = &[
    &[
        "-XX:-AlignVector",
        "-XX:-AlignVector",
        "-XX:-AlignVector",
        "-XX:+AlignVector",
    ],
    &[
        "",
        "",
        "",
        "",
        "",
        "-XX:MaxVectorSize=16",
        "-XX:MaxVectorSize=32",
        "-XX:MaxVectorSize=8",
    ],
    &["-XX:+OptimizeFill", "-XX:+OptimizeFill", ""],
    &[
        "",
        "",
        "",
        "-XX:LoopUnrollLimit=120",
        "-XX:LoopUnrollLimit=250",
    ],
    &["", "", "", "", "-XX:LoopMaxUnroll=4", "-XX:LoopMaxUnroll=8"],
    &["", "", "", "", "-XX:-UseLoopPredicate"],
    &["", "", "", "-XX:+UseCMoveUnconditionally"],
    &["", "", "", "-XX:+UseVectorCmov"],
    &["", "", "", "", "-XX:-Inline"],
    &["", "", "", "", "-XX:+AlwaysIncrementalInline"],
    // The library has no profile here, so C2 would inline only its smallest methods.
    &["", "-XX:MaxInlineSize=200"],
    &["", "", "", "-XX:TypeProfileLevel=222"],
    &["", "", "", "", "-XX:+OptoScheduling"],
    &[
        "",
        "",
        "",
        "",
        "",
        "",
        "-XX:PerMethodTrapLimit=0",
        "-XX:+UseCompactObjectHeaders",
    ],
    &["", "", "", "-XX:VerifyConstraintCasts=1"],
];

const STRESS: [&str; 8] = [
    "-XX:+StressGCM",
    "-XX:+StressLCM",
    "-XX:+StressIGVN",
    "-XX:+StressCCP",
    "-XX:+StressMacroExpansion",
    "-XX:+StressIncrementalInlining",
    "-XX:+StressUnstableIfTraps",
    "-XX:+StressLoopPeeling",
];

/// Only a debug build has these, so on any other they draw nothing. One of each row is drawn. Where a flag
/// is a switch in one release and a number in another, a row has both forms.
const DEBUG_FOR_C1: Choices = &[
    &["", "-XX:+StressLinearScan"],
    &["", "-XX:+StressRangeCheckElimination"],
    &["", "-XX:+StressLoopInvariantCodeMotion"],
    &["", "", "", "-XX:+VerifyOops"],
];

const DEBUG_FOR_C2: Choices = &[
    &["", "", "", "-XX:StressLongCountedLoop=200000"],
    &["", "", "", "-XX:+StressReflectiveCode"],
    &["", "", "", "-XX:+StressArrayCopyMacroNode"],
    &["", "", "", "-XX:+StressDuplicateBackedge"],
    &["", "", "", "-XX:+StressPrunedExceptionHandlers"],
    &[
        "",
        "",
        "-XX:VerifyIterativeGVN=10",
        "-XX:+VerifyIterativeGVN",
    ],
    &["", "", "", "-XX:+VerifyLoopOptimizations"],
    &["", "", "", "", "", "", "", "-XX:+VerifyGraphEdges"],
    &["", "-XX:+VerifyAlignVector"],
    &["", "", "", "", "", "", "", "-XX:+VerifyOops"],
];

/// What a program with no seed runs under in each mode that has C2. C1 gets the first row.
const MATRIX: [&[&str]; 3] = [
    &["-XX:+UseG1GC"],
    &[
        "-XX:+UseSerialGC",
        "-XX:UseAVX=2",
        "-XX:-AlignVector",
        "-XX:+OptimizeFill",
    ],
    &[
        "-XX:+UseParallelGC",
        "-XX:UseAVX=0",
        "-XX:+AlignVector",
        "-XX:LoopUnrollLimit=250",
    ],
];

/// The flags that one JVM can be run under.
#[derive(Clone, Debug)]
pub(crate) struct Variations {
    jvm: Jvm,
    /// Those that it starts with. A build may have a collector's flag and not the collector.
    collectors: Vec<&'static str>,
}

impl Variations {
    pub(crate) fn of(jvm: Jvm) -> Result<Self, Error> {
        let mut collectors = COLLECTORS[..3].to_vec();
        for collector in COLLECTORS[3..].iter().filter(|it| jvm.flags.has(it)) {
            let run = jvm.start(&["-Xmx256m".into(), collector.to_string()])?;
            collectors.extend(
                (run.ending == Ending::Exit(0) && run.stdout.is_empty()).then_some(collector),
            );
        }
        Ok(Self { jvm, collectors })
    }

    pub(crate) fn drawn(&self, base: BaseMode, seed: u64) -> Vec<String> {
        if base == BaseMode::Interpreter {
            return Vec::new();
        }
        let noise = sha1_smol::Sha1::from(format!("{} {}", base.name(), seed / BLOCK))
            .digest()
            .bytes();
        let mut noise = noise.into_iter().map(usize::from);
        let mut below = |count: usize| noise.next().expect("a digest outlasts the choices") % count;
        let mut flags = vec![COLLECTORS[[0, 0, 0, 1, 1, 1, 2, 2, 3, 4][below(10)]]];
        let rows = FOR_BOTH_COMPILERS
            .iter()
            .chain(FOR_C2.iter().filter(|_| base.uses_c2()));
        flags.extend(
            rows.map(|row| row[below(row.len())])
                .filter(|flag| !flag.is_empty()),
        );
        // A seed runs in this mode even if its only loops are those that set up and hash its arrays.
        let scaffolding = if base == BaseMode::TieredOsr {
            &["main"][..]
        } else {
            &thrift::SCAFFOLDING
        };
        let mut all = thrift::flags(base, scaffolding);
        all.extend(flags.into_iter().map(String::from));
        self.completed(base, &all, 1 + below(256))
    }

    /// Those of a seed, under the flags that a variant brings. Of those, a later one outranks an earlier.
    pub(crate) fn of_variant(&self, base: BaseMode, draw: u64, own: &[String]) -> Vec<String> {
        let mut flags = self.drawn(base, draw.wrapping_mul(BLOCK));
        // A test may have all its loops in a method that is called once.
        for flag in flags.iter_mut().filter(|it| *it == thrift::NO_OSR) {
            *flag = thrift::LATE_OSR.into();
        }
        let undoes_mode = |flag: &str| base == BaseMode::TieredOsr && flag == thrift::NO_OSR;
        for own in own
            .iter()
            .filter(|it| suits_variants(it) && !undoes_mode(it))
        {
            flags.retain(|earlier| !is_overridden(earlier, own));
            flags.push(own.clone());
        }
        // Beside experimental flags, those that the JVM lacks cannot be told and taken out.
        if own.iter().any(|it| it.contains("UnlockExperimental")) {
            flags.push("-XX:+IgnoreUnrecognizedVMOptions".into());
        }
        flags
    }

    pub(crate) fn matrix(&self, base: BaseMode) -> Vec<Vec<String>> {
        match base {
            BaseMode::Interpreter => vec![Vec::new()],
            BaseMode::C1 => vec![self.completed(base, MATRIX[0], 1)],
            _ => MATRIX
                .iter()
                .zip(1..)
                .map(|(row, stress_seed)| self.completed(base, row, stress_seed))
                .collect(),
        }
    }

    /// The flags with the stresses and checks that a number draws, and without those that the JVM lacks.
    pub(super) fn completed(
        &self,
        base: BaseMode,
        flags: &[impl AsRef<str>],
        stress_seed: usize,
    ) -> Vec<String> {
        let mut flags: Vec<_> = flags.iter().map(|flag| flag.as_ref().to_owned()).collect();
        let noise = sha1_smol::Sha1::from(format!("{} {flags:?} {stress_seed}", base.name()))
            .digest()
            .bytes();
        let rows = if base.uses_c2() {
            DEBUG_FOR_C2
        } else {
            DEBUG_FOR_C1
        };
        let drawn = rows
            .iter()
            .zip(noise)
            .map(|(row, byte)| row[usize::from(byte) % row.len()]);
        flags.extend(drawn.filter(|flag| !flag.is_empty()).map(String::from));
        if base == BaseMode::C2Stress {
            flags.extend(
                STRESS
                    .map(String::from)
                    .into_iter()
                    .chain([format!("-XX:StressSeed={stress_seed}")]),
            );
        }
        self.known(flags)
    }

    /// Without those that the JVM lacks. Experimental flags are not in its table, and stay if they are unlocked.
    pub(crate) fn known(&self, mut flags: Vec<String>) -> Vec<String> {
        if !flags
            .iter()
            .any(|flag| flag == "-XX:+UnlockExperimentalVMOptions")
        {
            let is_missing =
                |flag: &str| COLLECTORS.contains(&flag) && !self.collectors.contains(&flag);
            flags.retain(|flag| self.jvm.flags.has(flag) && !is_missing(flag));
        }
        flags
    }
}

/// Whether a test's flag holds for another program than the test. Some make a JVM abort at a limit that only the test
/// is known to keep, switch a fix off, or let compiled code skip a call.
fn suits_variants(flag: &str) -> bool {
    const UNSUITED: [&str; 10] = [
        "abortvmon",
        "memlimit",
        "cicrash",
        "compiletasktimeout",
        "killpathsreachablebydeadtypenode",
        "blackhole",
        "useepsilongc",
        "repeatcompilation",
        "messagebox",
        "onerror",
    ];
    let flag = flag.to_lowercase();
    !UNSUITED.iter().any(|word| flag.contains(word))
}

/// Whether a flag of ours must give way to one of the user's. HotSpot refuses two collectors.
pub(crate) fn is_overridden(ours: &str, users: &str) -> bool {
    let name = name_of(ours).filter(|&name| name != "CompileCommand");
    ours == users
        || chooses_collector(ours) && chooses_collector(users)
        || name.is_some() && name == name_of(users)
}
