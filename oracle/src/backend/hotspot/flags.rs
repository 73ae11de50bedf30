//! The `-XX` flags that one JVM has, by its own `-XX:+PrintFlagsFinal`.

use std::collections::BTreeMap;

use super::graal;

#[derive(Clone, Debug, Default)]
pub(super) struct FlagTable(BTreeMap<String, Declaration>);

#[derive(Clone, Debug)]
struct Declaration {
    is_switch: bool,
    /// Its value when no flag is given.
    default: String,
    /// The words in its first braces, such as `C2` and `diagnostic`.
    kinds: Vec<String>,
}

/// The name in `-XX:+Name`, `-XX:-Name` or `-XX:Name=value`, or that of an option of Graal.
pub(crate) fn name_of(flag: &str) -> Option<&str> {
    match flag.strip_prefix("-XX:") {
        Some(rest) => rest.trim_start_matches(['+', '-']).split('=').next(),
        None => graal::name_of(flag),
    }
}

pub(super) fn chooses_collector(flag: &str) -> bool {
    flag.starts_with("-XX:+Use") && flag.ends_with("GC")
}

impl FlagTable {
    pub(super) fn parse(printed: &str) -> Self {
        let declaration = |line: &str| {
            let mut words = line.split_whitespace();
            let (ty, name, sign) = (words.next()?, words.next()?, words.next()?);
            let (kinds, _) = line.split_once('{')?.1.split_once('}')?;
            let default = words.next().filter(|it| !it.starts_with('{'));
            sign.ends_with('=').then(|| {
                let declaration = Declaration {
                    is_switch: ty == "bool",
                    default: default.unwrap_or_default().into(),
                    kinds: kinds.split_whitespace().map(String::from).collect(),
                };
                (name.into(), declaration)
            })
        };
        Self(printed.lines().filter_map(declaration).collect())
    }

    /// Adds the options in the output of `-XX:+JVMCIPrintProperties`, and gives what their flags start with.
    pub(super) fn add_graal(&mut self, printed: &str) -> Option<String> {
        let mut start = None;
        for line in printed.lines() {
            if let [property, "=" | ":=", default, ..] = Vec::from_iter(line.split_whitespace())[..]
                && let Some(name) = graal::name_of(&format!("-D{property}"))
            {
                let kinds = vec!["Graal".into()];
                self.0.insert(
                    name.into(),
                    Declaration {
                        is_switch: false,
                        default: default.into(),
                        kinds,
                    },
                );
                start = property.rsplit_once('.').map(|it| format!("-D{}.", it.0));
            }
        }
        start
    }

    /// The names of the flags that are true or false.
    pub(super) fn switches(&self) -> impl Iterator<Item = &str> {
        let switches = self
            .0
            .iter()
            .filter(|(_, it)| ["true", "false"].contains(&&*it.default));
        switches.map(|it| &**it.0)
    }

    /// Whether the JVM knows a flag in this form. It is taken to know all that have no [name](name_of).
    pub(super) fn has(&self, flag: &str) -> bool {
        name_of(flag).is_none_or(|name| {
            self.0
                .get(name)
                .is_some_and(|it| it.is_switch != flag.contains('='))
        })
    }

    /// The value of the flag of this name unless it is given.
    pub(super) fn default_of(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|it| &*it.default)
    }

    /// Whether the switch of this name is on unless a flag says otherwise.
    pub(super) fn is_on(&self, name: &str) -> bool {
        self.default_of(name) == Some("true")
    }

    /// The opposite of a switch that says only what the default does.
    pub(super) fn against_default(&self, switch: &str) -> Option<String> {
        let name = name_of(switch).filter(|_| self.has(switch))?;
        let [own, other] = if self.is_on(name) {
            ['+', '-']
        } else {
            ['-', '+']
        };
        (switch == format!("-XX:{own}{name}")).then(|| format!("-XX:{other}{name}"))
    }

    /// Whether a flag is of a kind such as `diagnostic`, `develop` or `ARCH`.
    pub(super) fn is_of_kind(&self, flag: &str, kind: &str) -> bool {
        let declaration = name_of(flag).and_then(|name| self.0.get(name));
        declaration.is_some_and(|it| it.kinds.iter().any(|own| own == kind))
    }

    /// What turns each of C2's stress switches on.
    pub(super) fn c2_stresses(&self) -> impl Iterator<Item = String> {
        let names = self.0.keys().filter(|name| name.starts_with("Stress"));
        names
            .map(|name| format!("-XX:+{name}"))
            .filter(|flag| self.has(flag) && self.is_of_kind(flag, "C2"))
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
        assert!(table.is_of_kind("-XX:-StressGCM", "diagnostic"));
        assert!(!table.is_of_kind("-XX:UseAVX=1", "diagnostic"));
        assert_eq!(table.default_of("LogFile"), Some(""));
    }
}
