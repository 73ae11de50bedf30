//! `StringConcatFactory`, as a chain of appends.

use jitfuzz_classfile::{ClassFile, Constant, CpIndex, FieldType, Opcode, Primitive};

use super::emit::{self, Emitter, object};
use super::{IndyError, STRING, Site, Spun, require};

/// In a recipe, the place of the next argument of the call.
const ARGUMENT: u16 = 1;
/// In a recipe, the place of the next static argument.
const CONSTANT: u16 = 2;

pub(super) fn spin_plain(site: Site<'_>, class: &mut ClassFile) -> Spun {
    let recipe = vec![ARGUMENT; site.descriptor.params.len()];
    spin(&site, &recipe, class)
}

pub(super) fn spin_recipe(mut site: Site<'_>, class: &mut ClassFile) -> Spun {
    let recipe = site.caller.pool.string(site.argument()?)?;
    spin(&site, &recipe, class)
}

fn spin(site: &Site<'_>, recipe: &[u16], class: &mut ClassFile) -> Spun {
    let count = |tag| recipe.iter().filter(|&&unit| unit == tag).count();
    let fits =
        count(ARGUMENT) == site.descriptor.params.len() && count(CONSTANT) == site.arguments.len();
    require(fits, "the recipe does not fit the arguments")?;
    let Some(result @ FieldType::Object(_)) = &site.descriptor.result else {
        return Err(IndyError::Invalid(
            "a concatenation must give a string".into(),
        ));
    };
    emit::entry(class, &site.descriptor, |code| {
        code.start_text();
        let mut argument = 0;
        let mut constant = 0;
        for piece in recipe.split_inclusive(|&unit| unit == ARGUMENT || unit == CONSTANT) {
            match piece {
                [text @ .., ARGUMENT] => {
                    code.append_text(text);
                    code.param(argument);
                    code.append(&site.descriptor.params[argument]);
                    argument += 1;
                }
                [text @ .., CONSTANT] => {
                    code.append_text(text);
                    append_constant(code, site, site.arguments[constant])?;
                    constant += 1;
                }
                text => code.append_text(text),
            }
        }
        code.finish_text();
        code.convert(&object(STRING), result)
    })
}

fn append_constant(code: &mut Emitter<'_>, site: &Site<'_>, index: CpIndex) -> Spun {
    let constant = site.caller.pool.get(index);
    let (load, number) = match constant {
        Constant::Integer(_) => (Opcode::LdcW, Primitive::Int),
        Constant::Float(_) => (Opcode::LdcW, Primitive::Float),
        Constant::Long(_) => (Opcode::Ldc2W, Primitive::Long),
        Constant::Double(_) => (Opcode::Ldc2W, Primitive::Double),
        Constant::String(_) => {
            code.append_text(&site.caller.pool.string(index)?);
            return Ok(());
        }
        _ => {
            return Err(IndyError::Unsupported(
                "concatenating a constant that is no string or number".into(),
            ));
        }
    };
    let index = code.pool.add(constant.clone());
    code.pooled(load, index);
    code.append(&FieldType::Primitive(number));
    Ok(())
}
