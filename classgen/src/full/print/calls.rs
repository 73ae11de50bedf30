//! Calls of the library as text. Casts make javac choose the overload that the class file names.

use super::Printer;
use crate::full::tree::{Class, Expr, Form, Function, Op, Ty};
use crate::number::Prim;

impl Printer<'_> {
    pub(super) fn library_call(&self, function: &Function, call: &Expr) -> String {
        let name = function.name;
        if function.form == Form::Field {
            return format!("{}.{name}", self.imported(function.class));
        }
        let operands = call.operands.iter().zip(function.operands());
        let arguments: Vec<_> = operands
            .skip(function.form.has_receiver().into())
            .map(|(operand, prim)| self.argument(function, operand, prim))
            .collect();
        let arguments = arguments.join(", ");
        let text = match function.form {
            Form::Constructor => format!("new {}({arguments})", self.imported(function.class)),
            form if form.has_receiver() => {
                format!("{}.{name}({arguments})", self.operand(&call.operands[0]))
            }
            _ => format!("{}.{name}({arguments})", self.imported(function.class)),
        };
        if !function.is_polymorphic() || call.ty == Ty::Void {
            return text;
        }
        // The cast is what gives such a call its descriptor.
        let result = function
            .descriptor
            .chars()
            .last()
            .and_then(Prim::from_letter);
        format!(
            "({}) {text}",
            self.type_name(result.map_or(call.ty, Ty::Prim))
        )
    }

    /// `prim` is the type of the parameter, unless that is a reference.
    fn argument(&self, function: &Function, operand: &Expr, prim: Option<Prim>) -> String {
        let cast = |ty| format!("({}) {}", self.type_name(ty), self.operand(operand));
        match prim {
            Some(Prim::Boolean) => format!("{} != 0", self.operand(operand)),
            Some(prim) if prim.narrowing().is_some() && operand.op != Op::Cast(prim) => {
                cast(Ty::Prim(prim))
            }
            Some(Prim::Int) if may_be_narrow(operand) && tells_ints_apart(function) => {
                cast(Ty::INT)
            }
            None if operand.ty == Ty::Object(Class::Object)
                && function.is_polymorphic()
                && operand.op != Op::Assume =>
            {
                cast(operand.ty)
            }
            _ => self.expr(operand),
        }
    }
}

/// Whether Java may give an int of the tree the type `byte`, `char` or `short`.
fn may_be_narrow(expr: &Expr) -> bool {
    match expr.op {
        Op::Const(_) | Op::Local(_) | Op::Arith(_) | Op::Negate | Op::Length => false,
        Op::Cast(prim) => prim != Prim::Int,
        _ => expr.storage() != Some(Ty::INT),
    }
}

/// Whether a narrow argument could choose another method. It cannot among those of numbers.
fn tells_ints_apart(function: &Function) -> bool {
    !matches!(
        function.class,
        "java/lang/Math" | "java/lang/Integer" | "java/lang/Long"
    )
}
