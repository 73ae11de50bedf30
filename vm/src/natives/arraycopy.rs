//! `System.arraycopy`, with HotSpot's order of checks and its messages.

use crate::heap::Object;
use crate::metadata::{Class, Handle, Layout};
use crate::runtime::{Flow, InterpreterFrame, Runtime};
use jitfuzz_jit::Storage;

const STORE: &str = "java/lang/ArrayStoreException";
const BOUNDS: &str = "java/lang/ArrayIndexOutOfBoundsException";

/// The source or the destination.
#[derive(Clone, Copy)]
struct Side {
    role: &'static str,
    array: Object,
    index: i32,
    component: Handle<Class>,
    element: Storage,
}

impl Side {
    fn new(
        runtime: &mut Runtime,
        role: &'static str,
        array: Object,
        index: i32,
    ) -> Result<Self, String> {
        let class = runtime.metadata.class_of(array);
        match (class.component, &class.layout) {
            (Some(component), &Layout::Array(element)) => Ok(Self {
                role,
                array,
                index,
                component,
                element,
            }),
            _ => Err(format!("{role} type {} is not an array", class.java_name())),
        }
    }

    fn element_name(&self) -> &str {
        if self.element == Storage::Ref {
            "object array"
        } else {
            &self.component.name
        }
    }

    fn outside(&self, which: &str, index: i64) -> String {
        format!(
            "{which}{} index {index} out of bounds for {}[{}]",
            self.role,
            self.element_name(),
            self.array.length()
        )
    }

    fn offset(&self) -> usize {
        self.index as usize * usize::from(self.element.size())
    }
}

/// # Safety
/// As for a [`Native`](super::Native).
pub(super) unsafe fn arraycopy(runtime: &mut Runtime, frame: InterpreterFrame) -> Flow<u64> {
    // SAFETY: the first and third arguments are references.
    let (source, target) = unsafe { (runtime.object(frame, 0)?, runtime.object(frame, 2)?) };
    let from = runtime.int(frame, 1);
    let to = runtime.int(frame, 3);
    let length = runtime.int(frame, 4);
    let mut attempt = || {
        let source = Side::new(runtime, "source", source, from).map_err(|why| (STORE, why))?;
        let target = Side::new(runtime, "destination", target, to).map_err(|why| (STORE, why))?;
        // SAFETY: nothing has collected since the arrays were read from the frame.
        unsafe { copy(runtime, [source, target], length) }
    };
    match attempt() {
        Ok(bytes) => runtime.burn_for_bytes(bytes as u64).map(|()| 0),
        Err((class, why)) => Err(runtime.raise(class, Some(&format!("arraycopy: {why}")))),
    }
}

/// Gives the count of bytes, or the exception's class and message.
///
/// # Safety
/// Both arrays must be live.
unsafe fn copy(
    runtime: &Runtime,
    sides: [Side; 2],
    length: i32,
) -> Result<usize, (&'static str, String)> {
    let [source, target] = sides;
    let mismatch = |from: &str, to: &str| {
        (
            STORE,
            format!("type mismatch: can not copy {from}[] into {to}[]"),
        )
    };
    if source.element != target.element {
        return Err(mismatch(source.element_name(), target.element_name()));
    }
    if let Some(side) = sides.iter().find(|side| side.index < 0) {
        return Err((BOUNDS, side.outside("", side.index.into())));
    }
    if length < 0 {
        return Err((BOUNDS, format!("length {length} is negative")));
    }
    let end = |side: &Side| i64::from(side.index) + i64::from(length);
    if let Some(side) = sides
        .iter()
        .find(|side| end(side) > side.array.length().into())
    {
        return Err((BOUNDS, side.outside("last ", end(side))));
    }
    let mut storable = length as usize;
    if !source.component.is_subtype_of(target.component.id) {
        let fits = |object: Object| {
            runtime
                .metadata
                .class_of(object)
                .is_subtype_of(target.component.id)
        };
        // SAFETY: the components differ and are stored alike, so both arrays hold references.
        storable = unsafe {
            let elements = &source.array.elements::<u64>()[source.index as usize..][..storable];
            elements
                .iter()
                .take_while(|&&element| Object::at(element).is_none_or(fits))
                .count()
        };
    }
    let bytes = storable * usize::from(source.element.size());
    // SAFETY: both ranges were checked above, and so was the type of each element that is copied.
    unsafe {
        source
            .array
            .copy_data(source.offset(), target.array, target.offset(), bytes)
    };
    if storable == length as usize {
        return Ok(bytes);
    }
    let from = source.component.java_name();
    let to = target.component.java_name();
    if !target.component.is_subtype_of(source.component.id) {
        return Err(mismatch(&from, &to));
    }
    let why = format!(
        "can not cast one of the elements of {from}[] to the type of the destination array, {to}"
    );
    Err((STORE, format!("element type mismatch: {why}")))
}
