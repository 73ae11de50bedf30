//! One compilation: its options, its evidence, and what happens when it fails.

use super::linker::Answers;
use crate::metadata::{Handle, Method, Verification};
use crate::runtime::{Flow, Runtime};
use crate::{Compilation, CompileOptions, Ending, OsrTier, Pass};
use jitfuzz_jit::{Bailout, Body, CodeId, OsrEntry, Report, Task, Tier};
use std::sync::Arc;

impl Runtime {
    /// A method's analyzed bytecode, if it has any that can be compiled.
    pub(super) fn body(&mut self, method: Handle<Method>) -> Option<Arc<Body>> {
        self.analyzed(method).ok()
    }

    fn analyzed(&mut self, method: Handle<Method>) -> Result<Arc<Body>, Bailout> {
        let plant = self.options.compile.plant;
        let analyze = || {
            if method.code().is_none()
                || self
                    .metadata
                    .verify(method.class, Verification::Strict)
                    .is_err()
            {
                return Err(Bailout::Declined("it has no verified bytecode"));
            }
            Body::analyze_with(method.file.clone(), method.index, plant).map(Arc::new)
        };
        #[cfg(feature = "planted-bugs")]
        if jitfuzz_jit::planted!(plant, LremCannotThrow) {
            return method.planted_body.get_or_init(analyze).clone();
        }
        method.body.get_or_init(analyze).clone()
    }

    /// Compiles and installs. Where the optimizer fails, the baseline compiler stands in, and the evidence says so.
    pub(super) fn compile(
        &mut self,
        method: Handle<Method>,
        tier: Tier,
        osr: Option<OsrEntry>,
    ) -> Flow<Option<CodeId>> {
        let tiers: &[Tier] = if tier == Tier::Optimized {
            &[Tier::Optimized, Tier::Baseline]
        } else {
            &[Tier::Baseline]
        };
        for &tier in tiers {
            if self.activity(method).refused_by.contains(&tier) {
                continue;
            }
            let task = Task {
                method: method.id,
                tier,
                osr,
            };
            if let Some(code) = self.with_red_zone(|runtime| runtime.attempt(method, task))? {
                return Ok(Some(code));
            }
            // A failure at one loop header says nothing about the method's other entries.
            if osr.is_none() {
                self.activity(method).refused_by.push(tier);
            }
        }
        Ok(None)
    }

    /// Compiles with one compiler, and records the result. `None` means that the compiler bailed out.
    fn attempt(&mut self, method: Handle<Method>, task: Task) -> Flow<Option<CodeId>> {
        let options = self.compile_options(method, task);
        let mut report = Report::default();
        let mut compiler = self.tiers.compiler.take().unwrap_or_default();
        let compiled = self.analyzed(method).and_then(|_| {
            compiler.compile(
                task,
                &mut Answers {
                    runtime: self,
                    compiling: method,
                },
                &options,
                &mut report,
            )
        });
        self.tiers.compiler = Some(compiler);
        let installed = compiled.and_then(|code| {
            self.metadata
                .machine
                .install(Arc::new(code))
                .map_err(|_| Bailout::Declined("the code cache is full"))
        });
        if let Ok(code) = installed {
            self.register_dependencies(method, code);
        }

        let result = installed
            .clone()
            .map(|code| self.metadata.machine.code(code).bytes().len());
        let rewrites = report.rewrites;
        let compilation = Compilation {
            method: method.reference(),
            tier: task.tier,
            osr: task.osr.map(OsrEntry::bci),
            rewrites,
            stages: report.stages,
            decisions: report.decisions,
            result,
        };
        self.run.console.log(&report.listing);
        if self.options.log_compiles {
            self.run.console.log(&format!("{compilation}\n"));
        }
        let is_fatal = installed.as_ref().is_err_and(|bailout| {
            self.options.bailout_fatal
                || (self.options.verify_fatal && matches!(bailout, Bailout::Rejected { .. }))
        });
        let verdict = if is_fatal {
            Err(self.halt(Ending::CheckFailed(compilation.to_string())))
        } else {
            Ok(())
        };
        let evidence = &mut self.run.evidence;
        if let Some(limit) = options.rewrite_limit
            && Pass::ALL
                .iter()
                .map(|&pass| rewrites.get(pass))
                .sum::<u32>()
                >= limit
            && let Some(&(_, pass)) = compilation.stages.last()
        {
            evidence.pass_at_limit = Some(pass);
        }
        evidence.rewrites += rewrites;
        evidence.compilations.push(compilation);
        if self
            .options
            .stop_after_compiles
            .is_some_and(|most| evidence.compilations.len() >= most as usize)
        {
            return Err(self.halt(Ending::OutOfFuel));
        }
        verdict.map(|()| installed.ok())
    }

    fn compile_options(&mut self, method: Handle<Method>, task: Task) -> CompileOptions {
        let is_hot = self.activity(method).is_hot;
        let options = &self.options;
        let everywhere =
            options.deopt_stress || (options.deopt_eager && options.deopt_eager_bci.is_none());
        let mut compile = options.compile.clone();
        if let Some(budget) = options.rewrite_budget {
            let left = Pass::ALL.iter().fold(budget, |left, &it| {
                left.saturating_sub(self.run.evidence.rewrites.get(it))
            });
            compile.rewrite_limit =
                Some(compile.rewrite_limit.map_or(left, |limit| limit.min(left)));
        }
        let exits = &mut compile.forced_exits;
        exits.loop_headers = everywhere || (task.osr.is_some() && options.osr_exit_after.is_some());
        exits.guards = everywhere;
        exits.safepoints = options.deopt_stress;
        exits.at = options.deopt_eager_bci;
        // A hot method only gets baseline code when the optimizer has failed on it, so that code must not tier up.
        let is_tiered = !self.stays_baseline(method)
            && !options.force_c2
            && (task.osr.is_none() || options.osr_tier == OsrTier::Tiered);
        compile.tier_up = task.tier == Tier::Baseline && is_tiered && !is_hot;
        compile
    }
}
