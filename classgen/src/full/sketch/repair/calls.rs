//! Repairs calls. Each function gives `None` for a call that is illegal here, or that the budget of
//! work does not allow.

use std::ptr;

use super::exprs::Operands;
use super::{LEAF_WORK, Repairer};
use crate::ClassVersion;
use crate::full::table::Entry;
use crate::full::tree::library::*;
use crate::full::tree::{Class, Expr, Function, MethodId, Op, Purpose, Selector, Ty};

/// How deep a method may call itself.
const MAX_RECURSION: i32 = 8;
/// The flat rate for a virtual call.
const DISPATCH_WORK: i64 = 6;
/// How many computed strings a method may put into builders. Each could double the text.
const MAX_APPENDED_TEXTS: usize = 8;

impl Repairer<'_> {
    pub(super) fn call(&mut self, id: MethodId, mut operands: Operands) -> Option<Expr> {
        let callees = self.callees;
        let callee = callees.get(&id).filter(|it| {
            it.signature.purpose == Purpose::Helper && !(it.dispatches && self.is_leaf())
        })?;
        let mut arguments = Vec::new();
        let mut activations = 1;
        if callee.recurses {
            let depth = self.bounded(operands.next(), MAX_RECURSION);
            activations += self.greatest(&depth);
            arguments.push(depth);
        }
        let types = callee.parameters[arguments.len()..].iter().copied();
        arguments.extend(self.values(operands.rest(), types));
        let call = Expr::new(Op::Call(id), callee.signature.result.widened(), arguments);
        self.afford(callee.work * activations).then_some(call)
    }

    /// A method calls itself in one place only, outside any loop, so its calls form a chain.
    pub(super) fn recurse(&mut self, operands: Operands) -> Option<Expr> {
        let result = self.signature.result.num()?;
        let (depth, others) = self
            .parameters
            .split_first()
            .filter(|(_, others)| !others.is_empty())?;
        let has_depth = depth.ty == Ty::INT && depth.is_final;
        let runs_once = !self.has_recursed && self.context.loop_depth == 0;
        if self.signature.purpose != Purpose::Helper || !has_depth || !runs_once {
            return None;
        }
        self.has_recursed = true;
        let types: Vec<Ty> = [result.into()]
            .into_iter()
            .chain(others.iter().map(|var| var.ty))
            .collect();
        Some(Expr::new(
            Op::Recurse,
            result,
            self.values(operands.rest(), types),
        ))
    }

    pub(super) fn dispatch(&mut self, selector: Selector, mut operands: Operands) -> Option<Expr> {
        if self.is_leaf() || !self.afford(DISPATCH_WORK) {
            return None;
        }
        let classes = self.classes;
        let selector = classes.known_selector(selector);
        let method = classes.method(selector);
        let owner = Ty::Object(method.owner);
        let receiver =
            Some(self.expr(operands.next())).filter(|it| classes.is_subtype(it.ty, owner));
        let mut all = vec![receiver.unwrap_or_else(|| super::exprs::plain_value(owner))];
        all.extend(self.values(operands.rest(), method.parameters.iter().copied()));
        Some(Expr::new(
            Op::Dispatch(selector),
            method.result.widened(),
            all,
        ))
    }

    pub(super) fn call_super(
        &mut self,
        selector: Selector,
        mut operands: Operands,
    ) -> Option<Expr> {
        let classes = self.classes;
        let parent = classes.of(self.signature.owner).parent;
        let overrides = self.signature.purpose == Purpose::Virtual(selector)
            && classes.of(parent).is_concrete()
            && classes.is_subclass(parent, classes.method(selector).owner);
        // At this price a method can do it only once, so a chain of overrides stays cheap.
        if !overrides || !self.afford(LEAF_WORK / 2) {
            return None;
        }
        operands.next();
        let method = classes.method(selector);
        let mut all = vec![self.parameters[0].into()];
        all.extend(self.values(operands.rest(), method.parameters.iter().copied()));
        Some(Expr::new(Op::Super(selector), method.result.widened(), all))
    }

    /// The method runs in place of a virtual one, so it must be as cheap, and make no virtual call.
    pub(super) fn lambda(&mut self, id: MethodId, operands: Operands) -> Option<Expr> {
        let callees = self.callees;
        let body = callees.get(&id)?;
        let (&argument, captures) = body.parameters.split_last()?;
        let has_shape = body.signature.owner == Class::Main
            && body.signature.result == Ty::INT
            && argument == Ty::INT;
        let is_leaf = !body.dispatches && !body.recurses && body.work <= LEAF_WORK;
        if self.version != ClassVersion::V52
            || !has_shape
            || !is_leaf
            || self.classes.compares_by_state()
        {
            return None;
        }
        let captures = self.values(operands.rest(), captures.iter().copied());
        Some(Expr::new(Op::Lambda(id), Ty::Object(Class::I), captures))
    }

    pub(super) fn library(
        &mut self,
        function: &'static Function,
        mut operands: Operands,
    ) -> Option<Expr> {
        let mut arguments = Vec::new();
        for ty in function.operand_types() {
            arguments.push(self.library_argument(function, ty, operands.next()));
        }
        let result = function.result().widened();
        let mut types = arguments.iter().map(|argument| argument.ty).chain([result]);
        let is_bulk = types.any(|ty| ty.is_array() || super::is_text(ty));
        if is_bulk && !self.afford_elements(self.len.into()) {
            return None;
        }
        Some(Expr::new(Op::Library(function), result, arguments))
    }

    pub(super) fn entry(&mut self, entry: &'static Entry, operands: Operands) -> Option<Expr> {
        if !entry.suits(self.version) {
            return None;
        }
        let operands = self.values(
            operands.rest(),
            entry.holes.iter().map(|hole| hole.ty.widened()),
        );
        self.afford(entry.work(self.len).into())
            .then(|| entry.of(operands))
    }

    fn library_argument(&mut self, function: &'static Function, ty: Ty, given: Expr) -> Expr {
        let is = |other: &Function| ptr::eq(function, other);
        let string = Ty::Object(Class::String);
        match ty {
            Ty::INT if is(&NEW_SIZED_BUILDER) || COPY_OF.iter().any(is) => {
                self.bounded(given, self.len)
            }
            Ty::OBJECT if is(&ARRAYCOPY) => self.any_array(given),
            Ty::OBJECT if is(&HOLDS_LOCK) || is(&OBJECT_EQUALS) => self.identity(given),
            Ty::OBJECT if is(&STRING_EQUALS) => self.value(given, string),
            // Only exceptions are asked for their class: that of a lambda has no fixed name.
            Ty::OBJECT => self.value(given, Ty::Object(Class::Throwable)),
            _ if ty == string && (is(&APPEND_STRING) || is(&NEW_FILLED_BUILDER)) => {
                let text = self.value(given, string);
                // The text before a repeated step goes into it only once.
                let may_double = !matches!(text.op, Op::Text(_) | Op::Previous);
                self.appended_texts += self.copies * usize::from(may_double);
                match text.op {
                    Op::Text(_) | Op::Previous => text,
                    _ if self.appended_texts > MAX_APPENDED_TEXTS => Expr::text(""),
                    _ => text,
                }
            }
            _ => self.value(given, ty.widened()),
        }
    }
}
