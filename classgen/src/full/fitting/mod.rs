//! Fits a sketch to the [`Subset`] that a compiler takes. Generators and mutators write what they like, and this runs after them.
//!
//! It need not keep what a program computes, only as much of its shape as it can:
//!
//! 1. [`inlining`] puts the body of a helper in the place of its call.
//! 2. [`restriction`] turns fields and elements into locals, and replaces or drops whatever else the compiler lacks.
//! 3. [`result`] leaves `t` one observation, which it then returns, so that it needs no hash.
//!
//! A stored input holds the fitted sketch, and so means the same under any subset.

mod inlining;
mod needs;
mod restriction;
mod result;

use super::Sketch;
use super::tree::{Method, MethodId, Ty, Var, VarId};
use crate::Subset;
use crate::input::{Conventions, Stream, TreeInput};

/// Repair may bring back what a restriction took, such as a bound on a length, so the two take turns.
const MOST_TURNS: usize = 4;

impl TreeInput {
    pub(crate) fn fit(&mut self, subset: Subset, random: &mut Stream) {
        if subset == Subset::ALL {
            return;
        }
        let hashes_outside = !needs::takes_the_hash(subset);
        self.header.set_conventions(Conventions {
            hashes_outside,
            keeps_slots: !subset.shares_slots,
        });
        let version = self.header.class_version();
        for _ in 0..MOST_TURNS {
            let mut sketch: Sketch = self.sketch.clone();
            if hashes_outside {
                inlining::inline(&mut sketch.methods, subset);
            }
            for (&id, method) in &mut sketch.methods {
                restriction::restrict(method, subset, sketch.len);
                if hashes_outside && id != MethodId::T {
                    result::drop_observations(method);
                }
            }
            let mut sketch = sketch.repaired(version);
            if let Some(test) = sketch
                .methods
                .get_mut(&MethodId::T)
                .filter(|_| hashes_outside)
            {
                result::gather(test, subset, random);
                sketch = sketch.repaired(version);
            }
            if std::mem::replace(&mut self.sketch, sketch) == self.sketch {
                break;
            }
        }
    }
}

/// The number after those of a method's variables.
fn next_var(method: &mut Method) -> u16 {
    let mut next = 0;
    method.walk_vars_mut(&mut |var| {
        if var.id != ANY {
            next = next.max(var.id.0 + 1);
        }
    });
    next
}

/// No variable has this number, so repair takes one of the right type that is in scope.
const ANY: VarId = VarId(u16::MAX);

fn any_var(ty: Ty) -> Var {
    Var {
        id: ANY,
        ty,
        is_final: true,
    }
}

fn mutable_var(id: u16, ty: Ty) -> Var {
    Var {
        id: VarId(id),
        ty,
        is_final: false,
    }
}
