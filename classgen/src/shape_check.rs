//! A second opinion on the assembler, from its output alone.

use jitfuzz_classfile::{Bci, ClassFile, Code, DecodeError, instructions};

/// A method whose code is not well formed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{method}: {fault}")]
#[non_exhaustive]
pub struct ShapeError {
    /// The class, the method's name and its descriptor.
    pub method: String,
    /// What is wrong.
    pub fault: ShapeFault,
}

/// What is wrong with a method's code.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ShapeFault {
    /// Its bytes are not instructions.
    #[error(transparent)]
    Decode(#[from] DecodeError),
    /// A jump, a handler, a bound of a handler's range, or a frame is not on the start of an instruction.
    #[error("{0} is not the start of an instruction")]
    InsideInstruction(Bci),
    /// A handler covers nothing.
    #[error("the range of the handler at {0} is empty")]
    EmptyRange(Bci),
    /// A target, or code that nothing falls into, lacks the frame that its class version calls for.
    #[error("there is no stack map frame at {0}")]
    MissingFrame(Bci),
    /// Control can run past the last instruction.
    #[error("the code falls off its end")]
    FallsOffEnd,
}

/// Checks that every jump, handler and frame sits on the start of an instruction, and that from version 50 on every
/// target has its frame.
pub fn check_class_shape(class: &ClassFile) -> Result<(), ShapeError> {
    for method in &class.methods {
        let Some(code) = &method.code else { continue };
        check_code(code, class.version.major >= 50).map_err(|fault| ShapeError {
            method: format!("{}.{}{}", class.name, method.name, method.descriptor),
            fault,
        })?;
    }
    Ok(())
}

fn check_code(code: &Code, needs_frames: bool) -> Result<(), ShapeFault> {
    let mut is_start = vec![false; code.bytes.len()];
    let mut targets: Vec<Bci> = code.handlers.iter().map(|handler| handler.target).collect();
    let mut falls_through = true;
    for instruction in instructions(&code.bytes) {
        let instruction = instruction?;
        is_start[instruction.bci.index()] = true;
        targets.extend(
            instruction
                .targets()
                .chain((!falls_through).then_some(instruction.bci)),
        );
        falls_through = instruction.opcode.falls_through();
    }
    if falls_through {
        return Err(ShapeFault::FallsOffEnd);
    }
    if let Some(handler) = code
        .handlers
        .iter()
        .find(|handler| handler.start >= handler.end)
    {
        return Err(ShapeFault::EmptyRange(handler.target));
    }
    let ends = code
        .handlers
        .iter()
        .map(|handler| handler.end)
        .filter(|end| end.index() != code.bytes.len());
    let starts = code.handlers.iter().map(|handler| handler.start);
    let mut places = targets
        .iter()
        .copied()
        .chain(starts)
        .chain(ends)
        .chain(code.frames.iter().map(|frame| frame.bci));
    if let Some(place) = places.find(|place| is_start.get(place.index()) != Some(&true)) {
        return Err(ShapeFault::InsideInstruction(place));
    }
    let lacks_frame = |target: &Bci| {
        code.frames
            .binary_search_by_key(target, |frame| frame.bci)
            .is_err()
    };
    match targets
        .into_iter()
        .find(|target| needs_frames && lacks_frame(target))
    {
        Some(target) => Err(ShapeFault::MissingFrame(target)),
        None => Ok(()),
    }
}
