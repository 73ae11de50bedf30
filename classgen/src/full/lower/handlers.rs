//! The statements that need an exception table: `catch`, `finally` and `synchronized`.

use jitfuzz_classfile::Opcode::*;

use super::Lowering;
use crate::ClassVersion;
use crate::asm::Type;
use crate::full::tree::{Block, Class, Encoding, Expr, Stmt, Ty, Var};

impl Lowering<'_, '_, '_> {
    pub(super) fn catch(&mut self, body: &[Stmt], clauses: &[(Var, Block)]) {
        let join = self.code.label();
        let names = self.names;
        let handlers: Vec<_> = clauses
            .iter()
            .map(|(var, _)| {
                self.code
                    .handler(var.ty.class().map(|class| names.class(class)))
            })
            .collect();
        // The innermost range is searched first.
        handlers
            .iter()
            .rev()
            .for_each(|&handler| _ = self.code.begin_try(handler));
        self.block(body);
        handlers.iter().for_each(|_| _ = self.code.end_try());
        for (handler, (exception, clause)) in handlers.iter().zip(clauses) {
            self.goto(join);
            let scope = self.code.bind(handler.label()).scope();
            self.declare(*exception);
            self.block(clause);
            self.code.end_scope(scope);
        }
        self.code.bind(join);
    }

    pub(super) fn finally(&mut self, body: &[Stmt], last: &[Stmt]) {
        if self.setting.version == ClassVersion::V52 {
            return self.protect(body, |it| it.block(last));
        }
        // A subroutine's callers keep only the locals that its label knows, so the exception needs one before that.
        let scope = self.code.scope();
        let pending = self
            .code
            .op(AconstNull)
            .define(self.names.stack_type(Ty::Object(Class::Throwable)));
        let subroutine = self.code.subroutine();
        let join = self.code.label();
        let handler = self.code.handler(None);
        let jsr = if self.encoding() == Encoding::WideOperands {
            JsrW
        } else {
            Jsr
        };
        self.code.begin_try(handler);
        self.block(body);
        if self.code.end_try().is_reachable() {
            self.code.call_subroutine(jsr, subroutine);
            self.goto(join);
        }
        self.code
            .bind(handler.label())
            .store(pending)
            .call_subroutine(jsr, subroutine)
            .load(pending)
            .op(Athrow);
        let address = self.code.bind(subroutine).define(Type::ReturnAddress);
        self.block(last);
        if self.code.is_reachable() {
            self.code.ret(subroutine, address);
        }
        self.code.bind(join).end_scope(scope);
    }

    pub(super) fn synchronized(&mut self, lock: &Expr, body: &[Stmt]) {
        let scope = self.code.scope();
        self.expr(lock);
        let held = self.code.op(Dup).define(Type::OBJECT);
        self.code.op(Monitorenter);
        self.protect(body, |it| _ = it.code.load(held).op(Monitorexit));
        self.code.end_scope(scope);
    }

    /// Runs `body`, and then a copy of `leave` however it ends.
    fn protect(&mut self, body: &[Stmt], leave: impl Fn(&mut Self)) {
        let scope = self.code.scope();
        let join = self.code.label();
        let handler = self.code.handler(None);
        self.code.begin_try(handler);
        self.block(body);
        if self.code.end_try().is_reachable() {
            leave(self);
            self.goto(join);
        }
        let pending = self
            .code
            .bind(handler.label())
            .define(self.names.stack_type(Ty::Object(Class::Throwable)));
        leave(self);
        if self.code.is_reachable() {
            self.code.load(pending).op(Athrow);
        }
        self.code.bind(join).end_scope(scope);
    }
}
