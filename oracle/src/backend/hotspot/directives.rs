//! The compile commands that make HotSpot follow a generated program's directives, which end the names of its methods.

use jitfuzz_classgen::Directive;

use super::warm_up::{COLD, scaled};
use crate::model::GENERATED;

pub(super) fn commands(directive: Directive) -> Vec<String> {
    let methods = format!("{GENERATED}*::*{}*", directive.suffix());
    let command = |verb: &str| format!("-XX:CompileCommand={verb},{methods}");
    match directive {
        Directive::Late => vec![scaled(
            &methods,
            &format!("{}.0", Directive::PROFILE_FACTOR),
        )],
        // No command keeps only C2 off a method. Its parser gives up at once with room for under 10,000 nodes, and C1's code
        // stays. A debug build asserts if the nodes that are made before that check do not fit.
        Directive::Baseline => vec![
            command("dontinline"),
            command("option") + ",intx,MaxNodeLimit,5000",
        ],
        Directive::Interpreted => vec![command("exclude"), scaled(&methods, COLD)],
        Directive::Inline => vec![command("inline")],
        Directive::DontInline => vec![command("dontinline")],
    }
}
