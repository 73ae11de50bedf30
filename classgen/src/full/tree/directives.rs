//! How a method gets to compiled code. Its name says so, and a VM's flags match on the name. So the directives are a
//! part of the program, in class files and in Java source alike.

use std::fmt;

/// What the name of a generated method may ask of a VM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Directive {
    /// Compile it only after [`Directive::PROFILE_FACTOR`] times the usual calls, so that it has a full profile.
    Late,
    /// Leave it to the first compiler.
    Baseline,
    /// Never compile it.
    Interpreted,
    /// Always inline it.
    Inline,
    /// Never inline it.
    DontInline,
}

impl Directive {
    /// Each of them.
    pub const ALL: [Self; 5] = [
        Self::Late,
        Self::Baseline,
        Self::Interpreted,
        Self::Inline,
        Self::DontInline,
    ];
    /// How much longer a late method is profiled.
    pub const PROFILE_FACTOR: i32 = 6;

    /// How a name says it.
    pub fn suffix(self) -> &'static str {
        [
            "__late",
            "__baseline",
            "__interpreted",
            "__inline",
            "__dontinline",
        ][self as usize]
    }
}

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
    Late,
    Baseline,
    Interpreter,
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
        use Directive::*;
        let tier = [None, Some(Late), Some(Baseline), Some(Interpreted)][self.tier as usize];
        let inlining = [None, Some(Inline), Some(DontInline)][self.inlining as usize];
        tier.into_iter()
            .chain(inlining)
            .try_for_each(|it| out.write_str(it.suffix()))
    }
}
