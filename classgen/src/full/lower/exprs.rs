//! Values, assignments and conditions.

use jitfuzz_classfile::Opcode::*;

use super::Lowering;
use crate::asm::Label;
use crate::full::tree::{Arith, Class, Encoding, Expr, Op, Ty, Var};
use crate::number::{Num, Number, Prim};
use crate::sequences::Relation;

impl Lowering<'_, '_, '_> {
    /// Pushes its value, unless it is void.
    pub(super) fn expr(&mut self, expr: &Expr) {
        let operands = &expr.operands[..];
        match expr.op {
            Op::Local(var) => self.load(var),
            Op::PostAdd(amount) => {
                let Op::Local(var) = operands[0].op else {
                    unreachable!("{expr:?} increments no local")
                };
                self.load(var);
                self.increment(var, amount);
            }
            Op::Set => self.set(&operands[0], &operands[1], expr.ty != Ty::Void),
            Op::Update(arith) => self.update(&operands[0], arith, &operands[1]),
            Op::Then => {
                self.expr(&operands[0]);
                self.effect(&operands[1]);
            }
            Op::Select => self.select(
                expr.ty,
                |it, no| it.branch(&operands[0], false, no),
                |it| it.expr(&operands[1]),
                &operands[2],
            ),
            Op::New(class) => self.new_object(class, operands),
            Op::NewValueArray(class, layout) => self.new_value_array(class, layout, operands),
            Op::TypeSwitch(labels) => self.type_switch(labels, operands),
            Op::Call(_)
            | Op::Recurse
            | Op::Dispatch(_)
            | Op::Super(_)
            | Op::Lambda(_)
            | Op::Library(_) => {
                self.call(expr);
            }
            _ => {
                self.exprs(operands);
                self.apply(expr);
            }
        }
    }

    pub(super) fn exprs(&mut self, exprs: &[Expr]) {
        exprs.iter().for_each(|expr| self.expr(expr));
    }

    /// Evaluates it, and drops its value.
    pub(super) fn effect(&mut self, expr: &Expr) {
        self.expr(expr);
        if expr.ty != Ty::Void {
            self.code.discard();
        }
    }

    /// Pushes what `yes` does, or else `no` if `unless` jumps to its label.
    pub(super) fn select(
        &mut self,
        ty: Ty,
        unless: impl FnOnce(&mut Self, Label),
        yes: impl FnOnce(&mut Self),
        no: &Expr,
    ) {
        let otherwise = self.code.label_here();
        let join = self.code.label_above(&[self.names.stack_type(ty)]);
        unless(self, otherwise);
        yes(self);
        self.goto(join);
        self.code.bind(otherwise);
        self.expr(no);
        self.code.bind(join);
    }

    /// Jumps if a test comes out as `outcome`.
    pub(super) fn branch(&mut self, test: &Expr, outcome: bool, target: Label) {
        match (test.op, &test.operands[..]) {
            (Op::Not, [inner]) => self.branch(inner, !outcome, target),
            (Op::Is(relation), [left, right]) => {
                self.expr(left);
                self.compare(left.ty, relation, right, outcome, target);
            }
            (Op::And | Op::Or, [left, right]) if outcome == (test.op == Op::Or) => {
                self.branch(left, outcome, target);
                self.branch(right, outcome, target);
            }
            (Op::And | Op::Or, [left, right]) => {
                let decided = self.code.label_here();
                self.branch(left, !outcome, decided);
                self.branch(right, outcome, target);
                self.code.bind(decided);
            }
            _ => unreachable!("{test:?} is no test"),
        }
    }

    /// Pops a `ty`, and jumps if its relation to `right` comes out as `outcome`. No relation but `!=` holds of a NaN.
    pub(super) fn compare(
        &mut self,
        ty: Ty,
        relation: Relation,
        right: &Expr,
        outcome: bool,
        target: Label,
    ) {
        let wanted = if outcome {
            relation
        } else {
            relation.negated()
        };
        let is_implicit = right.op == Op::Null || right.constant() == Some(Number::int(0));
        if !is_implicit {
            self.expr(right);
        }
        let jump = match ty.num() {
            None if is_implicit => [Ifnull, Ifnonnull][wanted as usize],
            None => [IfAcmpeq, IfAcmpne][wanted as usize],
            Some(Num::Int) if is_implicit => wanted.against_zero(),
            Some(Num::Int) => wanted.between_ints(),
            Some(num) => {
                let is_less = matches!(relation, Relation::Lt | Relation::Le);
                self.code.op(num.select(if is_less {
                    [Nop, Lcmp, Fcmpg, Dcmpg]
                } else {
                    [Nop, Lcmp, Fcmpl, Dcmpl]
                }));
                wanted.against_zero()
            }
        };
        self.code.jump(jump, target);
    }

    /// `var <arith>= value`
    pub(super) fn update_local(&mut self, var: Var, arith: Arith, value: &Expr) {
        let amount = value
            .constant()
            .filter(|it| arith == Arith::Add && it.num == Num::Int);
        if let Some(amount) = amount.and_then(|it| i16::try_from(it.bits()).ok()) {
            return self.increment(var, amount);
        }
        self.load(var);
        self.expr(value);
        self.code.op(arith.opcode(Expr::from(var).num()));
        self.store(var);
    }

    /// Turns the operands on the stack into the value.
    fn apply(&mut self, expr: &Expr) {
        let code = &mut *self.code;
        let names = self.names;
        let operands = &expr.operands;
        match expr.op {
            Op::Const(number)
                if number.num == Num::Int
                    && self.method.signature.encoding == Encoding::WideOperands =>
            {
                code.int_wide(number.bits() as i32)
            }
            Op::Const(number) => code.number(number),
            Op::Null => code.op(AconstNull),
            Op::Text(text) => code.string(text),
            Op::WarmCalls => code.int(self.setting.driver.warm_calls()),
            Op::AtMost(_) => code,
            Op::Field(field) if self.unit.declarations.has_accessor(field) => {
                let accessor = self.unit.declarations.accessor(field);
                code.invoke(
                    Invokevirtual,
                    names.class(field.owner),
                    &accessor,
                    names.getter(field.ty),
                )
            }
            Op::CloneObject(class) => code.invoke(
                Invokevirtual,
                names.class(class),
                &format!("clone{class}"),
                names.getter(Ty::Object(class)),
            ),
            Op::Field(field) => {
                let op = if field.is_static() {
                    Getstatic
                } else {
                    Getfield
                };
                code.field(
                    op,
                    names.class(field.owner),
                    &field.to_string(),
                    names.descriptor(field.ty),
                )
            }
            Op::Element => code.op(if let Ty::Array(prim) = operands[0].ty {
                prim.load_op()
            } else {
                Aaload
            }),
            Op::Arith(arith) => code.op(arith.opcode(expr.num())),
            Op::Swapped(arith) => {
                let is_wide = |expr: &Expr| matches!(expr.num(), Num::Long | Num::Double);
                match (is_wide(&operands[0]), is_wide(&operands[1])) {
                    (false, false) => code.op(Swap),
                    (under, _) => code.duplicate(1 + usize::from(under)).discard(),
                }
                .op(arith.opcode(expr.num()))
            }
            Op::Negate => code.op(expr.num().op(Ineg)),
            Op::Cast(prim) => match prim.narrowing() {
                Some(narrowing) => code.op(narrowing),
                None => code.convert(operands[0].num(), prim.num()),
            },
            Op::Compare(op) => code.op(op),
            Op::Constant(constant) => code.field(
                Getstatic,
                names.class(Class::Main),
                constant.name,
                names.descriptor(constant.ty),
            ),
            Op::ClassOf(ty) => match box_of(ty) {
                Some(class) => code.field(Getstatic, class, "TYPE", "Ljava/lang/Class;"),
                None => code.class_constant(names.reference(ty)),
            },
            Op::FieldName(field) => code.string(&field.to_string()),
            Op::Assume => code.assume(names.stack_type(expr.ty)),
            Op::Coerce => code.check_cast(names.reference(expr.ty)),
            Op::Mix => code.mix(),
            Op::Length => code.op(Arraylength),
            Op::InstanceOf(class) => code.instance_of(names.class(class)),
            Op::CheckCast(class) => code.check_cast(names.class(class)),
            Op::NewArray(ty) if operands.len() == 1 => code.new_array(names.descriptor(ty)),
            Op::NewArray(ty) => code.new_multi_array(names.descriptor(ty), operands.len() as u8),
            Op::CloneArray => {
                let array = names.descriptor(operands[0].ty);
                code.invoke(Invokevirtual, array, "clone", "()Ljava/lang/Object;")
                    .check_cast(array)
            }
            _ => unreachable!("{expr:?} is no plain value"),
        };
    }

    fn set(&mut self, place: &Expr, value: &Expr, keeps_value: bool) {
        self.exprs(&place.operands);
        self.expr(value);
        if keeps_value {
            self.code.duplicate(place.operands.len());
        }
        self.write(place);
    }

    fn update(&mut self, place: &Expr, arith: Arith, value: &Expr) {
        if let Op::Local(var) = place.op {
            return self.update_local(var, arith, value);
        }
        self.exprs(&place.operands);
        if let Some(copy) = [None, Some(Dup), Some(Dup2)][place.operands.len()] {
            self.code.op(copy);
        }
        self.apply(place);
        self.expr(value);
        self.code.op(arith.opcode(place.num()));
        if let Some(Ty::Prim(prim)) = place.storage()
            && let Some(narrowing) = prim.narrowing()
        {
            self.code.op(narrowing);
        }
        self.write(place);
    }

    /// Pops a value, and the operands of the place that it goes to.
    fn write(&mut self, place: &Expr) {
        match (place.op, place.storage()) {
            (Op::Local(var), _) => self.store(var),
            (Op::Field(field), _) => {
                let op = if field.is_static() {
                    Putstatic
                } else {
                    Putfield
                };
                let names = self.names;
                self.code.field(
                    op,
                    names.class(field.owner),
                    &field.to_string(),
                    names.descriptor(field.ty),
                );
            }
            (Op::Constant(constant), _) => {
                let names = self.names;
                self.code.field(
                    Putstatic,
                    names.class(Class::Main),
                    constant.name,
                    names.descriptor(constant.ty),
                );
            }
            (_, Some(Ty::Prim(prim))) => _ = self.code.op(prim.store_op()),
            _ => _ = self.code.op(Aastore),
        }
    }
}

/// The class whose `TYPE` stands for a type that no constant pool can name.
fn box_of(ty: Ty) -> Option<&'static str> {
    Some(match ty {
        Ty::Void => "java/lang/Void",
        Ty::Prim(Prim::Int) => "java/lang/Integer",
        Ty::Prim(Prim::Long) => "java/lang/Long",
        Ty::Prim(Prim::Float) => "java/lang/Float",
        Ty::Prim(Prim::Double) => "java/lang/Double",
        Ty::Prim(Prim::Byte) => "java/lang/Byte",
        Ty::Prim(Prim::Char) => "java/lang/Character",
        Ty::Prim(Prim::Short) => "java/lang/Short",
        Ty::Prim(Prim::Boolean) => "java/lang/Boolean",
        _ => return None,
    })
}
