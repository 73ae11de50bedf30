//! The edit that takes statements from another input.
//!
//! Each variable that they use from outside either becomes one of the recipient's, which ties the two
//! programs' data together, or comes along with its declaration, which keeps what made the statements
//! worth having. A loop counter becomes the recipient's counter.

use super::Edit;
use super::sites::{Site, used_vars};
use crate::full::Sketch;
use crate::full::builder::{Builder, Scope};
use crate::full::tree::{Block, Expr, Method, MethodId, Op, Stmt, Var, VarId};
use crate::input::Stream;

pub(super) fn splice(edit: &mut Edit<'_>) -> Option<()> {
    let mut donor = edit.donor.sketch.clone();
    let from = Site::before(&donor, edit.random, |stmt| {
        !matches!(stmt, Stmt::Let(..) | Stmt::Return(_))
    })?;
    let declarations = declarations(&donor.methods[&from.method]);
    let cursor = from.open(&mut donor);
    let run = cursor.run(edit.random.within(1..=3));
    let piece = Piece {
        stmts: cursor.block[run].into(),
        scope: cursor.scope,
        declarations,
    };

    let sketch = &mut edit.input.sketch;
    let first_method = sketch.methods.len() as u16;
    // If both declare classes, the statements work on the recipient's.
    if sketch.classes.declared.is_empty() {
        sketch.classes = donor.classes;
    }
    // The longer arrays suit the loops of both.
    sketch.len = sketch.len.max(donor.len);
    let cursor = destination(sketch, !piece.scope.loops.is_empty(), edit.random).open(sketch);
    let mut stmts = piece.fitted_to(&cursor.scope, edit.random);
    for stmt in &mut stmts {
        stmt.walk_exprs_mut(&mut |expr| {
            renumber_callee(expr, first_method);
            true
        });
    }
    cursor.insert(stmts);
    for (id, mut method) in donor
        .methods
        .into_iter()
        .filter(|(id, _)| *id != MethodId::T)
    {
        method.walk_exprs_mut(|expr| renumber_callee(expr, first_method));
        sketch.methods.insert(MethodId(first_method + id.0), method);
    }
    Some(())
}

/// Statements from a loop go into a loop, if a few draws find one.
fn destination(sketch: &mut Sketch, wants_loop: bool, random: &mut Stream) -> Site {
    const DRAWS: usize = 3;
    let mut site = Site::any_gap(sketch, random);
    for _ in 1..DRAWS {
        if site.open(sketch).scope.loops.is_empty() == wants_loop {
            site = Site::any_gap(sketch, random);
        }
    }
    site
}

fn renumber_callee(expr: &mut Expr, first_method: u16) {
    if let Op::Call(id) | Op::Lambda(id) = &mut expr.op {
        id.0 += first_method;
    }
}

fn declarations(method: &Method) -> Vec<(Var, Expr)> {
    let mut declarations = Vec::new();
    method.walk(|stmt| {
        if let Stmt::Let(var, value) = stmt {
            declarations.push((*var, value.clone()));
        }
    });
    declarations
}

/// Statements of the donor, with what was around them there.
struct Piece {
    stmts: Block,
    scope: Scope,
    declarations: Vec<(Var, Expr)>,
}

impl Piece {
    fn fitted_to(mut self, recipient: &Scope, random: &mut Stream) -> Block {
        let mut replacements: Vec<(Var, Var)> = Vec::new();
        // From the last, since a declaration that comes along may use earlier variables.
        for &var in self.scope.visible.iter().rev() {
            if !used_vars(&self.stmts).contains(&var) {
                continue;
            }
            let counter = recipient
                .loops
                .last()
                .copied()
                .filter(|_| self.scope.loops.contains(&var));
            let fits = |other: &Var| other.ty == var.ty && (var.is_final || !other.is_final);
            let replacement =
                counter.or(random.choose(recipient.visible.iter().copied().filter(fits)));
            let declaration = self
                .declarations
                .iter()
                .find(|(declared, _)| *declared == var);
            match (declaration, replacement) {
                (Some((_, value)), _) if replacement.is_none() || random.one_in(2) => {
                    self.stmts.insert(0, Stmt::Let(var, value.clone()));
                    if !var.is_final && var.ty.num().is_some() {
                        self.stmts.push(Stmt::Observe(var.into()));
                    }
                }
                (_, Some(replacement)) => replacements.push((var, replacement)),
                // Repairing finds a value for it.
                _ => {}
            }
        }
        for stmt in &mut self.stmts {
            stmt.walk_vars_mut(
                &mut |var| match replacements.iter().find(|(old, _)| old == var) {
                    Some(&(_, replacement)) => *var = replacement,
                    None => var.id = VarId(var.id.0 + Builder::FIRST_ADDED_VAR),
                },
            );
        }
        self.stmts
    }
}
