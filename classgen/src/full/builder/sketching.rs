//! The builder's part in sketches: it starts one, resumes inside one, and puts scaffolding around one.

use std::collections::BTreeMap;

use super::{Builder, Pools};
use crate::full::Sketch;
use crate::full::facts::Facts;
use crate::full::tree::{
    Arith, Class, Classes, Expr, Field, Method, MethodId, Purpose, Selector, Signature, Ty, Unit,
    Var, VarId,
};
use crate::input::{Fields, Header};
use crate::number::Num;
use crate::{ClassVersion, OpcodeSet};

/// What code at one place in a method can use.
#[derive(Clone)]
pub(in crate::full) struct Scope {
    pub(in crate::full) visible: Vec<Var>,
    /// The counters of the loops around it, outermost first.
    pub(in crate::full) loops: Vec<Var>,
    pub(in crate::full) facts: Facts,
    /// How often it may run in one call of its method.
    pub(in crate::full) weight: i32,
}

impl Builder {
    /// Variables that are added to a repaired method are numbered from here, above all of its own.
    pub(in crate::full) const FIRST_ADDED_VAR: u16 = 512;

    pub(in crate::full) fn sketching(
        header: &Header,
        len: i32,
        opcodes: Option<OpcodeSet>,
    ) -> Self {
        Self {
            is_sketching: true,
            ..Self::new(header.class_version(), len, Pools::new(header), opcodes)
        }
    }

    /// Takes all further choices from a seed.
    pub(in crate::full) fn improvise(&self, seed: u64) {
        self.choices.replace(Fields::endless(seed));
    }

    /// The repaired sketch whose `t` runs what `body` builds.
    pub(in crate::full) fn sketch(&self, body: impl FnOnce()) -> Sketch {
        let parameters = Num::ALL.map(|num| self.fresh(num, false));
        self.method(
            Signature::new(Class::Main, Purpose::Test, Ty::Void),
            &parameters,
            || {
                body();
                self.observe_assigned();
                None
            },
        );
        Sketch {
            methods: self.take_methods(),
            classes: self.classes.take(),
            len: self.len,
        }
        .repaired(self.version)
    }

    /// Prepares to build at a place in a repaired sketch. `methods` is how many methods the sketch
    /// has.
    pub(in crate::full) fn resume(&self, scope: &Scope, methods: usize, classes: Classes) {
        self.classes.replace(classes);
        self.next_var.set(Self::FIRST_ADDED_VAR);
        self.next_method.set(methods as u16);
        self.facts.replace(scope.facts.clone());
        self.weight.set(scope.weight);
        let mut current = self.current.borrow_mut();
        current.visible.clone_from(&scope.visible);
        current.loops.clone_from(&scope.loops);
    }

    /// The methods that it has built, and the virtual ones that they need.
    pub(in crate::full) fn take_methods(&self) -> BTreeMap<MethodId, Method> {
        self.complete_classes();
        self.methods.take()
    }

    /// Adds what a linked sketch leaves out: `step`, `reset`, `digest`, the constructor, and the
    /// virtual methods that are called but missing. Its variables are all below `next_var`.
    pub(in crate::full) fn surround(&self, core: Unit, next_var: VarId) -> Unit {
        let missing = self.missing_virtual_methods(&core);
        let last_method = core.methods.keys().last().expect("there is a `t`");
        self.next_method.set(last_method.0 + 1);
        self.next_var.set(next_var.0);
        let is_reset = |field: &&Field| matches!(field.owner, Class::Main | Class::A);
        self.named
            .borrow_mut()
            .fields
            .extend(core.fields.iter().filter(is_reset));
        self.methods.replace(core.methods);
        self.classes.replace(core.declarations);
        for (class, selector) in missing {
            self.plain_virtual_method(class, selector);
        }
        if core.classes.contains(&Class::A) {
            self.constructor();
        }
        self.step();
        Unit::link(self.methods.take(), self.classes.take(), self.len)
    }

    fn missing_virtual_methods(&self, core: &Unit) -> Vec<(Class, Selector)> {
        let mut missing = Vec::new();
        for &selector in &core.selectors {
            // A lambda implements only `f`, so `g` needs its default.
            let has_default = selector == Selector::G && self.version == ClassVersion::V52;
            let owners = if has_default {
                &[Class::I]
            } else {
                selector.implementers()
            };
            let lacks = |owner: &&Class| !core.defines(**owner, Purpose::Virtual(selector));
            missing.extend(owners.iter().filter(lacks).map(|&owner| (owner, selector)));

            let declared = core.classes.iter().copied().filter(|it| it.is_declared());
            missing.extend(
                declared
                    .filter(|&it| core.lacks(it, selector) && !has_default)
                    .map(|it| (it, selector)),
            );
        }
        missing
    }

    /// One call of `t`, which adds all that it did to a hash, even if it ends in an exception.
    fn step(&self) {
        let hash = self.fresh(Num::Long, false);
        let arguments = Num::ALL.map(|num| self.fresh(num, false));
        let parameters: Vec<Var> = [hash].into_iter().chain(arguments).collect();
        self.method(
            Signature::new(Class::Main, Purpose::Step, Ty::LONG),
            &parameters,
            || {
                {
                    let mut current = self.current.borrow_mut();
                    current.hash = Some(hash);
                    current.visible.clear();
                }
                let taming = self.block(|| self.tame(arguments));
                if self.named.borrow().fields.contains(&Field::CALLS) {
                    self.update(Field::CALLS, Arith::Add, 1);
                }
                self.current.borrow_mut().block.extend(taming);
                if let Some(reset) = self.about(0, || self.reset(arguments)) {
                    self.eval(reset);
                }
                let parameters = self.methods.borrow()[&MethodId::T].parameters.clone();
                let passed = parameters
                    .iter()
                    .map(|&it| Expr::from(it).num().select(arguments).into());
                let test = self.block(|| self.observe(self.call(MethodId::T, passed)));
                self.catch(test, [Class::Throwable]);
                if let Some(digest) = self.digest() {
                    self.observe(digest);
                }
                Some(hash.into())
            },
        );
    }
}
