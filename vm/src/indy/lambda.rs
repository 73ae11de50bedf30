//! `LambdaMetafactory`. The spun class is the lambda's own: it holds what was captured, and forwards to the target.

use jitfuzz_classfile::{
    Access, ClassFile, Constant, Field, FieldType, HandleKind, Kind, MemberRef, MethodDescriptor,
    Opcode,
};

use super::emit::{self, Emitter, object};
use super::{IndyError, OBJECT, Site, Spun, require};

// The flags of `altMetafactory`.
const SERIALIZABLE: i32 = 1;
const MARKERS: i32 = 2;
const BRIDGES: i32 = 4;

const INSTANCE: &str = "instance";

pub(super) fn spin(mut site: Site<'_>, class: &mut ClassFile) -> Spun {
    let pool = &site.caller.pool;
    let Some(FieldType::Object(interface)) = site.descriptor.result.clone() else {
        return Err(IndyError::Invalid(
            "a lambda must implement an interface".into(),
        ));
    };
    let mut erasures = vec![pool.method_type(site.argument()?)?];
    let target = Target::new(pool.method_handle(site.argument()?)?)?;
    let instantiated = MethodDescriptor::parse(pool.method_type(site.argument()?)?)?;
    let mut interfaces = vec![interface.as_str()];
    let flags = if site.arguments.is_empty() {
        0
    } else {
        int_argument(&mut site)?
    };
    if flags & MARKERS != 0 {
        for _ in 0..int_argument(&mut site)? {
            interfaces.push(pool.class_name(site.argument()?)?);
        }
    }
    if flags & BRIDGES != 0 {
        for _ in 0..int_argument(&mut site)? {
            erasures.push(pool.method_type(site.argument()?)?);
        }
    }
    if flags & SERIALIZABLE != 0 {
        interfaces.push("java/io/Serializable");
    }
    for name in interfaces {
        require(!name.starts_with('['), "an array is no marker interface")?;
        if !class.interfaces.iter().any(|known| known == name) {
            class.interfaces.push(name.into());
        }
    }

    let own = class.name.clone();
    let captured = &site.descriptor.params;
    add_factory(class, &own, &site.descriptor)?;
    for erasure in erasures {
        if class.method(site.name, erasure).is_none() {
            let erased = MethodDescriptor::parse(erasure)?;
            emit::method(class, Access::PUBLIC, site.name, &erased, |code| {
                target.forward(code, &own, captured, &erased, &instantiated)
            })?;
        }
    }
    Ok(())
}

fn int_argument(site: &mut Site<'_>) -> Spun<i32> {
    match site.caller.pool.get(site.argument()?) {
        &Constant::Integer(value) => Ok(value),
        _ => Err(IndyError::Invalid(
            "a bootstrap argument is not an int".into(),
        )),
    }
}

fn capture_name(position: usize) -> String {
    format!("capture{position}")
}

/// Adds the fields, the constructor and the entry. A lambda that captures nothing has one instance.
fn add_factory(class: &mut ClassFile, own: &str, site: &MethodDescriptor) -> Spun {
    let field =
        |access, name: String, holds: &FieldType| Field::new(access, name, holds.to_string());
    let captured = site.params.iter().enumerate();
    class.fields.extend(
        captured
            .clone()
            .map(|(position, holds)| field(Access::FINAL, capture_name(position), holds)),
    );
    let constructor = MethodDescriptor {
        params: site.params.clone(),
        result: None,
    };
    emit::method(class, Access::PUBLIC, "<init>", &constructor, |code| {
        code.op(Opcode::Aload0);
        code.call(Opcode::Invokespecial, OBJECT, "<init>", "()V");
        for (position, holds) in captured {
            code.op(Opcode::Aload0);
            code.param(position);
            code.field(Opcode::Putfield, own, &capture_name(position), holds);
        }
        Ok(())
    })?;
    let construct = |code: &mut Emitter<'_>| {
        code.call_slots = constructor.param_slots();
        code.typed(Opcode::New, own);
        code.op(Opcode::Dup);
        for position in 0..site.params.len() {
            code.param(position);
        }
        code.call(
            Opcode::Invokespecial,
            own,
            "<init>",
            &constructor.to_string(),
        );
        Ok(())
    };
    if !site.params.is_empty() {
        return emit::entry(class, site, construct);
    }
    let itself = object(own);
    class.fields.push(field(
        Access::STATIC | Access::FINAL,
        INSTANCE.into(),
        &itself,
    ));
    emit::method(class, Access::STATIC, "<clinit>", &constructor, |code| {
        construct(code)?;
        code.field(Opcode::Putstatic, own, INSTANCE, &itself);
        Ok(())
    })?;
    emit::entry(class, site, |code| {
        code.field(Opcode::Getstatic, own, INSTANCE, &itself);
        Ok(())
    })
}

