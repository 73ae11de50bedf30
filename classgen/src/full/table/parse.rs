//! Turns the rows of the table into entries. A row is an expression that looks like Java, with the
//! types spelled out, since they make the descriptors:
//!
//! ```text
//! Integer.compress(<int>, <int>):int
//! <String>.indexOf(<int letter>):int
//! const VIEW = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN:ByteOrder):VarHandle
//! ```
//!
//! | text | meaning |
//! |---|---|
//! | `<type hint>` | The next hole. [`Hint`] lists the hints |
//! | `#0` | The first hole again |
//! | `T.f(…):R`, `x.f(…):R`, `T.F:R`, `new T(…)` | A static call, a virtual call, a static field, an allocation. `R` is the result's type |
//! | `x as T` | `x`, for a parameter of the supertype `T` |
//! | `x to T` | A conversion or a checked cast |
//! | `(x + y)` | Any of Java's arithmetic operators, or `==`. The parentheses are needed |
//! | `x.length`, `T.class`, `1`, `1L`, `1.0`, `true`, `"text"` | As in Java |
//! | `@int` | The name of `A`'s field of that type |
//! | `v = x; y; z` | A variable and a statement before the value |
//! | `const NAME = x` | No entry, but a constant for the rows after it |
//!
//! The table is part of the program, so a mistake in it is a panic.

use std::collections::HashMap;

use super::{Constant, Entry, Hint, Hole, TOPIC_BITS, Topic, Traits, lines, types};
use crate::full::tree::{
    Arith, Class, Expr, Field, Form, Function, Op, Role, Stmt, Term, Ty, Var, VarId,
};
use crate::library::{Modules, Requirement};
use crate::number::{Num, Number, Prim};
use crate::sequences::{Relation, fnv};

/// A row's own variables are numbered from here, above its holes.
const FIRST_LOCAL: u16 = 16;

type Constants = HashMap<&'static str, &'static Constant>;

pub(super) fn entries(topic: Topic, file: &str) -> Vec<Entry> {
    let mut constants = Constants::new();
    let mut entries = Vec::new();
    for row in lines::rows(file) {
        let tokens = tokens(row.text.leak());
        let (name, tokens) = match &tokens[..] {
            ["const", name, "=", rest @ ..] => (Some(*name), rest),
            all => (None, all),
        };
        let parser = Parser {
            tokens,
            position: 0,
            constants: &constants,
            traits: traits(&row.traits),
            holes: Vec::new(),
            locals: Vec::new(),
        };
        let entry = parser.entry(topic, row.family);
        match name {
            Some(name) => {
                let constant = Constant {
                    name,
                    ty: entry.result,
                    recipe: entry,
                };
                constants.insert(name, Box::leak(constant.into()));
            }
            None => entries.push(entry),
        }
    }
    entries
}

pub(super) fn traits(words: &str) -> Traits {
    let mut traits = Traits {
        requirement: Requirement::BASE,
        cost: 1,
        throws: false,
        is_checked: false,
        gives_only_sign: false,
        observes: false,
        name: None,
    };
    for word in words.split_whitespace() {
        let (key, value) = word.split_once('=').unwrap_or((word, ""));
        let number = || value.parse::<u16>().expect("a trait's value is a number");
        match key {
            "since" => traits.requirement.since = number(),
            "until" => traits.requirement.until = number(),
            "small" => traits.requirement.modules = Modules::NONE,
            "base" => traits.requirement.modules = Modules::BASE,
            "unsafe" => traits.requirement.modules = Modules::UNSAFE,
            "vectors" => traits.requirement.modules = Modules::VECTORS,
            "cost" => traits.cost = number().into(),
            "throws" => traits.throws = true,
            "checked" => traits.is_checked = true,
            "sign" => traits.gives_only_sign = true,
            "observes" => traits.observes = true,
            "name" => traits.name = Some(value.to_owned().leak()),
            _ => panic!("`{word}` is no trait"),
        }
    }
    traits
}

pub(super) fn variable(id: u16, ty: Ty) -> Var {
    Var {
        id: VarId(id),
        ty: ty.widened(),
        is_final: true,
    }
}

/// Words, numbers, quoted texts, and single signs. An operator stands between spaces.
fn tokens(mut text: &'static str) -> Vec<&'static str> {
    let is_letter = |letter: char| letter.is_ascii_alphanumeric() || "_~[]".contains(letter);
    let mut tokens = Vec::new();
    loop {
        text = text.trim_start();
        let Some(first) = text.chars().next() else {
            return tokens;
        };
        let word = text.split(' ').next().unwrap_or(text);
        let length = match first {
            _ if ["==", "<<", ">>", ">>>"].contains(&word) => Some(word.len()),
            '#' => Some(2),
            '"' => text[1..].find('"').map(|end| end + 2),
            '0'..='9' | '-' => text[1..]
                .find(|it| !is_letter(it) && it != '.')
                .map(|end| end + 1),
            _ if is_letter(first) => text.find(|it| !is_letter(it)),
            _ => Some(1),
        };
        let (token, rest) = text.split_at(length.unwrap_or(text.len()));
        tokens.push(token);
        text = rest;
    }
}

/// An expression, and the type that a descriptor gives it.
struct Typed(Expr, Ty);

impl From<Expr> for Typed {
    fn from(expr: Expr) -> Self {
        let ty = expr.ty;
        Self(expr, ty)
    }
}

struct Parser<'p> {
    tokens: &'p [&'static str],
    position: usize,
    constants: &'p Constants,
    traits: Traits,
    holes: Vec<Hole>,
    locals: Vec<(&'static str, Var)>,
}

