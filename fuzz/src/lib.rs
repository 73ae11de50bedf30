//! What our fuzz targets share: the macro that any VM's target uses, and the allocator.

pub use jitfuzz_harness::{counters_for_another_process, fuzz_target};

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
