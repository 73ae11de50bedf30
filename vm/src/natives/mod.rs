//! The library's native methods. `library/README.md` says what each must do.

mod arraycopy;
mod numbers;
mod reflection;
mod system;

use crate::heap::Object;
use crate::runtime::{Flow, InterpreterFrame, Runtime};
use jitfuzz_classfile::Kind;

/// A native method. It finds its arguments among the frame's locals, and returns the bits of its result.
///
/// # Safety
/// The frame must be the innermost one, and its locals must be arguments of the method that [`find`] gave it for.
pub type Native = unsafe fn(&mut Runtime, InterpreterFrame) -> Flow<u64>;

/// The implementation of one of the library's native methods.
pub fn find(class: &str, name: &str, descriptor: &str) -> Option<Native> {
    match class {
        "java/io/PrintStream" => system::print_stream(name, descriptor),
        "java/lang/Class" => reflection::class(name),
        "java/lang/Double" => numbers::double(name),
        "java/lang/Float" => numbers::float(name),
        "java/lang/Math" => numbers::math(name, descriptor),
        "java/lang/Object" => reflection::object(name),
        "java/lang/String" => system::string(name),
        "java/lang/System" | "java/lang/Thread" => system::system(name),
        "java/lang/Throwable" => reflection::throwable(name),
        _ => None,
    }
}

/// Arguments, by their slots.
impl Runtime {
    fn bits(&mut self, frame: InterpreterFrame, slot: u16, kind: Kind) -> u64 {
        self.stack.read(frame.local(slot), kind)
    }

    fn int(&mut self, frame: InterpreterFrame, slot: u16) -> i32 {
        self.bits(frame, slot, Kind::Int) as i32
    }

    fn float(&mut self, frame: InterpreterFrame, slot: u16) -> f32 {
        f32::from_bits(self.bits(frame, slot, Kind::Float) as u32)
    }

    fn double(&mut self, frame: InterpreterFrame, slot: u16) -> f64 {
        f64::from_bits(self.bits(frame, slot, Kind::Double))
    }

    /// The object in a slot. It throws for null.
    ///
    /// # Safety
    /// The argument in that slot must be a reference.
    unsafe fn object(&mut self, frame: InterpreterFrame, slot: u16) -> Flow<Object> {
        let reference = self.bits(frame, slot, Kind::Ref);
        // SAFETY: the slot is a root, so it holds null or a live object.
        unsafe { self.non_null(reference) }
    }

    /// A result of type `String`.
    fn string_result(&mut self, text: Option<&str>) -> Flow<u64> {
        text.map_or(Ok(0), |text| self.new_text(text).map(Object::reference))
    }
}

#[cfg(test)]
mod tests {
    use crate::metadata::library;
    use jitfuzz_classfile::Access;

    #[test]
    fn every_native_of_the_library_is_implemented() {
        for class in library::classes() {
            for method in class
                .methods
                .iter()
                .filter(|method| method.access.contains(Access::NATIVE))
            {
                assert!(
                    super::find(&class.name, &method.name, &method.descriptor).is_some(),
                    "{method:?}"
                );
            }
        }
    }

    /// The VM makes instances of these where it can run no Java code.
    #[test]
    fn throwables_and_constants_have_no_initializer() {
        let is_made = |name: &str| {
            ["Exception", "Error", "/Throwable", "/String", "/Class"]
                .iter()
                .any(|it| name.ends_with(it))
        };
        let made: Vec<_> = library::classes()
            .filter(|class| is_made(&class.name))
            .collect();
        assert!(made.len() > 30);
        for class in made {
            assert!(class.method("<clinit>", "()V").is_none(), "{}", class.name);
        }
    }
}
