//! The model to bytes. The writer refuses only what the format cannot hold, so it can also write illegal classes.

use crate::read::EARLY_LARVAL;
use crate::{
    Attribute, ClassFile, Code, Constant, ConstantPool, CpIndex, FrameLocals, StackMapFrame,
    VerificationType,
};

/// A class that the format cannot hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// A count or a length does not fit 16 bits.
    #[error("a class file holds at most 65535 {0}")]
    TooMany(&'static str),
    /// A stack map frame is out of order, or has no encoding.
    #[error("the stack map frame at {0} is out of order or has no encoding")]
    Frame(crate::Bci),
    /// An instruction's operand is of the wrong sort, or out of its range.
    #[error("an operand does not fit its {0}")]
    Operand(crate::Opcode),
}

type Written = Result<(), WriteError>;

impl ClassFile {
    /// Writes the class. Pool indexes keep their meaning.
    pub fn to_bytes(&self) -> Result<Vec<u8>, WriteError> {
        let mut body = Writer {
            out: Vec::with_capacity(1024),
            pool: self.pool.clone(),
            attributes: 0,
        };
        body.class(self)?;
        let entries = body.pool.entries();
        let mut out = Vec::with_capacity(body.out.len() + 16 * entries.len());
        out.extend(crate::read::MAGIC);
        out.extend(self.version.minor.to_be_bytes());
        out.extend(self.version.major.to_be_bytes());
        out.extend(narrow(entries.len(), "constants")?.to_be_bytes());
        for entry in entries {
            constant(&mut out, entry)?;
        }
        out.extend(body.out);
        Ok(out)
    }
}

fn narrow(count: usize, what: &'static str) -> Result<u16, WriteError> {
    u16::try_from(count).map_err(|_| WriteError::TooMany(what))
}

fn constant(out: &mut Vec<u8>, entry: &Constant) -> Written {
    let mut put = |tag: u8, bytes: &[u8]| {
        out.push(tag);
        out.extend_from_slice(bytes);
    };
    let pair =
        |first: u16, second: CpIndex| (u32::from(first) << 16 | u32::from(second.0)).to_be_bytes();
    match *entry {
        Constant::Unusable => {}
        Constant::Utf8(ref text) => return modified_utf8(out, text.encode_utf16()),
        Constant::Utf16(ref units) => return modified_utf8(out, units.iter().copied()),
        Constant::Integer(value) => put(3, &value.to_be_bytes()),
        Constant::Float(bits) => put(4, &bits.to_be_bytes()),
        Constant::Long(value) => put(5, &value.to_be_bytes()),
        Constant::Double(bits) => put(6, &bits.to_be_bytes()),
        Constant::Class(name) => put(7, &name.0.to_be_bytes()),
        Constant::String(text) => put(8, &text.0.to_be_bytes()),
        Constant::Member(kind, class, name_and_type) => {
            put(kind as u8, &pair(class.0, name_and_type))
        }
        Constant::NameAndType(name, descriptor) => put(12, &pair(name.0, descriptor)),
        Constant::MethodHandle(kind, member) => put(15, &pair(kind as u16, member)[1..]),
        Constant::MethodType(descriptor) => put(16, &descriptor.0.to_be_bytes()),
        Constant::Dynamic(bootstrap, name_and_type) => put(17, &pair(bootstrap, name_and_type)),
        Constant::InvokeDynamic(bootstrap, name_and_type) => {
            put(18, &pair(bootstrap, name_and_type))
        }
        Constant::Module(name) => put(19, &name.0.to_be_bytes()),
        Constant::Package(name) => put(20, &name.0.to_be_bytes()),
    }
    Ok(())
}

fn modified_utf8(out: &mut Vec<u8>, units: impl Iterator<Item = u16>) -> Written {
    out.extend([1, 0, 0]);
    let start = out.len();
    let tail = |bits: u16| 0x80 | (bits & 0x3f) as u8;
    for unit in units {
        match unit {
            1..0x80 => out.push(unit as u8),
            0 | 0x80..0x800 => out.extend([0xc0 | (unit >> 6) as u8, tail(unit)]),
            _ => out.extend([0xe0 | (unit >> 12) as u8, tail(unit >> 6), tail(unit)]),
        }
    }
    let length = narrow(out.len() - start, "bytes in a name or a string")?;
    out[start - 2..start].copy_from_slice(&length.to_be_bytes());
    Ok(())
}

