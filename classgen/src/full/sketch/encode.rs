//! Writes a repaired sketch. `decode` reads each part back in the same order.

use super::Sketch;
use super::ids::*;
use crate::classic::Category;
use crate::full::tree::{
    Arith, ArrayLayout, Class, Declaration, Directives, Expr, Field, Graph, Loop, Method, Op,
    Purpose, Selector, Stmt, Switch, Ty, Var, VirtualMethod, Wrap,
};
use crate::full::{Idiom, Kind};
use crate::input::{TreeFormat, Writer};
use crate::number::{Num, Prim};
use crate::sequences::Relation;

/// `None` if it is past one of the decoder's limits.
pub(super) fn sketch(sketch: &Sketch, out: &mut Writer) -> Option<()> {
    out.unsigned(sketch.len as u64);
    let mut encoder = Encoder {
        out,
        nodes: 0,
        depth: 0,
        fits: true,
    };
    encoder.list(
        &sketch.classes.declared,
        MAX_CLASSES,
        Encoder::class_declaration,
    );
    encoder.list(
        &sketch.classes.methods,
        MAX_SELECTORS,
        Encoder::virtual_method,
    );
    encoder.list(sketch.methods.values(), MAX_METHODS, Encoder::method);
    if encoder.fits { Some(()) } else { None }
}

struct Encoder<'w> {
    out: &'w mut Writer,
    nodes: usize,
    depth: usize,
    fits: bool,
}

