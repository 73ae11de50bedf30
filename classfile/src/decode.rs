//! Bytes to instructions. A decoded instruction lies inside the code, and so does each of its targets.

use std::fmt;

use crate::{CpIndex, Format, Opcode, Primitive};

/// A bytecode index: an offset into a method's code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bci(pub u16);

impl Bci {
    /// The offset, for indexing.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for Bci {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// One decoded instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// Where it starts.
    pub bci: Bci,
    /// Its length in bytes, with any `wide` prefix.
    pub len: u16,
    /// Its opcode. Under `wide`, the one that is widened.
    pub opcode: Opcode,
    /// Whether it has the `wide` prefix.
    pub wide: bool,
    /// Its operand.
    pub operand: Operand,
}

impl Instruction {
    /// Where the next instruction starts.
    #[inline]
    pub const fn next(&self) -> Bci {
        Bci(self.bci.0 + self.len)
    }

    /// The places that it names as jump targets, a switch's default first.
    pub fn targets(&self) -> impl Iterator<Item = Bci> + '_ {
        self.operand.targets()
    }
}

impl Operand {
    pub(crate) fn targets(&self) -> impl Iterator<Item = Bci> + '_ {
        let (first, cases) = match self {
            Operand::Target(target) => (Some(*target), &[][..]),
            Operand::Switch(switch) => (Some(switch.default), &switch.cases[..]),
            _ => (None, &[][..]),
        };
        first
            .into_iter()
            .chain(cases.iter().map(|&(_, target)| target))
    }
}

/// What follows an opcode.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// Nothing.
    None,
    /// The value of `bipush` or `sipush`.
    Int(i32),
    /// The local of a load, a store or `ret`, also for the `_0` to `_3` forms.
    Local(u16),
    /// The operands of `iinc`.
    Iinc {
        /// The local to change.
        local: u16,
        /// What is added to it.
        delta: i16,
    },
    /// The constant of an `ldc`, a field access, an invoke, `new`, `anewarray` or a cast.
    Pool(CpIndex),
    /// The operands of `multianewarray`.
    MultiArray {
        /// The array's class.
        class: CpIndex,
        /// How many lengths are popped.
        dimensions: u8,
    },
    /// The element type of `newarray`.
    NewArray(Primitive),
    /// A branch's absolute target.
    Target(Bci),
    /// The table of either switch.
    Switch(Box<Switch>),
}

/// The absolute targets of a `tableswitch` or a `lookupswitch`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Switch {
    /// Where any other key goes.
    pub default: Bci,
    /// Keys in rising order, with their targets.
    pub cases: Vec<(i32, Bci)>,
}

/// Why the bytes at some place are not an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// The code ends inside it.
    #[error("the instruction at {0} runs past the end of the code")]
    Truncated(Bci),
    /// The byte is no opcode, or none that `wide` applies to.
    #[error("the instruction at {0} has the illegal opcode {1}")]
    Opcode(Bci, u8),
    /// It jumps out of the code.
    #[error("the instruction at {0} jumps out of the code")]
    Target(Bci),
    /// A switch's range is empty, or its keys do not rise.
    #[error("the switch at {0} has its keys out of order")]
    SwitchKeys(Bci),
    /// `newarray` names no primitive.
    #[error("the newarray at {0} has the illegal element type {1}")]
    ElementType(Bci, u8),
}

struct Cursor<'a> {
    code: &'a [u8],
    start: Bci,
    position: usize,
}

