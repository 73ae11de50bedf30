//! Verifies a class before any of its code runs or is compiled. The library and hidden classes are trusted.

use super::{Class, Handle, LinkError, LinkResult, Linkage, Metadata, Origin};
use jitfuzz_classfile::{VerifyError, instructions};

impl Metadata {
    /// Verifies the class's supertypes, then the class.
    pub fn verify(&mut self, class: Handle<Class>) -> LinkResult<()> {
        if let Some(verdict) = class.verified.get() {
            return verdict.clone();
        }
        let mut parents = class.superclass.iter().chain(&class.interfaces);
        let verdict = parents
            .try_for_each(|&parent| self.verify(parent))
            .and_then(|()| self.verify_own(class));
        class.verified.get_or_init(|| verdict).clone()
    }

    fn verify_own(&mut self, class: Handle<Class>) -> LinkResult<()> {
        let Some(file) = class
            .file
            .as_ref()
            .filter(|_| class.origin == Origin::Program)
        else {
            return Ok(());
        };
        match jitfuzz_classfile::verify(file, &mut |name: &str| self.load(name).ok()?.file.clone())
        {
            Ok(()) => Ok(()),
            Err(VerifyError::MissingClass(name)) => {
                Err(self.load(&name).err().unwrap_or(LinkError::Missing(name)))
            }
            Err(error @ VerifyError::TooComplex) => {
                Err(LinkError::Unsupported(format!("{}: {error}", class.name)))
            }
            Err(error) => Err(Linkage::Verify.with(error.to_string())),
        }
    }
}

impl Class {
    /// All that is checked with verification off: that the code is a series of instructions.
    pub fn check_encoding(&self) -> LinkResult<()> {
        let mut methods = self
            .methods()
            .iter()
            .filter(|_| self.origin == Origin::Program);
        methods.try_for_each(
            |method| match instructions(method.bytes()).find_map(Result::err) {
                Some(error) => {
                    Err(Linkage::Verify.with(format!("{}: {error}", method.signature())))
                }
                None => Ok(()),
            },
        )
    }
}
