//! Code that makes a compiled method go back to the interpreter, or an interpreted one enter compiled code.

use jitfuzz_classfile::Opcode::*;
use jitfuzz_classfile::steps::load;
use jitfuzz_classfile::{Access, Kind};

use super::Site;
use crate::number::Number;
use crate::variant::patch::Patch;

/// Enough for on-stack replacement in every mode that has it.
const HOT_TRIPS: i32 = 2500;

/// Runs `rare` on only one pass through the site. The late passes come after the method has been compiled.
fn once(site: &mut Site<'_, '_>, passes: &[i32], rare: Patch) -> Option<()> {
    let mut code = site.counting()?;
    code.step(site.body.int(site.random.pick(passes)));
    let skip = code.jump_ahead(IfIcmpne);
    code.append(rare);
    code.land(skip);
    site.insert(code)
}

/// A compiler leaves the branch out. The trap must then rebuild the locals and the stack.
pub(super) fn cold_branch(site: &mut Site<'_, '_>) -> Option<()> {
    let [_, write] = site.body.new_field(Number::int(0), Access::default())?;
    let passes: &[i32] = match site.body.is_in_loop(site.at) {
        true => &[100, 1000, 3000, 10_000, 30_000],
        false => &[24, 50, 90],
    };
    once(site, passes, Patch::of([Iconst1.into(), write]))
}

/// The rest of the method is then entered from the middle, with its locals live.
pub(super) fn hot_loop(site: &mut Site<'_, '_>) -> Option<()> {
    site.starts_statement()?;
    let [read, write] = site.body.new_field(Number::int(0), Access::default())?;
    let trips = site.body.int(HOT_TRIPS);
    let sum = |counter| Patch::of([read, load(counter, Kind::Int), Iadd.into(), write]);
    let hot = site.counted_loop(trips, sum);
    once(site, &[1, 2, 5, 15], hot)
}
