//! jtreg's `@requires`: what a JVM says to the tag of a user's test, and the tags of a test that we write.
//!
//! The names are those of jtreg and of OpenJDK's `VMProps`. One that only jtreg's own run could answer is unknown, and
//! a test is skipped only if it fails whatever the unknown ones are.

mod expression;

use std::collections::BTreeMap;

use super::cpu::simple_arch;
use super::flags::{FlagTable, chooses_collector, name_of};
use super::jvm::Jvm;
use super::modes::BaseMode;
use super::variation::Variations;
use crate::backend::Portability;
use crate::model::Error;

/// What a name without a value stands for.
const NULL: &str = "null";

#[derive(Debug)]
pub(super) struct Properties {
    values: BTreeMap<String, String>,
    flags: FlagTable,
}

/// `G1` for `-XX:+UseG1GC`.
fn collector(flag: &str) -> Option<&str> {
    let name = flag.strip_prefix("-XX:+Use")?.strip_suffix("GC");
    name.filter(|_| chooses_collector(flag))
}

impl Properties {
    pub(super) fn of(jvm: &Jvm, variations: &Variations) -> Result<Self, Error> {
        let property = |name: &str| jvm.property(name).map(String::from);
        let logged = jvm.cpu_log()?;
        let cpu = logged
            .iter()
            .find_map(|line| line.split_once("CPU:")?.1.split_once(", "));
        let arch = property("os.arch");
        let mut values: BTreeMap<_, _> = [
            ("os.name", property("os.name")),
            (
                "os.family",
                property("os.name")
                    .filter(|it| it == "Linux")
                    .map(|it| it.to_lowercase()),
            ),
            (
                "os.simpleArch",
                arch.as_deref().map(|it| simple_arch(it).into()),
            ),
            (
                "vm.simpleArch",
                arch.as_deref().map(|it| simple_arch(it).into()),
            ),
            // Only x86 is known to list all its features after the first comma.
            (
                "vm.cpu.features",
                cpu.filter(|_| arch.as_deref().map(simple_arch) == Some("x64"))
                    .map(|it| format!("[{}]", it.1)),
            ),
            ("os.arch", arch.clone()),
            ("vm.bits", property("sun.arch.data.model")),
            ("sun.arch.data.model", property("sun.arch.data.model")),
            (
                "vm.debug",
                property("jdk.debug").map(|it| it.contains("debug").to_string()),
            ),
            ("jdk.version.major", Some(jvm.release().to_string())),
            // Any other JVM is refused, and each mode chooses between C2 and Graal.
            ("vm.flavor", Some("server".into())),
            ("vm.compiler1.enabled", Some("true".into())),
            ("vm.compiler2.enabled", Some("true".into())),
            ("vm.emulatedClient", Some("false".into())),
            (
                "vm.graal.enabled",
                jvm.graal.is_none().then(|| "false".into()),
            ),
        ]
        .into_iter()
        .filter_map(|(name, value)| Some((name.to_owned(), value?)))
        .collect();
        for name in ["Serial", "Parallel", "G1", "Z", "Shenandoah"] {
            let has_it = variations.has_collector(&format!("-XX:+Use{name}GC"));
            values.insert(format!("vm.gc.{name}"), has_it.to_string());
        }
        let flags = jvm.flags.clone();
        Ok(Self { values, flags })
    }

    /// `users` are the flags that jtreg would have been given.
    pub(super) fn may_meet(&self, requirement: &str, users: &[String]) -> bool {
        let given = |name: &str| {
            let flag = users.iter().rfind(|flag| name_of(flag) == Some(name))?;
            Some(match flag.split_once('=') {
                Some((_, value)) => value.to_owned(),
                None => flag.starts_with("-XX:+").to_string(),
            })
        };
        let chosen = users.iter().find_map(|flag| collector(flag));
        let look_up = |name: &str| {
            if let Some(flag) = name.strip_prefix("vm.opt.final.") {
                given(flag).or_else(|| self.flags.default_of(flag).map(String::from))
            } else if let Some(flag) = name.strip_prefix("vm.opt.") {
                given(flag).or(Some(NULL.into()))
            } else if name == "vm.gc" {
                Some(chosen.unwrap_or(NULL).into())
            } else if name
                .strip_prefix("vm.gc.")
                .zip(chosen)
                .is_some_and(|(it, chosen)| it != chosen)
            {
                Some("false".into())
            } else {
                self.values.get(name).cloned()
            }
        };
        expression::evaluate(requirement, &look_up) != Some(false)
    }
}

