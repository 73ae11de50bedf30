//! A sketch: the part of a program that tests something, without the scaffolding that sets up its
//! state and hashes its results. An input of the tree format holds one, and mutators edit it.
//!
//! ```text
//! bytes --decode--> any tree --repair--> Sketch --complete--> Unit --lower--> class files
//!   ^                  ^                |  |
//!   |                  '----mutator-----'  |
//!   '----------------encode----------------'
//! ```
//!
//! Neither the decoder nor a mutator has to know the rules of a sound program. Both leave those to
//! [`repair`], which repairs any tree and changes nothing in a sound one. So any bytes are a program,
//! and decoding is the inverse of encoding.
//!
//! [`Sketch::complete`] adds the scaffolding. It numbers the variables across methods, writes out the [`shorthands`], and turns
//! each `Observe` statement into an update of a hash (see [`hashing`]). Then it adds `step`, which
//! calls `reset`, `t` and `digest` and catches what `t` throws, and the constructor and virtual
//! methods that the sketch needs but lacks. `reset` and `digest` are derived from the fields that
//! the sketch names, so they follow every edit.
//!
//! Stored inputs depend on all of `decode`, `repair` and `complete`. They may learn new things under
//! reserved [`ids`], and must not change for the old ones.

mod combinations;
mod decode;
mod encode;
mod hashing;
mod ids;
mod repair;
mod shorthands;

use std::collections::BTreeMap;

pub(super) use ids::{MAX_CLASSES, MAX_SELECTORS, functions};

use super::builder::{Builder, Pools};
use super::records::build_records;
use super::tree::{Classes, Method, MethodId, Op, Part, Purpose, Stmt, Unit, VarId};
use super::{Kind, kinds_in};
use crate::input::{Header, Reader, Record, TreeFormat, Writer};
use crate::number::Num;
use crate::{ClassVersion, Filter, Shape, classic};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sketch {
    pub(super) classes: Classes,
    /// `t` is void here, and the variables of each method are numbered from 0.
    pub(super) methods: BTreeMap<MethodId, Method>,
    /// The length of the shared arrays. No array is longer.
    pub(super) len: i32,
}

impl Sketch {
    pub(crate) fn decode(
        reader: &mut Reader<'_>,
        format: TreeFormat,
        version: ClassVersion,
    ) -> Self {
        decode::sketch(reader, format).repaired(version)
    }

    /// Writes the sketch, or gives `None` if it exceeds one of the decoder's limits.
    pub(crate) fn encode(&self, writer: &mut Writer) -> Option<()> {
        encode::sketch(self, writer)
    }

    /// The statements of an input of the record format.
    pub(crate) fn of_records(header: &Header, records: &[Record], filter: &Filter) -> Self {
        let b = Builder::sketching(header, header.array_len(), filter.opcodes);
        b.sketch(|| match header.shape() {
            Shape::Classic if !filter.names_generators() => {
                for snippet in classic::decode(header, records) {
                    let result = b.fresh(Num::Long, true);
                    let arguments = Num::ALL.map(|num| b.opaque(num));
                    b.push(Stmt::Snippet(result, snippet.into(), arguments.into()));
                    b.observe(result);
                }
            }
            _ => build_records(&b, header, records, filter),
        })
    }

    /// Repairs the sketch. A sound one comes back unchanged.
    pub(crate) fn repaired(self, version: ClassVersion) -> Self {
        repair::sketch(self, version)
    }

    /// The whole program, with scaffolding for the state that the sketch touches.
    pub(crate) fn complete(mut self, header: &Header) -> Unit {
        // A whole program numbers its variables across methods.
        let mut next_var = 0;
        let hashes_outside = header.conventions().hashes_outside;
        for method in self.methods.values_mut() {
            let first = next_var;
            method.walk_vars_mut(&mut |var| {
                var.id = VarId(first + var.id.0);
                next_var = next_var.max(var.id.0 + 1);
            });
            shorthands::expand(method);
            if hashes_outside && method.signature.purpose == Purpose::Test {
                hashing::return_observations(method);
            } else {
                hashing::expand(method, VarId(next_var));
            }
            next_var += 1;
        }
        let builder = Builder::new(header.class_version(), self.len, Pools::new(header), None);
        builder.surround(
            Unit::link(self.methods, self.classes, self.len),
            VarId(next_var),
        )
    }

    /// How many statements and expressions it has.
    pub(crate) fn size(&self) -> usize {
        let mut size = 0;
        for method in self.methods.values() {
            method.walk(|_| size += 1);
            method.walk_exprs(|_| size += 1);
        }
        size
    }

    /// About how many statements a call of `t` runs, with its scaffolding. Each method counts once.
    pub(crate) fn work(&self) -> usize {
        fn of_block(block: &[Stmt], len: usize) -> usize {
            let of_stmt = |stmt: &Stmt| {
                let mut inside = 0;
                stmt.parts(|part| {
                    if let Part::Block(block) = part {
                        inside += of_block(block, len);
                    }
                });
                match stmt {
                    Stmt::Loop(it) => it.max_trips as usize * (1 + inside),
                    Stmt::Snippet(..) => len,
                    _ => 1 + inside,
                }
            };
            block.iter().map(of_stmt).sum()
        }
        let len = self.len as usize;
        let mut arrays = Vec::new();
        let mut work = 0;
        for method in self.methods.values() {
            work += of_block(&method.body, len);
            method.walk_exprs(|expr| match expr.op {
                Op::Field(field) if field.is_shared_array() && !arrays.contains(&field) => {
                    arrays.push(field);
                }
                Op::Entry(entry) => work += entry.work(self.len) as usize,
                _ => {}
            });
        }
        // `reset` and `digest` each pass over every array.
        work + 2 * len * arrays.len()
    }

    /// Whether the generators that made its statements are all ones that a filter allows.
    pub(crate) fn is_within(&self, filter: &Filter) -> bool {
        let Some(allowed) = filter.allowed_kinds() else {
            return true;
        };
        let kinds: Vec<Kind> = kinds_in(self.methods.values());
        !kinds.is_empty() && kinds.iter().all(|kind| allowed.contains(kind))
    }
}
