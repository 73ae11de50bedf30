//! `cargo xtask`: the measurements and end-to-end checks of jitfuzz.
//!
//! It drives the built fuzz targets and the `jitfuzz` command, and reads the JSON that they write. Results go to stdout,
//! as Markdown if they are figures. Logs and artifacts stay under `target/`.

mod binaries;
mod catalog;
mod commands;
mod folders;
mod markdown;
mod parallel;
mod process;
mod reports;
mod statistics;
mod target;
mod trial;

use std::process::ExitCode;

use clap::Parser;

use commands::{
    check_example, check_hotspot, check_plants, check_targets, guidance, keep_inputs, plants,
    recall, speed, triage,
};

/// Measures and checks jitfuzz. It exits with 1 if a check fails or a measurement goes wrong.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Plants(plants::Plants),
    Guidance(guidance::Guidance),
    Recall(recall::Recall),
    Speed(speed::Speed),
    Triage(triage::Triage),
    CheckExample(check_example::CheckExample),
    CheckHotspot(check_hotspot::CheckHotspot),
    CheckPlants(check_plants::CheckPlants),
    CheckTargets(check_targets::CheckTargets),
    KeepInputs(keep_inputs::KeepInputs),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Plants(task) => task.execute(),
        Task::Guidance(task) => task.execute(),
        Task::Recall(task) => task.execute(),
        Task::Speed(task) => task.execute(),
        Task::Triage(task) => task.execute(),
        Task::CheckExample(task) => task.execute(),
        Task::CheckHotspot(task) => task.execute(),
        Task::CheckPlants(task) => task.execute(),
        Task::CheckTargets(task) => task.execute(),
        Task::KeepInputs(task) => task.execute(),
    };
    if let Err(error) = outcome {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
