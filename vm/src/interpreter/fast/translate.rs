//! Translates the raw bytes of a verified method to words.

use super::word::{Op, Word};
use crate::metadata::{Handle, Metadata, Method, Site, Target};
use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::{Bci, Format, Primitive};
use jitfuzz_jit::{Constant, Place, Storage};

pub(super) fn opcode_at(code: &[u8], at: usize) -> Opcode {
    Opcode::from_byte(code[at]).expect("the encoding has been checked")
}

fn short_at(code: &[u8], at: usize) -> i16 {
    i16::from_be_bytes([code[at], code[at + 1]])
}

fn int_at(code: &[u8], at: usize) -> i32 {
    i32::from_be_bytes([code[at], code[at + 1], code[at + 2], code[at + 3]])
}

/// Where the operands of the switch at `at` start, after its padding.
fn switch_table(at: usize) -> usize {
    (at + 4) / 4 * 4
}

/// The 32-bit operands of the switch at `at`, which start with its default.
fn switch_operands(code: &[u8], at: usize) -> impl Fn(usize) -> i32 {
    move |index| int_at(code, switch_table(at) + 4 * index)
}

/// The distance that a `tableswitch` jumps.
pub(super) fn table_distance(code: &[u8], at: usize, key: i32) -> i32 {
    let operand = switch_operands(code, at);
    operand(if (operand(1)..=operand(2)).contains(&key) {
        3 + key.abs_diff(operand(1)) as usize
    } else {
        0
    })
}

/// The distance that a `lookupswitch` jumps.
pub(super) fn lookup_distance(code: &[u8], at: usize, key: i32) -> i32 {
    let operand = switch_operands(code, at);
    let mut low = 0;
    let mut high = operand(1) as usize;
    while low < high {
        let middle = low.midpoint(high);
        match operand(2 + 2 * middle).cmp(&key) {
            std::cmp::Ordering::Less => low = middle + 1,
            std::cmp::Ordering::Equal => return operand(3 + 2 * middle),
            std::cmp::Ordering::Greater => high = middle,
        }
    }
    operand(0)
}

/// Where the instruction after the one at `at` starts.
pub(super) fn next(code: &[u8], at: usize) -> usize {
    let operand = switch_operands(code, at);
    let table = switch_table(at);
    match opcode_at(code, at).format() {
        Format::None | Format::ImplicitLocal(_) => at + 1,
        Format::Byte | Format::Local | Format::PoolByte | Format::NewArray => at + 2,
        Format::Short | Format::Iinc | Format::Pool | Format::Branch => at + 3,
        Format::MultiArray => at + 4,
        Format::InvokeInterface | Format::InvokeDynamic | Format::WideBranch => at + 5,
        Format::Wide => {
            at + if opcode_at(code, at + 1) == Iinc {
                6
            } else {
                4
            }
        }
        Format::TableSwitch => table + 16 + 4 * operand(2).abs_diff(operand(1)) as usize,
        Format::LookupSwitch => table + 8 + 8 * operand(1) as usize,
    }
}

pub(super) fn translate(metadata: &mut Metadata, method: Handle<Method>) -> Box<[Word]> {
    let code = method.bytes();
    // One spare word lets this loop and `fuse` look past the last instruction.
    let mut words = vec![Word::SLOW; code.len() + 1].into_boxed_slice();
    let mut at = 0;
    while at < code.len() {
        let site = Site {
            method,
            bci: Bci(at as u16),
        };
        let end = next(code, at);
        let word = plain(site)
            .or_else(|| linked(metadata, site, &mut words[at + 1]))
            .unwrap_or(Word::SLOW);
        let length = if matches!(word.op, Op::Tableswitch | Op::Lookupswitch) {
            1
        } else {
            (end - at) as u8
        };
        words[at] = Word { length, ..word };
        at = end;
    }
    words
}

/// The word of an instruction that names nothing in the pool.
fn plain(site: Site) -> Option<Word> {
    let code = site.method.bytes();
    let at = site.bci.index();
    let opcode = site.opcode();
    let since = |first: Opcode| opcode as u8 - first as u8;
    let bare = |op| Word::new(op, 0);
    let jump = |op| Word::new(op, short_at(code, at + 1).into());
    let narrows = site.method.result.is_some_and(|result| result.size() < 4);
    Some(match opcode {
        AconstNull => bare(Op::Const1),
        IconstM1 | Iconst0 | Iconst1 | Iconst2 | Iconst3 | Iconst4 | Iconst5 => {
            Word::new(Op::Const1, i32::from(since(IconstM1)) - 1)
        }
        Fconst0 | Fconst1 | Fconst2 => {
            Word::new(Op::Const1, f32::from(since(Fconst0)).to_bits() as i32)
        }
        Lconst0 | Lconst1 => Word {
            a: since(Lconst0),
            ..bare(Op::ConstPair1)
        },
        Dconst0 | Dconst1 => Word::new(
            Op::ConstPair1,
            (f64::from(since(Dconst0)).to_bits() >> 32) as i32,
        ),
        Bipush => Word::new(Op::Const2, (code[at + 1] as i8).into()),
        Sipush => Word::new(Op::Const3, short_at(code, at + 1).into()),
        Faload => bare(Op::Iaload),
        Daload => bare(Op::Laload),
        Fastore => bare(Op::Iastore),
        Dastore => bare(Op::Lastore),
        Sastore => bare(Op::Castore),
        Iinc => {
            Word::new(Op::Increment3, (code[at + 2] as i8).into()).with_pair(code[at + 1].into())
        }
        Ret => bare(Op::Ret).with_pair(code[at + 1].into()),
        Ifnull => jump(Op::Ifeq),
        Ifnonnull => jump(Op::Ifne),
        IfAcmpeq => jump(Op::IfIcmpeq),
        IfAcmpne => jump(Op::IfIcmpne),
        GotoW => Word::new(Op::Goto, int_at(code, at + 1)),
        JsrW => Word::new(Op::Jsr, int_at(code, at + 1)),
        Tableswitch => bare(Op::Tableswitch),
        Lookupswitch => bare(Op::Lookupswitch),
        _ if opcode.is_return() && (site.method.is_synchronized() || narrows) => Word::SLOW,
        Return => bare(Op::ReturnVoid),
        Ireturn | Freturn | Areturn => bare(Op::ReturnSlot),
        Lreturn | Dreturn => bare(Op::ReturnPair),
        Wide => match opcode_at(code, at + 1) {
            Iinc => Word::new(Op::Increment6, short_at(code, at + 4).into()),
            Ret => bare(Op::Ret),
            widened => match transfer(widened) {
                (true, slots) => Word::new(Op::WideLoad, slots.into()),
                (false, slots) => Word::new(Op::WideStore, slots.into()),
            },
        }
        .with_pair(short_at(code, at + 2) as u16),
        _ => match opcode.format() {
            Format::ImplicitLocal(a) => Word {
                a,
                ..bare(local_op(
                    opcode,
                    [Op::Load1, Op::LoadPair1, Op::Store1, Op::StorePair1],
                ))
            },
            Format::Local => Word {
                a: code[at + 1],
                ..bare(local_op(
                    opcode,
                    [Op::Load2, Op::LoadPair2, Op::Store2, Op::StorePair2],
                ))
            },
            Format::Branch => jump(Op::of(opcode)?),
            _ => bare(Op::of(opcode)?),
        },
    })
}

