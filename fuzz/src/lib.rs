//! What a fuzz target needs of its process: flags, the environment, signals and stderr. The judging is the oracle's.

mod input;
mod session;
mod signals;

pub use input::{Input, crossover, mutate};
pub use session::Session;
pub use signals::handle_faults_on_own_stack;
