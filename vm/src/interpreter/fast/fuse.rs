//! Superinstructions. Only the last instruction of one may jump or throw.

use super::translate::next;
use super::word::Op::{self, *};
use super::word::Word;

/// Replaces the word at the start of each sequence that has a superinstruction.
pub(super) fn fuse(words: &mut [Word], code: &[u8]) {
    let mut at = 0;
    while at < code.len() {
        let after = |at: usize| (at + usize::from(words[at].length)).min(code.len());
        let second = after(at);
        let third = after(second);
        let fourth = after(third);
        // A pair that only moves values saves little. It is skipped if its second instruction starts something better.
        let is_worthwhile = |pair: &Word| {
            let only_moves = matches!(pair.op, LoadLoad | LoadConst | StoreLoad);
            let better_follows = || {
                triple([words[second], words[third], words[fourth]]).is_some()
                    || double(words[second], words[third])
                        .is_some_and(|it| !matches!(it.op, LoadLoad | LoadConst))
            };
            !(only_moves && better_follows())
        };
        let fused = triple([words[at], words[second], words[third]])
            .or_else(|| double(words[at], words[second]).filter(is_worthwhile));
        if let Some(fused) = fused {
            words[at] = fused;
        }
        at = next(code, at);
    }
}

/// The superinstruction for three instructions, if there is one.
fn triple([first, second, third]: [Word; 3]) -> Option<Word> {
    if !matches!(first.op, Load1 | Load2) {
        return None;
    }
    let before = first.length + second.length;
    let word = |op, c| Word {
        op,
        length: before + third.length,
        a: first.a,
        b: second.a,
        c,
    };
    let comparison = |choices: [Op; 6]| {
        let index = [IfIcmpeq, IfIcmpne, IfIcmplt, IfIcmpge, IfIcmpgt, IfIcmple]
            .iter()
            .position(|&it| it == third.op)?;
        Some((choices[index], third.c + i32::from(before)))
    };
    match (second.op, third.op) {
        (Load1 | Load2, Iadd) => Some(word(AddLocals, 0)),
        (Load1 | Load2, Iaload) => Some(word(LocalsIaload, 0)),
        (Load1 | Load2, Laload) => Some(word(LocalsLaload, 0)),
        (Load1 | Load2, Aaload) => Some(word(LocalsAaload, 0)),
        (Load1 | Load2, Baload) => Some(word(LocalsBaload, 0)),
        (Load1 | Load2, _) => {
            comparison([LocalsEq, LocalsNe, LocalsLt, LocalsGe, LocalsGt, LocalsLe])
                .map(|(op, to)| word(op, to))
        }
        (Const1 | Const2 | Const3, Ishl) => Some(word(LoadShlConst, second.c)),
        (Const1 | Const2 | Const3, Ishr) => Some(word(LoadShrConst, second.c)),
        (Const1 | Const2 | Const3, Iushr) => Some(word(LoadUshrConst, second.c)),
        (Const1 | Const2 | Const3, Iand) => Some(word(LoadAndConst, second.c)),
        (Const1 | Const2 | Const3, Ior) => Some(word(LoadOrConst, second.c)),
        (Const1 | Const2 | Const3, Iadd) => Some(word(LoadAddConst, second.c)),
        (Const1 | Const2 | Const3, Isub) => Some(word(LoadAddConst, second.c.wrapping_neg())),
        (Const1 | Const2 | Const3, _) => {
            let (op, distance) =
                comparison([LocalEq, LocalNe, LocalLt, LocalGe, LocalGt, LocalLe])?;
            let constant = i16::try_from(second.c).ok()?;
            let distance = i16::try_from(distance).ok()?;
            Some(word(
                op,
                i32::from(constant) << 16 | i32::from(distance as u16),
            ))
        }
        _ => None,
    }
}

/// The superinstruction for two instructions, if there is one.
fn double(first: Word, second: Word) -> Option<Word> {
    let (op, a, b, c) = match (first.op, second.op) {
        (Load1 | Load2, Load1 | Load2) => (LoadLoad, first.a, second.a, 0),
        (Store1 | Store2, Load1 | Load2) => (StoreLoad, first.a, second.a, 0),
        (Load1 | Load2, _) => {
            let op = match second.op {
                Const1 | Const2 | Const3 => LoadConst,
                I2l => LoadI2l,
                GetInt => LoadGetInt,
                GetRef => LoadGetRef,
                Iadd => AddLocal,
                Isub => SubLocal,
                Imul => MulLocal,
                Ixor => XorLocal,
                Iaload => IndexIaload,
                Laload => IndexLaload,
                Aaload => IndexAaload,
                _ => return None,
            };
            (op, first.a, 0, second.c)
        }
        (Const1 | Const2 | Const3, Isub) => (AddConst, 0, 0, first.c.wrapping_neg()),
        (Const1 | Const2 | Const3, _) => {
            let op = match second.op {
                Iadd => AddConst,
                Imul => MulConst,
                Idiv if first.c != 0 => DivConst,
                Irem if first.c != 0 => RemConst,
                Iand => AndConst,
                Ixor => XorConst,
                Ishl => ShlConst,
                Ishr => ShrConst,
                Iushr => UshrConst,
                _ => return None,
            };
            (op, 0, 0, first.c)
        }
        (ConstPair3, Lmul) => (LmulConst, 0, 0, first.c),
        (I2l, Ladd) => (AddIntToLong, 0, 0, 0),
        (Ladd, StorePair1 | StorePair2) => (LaddStore, second.a, 0, 0),
        (Dadd, StorePair1 | StorePair2) => (DaddStore, second.a, 0, 0),
        (Store1 | Store2, Goto) => (StoreGoto, first.a, 0, second.c + i32::from(first.length)),
        (Iadd, Store1 | Store2) => (AddStore, second.a, 0, 0),
        (Ixor, Store1 | Store2) => (XorStore, second.a, 0, 0),
        (Increment3, Goto) => (
            IncrementGoto,
            first.a,
            first.c as u8,
            second.c + i32::from(first.length),
        ),
        _ => return None,
    };
    Some(Word {
        op,
        length: first.length + second.length,
        a,
        b,
        c,
    })
}
