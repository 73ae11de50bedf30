//! A program's classes in memory, and how large they count as.

use std::collections::BTreeSet;
use std::sync::Arc;

use jitfuzz_classfile::class_path::{ClassPath, ClassPathError};
use jitfuzz_classfile::{ClassFile, Constant, ConstantPool, Instruction, Method, instructions};
use jitfuzz_classgen::Program;

use crate::model::{Classes, Invocation, TestProgram};

/// What `java` and `javac` need for a program that uses the Vector API.
pub(crate) const VECTOR_MODULE: &str = "--add-modules=jdk.incubator.vector";
/// What they need for the layouts of values that only the JDK's internal API gives, after the package of each.
pub(crate) const VALUE_EXPORTS: [(&str, &str); 2] = [
    (
        "jdk/internal/value/",
        "--add-exports=java.base/jdk.internal.value=ALL-UNNAMED",
    ),
    (
        "jdk/internal/vm/annotation/",
        "--add-exports=java.base/jdk.internal.vm.annotation=ALL-UNNAMED",
    ),
];
/// What both need for a class that uses a preview feature.
pub const ENABLE_PREVIEW: &str = "--enable-preview";
/// What the names of all generated classes start with.
pub(crate) const GENERATED: &str = "JitFuzz_";

/// The methods of a generated program that only drive its test.
pub(crate) const SCAFFOLDING: [&str; 4] = ["main", "step", "reset", "digest"];

/// A program in the form that is reduced and kept. A clone shares its classes.
#[derive(Clone, Debug)]
pub(crate) struct Testcase {
    /// The internal name of the class that has `main`.
    pub(crate) main_class: String,
    pub(crate) classes: Vec<Arc<ClassFile>>,
    /// What the program needs of its libraries is among its classes, unless source is reduced.
    pub(crate) invocation: Invocation,
}

impl Testcase {
    pub(crate) fn new(
        main_class: &str,
        classes: impl IntoIterator<Item = impl Into<Arc<ClassFile>>>,
    ) -> Self {
        Self {
            main_class: main_class.into(),
            classes: classes.into_iter().map(Into::into).collect(),
            invocation: Invocation::default(),
        }
    }

    /// A generated program's classes. One that does not build has none.
    pub(crate) fn of_generated(program: &Program) -> Self {
        Self::new(program.name(), program.build().into_iter().flatten())
    }

    /// The same program, made of other classes.
    pub(crate) fn with_classes(&self, classes: Vec<ClassFile>) -> Self {
        Self {
            invocation: self.invocation.clone(),
            ..Self::new(&self.main_class, classes)
        }
    }

    /// A program's main class, and each class on its class path that is named from there, in a string too.
    pub(crate) fn read(program: &TestProgram) -> Result<Self, ClassPathError> {
        let main_class = &*program.main_class;
        let mut invocation = program.invocation.clone();
        let mut class_path = ClassPath::new();
        match &program.classes {
            Classes::Memory(classes) => {
                return Ok(Self {
                    invocation,
                    ..Self::new(main_class, classes.clone())
                });
            }
            Classes::Path(path) => class_path.add_path(path)?,
        }
        for library in invocation.libraries.drain(..) {
            class_path.add_path(library)?;
        }
        if let Some(release) = invocation.release {
            class_path.set_release(release);
        }
        let mut classes = Vec::new();
        let mut pending = vec![main_class.to_owned()];
        let mut seen = BTreeSet::from([main_class.to_owned()]);
        while let Some(name) = pending.pop() {
            match class_path.find(&name) {
                Ok(Some(class)) if class.name == name => {
                    pending.extend(possible_names(&class).filter(|name| seen.insert(name.clone())));
                    classes.push(class);
                }
                Err(cause @ ClassPathError::Class { .. }) => return Err(cause),
                // Skip constants that name no class on the path.
                _ => {}
            }
        }
        Ok(Self {
            main_class: main_class.into(),
            classes,
            invocation,
        })
    }

    pub(crate) fn program(&self) -> TestProgram {
        TestProgram {
            invocation: self.invocation.clone(),
            is_derived: true,
            ..TestProgram::new(&self.main_class, Classes::Memory(self.classes.clone()))
        }
    }

    pub(crate) fn uses_vectors(&self) -> bool {
        self.mentions("jdk/incubator/vector/")
    }

    /// What `java` and `javac` must be told for a generated program, beside its release.
    pub(crate) fn implied_flags(&self) -> Vec<String> {
        let vectors = self.uses_vectors().then_some(VECTOR_MODULE);
        let exports = VALUE_EXPORTS
            .iter()
            .filter(|it| self.preview().is_some() && self.mentions(it.0));
        vectors
            .into_iter()
            .chain(exports.map(|it| it.1))
            .map(String::from)
            .collect()
    }

    /// The release of Java whose preview features its classes use.
    pub(crate) fn preview(&self) -> Option<u16> {
        let mut versions = self.classes.iter().map(|class| class.version);
        versions.find(|it| it.is_preview()).map(|it| it.release())
    }

    /// Whether it can read and write past its arrays.
    pub(crate) fn uses_unsafe(&self) -> bool {
        self.mentions("misc/Unsafe")
    }

    /// Whether a name or a descriptor in its classes holds this text.
    pub(crate) fn mentions(&self, text: &str) -> bool {
        self.classes.iter().any(|class| {
            let mut constants = class.pool.entries().iter();
            let mut descriptors = class.methods.iter().map(|method| &method.descriptor);
            constants.any(|it| matches!(it, Constant::Utf8(name) if name.contains(text)))
                || descriptors.any(|it| it.contains(text))
        })
    }

    pub(crate) fn is_main(&self, class: &ClassFile, method: &Method) -> bool {
        class.name == self.main_class
            && method.name == "main"
            && class
                .main_method()
                .is_some_and(|main| main.descriptor == method.descriptor)
    }

    /// The instructions outside `main`, each with its class's constants.
    pub(crate) fn test_code(&self) -> impl Iterator<Item = (Instruction, &ConstantPool)> {
        self.classes.iter().flat_map(move |class| {
            let bodies = class
                .methods
                .iter()
                .filter(move |it| !self.is_main(class, it))
                .flat_map(|it| &it.code);
            bodies
                .flat_map(|code| instructions(&code.bytes).flatten())
                .map(|instruction| (instruction, &class.pool))
        })
    }

    /// The size that is reported: how many instructions there are outside `main`.
    pub(crate) fn size(&self) -> usize {
        self.test_code().count()
    }

    pub(crate) fn listing(&self) -> String {
        self.classes
            .iter()
            .map(|class| format!("{}\n", class.disassemble()))
            .collect()
    }
}

fn possible_names(class: &ClassFile) -> impl Iterator<Item = String> {
    let texts = class.pool.entries().iter().filter_map(|it| {
        if let Constant::Utf8(text) = it {
            Some(text)
        } else {
            None
        }
    });
    let names = texts.flat_map(|text| {
        let described = text
            .split_inclusive(';')
            .filter_map(|part| Some(part.strip_suffix(';')?.split_once('L')?.1));
        described.chain([text.as_str()])
    });
    names
        .map(|name| name.replace('.', "/"))
        .filter(|name| name.split('/').all(|part| !part.is_empty()))
}
