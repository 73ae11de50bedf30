//! `ObjectMethods`: a record's `toString`, `hashCode` and `equals`.

use jitfuzz_classfile::{ClassFile, FieldType, HandleKind, Opcode};

use super::emit::{self, Emitter, object, wrapper};
use super::{IndyError, STRING, Site, Spun, require};

const OBJECTS: &str = "java/util/Objects";

struct Record<'a> {
    class: &'a str,
    /// The components' fields.
    fields: Vec<(&'a str, FieldType)>,
}

pub(super) fn spin(mut site: Site<'_>, class: &mut ClassFile) -> Spun {
    let pool = &site.caller.pool;
    let mut record = Record {
        class: pool.class_name(site.argument()?)?,
        fields: Vec::new(),
    };
    let labels = pool.string(site.argument()?)?;
    for &getter in site.arguments {
        let (kind, field) = pool.method_handle(getter)?;
        if kind != HandleKind::GetField || field.class != record.class {
            return Err(IndyError::Unsupported(
                "a record component that is not read from its field".into(),
            ));
        }
        record
            .fields
            .push((field.name, FieldType::parse(field.descriptor)?));
    }
    let descriptor = site.descriptor.to_string();
    let after_receiver = descriptor.strip_prefix(&format!("(L{};", record.class));
    emit::entry(class, &site.descriptor, |code| {
        match (site.name, after_receiver) {
            ("toString", Some(")Ljava/lang/String;")) => record.to_text(code, &labels),
            ("hashCode", Some(")I")) => {
                record.hash(code);
                Ok(())
            }
            ("equals", Some("Ljava/lang/Object;)Z")) => {
                record.compare(code);
                Ok(())
            }
            _ => Err(IndyError::Invalid(format!(
                "{}{descriptor} is no method of a record",
                site.name
            ))),
        }
    })
}

impl Record<'_> {
    fn to_text(&self, code: &mut Emitter<'_>, labels: &[u16]) -> Spun {
        let labels: Vec<_> = labels
            .split(|&unit| unit == u16::from(b';'))
            .filter(|label| !label.is_empty())
            .collect();
        require(
            labels.len() == self.fields.len(),
            "the names do not fit the components",
        )?;
        let units = |text: &str| text.encode_utf16().collect::<Vec<_>>();
        code.start_text();
        code.typed(Opcode::LdcW, self.class);
        code.call(
            Opcode::Invokevirtual,
            "java/lang/Class",
            "getSimpleName",
            "()Ljava/lang/String;",
        );
        code.append(&object(STRING));
        code.append_text(&units("["));
        for (position, (label, (name, holds))) in labels.into_iter().zip(&self.fields).enumerate() {
            code.append_text(
                &[
                    &units(if position == 0 { "" } else { ", " }),
                    label,
                    &units("="),
                ]
                .concat(),
            );
            code.param(0);
            code.field(Opcode::Getfield, self.class, name, holds);
            code.append(holds);
        }
        code.append_text(&units("]"));
        code.finish_text();
        Ok(())
    }

    fn hash(&self, code: &mut Emitter<'_>) {
        code.int(0);
        for (name, holds) in &self.fields {
            code.int(31);
            code.op(Opcode::Imul);
            code.param(0);
            code.field(Opcode::Getfield, self.class, name, holds);
            match holds {
                &FieldType::Primitive(p) => code.call(
                    Opcode::Invokestatic,
                    wrapper(p),
                    "hashCode",
                    &format!("({holds})I"),
                ),
                _ => code.call(
                    Opcode::Invokestatic,
                    OBJECTS,
                    "hashCode",
                    "(Ljava/lang/Object;)I",
                ),
            }
            code.op(Opcode::Iadd);
        }
    }

    fn compare(&self, code: &mut Emitter<'_>) {
        code.param(0);
        code.param(1);
        code.return_unless(Opcode::IfAcmpne, 1);
        code.param(1);
        code.typed(Opcode::Instanceof, self.class);
        code.return_unless(Opcode::Ifne, 0);
        // JDK 17 starts from the last component, which a component's own `equals` can observe.
        for (name, holds) in self.fields.iter().rev() {
            code.param(0);
            code.field(Opcode::Getfield, self.class, name, holds);
            code.param(1);
            code.typed(Opcode::Checkcast, self.class);
            code.field(Opcode::Getfield, self.class, name, holds);
            if let &FieldType::Primitive(primitive) = holds {
                code.call(
                    Opcode::Invokestatic,
                    wrapper(primitive),
                    "compare",
                    &format!("({holds}{holds})I"),
                );
                code.return_unless(Opcode::Ifeq, 0);
            } else {
                code.call(
                    Opcode::Invokestatic,
                    OBJECTS,
                    "equals",
                    "(Ljava/lang/Object;Ljava/lang/Object;)Z",
                );
                code.return_unless(Opcode::Ifne, 0);
            }
        }
        code.int(1);
    }
}
