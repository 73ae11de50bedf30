//! Statements: blocks, branches, loops, switches and free control flow.

use jitfuzz_classfile::Opcode::*;

use super::{Lowering, OpenLoop};
use crate::asm::{Label, Type};
use crate::classic::Parameters;
use crate::full::tree::{Encoding, Expr, Graph, Layout, Loop, Stmt, Switch, Ty, Var};
use crate::number::{Num, Number};

impl Lowering<'_, '_, '_> {
    /// Lowers statements up to the first that control cannot reach.
    pub(super) fn block(&mut self, block: &[Stmt]) {
        let scope = self.code.scope();
        let bindings = self.locals.len();
        for stmt in block {
            if !self.code.is_reachable() {
                break;
            }
            if self.encoding() == Encoding::Padded {
                self.code.op(Nop);
            }
            self.stmt(stmt);
        }
        self.code.end_scope(scope);
        self.locals.truncate(bindings);
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Let(var, value) => {
                self.expr(value);
                self.declare(*var);
            }
            Stmt::Eval(expr) => self.effect(expr),
            Stmt::Observe(_) | Stmt::Collect => {
                unreachable!("a sketch is completed before it is lowered")
            }
            Stmt::Idiom(_, body) => self.block(body),
            Stmt::If(test, yes, no) => {
                let otherwise = self.code.label_here();
                let join = (!no.is_empty()).then(|| self.code.label_here());
                self.branch(test, false, otherwise);
                self.block(yes);
                join.inspect(|&join| self.goto(join));
                self.code.bind(otherwise);
                self.block(no);
                join.inspect(|&join| _ = self.code.bind(join));
            }
            Stmt::Loop(it) => self.repeat(it),
            Stmt::Endless(test, body) => {
                let [head, exit] = [(); 2].map(|()| self.code.label());
                self.branch(test, false, exit);
                self.code.bind(head);
                self.block(body);
                self.goto(head);
                self.code.bind(exit);
            }
            Stmt::Construct { early } => self.construct(
                self.unit
                    .declarations
                    .end_construction(self.method, usize::from(*early)),
            ),
            Stmt::Switch(it) => self.switch(it),
            Stmt::Try(body, handlers) => self.catch(body, handlers),
            Stmt::Finally(body, last) => self.finally(body, last),
            Stmt::Synchronized(lock, body) => self.synchronized(lock, body),
            Stmt::Break(counter) => self.goto(self.open_loop(*counter).exit),
            Stmt::Continue(counter) => self.goto(self.open_loop(*counter).next),
            Stmt::Return(value) => {
                self.exprs(value.as_slice());
                self.code.leave();
            }
            Stmt::Throw(exception) => {
                self.expr(exception);
                self.code.op(Athrow);
            }
            Stmt::Graph(it) => self.graph(it),
            Stmt::Snippet(result, snippet, arguments) => {
                let scope = self.code.scope();
                let parameters = Parameters(Num::ALL.map(|num| {
                    self.expr(&arguments[num as usize]);
                    self.code.define(num.ty())
                }));
                snippet.decoded.emit(self.code, &parameters);
                self.code.end_scope(scope);
                self.declare(*result);
            }
        }
    }

    fn open_loop(&self, counter: Var) -> &OpenLoop {
        self.loops
            .iter()
            .find(|open| open.counter == counter)
            .expect("a jump stays inside its loop")
    }

    fn repeat(&mut self, it: &Loop) {
        let counter = it.counter;
        let header = &it.header;
        let scope = self.code.scope();
        self.expr(&header.start);
        self.declare(counter);
        let trips_left = it
            .is_guarded
            .then(|| self.code.int(it.max_trips).define(Type::Int));
        let [head, next, test, exit] = [(); 4].map(|()| self.code.label());
        let compare = |this: &mut Self, outcome, target| {
            if header.is_unsigned {
                return this.branch(&header.test(counter.into()), outcome, target);
            }
            this.load(counter);
            this.compare(counter.ty, header.relation, &header.limit, outcome, target);
        };
        if header.layout == Layout::TestAtBottom {
            self.goto(test);
        }
        self.code.bind(head);
        if header.layout == Layout::TestAtTop {
            compare(self, false, exit);
        }
        if let Some(trips_left) = trips_left {
            self.code
                .iinc(trips_left, -1)
                .load(trips_left)
                .jump(Iflt, exit);
        }
        self.loops.push(OpenLoop {
            counter,
            next,
            exit,
        });
        self.block(&it.body);
        self.loops.pop();
        self.code.bind(next);
        match it.wrapping_step() {
            Some(step) => self.expr(&Expr {
                ty: Ty::Void,
                ..step
            }),
            None => self.update_local(counter, header.step.0, &header.step.1.into()),
        }
        if header.layout == Layout::TestAtTop {
            self.goto(head);
        } else {
            self.code.bind(test);
            compare(self, true, head);
        }
        self.code.bind(exit);
        it.last.inspect(|_| self.load(counter));
        self.code.end_scope(scope);
        it.last.inspect(|&last| self.declare(last));
    }

    fn switch(&mut self, it: &Switch) {
        let default = self.code.label_here();
        let join = self.code.label_here();
        let labels: Vec<_> = it.arms.iter().map(|_| self.code.label_here()).collect();
        let mut cases: Vec<(i32, Label)> = it
            .arms
            .iter()
            .map(|arm| arm.key)
            .zip(labels.iter().copied())
            .collect();
        cases.sort_unstable_by_key(|case| case.0);
        self.expr(&it.selector);
        match (cases.first(), cases.last()) {
            (Some(&(low, _)), Some(&(high, _))) if it.is_table => {
                let target = |key| {
                    cases
                        .iter()
                        .find(|case| case.0 == key)
                        .map_or(default, |case| case.1)
                };
                self.code
                    .table_switch(low, &(low..=high).map(target).collect::<Vec<_>>(), default)
            }
            _ => self.code.lookup_switch(&cases, default),
        };
        for (arm, label) in it.arms.iter().zip(labels) {
            self.code.bind(label);
            self.block(&arm.body);
            if !arm.falls_through {
                self.goto(join);
            }
        }
        self.code.bind(default);
        self.block(&it.default);
        self.code.bind(join);
    }

    fn graph(&mut self, it: &Graph) {
        let scope = self.code.scope();
        let fuel = self.code.int(it.fuel).define(Type::Int);
        it.carried.iter().for_each(|(_, value)| self.expr(value));
        let labels: Vec<_> = (0..=it.nodes.len())
            .map(|_| self.code.label_here())
            .collect();
        for (index, node) in it.nodes.iter().enumerate() {
            let next = labels[index + 1];
            self.code.bind(labels[index]);
            if let Some(num) = it.carried.last().and_then(|(var, _)| var.ty.num()) {
                self.code
                    .number(Number::whole(num, index as i64 + 1))
                    .op(num.op(Iadd));
            }
            self.block(&node.body);
            let Some(jump) = node.jump.as_ref().filter(|_| self.code.is_reachable()) else {
                continue;
            };
            if jump.targets.iter().any(|&target| target <= index) {
                self.code.iinc(fuel, -1).load(fuel).jump(Iflt, next);
            }
            if jump.on.ty == Ty::Test {
                self.branch(&jump.on, true, labels[jump.targets[0]]);
            } else {
                self.expr(&jump.on);
                self.code.table_switch(
                    0,
                    &jump
                        .targets
                        .iter()
                        .map(|&to| labels[to])
                        .collect::<Vec<_>>(),
                    next,
                );
            }
        }
        self.code.bind(labels[it.nodes.len()]).end_scope(scope);
        it.carried
            .iter()
            .rev()
            .for_each(|&(var, _)| self.declare(var));
    }
}
