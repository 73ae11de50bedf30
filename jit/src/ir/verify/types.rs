//! The types lane.

use super::{Verdict, describe};
use crate::code::{Check, Service};
use crate::ir::Type::{self, *};
use crate::ir::{Binary, Condition, Graph, Lanewise, Node, Op, Unary, ValueId, Work};

#[inline(always)]
pub(super) fn check(g: &Graph, id: ValueId, node: &Node, args: &[Type]) -> Verdict {
    if fits(g, id, node, args) {
        return Ok(());
    }
    Err(describe(
        g,
        id,
        "types",
        &format!("cannot take {args:?} and give {:?}", node.ty),
    ))
}

#[inline(always)]
fn fits(g: &Graph, id: ValueId, node: &Node, args: &[Type]) -> bool {
    let ty = node.ty;
    let is_java = |ty: &Type| ty.kind().is_some();
    let is_number = |ty: Type| ty.is_integer() || ty.is_float();
    match (node.op, args, ty) {
        (Op::Start, [], Memory) => true,
        (Op::Argument { split, .. }, [], _) => {
            if split {
                matches!(ty, Long | Double)
            } else {
                is_java(&ty)
            }
        }
        (Op::Unary(op), &[from], _) => match op {
            Unary::Neg | Unary::Abs => from == ty && is_number(ty),
            Unary::Sqrt => from == ty && ty.is_float(),
            Unary::Convert => from != ty && is_number(from) && is_number(ty),
            Unary::Narrow(storage) => from == Int && ty == Int && storage.size() < 4,
            Unary::Reinterpret => matches!(
                (from, ty),
                (Int, Float) | (Float, Int) | (Long, Double) | (Double, Long)
            ),
            Unary::BitCount | Unary::LeadingZeros | Unary::TrailingZeros => {
                from.is_integer() && ty == Int
            }
            Unary::ReverseBytes => from == ty && ty.is_integer(),
        },
        (Op::Binary(op), &[left, right], _) if left == ty => match op {
            _ if op.is_shift() => ty.is_integer() && right == Int,
            Binary::And | Binary::Or | Binary::Xor => ty.is_integer() && right == ty,
            Binary::MulHigh => ty == Long && right == ty,
            _ => is_number(ty) && right == ty,
        },
        (Op::Compare(Condition::Eq | Condition::Ne), [Ref, Ref], Int) => true,
        (Op::Compare(_) | Op::Order(_), &[left, right], Int) => left == right && is_number(left),
        (Op::Select, &[Int, if_true, if_false], _) => {
            if_true == ty && if_false == ty && is_java(&ty)
        }
        (Op::Length | Op::ClassOf | Op::Instance { .. }, [Ref], Int)
        | (Op::Storable, [Ref, Ref], Int) => true,
        (Op::Load(cell), [Memory, address @ ..], _) => {
            address == cell.address() && ty == cell.storage().into()
        }
        (Op::Store(cell), [Memory, address @ .., value], Memory) => {
            address == cell.address() && *value == cell.storage().into()
        }
        (Op::Copy, [Memory, Ref, Long, Ref, Long, Long], Memory) => true,
        (Op::Runtime { work, .. }, [Memory, operands @ ..], Memory) => match work {
            Work::Call(_) => operands.iter().all(is_java),
            Work::New { .. } => operands.is_empty(),
            Work::NewArray { .. } => operands == [Int],
            Work::Service(service) => serves(service, operands),
        },
        (Op::Result, [Memory], _) => match g.producer(id) {
            Some((_, Work::Call(_))) => is_java(&ty),
            _ => ty == Ref,
        },
        (Op::Pending, [Memory], Ref) => true,
        (Op::Check(service, _), [Memory, Int, operands @ ..], Void) => serves(service, operands),
        (Op::Guard(..), [Memory, Int, ..], Void)
        | (Op::Poll(_) | Op::Anchor(_), [Memory, ..], Void) => true,
        (Op::Virtual(_), _, Ref) => true,
        (Op::Fuel(_) | Op::Mark { .. } | Op::Entered(_) | Op::EndVectors, [], Void) => true,
        (Op::Vector(op, element), _, _) if g.vector_bytes > 0 => match (op, args, ty) {
            (Lanewise::Load, [Memory, Ref, Int], Vector)
            | (Lanewise::Store, [Memory, Ref, Int, Vector], Memory) => true,
            (Lanewise::Splat, &[scalar], Vector) | (Lanewise::Reduce(_), [Vector], scalar) => {
                scalar == element.into()
            }
            (Lanewise::Binary(_), [Vector, Vector], Vector)
            | (Lanewise::Shift(..), [Vector], Vector) => true,
            _ => false,
        },
        (Op::Jump, _, Void) => {
            let params = &g[g[node.block].successors[0]].params;
            params
                .iter()
                .map(|&param| g[param].ty)
                .eq(args.iter().copied())
        }
        (Op::Branch | Op::Switch(_), [Int], Void) | (Op::Throw, [Memory, Ref], Void) => true,
        (Op::Return, [Memory, result @ ..], Void) => {
            result.len() <= 1 && result.iter().all(is_java)
        }
        _ => false,
    }
}

fn serves(service: Service, operands: &[Type]) -> bool {
    match service {
        Service::AllocateMultiArray(_, count) => {
            operands.len() == count.into() && operands.iter().all(|&it| it == Int)
        }
        Service::Throw(Check::Bounds) => operands == [Int, Int],
        Service::Throw(Check::ArraySize) => operands == [Int],
        Service::Throw(Check::Cast(_) | Check::ArrayStore) => operands == [Ref],
        _ => operands.is_empty(),
    }
}
