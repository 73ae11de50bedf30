//! How much of Java's class library a VM has, and how much a program needs.

use std::fmt;

/// The library that programs may call. A VM says what it has, and its programs get only that.
///
/// The default is [`Library::small`] at Java 8, which every JVM has.
///
/// ```
/// use jitfuzz_classgen::{Focus, Library, Program, SeedOptions, Shape};
///
/// let library = Library::of_jdk(21, ["java.base", "jdk.incubator.vector"]);
/// let options = SeedOptions::of(Shape::Full).with_focus(Focus::Loops).with_library(library);
/// let programs = Vec::from_iter((1..50).map(|seed| Program::from_seed(seed, &options)));
/// assert!(programs.iter().all(|it| library.lacks(it).is_none()));
/// assert!(programs.iter().any(|it| Library::default().lacks(it).is_some()));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Library {
    release: u16,
    modules: Modules,
}

/// A set of the parts of the library that a VM may lack. The empty set is the small library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Modules(u8);

impl Modules {
    pub(crate) const NONE: Self = Self(0);
    /// All of `java.base`.
    pub(crate) const BASE: Self = Self(1);
    pub(crate) const UNSAFE: Self = Self(2);
    pub(crate) const VECTORS: Self = Self(4);

    /// No module, but a preview feature that a JVM may lack.
    const VALUES: Self = Self(8);

    const NAMES: [(Self, &str); 3] = [
        (Self::BASE, "java.base"),
        (Self::UNSAFE, "jdk.unsupported"),
        (Self::VECTORS, "jdk.incubator.vector"),
    ];

    fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn contains(self, other: Self) -> bool {
        self.with(other) == self
    }
}

impl Library {
    /// The oldest release that there are programs for.
    pub const OLDEST: u16 = 8;

    /// The methods of numbers, strings, arrays and classes that a small VM has, as of a release of Java.
    pub fn small(release: u16) -> Self {
        Self {
            release,
            modules: Modules::NONE,
        }
    }

    /// All of `java.base` as of a release, and what the programs can use of these other modules.
    pub fn of_jdk<'m>(release: u16, modules: impl IntoIterator<Item = &'m str>) -> Self {
        let mut known = Modules::BASE;
        for module in modules {
            if let Some(&(it, _)) = Modules::NAMES.iter().find(|(_, name)| *name == module) {
                known = known.with(it);
            }
        }
        Self {
            release,
            modules: known,
        }
    }

    /// The same for a JVM that has value classes as a preview feature (JEP 401). Programs get them from release 28 on.
    pub fn with_value_classes(self) -> Self {
        Self {
            modules: self.modules.with(Modules::VALUES),
            ..self
        }
    }

    /// The same without the Vector API.
    pub fn without_vectors(self) -> Self {
        Self {
            modules: Modules(self.modules.0 & !Modules::VECTORS.0),
            ..self
        }
    }

    /// The release of Java.
    pub fn release(self) -> u16 {
        self.release
    }

    /// The same modules as of another release.
    pub fn as_of(self, release: u16) -> Self {
        Self { release, ..self }
    }

    /// The same without `Unsafe`.
    pub(crate) fn checked(self) -> Self {
        let modules = Modules(self.modules.0 & !Modules::UNSAFE.0);
        Self { modules, ..self }
    }

    /// Whether it has the Vector API, which `java` and `javac` must be told to add.
    pub fn has_vectors(self) -> bool {
        self.has(Requirement::VECTORS)
    }

    /// What a program needs and this library does not have, in words.
    pub fn lacks(self, program: &crate::Program) -> Option<String> {
        let needs = program.needs();
        (!self.has(needs)).then(|| needs.to_string())
    }

    /// The name of an idiom that a filter asks for and that this library has nothing for.
    pub fn lacks_for(self, filter: &crate::Filter) -> Option<&'static str> {
        let kinds = filter.allowed_kinds()?;
        kinds
            .into_iter()
            .find(|kind| !kind.is_in(self))
            .map(|kind| kind.name())
    }

    pub(crate) fn has(self, needs: Requirement) -> bool {
        (needs.since..=needs.until).contains(&self.release) && self.modules.contains(needs.modules)
    }
}

impl Default for Library {
    fn default() -> Self {
        Self::small(Self::OLDEST)
    }
}

/// What some code needs of a [`Library`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Requirement {
    /// The first and the last release that have it.
    pub(crate) since: u16,
    pub(crate) until: u16,
    pub(crate) modules: Modules,
}

impl Requirement {
    pub(crate) const SMALL: Self = Self {
        since: Library::OLDEST,
        until: u16::MAX,
        modules: Modules::NONE,
    };
    pub(crate) const BASE: Self = Self {
        modules: Modules::BASE,
        ..Self::SMALL
    };
    /// The Vector API is in 16 too, but some of its methods changed in 17.
    pub(crate) const VECTORS: Self = Self {
        since: 17,
        modules: Modules::VECTORS,
        ..Self::SMALL
    };

    pub(crate) const VALUES: Self = Self {
        since: 28,
        modules: Modules::VALUES,
        ..Self::SMALL
    };
    pub(crate) const RECORDS: Self = Self::since(16);
    pub(crate) const SEALED: Self = Self::since(17);
    pub(crate) const PATTERN_SWITCH: Self = Self::since(21);
    /// Statements before `super()`.
    pub(crate) const FLEXIBLE_CONSTRUCTORS: Self = Self::since(25);

    const fn since(release: u16) -> Self {
        Self {
            since: release,
            ..Self::SMALL
        }
    }

    /// Whether its classes are marked as using preview features.
    pub(crate) fn is_preview(self) -> bool {
        self.modules.contains(Modules::VALUES)
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            since: self.since.max(other.since),
            until: self.until.min(other.until),
            modules: self.modules.with(other.modules),
        }
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.until {
            u16::MAX => write!(out, "Java {} or later", self.since),
            until => write!(out, "Java {} to {until}", self.since),
        }?;
        for (module, name) in Modules::NAMES {
            if self.modules.contains(module) {
                write!(out, ", all of {name}")?;
            }
        }
        if self.is_preview() {
            out.write_str(", value classes")
        } else {
            Ok(())
        }
    }
}
