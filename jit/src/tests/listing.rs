//! A class written as text, which is also its own [`Linker`].
//!
//! A line `static f(I)I` or `virtual g()V` starts a method; the first is the one that gets
//! compiled. Instructions are separated by `;` or by lines, and `name:` is a label.
//! `catch from to handler` adds a catch-all row. A field is `x:I`. What the VM would know comes as
//! a word after an instruction: `never` on a branch, `unique` or `seen` on a call, and `trapped` on
//! any.

use crate::abi::{ClassId, MethodId, Position, StaticSlot};
use crate::{
    Body, BranchProfile, Call, Constant, Dispatch, Field, Instance, Linker, Lock, MethodInfo,
    Place, Storage,
};
use jitfuzz_classfile::{
    self as classfile, Access, Bci, ClassFile, Code, Format, Handler, Kind, Opcode, Primitive,
};
use std::collections::HashMap;
use std::sync::Arc;

pub const FIRST: MethodId = MethodId(1);
const CLASS: ClassId = ClassId(1);

pub struct Listing {
    class: Arc<ClassFile>,
    /// The words after each mnemonic.
    words: HashMap<Position, Vec<String>>,
    /// Methods, then library methods and fields as they are met. An id is a position here, plus 1.
    names: Vec<String>,
}

impl Listing {
    pub fn parse(text: &str) -> Self {
        let mut methods: Vec<(Vec<&str>, Vec<Vec<&str>>)> = Vec::new();
        for statement in text
            .lines()
            .flat_map(|line| line.split("; "))
            .flat_map(|it| it.split_inclusive(": "))
        {
            let words: Vec<&str> = statement.split_whitespace().collect();
            match words.first() {
                Some(&("static" | "virtual")) => methods.push((words, Vec::new())),
                Some(_) => methods
                    .last_mut()
                    .expect("a method comes first")
                    .1
                    .push(words),
                None => {}
            }
        }
        let mut class = ClassFile::new(49, "T", "java/lang/Object");
        let mut words = HashMap::new();
        for ((header, statements), id) in methods.iter().zip(1..) {
            // The first round finds the labels.
            let mut labels = HashMap::new();
            assemble(&mut class, statements, &mut labels, |_, _| {});
            let code = assemble(&mut class, statements, &mut labels, |bci, it| {
                words.insert(
                    Position {
                        method: MethodId(id),
                        bci,
                    },
                    it.iter().map(|it| it.to_string()).collect(),
                );
            });
            let (name, descriptor) =
                header[1].split_at(header[1].find('(').expect("a method has a descriptor"));
            let access = if header[0] == "static" {
                Access::STATIC
            } else {
                Access::PUBLIC
            };
            class
                .methods
                .push(classfile::Method::new(access, name, descriptor, Some(code)));
        }
        Self {
            class: class.into(),
            words,
            names: methods.iter().map(|it| it.0[1].into()).collect(),
        }
    }

    fn says(&self, at: Position, word: &str) -> bool {
        self.words[&at].iter().any(|it| it == word)
    }

    /// The id of what an instruction names.
    fn id(&mut self, at: Position) -> u32 {
        let name = &self.words[&at][1];
        let known = self.names.iter().position(|it| it == name);
        known.unwrap_or_else(|| {
            self.names.push(name.clone());
            self.names.len() - 1
        }) as u32
            + 1
    }
}

