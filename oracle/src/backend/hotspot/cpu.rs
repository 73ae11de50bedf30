//! The CPU that a JVM was built for, which under an emulator is not this machine's.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Cpu {
    X64,
    AArch64,
    RiscV,
    #[default]
    Other,
}

impl Cpu {
    /// From a JVM's `os.arch`.
    pub(super) fn of(arch: &str) -> Self {
        match simple_arch(arch) {
            "x64" => Self::X64,
            "aarch64" => Self::AArch64,
            "riscv64" => Self::RiscV,
            _ => Self::Other,
        }
    }
}

/// jtreg's `os.simpleArch`, which is a CPU's name in findings too.
pub(super) fn simple_arch(arch: &str) -> &str {
    match arch {
        "amd64" | "x86_64" => "x64",
        "i386" | "i686" => "x86",
        other => other,
    }
}
