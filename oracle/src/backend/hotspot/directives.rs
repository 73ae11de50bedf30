//! The compile commands that make HotSpot follow a generated program's directives, which end the names of its methods.

use super::warm_up::{COLD, scaled};
use crate::model::GENERATED;

pub(super) const ALL: [&str; 5] = [
    "__late",
    "__baseline",
    "__interpreted",
    "__inline",
    "__dontinline",
];

pub(super) fn commands(directive: &str) -> Vec<String> {
    let methods = format!("{GENERATED}*::*{directive}*");
    let command = |verb: &str| format!("-XX:CompileCommand={verb},{methods}");
    match directive {
        "__late" => vec![scaled(&methods, "6.0")],
        // No command keeps only C2 off a method. Its parser gives up at once with room for under 10,000 nodes, and C1's code
        // stays. A debug build asserts if the nodes that are made before that check do not fit.
        "__baseline" => vec![
            command("dontinline"),
            command("option") + ",intx,MaxNodeLimit,5000",
        ],
        "__interpreted" => vec![command("exclude"), scaled(&methods, COLD)],
        _ => vec![command(directive.trim_start_matches('_'))],
    }
}
