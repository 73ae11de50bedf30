//! Which method a launcher starts (JLS 12.1.4).

use crate::{Access, ClassFile, Method};

const WITH_ARGUMENTS: &str = "([Ljava/lang/String;)V";
/// Since Java 25, and as a preview since Java 21, `main` need not be public or static, or take arguments.
const RELAXED_VERSION: u16 = 69;
const RELAXED_PREVIEW_VERSION: u16 = 65;

impl ClassFile {
    /// The `main` that a launcher would start, if this class declares one.
    pub fn main_method(&self) -> Option<&Method> {
        let first_relaxed = if self.version.is_preview() {
            RELAXED_PREVIEW_VERSION
        } else {
            RELAXED_VERSION
        };
        if self.version.major < first_relaxed {
            let main = self.method("main", WITH_ARGUMENTS);
            return main.filter(|it| it.access.contains(Access::PUBLIC | Access::STATIC));
        }
        let can_be_made = !self.access.contains(Access::ABSTRACT)
            && self
                .method("<init>", "()V")
                .is_some_and(|it| !it.access.contains(Access::PRIVATE));
        [WITH_ARGUMENTS, "()V"]
            .into_iter()
            .filter_map(|descriptor| self.method("main", descriptor))
            .find(|it| !it.access.contains(Access::PRIVATE))
            .filter(|it| it.is_static() || can_be_made)
    }
}
