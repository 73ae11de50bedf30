//! A full program as a typed tree with Java's meaning. The builder makes it, the shrinker edits it, and it is lowered
//! to class files or printed.

mod expr;
pub(crate) mod library;
mod stmt;
mod term;
mod ty;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

pub(crate) use expr::{Arith, Expr, Op};
pub(crate) use library::{Form, Function};
pub(crate) use stmt::{Arm, Block, Graph, Header, Jump, Loop, Node, Part, Stmt, Switch};
pub(crate) use term::Term;
pub(crate) use ty::{Class, Field, Role, Ty, Var, VarId};

pub(crate) use crate::sequences::Layout;

use super::table::Constant;
use crate::library::Requirement;

/// Everything but `main`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Unit {
    pub(crate) methods: BTreeMap<MethodId, Method>,
    /// No array is longer.
    pub(crate) max_len: i32,
    pub(crate) classes: BTreeSet<Class>,
    pub(crate) fields: BTreeSet<Field>,
    pub(crate) selectors: BTreeSet<Selector>,
    /// Only a unit whose entries are expanded has any.
    pub(crate) constants: Vec<&'static Constant>,
    /// What its entries and their types need, if it has any.
    pub(crate) requirement: Option<Requirement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MethodId(pub(crate) u16);

impl MethodId {
    pub(crate) const T: Self = Self(0);
}

/// One of the virtual methods. Each takes an int and gives one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Selector {
    F,
    G,
    H,
}

impl Selector {
    pub(crate) fn name(self) -> &'static str {
        ["f", "g", "h"][self as usize]
    }

    /// The interface that declares it.
    pub(crate) fn interface(self) -> Class {
        match self {
            Self::F | Self::G => Class::I,
            Self::H => Class::J,
        }
    }

    /// The classes that implement its interface and inherit no method from a superclass.
    pub(crate) fn implementers(self) -> &'static [Class] {
        match self {
            Self::F | Self::G => &[Class::A, Class::E],
            Self::H => &[Class::C, Class::D, Class::E],
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Method {
    pub(crate) signature: Signature,
    /// The receiver first, if there is one.
    pub(crate) parameters: Vec<Var>,
    /// Unless the method is void, it ends in a `Return`.
    pub(crate) body: Block,
}

/// What is decided about a method before its body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Signature {
    pub(crate) owner: Class,
    pub(crate) purpose: Purpose,
    pub(crate) result: Ty,
    pub(crate) is_synchronized: bool,
    pub(crate) encoding: Encoding,
}

impl Signature {
    pub(crate) fn new(owner: Class, purpose: Purpose, result: Ty) -> Self {
        Self {
            owner,
            purpose,
            result,
            is_synchronized: false,
            encoding: Encoding::Shortest,
        }
    }

    /// That of a static method of the main class.
    pub(crate) fn helper(result: impl Into<Ty>) -> Self {
        Self::new(Class::Main, Purpose::Helper, result.into())
    }

