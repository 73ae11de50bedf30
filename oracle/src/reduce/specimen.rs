//! A program's classes in memory, and how large they count as.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use jitfuzz_classfile::instructions;
use jitfuzz_classfile::{
    Access, ClassFile, Code, Constant, ConstantPool, Instruction, Method, Opcode, Operand,
};
use jitfuzz_vm::{ClassPath, ClassPathError, library_class};

use crate::{Classes, TestProgram};

/// What is reduced. A clone shares its classes.
#[derive(Clone, Debug)]
pub(crate) struct Specimen {
    /// The internal name of the class that has `main`.
    pub(crate) main_class: String,
    pub(crate) classes: Vec<Arc<ClassFile>>,
}

impl Specimen {
    pub(crate) fn new(
        main_class: &str,
        classes: impl IntoIterator<Item = impl Into<Arc<ClassFile>>>,
    ) -> Self {
        Self {
            main_class: main_class.into(),
            classes: classes.into_iter().map(Into::into).collect(),
        }
    }

    /// A main class, and each class of its folder or jar that is named from there, in a string too.
    pub(crate) fn read(path: &Path, main_class: &str) -> Result<Self, ClassPathError> {
        let (mut class_path, mut classes) = (ClassPath::new(), Vec::new());
        class_path.add_path(path)?;
        let (mut pending, mut seen) = (
            vec![main_class.to_owned()],
            BTreeSet::from([main_class.to_owned()]),
        );
        while let Some(name) = pending.pop() {
            match class_path.find(&name) {
                Ok(Some(class)) if class.name == name => {
                    pending.extend(possible_names(&class).filter(|name| seen.insert(name.clone())));
                    classes.push(class);
                }
                Err(cause @ ClassPathError::Class { .. }) => return Err(cause),
                // Most texts are no class's name, and some are no file's either.
                _ => {}
            }
        }
        Ok(Self {
            main_class: main_class.into(),
            classes,
        })
    }

    pub(crate) fn program(&self) -> TestProgram {
        TestProgram::new(&self.main_class, Classes::Memory(self.classes.clone()))
    }

    pub(crate) fn is_main(&self, class: &ClassFile, method: &Method) -> bool {
        class.name == self.main_class
            && method.name == "main"
            && method.descriptor == "([Ljava/lang/String;)V"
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

    /// A class for the verifier.
    ///
    /// Another JVM has classes that we lack. An interface or an exception stands in for each, which lets most uses pass.
    /// That JVM's own verifier has the last word.
    pub(super) fn look_up(&self, name: &str) -> Arc<ClassFile> {
        let own = self
            .classes
            .iter()
            .find(|class| class.name == name)
            .cloned();
        own.or_else(|| library_class(name)).unwrap_or_else(|| {
            let mut class = ClassFile::new(52, name, "java/lang/Exception");
            if !name.ends_with("Exception") && !name.ends_with("Error") {
                (class.access, class.super_name) =
                    (Access::INTERFACE, Some("java/lang/Object".into()));
            }
            Arc::new(class)
        })
    }

    /// What every reduction must lower, so that the search ends. Whatever is harder to read weighs more.
    pub(super) fn weight(&self) -> usize {
        let of_class = |class: &Arc<ClassFile>| {
            let flags = class
                .fields
                .iter()
                .map(|it| it.access)
                .chain(class.methods.iter().map(|it| it.access));
            let bodies = class.methods.iter().flat_map(|method| &method.code);
            1000 + 1000 * class.methods.len()
                + 100 * (class.fields.len() + class.interfaces.len())
                + flags
                    .map(|access| access.0.count_ones() as usize)
                    .sum::<usize>()
                + class
                    .methods
                    .iter()
                    .map(|method| method.descriptor.len())
                    .sum::<usize>()
                + bodies
                    .map(|code| code_weight(code, &class.pool))
                    .sum::<usize>()
        };
        self.classes.iter().map(of_class).sum()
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

fn code_weight(code: &Code, pool: &ConstantPool) -> usize {
    let bits = |value: i32| (u32::BITS - value.unsigned_abs().leading_zeros()) as usize;
    let of_instruction = |it: Instruction| {
        use Opcode::*;
        usize::from(it.wide)
            + match (it.opcode, &it.operand) {
                (Pop | Pop2 | Nop, _) => 30,
                (AconstNull | Iconst0 | Lconst0 | Fconst0 | Dconst0, _) => 50,
                (Iconst1 | Lconst1 | Fconst1 | Dconst1, _) => 51,
                (IconstM1 | Iconst2 | Iconst3 | Iconst4 | Iconst5 | Fconst2, _) => 52,
                (_, &Operand::Int(value)) => 52 + bits(value),
                (Ldc | LdcW | Ldc2W, &Operand::Pool(index)) => match *pool.get(index) {
                    Constant::Integer(value) => 52 + bits(value),
                    _ => 85,
                },
                (_, Operand::Local(_)) => 90,
                (_, Operand::Switch(switch)) => 200 + 20 * switch.cases.len(),
                (Goto | GotoW, _) => 100,
                (_, Operand::Target(_)) => 200,
                (_, Operand::Pool(_)) => 250,
                _ => 120,
            }
    };
    instructions(&code.bytes)
        .flatten()
        .map(of_instruction)
        .sum::<usize>()
        + 100 * code.handlers.len()
        + usize::from(!code.lines.is_empty())
}