fn assemble<'a>(
    class: &mut ClassFile,
    statements: &[Vec<&'a str>],
    labels: &mut HashMap<&'a str, u16>,
    mut note: impl FnMut(Bci, &[&str]),
) -> Code {
    let mut code = Code::new(16, 16, Vec::new());
    for words in statements {
        let here = code.bytes.len() as u16;
        if let Some(label) = words[0].strip_suffix(':') {
            labels.insert(label, here);
            continue;
        }
        let label = |index: usize| labels.get(words[index]).copied().unwrap_or(0);
        let number = |index: usize| {
            words[index]
                .parse::<i16>()
                .expect("the operand is a number")
        };
        if words[0] == "catch" {
            code.handlers.push(Handler {
                start: Bci(label(1)),
                end: Bci(label(2)),
                target: Bci(label(3)),
                catch_type: None,
            });
            continue;
        }
        let opcode =
            Opcode::from_mnemonic(words[0]).unwrap_or_else(|| panic!("{} is no opcode", words[0]));
        note(Bci(here), words);
        code.bytes.push(opcode as u8);
        match opcode.format() {
            Format::Byte | Format::Local | Format::NewArray => code.bytes.push(number(1) as u8),
            Format::Iinc => code.bytes.extend([number(1) as u8, number(2) as u8]),
            Format::Short => code.bytes.extend(number(1).to_be_bytes()),
            Format::Branch => code.bytes.extend(label(1).wrapping_sub(here).to_be_bytes()),
            Format::Pool => {
                let index = match (
                    words[1].split_once(':'),
                    words[1].find('('),
                    words[1].parse(),
                ) {
                    (Some((name, descriptor)), ..) => class.pool.add_field("T", name, descriptor),
                    (_, Some(at), _) => class.pool.add_method("T", "callee", &words[1][at..]),
                    (.., Ok(long)) => class.pool.add_long(long),
                    _ => class.pool.add_class(words[1]),
                };
                code.bytes.extend(index.0.to_be_bytes());
            }
            _ => {}
        }
    }
    code
}

impl Linker for Listing {
    fn method(&mut self, method: MethodId) -> MethodInfo {
        let index = Some(method.index() - 1).filter(|&index| index < self.class.methods.len());
        let body = index.map(|index| {
            Body::analyze(self.class.clone(), index)
                .expect("the listing is well formed")
                .into()
        });
        MethodInfo {
            body,
            lock: Lock::None,
            inlinable: true,
            profiled: true,
            epoch: 0,
            coverage_base: 0,
        }
    }

    fn method_name(&mut self, method: MethodId) -> String {
        self.names[method.index() - 1].clone()
    }

    fn constant(&mut self, at: Position) -> Option<Constant> {
        Some(Constant::Number(
            Kind::Long,
            self.words[&at][1].parse::<i64>().ok()? as u64,
        ))
    }

    fn field(&mut self, at: Position) -> Option<Field> {
        let id = self.id(at);
        let words = &self.words[&at];
        let storage =
            Primitive::from_letter(words[1].chars().last()?).map_or(Storage::Ref, Storage::from);
        let place = if words[0].ends_with("static") {
            Place::Static(StaticSlot(id))
        } else {
            Place::Instance(8 + 8 * id)
        };
        Some(Field {
            place,
            storage,
            initialize: None,
        })
    }

    fn call(&mut self, at: Position) -> Option<Call> {
        let id = self.id(at);
        let dispatch = if self.says(at, "invokevirtual") {
            Dispatch::Virtual(id)
        } else {
            Dispatch::Direct(MethodId(id))
        };
        Some(Call {
            dispatch,
            initialize: None,
        })
    }

    fn instance(&mut self, _: Position) -> Option<Instance> {
        Some(Instance {
            class: CLASS,
            size: 128,
            initialized: true,
        })
    }

    fn class(&mut self, _: Position) -> Option<ClassId> {
        Some(CLASS)
    }

    fn primitive_array(&mut self, element: Primitive) -> ClassId {
        ClassId(element.code().into())
    }

    fn catch_type(&mut self, _: MethodId, _: usize) -> Option<ClassId> {
        None
    }

    fn is_subtype(&mut self, class: ClassId, to: ClassId) -> bool {
        class == to
    }

    fn is_interface(&mut self, _: ClassId) -> bool {
        false
    }

    fn select(&mut self, at: Position, _: ClassId) -> Option<MethodId> {
        Some(MethodId(self.id(at)))
    }

    fn unique_target(&mut self, at: Position) -> Option<MethodId> {
        self.says(at, "unique").then(|| MethodId(self.id(at)))
    }

    fn branch_profile(&mut self, at: Position) -> BranchProfile {
        BranchProfile {
            taken: (!self.says(at, "never")).into(),
            not_taken: 1,
        }
    }

    fn receiver_profile(&mut self, at: Position) -> Option<ClassId> {
        self.says(at, "seen").then_some(CLASS)
    }

    fn has_trapped(&mut self, at: Position) -> bool {
        self.says(at, "trapped")
    }
}