impl Cursor<'_> {
    #[inline]
    fn take<const N: usize>(&mut self) -> Result<[u8; N], DecodeError> {
        let bytes = self.code.get(self.position..).and_then(<[u8]>::first_chunk);
        self.position += N;
        bytes.copied().ok_or(DecodeError::Truncated(self.start))
    }

    #[inline]
    fn u8(&mut self) -> Result<u8, DecodeError> {
        self.take().map(u8::from_be_bytes)
    }

    #[inline]
    fn u16(&mut self) -> Result<u16, DecodeError> {
        self.take().map(u16::from_be_bytes)
    }

    fn i32(&mut self) -> Result<i32, DecodeError> {
        self.take().map(i32::from_be_bytes)
    }

    fn opcode(&mut self) -> Result<Opcode, DecodeError> {
        let byte = self.u8()?;
        Opcode::from_byte(byte).ok_or(DecodeError::Opcode(self.start, byte))
    }

    fn target(&self, offset: i32) -> Result<Bci, DecodeError> {
        let target = u16::try_from(i64::from(self.start.0) + i64::from(offset))
            .ok()
            .map(Bci);
        target
            .filter(|target| target.index() < self.code.len())
            .ok_or(DecodeError::Target(self.start))
    }

    fn wide_target(&mut self) -> Result<Bci, DecodeError> {
        let offset = self.i32()?;
        self.target(offset)
    }

    fn switch(&mut self, format: Format) -> Result<Switch, DecodeError> {
        self.position = self.position.next_multiple_of(4);
        let default = self.wide_target()?;
        let mut cases = Vec::new();
        let ordered = if format == Format::TableSwitch {
            for key in self.i32()?..=self.i32()? {
                cases.push((key, self.wide_target()?));
            }
            !cases.is_empty()
        } else {
            let count = self.i32()?;
            for _ in 0..count {
                cases.push((self.i32()?, self.wide_target()?));
            }
            count >= 0 && cases.is_sorted_by(|a, b| a.0 < b.0)
        };
        if ordered {
            Ok(Switch { default, cases })
        } else {
            Err(DecodeError::SwitchKeys(self.start))
        }
    }
}

/// Decodes the instruction that starts at `at`.
pub fn decode(code: &[u8], at: Bci) -> Result<Instruction, DecodeError> {
    // No method is longer, and so every offset below fits a `Bci`.
    let code = &code[..code.len().min(u16::MAX.into())];
    let mut cursor = Cursor {
        code,
        start: at,
        position: at.index(),
    };
    let mut opcode = cursor.opcode()?;
    let wide = opcode == Opcode::Wide;
    if wide {
        opcode = cursor.opcode()?;
    }
    let operand = match opcode.format() {
        Format::Local if wide => Operand::Local(cursor.u16()?),
        Format::Iinc if wide => Operand::Iinc {
            local: cursor.u16()?,
            delta: cursor.u16()? as i16,
        },
        format if wide || format == Format::Wide => {
            return Err(DecodeError::Opcode(at, opcode as u8));
        }
        Format::None | Format::Wide => Operand::None,
        Format::Byte => Operand::Int((cursor.u8()? as i8).into()),
        Format::Short => Operand::Int((cursor.u16()? as i16).into()),
        Format::Local => Operand::Local(cursor.u8()?.into()),
        Format::ImplicitLocal(local) => Operand::Local(local.into()),
        Format::Iinc => Operand::Iinc {
            local: cursor.u8()?.into(),
            delta: (cursor.u8()? as i8).into(),
        },
        Format::PoolByte => Operand::Pool(CpIndex(cursor.u8()?.into())),
        Format::Pool => Operand::Pool(CpIndex(cursor.u16()?)),
        Format::InvokeInterface | Format::InvokeDynamic => {
            let [high, low, _, _] = cursor.take()?;
            Operand::Pool(CpIndex(u16::from_be_bytes([high, low])))
        }
        Format::MultiArray => Operand::MultiArray {
            class: CpIndex(cursor.u16()?),
            dimensions: cursor.u8()?,
        },
        Format::NewArray => {
            let code = cursor.u8()?;
            Operand::NewArray(Primitive::from_code(code).ok_or(DecodeError::ElementType(at, code))?)
        }
        Format::Branch => {
            let offset = cursor.u16()? as i16;
            Operand::Target(cursor.target(offset.into())?)
        }
        Format::WideBranch => Operand::Target(cursor.wide_target()?),
        format @ (Format::TableSwitch | Format::LookupSwitch) => {
            Operand::Switch(Box::new(cursor.switch(format)?))
        }
    };
    Ok(Instruction {
        bci: at,
        len: (cursor.position - at.index()) as u16,
        opcode,
        wide,
        operand,
    })
}

/// Walks the code from its start. The walk ends after the first error.
pub fn instructions(code: &[u8]) -> Instructions<'_> {
    Instructions {
        code,
        next: Some(Bci(0)),
    }
}

/// The iterator of [`instructions`].
#[derive(Clone, Debug)]
pub struct Instructions<'a> {
    code: &'a [u8],
    next: Option<Bci>,
}

impl Iterator for Instructions<'_> {
    type Item = Result<Instruction, DecodeError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let decoded = decode(
            self.code,
            self.next.filter(|at| at.index() < self.code.len())?,
        );
        self.next = decoded.as_ref().ok().map(Instruction::next);
        Some(decoded)
    }
}
