//! A module for each task.

pub mod check_example;
pub mod check_hotspot;
pub mod check_plants;
pub mod check_targets;
pub mod guidance;
pub mod keep_inputs;
pub mod plants;
pub mod recall;
pub mod speed;
pub mod triage;
