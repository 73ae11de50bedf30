//! A full program as a typed tree with Java's meaning. The builder makes it, the shrinker edits it, and it is lowered
//! to class files or printed.

mod classes;
mod construction;
mod directives;
mod expr;
pub(crate) mod library;
mod link;
mod stmt;
mod term;
mod ty;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use classes::{
    ClassKind, Classes, Component, Declaration, ENUM_CONSTANTS, EnumChoice, Modifier, Modifiers,
    VirtualMethod,
};
pub(crate) use construction::{Construction, Setting};
pub use directives::Directive;
pub(crate) use directives::{Directives, Inlining, Tier};
pub(crate) use expr::{Arith, ArrayLayout, Expr, Op};
pub(crate) use library::{Form, Function};
pub(crate) use stmt::{Arm, Block, Graph, Header, Jump, Loop, Node, Part, Stmt, Switch, Wrap};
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
    /// All that its input declares, used or not.
    pub(crate) declarations: Classes,
    /// Those that it uses.
    pub(crate) classes: BTreeSet<Class>,
    pub(crate) fields: BTreeSet<Field>,
    pub(crate) selectors: BTreeSet<Selector>,
    /// Only a unit whose entries are expanded has any.
    pub(crate) constants: Vec<&'static Constant>,
    /// What its entries, classes and types need, if they need anything.
    pub(crate) requirement: Option<Requirement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MethodId(pub(crate) u16);

impl MethodId {
    pub(crate) const T: Self = Self(0);
}

/// One of the virtual methods. The three standard ones take an int and give one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Selector {
    F,
    G,
    H,
    /// One that the input declares, by its position.
    Declared(u8),
}

impl Selector {
    /// The standard ones come first.
    pub(crate) fn index(self) -> usize {
        match self {
            Self::F => 0,
            Self::G => 1,
            Self::H => 2,
            Self::Declared(number) => 3 + usize::from(number),
        }
    }

    /// The standard classes that need it and inherit it from no superclass.
    pub(crate) fn implementers(self) -> &'static [Class] {
        match self {
            Self::F | Self::G => &[Class::A, Class::E],
            Self::H => &[Class::C, Class::D, Class::E],
            Self::Declared(_) => &[],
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
    /// Only a helper has any of its own.
    pub(crate) directives: Directives,
}

impl Signature {
    pub(crate) fn new(owner: Class, purpose: Purpose, result: Ty) -> Self {
        Self {
            owner,
            purpose,
            result,
            is_synchronized: false,
            encoding: Encoding::Shortest,
            directives: Directives::default(),
        }
    }

    /// That of a static method of the main class.
    pub(crate) fn helper(result: impl Into<Ty>) -> Self {
        Self::new(Class::Main, Purpose::Helper, result.into())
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
    /// It takes its class's [parameters](Classes::parameters). Its body runs once the components are set and the parent's
    /// constructor has run, but for what stands before a [`Stmt::Construct`]. A class with none in the tree gets an empty one.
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

    /// For a constructor with a prologue, how many components it sets before that.
    pub(crate) fn early_components(&self) -> Option<usize> {
        self.body.iter().find_map(|stmt| match stmt {
            Stmt::Construct { early } => Some(usize::from(*early)),
            _ => None,
        })
    }

    /// The parameters that its descriptor lists.
    pub(crate) fn declared_parameters(&self) -> &[Var] {
        &self.parameters[usize::from(!self.signature.is_static())..]
    }
}

impl Unit {
    pub(crate) fn method_name(&self, id: MethodId) -> String {
        let signature = self.methods[&id].signature;
        String::from(match signature.purpose {
            Purpose::Helper => return format!("m{}{}", id.0, signature.directives),
            Purpose::Virtual(selector) => return self.declarations.method_name(selector),
            Purpose::Test => "t",
            Purpose::Step => "step",
            Purpose::Reset => "reset",
            Purpose::Digest => "digest",
            Purpose::Initializer => "<clinit>",
            Purpose::Constructor => "<init>",
        })
    }

    /// The constructor of a class that has none in the tree.
    pub(crate) fn empty_constructor(&self, class: Class) -> Method {
        let types = [Ty::Object(class)]
            .into_iter()
            .chain(self.declarations.parameters(class));
        let parameter = |(id, ty): (u16, Ty)| Var {
            id: VarId(id),
            ty: ty.widened(),
            is_final: true,
        };
        Method {
            signature: Signature::new(class, Purpose::Constructor, Ty::Void),
            parameters: (0..).zip(types).map(parameter).collect(),
            body: Vec::new(),
        }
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

    /// What it needs of a VM's library.
    pub(crate) fn needs(&self) -> Requirement {
        self.requirement.unwrap_or(Requirement::SMALL)
    }
}
