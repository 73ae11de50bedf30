//! Classes, methods and instructions as text in the manner of `javap -c`. Damaged code is shown, never refused.

use std::fmt::{self, Display, Formatter};

use crate::{
    Access, ClassFile, Code, Constant, ConstantPool, CpIndex, Instruction, Method, Operand,
    PoolError, instructions,
};

/// Displays as whatever the closure writes.
struct Text<F>(F);

impl<F: Fn(&mut Formatter<'_>) -> fmt::Result> Display for Text<F> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0(f)
    }
}

fn text(write: impl Fn(&mut Formatter<'_>) -> fmt::Result) -> impl Display {
    Text(write)
}

impl ClassFile {
    /// A listing of the class with all its members.
    pub fn disassemble(&self) -> impl Display {
        text(move |f| {
            let (sort, flags) = if self.is_interface() {
                ("interface", &VISIBILITY[..])
            } else if self.is_value_class() {
                ("value class", CLASS_FLAGS)
            } else {
                ("class", CLASS_FLAGS)
            };
            write!(f, "{}{sort} {}", keywords(self.access, flags), self.name)?;
            if let Some(name) = &self.super_name {
                write!(f, " extends {name}")?;
            }
            if !self.interfaces.is_empty() {
                write!(f, " implements {}", self.interfaces.join(", "))?;
            }
            writeln!(
                f,
                "  // version {}.{}",
                self.version.major, self.version.minor
            )?;
            for field in &self.fields {
                let visibility = keywords(field.access, &VISIBILITY);
                let flags = keywords(field.access, FIELD_FLAGS);
                write!(
                    f,
                    "  {visibility}{flags}{}:{}",
                    field.name, field.descriptor
                )?;
                if let Some(value) = field.constant {
                    write!(f, " = {}", constant(&self.pool, value))?;
                }
                writeln!(f)?;
            }
            for method in &self.methods {
                write!(f, "\n{}", method.disassemble(&self.pool))?;
            }
            Ok(())
        })
    }
}

impl Method {
    /// A listing of the method, given its class's pool.
    pub fn disassemble(&self, pool: &ConstantPool) -> impl Display {
        text(move |f| {
            let visibility = keywords(self.access, &VISIBILITY);
            let flags = keywords(self.access, METHOD_FLAGS);
            writeln!(f, "  {visibility}{flags}{}{}", self.name, self.descriptor)?;
            if let Some(code) = &self.code {
                body(f, code, pool)?;
            }
            Ok(())
        })
    }
}

impl Instruction {
    /// The mnemonic and the operand on one line, given the class's pool.
    pub fn disassemble(&self, pool: &ConstantPool) -> impl Display {
        text(move |f| {
            write!(f, "{}{}", if self.wide { "wide " } else { "" }, self.opcode)?;
            match &self.operand {
                Operand::None => Ok(()),
                Operand::Local(_) if self.len == 1 => Ok(()),
                Operand::Int(value) => write!(f, " {value}"),
                Operand::Local(local) => write!(f, " {local}"),
                Operand::Iinc { local, delta } => write!(f, " {local}, {delta}"),
                Operand::Pool(index) => write!(f, " {}", constant(pool, *index)),
                Operand::MultiArray { class, dimensions } => {
                    write!(f, " {}, {dimensions}", constant(pool, *class))
                }
                Operand::NewArray(element) => write!(f, " {}", element.name()),
                Operand::Target(target) => write!(f, " {target}"),
                Operand::Switch(switch) => {
                    f.write_str(" { ")?;
                    for (key, target) in &switch.cases {
                        write!(f, "{key}: {target}, ")?;
                    }
                    write!(f, "default: {} }}", switch.default)
                }
            }
        })
    }
}

type Keyword = (Access, &'static str);

const VISIBILITY: [Keyword; 3] = [
    (Access::PUBLIC, "public"),
    (Access::PROTECTED, "protected"),
    (Access::PRIVATE, "private"),
];
const CLASS_FLAGS: &[Keyword] = &[
    (Access::PUBLIC, "public"),
    (Access::ABSTRACT, "abstract"),
    (Access::FINAL, "final"),
];
const FIELD_FLAGS: &[Keyword] = &[
    (Access::STATIC, "static"),
    (Access::FINAL, "final"),
    (Access::VOLATILE, "volatile"),
];
const METHOD_FLAGS: &[Keyword] = &[
    (Access::ABSTRACT, "abstract"),
    (Access::STATIC, "static"),
    (Access::FINAL, "final"),
    (Access::SYNCHRONIZED, "synchronized"),
    (Access::NATIVE, "native"),
];

fn keywords(access: Access, table: &[Keyword]) -> String {
    table
        .iter()
        .filter(|(flag, _)| access.contains(*flag))
        .flat_map(|(_, word)| [word, " "])
        .collect()
}

fn body(f: &mut Formatter<'_>, code: &Code, pool: &ConstantPool) -> fmt::Result {
    writeln!(
        f,
        "    stack={}, locals={}",
        code.max_stack, code.max_locals
    )?;
    for instruction in instructions(&code.bytes) {
        match instruction {
            Ok(instruction) => writeln!(
                f,
                "    {:>5}: {}",
                instruction.bci,
                instruction.disassemble(pool)
            )?,
            Err(error) => writeln!(f, "    <{error}>")?,
        }
    }
    for handler in &code.handlers {
        let caught = handler
            .catch_type
            .map_or_else(|| "any".into(), |class| constant(pool, class));
        writeln!(
            f,
            "    catch {caught} in {}..{} at {}",
            handler.start, handler.end, handler.target
        )?;
    }
    Ok(())
}

fn constant(pool: &ConstantPool, index: CpIndex) -> String {
    describe(pool, index).unwrap_or_else(|error| format!("<{error}>"))
}

fn describe(pool: &ConstantPool, index: CpIndex) -> Result<String, PoolError> {
    let member = |index| {
        pool.member(index)
            .map(|m| format!("{}.{}:{}", m.class, m.name, m.descriptor))
    };
    Ok(match *pool.get(index) {
        Constant::Integer(value) => value.to_string(),
        Constant::Long(value) => format!("{value}L"),
        Constant::Float(bits) if f32::from_bits(bits).is_nan() => format!("NaN({bits:#x})f"),
        Constant::Float(bits) => format!("{:?}f", f32::from_bits(bits)),
        Constant::Double(bits) if f64::from_bits(bits).is_nan() => format!("NaN({bits:#x})d"),
        Constant::Double(bits) => format!("{:?}d", f64::from_bits(bits)),
        Constant::String(_) => format!("{:?}", String::from_utf16_lossy(&pool.string(index)?)),
        Constant::Class(_) => pool.class_name(index)?.into(),
        Constant::Member(..) => member(index)?,
        Constant::MethodHandle(kind, target) => format!("{kind:?} {}", member(target)?),
        Constant::MethodType(_) => pool.method_type(index)?.into(),
        Constant::Dynamic(..) | Constant::InvokeDynamic(..) => {
            let site = pool.dynamic(index)?;
            format!(
                "{}:{} from bootstrap {}",
                site.name, site.descriptor, site.bootstrap
            )
        }
        _ => {
            return Err(PoolError {
                index,
                expected: "an operand",
            });
        }
    })
}
