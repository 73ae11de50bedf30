//! Methods and calls. A method is complete before anything calls it, so only `Op::Recurse` can form a cycle.

use super::{Builder, Feature, OpenMethod};
use crate::CONFIG;
use crate::full::tree::{Encoding, Expr, Method, MethodId, Op, Signature, Stmt, Term, Ty, Var};
use crate::number::{Num, Prim};

/// A static method whose parameters are numbers, and shared arrays and objects.
#[derive(Clone, Copy)]
pub(super) struct Callee {
    id: MethodId,
    /// About how many statements a call runs.
    cost: i32,
}

impl Builder {
    /// Builds a method. `body` gives its result, unless it is void.
    pub(crate) fn method(
        &self,
        signature: Signature,
        parameters: &[Var],
        body: impl FnOnce() -> Option<Expr>,
    ) -> MethodId {
        self.capturing(signature, parameters, None, body).0
    }

    /// As [`Self::method`], and gives the arguments for the parameters that `body` added to `captures`.
    fn capturing(
        &self,
        signature: Signature,
        parameters: &[Var],
        captures: Option<Vec<(Var, Expr)>>,
        body: impl FnOnce() -> Option<Expr>,
    ) -> (MethodId, Vec<Expr>) {
        let id = MethodId(self.next_method.replace(self.next_method.get() + 1));
        let is_leaf = self.current.borrow().is_leaf;
        let caller = self.current.replace(OpenMethod {
            visible: parameters.into(),
            captures,
            is_leaf,
            ..OpenMethod::default()
        });
        if let Some(result) = body() {
            let result = match signature.result {
                // The return instruction narrows too.
                Ty::Prim(prim) if self.unusual(2) => result.to(prim.num()),
                Ty::Prim(prim) => result.cast(prim),
                ty => result.upcast(ty),
            };
            self.push(Stmt::Return(Some(result)));
        }
        let built = self.current.replace(caller);
        if !built
            .block
            .iter()
            .any(|stmt| self.facts.borrow().may_throw(stmt))
        {
            self.facts.borrow_mut().declare_total(id);
        }
        let (captured, arguments): (Vec<_>, Vec<_>) = built.captures.into_iter().flatten().unzip();
        let method = Method {
            signature,
            parameters: [parameters, &captured].concat(),
            body: built.block,
        };
        self.methods.borrow_mut().insert(id, method);
        (id, arguments)
    }

    /// Calls a static method. Numbers are converted to the types of the parameters.
    pub(crate) fn call(&self, id: MethodId, arguments: impl IntoIterator<Item = Expr>) -> Expr {
        let methods = self.methods.borrow();
        let method = &methods[&id];
        let convert = |(argument, parameter): (Expr, &Var)| match parameter.ty.num() {
            Some(num) => argument.to(num),
            None => argument.upcast(parameter.ty),
        };
        let arguments: Vec<_> = arguments
            .into_iter()
            .zip(&method.parameters)
            .map(convert)
            .collect();
        Expr::new(Op::Call(id), method.signature.result.widened(), arguments)
    }

    /// A call of a new, small method of these arguments, which a compiler will want to inline.
    pub(crate) fn helper<const N: usize>(
        &self,
        result: impl Into<Ty>,
        arguments: [Expr; N],
        body: impl FnOnce([Var; N]) -> Option<Expr>,
    ) -> Expr {
        let parameters = arguments
            .each_ref()
            .map(|argument| self.fresh(argument.ty, true));
        self.call(
            self.method(Signature::helper(result), &parameters, || body(parameters)),
            arguments,
        )
    }

    /// Binds a shared array or object to a variable: a new parameter if the method can take one, or
    /// else a local.
    pub(crate) fn pass(&self, shared: Expr) -> Var {
        let can_take = self
            .current
            .borrow()
            .captures
            .as_ref()
            .is_some_and(|it| it.len() < CONFIG.max_parameters / 4);
        if !can_take {
            return self.value(shared);
        }
        let parameter = self.fresh(shared.ty, true);
        // Every caller passes a shared array or object, so the facts of this argument hold for all
        // calls.
        self.facts.borrow_mut().declare(parameter, &shared);
        self.current
            .borrow_mut()
            .captures
            .get_or_insert_default()
            .push((parameter, shared));
        self.reveal(parameter)
    }

