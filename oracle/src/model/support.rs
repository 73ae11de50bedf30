//! What a young VM cannot run yet, and whether a program needs any of it.

use std::sync::Arc;

use jitfuzz_classfile::{
    ClassFile, Constant, CpIndex, MemberKind, MemberRef, Opcode, instructions,
};

/// The opcodes and library methods that a VM has. By default it has all.
///
/// An entry for the library is a class, such as `java/lang/Math`, or a method of it, such as
/// `java/lang/Math.sqrt`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Support {
    pub(crate) lacking_opcodes: Vec<Opcode>,
    pub(crate) lacking_library: Vec<String>,
    /// If it is there, the VM lacks every method that it does not name.
    pub(crate) only_library: Option<Vec<String>>,
}

impl Support {
    /// The first thing that these classes need and the VM lacks.
    pub(crate) fn first_lack(&self, classes: &[Arc<ClassFile>]) -> Option<String> {
        classes.iter().find_map(|class| {
            self.lacking_opcode(class)
                .or_else(|| self.lacking_method(class, classes))
        })
    }

    fn lacking_opcode(&self, class: &ClassFile) -> Option<String> {
        let bodies = class.methods.iter().flat_map(|method| &method.code);
        bodies
            .flat_map(|code| instructions(&code.bytes).flatten())
            .flat_map(|it| [Some(it.opcode), it.wide.then_some(Opcode::Wide)])
            .flatten()
            .find(|opcode| self.lacking_opcodes.contains(opcode))
            .map(|opcode| opcode.to_string())
    }

    /// The constant pool has every method that is called, and those behind `invokedynamic` too.
    fn lacking_method(&self, class: &ClassFile, program: &[Arc<ClassFile>]) -> Option<String> {
        let is_method = |entry: &Constant| matches!(entry, Constant::Member(kind, ..) if *kind != MemberKind::Field);
        let entries = class.pool.entries().iter().zip(0..);
        entries
            .filter(|(entry, _)| is_method(entry))
            .filter_map(|(_, index)| class.pool.member(CpIndex(index)).ok())
            .find_map(|method| {
                let owner = library_owner(method, program)?;
                (!self.has(owner, method.name)).then(|| format!("{owner}.{}", method.name))
            })
    }

    fn has(&self, class: &str, method: &str) -> bool {
        let names_it =
            |entry: &String| entry == class || entry.split_once('.') == Some((class, method));
        let is_offered = match &self.only_library {
            Some(only) => only.iter().any(names_it),
            None => true,
        };
        is_offered && !self.lacking_library.iter().any(names_it)
    }
}

/// The library class that a call goes to, or `None` if the program has the method itself.
fn library_owner<'a>(method: MemberRef<'a>, program: &'a [Arc<ClassFile>]) -> Option<&'a str> {
    let declares = |class: &ClassFile| class.method(method.name, method.descriptor).is_some();
    let mut owner = method.class;
    // One step for each class is enough, and ends a circular hierarchy.
    for _ in 0..=program.len() {
        let Some(own) = program.iter().find(|class| class.name == owner) else {
            // It may be inherited from one of the program's interfaces instead.
            let is_interface =
                |class: &ClassFile| class.access.contains(jitfuzz_classfile::Access::INTERFACE);
            let is_own =
                owner != method.class && program.iter().any(|it| is_interface(it) && declares(it));
            return (!is_own).then_some(owner);
        };
        if declares(own) {
            return None;
        }
        owner = own.super_name.as_deref()?;
    }
    None
}

#[cfg(test)]
mod tests {
    use jitfuzz_classfile::{Access, Code, Method};

    use super::*;

    /// An exception class with a method `own`, which calls this method.
    fn calling(owner: &str, name: &str) -> [Arc<ClassFile>; 1] {
        let mut class = ClassFile::new(52, "A", "java/lang/Exception");
        class.pool.add_method(owner, name, "()V");
        let code = Code::new(0, 0, vec![Opcode::Return as u8]);
        let own = Method::new(Access::STATIC, "own", "()V", Some(code));
        class.methods.push(own);
        [Arc::new(class)]
    }

    #[test]
    fn a_lack_is_an_opcode_a_class_or_a_method_even_an_inherited_one() {
        let mut support = Support {
            lacking_library: vec!["java/lang/Math".into(), "java/lang/Exception.f".into()],
            ..Support::default()
        };
        let lack = |support: &Support, owner, name| support.first_lack(&calling(owner, name));
        assert_eq!(
            lack(&support, "java/lang/Math", "abs").unwrap(),
            "java/lang/Math.abs"
        );
        assert_eq!(lack(&support, "A", "f").unwrap(), "java/lang/Exception.f");
        assert_eq!(lack(&support, "A", "g"), None);
        support.only_library = Some(Vec::new());
        assert_eq!(lack(&support, "A", "g").unwrap(), "java/lang/Exception.g");
        assert_eq!(lack(&support, "A", "own"), None);
        support.lacking_opcodes.push(Opcode::Return);
        assert_eq!(lack(&support, "A", "own").unwrap(), "return");
    }
}
