//! A tree as a person reads it: Java, but for `goto`, snippets, and the few operations that javac cannot write.
//! The same printer writes Java that javac takes.

mod calls;
mod classes;
mod exprs;
mod java;
mod stmts;

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt;

use super::tree::{Class, Method, MethodId, Purpose, Stmt, Ty, Unit, Var};
use crate::driver::Driver;

/// Displays the classes of a unit, without `main`.
pub(crate) struct Source<'u> {
    pub(crate) unit: &'u Unit,
    pub(crate) driver: Driver<'u>,
}

impl Source<'_> {
    /// The whole program as Java, unless it has a statement or a class that Java lacks.
    pub(crate) fn java(&self) -> Option<String> {
        let mut is_java = self
            .unit
            .classes
            .iter()
            .all(|&it| self.unit.declarations.of(it).is_linkable());
        for method in self.unit.methods.values() {
            method.walk(|stmt| is_java &= !matches!(stmt, Stmt::Graph(_) | Stmt::Snippet(..)));
        }
        is_java.then(|| self.print(true))
    }

    fn print(&self, is_java: bool) -> String {
        let source = &Source {
            unit: &self.unit.expanded(),
            driver: self.driver,
        };
        let mut printer = Printer {
            source,
            is_java,
            text: String::new(),
            depth: 0,
            id: MethodId::T,
            method: Cow::Borrowed(&source.unit.methods[&MethodId::T]),
            support: RefCell::default(),
            imports: RefCell::default(),
        };
        printer.class(Class::Main);
        let imports = printer.imports.take().into_iter().filter(|_| is_java);
        let mut text: String = imports.map(|name| format!("import {name};\n")).collect();
        if !text.is_empty() {
            text.push('\n');
        }
        text + &printer.text
    }
}

impl fmt::Display for Source<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.print(false))
    }
}

struct Printer<'u> {
    source: &'u Source<'u>,
    /// Whether the text is for javac.
    is_java: bool,
    text: String,
    depth: usize,
    id: MethodId,
    /// The one being printed.
    method: Cow<'u, Method>,
    /// The methods that stand in for what javac cannot write.
    support: RefCell<BTreeSet<String>>,
    imports: RefCell<BTreeSet<String>>,
}

impl Printer<'_> {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text
            .extend(std::iter::repeat_n("    ", self.depth).chain([line.as_ref(), "\n"]));
    }

    fn indented(&mut self, body: impl FnOnce(&mut Self)) {
        self.depth += 1;
        body(self);
        self.depth -= 1;
    }

    fn class_name(&self, class: Class) -> String {
        match class.library_array() {
            Some(array) => array
                .trim_start_matches("[Ljava/lang/")
                .trim_end_matches(';')
                .into(),
            None if class == Class::Main => self.source.driver.class.into(),
            None => class.to_string(),
        }
    }

    fn type_name(&self, ty: Ty) -> String {
        match ty {
            Ty::Void => "void".into(),
            Ty::Test => "boolean".into(),
            Ty::Prim(prim) => prim.name().into(),
            Ty::Object(class) => self.class_name(class),
            Ty::Library(library) if library.class().starts_with('[') => {
                library.simple_name().into()
            }
            Ty::Library(library) => self.imported(library.class()).into(),
            _ => self.type_name(ty.element()) + "[]",
        }
    }

    /// The simple name of one of the library's classes, which the file then imports.
    fn imported<'n>(&self, class: &'n str) -> &'n str {
        let name = class.rsplit(['/', '$']).next().unwrap_or(class);
        if class.strip_prefix("java/lang/") != Some(name) {
            self.imports
                .borrow_mut()
                .insert(class.replace(['/', '$'], "."));
        }
        name
    }

    /// `t`'s parameters have the names that the inputs are listed with. Other variables start with their type's letter.
    fn var(&self, var: Var) -> String {
        let method = &self.method;
        match method
            .parameters
            .iter()
            .position(|&parameter| parameter == var)
        {
            Some(0) if !method.signature.is_static() => "this".into(),
            Some(index) if method.signature.purpose == Purpose::Test => {
                ["a", "b", "f", "d"][index].into()
            }
            Some(index) if method.signature.purpose == Purpose::Step => {
                ["h", "a", "b", "f", "d"][index].into()
            }
            _ => format!(
                "{}{}",
                var.ty.num().map_or("r", |num| &num.name()[..1]),
                var.id.0
            ),
        }
    }

    fn declaration(&self, var: Var) -> String {
        format!("{} {}", self.type_name(var.ty), self.var(var))
    }
}