impl Parser<'_> {
    fn entry(mut self, topic: Topic, family: usize) -> Entry {
        let mut steps = Vec::new();
        let Typed(value, result) = loop {
            let name = (self.tokens.get(self.position + 1) == Some(&"=")).then(|| self.next());
            self.eat("=");
            let typed = self.expr();
            if !self.eat(";") {
                break typed;
            }
            steps.push(match name {
                Some(name) => {
                    let var = variable(FIRST_LOCAL + self.locals.len() as u16, typed.1);
                    self.locals.push((name, var));
                    Stmt::Let(var, typed.0)
                }
                None => Stmt::Eval(typed.0),
            });
        };
        if self.position < self.tokens.len() {
            self.fail("the end");
        }
        let bytes = self
            .tokens
            .iter()
            .flat_map(|token| token.bytes().chain([b' ']));
        let hash = fnv(bytes);
        Entry {
            id: 1 << 31 | ((hash ^ hash >> 32) as u32) << TOPIC_BITS | topic as u32,
            topic,
            family,
            holes: self.holes,
            result,
            traits: self.traits,
            steps,
            value,
        }
    }

    fn fail(&self, expected: &str) -> ! {
        let (read, rest) = self.tokens.split_at(self.position.min(self.tokens.len()));
        panic!(
            "expected {expected} in a row of the table: {} <HERE> {}",
            read.join(" "),
            rest.join(" ")
        )
    }

    fn next(&mut self) -> &'static str {
        self.position += 1;
        self.tokens
            .get(self.position - 1)
            .unwrap_or_else(|| self.fail("more"))
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_next = self.tokens.get(self.position) == Some(&token);
        self.position += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, token: &str) {
        if !self.eat(token) {
            self.fail(token);
        }
    }

    fn int(&mut self) -> i32 {
        self.next()
            .parse()
            .unwrap_or_else(|_| self.fail("a number"))
    }

    /// An entry needs all that its types do.
    fn ty(&mut self) -> Ty {
        let ty = types::named(self.next()).unwrap_or_else(|| self.fail("a type"));
        if let Ty::Library(library) = ty {
            self.require(library.requirement());
        }
        ty
    }

    fn require(&mut self, more: Requirement) {
        self.traits.requirement = self.traits.requirement.and(more);
    }

    fn expr(&mut self) -> Typed {
        let mut typed = self.primary();
        loop {
            typed = if self.eat("as") {
                Expr::new(Op::Assume, self.ty(), [typed.0]).into()
            } else if self.eat("to") {
                match self.ty() {
                    ty @ Ty::Prim(prim) => Typed(typed.0.cast(prim), ty),
                    ty => Expr::new(Op::Coerce, ty, [typed.0]).into(),
                }
            } else if self.eat(".") {
                self.member_of(typed)
            } else {
                return typed;
            };
        }
    }

    fn member_of(&mut self, Typed(receiver, owner): Typed) -> Typed {
        let name = self.next();
        if name == "length" && owner.is_array() {
            return receiver.length().into();
        }
        let form = if is_interface(owner) {
            Form::Interface
        } else {
            Form::Virtual
        };
        self.call(form, owner, name, Some(receiver))
    }

    fn primary(&mut self) -> Typed {
        let token = self.next();
        if let Some(&(_, var)) = self.locals.iter().find(|(name, _)| *name == token) {
            return Expr::from(var).into();
        } else if let Some(&constant) = self.constants.get(token) {
            self.require(constant.recipe.traits.requirement);
            return Expr::new(Op::Constant(constant), constant.ty, []).into();
        } else if let Some(number) = number(token) {
            return Expr::from(number).into();
        }
        match token {
            "(" => self.operation(),
            "<" => self.hole(),
            _ if token.starts_with('#') => self.filling(
                token[1..]
                    .parse()
                    .unwrap_or_else(|_| self.fail("a hole's number")),
            ),
            "@" => {
                let field = Field::new(Class::A, Role::Instance, self.ty(), 0);
                Expr::new(Op::FieldName(field), Ty::Object(Class::String), []).into()
            }
            "true" | "false" => Typed(i32::from(token == "true").into(), Ty::Prim(Prim::Boolean)),
            "new" => self.allocation(),
            _ if token.starts_with('"') => Expr::text(token.trim_matches('"')).into(),
            _ => {
                self.position -= 1;
                self.static_member()
            }
        }
    }

    fn operation(&mut self) -> Typed {
        let left = self.expr().0;
        let symbol = self.next();
        let right = self.expr().0;
        self.expect(")");
        match Arith::ALL
            .into_iter()
            .find(|arith| arith.symbol() == symbol)
        {
            Some(arith) => left.arith(arith, right).into(),
            None if symbol == "==" => left.is(Relation::Eq, right).select(1, 0).into(),
            None => self.fail("an operator"),
        }
    }

    fn hole(&mut self) -> Typed {
        let ty = self.ty();
        let hint = match self.next() {
            ">" => None,
            "index" => Some(Hint::Index {
                width: self.int(),
                scale: self.int(),
            }),
            "start" => Some(Hint::Start),
            "end" => Some(Hint::End),
            "below" => Some(Hint::Below(self.int())),
            "shift" => Some(Hint::Shift),
            "letter" => Some(Hint::Letter),
            _ => self.fail("a hint"),
        };
        if hint.is_some() {
            self.expect(">");
        }
        self.holes.push(Hole { ty, hint });
        self.filling(self.holes.len() - 1)
    }

    /// What is in a hole. The call narrows an argument, unless that is a `boolean`.
    fn filling(&self, index: usize) -> Typed {
        let ty = self.holes[index].ty;
        let var = variable(index as u16, ty);
        match ty {
            Ty::Prim(Prim::Boolean) => Typed(var.cast(Prim::Boolean), ty),
            _ => Typed(var.into(), ty),
        }
    }

    fn allocation(&mut self) -> Typed {
        let ty = self.ty();
        if ty.is_array() || class_of(ty).starts_with('[') {
            let lengths: Vec<_> = self.arguments().into_iter().map(|it| it.0).collect();
            return Expr::new(Op::NewArray(ty), ty, lengths).into();
        }
        self.call(Form::Constructor, ty, "<init>", None)
    }

    fn static_member(&mut self) -> Typed {
        let owner = self.ty();
        self.expect(".");
        let name = self.next();
        if name == "class" {
            let mirror = types::named("Class").expect("the table declares it");
            return Expr::new(Op::ClassOf(owner), mirror, []).into();
        } else if self.eat(":") {
            let ty = self.ty();
            return member(
                Form::Field,
                owner,
                name,
                descriptor(ty).into(),
                ty,
                Vec::new(),
            );
        }
        let form = if is_interface(owner) {
            Form::InterfaceStatic
        } else {
            Form::Static
        };
        self.call(form, owner, name, None)
    }

    fn arguments(&mut self) -> Vec<Typed> {
        self.expect("(");
        let mut arguments = Vec::new();
        while !self.eat(")") {
            arguments.push(self.expr());
            self.eat(",");
        }
        arguments
    }

    fn call(&mut self, form: Form, owner: Ty, name: &'static str, receiver: Option<Expr>) -> Typed {
        let arguments = self.arguments();
        let parameters: String = arguments.iter().map(|it| descriptor(it.1)).collect();
        let (declared, result) = if form == Form::Constructor {
            (Ty::Void, owner)
        } else {
            self.expect(":");
            let result = self.ty();
            (result, result)
        };
        let operands = receiver
            .into_iter()
            .chain(arguments.into_iter().map(|it| it.0));
        let descriptor = format!("({parameters}){}", descriptor(declared));
        member(form, owner, name, descriptor, result, operands.collect())
    }
}

