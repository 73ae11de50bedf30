//! `SwitchBootstraps`. Given a value and the label to start from, the call gives the first label that matches, the
//! count of labels if none does, and -1 for null.

use jitfuzz_classfile::{ClassFile, Constant, CpIndex, FieldType, Kind, Opcode, Primitive};

use super::emit::{self, Emitter, Jump};
use super::{IndyError, STRING, Site, Spun, bootstrap};

enum Label {
    Type(String),
    Text(Vec<u16>),
    Number(i32),
    EnumConstant { class: String, name: Vec<u16> },
}

pub(super) fn spin_types(site: Site<'_>, class: &mut ClassFile) -> Spun {
    spin(&site, class, Label::Text)
}

/// Here a string names a constant of the enum that is switched on.
pub(super) fn spin_enum(site: Site<'_>, class: &mut ClassFile) -> Spun {
    let Some(FieldType::Object(selector)) = site.descriptor.params.first() else {
        return Err(IndyError::Invalid(
            "an enum switch must take an enum".into(),
        ));
    };
    spin(&site, class, |name| Label::EnumConstant {
        class: selector.clone(),
        name,
    })
}

fn spin(site: &Site<'_>, class: &mut ClassFile, of_string: impl Fn(Vec<u16>) -> Label) -> Spun {
    const INT: FieldType = FieldType::Primitive(Primitive::Int);
    match (&site.descriptor.params[..], &site.descriptor.result) {
        ([selector, INT], Some(INT)) if selector.kind() == Kind::Ref => {}
        ([_, INT], Some(INT)) => {
            return Err(IndyError::Unsupported(
                "a pattern switch on a primitive".into(),
            ));
        }
        _ => {
            return Err(IndyError::Invalid(format!(
                "a switch cannot have the type {}",
                site.descriptor
            )));
        }
    }
    let pool = &site.caller.pool;
    emit::entry(class, &site.descriptor, |code| {
        code.param(0);
        code.return_unless(Opcode::Ifnonnull, -1);
        for (position, &index) in (0..).zip(site.arguments) {
            let label = match *pool.get(index) {
                Constant::Class(_) => Label::Type(pool.class_name(index)?.into()),
                Constant::String(_) => of_string(pool.string(index)?),
                Constant::Integer(value) => Label::Number(value),
                _ => enum_description(site.caller, index).ok_or_else(|| {
                    IndyError::Unsupported(format!("the switch label in constant {index}"))
                })?,
            };
            code.param(1);
            code.int(position);
            let passed = code.jump(Opcode::IfIcmpgt);
            return_on_match(code, &label, position);
            code.land(passed);
        }
        code.int(site.arguments.len() as i32);
        Ok(())
    })
}

/// Reads what javac writes for a qualified enum constant: `EnumDesc.of(ClassDesc.of(class), name)`, as constants.
fn enum_description(caller: &ClassFile, index: CpIndex) -> Option<Label> {
    let arguments_of = |index, class| {
        let (method, arguments) = bootstrap(caller, index).ok()?;
        let (&factory, arguments) = arguments.split_first()?;
        let (_, factory) = caller.pool.method_handle(factory).ok()?;
        (method == ("java/lang/invoke/ConstantBootstraps", "invoke")
            && (factory.class, factory.name) == (class, "of"))
            .then_some(arguments)
    };
    let &[class, name] = arguments_of(index, "java/lang/Enum$EnumDesc")? else {
        return None;
    };
    let &[class] = arguments_of(class, "java/lang/constant/ClassDesc")? else {
        return None;
    };
    let class = String::from_utf16(&caller.pool.string(class).ok()?)
        .ok()?
        .replace('.', "/");
    FieldType::from_class_name(&class).ok()?;
    Some(Label::EnumConstant {
        class,
        name: caller.pool.string(name).ok()?,
    })
}

fn return_on_match(code: &mut Emitter<'_>, label: &Label, position: i32) {
    let return_if_equal_to = |code: &mut Emitter<'_>| {
        code.call(
            Opcode::Invokevirtual,
            STRING,
            "equals",
            "(Ljava/lang/Object;)Z",
        );
        code.return_unless(Opcode::Ifeq, position);
    };
    match label {
        Label::Type(class) => {
            code.param(0);
            code.typed(Opcode::Instanceof, class);
            code.return_unless(Opcode::Ifeq, position);
        }
        Label::Text(text) => {
            code.string(text);
            code.param(0);
            return_if_equal_to(code);
        }
        Label::Number(value) => {
            for (class, getter, descriptor) in [
                ("java/lang/Number", "intValue", "()I"),
                ("java/lang/Character", "charValue", "()C"),
            ] {
                let other = skip_unless_instance(code, class);
                read(code, class, getter, descriptor);
                code.int(*value);
                code.return_unless(Opcode::IfIcmpne, position);
                code.land(other);
            }
        }
        Label::EnumConstant { class, name } => {
            let other = skip_unless_instance(code, class);
            code.string(name);
            read(code, "java/lang/Enum", "name", "()Ljava/lang/String;");
            return_if_equal_to(code);
            code.land(other);
        }
    }
}

fn skip_unless_instance(code: &mut Emitter<'_>, class: &str) -> Jump {
    code.param(0);
    code.typed(Opcode::Instanceof, class);
    code.jump(Opcode::Ifeq)
}

fn read(code: &mut Emitter<'_>, class: &str, getter: &str, descriptor: &str) {
    code.param(0);
    code.typed(Opcode::Checkcast, class);
    code.call(Opcode::Invokevirtual, class, getter, descriptor);
}
