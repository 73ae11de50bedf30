//! The `-XX` flags that one JVM has, by its own `-XX:+PrintFlagsFinal`.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default)]
pub(super) struct FlagTable(BTreeMap<String, Declaration>);

#[derive(Clone, Copy, Debug)]
struct Declaration {
    is_switch: bool,
    is_diagnostic: bool,
    is_on: bool,
}

/// The name in `-XX:+Name`, `-XX:-Name` or `-XX:Name=value`.
pub(crate) fn name_of(flag: &str) -> Option<&str> {
    flag.strip_prefix("-XX:")?
        .trim_start_matches(['+', '-'])
        .split('=')
        .next()
}

pub(super) fn chooses_collector(flag: &str) -> bool {
    flag.starts_with("-XX:+Use") && flag.ends_with("GC")
}

impl FlagTable {
    pub(super) fn parse(printed: &str) -> Self {
        let declaration = |line: &str| {
            let mut words = line.split_whitespace();
            let (ty, name, sign) = (words.next()?, words.next()?, words.next()?);
            let is_diagnostic = line.split_once('{')?.1.contains("diagnostic");
            sign.ends_with('=').then(|| {
                (
                    name.into(),
                    Declaration {
                        is_switch: ty == "bool",
                        is_on: words.next() == Some("true"),
                        is_diagnostic,
                    },
                )
            })
        };
        Self(printed.lines().filter_map(declaration).collect())
    }

    /// Whether the JVM knows a flag in this form. It is taken to know all that are not `-XX` flags.
    pub(super) fn has(&self, flag: &str) -> bool {
        name_of(flag).is_none_or(|name| {
            self.0
                .get(name)
                .is_some_and(|it| it.is_switch != flag.contains('='))
        })
    }

    /// Whether the switch of this name is on unless a flag says otherwise.
    pub(super) fn is_on(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|it| it.is_on)
    }

    pub(super) fn is_diagnostic(&self, flag: &str) -> bool {
        name_of(flag)
            .and_then(|name| self.0.get(name))
            .is_some_and(|it| it.is_diagnostic)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flag_is_known_only_in_the_form_of_its_type() {
        let table = FlagTable::parse(
            "[Global flags]\n     bool StressGCM     = false    {C2 diagnostic} {default}\n\
             intx UseAVX    := 2     {ARCH product}\n ccstr LogFile   =       {diagnostic}\n",
        );
        assert!(
            ["-XX:+StressGCM", "-XX:UseAVX=1", "-XX:LogFile=x", "-Xbatch"]
                .iter()
                .all(|it| table.has(it))
        );
        assert!(
            !["-XX:StressGCM=1", "-XX:+UseAVX", "-XX:+StressCCP"]
                .iter()
                .any(|it| table.has(it))
        );
        assert!(table.is_diagnostic("-XX:-StressGCM") && !table.is_diagnostic("-XX:UseAVX=1"));
    }
}
