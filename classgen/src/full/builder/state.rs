//! `t`, and the shared state around its body: `reset` sets up every static field that the body names, and `digest`
//! hashes them all. Both are ordinary trees, so they shrink like the rest.

use super::{Builder, Feature};
use crate::full::tree::library::REINTERPRET;
use crate::full::tree::{
    Arith, Class, Expr, Field, MethodId, Purpose, Role, Signature, Term, Ty, Unit, Var,
};
use crate::number::{Num, Number, Prim};

/// An odd constant whose multiples look random.
const GOLDEN: i64 = 0x9e37_79b9_7f4a_7c15_u64 as i64;

impl Builder {
    /// The program whose `t` runs what `body` builds.
    pub(crate) fn finish(&self, body: impl FnOnce()) -> Unit {
        let parameters = Num::ALL.map(|num| self.fresh(num, false));
        let id = self.method(
            Signature::new(Class::Main, Purpose::Test, Ty::LONG),
            &parameters,
            || {
                let hash = self.open_hash();
                let body = self.block(|| {
                    body();
                    self.ensure_an_array();
                    self.observe_assigned();
                });
                self.complete_classes();
                self.tame(parameters);
                let reset = self.about(0, || self.reset(parameters));
                if self.named.borrow().fields.contains(&Field::CALLS) {
                    let count = self.block(|| self.update(Field::CALLS, Arith::Add, 1));
                    self.current.borrow_mut().block.splice(..0, count);
                }
                if let Some(call) = reset {
                    self.eval(call);
                }
                self.current.borrow_mut().block.extend(body);
                if let Some(call) = self.digest() {
                    self.observe(call);
                }
                Some(hash.into())
            },
        );
        debug_assert_eq!(id, MethodId::T);
        Unit::link(self.methods.take(), self.classes.take(), self.len)
    }

    /// A program that never allocates would give a moving collector nothing to do.
    fn ensure_an_array(&self) {
        if self.opcodes.is_none()
            && !self
                .fields(Role::Static)
                .iter()
                .any(|it| matches!(it.ty, Ty::Array(_)))
        {
            self.observe(self.shared_array(Prim::Int, 0).at(0));
        }
    }

    /// Keeps the arguments small and finite until the warm-up is over, so that the edge values meet compiled code.
    pub(super) fn tame(&self, [a, b, f, d]: [Var; 4]) {
        if self.opcodes.is_none() && !self.has(Feature::WildWarmUp) {
            self.when(!self.late(), || {
                self.set(a, (a + self.calls()) & 63);
                self.set(b, b & 255);
                self.set(f, a + 1);
                self.set(d, b + 1);
            });
        }
    }

    /// The named fields of the main class or of `A` that have a role.
    fn fields(&self, role: Role) -> Vec<Field> {
        let named = self.named.borrow();
        named
            .fields
            .iter()
            .copied()
            .filter(|field| field.role == role)
            .collect()
    }

    pub(super) fn reset(&self, [a, ..]: [Var; 4]) -> Option<Expr> {
        let fields = self.fields(Role::Static);
        let seed = self.fresh(Num::Int, true);
        let signature = Signature::new(Class::Main, Purpose::Reset, Ty::Void);
        let has_sink = !self.fields(Role::Sink).is_empty();
        let id = (has_sink || !fields.is_empty()).then(|| {
            self.method(signature, &[seed], || {
                if has_sink {
                    self.set(Field::SINK, 0);
                }
                for &field in &fields {
                    self.eval(field.assign(match field.ty {
                        Ty::Prim(prim) => (seed + i32::from(field.index)).cast(prim),
                        Ty::Array(_) => self.new_array(field.ty, self.len),
                        _ => self.construct(Class::A, seed),
                    }));
                }
                self.each_element(&fields, |field, prim, index| {
                    let topic = 64 + 2 * prim as u64 + u64::from(field.index);
                    self.about(topic, || {
                        self.set(field.at(index), self.datum(prim, index + seed))
                    });
                });
                None
            })
        })?;
        Some(self.call(id, [a.into()]))
    }

    /// One loop over all the shared arrays.
    fn each_element(&self, fields: &[Field], visit: impl Fn(Field, Prim, Var)) {
        let arrays = || {
            fields.iter().filter_map(|&it| {
                if let Ty::Array(prim) = it.ty {
                    Some((it, prim))
                } else {
                    None
                }
            })
        };
        if arrays().next().is_some() {
            self.count_to(self.len, self.len, |index| {
                arrays().for_each(|(field, prim)| visit(field, prim, index))
            });
        }
    }

    /// The first value of an element: a ramp, noise, masks, single bits, one-signed numbers, or special floats.
    fn datum(&self, prim: Prim, position: Expr) -> Expr {
        let num = prim.num();
        let bits = if num.is_integral() {
            num
        } else {
            num.bit_twin()
        };
        let noise = |position: Expr| position.to(bits) * Number::whole(bits, GOLDEN);
        match (self.below(8), num.is_integral()) {
            _ if self.opcodes.is_some() => position.to(num),
            (0, _) => position * self.pick(&[3, 1, -7, 1000]),
            (1, _) => -(position & 0xfff) - 1,
            (2, true) => (-1).to(num).ushr(position),
            (3, true) => self.pick(&[1, -1]).to(num) << position,
            (4, true) => noise(position.clone()) >> position,
            (_, true) => noise(position),
            (2 | 3, false) => REINTERPRET[bits as usize].of([noise(position)]),
            // Zeros of both signs, infinities and NaN.
            (4 | 5, false) => ((&position & 3) - 1).to(num) / (position % 5),
            (_, false) => noise(position).to(num) / 1000,
        }
    }

    pub(super) fn digest(&self) -> Option<Expr> {
        let fields = self.fields(Role::Static);
        let sink = self.fields(Role::Sink);
        let id = (fields.len() + sink.len() > 0).then(|| {
            self.method(
                Signature::new(Class::Main, Purpose::Digest, Ty::LONG),
                &[],
                || {
                    let hash = self.open_hash();
                    for &field in fields.iter().chain(&sink) {
                        match field.ty {
                            Ty::Prim(_) => self.observe(field),
                            Ty::Array(_) => self.observe(field.length()),
                            _ => self.when(field.present(), || self.observe_object(&field)),
                        }
                    }
                    self.each_element(&fields, |field, _, index| self.observe(field.at(index)));
                    Some(hash.into())
                },
            )
        })?;
        Some(self.call(id, []))
    }

    /// Observes the instance fields that the program has named so far.
    pub(crate) fn observe_object(&self, object: &impl Term) {
        self.named(Field::KEY);
        for field in self.fields(Role::Instance) {
            match field.ty {
                Ty::Prim(_) => self.observe(object.dot(field)),
                Ty::Array(_) => self.when(object.dot(field).present(), || {
                    self.observe(object.dot(field).length())
                }),
                _ => self.when(object.dot(field).present(), || {
                    self.observe(object.dot(field).dot(Field::KEY))
                }),
            }
        }
    }
}
