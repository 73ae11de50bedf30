//! Reads the `Code` attribute and those inside it (JVMS 4.7.3, 4.7.4, 4.7.12, 4.7.13).

use super::attributes::{self, Count, Seen};
use super::constants::check_field;
use super::{Input, ParseError, Parsed, require};
use crate::{
    Bci, Code, ConstantPool, FrameLocals, Handler, LineNumber, StackMapFrame, VerificationType,
    Version,
};

/// The frame type that wraps another frame, and lists the strict fields that are unset there.
pub(crate) const EARLY_LARVAL: u8 = 246;

pub(super) fn read(
    input: &mut Input<'_>,
    pool: &ConstantPool,
    version: Version,
    method: &str,
) -> Parsed<Code> {
    let (max_stack, max_locals, length) = (input.u16()?, input.u16()?, input.u32()? as usize);
    require!(
        (1..=usize::from(u16::MAX)).contains(&length),
        "the method {method} has {length} bytes of code"
    );
    let mut code = Code {
        max_stack,
        max_locals,
        bytes: input.bytes(length)?.into(),
        ..Code::default()
    };
    code.handlers = input.list(|input| {
        let (start, end, target) = (Bci(input.u16()?), Bci(input.u16()?), Bci(input.u16()?));
        let inside = start < end && end.index() <= length && target.index() < length;
        require!(
            inside,
            "a handler of {method} has an illegal range or target"
        );
        let catch_type = input.optional_index()?;
        catch_type.map(|class| pool.class_name(class)).transpose()?;
        Ok(Handler {
            start,
            end,
            target,
            catch_type,
        })
    })?;
    code.attributes = attributes::each(input, pool, |name, body| {
        match name {
            "StackMapTable" if version.major >= 50 => {
                let mut earliest = 0;
                code.frames = body.list(|input| {
                    let mut unset = None;
                    if version.is_open_ended() && input.0.first() == Some(&EARLY_LARVAL) {
                        input.u8()?;
                        unset = Some(input.list(Input::index)?);
                    }
                    let frame = frame(input, &mut earliest)?;
                    code.unset_fields.extend(unset.map(|it| (frame.bci, it)));
                    Ok(frame)
                })?;
                return Ok(Seen::Modelled(Count::One));
            }
            "LineNumberTable" => code.lines.extend(body.list(|input| {
                let entry = LineNumber {
                    start: Bci(input.u16()?),
                    line: input.u16()?,
                };
                require!(
                    entry.start.index() < length,
                    "a line of {method} starts outside its code"
                );
                Ok(entry)
            })?),
            "LocalVariableTable" => {
                body.list(|input| {
                    let (start, span) = (usize::from(input.u16()?), usize::from(input.u16()?));
                    let (name, descriptor) =
                        (pool.utf8(input.index()?)?, pool.utf8(input.index()?)?);
                    check_field(name, descriptor)?;
                    let last_slot =
                        u32::from(input.u16()?) + u32::from(matches!(descriptor, "J" | "D"));
                    let inside =
                        start < length && start + span <= length && last_slot < max_locals.into();
                    require!(
                        inside,
                        "the variable {name} lies outside the code or the locals of {method}"
                    );
                    Ok(())
                })?;
                return Ok(Seen::Checked(Count::Many));
            }
            _ => return Ok(Seen::Skipped),
        }
        Ok(Seen::Modelled(Count::Many))
    })?;
    Ok(code)
}

/// Reads a frame whose offset counts from `earliest`, and moves that past it.
fn frame(input: &mut Input<'_>, earliest: &mut u32) -> Parsed<StackMapFrame> {
    let tag = input.u8()?;
    require!(
        !(128..247).contains(&tag),
        "a stack map frame has the reserved type {tag}"
    );
    let bci = *earliest
        + u32::from(if tag < 128 {
            u16::from(tag % 64)
        } else {
            input.u16()?
        });
    require!(
        bci <= u16::MAX.into(),
        "a stack map frame lies outside the code"
    );
    *earliest = bci + 1;
    let (locals, stack) = match tag {
        64..128 | 247 => (FrameLocals::Same, vec![verification_type(input)?]),
        248..=250 => (FrameLocals::Chop(251 - tag), Vec::new()),
        252..=254 => (
            FrameLocals::Append(
                (251..tag)
                    .map(|_| verification_type(input))
                    .collect::<Parsed<_>>()?,
            ),
            Vec::new(),
        ),
        255 => (
            FrameLocals::Full(input.list(verification_type)?),
            input.list(verification_type)?,
        ),
        _ => (FrameLocals::Same, Vec::new()),
    };
    Ok(StackMapFrame {
        bci: Bci(bci as u16),
        locals,
        stack,
    })
}

fn verification_type(input: &mut Input<'_>) -> Parsed<VerificationType> {
    Ok(match input.u8()? {
        0 => VerificationType::Top,
        1 => VerificationType::Int,
        2 => VerificationType::Float,
        3 => VerificationType::Double,
        4 => VerificationType::Long,
        5 => VerificationType::Null,
        6 => VerificationType::UninitializedThis,
        7 => VerificationType::Object(input.index()?),
        8 => VerificationType::Uninitialized(Bci(input.u16()?)),
        tag => {
            return Err(ParseError::Malformed(format!(
                "a stack map frame has the unknown type tag {tag}"
            )));
        }
    })
}
