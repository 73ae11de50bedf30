//! The bytecode verifier (JVMS 4.9 and 4.10). Where HotSpot and the JVMS differ, it follows HotSpot.
//!
//! In a class that passes, every instruction decodes and has legal operands, and every jump and handler lands on an
//! instruction. On every path from a method's entry the stack has one shape at each instruction and stays within
//! `max_stack`, values are used at their types, objects are constructed before use, and control stays in the code.
//! A constructor sets each strict field before it calls that of the superclass.
//!
//! Three things are not promised. Code that no path reaches may be ill-typed below version 51. A value of an interface
//! type may be any object. Monitors need not be balanced.
//!
//! # How it works
//!
//! A method is verified by running its code on types instead of values. A [`TypeFrame`] holds the
//! type of each local and stack slot. There are three stages:
//!
//! 1. [`operands`] decodes every instruction and checks the rules that need no frame.
//! 2. The method's descriptor gives the frame at its entry, and the exception table gives the type
//!    that each handler catches.
//! 3. One of two verifiers follows the control flow. [`checking`] takes the frames at jump targets
//!    from the class's stack map, and [`inference`] computes them. Both apply one instruction with
//!    [`step`], and compare types with [`types`].
//!
//! Comparing and storing slots is charged to one [`BUDGET`] for the class. A class that exhausts it
//! is refused as too complex, which bounds the time and the memory that any input can take.

mod checking;
mod covering;
mod frame;
mod inference;
mod members;
mod operands;
mod stack_map;
mod step;
mod types;
mod without_stack_maps;

use std::sync::Arc;

use crate::{Bci, ClassFile, Code, DecodeError, Method, PoolError};
use frame::TypeFrame;
use operands::Listing;
pub use stack_map::Stacks;
use types::{Classes, Type};

/// Where the verifier finds other classes, to learn their superclass, their flags and their protected members.
pub trait Hierarchy {
    /// The class of this internal name. It is asked at most once per name, and never for the class being verified.
    fn class(&mut self, name: &str) -> Option<Arc<ClassFile>>;
}

impl<F: FnMut(&str) -> Option<Arc<ClassFile>>> Hierarchy for F {
    fn class(&mut self, name: &str) -> Option<Arc<ClassFile>> {
        self(name)
    }
}

/// Why a class must not run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum VerifyError {
    /// A method breaks a rule.
    #[error("{method} at {bci}: {reason}")]
    Rejected {
        /// The method's class, name and descriptor.
        method: String,
        /// The instruction at which it shows.
        bci: Bci,
        /// The rule.
        reason: String,
    },
    /// The verdict depends on a class that the hierarchy lacks.
    #[error("verification needs the missing class {0}")]
    MissingClass(String),
    /// The class has so many locals, frames and handlers that the verifier gave up.
    #[error("the class is too complex to verify")]
    TooComplex,
}

/// Verifies every method of a class that [`ClassFile::parse`] accepts.
///
/// Versions above 50 are type checked against their stack maps, and the types of those below are inferred. Version 50
/// passes if either way does.
pub fn verify(class: &ClassFile, hierarchy: &mut impl Hierarchy) -> Result<(), VerifyError> {
    let mut classes = Classes::new(class, hierarchy);
    match class.version.major {
        ..50 => verify_by(Dialect::Inference, &mut classes),
        50 => match verify_by(Dialect::Checking, &mut classes) {
            Err(VerifyError::Rejected { .. }) => verify_by(Dialect::Inference, &mut classes),
            verdict => verdict,
        },
        _ => verify_by(Dialect::Checking, &mut classes),
    }
}

/// Which of the two verifiers is at work. Their rules for single instructions differ in a few corners.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    Checking,
    Inference,
}

/// How many type slots may be compared for one class. It bounds the time that hostile input takes
/// to about a second.
const BUDGET: usize = 1 << 28;
/// Storing a slot costs as much of the budget as this many comparisons. That bounds the memory to
/// about 100 MiB.
const STORAGE_COST: usize = 16;

fn verify_by(dialect: Dialect, classes: &mut Classes<'_>) -> Result<(), VerifyError> {
    let class = classes.current;
    let mut budget = BUDGET;
    classes.dialect = dialect;
    for method in &class.methods {
        let Some(code) = &method.code else { continue };
        let mut verifier = Verifier {
            class,
            method,
            code,
            classes,
            result: None,
            at: Bci(0),
            covering: Default::default(),
            budget: &mut budget,
        };
        verifier.run().map_err(|error| verifier.place(error))?;
    }
    Ok(())
}