impl Encoder<'_> {
    fn list<'i, T: 'i>(
        &mut self,
        items: impl IntoIterator<Item = &'i T, IntoIter: ExactSizeIterator>,
        most: usize,
        write: impl Fn(&mut Self, &T),
    ) {
        let items = items.into_iter();
        self.fits &= items.len() <= most;
        self.out.count(items.len());
        items.for_each(|item| write(self, item));
    }

    /// Writes one statement or expression, and counts it against the limits.
    fn node(&mut self, write: impl FnOnce(&mut Self)) {
        self.fits &= self.nodes < MAX_NODES && self.depth < MAX_DEPTH;
        self.nodes += 1;
        self.depth += 1;
        write(self);
        self.depth -= 1;
    }

    /// Writes the number of an item that the input declares, after the id that follows a table's last.
    fn declared<T>(&mut self, table: &[T], number: u8) {
        self.out.bytes(&[table.len() as u8, number]);
    }

    fn class(&mut self, class: Class) {
        match class {
            Class::Declared(number) => self.declared(CLASSES, number),
            _ => self.out.id(CLASSES, class),
        }
    }

    fn selector(&mut self, selector: Selector) {
        match selector {
            Selector::Declared(number) => self.declared(SELECTORS, number),
            _ => self.out.id(SELECTORS, selector),
        }
    }

    fn class_declaration(&mut self, declaration: &Declaration) {
        self.out.id(CLASS_KINDS, declaration.kind);
        self.out.unsigned(declaration.modifiers.0.into());
        self.class(declaration.parent);
        self.list(&declaration.interfaces, MAX_INTERFACES, |it, &class| {
            it.class(class)
        });
        self.list(&declaration.components, MAX_PARAMETERS, |it, component| {
            it.field(component.field);
            it.out.flag(component.is_final);
            it.out.flag(component.is_null_free);
        });
    }

    fn virtual_method(&mut self, method: &VirtualMethod) {
        self.class(method.owner);
        self.list(&method.parameters, MAX_PARAMETERS, |it, &ty| it.ty(ty));
        self.ty(method.result);
        self.directives(method.directives);
    }

    fn directives(&mut self, directives: Directives) {
        self.out.id(INLININGS, directives.inlining);
        self.out.id(TIERS, directives.tier);
    }

    fn method(&mut self, method: &Method) {
        let signature = method.signature;
        match signature.purpose {
            Purpose::Virtual(Selector::Declared(number)) => self.declared(PURPOSES, number),
            purpose => self.out.id(PURPOSES, purpose),
        }
        self.class(signature.owner);
        self.ty(signature.result);
        self.out.flag(signature.is_synchronized);
        self.out.id(ENCODINGS, signature.encoding);
        self.directives(signature.directives);
        self.list(&method.parameters, MAX_PARAMETERS, Self::declaration);
        self.block(&method.body);
    }

    fn ty(&mut self, ty: Ty) {
        let tag = match ty {
            Ty::Void | Ty::Test | Ty::Prim(_) => TypeTag::Whole(ty),
            Ty::Array(_) => TypeTag::Array,
            Ty::Matrix(_) => TypeTag::Matrix,
            Ty::Object(_) => TypeTag::Object,
            Ty::Objects(_) => TypeTag::Objects,
            Ty::Library(_) => TypeTag::Library,
        };
        self.out.id(TYPES, tag);
        match ty {
            Ty::Void | Ty::Test | Ty::Prim(_) => {}
            Ty::Array(prim) | Ty::Matrix(prim) => self.out.id(&Prim::ALL, prim),
            Ty::Object(class) | Ty::Objects(class) => self.class(class),
            Ty::Library(library) => self.out.unsigned(library.id()),
        }
    }

    fn mention(&mut self, var: Var) {
        self.out.unsigned(var.id.0.into());
    }

    fn declaration(&mut self, var: &Var) {
        self.mention(*var);
        self.ty(var.ty);
        self.out.flag(var.is_final);
    }

    fn block(&mut self, block: &[Stmt]) {
        self.list(block, MAX_BLOCK, |it, stmt| it.node(|it| it.stmt(stmt)));
    }

    fn stmt(&mut self, stmt: &Stmt) {
        self.out.id(STATEMENTS, stmt_tag(stmt));
        match stmt {
            Stmt::Observe(value)
            | Stmt::Eval(value)
            | Stmt::Throw(value)
            | Stmt::Return(Some(value)) => self.expr(value),
            Stmt::Return(None) | Stmt::Collect => {}
            Stmt::Construct { early } => self.out.byte(*early),
            Stmt::Break(counter) | Stmt::Continue(counter) => self.mention(*counter),
            Stmt::Let(var, value) => {
                self.declaration(var);
                self.expr(value);
            }
            Stmt::Idiom(kind, body) => {
                match *kind {
                    Kind::Idiom(idiom) => self.out.id(&Idiom::ALL, idiom),
                    Kind::Snippet(category) => self.out.id(&Category::ALL, category),
                }
                self.block(body);
            }
            Stmt::Snippet(var, snippet, arguments) => {
                self.nodes += LARGE_NODE;
                self.declaration(var);
                self.out.id(&Category::ALL, snippet.decoded.category());
                self.out.bytes(&snippet.choices.record.0);
                self.out.byte(snippet.choices.skipped);
                arguments.iter().for_each(|argument| self.expr(argument));
            }
            Stmt::If(test, yes, no) => {
                self.expr(test);
                self.block(yes);
                self.block(no);
            }
            Stmt::Loop(it) => self.repeat(it),
            Stmt::Switch(it) => self.switch(it),
            Stmt::Try(body, handlers) => {
                self.block(body);
                self.list(handlers, MAX_HANDLERS, |it, (exception, handler)| {
                    it.declaration(exception);
                    it.block(handler);
                });
            }
            Stmt::Finally(body, last) => {
                self.block(body);
                // It is lowered twice.
                let before = self.nodes;
                self.block(last);
                self.nodes += (self.nodes - before).min(MAX_NODES);
            }
            Stmt::Synchronized(expr, body) | Stmt::Endless(expr, body) => {
                self.expr(expr);
                self.block(body);
            }
            Stmt::Graph(it) => self.graph(it),
        }
    }

    fn repeat(&mut self, it: &Loop) {
        let (step, amount) = it.header.step;
        self.declaration(&it.counter);
        self.expr(&it.header.start);
        self.out.id(&Relation::ALL, it.header.relation);
        self.expr(&it.header.limit);
        self.out.id(&Arith::ALL, step);
        self.out.id(&Num::ALL, amount.num);
        self.out.number(amount);
        self.out.id(LAYOUTS, it.header.layout);
        self.out.byte(match it.header.wrap {
            None => 0,
            Some(Wrap::Mask(bits)) => bits,
            Some(Wrap::Cast(prim)) => {
                FIRST_CAST + CASTS.iter().take_while(|&&it| it != prim).count() as u8
            }
        });
        self.out.flag(it.header.is_unsigned);
        self.out.unsigned(it.max_trips as u64);
        self.out.flag(it.is_guarded);
        self.block(&it.body);
        self.list(&it.last, 1, Self::declaration);
    }

    fn switch(&mut self, it: &Switch) {
        self.nodes += LARGE_NODE;
        self.expr(&it.selector);
        self.list(&it.arms, MAX_ARMS, |it, arm| {
            it.out.signed(arm.key.into());
            it.block(&arm.body);
            it.out.flag(arm.falls_through);
        });
        self.block(&it.default);
        self.out.flag(it.is_table);
    }

    fn graph(&mut self, it: &Graph) {
        self.nodes += LARGE_NODE;
        self.list(&it.carried, MAX_CARRIED, |it, (var, value)| {
            it.declaration(var);
            it.expr(value);
        });
        self.list(&it.nodes, MAX_GRAPH_NODES, |it, node| {
            it.block(&node.body);
            it.list(&node.jump, 1, |it, jump| {
                it.expr(&jump.on);
                it.list(&jump.targets, MAX_TARGETS, |it, &target| {
                    it.out.count(target)
                });
            });
        });
        self.out.unsigned(it.fuel as u64);
    }

    fn expr(&mut self, expr: &Expr) {
        // Repairing puts the bound back.
        if let Op::AtMost(_) = expr.op {
            return self.expr(&expr.operands[0]);
        }
        self.node(|it| {
            let tag = op_tag(expr.op);
            it.out.id(OPERATIONS, tag);
            it.ty(expr.ty);
            it.details(expr.op);
            match fixed_arity(tag, TreeFormat::Declaring) {
                Some(_) => expr.operands.iter().for_each(|operand| it.expr(operand)),
                None => it.list(&expr.operands, MAX_PARAMETERS, Self::expr),
            }
        });
    }

    /// What an operation holds beside its tag.
    fn details(&mut self, op: Op) {
        match op {
            Op::Const(number) => self.out.number(number),
            Op::Local(var) => self.mention(var),
            Op::Text(text) => self.out.id(TEXTS, text),
            Op::Field(field) => self.field(field),
            Op::Update(arith) | Op::Arith(arith) | Op::Swapped(arith) => {
                self.out.id(&Arith::ALL, arith)
            }
            Op::PostAdd(amount) => self.out.signed(amount.into()),
            Op::Cast(prim) => self.out.id(&Prim::ALL, prim),
            Op::Compare(opcode) => self.out.id(COMPARES, opcode),
            Op::Is(relation) => self.out.id(&Relation::ALL, relation),
            Op::NewValueArray(class, layout) => {
                self.class(class);
                self.out.id(&ArrayLayout::ALL, layout);
            }
            Op::TypeSwitch(labels) => labels.into_iter().for_each(|class| self.class(class)),
            Op::Repeat(count) => self.out.unsigned(count.into()),
            Op::InstanceOf(class)
            | Op::CheckCast(class)
            | Op::New(class)
            | Op::CloneObject(class) => self.class(class),
            Op::NewArray(ty) => self.ty(ty),
            Op::Call(id) | Op::Lambda(id) => self.out.count(id.0.into()),
            Op::Dispatch(selector) | Op::Super(selector) => self.selector(selector),
            Op::Entry(entry) => self.out.unsigned(entry.id.into()),
            Op::Library(function) => {
                let id = functions()
                    .iter()
                    .position(|&it| std::ptr::eq(it, function));
                self.out
                    .unsigned(id.expect("every function has an id") as u64);
            }
            _ => {}
        }
    }

    fn field(&mut self, field: Field) {
        self.out.id(ROLES, field.role);
        self.class(field.owner);
        self.ty(field.ty);
        self.out
            .byte(field.index << 1 | u8::from(field.is_volatile));
    }
}

