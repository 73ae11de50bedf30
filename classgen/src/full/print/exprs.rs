//! Expressions as text. An operand that has an operator of its own is always in parentheses.

use super::Printer;
use crate::full::tree::{ArrayLayout, Class, ClassKind, EnumChoice, Expr, MethodId, Op, Ty};

impl Printer<'_> {
    pub(super) fn expr(&self, expr: &Expr) -> String {
        self.is_java
            .then(|| self.java_expr(expr))
            .flatten()
            .unwrap_or_else(|| self.bare(expr))
    }

    /// Its own operation as the listing has it.
    pub(super) fn bare(&self, expr: &Expr) -> String {
        let operands = &expr.operands;
        let classes = &self.source.unit.declarations;
        let whole = |index: usize| self.expr(&operands[index]);
        let part = |index: usize| self.operand(&operands[index]);
        let infix = |symbol: &str| format!("{} {symbol} {}", part(0), part(1));
        let call = |name: &str| format!("{name}({})", self.list(operands));
        match expr.op {
            Op::Const(number) => format!("{number:?}"),
            Op::Null => "null".into(),
            Op::Text(text) => format!("{text:?}"),
            Op::WarmCalls => self.source.driver.warm_calls().to_string(),
            Op::AtMost(_) => whole(0),
            Op::Local(var) => self.var(var),
            Op::Field(field) if field.is_static() => {
                format!("{}{field}", self.qualifier(field.owner))
            }
            Op::Field(field) if classes.has_accessor(field) => {
                format!("{}.{}()", part(0), classes.accessor(field))
            }
            Op::Field(field) => format!("{}.{field}", part(0)),
            Op::Element => format!("{}[{}]", part(0), whole(1)),
            Op::Set => format!("{} = {}", whole(0), whole(1)),
            Op::Update(arith) => format!("{} {}= {}", whole(0), arith.symbol(), whole(1)),
            Op::PostAdd(1) => whole(0) + "++",
            Op::PostAdd(amount) => format!("({} += {amount}) - {amount}", whole(0)),
            Op::Arith(arith) => infix(arith.symbol()),
            Op::Swapped(arith) => format!("swapped({} {} {})", part(1), arith.symbol(), part(0)),
            Op::Negate => format!("-{}", part(0)),
            Op::Cast(prim) => format!("({}) {}", prim.name(), part(0)),
            Op::Compare(op) => call(op.mnemonic()),
            Op::Mix => call("mix"),
            Op::Then => call("first"),
            Op::Select => format!("{} ? {} : {}", part(0), part(1), part(2)),
            Op::Is(relation) => infix(relation.symbol()),
            Op::And => infix("&&"),
            Op::Or => infix("||"),
            Op::Not => format!("!{}", part(0)),
            Op::Length => part(0) + ".length",
            Op::InstanceOf(class) => {
                format!("{} instanceof {} ? 1 : 0", part(0), self.class_name(class))
            }
            Op::CheckCast(class) => format!("({}) {}", self.class_name(class), part(0)),
            Op::NewArray(ty) => {
                let lengths = (0..operands.len()).map(whole);
                format!(
                    "new {}",
                    lengths.fold(self.type_name(ty), |it, len| it.replacen(
                        "[]",
                        &format!("[{len}]"),
                        1
                    ))
                )
            }
            Op::CloneArray => part(0) + ".clone()",
            Op::New(class) => self.new_object(class, operands),
            Op::NewValueArray(class, layout) => {
                let factory = self.imported(ArrayLayout::FACTORY);
                format!(
                    "({class}[]) {factory}.{}({class}.class, {})",
                    layout.method(),
                    self.list(operands)
                )
            }
            Op::CloneObject(class) => format!("{}.clone{class}()", part(0)),
            Op::TypeSwitch(labels) => {
                call(&labels.iter().fold("firstOf".into(), |name: String, it| {
                    format!("{name}_{}", self.class_name(*it))
                }))
            }
            Op::Call(id) => call(&self.method_name(id)),
            Op::Recurse => {
                let name = self.method_name(self.id);
                let depth = self.var(self.method.parameters[0]);
                format!(
                    "{depth} > 0 ? {name}({depth} - 1, {}) : {}",
                    self.list(&operands[1..]),
                    part(0)
                )
            }
            Op::Dispatch(selector) | Op::Super(selector) => {
                let receiver = match operands[0].ty {
                    _ if expr.op == Op::Super(selector) => "super".into(),
                    Ty::Object(class) if classes.of(class).is_interface() => {
                        format!("(({class}) {})", part(0))
                    }
                    _ => part(0),
                };
                format!(
                    "{receiver}.{}({})",
                    classes.method_name(selector),
                    self.list(&operands[1..])
                )
            }
            Op::Lambda(id) => {
                let captures: String = (0..operands.len())
                    .map(|index| whole(index) + ", ")
                    .collect();
                format!("x -> {}({captures}x)", self.method_name(id))
            }
            Op::Library(function) => self.library_call(function, expr),
            Op::Constant(constant) => constant.name.into(),
            Op::ClassOf(ty) => self.type_name(ty) + ".class",
            Op::FieldName(field) => format!("\"{field}\""),
            Op::Assume | Op::Coerce => format!("({}) {}", self.type_name(expr.ty), part(0)),
            Op::Entry(_) | Op::Repeat(_) | Op::Previous => {
                unreachable!("{expr:?} is expanded before it is printed")
            }
        }
    }

    fn new_object(&self, class: Class, operands: &[Expr]) -> String {
        let classes = &self.source.unit.declarations;
        if classes.of(class).kind == ClassKind::Enum {
            return match EnumChoice::of(&operands[0]) {
                EnumChoice::Field(name) => format!("{class}.{name}"),
                EnumChoice::Element(index) => format!("{class}.values()[{}]", self.expr(&index)),
            };
        }
        let arguments = operands.iter().zip(classes.parameters(class));
        let arguments =
            arguments.map(|(operand, ty)| self.stored(ty, &classes.argument(class, operand)));
        format!("new {class}({})", Vec::from_iter(arguments).join(", "))
    }

    /// An expression where an operator applies to it.
    pub(super) fn operand(&self, expr: &Expr) -> String {
        let text = self.expr(expr);
        let is_primary = match expr.op {
            Op::AtMost(_) => return self.operand(&expr.operands[0]),
            _ if self.is_java && (self.is_boolean(expr) || expr.op == Op::Null) => false,
            Op::Const(_) => !text.starts_with('-'),
            Op::Null
            | Op::Text(_)
            | Op::WarmCalls
            | Op::Local(_)
            | Op::Field(_)
            | Op::Element
            | Op::Length => true,
            Op::Swapped(_) | Op::Compare(_) | Op::Mix | Op::Then | Op::CloneArray | Op::New(_) => {
                true
            }
            Op::Call(_)
            | Op::Dispatch(_)
            | Op::Super(_)
            | Op::CloneObject(_)
            | Op::TypeSwitch(_) => true,
            Op::Library(function) => !function.is_polymorphic(),
            Op::Constant(_) | Op::ClassOf(_) | Op::FieldName(_) => true,
            _ => false,
        };
        if is_primary {
            text
        } else {
            format!("({text})")
        }
    }

    pub(super) fn list(&self, exprs: &[Expr]) -> String {
        exprs
            .iter()
            .map(|expr| self.expr(expr))
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn method_name(&self, id: MethodId) -> String {
        let signature = self.source.unit.methods[&id].signature;
        self.qualifier(signature.owner) + &self.source.unit.method_name(id)
    }

    fn qualifier(&self, owner: Class) -> String {
        // Another class may have a field of the same name.
        let is_at_home = owner == Class::Main && self.method.signature.owner == owner;
        if is_at_home {
            String::new()
        } else {
            self.class_name(owner) + "."
        }
    }
}
