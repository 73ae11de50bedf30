//! How a method gets to compiled code. Its name says so, and a VM's flags match on the name. So the directives are a
//! part of the program, in class files and in Java source alike.

use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Directives {
    pub(crate) inlining: Inlining,
    pub(crate) tier: Tier,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Inlining {
    #[default]
    Default,
    Always,
    Never,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Tier {
    #[default]
    Default,
    /// It is compiled only after [`Tier::PROFILE_FACTOR`] times the usual calls, and so has a full profile.
    Late,
    /// It is left to the first compiler.
    Baseline,
    Interpreter,
}

impl Tier {
    pub(crate) const PROFILE_FACTOR: i32 = 6;
}

impl Directives {
    pub(crate) const NEVER_INLINED: Self = Self {
        inlining: Inlining::Never,
        tier: Tier::Default,
    };
    pub(crate) const INTERPRETED: Self = Self {
        inlining: Inlining::Default,
        tier: Tier::Interpreter,
    };
}

/// The end of the method's name.
impl fmt::Display for Directives {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(["", "__late", "__baseline", "__interpreted"][self.tier as usize])?;
        out.write_str(["", "__inline", "__dontinline"][self.inlining as usize])
    }
}