fn stmt_tag(stmt: &Stmt) -> StmtTag {
    match stmt {
        Stmt::Observe(_) => StmtTag::Observe,
        Stmt::Let(..) => StmtTag::Let,
        Stmt::Eval(_) => StmtTag::Eval,
        Stmt::Idiom(Kind::Idiom(_), _) => StmtTag::Idiom,
        Stmt::Idiom(Kind::Snippet(_), _) => StmtTag::SnippetIdiom,
        Stmt::Snippet(..) => StmtTag::Snippet,
        Stmt::If(..) => StmtTag::If,
        Stmt::Loop(_) => StmtTag::Loop,
        Stmt::Switch(_) => StmtTag::Switch,
        Stmt::Try(..) => StmtTag::Try,
        Stmt::Finally(..) => StmtTag::Finally,
        Stmt::Synchronized(..) => StmtTag::Synchronized,
        Stmt::Break(_) => StmtTag::Break,
        Stmt::Continue(_) => StmtTag::Continue,
        Stmt::Return(None) => StmtTag::Return,
        Stmt::Return(Some(_)) => StmtTag::ReturnValue,
        Stmt::Throw(_) => StmtTag::Throw,
        Stmt::Graph(_) => StmtTag::Graph,
        Stmt::Endless(..) => StmtTag::Endless,
        Stmt::Collect => StmtTag::Collect,
        Stmt::Construct { .. } => StmtTag::Construct,
    }
}

fn op_tag(op: Op) -> OpTag {
    macro_rules! same_name {
        ($($name:ident)*) => {
            match op {
                $(Op::$name { .. } => OpTag::$name,)*
                Op::AtMost(_) => unreachable!("a bound is not written"),
                Op::Constant(_) | Op::ClassOf(_) | Op::FieldName(_) | Op::Assume | Op::Coerce => {
                    unreachable!("a sketch's entries are not expanded")
                }
            }
        };
    }
    same_name! {
        Const Local Null Text WarmCalls Field Element Set Update PostAdd Arith Swapped Negate Cast
        Compare Mix Then Select Is And Or Not Length InstanceOf CheckCast NewArray CloneArray New
        Call Recurse Dispatch Super Lambda Library Entry NewValueArray CloneObject TypeSwitch Repeat Previous
    }
}