struct Writer {
    out: Vec<u8>,
    pool: ConstantPool,
    /// How many attributes the innermost open table has so far.
    attributes: usize,
}

impl Writer {
    fn u16(&mut self, value: u16) {
        self.out.extend(value.to_be_bytes());
    }

    fn text(&mut self, text: Option<&str>) {
        let index = text.map_or(0, |text| self.pool.add_utf8(text).0);
        self.u16(index);
    }

    fn class_name(&mut self, name: Option<&str>) {
        let index = name.map_or(0, |name| self.pool.add_class(name).0);
        self.u16(index);
    }

    fn class_names(&mut self, names: &[String]) -> Written {
        self.u16(narrow(names.len(), "classes in a list")?);
        names.iter().for_each(|name| self.class_name(Some(name)));
        Ok(())
    }

    /// What `body` writes, and then the `others`.
    fn attribute_table(
        &mut self,
        others: &[Attribute],
        body: impl FnOnce(&mut Self) -> Written,
    ) -> Written {
        let start = self.out.len();
        let outer = std::mem::take(&mut self.attributes);
        self.u16(0);
        body(self)?;
        for other in others {
            self.attribute(&other.name, |w| {
                w.out.extend(&other.bytes);
                Ok(())
            })?;
        }
        let count = narrow(std::mem::replace(&mut self.attributes, outer), "attributes")?;
        self.out[start..start + 2].copy_from_slice(&count.to_be_bytes());
        Ok(())
    }

    fn attribute(&mut self, name: &str, body: impl FnOnce(&mut Self) -> Written) -> Written {
        self.attributes += 1;
        self.text(Some(name));
        self.out.extend([0; 4]);
        let start = self.out.len();
        body(self)?;
        let length = (self.out.len() - start) as u32;
        self.out[start - 4..start].copy_from_slice(&length.to_be_bytes());
        Ok(())
    }

    /// An attribute that is one pool index.
    fn index_attribute(&mut self, name: &str, index: Option<CpIndex>) -> Written {
        let Some(index) = index else { return Ok(()) };
        self.attribute(name, |w| {
            w.u16(index.0);
            Ok(())
        })
    }

    /// An attribute that is a counted list, and is left out when that is empty.
    fn list_attribute<T>(
        &mut self,
        name: &str,
        list: &[T],
        mut item: impl FnMut(&mut Self, &T) -> Written,
    ) -> Written {
        if list.is_empty() {
            return Ok(());
        }
        self.attribute(name, |w| {
            w.u16(narrow(list.len(), "entries in an attribute")?);
            list.iter().try_for_each(|entry| item(w, entry))
        })
    }

    fn class(&mut self, class: &ClassFile) -> Written {
        self.u16(class.access.0);
        self.class_name(Some(&class.name));
        self.class_name(class.super_name.as_deref());
        self.class_names(&class.interfaces)?;
        self.u16(narrow(class.fields.len(), "fields")?);
        for field in &class.fields {
            self.u16(field.access.0);
            self.text(Some(&field.name));
            self.text(Some(&field.descriptor));
            self.attribute_table(&field.attributes, |w| {
                w.index_attribute("ConstantValue", field.constant)
            })?;
        }
        self.u16(narrow(class.methods.len(), "methods")?);
        for method in &class.methods {
            self.u16(method.access.0);
            self.text(Some(&method.name));
            self.text(Some(&method.descriptor));
            self.attribute_table(&method.attributes, |w| {
                if let Some(code) = &method.code {
                    w.attribute("Code", |w| w.code(code))?;
                }
                Ok(())
            })?;
        }
        self.attribute_table(&class.attributes, |w| w.class_attributes(class))
    }

