//! A program with other sizes. A reduction leaves each array and loop just long enough for one JVM, and another may need
//! more before it compiles, unrolls or vectorizes.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use jitfuzz_classfile::Opcode::*;
use jitfuzz_classfile::{ClassFile, Constant, Draft, Operand, Step};

use super::shims;
use crate::model::Testcase;

/// A constant in this range may be a size wherever it is used.
const SIZES: std::ops::RangeInclusive<i32> = 6..=4096;
/// So many of them are tried by themselves.
const MOST_CONSTANTS: usize = 6;

/// One way to make a program larger, by a factor. It displays as words that follow "with".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Resizing {
    /// The limits of the loops in `main`.
    WarmUp(i32),
    /// The length of each new array, and each constant that an `int` is compared with.
    All(i32),
    /// Each use of one constant.
    Constant { value: i32, factor: i32 },
}

impl fmt::Display for Resizing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WarmUp(factor) => write!(out, "the loops of main {factor} times as long"),
            Self::All(factor) => write!(out, "each array and loop {factor} times as long"),
            Self::Constant { value, factor } => write!(out, "{} for each {value}", value * factor),
        }
    }
}

fn int_of(class: &ClassFile, step: &Step) -> Option<i32> {
    match (step.opcode, &step.operand) {
        (Iconst1 | Iconst2 | Iconst3 | Iconst4 | Iconst5, _) => {
            Some(step.opcode as i32 - Iconst0 as i32)
        }
        (Bipush | Sipush, &Operand::Int(value)) => Some(value),
        (Ldc | LdcW, &Operand::Pool(index)) => match *class.pool.get(index) {
            Constant::Integer(value) => Some(value),
            _ => None,
        },
        _ => None,
    }
}

impl Resizing {
    /// Those worth trying on a program, beside a longer warm-up.
    pub(crate) fn all_of(testcase: &Testcase) -> Vec<Self> {
        let mut constants = BTreeSet::new();
        for class in &testcase.classes {
            let drafts = class
                .methods
                .iter()
                .flat_map(|it| &it.code)
                .flat_map(Draft::of);
            constants.extend(
                drafts
                    .flat_map(|it| it.steps)
                    .filter_map(|it| int_of(class, &it)),
            );
        }
        let sizes = constants.into_iter().rev().filter(|it| SIZES.contains(it));
        let single = sizes
            .take(MOST_CONSTANTS)
            .map(|value| Self::Constant { value, factor: 16 });
        [2, 8, 32]
            .map(Self::All)
            .into_iter()
            .chain(single)
            .collect()
    }

    /// The larger program, unless it has nothing to change. One that uses `Unsafe` could then reach past its arrays.
    pub(crate) fn apply(self, testcase: &Testcase) -> Option<Testcase> {
        let mut changed = Some(testcase).filter(|it| !it.uses_unsafe())?.clone();
        let mut is_changed = false;
        for class in &mut changed.classes {
            let mut next = Nop;
            is_changed |= shims::replace(Arc::make_mut(class), |class, method, step| {
                let user = std::mem::replace(&mut next, step.opcode);
                let is_limit = matches!(user, IfIcmplt | IfIcmpge | IfIcmpgt | IfIcmple);
                let own = int_of(class, step).filter(|&it| it > 0)?;
                let factor = match self {
                    Self::WarmUp(factor) if is_limit && method == "main" => factor,
                    Self::All(factor) if is_limit || matches!(user, Newarray | Anewarray) => factor,
                    Self::Constant { value, factor } if own == value => factor,
                    _ => return None,
                };
                Some(vec![Step::new(
                    LdcW,
                    Operand::Pool(class.pool.add_int(own.checked_mul(factor)?)),
                )])
            });
        }
        is_changed.then_some(changed)
    }
}
