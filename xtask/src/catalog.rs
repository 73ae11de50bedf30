//! The planted bugs of a build, and the flags that choose among them.

use std::path::Path;

use anyhow::{Result, ensure};
use clap::Args;
use serde::Deserialize;

use crate::binaries::stdout_of;
use crate::folders::checkout;
use crate::process::command;
use crate::reports;

#[derive(Clone, Deserialize)]
pub struct Plant {
    pub name: String,
    pub kind: String,
    /// The culprits that a finding may rightly name.
    pub blame: Vec<String>,
}

#[derive(Deserialize)]
struct Catalog {
    plants: Vec<Plant>,
}

/// The plants that a task takes if the user names none.
#[derive(Clone, Copy)]
pub enum Fallback {
    All,
    Kind(&'static str),
    Named(&'static [&'static str]),
}

#[derive(Args)]
pub struct Selection {
    /// Plants by name, as `jitfuzz plants` lists them
    #[arg(value_name = "PLANT")]
    names: Vec<String>,
    /// Take the plants of this kind; may be repeated
    #[arg(long, value_name = "KIND")]
    kind: Vec<String>,
    /// Take all plants, or all that are chosen, but those of this kind; may be repeated
    #[arg(long, value_name = "KIND")]
    except_kind: Vec<String>,
    /// Take only this many, evenly spread over all plants or all that are chosen
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
}

impl Selection {
    pub fn plants(&self, jitfuzz: &Path, fallback: Fallback) -> Result<Vec<Plant>> {
        let json = stdout_of(command(jitfuzz, checkout()).args(["plants", "--json"]))?;
        let catalog: Catalog = reports::parse(json.as_bytes())?;
        self.choose(catalog.plants, fallback)
    }

    pub fn names(&self, jitfuzz: &Path, fallback: Fallback) -> Result<Vec<String>> {
        let plants = self.plants(jitfuzz, fallback)?;
        Ok(plants.into_iter().map(|plant| plant.name).collect())
    }

    fn choose(&self, mut plants: Vec<Plant>, fallback: Fallback) -> Result<Vec<Plant>> {
        for name in &self.names {
            let is_known = plants.iter().any(|plant| plant.name == *name);
            ensure!(is_known, "`jitfuzz plants` lists no plant `{name}`");
        }
        for kind in self.kind.iter().chain(&self.except_kind) {
            let is_known = plants.iter().any(|plant| plant.kind == *kind);
            ensure!(is_known, "`jitfuzz plants` lists no kind `{kind}`");
        }

        if !self.names.is_empty() || !self.kind.is_empty() {
            plants.retain(|it| self.names.contains(&it.name) || self.kind.contains(&it.kind));
        } else if self.except_kind.is_empty() && self.sample.is_none() {
            plants.retain(|plant| match fallback {
                Fallback::All => true,
                Fallback::Kind(kind) => plant.kind == kind,
                Fallback::Named(names) => names.contains(&plant.name.as_str()),
            });
        }
        plants.retain(|plant| !self.except_kind.contains(&plant.kind));
        if let Some(count) = self.sample.filter(|&count| count < plants.len()) {
            plants = (0..count)
                .map(|index| plants[index * plants.len() / count].clone())
                .collect();
        }
        ensure!(!plants.is_empty(), "no plant is chosen");
        Ok(plants)
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        selection: Selection,
    }

    fn chosen(flags: &str) -> Result<String> {
        let plants = [("a", "old"), ("b", "old"), ("c", "deep"), ("d", "new")];
        let plants = plants.map(|(name, kind)| Plant {
            name: name.into(),
            kind: kind.into(),
            blame: Vec::new(),
        });
        let flags = Flags::parse_from(format!("xtask {flags}").split_whitespace());
        let chosen = flags
            .selection
            .choose(plants.into(), Fallback::Kind("deep"))?;
        Ok(chosen.into_iter().map(|plant| plant.name).collect())
    }

    #[test]
    fn any_choice_replaces_the_fallback() {
        assert_eq!(chosen("").unwrap(), "c");
        assert_eq!(chosen("d --kind old").unwrap(), "abd");
        assert_eq!(chosen("--except-kind old").unwrap(), "cd");
        assert_eq!(chosen("--sample 2").unwrap(), "ac");
    }

    #[test]
    fn a_typo_or_an_empty_choice_is_an_error() {
        for flags in ["e", "--except-kind odl", "a --except-kind old"] {
            assert!(chosen(flags).is_err(), "{flags}");
        }
    }
}
