//! Reads the constant pool, and checks each entry's references, names and descriptors (JVMS 4.2 to 4.4).

use super::{Input, ParseError, Parsed, require};
use crate::descriptor::{is_class_name, is_field_descriptor, walk_method};
use crate::{Access, ClassFile, Constant, ConstantPool, CpIndex, HandleKind, MemberKind, Version};

pub(super) fn read(input: &mut Input<'_>, version: Version) -> Parsed<ConstantPool> {
    let count = usize::from(input.u16()?);
    let mut entries = Vec::with_capacity(count.min(input.0.len()));
    entries.push(Constant::Unusable);
    while entries.len() < count {
        let entry = entry(input, version)?;
        let takes_two = matches!(entry, Constant::Long(_) | Constant::Double(_));
        entries.push(entry);
        if takes_two {
            entries.push(Constant::Unusable);
        }
    }
    require!(
        entries.len() == count,
        "the constant pool does not fit its count of {count}"
    );
    Ok(ConstantPool::from_entries(entries))
}

fn entry(input: &mut Input<'_>, version: Version) -> Parsed<Constant> {
    Ok(match (input.u8()?, version.major) {
        (1, _) => {
            let length = input.u16()?;
            text(input.bytes(length.into())?, version)
                .ok_or_else(|| ParseError::Malformed("a constant is not modified UTF-8".into()))?
        }
        (3, _) => Constant::Integer(i32::from_be_bytes(input.array()?)),
        (4, _) => Constant::Float(input.u32()?),
        (5, _) => Constant::Long(i64::from_be_bytes(input.array()?)),
        (6, _) => Constant::Double(u64::from_be_bytes(input.array()?)),
        (7, _) => Constant::Class(input.index()?),
        (8, _) => Constant::String(input.index()?),
        (9, _) => Constant::Member(MemberKind::Field, input.index()?, input.index()?),
        (10, _) => Constant::Member(MemberKind::Method, input.index()?, input.index()?),
        (11, _) => Constant::Member(MemberKind::InterfaceMethod, input.index()?, input.index()?),
        (12, _) => Constant::NameAndType(input.index()?, input.index()?),
        (15, 51..) => Constant::MethodHandle(handle_kind(input.u8()?)?, input.index()?),
        (16, 51..) => Constant::MethodType(input.index()?),
        (17, 55..) => Constant::Dynamic(input.u16()?, input.index()?),
        (18, 51..) => Constant::InvokeDynamic(input.u16()?, input.index()?),
        (19, 53..) => Constant::Module(input.index()?),
        (20, 53..) => Constant::Package(input.index()?),
        (tag, major) => {
            return Err(ParseError::Malformed(format!(
                "version {major} has no constant with tag {tag}"
            )));
        }
    })
}

fn handle_kind(byte: u8) -> Parsed<HandleKind> {
    use HandleKind::*;
    [
        GetField,
        GetStatic,
        PutField,
        PutStatic,
        InvokeVirtual,
        InvokeStatic,
        InvokeSpecial,
        NewInvokeSpecial,
        InvokeInterface,
    ]
    .into_iter()
    .find(|&kind| kind as u8 == byte)
    .ok_or_else(|| ParseError::Malformed(format!("a method handle has the unknown kind {byte}")))
}

/// Decodes modified UTF-8 (JVMS 4.4.7). HotSpot allows needlessly long forms up to version 47.
fn text(bytes: &[u8], version: Version) -> Option<Constant> {
    if bytes.iter().all(|byte| (1..0x80).contains(byte)) {
        return str::from_utf8(bytes)
            .ok()
            .map(|text| Constant::Utf8(text.into()));
    }
    let lenient = version.major <= 47;
    let mut units = Vec::with_capacity(bytes.len());
    let mut bytes = bytes.iter().map(|&byte| u16::from(byte));
    while let Some(first) = bytes.next() {
        let mut tail = || {
            bytes
                .next()
                .filter(|byte| byte & 0xc0 == 0x80)
                .map(|byte| byte & 0x3f)
        };
        units.push(match first {
            0x01..0x80 => first,
            0xc0..0xe0 => Some((first & 0x1f) << 6 | tail()?)
                .filter(|&unit| lenient || unit == 0 || unit >= 0x80)?,
            0xe0..0xf0 => Some(first << 12 | tail()? << 6 | tail()?)
                .filter(|&unit| lenient || unit >= 0x800)?,
            _ => return None,
        });
    }
    Some(String::from_utf16(&units).map_or(Constant::Utf16(units), Constant::Utf8))
}

