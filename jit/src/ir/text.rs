//! The text form. Values are numbered as they appear, and constants stand where they are used.
//!
//! ```text
//! b1(m1, v2: int):
//!   v3: int = compare below v2, v4
//!   check bounds @7 m1, v3, v2, v4
//!   m5 = store element int m1, v0, v2, 1
//!   jump m5 -> b2
//! ```

use super::{Cell, Graph, Lanewise, Op, Type, ValueId, Work, eval};
use crate::abi::Position;
use crate::code::{Check, Service};
use crate::linker::Dispatch;
use rustc_hash::FxHashMap;
use std::fmt::{self, Debug, Display};

/// A variant's name in lower case, with hyphens.
fn word(variant: impl Debug) -> String {
    let mut text = String::new();
    for letter in format!("{variant:?}")
        .chars()
        .take_while(|letter| letter.is_alphanumeric())
    {
        if letter.is_uppercase() && !text.is_empty() {
            text.push('-');
        }
        text.push(letter.to_ascii_lowercase());
    }
    text
}

fn joined(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn cell(cell: Cell) -> String {
    match cell {
        Cell::MONITOR => "monitor".into(),
        Cell::Field(offset, storage) => format!("field+{offset} {}", word(storage)),
        Cell::Element(storage) => format!("element {}", word(storage)),
        Cell::Static(slot, storage) => format!("static#{} {}", slot.0, word(storage)),
        Cell::Epoch(method) => format!("epoch method#{}", method.0),
    }
}

fn service(service: Service) -> String {
    match service {
        Service::Throw(Check::Cast(class)) => format!("cast class#{}", class.0),
        Service::Throw(check) => word(check),
        Service::Initialize(class) | Service::AllocateMultiArray(class, _) => {
            format!("{} class#{}", word(service), class.0)
        }
        Service::MakeConstant(slot) => format!("constant static#{}", slot.0),
        _ => word(service),
    }
}

fn work(work: Work) -> String {
    match work {
        Work::Call(Dispatch::Direct(method)) => format!("call method#{}", method.0),
        Work::Call(Dispatch::Virtual(index)) => format!("call virtual#{index}"),
        Work::Call(Dispatch::Interface(selector)) => format!("call interface#{}", selector.0),
        Work::New { class, .. } | Work::NewArray { class, .. } => {
            format!("{} class#{}", word(work), class.0)
        }
        Work::Service(it @ Service::Throw(_)) => format!("raise {}", service(it)),
        Work::Service(it) => service(it),
    }
}

/// Outermost first: `@4/method#7@0` is the start of a method that is inlined at 4.
fn place(positions: impl Iterator<Item = Position>) -> String {
    let part = |(depth, at): (usize, Position)| match depth {
        0 => format!("@{}", at.bci),
        _ => format!("/method#{}@{}", at.method.0, at.bci),
    };
    positions.enumerate().map(part).collect()
}

impl Graph {
    fn operation(&self, op: Op) -> String {
        let origin = |origin: super::OriginId| place(self[origin].iter().rev().copied());
        let state =
            |state: super::StateId| place(self[state].frames.iter().map(|frame| frame.position));
        let detail = match op {
            Op::Unary(super::Unary::Narrow(storage)) => return format!("narrow {}", word(storage)),
            Op::Unary(op) => return word(op),
            Op::Binary(op) => return word(op),
            Op::Runtime {
                work: it,
                origin: at,
                catches,
            } => {
                return format!(
                    "{} {}{}",
                    work(it),
                    origin(at),
                    if catches { " catching" } else { "" }
                );
            }
            Op::Argument { word, split } => format!("{word}{}", if split { " split" } else { "" }),
            Op::Compare(condition) => word(condition),
            Op::Order(unordered) => format!("nan={unordered}"),
            Op::Instance { class, null_passes } => {
                format!(
                    "class#{}{}",
                    class.0,
                    if null_passes { " or-null" } else { "" }
                )
            }
            Op::Load(it) | Op::Store(it) => cell(it),
            Op::Check(it, at) => format!("{} {}", service(it), origin(at)),
            Op::Guard(reason, at) => format!("{} {}", reason.name(), state(at)),
            Op::Poll(at) | Op::Anchor(at) => state(at),
            Op::Virtual(object) => {
                format!(
                    "class#{} [{}]",
                    self[object].class.0,
                    joined(self[object].fields.iter().map(|it| format!("+{}", it.0)))
                )
            }
            Op::Fuel(units) => units.to_string(),
            Op::Mark { index, bits } => format!("{index} {bits:#b}"),
            Op::Entered(method) => format!("method#{}", method.0),
            Op::Vector(lanewise, element) => match lanewise {
                Lanewise::Binary(op) => format!("{} {}", word(op), word(element)),
                Lanewise::Shift(op, count) => format!("{} {} by {count}", word(op), word(element)),
                Lanewise::Reduce(op) => format!("reduce {} {}", word(op), word(element)),
                _ => format!("{} {}", word(lanewise), word(element)),
            },
            Op::Switch(table) => format!(
                "[{}]",
                joined(self[table].iter().map(|(key, to)| format!("{key}: {to}")))
            ),
            _ => return word(op),
        };
        format!("{} {detail}", word(op))
    }
}

impl Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let defined = self
            .blocks
            .iter()
            .flat_map(|block| block.params.iter().chain(&block.body));
        let numbers: FxHashMap<ValueId, usize> = defined
            .copied()
            .filter(|&it| self[it].ty != Type::Void)
            .zip(0..)
            .collect();
        let name = |value: ValueId| match (self[value].op, self[value].ty) {
            (Op::Constant(_), Type::Ref) => "null".into(),
            (Op::Constant(bits), Type::Int) => eval::signed(Type::Int, bits).to_string(),
            (Op::Constant(bits), Type::Long) => format!("{}L", bits as i64),
            (Op::Constant(bits), Type::Float) => format!("{:?}f", f32::from_bits(bits as u32)),
            (Op::Constant(bits), _) => format!("{:?}", f64::from_bits(bits)),
            (_, ty) => match numbers.get(&value) {
                Some(number) => format!("{}{number}", if ty == Type::Memory { 'm' } else { 'v' }),
                None => "?".into(),
            },
        };
        let definition = |value: ValueId| match self[value].ty {
            Type::Memory => name(value),
            ty => format!("{}: {}", name(value), word(ty)),
        };
        for id in self.block_ids() {
            let block = &self[id];
            let params = joined(block.params.iter().map(|&param| definition(param)));
            writeln!(
                f,
                "b{}({params}):{}",
                id.0,
                if block.cold { " cold" } else { "" }
            )?;
            for value in self.nodes_of(id) {
                let node = &self[value];
                let target = if node.ty == Type::Void {
                    String::new()
                } else {
                    format!("{} = ", definition(value))
                };
                let args = joined(node.args.iter().map(|&arg| name(arg)));
                write!(
                    f,
                    "{}",
                    format!("  {target}{} {args}", self.operation(node.op)).trim_end()
                )?;
                if Some(value) == block.end && !block.successors.is_empty() {
                    write!(
                        f,
                        " -> {}",
                        joined(block.successors.iter().map(|to| format!("b{}", to.0)))
                    )?;
                }
                writeln!(f)?;
            }
        }
        Ok(())
    }
}