/// The method that a lambda calls.
struct Target<'a> {
    kind: HandleKind,
    member: MemberRef<'a>,
    /// Its type as a function: a receiver is its first parameter, and a constructor gives its object.
    function: MethodDescriptor,
}

impl<'a> Target<'a> {
    fn new((kind, member): (HandleKind, MemberRef<'a>)) -> Spun<Target<'a>> {
        let mut function = MethodDescriptor::parse(member.descriptor)?;
        let holder = FieldType::from_class_name(member.class)?;
        match kind {
            HandleKind::InvokeStatic => {}
            HandleKind::NewInvokeSpecial => {
                require(
                    matches!(holder, FieldType::Object(_)),
                    "an array has no constructor",
                )?;
                function.result = Some(holder);
            }
            _ => function.params.insert(0, holder),
        }
        require(
            member.name != "<clinit>" && function.param_slots() <= u8::MAX.into(),
            "the target cannot be called",
        )?;
        Ok(Target {
            kind,
            member,
            function,
        })
    }

    fn forward(
        &self,
        code: &mut Emitter<'_>,
        own: &str,
        captured: &[FieldType],
        erased: &MethodDescriptor,
        instantiated: &MethodDescriptor,
    ) -> Spun {
        let wanted = &self.function.params;
        let arity = erased.params.len();
        require(
            instantiated.params.len() == arity && captured.len() + arity == wanted.len(),
            "wrong count of parameters",
        )?;
        code.call_slots = self.function.param_slots();
        if self.kind == HandleKind::NewInvokeSpecial {
            code.typed(Opcode::New, self.member.class);
            code.op(Opcode::Dup);
        }
        for (position, holds) in captured.iter().enumerate() {
            code.op(Opcode::Aload0);
            code.field(Opcode::Getfield, own, &capture_name(position), holds);
            code.convert(holds, &wanted[position])?;
        }
        for (position, actual) in instantiated.params.iter().enumerate() {
            code.param(position);
            code.convert(&erased.params[position], actual)?;
            code.convert(actual, &wanted[captured.len() + position])?;
        }
        let method = code.pool.add_member(self.member);
        match self.kind {
            HandleKind::InvokeStatic => code.pooled(Opcode::Invokestatic, method),
            HandleKind::InvokeVirtual => code.pooled(Opcode::Invokevirtual, method),
            HandleKind::InvokeInterface => {
                code.call_interface(method, self.function.param_slots() as u8)
            }
            HandleKind::InvokeSpecial | HandleKind::NewInvokeSpecial => {
                code.pooled(Opcode::Invokespecial, method)
            }
            _ => {
                return Err(IndyError::Invalid(
                    "a lambda's target cannot be a field".into(),
                ));
            }
        }
        match (&self.function.result, &erased.result) {
            (Some(given), Some(wanted)) => code.convert(given, wanted)?,
            (Some(given), None) if matches!(given.kind(), Kind::Long | Kind::Double) => {
                code.op(Opcode::Pop2)
            }
            (Some(_), None) => code.op(Opcode::Pop),
            (None, wanted) => require(
                wanted.is_none(),
                "a void method cannot give the lambda's result",
            )?,
        }
        Ok(())
    }
}
