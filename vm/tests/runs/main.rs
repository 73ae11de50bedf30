//! Whole programs on the VM, through its public interface.

#[path = "../../../classfile/tests/format/jdk.rs"]
mod jdk;

mod audit;
mod class_path;
mod generated;
mod knobs;
mod launching;
mod limits;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod passes;
mod programs;
mod semantics;
mod soundness;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod stale;
mod tiering;