    pub(crate) fn name(self, id: MethodId) -> Cow<'static, str> {
        Cow::Borrowed(match self.purpose {
            Purpose::Helper => return format!("m{}", id.0).into(),
            Purpose::Test => "t",
            Purpose::Step => "step",
            Purpose::Reset => "reset",
            Purpose::Digest => "digest",
            Purpose::Initializer => "<clinit>",
            Purpose::Constructor => "<init>",
            Purpose::Virtual(selector) => selector.name(),
        })
    }

    pub(crate) fn is_static(self) -> bool {
        !matches!(self.purpose, Purpose::Constructor | Purpose::Virtual(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Test,
    /// What `main` calls in a program of the tree format: `reset`, `t` and `digest` in turn.
    Step,
    /// Gives the static fields their first values, at the start of each call of `t`.
    Reset,
    /// Hashes the static fields, at the end of each call of `t`.
    Digest,
    Helper,
    Initializer,
    /// Takes an int, and runs after the superclass's. A class with none in the tree gets one that does nothing more.
    Constructor,
    Virtual(Selector),
}

/// Which of the equivalent instructions a method is written with. javac writes only the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Shortest,
    /// Locals have the `wide` prefix.
    WideLocals,
    /// `goto_w`, `jsr_w` and `ldc_w`.
    WideOperands,
    /// A `nop` before each statement.
    Padded,
}

impl Method {
    pub(crate) fn walk(&self, mut visit: impl FnMut(&Stmt)) {
        self.body.iter().for_each(|stmt| stmt.walk(&mut visit));
    }

    pub(crate) fn walk_exprs(&self, mut visit: impl FnMut(&Expr)) {
        self.body
            .iter()
            .for_each(|stmt| stmt.walk_exprs(&mut visit));
    }

    /// Visits every mention of a variable, declarations included.
    pub(crate) fn walk_vars_mut(&mut self, visit: &mut impl FnMut(&mut Var)) {
        self.parameters.iter_mut().for_each(&mut *visit);
        self.body
            .iter_mut()
            .for_each(|stmt| stmt.walk_vars_mut(visit));
    }

    pub(crate) fn walk_exprs_mut(&mut self, mut visit: impl FnMut(&mut Expr)) {
        for stmt in &mut self.body {
            stmt.walk_exprs_mut(&mut |expr| {
                visit(expr);
                true
            });
        }
    }

    /// The parameters that its descriptor lists.
    pub(crate) fn declared_parameters(&self) -> &[Var] {
        &self.parameters[usize::from(!self.signature.is_static())..]
    }
}

impl Unit {
    /// Keeps the methods that `main` can reach, and declares the classes and fields that those name.
    pub(crate) fn link(mut pending: BTreeMap<MethodId, Method>, max_len: i32) -> Self {
        let methods = BTreeMap::new();
        let classes = BTreeSet::from([Class::Main]);
        let mut unit = Self {
            methods,
            max_len,
            classes,
            fields: BTreeSet::new(),
            selectors: BTreeSet::new(),
            constants: Vec::new(),
            requirement: None,
        };
        let mut wanted = vec![MethodId::T];
        let is_step = |method: &Method| method.signature.purpose == Purpose::Step;
        wanted.extend(
            pending
                .iter()
                .filter(|(_, it)| is_step(it))
                .map(|(id, _)| id),
        );
        while let Some(id) = wanted.pop() {
            if let Some(method) = pending.remove(&id) {
                unit.declare_all(&method, &mut wanted);
                unit.methods.insert(id, method);
            }
            if wanted.is_empty() {
                wanted.extend(
                    pending
                        .iter()
                        .filter(|(_, it)| unit.implies(it.signature))
                        .map(|(id, _)| id),
                );
            }
        }
        unit
    }

    /// The methods of one class.
    pub(crate) fn methods_of(&self, class: Class) -> impl Iterator<Item = (MethodId, &Method)> {
        self.methods
            .iter()
            .filter(move |(_, method)| method.signature.owner == class)
            .map(|(id, it)| (*id, it))
    }

    /// Whether a class declares a method for this purpose.
    pub(crate) fn defines(&self, class: Class, purpose: Purpose) -> bool {
        self.methods_of(class)
            .any(|(_, method)| method.signature.purpose == purpose)
    }

    /// The methods that the program's interfaces declare with no body.
    pub(crate) fn abstract_selectors(&self) -> impl Iterator<Item = Selector> {
        self.selectors.iter().copied().filter(|&selector| {
            let interface = selector.interface();
            self.classes.contains(&interface)
                && !self.defines(interface, Purpose::Virtual(selector))
        })
    }

    /// The direct superinterfaces of a class that are part of the program.
    pub(crate) fn interfaces_of(&self, class: Class) -> impl Iterator<Item = Class> {
        let interfaces = class.interfaces().iter().copied();
        interfaces.filter(|interface| self.classes.contains(interface))
    }

    /// Whether a method can run though no expression names it.
    fn implies(&self, signature: Signature) -> bool {
        match signature.purpose {
            Purpose::Initializer | Purpose::Constructor => self.classes.contains(&signature.owner),
            // A default method is inherited by classes that never mention the interface.
            Purpose::Virtual(selector) if signature.owner == Class::I => {
                self.selectors.contains(&selector)
            }
            Purpose::Virtual(selector) => {
                self.classes.contains(&signature.owner) && self.selectors.contains(&selector)
            }
            _ => false,
        }
    }

    fn declare_all(&mut self, method: &Method, wanted: &mut Vec<MethodId>) {
        let types = method
            .parameters
            .iter()
            .map(|var| var.ty)
            .chain([method.signature.result]);
        types.for_each(|ty| self.declare_type(ty));
        self.declare(method.signature.owner);
        method.walk(|stmt| match stmt {
            Stmt::Let(var, _) => self.declare_type(var.ty),
            Stmt::Try(_, handlers) => handlers
                .iter()
                .for_each(|(var, _)| self.declare_type(var.ty)),
            _ => {}
        });
        method.walk_exprs(|expr| {
            self.declare_type(expr.ty);
            match expr.op {
                Op::Field(field) | Op::FieldName(field) if self.fields.insert(field) => {
                    self.declare(field.owner);
                    self.declare_type(field.ty);
                }
                Op::InstanceOf(class) | Op::CheckCast(class) | Op::New(class) => {
                    self.declare(class)
                }
                Op::NewArray(ty) | Op::ClassOf(ty) => self.declare_type(ty),
                Op::Entry(entry) => self.require(entry.traits.requirement),
                Op::Constant(constant) if !self.constants.contains(&constant) => {
                    self.constants.push(constant)
                }
                Op::Dispatch(selector) => _ = self.selectors.insert(selector),
                Op::Call(id) => wanted.push(id),
                Op::Lambda(id) => {
                    wanted.push(id);
                    self.declare(Class::I);
                    self.selectors.insert(Selector::F);
                }
                _ => {}
            }
        });
    }

    fn declare_type(&mut self, ty: Ty) {
        if let Some(class) = ty.class() {
            self.declare(class);
        } else if let Ty::Library(library) = ty {
            self.require(library.requirement());
        }
    }

    fn require(&mut self, more: Requirement) {
        self.requirement = Some(self.needs().and(more));
    }

    /// What it needs of a VM's library.
    pub(crate) fn needs(&self) -> Requirement {
        self.requirement.unwrap_or(Requirement::SMALL)
    }

    fn declare(&mut self, class: Class) {
        if class.is_own() && self.classes.insert(class) {
            self.declare(class.parent());
            // `D` is a `J` only through `K`.
            if matches!(class, Class::J | Class::K) {
                self.declare(Class::J);
                self.declare(Class::K);
            }
        }
    }
}
