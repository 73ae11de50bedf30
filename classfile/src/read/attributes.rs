//! Walks attribute tables (JVMS 4.7), and reads the attributes of a class.
//!
//! An attribute counts only from the version that introduced it. One that the model has no field for is kept as bytes.

use super::constants::check_field;
use super::{Input, Parsed, members, require};
use crate::{
    Access, Attribute, BootstrapMethod, ClassFile, Constant, ConstantPool, InnerClass,
    RecordComponent, Version,
};

/// What a visitor made of an attribute.
#[derive(PartialEq)]
pub(super) enum Seen {
    /// It has put all of it into the model.
    Modelled(Count),
    /// It has read all of it, only to check it.
    Checked(Count),
    Skipped,
}

/// How many attributes of one name a table may hold.
#[derive(PartialEq)]
pub(super) enum Count {
    One,
    Many,
}

/// Gives the attributes that the visitor has not put into the model.
pub(super) fn each<'a>(
    input: &mut Input<'a>,
    pool: &ConstantPool,
    mut visit: impl FnMut(&str, &mut Input<'a>) -> Parsed<Seen>,
) -> Parsed<Vec<Attribute>> {
    let mut unique = Vec::new();
    let mut others = Vec::new();
    for remaining in (0..input.u16()?).rev() {
        let name = pool.utf8(input.index()?)?;
        let length = input.u32()?;
        let bytes = input.bytes(length as usize)?;
        let mut body = Input(bytes);
        let seen = visit(name, &mut body)?;
        require!(
            seen == Seen::Skipped || body.0.is_empty(),
            "the {name} attribute has the wrong length"
        );
        require!(!unique.contains(&name), "there are two {name} attributes");
        if matches!(seen, Seen::Modelled(Count::One) | Seen::Checked(Count::One)) && remaining > 0 {
            unique.push(name);
        }
        if !matches!(seen, Seen::Modelled(_)) {
            others.push(Attribute {
                name: name.into(),
                bytes: bytes.into(),
            });
        }
    }
    Ok(others)
}

/// The attributes that a class, a field and a method may all have.
pub(super) fn of_any_declaration(
    name: &str,
    body: &mut Input<'_>,
    pool: &ConstantPool,
    version: Version,
) -> Parsed<Seen> {
    Ok(match name {
        "Synthetic" | "Deprecated" => Seen::Checked(Count::Many),
        "Signature" if version.major >= 49 => {
            pool.utf8(body.index()?)?;
            Seen::Checked(Count::One)
        }
        _ => Seen::Skipped,
    })
}

pub(super) fn of_class(
    input: &mut Input<'_>,
    pool: &ConstantPool,
    class: &mut ClassFile,
) -> Parsed<Vec<Attribute>> {
    let version = class.version;
    let others = each(input, pool, |name, body| {
        match (name, version.major) {
            ("SourceFile", _) => class.source_file = Some(pool.utf8(body.index()?)?.into()),
            ("InnerClasses", _) => {
                class.inner_classes = body.list(|input| inner_class(input, pool, version))?
            }
            ("EnclosingMethod", 49..) => {
                pool.class_name(body.index()?)?;
                body.optional_index()?
                    .map(|method| pool.name_and_type(method))
                    .transpose()?;
                return Ok(Seen::Checked(Count::One));
            }
            ("BootstrapMethods", 51..) => {
                class.bootstrap_methods = body.list(|input| bootstrap_method(input, pool))?
            }
            ("NestHost", 55..) => class.nest_host = Some(pool.class_name(body.index()?)?.into()),
            ("NestMembers", 55..) => class.nest_members = body.class_names(pool)?,
            ("Record", 60..) => {
                class.record_components = body.list(|input| component(input, pool, version))?;
                class.is_record = true;
            }
            ("PermittedSubclasses", 61..) => {
                require!(
                    !class.access.contains(Access::FINAL),
                    "a final class permits subclasses"
                );
                class.permitted_subclasses = Some(body.class_names(pool)?);
            }
            _ => return of_any_declaration(name, body, pool, version),
        }
        Ok(Seen::Modelled(Count::One))
    })?;
    require!(
        class.nest_host.is_none() || class.nest_members.is_empty(),
        "the class is both a nest's host and a member"
    );
    Ok(others)
}

fn component(
    input: &mut Input<'_>,
    pool: &ConstantPool,
    version: Version,
) -> Parsed<RecordComponent> {
    let (name, descriptor) = (pool.utf8(input.index()?)?, pool.utf8(input.index()?)?);
    check_field(name, descriptor)?;
    Ok(RecordComponent {
        name: name.into(),
        descriptor: descriptor.into(),
        attributes: each(input, pool, |name, body| {
            of_any_declaration(name, body, pool, version)
        })?,
    })
}

fn inner_class(input: &mut Input<'_>, pool: &ConstantPool, version: Version) -> Parsed<InnerClass> {
    let inner = InnerClass {
        name: pool.class_name(input.index()?)?.into(),
        outer: input
            .optional_index()?
            .map(|index| pool.class_name(index))
            .transpose()?
            .map(String::from),
        simple_name: input
            .optional_index()?
            .map(|index| pool.utf8(index))
            .transpose()?
            .map(String::from),
        access: members::class_flags(Access(input.u16()?), version)?,
    };
    require!(
        inner.outer.as_ref() != Some(&inner.name),
        "{} is its own outer class",
        inner.name
    );
    Ok(inner)
}

fn bootstrap_method(input: &mut Input<'_>, pool: &ConstantPool) -> Parsed<BootstrapMethod> {
    use Constant::*;
    let method = BootstrapMethod {
        handle: input.index()?,
        arguments: input.list(Input::index)?,
    };
    pool.method_handle(method.handle)?;
    for &argument in &method.arguments {
        let is_number = matches!(
            pool.get(argument),
            Integer(_) | Float(_) | Long(_) | Double(_)
        );
        let is_object = matches!(
            pool.get(argument),
            Class(_) | String(_) | MethodHandle(..) | MethodType(_) | Dynamic(..)
        );
        require!(
            is_number || is_object,
            "the bootstrap argument {argument} is not a loadable constant"
        );
    }
    Ok(method)
}