/// What a test needs that fails in a mode under these flags. A debug build starts without the flag that unlocks, so
/// no trial on one shows that a release build needs it.
pub(super) fn portability(jvm: &Jvm, base: Option<BaseMode>, flags: &[String]) -> Portability {
    let has = |kind| flags.iter().any(|flag| jvm.flags.is_of_kind(flag, kind));
    let is_tiered = matches!(
        base,
        Some(BaseMode::TieredOsr | BaseMode::GraalOsr | BaseMode::Default)
    );
    let mut requirements = Vec::new();
    let mut require = |holds: bool, what: &str| requirements.extend(holds.then(|| what.to_owned()));
    require(has("develop") || has("notproduct"), "vm.debug");
    require(
        has("C1") || is_tiered || base == Some(BaseMode::C1),
        "vm.compiler1.enabled",
    );
    require(
        has("C2") || base.is_some_and(BaseMode::uses_c2),
        "vm.compiler2.enabled",
    );
    require(base.is_some_and(BaseMode::uses_graal), "vm.jvmci");
    require(has("lp64_product"), "vm.bits == 64");
    for (flag, arch) in [
        ("UseAVX", "x64"),
        ("UseSVE", "aarch64"),
        ("UseRVV", "riscv64"),
    ] {
        let is_this_cpu = jvm.flags.default_of(flag).is_some();
        require(
            has("ARCH") && is_this_cpu,
            &format!("os.simpleArch == \"{arch}\""),
        );
    }
    for (name, level, feature) in [
        ("UseAVX", "1", "avx"),
        ("UseAVX", "2", "avx2"),
        ("UseAVX", "3", "avx512f"),
        ("UseSVE", "1", "sve"),
        ("UseSVE", "2", "sve2"),
    ] {
        let asks = flags.contains(&format!("-XX:{name}={level}"));
        // A JVM lowers a level that its CPU lacks, so the failure may not need it.
        let has_it = jvm.flags.default_of(name) >= Some(level);
        require(
            asks && has_it,
            &format!("vm.cpu.features ~= \".*{feature}.*\""),
        );
    }
    for name in flags.iter().filter_map(|flag| collector(flag)) {
        require(true, &format!("vm.gc.{name}"));
    }
    Portability {
        unlocks: jvm.unlocks(flags),
        requirements,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::Jdk;

    const TABLE: &str = "bool StressGCM = false {C2 diagnostic}\nbool VerifyOops = false {develop}\n\
                         int UseAVX = 2 {ARCH product}\nbool UseZGC = false {product}\n";

    #[test]
    fn a_test_from_a_debug_build_unlocks_its_flags_and_says_what_it_needs() {
        let jvm = Jvm {
            jdk: Jdk::locate(Some(&std::env::current_exe().unwrap()), None, None).unwrap(),
            version: "25".into(),
            flags: FlagTable::parse(TABLE),
            library: Default::default(),
            properties: BTreeMap::new(),
            graal: None,
            start_time: Default::default(),
        };
        let of = |base, flags: &str| {
            let it = portability(
                &jvm,
                Some(base),
                &Vec::from_iter(flags.split(' ').map(String::from)),
            );
            [it.unlocks, it.requirements].concat().join("; ")
        };
        assert_eq!(of(BaseMode::C1, "-Xcomp"), "vm.compiler1.enabled");
        assert_eq!(
            of(
                BaseMode::C2,
                "-XX:+StressGCM -XX:+VerifyOops -XX:UseAVX=2 -XX:+UseZGC"
            ),
            "-XX:+UnlockDiagnosticVMOptions; vm.debug; vm.compiler2.enabled; os.simpleArch == \"x64\"; \
             vm.cpu.features ~= \".*avx2.*\"; vm.gc.Z"
        );
    }

    #[test]
    fn options_and_collectors_follow_the_users_flags() {
        let properties = Properties {
            values: [("vm.gc.Z".into(), "true".into())].into(),
            flags: FlagTable::parse(TABLE),
        };
        let users = ["-XX:+UseG1GC", "-XX:UseAVX=0"].map(String::from);
        for requirement in [
            "vm.gc.Z",
            "vm.gc == null",
            "vm.opt.UseAVX == null",
            "vm.opt.final.UseAVX > 1",
        ] {
            assert!(properties.may_meet(requirement, &[]), "{requirement}");
            assert!(!properties.may_meet(requirement, &users), "{requirement}");
        }
    }
}
