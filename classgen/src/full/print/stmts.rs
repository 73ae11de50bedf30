//! Statements as text.

use super::Printer;
use super::java::jumps;
use crate::full::tree::{Graph, Layout, Loop, Stmt, Switch, Ty};

impl Printer<'_> {
    /// Prints the inside of a block, and the line that closes it.
    fn body(&mut self, block: &[Stmt], closing: impl AsRef<str>) {
        self.inside(block);
        self.line(closing);
    }

    fn inside(&mut self, block: &[Stmt]) {
        self.indented(|it| it.stmts(block, false));
    }

    /// javac refuses code that it finds unreachable, so a jump is made conditional unless it `may_end` the block.
    pub(super) fn stmts(&mut self, block: &[Stmt], may_end: bool) {
        for (index, stmt) in block.iter().enumerate() {
            if self.is_java && jumps(stmt) && !(may_end && index + 1 == block.len()) {
                self.line("if (true)");
                self.indented(|it| it.stmt(stmt));
            } else {
                self.stmt(stmt);
            }
        }
    }

    /// Prints blocks that follow one another, each under its heading.
    fn clauses<'b>(&mut self, clauses: impl IntoIterator<Item = (String, &'b Vec<Stmt>)>) {
        for (index, (heading, block)) in clauses.into_iter().enumerate() {
            self.line(format!("{}{heading} {{", if index > 0 { "} " } else { "" }));
            self.inside(block);
        }
        self.line("}");
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Let(var, value) => self.line(format!(
                "{} = {};",
                self.declaration(*var),
                self.expr(value)
            )),
            Stmt::Eval(expr) => self.line(self.evaluation(expr)),
            Stmt::Observe(_) | Stmt::Collect => {
                unreachable!("a sketch is completed before it is printed")
            }
            Stmt::Idiom(kind, body) => {
                self.line(format!("{{ // {}", kind.name()));
                self.body(body, "}");
            }
            Stmt::If(test, yes, no) => {
                self.line(format!("if ({}) {{", self.expr(test)));
                self.indented(|it| it.stmts(yes, true));
                if !no.is_empty() {
                    self.line("} else {");
                    self.inside(no);
                }
                self.line("}");
            }
            Stmt::Loop(it) => self.repeat(it),
            Stmt::Endless(test, body) => {
                self.clauses([(format!("if ({}) while (true)", self.expr(test)), body)])
            }
            Stmt::Construct { early } => self
                .construct(
                    self.source
                        .unit
                        .declarations
                        .end_construction(&self.method, usize::from(*early)),
                )
                .into_iter()
                .for_each(|line| self.line(line)),
            Stmt::Switch(it) => self.switch(it),
            Stmt::Try(body, handlers) => {
                let handlers = handlers
                    .iter()
                    .map(|(var, it)| (format!("catch ({})", self.declaration(*var)), it));
                self.clauses(
                    [("try".into(), body)]
                        .into_iter()
                        .chain(handlers)
                        .collect::<Vec<_>>(),
                );
            }
            Stmt::Finally(body, last) => {
                self.clauses([("try".into(), body), ("finally".into(), last)])
            }
            Stmt::Synchronized(lock, body) => {
                // javac refuses to lock what it knows to be a value.
                let lock =
                    match self.is_java && !self.source.unit.declarations.has_identity(lock.ty) {
                        true => format!("(Object) {}", self.operand(lock)),
                        false => self.expr(lock),
                    };
                self.clauses([(format!("synchronized ({lock})"), body)])
            }
            Stmt::Break(counter) => self.line(format!("break loop_{};", self.var(*counter))),
            Stmt::Continue(counter) => self.line(format!("continue loop_{};", self.var(*counter))),
            Stmt::Return(Some(value)) => {
                let result = self.method.signature.result;
                self.line(format!("return {};", self.stored(result, value)));
            }
            Stmt::Return(None) => self.line("return;"),
            Stmt::Throw(exception) => self.line(format!("throw {};", self.expr(exception))),
            Stmt::Graph(it) => self.graph(it),
            Stmt::Snippet(var, snippet, arguments) => {
                let snippet = &snippet.decoded;
                self.line(format!(
                    "{} = snippet({}); // {snippet:?}",
                    self.declaration(*var),
                    self.list(arguments)
                ));
            }
        }
    }

    fn repeat(&mut self, it: &Loop) {
        let counter = self.var(it.counter);
        let header = &it.header;
        let start = format!(
            "{} = {}",
            self.declaration(it.counter),
            self.expr(&header.start)
        );
        let test = self.expr(&header.test(it.counter.into()));
        let step = match it.wrapping_step() {
            Some(step) => self.expr(&step),
            None => format!("{counter} {}= {:?}", header.step.0.symbol(), header.step.1),
        };
        let mut is_named = false;
        for stmt in &it.body {
            stmt.walk(&mut |stmt| {
                is_named |=
                    matches!(stmt, Stmt::Break(to) | Stmt::Continue(to) if *to == it.counter)
            });
        }
        let label = if is_named {
            format!("loop_{counter}: ")
        } else {
            String::new()
        };
        let guard = match (it.is_guarded, self.is_java) {
            (false, _) => String::new(),
            (true, false) => format!(" // left after {} trips", it.max_trips),
            (true, true) => {
                self.line(format!("int left_{counter} = {};", it.max_trips));
                format!(" if (--left_{counter} < 0) break;")
            }
        };
        let is_declared_before = it.last.is_some() || header.layout == Layout::DoWhile;
        if is_declared_before {
            self.line(format!("{start};"));
        }
        if header.layout == Layout::DoWhile {
            self.line(format!("{label}do {{{guard}"));
            self.body(
                &it.body,
                // The first variable in the test is the counter.
                format!(
                    "}} while ({});",
                    test.replacen(&counter, &format!("({step})"), 1)
                ),
            );
        } else {
            let layout = if header.layout == Layout::TestAtBottom {
                " // tested at the bottom"
            } else {
                ""
            };
            let start = if is_declared_before { "" } else { &start };
            self.line(format!(
                "{label}for ({start}; {test}; {step}) {{{guard}{layout}"
            ));
            self.body(&it.body, "}");
        }
        it.last
            .inspect(|&last| self.line(format!("{} = {counter};", self.declaration(last))));
    }

    fn switch(&mut self, it: &Switch) {
        self.line(format!(
            "switch ({}) {{ // {}",
            self.expr(&it.selector),
            if it.is_table { "table" } else { "lookup" }
        ));
        for arm in &it.arms {
            self.line(format!("case {}:", arm.key));
            self.inside(&arm.body);
            if !arm.falls_through {
                self.indented(|it| it.line("break;"));
            }
        }
        self.line("default:");
        self.body(&it.default, "}");
    }

    fn graph(&mut self, it: &Graph) {
        self.line(format!(
            "// jumps that may lead backwards are tried {} times in all",
            it.fuel
        ));
        it.carried
            .iter()
            .for_each(|(_, value)| self.line(format!("push({});", self.expr(value))));
        for (index, node) in it.nodes.iter().enumerate() {
            let addition = if it.carried.is_empty() {
                String::new()
            } else {
                format!(" push(pop() + {});", index + 1)
            };
            self.line(format!("node{index}:{addition}"));
            self.inside(&node.body);
            let Some(jump) = &node.jump else { continue };
            let on = self.expr(&jump.on);
            let targets = jump.targets.iter().enumerate();
            let cases: String = targets
                .map(|(key, target)| format!("case {key}: goto node{target}; "))
                .collect();
            self.indented(|it| match jump.on.ty {
                Ty::Test => it.line(format!("if ({on}) goto node{};", jump.targets[0])),
                _ => it.line(format!("switch ({on}) {{ {cases}}}")),
            });
        }
        self.line(format!("node{}:", it.nodes.len()));
        it.carried
            .iter()
            .rev()
            .for_each(|(var, _)| self.line(format!("{} = pop();", self.declaration(*var))));
    }
}
