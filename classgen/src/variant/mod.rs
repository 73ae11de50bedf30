//! Variants of a user's own program, made by editing its class files.
//!
//! 1. [`Original::prepare`] makes a test fit to be judged: it repeats, touches nothing outside its JVM, goes on after
//!    a failed check, and shows its values to one hash.
//! 2. [`Original::draw`] chooses an [`Edit`], and [`Original::edited`] applies a list of them. Any part of such a list
//!    is a list too, which is how a finding undoes the edits that it does not need.
//! 3. [`Variant::gauged`] gives the same program with a counter in it. One run of that in an interpreter gives a
//!    [`Reading`], which says whether the plain program ends and may be compared. So the code that the compilers see
//!    has no counter.
//!
//! Every change to a method goes through [`Classes::commit`], which computes its frames and refuses what does not verify.

mod body;
mod classes;
mod edit;
mod flow;
mod gauge;
mod mutators;
mod narrowing;
mod original;
mod patch;
mod prepare;
mod recipe;
mod runtime;

pub use classes::FindClass;
pub use edit::{Edit, mutate_class};
pub use gauge::{Reading, Work};
pub use original::{Original, Variant};
pub use prepare::SHORTENINGS;
pub use recipe::Recipe;
pub use runtime::{GAUGE, MAIN_CLASS};