fn member(
    form: Form,
    owner: Ty,
    name: &'static str,
    descriptor: String,
    result: Ty,
    operands: Vec<Expr>,
) -> Typed {
    let function = Function {
        class: class_of(owner),
        name,
        descriptor: descriptor.leak(),
        form,
    };
    let op = Op::Library(Box::leak(function.into()));
    Typed(Expr::new(op, result.widened(), operands), result)
}

fn number(token: &str) -> Option<Number> {
    if !token.starts_with(|first: char| first.is_ascii_digit() || first == '-') {
        return None;
    }
    Some(match token.strip_suffix('L') {
        Some(digits) => Number::whole(Num::Long, digits.parse().ok()?),
        None if token.contains('.') => Number::real(Num::Double, token.parse().ok()?),
        None => Number::int(token.parse().ok()?),
    })
}

fn is_interface(ty: Ty) -> bool {
    matches!(ty, Ty::Library(library) if library.is_interface())
}

fn descriptor(ty: Ty) -> &'static str {
    ty.library_descriptor()
        .expect("a class of the program is passed `as Object`")
}

fn class_of(ty: Ty) -> &'static str {
    let descriptor = descriptor(ty);
    descriptor
        .strip_prefix('L')
        .map_or(descriptor, |name| name.trim_end_matches(';'))
}