pub(super) fn check(class: &ClassFile) -> Parsed<()> {
    let pool = &class.pool;
    for (index, entry) in pool.entries().iter().enumerate() {
        let index = CpIndex(index as u16);
        match *entry {
            Constant::Class(name) => {
                let name = pool.utf8(name)?;
                let is_array = name.starts_with('[') && is_field_descriptor(name);
                require!(
                    is_array || is_class_name(name),
                    "`{name}` is not a class name"
                );
            }
            Constant::String(text) if !matches!(pool.get(text), Constant::Utf16(_)) => {
                _ = pool.utf8(text)?
            }
            Constant::NameAndType(..) => match pool.name_and_type(index)? {
                (name, descriptor) if descriptor.starts_with('(') => {
                    _ = check_method(name, descriptor)?
                }
                (name, descriptor) => check_field(name, descriptor)?,
            },
            Constant::Member(kind, ..) => {
                let member = pool.member(index)?;
                let is_method = member.descriptor.starts_with('(');
                require!(
                    is_method == (kind != MemberKind::Field),
                    "{index} has the wrong sort of descriptor"
                );
                require!(
                    kind != MemberKind::Method || member.name != "<clinit>",
                    "{index} refers to <clinit>"
                );
            }
            Constant::MethodHandle(..) => check_handle(class, index)?,
            Constant::MethodType(descriptor) => _ = check_method("type", pool.utf8(descriptor)?)?,
            Constant::Dynamic(..) | Constant::InvokeDynamic(..) => {
                let site = pool.dynamic(index)?;
                let is_call = matches!(entry, Constant::InvokeDynamic(..));
                require!(
                    site.descriptor.starts_with('(') == is_call,
                    "{index} has the wrong sort of descriptor"
                );
                require!(
                    usize::from(site.bootstrap) < class.bootstrap_methods.len(),
                    "{index} has no bootstrap method"
                );
            }
            Constant::Module(name) | Constant::Package(name) => {
                pool.utf8(name)?;
                require!(
                    class.access.contains(Access::MODULE),
                    "{index} belongs in a module descriptor"
                );
            }
            _ => {}
        }
    }
    Ok(())
}

fn check_handle(class: &ClassFile, index: CpIndex) -> Parsed<()> {
    use HandleKind::*;
    let (kind, member) = class.pool.method_handle(index)?;
    let fits = match member.kind {
        MemberKind::Field => matches!(kind, GetField | GetStatic | PutField | PutStatic),
        MemberKind::Method => matches!(
            kind,
            InvokeVirtual | InvokeStatic | InvokeSpecial | NewInvokeSpecial
        ),
        MemberKind::InterfaceMethod => {
            kind == InvokeInterface
                || (matches!(kind, InvokeStatic | InvokeSpecial) && class.version.major >= 52)
        }
    };
    let constructs = member.kind != MemberKind::Field && member.name == "<init>";
    require!(
        fits && constructs == (kind == NewInvokeSpecial),
        "the method handle {index} does not fit its member"
    );
    Ok(())
}

fn is_unqualified(name: &str) -> bool {
    !name.is_empty()
        && !name
            .bytes()
            .any(|byte| matches!(byte, b'.' | b';' | b'[' | b'/'))
}

pub(super) fn check_field(name: &str, descriptor: &str) -> Parsed<()> {
    require!(is_unqualified(name), "`{name}` is not a field name");
    require!(
        is_field_descriptor(descriptor),
        "the field {name} has the illegal descriptor `{descriptor}`"
    );
    Ok(())
}

/// Checks a method's name and descriptor, and gives the slots of its parameters.
pub(super) fn check_method(name: &str, descriptor: &str) -> Parsed<usize> {
    let is_special = matches!(name, "<init>" | "<clinit>");
    require!(
        is_special || (is_unqualified(name) && !name.contains(['<', '>'])),
        "`{name}` is not a method name"
    );
    match walk_method(descriptor, |_| ()) {
        Some((result, slots)) if !is_special || result.is_none() => Ok(slots),
        _ => Err(ParseError::Malformed(format!(
            "the method {name} has the illegal descriptor `{descriptor}`"
        ))),
    }
}
