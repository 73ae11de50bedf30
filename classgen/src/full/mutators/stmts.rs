//! Edits that add, move or remove statements.

use super::exprs::{changed_constant, changed_operator, has_operator};
use super::sites::{Site, each_gap, used_vars};
use super::values::Picker;
use super::{Edit, repair};
use crate::full::builder::{Builder, named_choices};
use crate::full::idioms::localize_arrays;
use crate::full::tree::{Block, Expr, Op, Part, Role, Stmt, Term, Ty, Var};
use crate::input::TreeInput;
use crate::number::{Num, Number, Prim};

/// Adds one case of a generator.
pub(super) fn insert(edit: &mut Edit<'_>) -> Option<()> {
    let kind = edit.vocabulary.pick_generator(edit.random);
    let record = edit.random.record();
    let site = Site::any_gap(&edit.input.sketch, edit.random);
    edit.build_at(site, |b, cursor| {
        b.read(&record);
        cursor.insert(b.block(|| {
            b.contain(b.flag(), || {
                b.push(Stmt::Idiom(kind, b.block(|| kind.build(b))))
            })
        }));
    });
    Some(())
}

/// Adds one statement over the variables in scope.
pub(super) fn statement(edit: &mut Edit<'_>) -> Option<()> {
    let site = Site::any_gap(&edit.input.sketch, edit.random);
    edit.build_at(site, |b, cursor| {
        cursor.insert(b.block(|| small_statement(b)))
    });
    Some(())
}

named_choices! {
    /// What the `statement` mutator adds.
    enum SmallStatement out of 12 {
        0 => Jump,
        1 => Throw,
        2 => ColdBranch,
        3 | 8 | 9 => UseObject,
        4 => Allocate,
        5 => DivideByZeroLate,
        6 | 7 => CombineElements,
        _ => Simple,
    }
}

fn small_statement(b: &Builder) {
    match SmallStatement::draw(b) {
        SmallStatement::Jump => b.leave_if(b.test(0)),
        SmallStatement::Throw => b.throw_if(b.rarely()),
        SmallStatement::ColdBranch => b.when(b.rarely(), || b.simple()),
        SmallStatement::UseObject => {
            let in_scope = b.pick_visible(|var| var.ty == Ty::A);
            let object = in_scope.map_or_else(|| b.shared_object(), Expr::from);
            if b.flag() {
                return b.observe(b.dispatch(object, b.leaf(Num::Int)));
            }
            let field = object.dot(b.field(Role::Instance, b.pick(&Prim::ALL)));
            b.set(&field, b.opaque(field.num()));
            b.times(0, 1, || b.simple());
            b.observe(field);
        }
        SmallStatement::Allocate => b.set(b.shared_object(), b.new_object()),
        SmallStatement::DivideByZeroLate => b.observe(b.opaque(b.integral()) / (b.late_bit() - 1)),
        SmallStatement::CombineElements => {
            let element = b.element();
            let value = b.element().to(element.num());
            b.set(
                &element,
                value.arith(b.combiner(element.num()), b.leaf(element.num())),
            );
        }
        SmallStatement::Simple => b.simple(),
    }
}

/// Adds a near copy of a statement beside it. If the statement assigns to a variable, the copy may
/// get a new variable of its own.
pub(super) fn repeat(edit: &mut Edit<'_>) -> Option<()> {
    let is_copyable = |stmt: &Stmt| matches!(stmt, Stmt::Eval(_) | Stmt::Observe(_) | Stmt::If(..));
    let site = Site::before(&edit.input.sketch, edit.random, is_copyable)?;
    let keeps_operators = edit.vocabulary.filter.names_generators();
    let is_open =
        |expr: &Expr| expr.constant().is_some() || (has_operator(expr) && !keeps_operators);
    let picker = Picker::new(is_open, edit.random);
    let twin = edit.build_at(site, |b, cursor| {
        let mut copy = cursor.block[cursor.index].clone();
        match picker.pick(&mut copy) {
            Some(expr) if expr.constant().is_some() => {
                *expr = changed_constant(b, expr.clone(), Number::int(1))
            }
            Some(expr) => *expr = changed_operator(b, expr.clone()),
            None => {}
        }
        let twin = assigned_local(&copy)
            .filter(|_| b.flag())
            .map(|var| (var, b.fresh(var.ty, false)));
        if let Some((original, twin)) = twin {
            copy.walk_vars_mut(&mut |var| *var = if *var == original { twin } else { *var });
        }
        cursor.block.insert(cursor.index + b.below(2), copy);
        twin.map(|(_, twin)| (twin, b.leaf(twin.ty.num().unwrap_or(Num::Int))))
    });
    if let Some((twin, start)) = twin {
        edit.add_variable(site.method, twin, start);
    }
    Some(())
}

