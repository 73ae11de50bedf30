//! The state that translation, the passes and the back end share during one run of the optimizing
//! compiler: which rewrites are still allowed, and the record of those that were made.

use crate::abi::{MethodId, Position};
use crate::ir::Graph;
use crate::ir::verify::Verifier;
use crate::{Bailout, CompileOptions, Decision, Linker, Pass, Report, Task};
use std::fmt::Write;

/// A report holds at most this many decisions, which only a huge method reaches.
const MAX_DECISIONS: usize = 4096;

pub(crate) struct PassContext<'a> {
    pub task: Task,
    pub linker: &'a mut dyn Linker,
    pub options: &'a CompileOptions,
    /// The class hierarchy's answers that the code relies on.
    pub dependencies: Vec<(Position, MethodId)>,
    /// How many rewrites it has made.
    pub rewrites: u32,
    /// How far along the pipeline it is. Translation is stage 0.
    pub stage: u16,
    report: &'a mut Report,
    control: std::slice::Iter<'a, u8>,
    verifier: Verifier,
}

impl<'a> PassContext<'a> {
    pub fn new(
        task: Task,
        linker: &'a mut dyn Linker,
        options: &'a CompileOptions,
        report: &'a mut Report,
    ) -> Self {
        let control = options.control.iter();
        let verifier = Verifier::default();
        Self {
            task,
            linker,
            options,
            dependencies: Vec::new(),
            rewrites: 0,
            stage: 0,
            report,
            control,
            verifier,
        }
    }

    /// Whether a pass may make one more rewrite.
    pub fn allows(&self, pass: Pass) -> bool {
        !self.options.disabled_passes.contains(pass)
            && self
                .options
                .rewrite_limit
                .is_none_or(|limit| self.rewrites < limit)
            && self
                .options
                .stage_limit
                .is_none_or(|limit| self.stage <= limit)
    }

    /// Counts a rewrite if it is allowed. A pass changes nothing without this.
    pub fn fire(&mut self, pass: Pass) -> bool {
        let allowed = self.allows(pass);
        if allowed {
            self.rewrites += 1;
            self.report.rewrites.count(pass);
            if self.report.stages.last() != Some(&(self.stage, pass)) {
                self.report.stages.push((self.stage, pass));
            }
        }
        allowed
    }

    pub fn record(&mut self, decision: Decision) {
        if self.report.decisions.len() < MAX_DECISIONS {
            self.report.decisions.push(decision);
        }
    }

    /// The next byte of [`CompileOptions::control`], with which a fuzzer overrules a heuristic.
    /// `None` once they have run out.
    pub fn perturb(&mut self) -> Option<u8> {
        self.control.next().copied()
    }

    /// A heuristic's answer, unless the control plane overrules it.
    pub fn decide(&mut self, heuristic: bool) -> bool {
        self.perturb().map_or(heuristic, |byte| byte & 1 != 0)
    }

    /// Tidies, prints and verifies a graph that a stage has changed.
    pub fn conclude(&mut self, g: &mut Graph, stage: &'static str) -> Result<(), Bailout> {
        g.tidy();
        if self.options.print_ir {
            let name = self.linker.method_name(self.task.method);
            write!(self.report.listing, "== {name}: IR after {stage}\n{g}")
                .expect("writing to a string succeeds");
        }
        if self.options.verify_last_only {
            return Ok(());
        }
        self.verify(g, stage)
    }

    /// Verifies the graph that the last stage has left, unless each stage has been verified
    /// already.
    pub fn conclude_pipeline(&mut self, g: &Graph) -> Result<(), Bailout> {
        if self.options.verify_last_only {
            self.verify(g, "the last pass")?;
        }
        Ok(())
    }

    fn verify(&mut self, g: &Graph, stage: &'static str) -> Result<(), Bailout> {
        self.verifier
            .check(g, self.options.verify, self.linker)
            .map_err(|problem| Bailout::Rejected { stage, problem })
    }
}
