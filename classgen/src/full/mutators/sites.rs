//! Places in a sketch that a mutator can pick, and what is in scope at each.
//!
//! A block of n statements has n + 1 gaps. The gaps of a method are numbered in the order of its
//! text, and a statement is known by the gap before it.

use std::ops::Range;

use crate::full::Sketch;
use crate::full::builder::Scope;
use crate::full::facts::Facts;
use crate::full::tree::{Block, MethodId, Op, Part, Stmt, Var};
use crate::input::Stream;

#[derive(Clone, Copy)]
pub(super) struct Site {
    pub(super) method: MethodId,
    gap: usize,
}

/// An open site: a gap in a block.
pub(super) struct Cursor<'t> {
    pub(super) block: &'t mut Block,
    pub(super) index: usize,
    pub(super) scope: Scope,
}

/// Every gap, with the statement after it if there is one.
pub(super) fn each_gap<'t>(sketch: &'t Sketch, mut visit: impl FnMut(Site, Option<&'t Stmt>)) {
    fn in_block<'t>(
        block: &'t [Stmt],
        site: &mut Site,
        visit: &mut impl FnMut(Site, Option<&'t Stmt>),
    ) {
        for stmt in block.iter().map(Some).chain([None]) {
            visit(*site, stmt);
            site.gap += 1;
            let Some(stmt) = stmt else { break };
            stmt.parts(|part| {
                if let Part::Block(inner) = part {
                    in_block(inner, site, visit);
                }
            });
        }
    }
    for (&method, it) in &sketch.methods {
        in_block(&it.body, &mut Site { method, gap: 0 }, &mut visit);
    }
}

impl Site {
    /// One of the gaps, each as likely as `weight` says from the statement after it.
    pub(super) fn pick(
        sketch: &Sketch,
        random: &mut Stream,
        weight: impl Fn(Option<&Stmt>) -> usize,
    ) -> Option<Self> {
        let mut sites = Vec::new();
        each_gap(sketch, |site, stmt| {
            // Most virtual methods are of classes that no call ever reaches.
            let share = if sketch.methods[&site.method].signature.is_static() {
                3
            } else {
                1
            };
            sites.push((site, share * weight(stmt)));
        });
        sites.retain(|&(_, weight)| weight > 0);
        if sites.is_empty() {
            return None;
        }
        Some(sites[random.weighted(sites.iter().map(|&(_, weight)| weight))].0)
    }

    pub(super) fn any_gap(sketch: &Sketch, random: &mut Stream) -> Self {
        Self::pick(sketch, random, |_| 1).expect("every method has a gap")
    }

    /// A gap before a statement that is `wanted`.
    pub(super) fn before(
        sketch: &Sketch,
        random: &mut Stream,
        wanted: impl Fn(&Stmt) -> bool,
    ) -> Option<Self> {
        Self::pick(sketch, random, |stmt| stmt.is_some_and(&wanted).into())
    }

    pub(super) fn open(self, sketch: &mut Sketch) -> Cursor<'_> {
        let method = sketch
            .methods
            .get_mut(&self.method)
            .expect("the site is of this sketch");
        let scope = Scope {
            visible: method.parameters.clone(),
            loops: Vec::new(),
            facts: Facts::new(sketch.len),
            weight: 1,
        };
        descend(&mut method.body, self.gap, scope)
    }
}

fn gaps(block: &[Stmt]) -> usize {
    1 + block
        .iter()
        .map(|stmt| 1 + gaps_inside(stmt))
        .sum::<usize>()
}

fn gaps_inside(stmt: &Stmt) -> usize {
    let mut count = 0;
    stmt.parts(|part| {
        if let Part::Block(block) = part {
            count += gaps(block);
        }
    });
    count
}

fn descend(block: &mut Block, mut gap: usize, mut scope: Scope) -> Cursor<'_> {
    let mut index = 0;
    while gap > 0 {
        gap -= 1;
        let inside = gaps_inside(&block[index]);
        if gap < inside {
            return enter(&mut block[index], gap, scope);
        }
        gap -= inside;
        if let Stmt::Let(var, value) = &block[index] {
            scope.facts.declare(*var, value);
        }
        scope.visible.extend(block[index].declared());
        index += 1;
    }
    Cursor {
        block,
        index,
        scope,
    }
}

fn enter(stmt: &mut Stmt, mut gap: usize, mut scope: Scope) -> Cursor<'_> {
    if let Stmt::Loop(it) = stmt {
        scope.facts.declare_counter(it.counter, &it.header);
        scope.visible.push(it.counter);
        scope.loops.push(it.counter);
        scope.weight = scope.weight.saturating_mul(it.max_trips);
    }
    let mut found = None;
    stmt.parts_mut(|part| match part {
        Part::Block(block) if found.is_none() && gap < gaps(block) => found = Some(block),
        Part::Block(block) if found.is_none() => gap -= gaps(block),
        _ => {}
    });
    descend(found.expect("the gap is inside the statement"), gap, scope)
}

impl Cursor<'_> {
    pub(super) fn insert(self, stmts: Block) {
        self.block.splice(self.index..self.index, stmts);
    }

    /// A run of at least `count` statements from here, where there are so many. It goes on as far
    /// as the variables that it declares are used, and stops before a last `return`.
    pub(super) fn run(&self, count: usize) -> Range<usize> {
        let limit =
            self.block.len() - usize::from(matches!(self.block.last(), Some(Stmt::Return(_))));
        let start = self.index.min(limit);
        let shortest_end = (start + count).min(limit);
        let mut end = shortest_end;
        for later in shortest_end..limit {
            let declared: Vec<Var> = self.block[start..end]
                .iter()
                .flat_map(Stmt::declared)
                .collect();
            if used_vars(&self.block[later..=later])
                .iter()
                .any(|var| declared.contains(var))
            {
                end = later + 1;
            }
        }
        start..end
    }
}

/// The variables that the statements read or assign, each once.
pub(super) fn used_vars(block: &[Stmt]) -> Vec<Var> {
    let mut used = Vec::new();
    for stmt in block {
        stmt.walk_exprs(&mut |expr| match expr.op {
            Op::Local(var) if !used.contains(&var) => used.push(var),
            _ => {}
        });
    }
    used
}
