//! The instructions that only compute. An int is held as a long with the same value.

use jitfuzz_classfile::Opcode::{self, *};

pub fn constant(opcode: Opcode) -> Option<i64> {
    Some(match opcode {
        IconstM1 => -1,
        Iconst0 | Lconst0 => 0,
        Iconst1 | Lconst1 => 1,
        Iconst2 => 2,
        Iconst3 => 3,
        Iconst4 => 4,
        Iconst5 => 5,
        // Nothing computes with a float or a double, so any value will do.
        Fconst0 | Fconst1 | Fconst2 | Dconst0 | Dconst1 => 0,
        _ => return None,
    })
}

pub fn unary(opcode: Opcode) -> Option<fn(i64) -> i64> {
    Some(match opcode {
        Ineg | Lneg => i64::wrapping_neg,
        I2l | L2i => |a| a,
        I2b => |a| (a as i8).into(),
        I2c => |a| (a as u16).into(),
        I2s => |a| (a as i16).into(),
        _ => return None,
    })
}

/// A divisor must not be zero.
pub fn binary(opcode: Opcode) -> Option<fn(i64, i64) -> i64> {
    Some(match opcode {
        Iadd | Ladd => i64::wrapping_add,
        Isub | Lsub => i64::wrapping_sub,
        Imul | Lmul => i64::wrapping_mul,
        Idiv | Ldiv => i64::wrapping_div,
        Irem | Lrem => i64::wrapping_rem,
        Iand | Land => |a, b| a & b,
        Ior | Lor => |a, b| a | b,
        Ixor | Lxor => |a, b| a ^ b,
        Ishl => |a, b| a << (b & 31),
        Ishr => |a, b| a >> (b & 31),
        Iushr => |a, b| (a as u32 >> (b & 31)).into(),
        Lshl => |a, b| a << (b & 63),
        Lshr => |a, b| a >> (b & 63),
        Lushr => |a, b| (a as u64 >> (b & 63)) as i64,
        Lcmp => |a, b| a.cmp(&b) as i64,
        _ => return None,
    })
}

/// Whether what a constant or an operation gives takes two slots.
pub fn gives_wide(opcode: Opcode) -> bool {
    opcode == I2l || !matches!(opcode, L2i | Lcmp) && opcode.mnemonic().starts_with(['l', 'd'])
}

pub fn condition(opcode: Opcode) -> Option<fn(&i64, &i64) -> bool> {
    Some(match opcode {
        Ifeq | IfIcmpeq => i64::eq,
        Ifne | IfIcmpne => i64::ne,
        Iflt | IfIcmplt => i64::lt,
        Ifge | IfIcmpge => i64::ge,
        Ifgt | IfIcmpgt => i64::gt,
        Ifle | IfIcmple => i64::le,
        _ => return None,
    })
}
