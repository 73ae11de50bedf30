//! Links `invokedynamic` without method handles: each call site becomes a small class of ordinary bytecode.
//!
//! The VM runs a spun class unverified, so its code must be type-safe whatever the bootstrap arguments say: every
//! mismatch is either refused here or cast at run time. The class has the caller's access rights, and its frames stay
//! out of stack traces.

mod concat;
mod emit;
mod lambda;
mod record;
mod switch;
#[cfg(test)]
mod tests;

use jitfuzz_classfile::{Access, ClassFile, CpIndex, DescriptorError, MethodDescriptor, PoolError};

/// The spun class's static method that stands for the call site, and has its descriptor.
pub(crate) const ENTRY: &str = "call$site";

const OBJECT: &str = "java/lang/Object";
const STRING: &str = "java/lang/String";

/// Why a call site cannot be linked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum IndyError {
    /// The JDK would link it, and this VM does not.
    #[error("{0}")]
    Unsupported(String),
    /// The JDK would throw a `BootstrapMethodError`.
    #[error("{0}")]
    Invalid(String),
}

impl From<PoolError> for IndyError {
    fn from(error: PoolError) -> IndyError {
        IndyError::Invalid(error.to_string())
    }
}

impl From<DescriptorError> for IndyError {
    fn from(error: DescriptorError) -> IndyError {
        IndyError::Invalid(error.to_string())
    }
}

type Spun<T = ()> = Result<T, IndyError>;

fn require(holds: bool, otherwise: &str) -> Spun {
    if holds {
        Ok(())
    } else {
        Err(IndyError::Invalid(otherwise.into()))
    }
}

/// A call site, as its bootstrap method would see it.
struct Site<'a> {
    caller: &'a ClassFile,
    name: &'a str,
    descriptor: MethodDescriptor,
    /// The static arguments that are yet to be taken.
    arguments: &'a [CpIndex],
}

impl Site<'_> {
    fn argument(&mut self) -> Spun<CpIndex> {
        self.arguments
            .split_off_first()
            .copied()
            .ok_or_else(|| IndyError::Invalid("too few bootstrap arguments".into()))
    }
}

/// The class and name of the bootstrap method of a call site or a computed constant, and its static arguments.
fn bootstrap(caller: &ClassFile, index: CpIndex) -> Spun<((&str, &str), &[CpIndex])> {
    let method = caller
        .bootstrap_methods
        .get(usize::from(caller.pool.dynamic(index)?.bootstrap));
    let method = method
        .ok_or_else(|| IndyError::Invalid(format!("constant {index} has no bootstrap method")))?;
    let (_, member) = caller.pool.method_handle(method.handle)?;
    Ok(((member.class, member.name), &method.arguments))
}

/// Makes the class, called `name`, for the `InvokeDynamic` constant at `index` in the caller's pool.
pub(crate) fn spin(caller: &ClassFile, index: CpIndex, name: &str) -> Result<ClassFile, IndyError> {
    let call = caller.pool.dynamic(index)?;
    let (method, arguments) = bootstrap(caller, index)?;
    let site = Site {
        caller,
        name: call.name,
        descriptor: MethodDescriptor::parse(call.descriptor)?,
        arguments,
    };
    let mut class = ClassFile::new(52, name, OBJECT);
    class.access = Access::FINAL | Access::SUPER | Access::SYNTHETIC;
    let spinner = match method {
        ("java/lang/invoke/LambdaMetafactory", "metafactory" | "altMetafactory") => lambda::spin,
        ("java/lang/invoke/StringConcatFactory", "makeConcat") => concat::spin_plain,
        ("java/lang/invoke/StringConcatFactory", "makeConcatWithConstants") => concat::spin_recipe,
        ("java/lang/runtime/ObjectMethods", "bootstrap") => record::spin,
        ("java/lang/runtime/SwitchBootstraps", "typeSwitch") => switch::spin_types,
        ("java/lang/runtime/SwitchBootstraps", "enumSwitch") => switch::spin_enum,
        (class, name) => {
            return Err(IndyError::Unsupported(format!(
                "the bootstrap method {class}.{name}"
            )));
        }
    };
    spinner(site, &mut class)?;
    Ok(class)
}
