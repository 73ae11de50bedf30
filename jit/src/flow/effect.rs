//! What an instruction does to the frame, and whether it can throw.

use crate::{Plant, planted};
use jitfuzz_classfile::{
    Constant, ConstantPool, FieldType, Instruction, Kind, MethodDescriptor, Opcode, Operand,
};
use smallvec::{SmallVec, smallvec};

/// Whether an opcode tests its operands at run time, and throws if they are wrong.
pub fn is_guarded(opcode: Opcode) -> bool {
    use Opcode::*;
    (Iaload..=Saload).contains(&opcode)
        || (Iastore..=Sastore).contains(&opcode)
        || matches!(
            opcode,
            Idiv | Irem | Ldiv | Lrem | Getfield | Putfield | Arraylength | Athrow | Checkcast
        )
        || matches!(
            opcode,
            Invokevirtual | Invokespecial | Invokeinterface | Monitorenter | Monitorexit
        )
        || matches!(opcode, Newarray | Anewarray | Multianewarray)
}

pub(super) fn is_invoke(opcode: Opcode) -> bool {
    (Opcode::Invokevirtual..=Opcode::Invokedynamic).contains(&opcode)
}

/// Whether an opcode is guarded, or links or calls something.
pub(crate) fn can_throw(opcode: Opcode, plant: Option<Plant>) -> bool {
    use Opcode::*;
    if planted!(plant, LremCannotThrow) && opcode == Lrem {
        return false;
    }
    is_guarded(opcode)
        || is_invoke(opcode)
        || matches!(
            opcode,
            Ldc | LdcW | Ldc2W | Getstatic | Putstatic | New | Instanceof
        )
}

/// What an instruction does with a local.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Load,
    Store,
    /// `iinc` and `ret`, which read an `int` and push nothing.
    Read,
}

/// The local that an instruction names, and how it uses it.
pub(super) fn local_access(instruction: &Instruction) -> Option<(Access, u16)> {
    match instruction.operand {
        Operand::Iinc { local, .. } => Some((Access::Read, local)),
        Operand::Local(local) if instruction.opcode == Opcode::Ret => Some((Access::Read, local)),
        Operand::Local(local) if instruction.opcode <= Opcode::Aload3 => {
            Some((Access::Load, local))
        }
        Operand::Local(local) => Some((Access::Store, local)),
        _ => None,
    }
}

/// An instruction's effect on the operand stack.
#[derive(Debug)]
pub(crate) enum Signature {
    Typed {
        pops: SmallVec<[Kind; 8]>,
        push: Option<Kind>,
    },
    /// Drops this many slots.
    Pop(u16),
    /// Copies `copied` slots from the top to below the next `skipped` slots.
    Dup {
        copied: u16,
        skipped: u16,
    },
    Swap,
}

impl Signature {
    /// `None` if the instruction's pool entry is not what it needs.
    pub(super) fn of(instruction: &Instruction, pool: &ConstantPool) -> Option<Self> {
        use Opcode::*;
        let typed = |pops, push| Some(Self::Typed { pops, push });
        if let Some((pops, push)) = instruction.opcode.effect() {
            return typed(pops.into(), push);
        }
        let field_kind = |descriptor| FieldType::parse(descriptor).ok().map(|field| field.kind());
        match (instruction.opcode, &instruction.operand) {
            (Pop, _) => Some(Self::Pop(1)),
            (Pop2, _) => Some(Self::Pop(2)),
            (Swap, _) => Some(Self::Swap),
            (Dup | DupX1 | DupX2 | Dup2 | Dup2X1 | Dup2X2, _) => {
                let form = instruction.opcode as u16 - Dup as u16;
                Some(Self::Dup {
                    copied: form / 3 + 1,
                    skipped: form % 3,
                })
            }
            (Jsr | JsrW, _) => typed(smallvec![], Some(Kind::Int)),
            (_, &Operand::MultiArray { dimensions, .. }) => {
                typed(smallvec![Kind::Int; dimensions.into()], Some(Kind::Ref))
            }
            (Ldc | LdcW | Ldc2W, &Operand::Pool(index)) => {
                let kind = match pool.get(index) {
                    Constant::Integer(_) => Kind::Int,
                    Constant::Long(_) => Kind::Long,
                    Constant::Float(_) => Kind::Float,
                    Constant::Double(_) => Kind::Double,
                    Constant::Dynamic { .. } => field_kind(pool.dynamic(index).ok()?.descriptor)?,
                    _ => Kind::Ref,
                };
                typed(smallvec![], Some(kind))
            }
            (opcode @ (Getstatic | Putstatic | Getfield | Putfield), &Operand::Pool(index)) => {
                let kind = field_kind(pool.member(index).ok()?.descriptor)?;
                match opcode {
                    Getstatic => typed(smallvec![], Some(kind)),
                    Putstatic => typed(smallvec![kind], None),
                    Getfield => typed(smallvec![Kind::Ref], Some(kind)),
                    _ => typed(smallvec![Kind::Ref, kind], None),
                }
            }
            (opcode, &Operand::Pool(index)) => {
                let descriptor = match opcode {
                    Invokedynamic => pool.dynamic(index).ok()?.descriptor,
                    _ => pool.member(index).ok()?.descriptor,
                };
                let descriptor = MethodDescriptor::parse(descriptor).ok()?;
                let receiver =
                    (!matches!(opcode, Invokestatic | Invokedynamic)).then_some(Kind::Ref);
                let pops = receiver
                    .into_iter()
                    .chain(descriptor.params.iter().map(FieldType::kind));
                typed(
                    pops.collect(),
                    descriptor.result.as_ref().map(FieldType::kind),
                )
            }
            _ => None,
        }
    }

    /// The kinds that it pops, bottom first. Shuffles have none.
    pub fn pops(&self) -> &[Kind] {
        match self {
            Self::Typed { pops, .. } => pops,
            _ => &[],
        }
    }

    /// The kind that it pushes. Shuffles have none.
    pub fn push(&self) -> Option<Kind> {
        match *self {
            Self::Typed { push, .. } => push,
            _ => None,
        }
    }

    /// Applies it to a stack with one entry for each value.
    pub fn apply<T: Copy>(
        &self,
        stack: &mut SmallVec<[T; 4]>,
        fresh: impl Fn(Kind) -> T,
        kind: impl Fn(&T) -> Kind,
    ) {
        // The number of entries under the top `slots` slots.
        let below = |stack: &[T], mut slots: u16| {
            let mut depth = stack.len();
            while slots > 0 {
                depth -= 1;
                slots -= kind(&stack[depth]).slots();
            }
            depth
        };
        match *self {
            Self::Typed { ref pops, push } => {
                stack.truncate(stack.len() - pops.len());
                stack.extend(push.map(fresh));
            }
            Self::Pop(slots) => stack.truncate(below(stack, slots)),
            Self::Dup { copied, skipped } => {
                let copy = SmallVec::<[T; 2]>::from_slice(&stack[below(stack, copied)..]);
                stack.insert_from_slice(below(stack, copied + skipped), &copy);
            }
            Self::Swap => {
                let top = stack.len() - 1;
                stack.swap(top, top - 1);
            }
        }
    }
}