/// The first numeric variable that a statement assigns to.
fn assigned_local(stmt: &Stmt) -> Option<Var> {
    let mut found = None;
    stmt.walk_exprs(
        &mut |expr| match expr.operands.first().map(|place| place.op) {
            Some(Op::Local(var)) if expr.assigns() && var.ty.num().is_some() => {
                _ = found.get_or_insert(var)
            }
            _ => {}
        },
    );
    found
}

pub(super) fn delete(edit: &mut Edit<'_>) -> Option<()> {
    let site = Site::before(&edit.input.sketch, edit.random, |stmt| {
        !matches!(stmt, Stmt::Idiom(..) | Stmt::Return(Some(_)))
    })?;
    let cursor = site.open(&mut edit.input.sketch);
    let removed = cursor.block.remove(cursor.index);
    if edit.random.one_in(2) {
        cursor.insert(first_block(removed));
    }
    Some(())
}

/// What is left of a statement when only its first block is kept. A loop runs once.
fn first_block(mut stmt: Stmt) -> Block {
    let mut block = match &stmt {
        Stmt::Loop(it) => vec![Stmt::Let(it.counter, it.header.start.clone())],
        _ => Vec::new(),
    };
    let mut is_first = true;
    stmt.parts_mut(|part| match part {
        Part::Block(inner) if std::mem::take(&mut is_first) => block.append(inner),
        _ => {}
    });
    block
}

/// Moves a statement to another place in the program.
pub(super) fn relocate(edit: &mut Edit<'_>) -> Option<()> {
    let sketch = &mut edit.input.sketch;
    let from = Site::before(sketch, edit.random, |stmt| {
        stmt.declared().is_empty() && !matches!(stmt, Stmt::Return(Some(_)))
    })?;
    let cursor = from.open(sketch);
    let moved = cursor.block.remove(cursor.index);
    let mut sites = Vec::new();
    each_gap(sketch, |site, _| {
        sites.extend((site.method == from.method).then_some(site))
    });
    edit.random.pick(&sites).open(sketch).insert(vec![moved]);
    Some(())
}

/// Makes some statements work on local arrays in place of the shared ones.
pub(super) fn localize(edit: &mut Edit<'_>) -> Option<()> {
    let uses_shared_array = |stmt: &Stmt| {
        let mut uses = false;
        stmt.walk_exprs(&mut |expr| {
            if let Op::Field(field) = expr.op {
                uses |= field.is_shared_array();
            }
        });
        uses
    };
    let site = Site::before(&edit.input.sketch, edit.random, uses_shared_array)?;
    edit.build_at(site, |b, cursor| {
        let run = cursor.run(b.between(1, 3) as usize);
        let block = cursor.block.drain(run.clone()).collect();
        cursor
            .block
            .splice(run.start..run.start, b.block(|| localize_arrays(b, block)));
    });
    Some(())
}

/// The input without one statement, or `None` if `step` is past the last. Statements are ranked by
/// size: step 0 removes the largest, step 1 the second largest, and so on.
pub(crate) fn shrinking_step(input: &TreeInput, step: usize) -> Option<TreeInput> {
    let mut sites = Vec::new();
    each_gap(&input.sketch, |site, stmt| {
        // A declaration goes with its last use.
        if let Some(stmt) = stmt.filter(|stmt| {
            !matches!(
                stmt,
                Stmt::Idiom(..) | Stmt::Let(..) | Stmt::Return(Some(_))
            )
        }) {
            let mut size = 0;
            stmt.walk_exprs(&mut |_| size += 1);
            sites.push((size, site));
        }
    });
    sites.sort_by_key(|&(size, _)| std::cmp::Reverse(size));
    let mut smaller = input.clone();
    let cursor = sites.get(step)?.1.open(&mut smaller.sketch);
    cursor.block.remove(cursor.index);
    for method in smaller.sketch.methods.values_mut() {
        drop_unused_declarations(&mut method.body);
    }
    repair(&mut smaller);
    Some(smaller)
}

fn drop_unused_declarations(block: &mut Block) {
    for index in (0..block.len()).rev() {
        block[index].parts_mut(|part| {
            if let Part::Block(inner) = part {
                drop_unused_declarations(inner);
            }
        });
        let is_unused = match &block[index] {
            Stmt::Let(var, _) => !used_vars(&block[index + 1..]).contains(var),
            Stmt::Idiom(_, body) => body.is_empty(),
            _ => false,
        };
        if is_unused {
            block.remove(index);
        }
    }
}
