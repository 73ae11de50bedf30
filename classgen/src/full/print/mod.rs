//! A tree as a person reads it: Java, but for `goto`, snippets, and the few operations that javac cannot write.
//! The same printer writes Java that javac takes.

mod calls;
mod exprs;
mod java;
mod stmts;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt;

use super::tree::{Class, Encoding, Method, MethodId, Purpose, Selector, Stmt, Ty, Unit, Var};
use crate::driver::Driver;

/// Displays the classes of a unit, without `main`.
pub(crate) struct Source<'u> {
    pub(crate) unit: &'u Unit,
    pub(crate) driver: Driver<'u>,
}

impl Source<'_> {
    /// The whole program as Java, unless it has a statement that Java lacks.
    pub(crate) fn java(&self) -> Option<String> {
        let mut is_java = true;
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
            method: MethodId::T,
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
    method: MethodId,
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

    fn class(&mut self, class: Class) {
        let unit = self.source.unit;
        let name = self.class_name(class);
        let mut heading = match class {
            Class::Main => format!("public class {name}"),
            _ if class.is_interface() => format!("interface {name}"),
            _ => format!("static class {name}"),
        };
        if class.parent() != Class::Object {
            heading += &format!(" extends {}", self.class_name(class.parent()));
        }
        let interfaces: Vec<_> = unit
            .interfaces_of(class)
            .map(|it| self.class_name(it))
            .collect();
        if !interfaces.is_empty() {
            let keyword = if class.is_interface() {
                "extends"
            } else {
                "implements"
            };
            heading += &format!(" {keyword} {}", interfaces.join(", "));
        }
        self.line(heading + " {");
        self.indented(|it| {
            for field in unit.fields.iter().filter(|field| field.owner == class) {
                let flags = words([
                    (field.is_static(), "static "),
                    (field.is_volatile, "volatile "),
                ]);
                it.line(format!("{flags}{} {field};", it.type_name(field.ty)));
            }
            for constant in unit.constants.iter().filter(|_| class == Class::Main) {
                it.line(format!(
                    "static final {} {};",
                    it.type_name(constant.ty),
                    constant.name
                ));
            }
            if class.is_interface() {
                unit.abstract_selectors()
                    .filter(|selector| selector.interface() == class)
                    .for_each(|selector| it.line(format!("int {}(int x);", selector.name())));
            } else if it.is_java
                && class != Class::Main
                && !unit.defines(class, Purpose::Constructor)
            {
                it.default_constructor(class);
            }
            if it.is_java {
                // A class file may lack a method that is never called on it.
                let lacks = |&selector: &Selector| {
                    selector.implementers().contains(&class)
                        && !unit.defines(class, Purpose::Virtual(selector))
                };
                for selector in unit.abstract_selectors().filter(lacks) {
                    it.line(format!(
                        "public int {}(int x) {{ throw new AbstractMethodError(); }}",
                        selector.name()
                    ));
                }
            }
            unit.methods_of(class)
                .for_each(|(id, method)| it.method(id, method));
            if class == Class::Main {
                unit.classes
                    .iter()
                    .skip(1)
                    .for_each(|&nested| it.class(nested));
            }
            if class == Class::Main && it.is_java {
                it.support
                    .take()
                    .into_iter()
                    .chain(it.source.driver.java_main())
                    .for_each(|line| it.line(line));
            }
        });
        self.line("}");
    }

    fn method(&mut self, id: MethodId, method: &Method) {
        self.method = id;
        let signature = method.signature;
        let parameters: Vec<_> = method
            .declared_parameters()
            .iter()
            .map(|&var| self.declaration(var))
            .collect();
        let flags = words([
            (signature.is_static(), "static "),
            (!signature.is_static() && self.is_java, "public "),
            (signature.owner == Class::I, "default "),
            (signature.is_synchronized, "synchronized "),
        ]);
        let heading = match signature.purpose {
            Purpose::Initializer => "static".into(),
            Purpose::Constructor => format!(
                "{}({})",
                self.class_name(signature.owner),
                parameters.join(", ")
            ),
            _ => {
                format!(
                    "{flags}{} {}({})",
                    self.type_name(signature.result),
                    signature.name(id),
                    parameters.join(", ")
                )
            }
        };
        let note = match signature.encoding {
            _ if self.is_java => "",
            Encoding::Shortest => "",
            Encoding::WideLocals => " // with `wide` locals",
            Encoding::WideOperands => " // with goto_w, jsr_w and ldc_w",
            Encoding::Padded => " // with a nop before each statement",
        };
        self.line(format!("{heading} {{{note}"));
        self.indented(|it| it.stmts(&method.body, signature.purpose != Purpose::Initializer));
        self.line("}");
    }

    fn class_name(&self, class: Class) -> String {
        match class.library_array() {
            Some(array) => array
                .trim_start_matches("[Ljava/lang/")
                .trim_end_matches(';')
                .into(),
            None if class == Class::Main => self.source.driver.class.into(),
            None => format!("{class:?}"),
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
        let method = &self.source.unit.methods[&self.method];
        match method
            .parameters
            .iter()
            .position(|&parameter| parameter == var)
        {
            Some(0) if !method.signature.is_static() => "this".into(),
            Some(index) if self.method == MethodId::T => ["a", "b", "f", "d"][index].into(),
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

fn words<const N: usize>(options: [(bool, &str); N]) -> String {
    options
        .into_iter()
        .filter_map(|(is_set, word)| is_set.then_some(word))
        .collect()
}
