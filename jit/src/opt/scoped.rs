//! Tables for a walk in [`Graph::dominator_order`]. An entry is made in the block at the graph's
//! cursor, and holds in the blocks which that block dominates.
//!
//! Nothing is undone when the walk leaves a block. Instead each key has a list of its entries,
//! newest first, and a lookup drops entries from the front until it finds one whose block dominates
//! the cursor. That is right only for a preorder of the dominator tree, which never comes back to a
//! subtree that it has left.

use crate::ir::{BlockId, Graph, ValueId};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::Hash;
use std::num::NonZeroU32;

/// An entry's position, counted from 1.
type Link = Option<NonZeroU32>;

/// Each entry has its block, its value, and the entry of the same key that it hides.
struct Entries<V>(Vec<(BlockId, V, Link)>);

impl<V: Copy> Entries<V> {
    /// The walk never comes back to a block that it has left, so entries that do not hold are
    /// dropped from the list.
    #[inline]
    fn innermost(&self, g: &Graph, head: &mut Link) -> Option<V> {
        loop {
            let (block, value, hidden) = self.0[(*head)?.get() as usize - 1];
            if g.dominates(block, g.cursor) {
                return Some(value);
            }
            *head = hidden;
        }
    }

    fn push(&mut self, g: &Graph, head: &mut Link, value: V) {
        self.0.push((g.cursor, value, *head));
        *head = NonZeroU32::new(self.0.len() as u32);
    }
}

/// A table with any key.
pub(super) struct Scoped<K, V> {
    heads: FxHashMap<K, Link>,
    entries: Entries<V>,
}

impl<K: Hash + Eq, V: Copy> Scoped<K, V> {
    pub fn with_capacity(keys: usize) -> Self {
        Self {
            heads: FxHashMap::with_capacity_and_hasher(keys, FxBuildHasher),
            entries: Entries(Vec::with_capacity(keys)),
        }
    }

    /// The innermost entry that holds at the cursor.
    pub fn get(&mut self, g: &Graph, key: &K) -> Option<V> {
        self.entries.innermost(g, self.heads.get_mut(key)?)
    }

    /// Calls `change` with the innermost entry, and adds the entry that it returns, if any. Returns
    /// the old innermost entry.
    pub fn update(
        &mut self,
        g: &Graph,
        key: K,
        change: impl FnOnce(Option<V>) -> Option<V>,
    ) -> Option<V> {
        let head = self.heads.entry(key).or_default();
        let earlier = self.entries.innermost(g, head);
        if let Some(value) = change(earlier) {
            self.entries.push(g, head, value);
        }
        earlier
    }
}

/// A table whose keys are values.
pub(super) struct ByValue<V> {
    heads: Vec<Link>,
    entries: Entries<V>,
}

impl<V: Copy> ByValue<V> {
    pub fn new() -> Self {
        Self {
            heads: Vec::new(),
            entries: Entries(Vec::new()),
        }
    }

    /// The innermost entry that holds at the cursor.
    pub fn get(&mut self, g: &Graph, key: ValueId) -> Option<V> {
        self.entries.innermost(g, self.heads.get_mut(key.index())?)
    }

    pub fn insert(&mut self, g: &Graph, key: ValueId, value: V) {
        self.heads.resize(g.nodes.len(), None);
        self.entries.push(g, &mut self.heads[key.index()], value);
    }
}
