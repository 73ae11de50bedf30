//! What the optimizer decided, in a few words each: the rules that it applied, the shapes that it
//! accepted, and why it refused others. A fuzzer takes each distinct decision for a feature.
//!
//! Every word comes from a small vocabulary, and numbers are put in classes, so that a few thousand
//! decisions are possible in all. A pass that has much to say makes several short decisions, since
//! one long one would multiply their numbers. Recording reads the graph and never changes it.

pub(crate) mod words;

use crate::Pass;
use crate::ir::{Counted, Graph, Loop, Op, Type, ValueId};
use crate::pass_context::PassContext;
use std::fmt;

/// One decision of the optimizer. It displays as `strength: rule div long power-of-two`.
///
/// The words may change from one release to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Decision {
    /// The name of the pass, or `translation`.
    pub pass: &'static str,
    /// What it is about, such as `rule` or `refused`.
    pub topic: &'static str,
    /// The particulars. Those that are not needed are empty.
    pub details: [&'static str; 4],
}

impl Decision {
    pub(crate) fn new(pass: &'static str, topic: &'static str, words: &[&'static str]) -> Self {
        let mut details = [""; 4];
        details[..words.len()].copy_from_slice(words);
        Self {
            pass,
            topic,
            details,
        }
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.pass, self.topic)?;
        for word in self.details.iter().filter(|word| !word.is_empty()) {
            write!(f, " {word}")?;
        }
        Ok(())
    }
}

impl PassContext<'_> {
    /// Records a decision with up to four details.
    pub fn note(&mut self, pass: Pass, topic: &'static str, details: &[&'static str]) {
        self.record(Decision::new(pass.name(), topic, details));
    }

    pub fn refuse(&mut self, pass: Pass, reason: &'static str) {
        self.note(pass, "refused", &[reason]);
    }

    /// Records the rule that is about to replace a node, and what the node worked on.
    pub fn note_rewrite(&mut self, pass: Pass, g: &Graph, node: ValueId) {
        let op = g[node].op;
        let Some(last) = g[node].args.len().checked_sub(1) else {
            return;
        };
        let (first, last) = (g.arg(node, 0), g.arg(node, last));
        let operation = words::operation(op);
        let ty = words::ty(g[last].ty);
        let variant = match op {
            Op::Compare(condition) => words::condition(condition),
            Op::Unary(_) if g[node].ty != g[last].ty => words::ty(g[node].ty),
            // Rules that merge two operations care about the constants of both.
            Op::Binary(outer) => match g[first].op {
                Op::Binary(inner) if inner == outer || (inner.is_shift() && outer.is_shift()) => {
                    words::binary(inner)
                }
                _ => "",
            },
            _ => "",
        };
        let constant = match op {
            Op::Binary(op) if op.is_shift() => words::shift_count(g, last, g[node].ty),
            _ => words::constant(g, last),
        };
        let ty = if matches!(op, Op::Binary(_)) {
            words::ty(g[node].ty)
        } else {
            ty
        };
        self.note(pass, "rule", &[operation, variant, ty, constant]);
        let is_computed = g[first].op.is_speculatable(Type::Float);
        if is_computed {
            self.note(
                pass,
                "operand",
                &[operation, words::operation(g[first].op), ty],
            );
        }
    }

    /// Records how a loop that a pass has accepted counts.
    pub fn note_counted(&mut self, pass: Pass, g: &Graph, cycle: &Loop, counted: &Counted) {
        let stride = words::stride(counted.step);
        let [first, limit] =
            [counted.first, counted.limit].map(|it| words::loop_end(g, g.resolve(it)));
        self.note(
            pass,
            "counts",
            &[stride, words::condition(counted.condition), limit],
        );
        self.note(pass, "range", &[first, limit]);
        self.note_loop(pass, g, cycle);
    }

    /// Records the size of a loop that a pass has accepted, and the values that it carries from
    /// trip to trip.
    pub fn note_loop(&mut self, pass: Pass, g: &Graph, cycle: &Loop) {
        let blocks = words::count(cycle.blocks.len());
        let params = &g[cycle.header].params;
        let writes = params.iter().any(|&param| g[param].ty == Type::Memory);
        let writes = words::flag(writes, "writes");
        self.note(
            pass,
            "blocks",
            &[blocks, writes, words::count(params.len())],
        );
        for &param in params {
            self.note(pass, "carries", &[words::ty(g[param].ty), blocks, writes]);
        }
    }
}
