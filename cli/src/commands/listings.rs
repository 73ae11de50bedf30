//! `jitfuzz modes`, `knobs`, `plants` and `completions`: what this build has. A table has a line an entry, name first.

use std::collections::BTreeMap;

use clap::{Args, Command};
use clap_complete::Shell;
use jitfuzz_oracle::Error;
use jitfuzz_oracle::private::{ModeDefinition, VmName};
use jitfuzz_vm::{Knob, Plant};
use serde_json::{Value, json};

use crate::console::{Status, say, warn};
use crate::judging::variables;

#[derive(Args)]
pub struct Format {
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
}

fn print_json(key: &str, entries: impl Iterator<Item = Value>) -> Status {
    let listing = json!({"schema_version": 1, key: Vec::from_iter(entries)});
    say(format_args!("{listing:#}"));
    Status::Clean
}

#[derive(Args)]
pub struct Modes {
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    name: VmName,
}

impl Modes {
    pub fn execute(self) -> Result<Status, Error> {
        let vm = self.name.plan(&variables())?;
        if vm.vm_name().is_none() {
            return Ok(embedded_modes(&self.format));
        }
        let modes = vm.modes().into_iter();
        if self.format.json {
            return Ok(print_json(
                "modes",
                modes.map(|(name, flags)| json!({"name": name, "flags": flags})),
            ));
        }
        for (name, flags) in modes {
            say(format!("{name:18} {}", flags.join(" ")).trim_end());
        }
        Ok(Status::Clean)
    }
}

fn embedded_modes(format: &Format) -> Status {
    if format.json {
        let entries = ModeDefinition::ALL.iter().map(|mode| {
            json!({
                "name": mode.name(),
                "description": mode.description(),
                "knobs": BTreeMap::from_iter(mode.knobs().iter().copied()),
                "available": mode.is_available(),
            })
        });
        return print_json("modes", entries);
    }
    for mode in ModeDefinition::ALL {
        let knobs: Vec<_> = mode
            .knobs()
            .iter()
            .map(|(knob, value)| format!("{knob}={value}"))
            .collect();
        let missing = if mode.is_available() {
            ""
        } else {
            " (missing on this machine)"
        };
        say(format_args!(
            "{:18} {} [{}]{missing}",
            mode.name(),
            mode.description(),
            knobs.join(" ")
        ));
    }
    Status::Clean
}

pub fn knobs() -> Status {
    for knob in Knob::ALL {
        let inherited = if knob.is_inherited() {
            " (inherited)"
        } else {
            ""
        };
        say(format_args!(
            "JITFUZZ_{:24} {}{inherited}",
            knob.name(),
            knob.description()
        ));
    }
    Status::Clean
}

pub fn plants(format: &Format) -> Status {
    if Plant::ALL.is_empty() {
        warn("this build has no planted bugs; they need `--features planted-bugs`");
    }
    if format.json {
        let entries = Plant::ALL.iter().map(|plant| {
            json!({
                "name": plant.name(),
                "kind": plant.kind(),
                "description": plant.description(),
                "conditions": plant.conditions(),
                "blame": plant.culprits(),
            })
        });
        return print_json("plants", entries);
    }
    for plant in Plant::ALL {
        let facts = format!(
            "(conditions: {}) (blame: {})",
            plant.conditions(),
            plant.culprits().join(" ")
        );
        say(format_args!(
            "{:32} [{}] {} {facts}",
            plant.name(),
            plant.kind(),
            plant.description()
        ));
    }
    Status::Clean
}

pub fn completions(shell: Shell, mut command: Command) -> Status {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "jitfuzz", &mut script);
    say(String::from_utf8_lossy(&script).trim_end());
    Status::Clean
}
