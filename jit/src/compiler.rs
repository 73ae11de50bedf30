//! The way into both compilers.

use crate::abi::MethodId;
use crate::code::{CompiledCode, Form, Tier};
use crate::decision::Decision;
use crate::flow::OsrEntry;
use crate::linker::Linker;
use crate::options::{CompileOptions, Pass, PassCounts};
use crate::pass_context::PassContext;

/// What to compile.
#[derive(Clone, Copy, Debug)]
pub struct Task {
    /// The method.
    pub method: MethodId,
    /// The compiler.
    pub tier: Tier,
    /// The loop header at which the code is entered, if not at the start: see
    /// [`Body::osr_entry`](crate::Body::osr_entry).
    pub osr: Option<OsrEntry>,
}

/// Why a method was not compiled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Bailout {
    /// It is past a limit of the compiler, or has no bytecode that can be analyzed.
    #[error("{0}")]
    Declined(&'static str),
    /// The IR verifier, the allocation checker or the check of a reused compiler found a bug.
    #[error("verifier rejected the IR after {stage}: {problem}")]
    #[non_exhaustive]
    Rejected {
        /// The pass or phase that had just run.
        stage: &'static str,
        /// The lane and the broken invariant.
        problem: String,
    },
}

/// What compilations did. Each one adds to it, whether it succeeds or not.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// How often each pass fired.
    pub rewrites: PassCounts,
    /// The passes in the order in which they fired, each with the number of its stage. Translation
    /// is stage 0. Any other number stands for one run of one pass, and for the same in every
    /// compilation by this version. `locks` shares the stage of `escape`.
    pub stages: Vec<(u16, Pass)>,
    /// What the optimizer decided, in order, up to a limit. A decision may be there more than once.
    pub decisions: Vec<Decision>,
    /// What `print_ir` and `print_code` asked for.
    pub listing: String,
}

/// Both compilers, with the buffers that they reuse. Its output does not depend on what it compiled
/// before.
#[derive(Default)]
pub struct Compiler {
    pub(crate) assembler: crate::x64::Assembler,
    allocator: regalloc2::Ctx,
}

impl Compiler {
    /// Compiles a method whose class has been verified.
    pub fn compile(
        &mut self,
        task: Task,
        linker: &mut dyn Linker,
        options: &CompileOptions,
        report: &mut Report,
    ) -> Result<CompiledCode, Bailout> {
        let code = self.generate(task, linker, options, report)?;
        if options.check_reuse {
            let fresh = Self::default().generate(task, linker, options, &mut Report::default())?;
            if fresh.bytes() != code.bytes() {
                let [reused, fresh] =
                    [&code, &fresh].map(|code| crate::x64::disassemble(code.bytes()));
                let (reused, fresh) = reused
                    .lines()
                    .zip(fresh.lines())
                    .find(|(a, b)| a != b)
                    .unwrap_or_default();
                let problem = format!(
                    "a reused compiler gives `{}` and a fresh one `{}`",
                    reused.trim(),
                    fresh.trim()
                );
                return Err(Bailout::Rejected {
                    stage: "recompilation",
                    problem,
                });
            }
        }
        if options.print_code {
            let name = linker.method_name(task.method);
            report.listing += &format!(
                "== {name}: {:?} machine code\n{}",
                task.tier,
                crate::x64::disassemble(code.bytes())
            );
        }
        Ok(code)
    }

    fn generate(
        &mut self,
        task: Task,
        linker: &mut dyn Linker,
        options: &CompileOptions,
        report: &mut Report,
    ) -> Result<CompiledCode, Bailout> {
        match task.tier {
            Tier::Baseline => crate::baseline::compile(task, linker, options, &mut self.assembler),
            Tier::Optimized => self.optimize(PassContext::new(task, linker, options, report)),
        }
    }

    fn optimize(&mut self, mut cx: PassContext<'_>) -> Result<CompiledCode, Bailout> {
        let mut graph = crate::translate::translate(&mut cx)?;
        cx.conclude(&mut graph, "translation")?;
        crate::opt::optimize(&mut graph, &mut cx)?;
        cx.conclude_pipeline(&graph)?;
        let form = match cx.options.interpret_ir {
            true => Form::Interpreted(Box::new(graph)),
            false => Form::Native(crate::backend::compile(
                graph,
                &mut cx,
                &mut self.allocator,
                &mut self.assembler,
            )?),
        };
        let Task { method, tier, osr } = cx.task;
        Ok(CompiledCode {
            method,
            tier,
            osr,
            dependencies: cx.dependencies,
            form,
        })
    }
}
