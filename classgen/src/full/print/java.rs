//! What Java needs beyond the listing: casts, `boolean`s that are no numbers, and methods for what javac cannot write.

use jitfuzz_classfile::Opcode::{self, Dcmpg, Fcmpg, Lcmp};

use super::Printer;
use crate::full::tree::{Arith, Class, ClassKind, Expr, Form, MethodId, Op, Stmt, Term, Ty};
use crate::number::Prim;
use crate::sequences::FNV_PRIME;

const BOOLEAN: Ty = Ty::Prim(Prim::Boolean);

impl Printer<'_> {
    /// An expression whose Java is not its listing.
    pub(super) fn java_expr(&self, expr: &Expr) -> Option<String> {
        let operands = &expr.operands[..];
        let as_object = || format!("(Object) {}", self.operand(&operands[0]));
        Some(match (expr.op, operands) {
            _ if self.is_boolean(expr) => format!("{} ? 1 : 0", self.bare(expr)),
            (Op::Null, _) => format!("({}) null", self.type_name(expr.ty)),
            // An array that is used as one of a wider class may be given any element of that class.
            _ if matches!(expr.ty, Ty::Objects(_))
                && self.declared_type(expr).is_some_and(|it| it != expr.ty) =>
            {
                format!("(({}) {})", self.type_name(expr.ty), self.bare(expr))
            }
            (Op::Text(text), _) => format!(
                "\"{}\"",
                text.encode_utf16().map(escaped).collect::<String>()
            ),
            // Java sets a final field only by its simple name.
            (
                Op::Set,
                [
                    Expr {
                        op: Op::Field(field),
                        ..
                    },
                    value,
                ],
            ) if self.source.unit.is_final(*field) => {
                format!("{field} = {}", self.stored(field.ty, value))
            }
            (Op::TypeSwitch(labels), _) => self.type_switch(labels, expr),
            (Op::Set, [place, value]) => format!(
                "{} = {}",
                self.bare(place),
                self.stored(place.storage()?, value)
            ),
            (Op::Update(arith), [place, value]) if self.is_boolean(place) => {
                format!(
                    "{} = {}",
                    self.bare(place),
                    self.stored(BOOLEAN, &place.arith(arith, value))
                )
            }
            (Op::InstanceOf(class), _) => format!(
                "{} instanceof {} ? 1 : 0",
                as_object(),
                self.class_name(class)
            ),
            (Op::CheckCast(class), _) => format!("({}) {}", self.class_name(class), as_object()),
            // javac refuses to compare references whose types are unrelated.
            (Op::Is(relation), [left, right])
                if left.ty.is_reference() && (left.ty != right.ty || right.op != Op::Null) =>
            {
                format!(
                    "{} {} {}",
                    as_object(),
                    relation.symbol(),
                    self.operand(right)
                )
            }
            (Op::Mix, _) => {
                let body = format!("h = (h ^ x) * {FNV_PRIME:#x}L; return h ^ h >>> 32;");
                self.supported("long", "mix", "long h, long x", &body, &self.list(operands))
            }
            (Op::Then, [value, effect]) => {
                let ty = self.type_name(expr.ty);
                let effect_text = self.expr(effect);
                let is_boolean = effect.assigns() && self.is_boolean(&effect.operands[0]);
                let effect = if is_boolean {
                    format!("({effect_text}) ? 1 : 0")
                } else {
                    effect_text
                };
                let parameters = format!("{ty} x, double effect");
                let arguments = format!("{}, {effect}", self.expr(value));
                self.supported(&ty, "first", &parameters, "return x;", &arguments)
            }
            (Op::Swapped(arith), _) => self.swapped(arith, expr),
            (Op::Compare(op), _) => self.three_way(op, operands),
            (Op::Lambda(id), _) => self.lambda(id, operands),
            _ => return None,
        })
    }

    /// Whether Java types it `boolean`, where the tree has 0 or 1.
    pub(super) fn is_boolean(&self, expr: &Expr) -> bool {
        match expr.op {
            Op::Library(function) => function.descriptor.ends_with(")Z"),
            _ => self.declared_type(expr) == Some(BOOLEAN),
        }
    }

    /// The type that Java gives a place, a call or a new array.
    fn declared_type(&self, expr: &Expr) -> Option<Ty> {
        let unit = self.source.unit;
        match expr.op {
            Op::Call(id) => Some(unit.methods[&id].signature.result),
            Op::Dispatch(selector) | Op::Super(selector) => {
                Some(unit.declarations.method(selector).result)
            }
            Op::NewArray(ty) => Some(ty),
            Op::NewValueArray(class, _) => Some(Ty::Objects(class)),
            Op::CloneArray => Some(expr.operands[0].ty),
            _ => expr.storage(),
        }
    }

    /// A guard on each case keeps javac from refusing one that an earlier case covers.
    fn type_switch(&self, labels: [Class; 4], call: &Expr) -> String {
        let case = |(index, &class)| {
            format!(
                "case {} x when (from & 3) <= {index} -> {index}; ",
                self.class_name(class)
            )
        };
        let cases = String::from_iter((0..).zip(&labels).map(case));
        let body = format!(
            "return switch (o) {{ case null -> -1; {cases}default -> {}; }};",
            labels.len()
        );
        let text = self.bare(call);
        let (name, _) = text.split_once('(').expect("it is a call");
        self.supported(
            "int",
            name,
            "Object o, int from",
            &body,
            &self.list(&call.operands),
        )
    }

    /// A value for a place or a result, narrowed as the instruction would by itself.
    pub(super) fn stored(&self, ty: Ty, value: &Expr) -> String {
        match ty {
            _ if !self.is_java => self.expr(value),
            BOOLEAN => format!("({} & 1) != 0", self.operand(value)),
            Ty::Prim(prim) if prim.narrowing().is_some() && value.op != Op::Cast(prim) => {
                self.expr(&value.cast(prim))
            }
            _ => self.expr(value),
        }
    }

    /// The statement that evaluates an expression. Java has one for few of them.
    pub(super) fn evaluation(&self, expr: &Expr) -> String {
        match expr.op {
            _ if !self.is_java || expr.ty == Ty::Void => self.expr(expr) + ";",
            Op::Set | Op::PostAdd(1) => self.expr(expr) + ";",
            Op::Call(_) | Op::Dispatch(_) => self.bare(expr) + ";",
            Op::New(class) if self.source.unit.declarations.of(class).kind != ClassKind::Enum => {
                self.bare(expr) + ";"
            }
            Op::Library(function) if !function.is_polymorphic() && function.form != Form::Field => {
                self.bare(expr) + ";"
            }
            _ => format!(
                "{{ {} unused = {}; }}",
                self.type_name(expr.ty),
                self.expr(expr)
            ),
        }
    }

    /// A call of a method that the main class gets for the purpose.
    fn supported(
        &self,
        result: &str,
        name: &str,
        parameters: &str,
        body: &str,
        arguments: &str,
    ) -> String {
        self.support
            .borrow_mut()
            .insert(format!("static {result} {name}({parameters}) {{ {body} }}"));
        format!("{name}({arguments})")
    }

    fn swapped(&self, arith: Arith, expr: &Expr) -> String {
        let num = expr.num();
        let name = format!("swapped_{}", arith.opcode(num).mnemonic());
        let parameters = format!("{} y, {} x", arith.right(num).name(), num.name());
        let body = format!("return x {} y;", arith.symbol());
        self.supported(
            num.name(),
            &name,
            &parameters,
            &body,
            &self.list(&expr.operands),
        )
    }

    fn three_way(&self, op: Opcode, operands: &[Expr]) -> String {
        let ty = operands[0].num().name();
        let body = match op {
            Lcmp | Fcmpg | Dcmpg => "return x < y ? -1 : x == y ? 0 : 1;",
            _ => "return x > y ? 1 : x == y ? 0 : -1;",
        };
        self.supported(
            "int",
            op.mnemonic(),
            &format!("{ty} x, {ty} y"),
            body,
            &self.list(operands),
        )
    }

    /// Java captures only variables that never change, as that method's parameters are.
    fn lambda(&self, id: MethodId, captures: &[Expr]) -> String {
        let typed = captures
            .iter()
            .enumerate()
            .map(|(index, it)| format!("{} c{index}", self.type_name(it.ty)));
        let passed: String = (0..captures.len())
            .map(|index| format!("c{index}, "))
            .collect();
        let name = format!("lambda{}", id.0);
        let body = format!(
            "return x -> {}({passed}x);",
            self.source.unit.method_name(id)
        );
        self.supported(
            "I",
            &name,
            &typed.collect::<Vec<_>>().join(", "),
            &body,
            &self.list(captures),
        )
    }
}

/// Whether control never goes on after it.
pub(super) fn jumps(stmt: &Stmt) -> bool {
    matches!(
        stmt,
        Stmt::Break(_) | Stmt::Continue(_) | Stmt::Return(_) | Stmt::Throw(_)
    )
}

/// So that the file means the same in every encoding.
fn escaped(unit: u16) -> String {
    u8::try_from(unit)
        .ok()
        .filter(u8::is_ascii)
        .map_or_else(|| format!("\\u{unit:04x}"), |it| char::from(it).into())
}
