//! The syntax of knob values. What a syntax shows, it reads back. Text arrives trimmed and in lower case.

use super::nearest;
use crate::{Options, OsrTier};
use jitfuzz_classfile::Bci;
use jitfuzz_jit::{Allocator, CpuFeatures, Pass, PassSet, Plant};

/// A way to write a `T`. An error says what was expected.
pub(super) trait Syntax<T> {
    fn parse(text: &str) -> Result<T, String>;
    fn show(value: &T) -> String;
}

/// The type's usual spelling.
pub(super) struct Plain;
/// A number that is at least 1.
pub(super) struct Count;
/// A size, with an optional `k`, `m` or `g`.
pub(super) struct Bytes;
/// `every-safepoint`, or a switch.
pub(super) struct Stress;

const NONE: &str = "none";

macro_rules! optional {
    ($($syntax:ident $value:ty),*) => {$(
        impl Syntax<Option<$value>> for $syntax {
            fn parse(text: &str) -> Result<Option<$value>, String> {
                if text.is_empty() || text == NONE { Ok(None) } else { Self::parse(text).map(Some) }
            }

            fn show(value: &Option<$value>) -> String {
                value.as_ref().map_or(NONE.into(), Self::show)
            }
        }
    )*};
}

optional!(Plain u16, Plain u32, Plain u64, Plain Bci, Plain Plant, Count u32, Bytes u64);

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Syntax<$number> for Plain {
            fn parse(text: &str) -> Result<$number, String> {
                text.parse().map_err(|_| format!("expected a number from 0 to {}", <$number>::MAX))
            }

            fn show(value: &$number) -> String {
                value.to_string()
            }
        }
    )*};
}

numbers!(u8, u16, u32, u64);

/// The value that `text` names.
fn choose<T: Copy>(
    text: &str,
    choices: impl Iterator<Item = (&'static str, T)> + Clone,
) -> Result<T, String> {
    let names = || choices.clone().map(|choice| choice.0);
    choices
        .clone()
        .find(|choice| choice.0 == text)
        .map(|choice| choice.1)
        .ok_or_else(|| {
            format!(
                "the nearest is `{}`, of {}",
                nearest(text, names()),
                names().collect::<Vec<_>>().join(", ")
            )
        })
}

macro_rules! choices {
    ($($syntax:ident $value:ty { $($name:literal => $choice:expr),* })*) => {$(
        impl Syntax<$value> for $syntax {
            fn parse(text: &str) -> Result<$value, String> {
                choose(text, [$(($name, $choice)),*].into_iter())
            }

            fn show(value: &$value) -> String {
                [$(($name, $choice)),*].iter().find(|choice| choice.1 == *value).map_or("", |choice| choice.0).into()
            }
        }
    )*};
}

choices! {
    Plain bool { "1" => true, "0" => false, "true" => true, "false" => false, "on" => true, "off" => false }
    Stress bool {
        "every-safepoint" => true, "0" => false, "1" => true, "true" => true, "false" => false,
        "on" => true, "off" => false
    }
    Plain Allocator { "ion" => Allocator::Ion, "fast" => Allocator::Fast }
    Plain OsrTier {
        "tiered" => OsrTier::Tiered, "alternate" => OsrTier::Alternate,
        "baseline" => OsrTier::Baseline, "optimized" => OsrTier::Optimized
    }
}

impl Syntax<Bci> for Plain {
    fn parse(text: &str) -> Result<Bci, String> {
        Self::parse(text).map(Bci)
    }

    fn show(value: &Bci) -> String {
        value.to_string()
    }
}

impl Syntax<u32> for Count {
    fn parse(text: &str) -> Result<u32, String> {
        text.parse()
            .ok()
            .filter(|&count| count > 0)
            .ok_or_else(|| format!("expected a number from 1 to {}", u32::MAX))
    }

    fn show(value: &u32) -> String {
        value.to_string()
    }
}

impl Syntax<u64> for Bytes {
    fn parse(text: &str) -> Result<u64, String> {
        let scaled = [('k', 10), ('m', 20), ('g', 30)]
            .iter()
            .find_map(|&(unit, by)| Some((text.strip_suffix(unit)?, by)));
        let (digits, shift) = scaled.unwrap_or((text, 0));
        let bytes = digits
            .parse::<u64>()
            .ok()
            .and_then(|count| count.checked_mul(1 << shift));
        let expected = || {
            format!(
                "expected a size from 1 to {}g, such as 65536 or 64m",
                Options::LARGEST_HEAP >> 30
            )
        };
        bytes
            .filter(|bytes| (1..=Options::LARGEST_HEAP).contains(bytes))
            .ok_or_else(expected)
    }

    fn show(value: &u64) -> String {
        value.to_string()
    }
}

impl Syntax<Plant> for Plain {
    fn parse(text: &str) -> Result<Plant, String> {
        if Plant::ALL.is_empty() {
            return Err(
                "this build has no planted bugs; they need `--features planted-bugs`".into(),
            );
        }
        choose(text, Plant::ALL.iter().map(|&plant| (plant.name(), plant)))
    }

    fn show(value: &Plant) -> String {
        value.name().into()
    }
}

fn list(text: &str) -> impl Iterator<Item = &str> {
    text.split(',')
        .map(str::trim)
        .filter(|item| !item.is_empty() && *item != NONE)
}

fn show_list<'a>(items: impl Iterator<Item = &'a str>) -> String {
    let text = items.collect::<Vec<_>>().join(",");
    if text.is_empty() { NONE.into() } else { text }
}

impl Syntax<Vec<String>> for Plain {
    fn parse(text: &str) -> Result<Vec<String>, String> {
        Ok(list(text).map(String::from).collect())
    }

    fn show(value: &Vec<String>) -> String {
        show_list(value.iter().map(String::as_str))
    }
}

impl Syntax<PassSet> for Plain {
    fn parse(text: &str) -> Result<PassSet, String> {
        list(text)
            .map(|name| choose(name, Pass::ALL.iter().map(|&pass| (pass.name(), pass))))
            .collect()
    }

    fn show(value: &PassSet) -> String {
        show_list(value.iter().map(Pass::name))
    }
}

type Feature = fn(&mut CpuFeatures) -> &mut bool;

const FEATURES: [(&str, Feature); 4] = [
    ("popcnt", |features| &mut features.popcnt),
    ("lzcnt", |features| &mut features.lzcnt),
    ("bmi", |features| &mut features.bmi),
    ("avx2", |features| &mut features.avx2),
];

impl Syntax<CpuFeatures> for Plain {
    fn parse(text: &str) -> Result<CpuFeatures, String> {
        let mut features = CpuFeatures::default();
        if text == "all" {
            return Ok(features);
        }
        for (_, flag) in FEATURES {
            *flag(&mut features) = false;
        }
        for name in list(text) {
            *choose(name, FEATURES.into_iter())?(&mut features) = true;
        }
        Ok(features)
    }

    fn show(value: &CpuFeatures) -> String {
        let mut features = *value;
        show_list(
            FEATURES
                .into_iter()
                .filter(|feature| *feature.1(&mut features))
                .map(|feature| feature.0),
        )
    }
}

impl Syntax<Vec<u8>> for Plain {
    fn parse(text: &str) -> Result<Vec<u8>, String> {
        hex::decode(if text == NONE { "" } else { text })
            .map_err(|_| "expected pairs of hexadecimal digits".into())
    }

    fn show(value: &Vec<u8>) -> String {
        hex::encode(value)
    }
}
