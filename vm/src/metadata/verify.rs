//! Verifies a class before any of its code runs or is compiled.
//!
//! No tier checks types as it runs, so the VM's memory safety rests on this. Only the library and hidden classes are
//! trusted, and tests verify those.

use super::{Class, Handle, LinkError, LinkResult, Linkage, Metadata, Origin};
use jitfuzz_classfile::VerifyError;

/// Which classes verification accepts. Either way, the code of an accepted class is type-safe.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verification {
    /// Those that HotSpot accepts.
    Strict,
    /// Also those that are well typed when their stack maps are ignored. This is what `NO_VERIFY` selects.
    Lenient,
}

impl Metadata {
    /// Verifies the class's supertypes, then the class.
    pub fn verify(&mut self, class: Handle<Class>, verification: Verification) -> LinkResult<()> {
        // Runs under different options share the class, so each sort of verification keeps its own verdict.
        let cached = match verification {
            Verification::Strict => &class.strict_verdict,
            Verification::Lenient => &class.lenient_verdict,
        };
        cached
            .get_or_init(|| self.verify_uncached(class, verification))
            .clone()
    }

    fn verify_uncached(
        &mut self,
        class: Handle<Class>,
        verification: Verification,
    ) -> LinkResult<()> {
        for &parent in class.superclass.iter().chain(&class.interfaces) {
            self.verify(parent, verification)?;
        }
        let (Some(file), Origin::Program) = (&class.file, class.origin) else {
            return Ok(());
        };
        let mut hierarchy = |name: &str| self.load(name).ok()?.file.clone();
        let mut verdict = jitfuzz_classfile::verify(file, &mut hierarchy);
        if verdict.is_err() && verification == Verification::Lenient {
            verdict = file.verify_without_stack_maps(&mut hierarchy);
        }
        verdict.map_err(|error| match error {
            VerifyError::MissingClass(name) => self.load(&name).err().unwrap_or(LinkError::Missing(name)),
            VerifyError::TooComplex => LinkError::Unsupported(format!("{}: {error}", class.name)),
            _ if verification == Verification::Lenient => Linkage::Verify.with(format!(
                "{error} (`--noverify` and NO_VERIFY ignore stack maps, but the code must still be well typed)"
            )),
            _ => Linkage::Verify.with(error.to_string()),
        })
    }
}
