//! Verification of a class whose stack maps are missing or wrong.

use super::types::Classes;
use super::{Dialect, Hierarchy, VerifyError, verify_by};
use crate::ClassFile;

impl ClassFile {
    /// Verifies every method by type inference (JVMS 4.10.2), whatever the class's version. Its stack maps are ignored.
    ///
    /// A class that passes is type-safe, though a JVM may still refuse it: see [`verify`](crate::verify()). The rules
    /// are those for classes older than version 50, so `jsr` is allowed.
    pub fn verify_without_stack_maps(
        &self,
        hierarchy: &mut impl Hierarchy,
    ) -> Result<(), VerifyError> {
        verify_by(Dialect::Inference, &mut Classes::new(self, hierarchy))
    }
}