    /// Moves what `body` builds into a method of its own, and observes a call of it. Later code may call it again.
    pub(crate) fn outline(&self, body: impl FnOnce()) {
        if self.callees.borrow().len() + 1 >= CONFIG.max_methods {
            return body();
        }
        let count = self.pick(&[
            2,
            1,
            3,
            2,
            4,
            0,
            1,
            3,
            2,
            6,
            1,
            9,
            2,
            3,
            4,
            CONFIG.max_parameters * 3 / 4,
        ]);
        let types = self.byte();
        let num = |index: usize| {
            if index == 0 && types % 4 < 3 {
                Num::Int
            } else {
                self.num()
            }
        };
        let arguments: Vec<_> = (0..count).map(|index| self.argument(num(index))).collect();
        let parameters: Vec<_> = arguments
            .iter()
            .map(|argument| self.fresh(argument.ty, false))
            .collect();
        let signature = self.outlined_signature();

        let before = self.spent.get();
        let (id, shared) = self.capturing(signature, &parameters, Some(Vec::new()), || {
            if self.is_sketching {
                self.current.borrow_mut().may_return = signature.result == Ty::Void;
                body();
                self.observe_assigned();
                return signature.result.num().map(|num| self.expr(num, 1));
            }
            let hash = self.open_hash();
            self.current.borrow_mut().may_return = signature.result == Ty::LONG;
            body();
            self.observe_assigned();
            if signature.result == Ty::LONG {
                return Some(hash.into());
            }
            self.current.borrow_mut().hash = None;
            self.observe(hash);
            signature.result.num().map(|num| self.expr(num, 1))
        });
        let cost = (self.spent.get() - before) / self.weight.get() + 1;
        self.callees.borrow_mut().push(Callee { id, cost });
        self.use_result(self.call(id, arguments.into_iter().chain(shared)));
    }

    fn outlined_signature(&self) -> Signature {
        let result = match self.below(8) {
            5 => Ty::Void,
            6 => self.num().into(),
            7 if self.has(Feature::Memory) => Ty::Prim(self.pick(&Prim::ALL)),
            // Such a method returns its hash, and a sketch has none.
            _ if self.is_sketching => Ty::Void,
            _ => Ty::LONG,
        };
        let encodings = [
            Encoding::WideLocals,
            Encoding::WideOperands,
            Encoding::Padded,
        ];
        let encoding = if self.unusual(6) {
            self.pick(&encodings)
        } else {
            Encoding::Shortest
        };
        Signature {
            encoding,
            is_synchronized: self.one_in(12),
            ..Signature::helper(result)
        }
    }

    /// Observes what a call gives, if it gives anything.
    pub(crate) fn use_result(&self, call: Expr) {
        if call.ty == Ty::Void {
            self.eval(call)
        } else {
            self.observe(call)
        }
    }

    fn argument(&self, num: Num) -> Expr {
        if self.one_in(4) {
            self.leaf(num)
        } else {
            self.opaque(num)
        }
    }

    /// A call of an earlier method, if one is cheap enough here.
    pub(crate) fn call_earlier(&self, budget: i32) -> Option<Expr> {
        let is_cheap = |callee: &Callee| {
            callee.cost.saturating_mul(self.weight.get()) <= budget * self.reach()
        };
        let cheap: Vec<_> = self
            .callees
            .borrow()
            .iter()
            .copied()
            .filter(is_cheap)
            .collect();
        if cheap.is_empty() || self.current.borrow().is_leaf {
            return None;
        }
        let Callee { id, cost } = self.pick(&cheap);
        self.charge(cost);
        let parameters = self.methods.borrow()[&id].parameters.clone();
        let argument = |parameter: Var| match parameter.ty {
            Ty::Array(prim) => self.shared_array(prim, self.below(2) as u8),
            Ty::Prim(prim) => self.argument(prim.num()),
            _ => self.shared_object(),
        };
        Some(self.call(id, parameters.into_iter().map(argument).collect::<Vec<_>>()))
    }

    pub(super) fn call_again(&self, num: Num) -> Option<Expr> {
        let call = self
            .has(Feature::Calls)
            .then(|| self.call_earlier(1))
            .flatten();
        call.filter(|call| call.ty != Ty::Void)
            .map(|call| call.to(num))
    }
}
