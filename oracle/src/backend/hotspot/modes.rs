//! HotSpot's modes: the flags that make each, and what its log must show.
//!
//! Every mode compiles synchronously. With background compilation a short test ends before its code is installed.

use crate::backend::unknown_mode;
use crate::model::Error;

/// One of HotSpot's modes, before any flags on top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BaseMode {
    Interpreter,
    C1,
    C2,
    C2Profile,
    TieredOsr,
    C2Stress,
    Graal,
    GraalOsr,
    GraalStress,
    /// The JVM as its users run it: all of it is compiled, at the usual thresholds.
    Default,
}

/// The compilation levels that the log names.
pub(super) const C1_LEVEL: u8 = 1;
pub(super) const C2_LEVEL: u8 = 4;

impl BaseMode {
    /// The reference first.
    pub(crate) const ALL: [Self; 10] = [
        Self::Interpreter,
        Self::C1,
        Self::C2,
        Self::C2Profile,
        Self::TieredOsr,
        Self::C2Stress,
        Self::Graal,
        Self::GraalOsr,
        Self::GraalStress,
        Self::Default,
    ];

    pub(crate) fn name(self) -> &'static str {
        [
            "xint",
            "c1",
            "c2",
            "c2-profile",
            "tiered-osr",
            "c2-stress",
            "graal",
            "graal-osr",
            "graal-stress",
            "default",
        ][self as usize]
    }

    pub(crate) fn named(name: &str) -> Result<Self, Error> {
        let found = Self::ALL.into_iter().find(|base| base.name() == name);
        found.ok_or_else(|| unknown_mode(name, "hotspot", &Self::ALL.map(Self::name)))
    }

    pub(crate) fn uses_c2(self) -> bool {
        !matches!(self, Self::Interpreter | Self::C1) && !self.uses_graal()
    }

    pub(crate) fn uses_graal(self) -> bool {
        self != self.with_c2()
    }

    /// The mode that has the same thresholds, and C2 in the place of Graal.
    pub(super) fn with_c2(self) -> Self {
        match self {
            Self::Graal => Self::C2Profile,
            Self::GraalOsr => Self::TieredOsr,
            Self::GraalStress => Self::C2Stress,
            other => other,
        }
    }

    pub(super) fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Interpreter => &["-Xint"],
            // Nothing is loaded or initialized when a method is compiled.
            Self::C1 => &[
                "-Xcomp",
                "-XX:TieredStopAtLevel=1",
                "-XX:-DontCompileHugeMethods",
            ],
            // The first compilations trap at classes that are not resolved yet, and the next call compiles again.
            Self::C2 => &[
                "-Xcomp",
                "-XX:-TieredCompilation",
                "-XX:-DontCompileHugeMethods",
            ],
            Self::C2Profile | Self::C2Stress | Self::Graal | Self::GraalStress => &[
                "-Xbatch",
                "-XX:-TieredCompilation",
                "-XX:CompileThreshold=100",
                "-XX:-DontCompileHugeMethods",
            ],
            Self::Default => &["-Xbatch"],
            Self::TieredOsr | Self::GraalOsr => &[
                "-Xbatch",
                "-XX:Tier0InvokeNotifyFreqLog=2",
                "-XX:Tier0BackedgeNotifyFreqLog=4",
                "-XX:Tier3InvokeNotifyFreqLog=3",
                "-XX:Tier3BackedgeNotifyFreqLog=7",
                "-XX:Tier3InvocationThreshold=8",
                "-XX:Tier3BackEdgeThreshold=50",
                "-XX:Tier4InvocationThreshold=100",
                "-XX:Tier4BackEdgeThreshold=2000",
                "-XX:-DontCompileHugeMethods",
            ],
        }
    }
}
