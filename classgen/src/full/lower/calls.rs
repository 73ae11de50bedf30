//! Calls of every sort.

use jitfuzz_classfile::{BootstrapMethod, Constant, HandleKind, Opcode::*};

use super::Lowering;
use crate::full::tree::{Expr, Form, Function, MethodId, Op, Selector, Ty};
use crate::number::Prim;

pub(crate) const METAFACTORY: &str = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;\
    Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodHandle;Ljava/lang/invoke/MethodType;)\
    Ljava/lang/invoke/CallSite;";

impl Lowering<'_, '_, '_> {
    pub(super) fn call(&mut self, expr: &Expr) {
        let names = self.names;
        let operands = &expr.operands[..];
        let classes = &self.unit.declarations;
        let (op, class, selector) = match expr.op {
            Op::Library(function) => return self.call_library(function, operands),
            Op::Call(id) => return self.call_static(id, operands),
            Op::Recurse => return self.recurse(expr.ty, operands),
            Op::Lambda(id) => return self.lambda(id, operands),
            Op::Dispatch(selector) => {
                let class = operands[0].ty.class().expect("a receiver is an object");
                let op = if classes.of(class).is_interface() {
                    Invokeinterface
                } else {
                    Invokevirtual
                };
                (op, class, selector)
            }
            Op::Super(selector) => (
                Invokespecial,
                classes.of(self.method.signature.owner).parent,
                selector,
            ),
            _ => unreachable!("{expr:?} is no call"),
        };
        self.exprs(operands);
        self.code.invoke(
            op,
            names.class(class),
            &classes.method_name(selector),
            names.selector(selector),
        );
    }

    fn call_static(&mut self, id: MethodId, arguments: &[Expr]) {
        let signature = self.unit.methods[&id].signature;
        self.exprs(arguments);
        self.code.invoke(
            Invokestatic,
            self.names.class(signature.owner),
            &self.unit.method_name(id),
            self.names.method(id),
        );
    }

    fn recurse(&mut self, ty: Ty, operands: &[Expr]) {
        let depth = self.local(self.method.parameters[0]);
        let deeper = |it: &mut Self| {
            it.code.load(depth).int(1).op(Isub);
            it.call_static(it.id.expect("only a helper recurses"), &operands[1..]);
        };
        self.select(
            ty,
            |it, bottom| _ = it.code.load(depth).jump(Ifle, bottom),
            deeper,
            &operands[0],
        );
    }

    fn call_library(&mut self, function: &'static Function, operands: &[Expr]) {
        let &Function {
            class,
            name,
            descriptor,
            form,
        } = function;
        if form == Form::Field {
            self.code.field(Getstatic, class, name, descriptor);
            return;
        } else if form == Form::Constructor {
            self.code.new_object(class).op(Dup);
        }
        for (operand, prim) in operands.iter().zip(function.operands()) {
            self.expr(operand);
            // What a callee sees of an argument that is too wide for its parameter differs by tier.
            if let Some(narrowing) = prim.and_then(Prim::narrowing) {
                self.code.op(narrowing);
            }
        }
        let code = &mut *self.code;
        match form {
            Form::Virtual => code.invoke(Invokevirtual, class, name, descriptor),
            Form::Interface => code.invoke(Invokeinterface, class, name, descriptor),
            Form::Constructor => code.invoke(Invokespecial, class, name, descriptor),
            Form::InterfaceStatic => code.invoke_interface_static(class, name, descriptor),
            Form::Total | Form::Static | Form::Field => {
                code.invoke(Invokestatic, class, name, descriptor)
            }
        };
    }

    fn lambda(&mut self, id: MethodId, captures: &[Expr]) {
        let names = self.names;
        let signature = self.unit.methods[&id].signature;
        let name = self.unit.method_name(id);
        self.exprs(captures);
        self.code.invoke_dynamic("f", names.lambda(id), |pool| {
            let factory = pool.add_method(
                "java/lang/invoke/LambdaMetafactory",
                "metafactory",
                METAFACTORY,
            );
            let target = pool.add_method(names.class(signature.owner), &name, names.method(id));
            let [handle, target] = [factory, target]
                .map(|member| pool.add(Constant::MethodHandle(HandleKind::InvokeStatic, member)));
            let descriptor = pool.add_utf8(names.selector(Selector::F));
            let ty = pool.add(Constant::MethodType(descriptor));
            BootstrapMethod {
                handle,
                arguments: vec![ty, target, ty],
            }
        });
    }
}
