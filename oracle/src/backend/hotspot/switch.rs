//! One switch of the JVM or of Graal, for a search that aims at what it changes.

use super::flags::name_of;
use super::jvm::Jvm;
use super::modes::BaseMode;
use super::{code, graal};
use crate::backend::Switch;
use crate::model::{Error, Mode};

/// How the names of the flags start that have a JVM choose at random, or by the clock.
const RANDOM: [&str; 3] = ["Stress", "DeoptimizeALot", "ScavengeALot"];

/// The switch of a name in any letter case, which may be spelled as a flag too. It is on unless one of the `users` flags
/// has it off.
pub(super) fn named(jvm: &Jvm, spelled: &str, users: &[String]) -> Result<Switch, Error> {
    let refusal = |why: String| Error::Usage(format!("--aim-flag {spelled}: {why}"));
    let asked = name_of(spelled).unwrap_or(spelled).trim().to_lowercase();
    let distance = |name: &&str| {
        let spellings = [*name, name.trim_start_matches(graal::PREFIX)];
        // Of two switches with one name, Graal's is meant where it is the compiler.
        (
            spellings
                .map(|it| strsim::levenshtein(&it.to_lowercase(), &asked))
                .into_iter()
                .min(),
            !name.starts_with(graal::PREFIX),
        )
    };
    let name = jvm
        .flags
        .switches()
        .min_by_key(distance)
        .unwrap_or_default();
    if distance(&name).0 != Some(0) {
        return Err(refusal(format!(
            "this JVM has no such switch; the nearest is {name}"
        )));
    } else if !code::is_readable_on(jvm.cpu()) {
        return Err(refusal(
            "compiled code is read only on Linux, for x64 and AArch64".into(),
        ));
    }
    let [mut set, mut flipped] =
        [("+", true), ("-", false)].map(|(sign, value)| match name.strip_prefix(graal::PREFIX) {
            Some(option) => jvm.graal_flags([format!("{option}={value}")]).concat(),
            None => format!("-XX:{sign}{name}"),
        });
    if users.iter().rfind(|it| name_of(it) == Some(name)) == Some(&flipped) {
        std::mem::swap(&mut set, &mut flipped);
    }
    let is_of = |kind| jvm.flags.is_of_kind(&set, kind);
    let bears_on = |mode: &BaseMode| match mode {
        BaseMode::Interpreter | BaseMode::Default => false,
        _ if is_of("C1") => matches!(mode.with_c2(), BaseMode::C1 | BaseMode::TieredOsr),
        _ if is_of("C2") => mode.uses_c2(),
        _ => !is_of("Graal") || mode.uses_graal(),
    };
    let modes = jvm
        .modes()
        .filter(bears_on)
        .map(|it| it.name().into())
        .collect();
    Ok(Switch {
        name: name.into(),
        modes,
        set,
        flipped,
    })
}

/// A mode without its random choices, which any other flag would shift.
pub(super) fn steady(mode: &Mode, switch: &Switch) -> Mode {
    let is_random =
        |flag: &str| name_of(flag).is_some_and(|name| RANDOM.iter().any(|it| name.starts_with(it)));
    let mut steady = mode.clone();
    steady
        .flags
        .retain(|flag| *flag == switch.set || !is_random(flag));
    steady
}