/// Whether a load or store is a load, and how many slots it moves.
fn transfer(opcode: Opcode) -> (bool, u16) {
    match opcode.effect() {
        Some((_, Some(loaded))) => (true, loaded.slots()),
        Some(([stored], None)) => (false, stored.slots()),
        _ => unreachable!("{opcode} is no load or store"),
    }
}

/// The operation for a load or store. `choices` are the loads of one and two slots, then the stores of one and two.
fn local_op(opcode: Opcode, choices: [Op; 4]) -> Op {
    let [load, load_pair, store, store_pair] = choices;
    match transfer(opcode) {
        (true, 1) => load,
        (true, _) => load_pair,
        (false, 1) => store,
        (false, _) => store_pair,
    }
}

/// The word of an instruction that needs resolving, if that succeeds. It may put more into the word that follows.
fn linked(metadata: &mut Metadata, site: Site, extra: &mut Word) -> Option<Word> {
    let opcode = site.opcode();
    Some(match opcode {
        Ldc | LdcW | Ldc2W => match metadata.constant_at(site).ok()? {
            Constant::Object(slot) => Word::new(Op::ConstObject, slot.0 as i32),
            Constant::Number(_, bits) if opcode == Ldc2W => {
                extra.c = (bits >> 32) as i32;
                Word::new(Op::ConstPair3, bits as i32)
            }
            Constant::Number(_, bits) => Word::new(
                if opcode == Ldc {
                    Op::Const2
                } else {
                    Op::Const3
                },
                bits as i32,
            ),
        },
        Getstatic | Putstatic | Getfield | Putfield => {
            let field = metadata.field_at(site).ok()?;
            let gets = matches!(opcode, Getstatic | Getfield);
            let (get, put) = match field.storage {
                Storage::Boolean => (Op::GetByte, Op::PutBoolean),
                Storage::Byte => (Op::GetByte, Op::PutByte),
                Storage::Char => (Op::GetChar, Op::PutShort),
                Storage::Short => (Op::GetShort, Op::PutShort),
                Storage::Int | Storage::Float => (Op::GetInt, Op::PutInt),
                Storage::Long | Storage::Double => (Op::GetPair, Op::PutPair),
                Storage::Ref => (Op::GetRef, Op::PutRef),
            };
            let access = if gets { get } else { put };
            match field.place {
                Place::Instance(offset) => Word::new(access, offset as i32),
                Place::Static(slot) => {
                    extra.op = access;
                    Word::new(Op::Static, slot.0 as i32)
                        .with_pair(field.class.id.0.try_into().ok()?)
                }
            }
        }
        Invokevirtual | Invokespecial | Invokestatic | Invokeinterface | Invokedynamic => {
            let call = metadata.call_at(site).ok()?;
            let (op, key) = match call.target {
                Target::Static(method) => (Op::CallStatic, method.id.0),
                Target::Direct(method) => (Op::CallDirect, method.id.0),
                Target::Virtual(row) => (Op::CallVirtual, row),
                Target::Interface(selector) => (Op::CallInterface, selector.0),
            };
            Word::new(op, key as i32).with_pair(call.resolved.argument_slots as u16)
        }
        New => {
            let class = metadata.class_at(site).ok()?;
            Word::new(Op::New, class.id.0 as i32)
                .with_pair((class.layout.size(0) / 8).try_into().ok()?)
        }
        Newarray => {
            let element = Primitive::from_code(site.method.bytes()[site.bci.index() + 1])?;
            Word {
                a: element.size() as u8,
                ..Word::new(Op::NewArray, metadata.primitive_array(element).id.0 as i32)
            }
        }
        Anewarray => Word {
            a: Storage::Ref.size(),
            ..Word::new(Op::NewArray, metadata.class_at(site).ok()?.id.0 as i32)
        },
        Checkcast => Word::new(Op::Checkcast, metadata.class_at(site).ok()?.id.0 as i32),
        Instanceof => Word::new(Op::Instanceof, metadata.class_at(site).ok()?.id.0 as i32),
        _ => return None,
    })
}
