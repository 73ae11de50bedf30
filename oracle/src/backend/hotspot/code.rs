//! The machine code that a run compiled, as hashes that can be compared with those of another JVM's run.
//!
//! A release build prints no code without a disassembler. But its log has each method's address, and a parent may read its
//! child's memory.

use std::collections::BTreeMap;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Read, Seek, SeekFrom};

use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic, OpKind, Register};

use super::cpu::Cpu;
use super::log::attribute;
use crate::model::CodePrint;

/// The JVM flushes its log only after a line of text. This prints one after each compilation, without which the last method of
/// a run would pass for one of the next.
pub(super) const FLUSHING: &str = "-XX:+PrintCompilation2";

/// One instruction, without its registers and constants.
struct Decoded {
    opcode: u32,
    /// What it does, unless that is a move or simple arithmetic, which a register allocator and a matcher add and trade.
    operation: Option<u32>,
    /// Whether it writes, and how many bytes, if it touches the heap.
    access: Option<(bool, usize)>,
}

/// What stands for every conditional branch. Its sense depends on the order of the blocks.
const BRANCH: u32 = u32::MAX;

pub(super) fn is_readable_on(cpu: Cpu) -> bool {
    cfg!(target_os = "linux") && matches!(cpu, Cpu::X64 | Cpu::AArch64)
}

/// That of the compilations in a log, of a JVM that still runs. `None` if there are none.
pub(super) fn print(process: u32, log: &str, cpu: Cpu) -> Option<CodePrint> {
    let mut memory = File::open(format!("/proc/{process}/mem")).ok()?;
    let [mut parsed, mut sequence, mut operations] = [(); 3].map(|()| DefaultHasher::new());
    let mut methods = 0;
    for line in log.lines() {
        if line.starts_with("<parse_done ") {
            attribute(line, " nodes='").hash(&mut parsed);
        } else if line.starts_with("<nmethod ") && !line.contains("'c2n'") {
            let mut counts = BTreeMap::<_, u32>::new();
            for it in decode(&read(&mut memory, line)?, cpu) {
                it.opcode.hash(&mut sequence);
                let parts = [it.operation.map(Ok), it.access.map(Err)];
                parts
                    .into_iter()
                    .flatten()
                    .for_each(|part| *counts.entry(part).or_default() += 1);
            }
            counts.hash(&mut operations);
            methods += 1;
        }
    }
    (methods > 0).then(|| CodePrint {
        parsed: parsed.finish(),
        sequence: sequence.finish(),
        operations: operations.finish(),
    })
}

/// The main code of the method that an `nmethod` element describes.
fn read(memory: &mut File, element: &str) -> Option<Vec<u8>> {
    let address = u64::from_str_radix(attribute(element, " address='0x")?, 16).ok()?;
    let offset = |opening| attribute(element, opening)?.parse::<u64>().ok();
    let (start, end) = (offset(" insts_offset='")?, offset(" stub_offset='")?);
    let mut code = vec![0; end.checked_sub(start)?.try_into().ok()?];
    memory.seek(SeekFrom::Start(address + start)).ok()?;
    memory.read_exact(&mut code).ok()?;
    Some(code)
}

fn decode(code: &[u8], cpu: Cpu) -> Vec<Decoded> {
    match cpu {
        Cpu::X64 => Decoder::new(64, code, DecoderOptions::NONE)
            .into_iter()
            .filter_map(x64)
            .collect(),
        _ => code
            .as_chunks()
            .0
            .iter()
            .filter_map(|&it| aarch64(u32::from_le_bytes(it)))
            .collect(),
    }
}

/// Padding has none.
fn x64(it: Instruction) -> Option<Decoded> {
    use Mnemonic::*;
    let mnemonic = it.mnemonic();
    let is_memory = |operand| it.op_kind(operand) == OpKind::Memory;
    let is_heap = (0..it.op_count()).any(is_memory)
        && ![Register::RSP, Register::RIP].contains(&it.memory_base())
        && mnemonic != Lea;
    let operation = match mnemonic {
        Nop | Hlt | Int3 => return None,
        _ if it.is_jcc_short_or_near() => Some(BRANCH),
        Mov | Movsxd | Movzx | Movd | Movq | Movss | Movsd | Movaps | Movapd | Movdqu | Vmovd
        | Vmovq | Vmovss | Vmovsd | Vmovaps | Vmovapd | Vmovdqu | Vmovdqu32 | Xchg | Push | Pop
        | Jmp | Vzeroupper | Lea | Add | Sub | Inc | Dec | Neg | Shl | Xor | Xorps | Xorpd
        | Vxorps | Vxorpd | Vpxor | Cmp | Test => None,
        _ => Some(mnemonic as u32),
    };
    Some(Decoded {
        opcode: mnemonic as u32,
        operation,
        access: is_heap.then(|| {
            (
                is_memory(0) && ![Cmp, Test].contains(&mnemonic),
                it.memory_size().size(),
            )
        }),
    })
}

/// Bits 25 to 28 name an instruction's group, and those from 21 up nearly all of its opcode.
fn aarch64(word: u32) -> Option<Decoded> {
    const NOP: u32 = 0xd503_201f;
    const STACK_POINTER: u32 = 31;
    let (group, top) = (word >> 25 & 0xf, word >> 24);
    let is_access = group & 0b0101 == 0b0100;
    let (opcode, operation) = match top {
        _ if word == NOP => return None,
        0x54 | 0x34..=0x37 | 0xb4..=0xb7 => (top, Some(BRANCH)),
        // `b` and `bl`, whose offsets start at bit 25.
        0x14..=0x17 => (0x14, None),
        0x94..=0x97 => (0x94, Some(0x94)),
        // Floating point, NEON and SVE.
        _ if group & 0b0111 == 0b0111 || group == 0b0010 => (word >> 21, Some(word >> 21)),
        _ => (top, None),
    };
    let is_heap = is_access && word >> 5 & 0x1f != STACK_POINTER;
    Some(Decoded {
        opcode,
        operation,
        access: is_heap.then_some((word >> 22 & 1 == 0, 1 << (word >> 30))),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_no_register_allocator_adds_is_an_operation() {
        let parts = |code: &[u8], cpu| {
            Vec::from_iter(
                decode(code, cpu)
                    .iter()
                    .map(|it| (it.operation.is_some(), it.access)),
            )
        };
        // mov [rsp+16], rbp; nop; add edx, edi; mov [rax], cl; imul eax, [rbx]; jl
        let x64 = [
            0x48, 0x89, 0x6c, 0x24, 0x10, 0x90, 0x03, 0xd7, 0x88, 0x08, 0x0f, 0xaf, 0x03, 0x7c,
            0x00,
        ];
        // str x1, [sp]; nop; add w0, w0, w1; strb w1, [x0]; ldr w0, [x1]; b.lt
        let arm = [
            0xf900_03e1_u32,
            0xd503_201f,
            0x0b01_0000,
            0x3900_0001,
            0xb940_0020,
            0x5400_000b,
        ];
        let expected = |multiplies| {
            [
                (false, None),
                (false, None),
                (false, Some((true, 1))),
                (multiplies, Some((false, 4))),
                (true, None),
            ]
        };
        assert_eq!(parts(&x64, Cpu::X64), expected(true));
        assert_eq!(
            parts(arm.map(u32::to_le_bytes).as_flattened(), Cpu::AArch64),
            expected(false)
        );
    }
}
