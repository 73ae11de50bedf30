//! Turns any bytes into verifiable Java classes that stress JIT compilers. It knows nothing of the VM that runs them.
//!
//! Bytes or a seed decode into a [`Program`], which lowers to class files through a typed assembler. The program
//! always ends, and prints the same on every correct JVM from Java 17 on.
//!
//! ```
//! use jitfuzz_classgen::{Program, SeedOptions, check_class_shape};
//!
//! let program = Program::from_seed(7, &SeedOptions::default());
//! let classes = program.build()?;
//! assert_eq!(classes[0].name, "JitFuzz_7");
//! check_class_shape(&classes[0])?;
//! assert!(classes[0].to_bytes()?.starts_with(&[0xca, 0xfe, 0xba, 0xbe]));
//!
//! // Any bytes will do.
//! assert!(Program::from_bytes(b"").build().is_ok());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

// Public only for this workspace. Any release may change it.
#[doc(hidden)]
pub mod asm;
mod census;
mod classic;
mod config;
pub mod corpus;
mod driver;
mod filter;
mod full;
mod input;
mod library;
mod number;
mod options;
mod program;
mod search;
mod sequences;
mod shape_check;
mod subset;
mod sweep;
// Public only for the oracle. Any release may change it.
#[doc(hidden)]
pub mod variant;

pub use asm::BuildError;
pub use census::Census;
use config::CONFIG;
pub use filter::{Filter, KindSet, OpcodeSet};
#[doc(hidden)]
pub use full::Directive;
pub use input::{MAX_INPUT_LEN, MAX_TREE_INPUT_LEN};
pub use library::Library;
pub use options::{ClassVersion, Focus, SeedOptions, Shape, UnknownName};
pub use program::{Program, seed_bytes};
pub use search::{Cost, Search, SearchStatistics, SourceKind, SourceStatistics, smaller_input};
pub use shape_check::{ShapeError, ShapeFault, check_class_shape};
pub use subset::Subset;
#[doc(hidden)]
pub use sweep::OpcodeTest;