/// An error whose method and bci [`Verifier::place`] has yet to fill in. The box keeps the results
/// of the hot paths small.
struct UnplacedError(Box<VerifyError>);

type Checked<T = ()> = Result<T, UnplacedError>;

impl UnplacedError {
    #[cold]
    fn rejected(reason: impl ToString) -> UnplacedError {
        VerifyError::Rejected {
            method: String::new(),
            bci: Bci(0),
            reason: reason.to_string(),
        }
        .into()
    }
}

impl From<VerifyError> for UnplacedError {
    fn from(error: VerifyError) -> UnplacedError {
        UnplacedError(Box::new(error))
    }
}

impl From<PoolError> for UnplacedError {
    fn from(error: PoolError) -> UnplacedError {
        UnplacedError::rejected(error)
    }
}

impl From<DecodeError> for UnplacedError {
    fn from(error: DecodeError) -> UnplacedError {
        UnplacedError::rejected(error)
    }
}

/// Rejects the method with a formatted reason unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($reason:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::verify::UnplacedError::rejected(format_args!($($reason)+)));
        }
    }};
}
use ensure;

/// The verification of one method.
struct Verifier<'a, 'v> {
    class: &'a ClassFile,
    method: &'a Method,
    code: &'a Code,
    classes: &'v mut Classes<'a>,
    /// What the method returns.
    result: Option<Type>,
    /// The instruction that an error is reported at.
    at: Bci,
    covering: covering::Covering,
    budget: &'v mut usize,
}

impl Verifier<'_, '_> {
    fn run(&mut self) -> Checked {
        let listing = self.list()?;
        self.at = Bci(0);
        let entry = self.entry_frame()?;
        let caught = self.caught_types(&listing)?;
        match self.classes.dialect {
            Dialect::Checking => self.check_types(&listing, entry, &caught),
            Dialect::Inference => self.infer_types(&listing, entry, &caught).map(drop),
        }
    }

    /// Adds the method and the current instruction to an error.
    fn place(&self, error: UnplacedError) -> VerifyError {
        match *error.0 {
            VerifyError::Rejected { reason, .. } => {
                let method = format!(
                    "{}.{}{}",
                    self.class.name, self.method.name, self.method.descriptor
                );
                VerifyError::Rejected {
                    method,
                    bci: self.at,
                    reason,
                }
            }
            other => other,
        }
    }

    fn charge(&mut self, slots: usize) -> Checked {
        *self.budget = self
            .budget
            .checked_sub(slots)
            .ok_or(VerifyError::TooComplex)?;
        Ok(())
    }

    /// The position of a field among the class's strict fields.
    fn strict_field(&self, name: &str, descriptor: &str) -> Option<usize> {
        let mut fields = self.class.strict_fields();
        fields.position(|it| it.name == name && it.descriptor == descriptor)
    }

    fn entry_frame(&mut self) -> Checked<TypeFrame> {
        let mut frame = TypeFrame::default();
        if !self.method.is_static() {
            frame.unconstructed = self.method.name == "<init>" && self.class.super_name.is_some();
            if frame.unconstructed {
                frame.unset = (0..self.class.strict_fields().count()).collect();
            }
            frame.locals.push(if frame.unconstructed {
                Type::UninitializedThis
            } else {
                Type::THIS
            });
        }
        self.result = self
            .classes
            .method_types(&self.method.descriptor, |param| {
                param.push_to(&mut frame.locals)
            })?;
        ensure!(
            frame.locals.len() <= self.code.max_locals.into(),
            "the parameters do not fit the locals"
        );
        Ok(frame)
    }

    /// Checks the exception table, and gives what each handler finds on its stack.
    fn caught_types(&mut self, listing: &Listing) -> Checked<Vec<Type>> {
        let mut caught = Vec::with_capacity(self.code.handlers.len());
        for handler in &self.code.handlers {
            self.at = handler.target;
            let ends_well =
                handler.end.index() == self.code.bytes.len() || listing.at(handler.end).is_some();
            let aligned = ends_well
                && listing.at(handler.start).is_some()
                && listing.at(handler.target).is_some();
            ensure!(
                aligned && handler.start < handler.end,
                "a handler's range or target is not on an instruction"
            );
            ensure!(
                self.code.max_stack > 0,
                "the stack has no room for an exception"
            );
            let throwable = self.classes.named("java/lang/Throwable")?;
            let class = handler
                .catch_type
                .map_or(Ok(throwable), |class| self.classes.constant(class))?;
            self.classes.expect(class, throwable)?;
            caught.push(class);
        }
        Ok(caught)
    }
}
