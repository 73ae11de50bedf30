//! Register allocation: tells regalloc2 which registers it may use, and runs it.
//!
//! | class | on offer | scratch for its moves |
//! |---|---|---|
//! | integers and references | [`GENERAL`] | `rdx` |
//! | floats | `xmm0` to `xmm13` | `xmm15` |
//! | vectors | `xmm7` to `xmm13` | `xmm14` |
//!
//! regalloc2 assumes that its classes share no register. So in a graph that has vectors, floats get
//! only `xmm0` to `xmm6`, and in any other graph vectors get none.
//!
//! `rax` and the scratch registers never hold an allocated value, so the code of any instruction
//! may use them. That is why no operand needs a fixed register, even for a division.
//!
//! A Java call keeps no register, and an array copy loses three; `lower` reports both as clobbers.
//! A call into the runtime clobbers nothing, because its stub saves the registers. The stub saves
//! only 64 bits of each `xmm` register, which is enough because a vector loop has no calls.
//!
//! For fuzzing, the options can withhold registers to force spills, choose between regalloc2's two
//! algorithms, and run its checker on the result. A failure of the allocator or the checker is a
//! compiler bug, and is reported as [`Bailout::Rejected`].

use super::lower::Function;
use crate::x64::{GENERAL, XMM};
use crate::{Allocator, Bailout, CompileOptions};
use regalloc2::checker::Checker;
use regalloc2::{Algorithm, Ctx, MachineEnv, Output, PReg, PRegSet, RegClass, RegallocOptions};

/// The fewest registers of a class that are ever on offer: a select reads four and writes one.
const FEWEST: usize = 5;

const fn with(mut set: PRegSet, class: RegClass, mut registers: &[u8]) -> PRegSet {
    while let [first, rest @ ..] = registers {
        set.add(PReg::new(*first as usize, class));
        registers = rest;
    }
    set
}

pub(super) const ALL_GENERAL: PRegSet = with(PRegSet::empty(), RegClass::Int, &GENERAL);
/// No vector is live across a call.
pub(super) const LOST_OVER_CALLS: PRegSet = with(ALL_GENERAL, RegClass::Float, &XMM);
/// `rcx`, `rsi` and `rdi`.
pub(super) const LOST_OVER_COPIES: PRegSet = with(PRegSet::empty(), RegClass::Int, &[1, 6, 7]);

fn environment(withheld: u8, has_vectors: bool) -> MachineEnv {
    // regalloc2's classes must not overlap, so floats and vectors get half of the `xmm` registers
    // each.
    let float_count = if has_vectors {
        XMM.len() / 2
    } else {
        XMM.len()
    };
    let (floats, vectors) = XMM.split_at(float_count);
    let class = |class: RegClass, registers: &[u8]| {
        let kept = registers
            .len()
            .saturating_sub(withheld.into())
            .max(FEWEST)
            .min(registers.len());
        with(PRegSet::empty(), class, &registers[..kept])
    };
    MachineEnv {
        preferred_regs_by_class: [
            class(RegClass::Int, &GENERAL),
            class(RegClass::Float, floats),
            class(RegClass::Vector, vectors),
        ],
        non_preferred_regs_by_class: [PRegSet::empty(); 3],
        // `rdx`, `xmm15` and `xmm14`. `rax` would not do, since it carries a safepoint's result
        // over the moves that follow.
        scratch_by_class: [
            (2, RegClass::Int),
            (15, RegClass::Float),
            (14, RegClass::Vector),
        ]
        .map(|(register, class)| Some(PReg::new(register, class))),
        fixed_stack_slots: Vec::new(),
    }
}

pub(super) fn allocate<'a>(
    function: &Function<'_>,
    options: &CompileOptions,
    has_vectors: bool,
    buffers: &'a mut Ctx,
) -> Result<&'a Output, Bailout> {
    let rejected = |problem: String| Bailout::Rejected {
        stage: "register allocation",
        problem,
    };
    let environment = environment(options.withheld_registers, has_vectors);
    let algorithm = match options.allocator {
        Allocator::Ion => Algorithm::Ion,
        Allocator::Fast => Algorithm::Fastalloc,
    };
    let settings = RegallocOptions {
        verbose_log: false,
        validate_ssa: options.check_allocation,
        algorithm,
    };
    let output = regalloc2::run_with_ctx(function, &environment, &settings, buffers)
        .map_err(|it| rejected(it.to_string()))?;
    if options.check_allocation {
        let mut checker = Checker::new(function, &environment);
        checker.prepare(output);
        checker
            .run()
            .map_err(|errors| rejected(format!("{errors:?}")))?;
    }
    Ok(output)
}
