//! A draft to bytes: the inverse of the decoder.

use super::{Draft, Step};
use crate::{
    Bci, Code, ConstantPool, Format, Handler, LineNumber, MethodDescriptor, Opcode, Operand,
    WriteError,
};

impl Draft {
    /// Its code, without frames and limits: [`ClassFile::compute_frames`](crate::ClassFile::compute_frames) adds those.
    pub fn encode(&self, pool: &ConstantPool) -> Result<Code, WriteError> {
        // No length depends on a target, so a first pass with every offset at 0 finds where each instruction starts.
        let mut starts = Vec::with_capacity(self.steps.len() + 1);
        let mut bytes = Vec::new();
        let here = |bytes: &[u8]| {
            u16::try_from(bytes.len())
                .map(Bci)
                .or(Err(WriteError::TooMany("bytes of code")))
        };
        for step in &self.steps {
            starts.push(here(&bytes)?);
            put(&mut bytes, step, pool, |_| 0)?;
        }
        starts.push(here(&bytes)?);
        let bci = |position: Bci| starts[position.index().min(self.steps.len())];

        bytes.clear();
        let mut lines: Vec<LineNumber> = Vec::new();
        for (step, &start) in self.steps.iter().zip(&starts) {
            put(&mut bytes, step, pool, |target| {
                i32::from(bci(target).0) - i32::from(start.0)
            })?;
            let changed = step
                .line
                .filter(|&line| lines.last().is_none_or(|last| last.line != line));
            lines.extend(changed.map(|line| LineNumber { start, line }));
        }
        let place = |it: &Handler| Handler {
            start: bci(it.start),
            end: bci(it.end),
            target: bci(it.target),
            ..*it
        };
        Ok(Code {
            bytes,
            handlers: self.handlers.iter().map(place).collect(),
            lines,
            ..Code::default()
        })
    }
}

fn put(
    out: &mut Vec<u8>,
    step: &Step,
    pool: &ConstantPool,
    offset: impl Fn(Bci) -> i32,
) -> Result<(), WriteError> {
    let unfit = WriteError::Operand(step.opcode);
    let (opcode, wide) = match (step.opcode.format(), &step.operand) {
        (Format::PoolByte, Operand::Pool(index)) if index.0 > 255 => (Opcode::LdcW, false),
        (Format::Local, &Operand::Local(local)) => (step.opcode, step.wide || local > 255),
        (_, &Operand::Iinc { local, delta }) => (
            step.opcode,
            step.wide || local > 255 || i8::try_from(delta).is_err(),
        ),
        _ => (step.opcode, false),
    };
    if wide {
        out.push(Opcode::Wide as u8);
    }
    out.push(opcode as u8);
    match (opcode.format(), &step.operand) {
        (Format::None, Operand::None) => {}
        (Format::ImplicitLocal(implied), &Operand::Local(local)) if local == implied.into() => {}
        (Format::Byte, &Operand::Int(value)) => {
            out.extend(i8::try_from(value).or(Err(unfit))?.to_be_bytes())
        }
        (Format::Short, &Operand::Int(value)) => {
            out.extend(i16::try_from(value).or(Err(unfit))?.to_be_bytes())
        }
        (Format::Local, Operand::Local(local)) => {
            out.extend(&local.to_be_bytes()[usize::from(!wide)..])
        }
        (Format::Iinc, Operand::Iinc { local, delta }) => {
            out.extend(&local.to_be_bytes()[usize::from(!wide)..]);
            out.extend(&delta.to_be_bytes()[usize::from(!wide)..]);
        }
        (Format::PoolByte, Operand::Pool(index)) => out.push(index.0 as u8),
        (Format::Pool, Operand::Pool(index)) => out.extend(index.0.to_be_bytes()),
        (Format::InvokeDynamic, Operand::Pool(index)) => {
            out.extend([index.0.to_be_bytes(), [0, 0]].concat())
        }
        (Format::InvokeInterface, &Operand::Pool(index)) => {
            let descriptor = pool
                .member(index)
                .ok()
                .and_then(|method| MethodDescriptor::parse(method.descriptor).ok());
            let slots = descriptor
                .and_then(|it| u8::try_from(it.param_slots() + 1).ok())
                .ok_or(unfit)?;
            out.extend([index.0.to_be_bytes(), [slots, 0]].concat());
        }
        (Format::MultiArray, Operand::MultiArray { class, dimensions }) => {
            out.extend(class.0.to_be_bytes().into_iter().chain([*dimensions]));
        }
        (Format::NewArray, Operand::NewArray(element)) => out.push(element.code()),
        (Format::Branch, &Operand::Target(to)) => {
            out.extend(i16::try_from(offset(to)).or(Err(unfit))?.to_be_bytes())
        }
        (Format::WideBranch, &Operand::Target(to)) => out.extend(offset(to).to_be_bytes()),
        (format @ (Format::TableSwitch | Format::LookupSwitch), Operand::Switch(switch)) => {
            out.resize(out.len().next_multiple_of(4), 0);
            let mut words = vec![offset(switch.default)];
            if format == Format::LookupSwitch {
                words.push(switch.cases.len() as i32);
                words.extend(switch.cases.iter().flat_map(|&(key, to)| [key, offset(to)]));
            } else {
                let is_dense = switch
                    .cases
                    .is_sorted_by(|a, b| a.0.checked_add(1) == Some(b.0));
                let (low, high) = switch
                    .cases
                    .first()
                    .zip(switch.cases.last())
                    .filter(|_| is_dense)
                    .ok_or(unfit)?;
                words.extend(
                    [low.0, high.0]
                        .into_iter()
                        .chain(switch.cases.iter().map(|&(_, to)| offset(to))),
                );
            }
            out.extend(words.into_iter().flat_map(i32::to_be_bytes));
        }
        _ => return Err(unfit),
    }
    Ok(())
}
