//! The assembler, and the instruction sequences that the [`abi`](crate::abi) fixes for both
//! compilers.
//!
//! No opcode's arithmetic lives here. A sequence destroys only the flags, `rax` and `rdx`.

mod sequences;

use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynasmApi, VecAssembler};
use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter};
use std::fmt::Write;

pub(crate) use dynasmrt::DynamicLabel as Label;
pub(crate) use sequences::{MAX_FRAME_SLOTS, slot_offset};

/// Hardware numbers of the registers that are named as operands.
pub(crate) const RAX: u8 = 0;
pub(crate) const RCX: u8 = 1;
pub(crate) const RDX: u8 = 2;

/// The registers that may hold a value at a site: all but the scratch and the reserved ones. The
/// allocator withholds them from the end, and the runtime's stubs save them.
pub(crate) const GENERAL: [u8; 10] = [3, 6, 7, 1, 8, 9, 10, 11, 12, 13];
pub(crate) const XMM: [u8; 14] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13];

/// `dynasm!` for an [`Assembler`].
macro_rules! asm {
    ($assembler:expr; $($code:tt)*) => {{
        #[allow(unused_imports)]
        use dynasmrt::{DynasmApi, DynasmLabelApi};
        let ops = &mut $assembler.ops;
        dynasmrt::dynasm!(ops; .arch x64; $($code)*);
    }};
}
pub(crate) use asm;

pub(crate) struct Assembler {
    pub ops: VecAssembler<X64Relocation>,
}

impl Default for Assembler {
    fn default() -> Self {
        Self {
            ops: VecAssembler::new(0),
        }
    }
}

impl Assembler {
    pub fn label(&mut self) -> Label {
        self.ops.new_dynamic_label()
    }

    pub fn offset(&self) -> u32 {
        self.ops.offset().0 as u32
    }

    /// Resolves the labels and takes the code, leaving the assembler empty.
    pub fn finish(&mut self) -> Vec<u8> {
        self.ops
            .drain()
            .expect("every label that is used is bound")
            .collect()
    }
}

/// One instruction a line, with offsets.
pub(crate) fn disassemble(code: &[u8]) -> String {
    let mut formatter = IntelFormatter::new();
    formatter.options_mut().set_branch_leading_zeros(false);
    let mut text = String::new();
    for instruction in Decoder::new(64, code, DecoderOptions::NONE) {
        write!(text, "{:5X}h  ", instruction.ip()).expect("writing to a string succeeds");
        formatter.format(&instruction, &mut text);
        text.push('\n');
    }
    text
}