    fn class_attributes(&mut self, class: &ClassFile) -> Written {
        let source_file = class
            .source_file
            .as_ref()
            .map(|name| self.pool.add_utf8(name));
        self.index_attribute("SourceFile", source_file)?;
        self.list_attribute("BootstrapMethods", &class.bootstrap_methods, |w, method| {
            w.u16(method.handle.0);
            w.u16(narrow(method.arguments.len(), "bootstrap arguments")?);
            method
                .arguments
                .iter()
                .for_each(|argument| w.u16(argument.0));
            Ok(())
        })?;
        let nest_host = class
            .nest_host
            .as_ref()
            .map(|name| self.pool.add_class(name));
        self.index_attribute("NestHost", nest_host)?;
        if !class.nest_members.is_empty() {
            self.attribute("NestMembers", |w| w.class_names(&class.nest_members))?;
        }
        self.list_attribute("InnerClasses", &class.inner_classes, |w, inner| {
            w.class_name(Some(&inner.name));
            w.class_name(inner.outer.as_deref());
            w.text(inner.simple_name.as_deref());
            w.u16(inner.access.0);
            Ok(())
        })?;
        if let Some(names) = &class.permitted_subclasses {
            self.attribute("PermittedSubclasses", |w| w.class_names(names))?;
        }
        if class.is_record {
            self.attribute("Record", |w| {
                w.u16(narrow(class.record_components.len(), "components")?);
                class.record_components.iter().try_for_each(|component| {
                    w.text(Some(&component.name));
                    w.text(Some(&component.descriptor));
                    w.attribute_table(&component.attributes, |_| Ok(()))
                })
            })?;
        }
        Ok(())
    }

    fn code(&mut self, code: &Code) -> Written {
        self.u16(code.max_stack);
        self.u16(code.max_locals);
        self.out.extend(
            u32::from(narrow(code.bytes.len(), "bytes of code in a method")?).to_be_bytes(),
        );
        self.out.extend(&code.bytes);
        self.u16(narrow(code.handlers.len(), "handlers in a method")?);
        for handler in &code.handlers {
            for value in [
                handler.start.0,
                handler.end.0,
                handler.target.0,
                handler.catch_type.map_or(0, |c| c.0),
            ] {
                self.u16(value);
            }
        }
        self.attribute_table(&code.attributes, |w| {
            let mut earliest = 0;
            w.list_attribute("StackMapTable", &code.frames, |w, frame| {
                let delta = u32::from(frame.bci.0)
                    .checked_sub(earliest)
                    .ok_or(WriteError::Frame(frame.bci))?;
                earliest = u32::from(frame.bci.0) + 1;
                if let Some(fields) = code.unset_fields.get(&frame.bci) {
                    w.out.push(EARLY_LARVAL);
                    w.u16(narrow(fields.len(), "unset fields in a frame")?);
                    fields.iter().for_each(|field| w.u16(field.0));
                }
                w.frame(frame, delta as u16)
            })?;
            w.list_attribute("LineNumberTable", &code.lines, |w, entry| {
                w.u16(entry.start.0);
                w.u16(entry.line);
                Ok(())
            })
        })
    }

    fn frame(&mut self, frame: &StackMapFrame, delta: u16) -> Written {
        let tag = match (&frame.locals, frame.stack.len()) {
            (FrameLocals::Same, depth @ 0..=1) if delta < 64 => 64 * depth as u8 + delta as u8,
            (FrameLocals::Same, 1) => 247,
            (FrameLocals::Chop(count @ 1..=3), 0) => 251 - count,
            (FrameLocals::Same, 0) => 251,
            (FrameLocals::Append(more), 0) if (1..=3).contains(&more.len()) => {
                251 + more.len() as u8
            }
            (FrameLocals::Full(_), _) => 255,
            _ => return Err(WriteError::Frame(frame.bci)),
        };
        self.out.push(tag);
        if tag >= 247 {
            self.u16(delta);
        }
        match &frame.locals {
            FrameLocals::Same | FrameLocals::Chop(_) => {}
            FrameLocals::Append(more) => self.types(more),
            FrameLocals::Full(locals) => {
                self.u16(narrow(locals.len(), "locals in a frame")?);
                self.types(locals);
                self.u16(narrow(frame.stack.len(), "stack entries in a frame")?);
            }
        }
        self.types(&frame.stack);
        Ok(())
    }

    fn types(&mut self, types: &[VerificationType]) {
        for &entry in types {
            let (tag, operand) = match entry {
                VerificationType::Top => (0, None),
                VerificationType::Int => (1, None),
                VerificationType::Float => (2, None),
                VerificationType::Double => (3, None),
                VerificationType::Long => (4, None),
                VerificationType::Null => (5, None),
                VerificationType::UninitializedThis => (6, None),
                VerificationType::Object(class) => (7, Some(class.0)),
                VerificationType::Uninitialized(bci) => (8, Some(bci.0)),
            };
            self.out.push(tag);
            operand.into_iter().for_each(|operand| self.u16(operand));
        }
    }
}
