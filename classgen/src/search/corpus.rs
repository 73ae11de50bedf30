//! The inputs that the search mutates, and the choice of a parent among them.
//!
//! A parent is chosen in two steps: a family of features, and then the feature in it that has been
//! seen the least. Choosing among all features at once would give a pass with a thousand rules a
//! hundred times the attention of one with ten shapes, and no shape would get enough to grow.

use super::Search;
use super::features::Feature;
use crate::input::{Stream, TreeInput};

/// One parent in this many is chosen for a feature outside the first table.
const OTHER_TABLES_ODDS: usize = 10;
/// How many families are drawn, and how many features in each. The feature with the lowest product
/// of use and cost wins.
const FAMILY_DRAWS: usize = 2;
const FEATURE_DRAWS: usize = 16;
/// What any run costs, in statements, before its program does anything.
const FIXED_COST: usize = 600;
/// A mutant that meets a bug again counts as so many turns of its parent.
const REPEAT_TURNS: u64 = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct EntryId(usize);

#[derive(Default)]
pub(super) struct Corpus {
    entries: Vec<Entry>,
    /// By feature, how many inputs have shown it.
    hits: Vec<u32>,
    features: usize,
    /// How many counters the first table has.
    first_table: usize,
    /// The families of the first table that have features, and those of the other tables.
    families: [Vec<Family>; 2],
}

struct Entry {
    /// Encoded, which takes a twentieth of the tree's memory.
    input: Box<[u8]>,
    /// The features that it was the first to show.
    features: Vec<Feature>,
    /// How often it has been a parent.
    turns: u64,
    /// About how many statements a run of it is worth.
    cost: u64,
}

struct Family {
    position: usize,
    /// Its features that have been seen, each with the entry that showed it first.
    owners: Vec<(Feature, EntryId)>,
}

impl Corpus {
    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn features(&self) -> usize {
        self.features
    }

    /// Counts the features of a run, and gives those that are new.
    pub(super) fn count(&mut self, counters: &[&[u8]]) -> Vec<Feature> {
        let total = counters.iter().map(|table| table.len()).sum();
        if self.hits.len() < total {
            self.hits.resize(total, 0);
            self.first_table = counters[0].len();
        }
        let mut new = Vec::new();
        Feature::each_in(counters, |feature| {
            let hits = &mut self.hits[feature.0];
            if *hits == 0 {
                new.push(feature);
            }
            *hits = hits.saturating_add(1);
        });
        self.features += new.len();
        new
    }

    /// Keeps an input as a parent, unless it is past a limit of the format.
    pub(super) fn add(&mut self, input: &TreeInput, features: Vec<Feature>) -> Option<EntryId> {
        let bytes = input.encode()?;
        let id = EntryId(self.entries.len());
        for &feature in &features {
            let families = &mut self.families[usize::from(feature.0 >= self.first_table)];
            let position = feature.0 / Search::FAMILY;
            match families
                .iter_mut()
                .find(|family| family.position == position)
            {
                Some(family) => family.owners.push((feature, id)),
                None => families.push(Family {
                    position,
                    owners: vec![(feature, id)],
                }),
            }
        }
        self.entries.push(Entry {
            input: bytes.into(),
            features,
            turns: 0,
            cost: cost(input),
        });
        Some(id)
    }

    pub(super) fn bytes(&self, id: EntryId) -> &[u8] {
        &self.entries[id.0].input
    }

    /// Whether a run showed all the features that an entry is kept for.
    pub(super) fn is_matched(&self, id: EntryId, counters: &[&[u8]]) -> bool {
        self.entries[id.0]
            .features
            .iter()
            .all(|feature| feature.is_in(counters))
    }

    /// Puts another input, with its bytes, in an entry's place.
    pub(super) fn replace(&mut self, id: EntryId, input: &TreeInput, bytes: &[u8]) {
        let entry = &mut self.entries[id.0];
        entry.input = bytes.into();
        entry.cost = cost(input);
    }

    /// Prefers a cheap entry with a rarely seen feature. Its mutants tend to show that feature too,
    /// which makes it less rare, so the preference moves on to other entries.
    pub(super) fn choose_parent(&mut self, random: &mut Stream) -> Option<EntryId> {
        let id = self.tournament(FAMILY_DRAWS, FEATURE_DRAWS, random)?;
        self.entries[id.0].turns += 1;
        Some(id)
    }

    /// Makes an entry a parent less often.
    pub(super) fn demote(&mut self, id: EntryId) {
        self.entries[id.0].turns += REPEAT_TURNS;
    }

    /// Chooses an entry to splice code from, with no preference for rare features.
    pub(super) fn choose_donor(&self, random: &mut Stream) -> Option<EntryId> {
        self.tournament(1, 1, random)
    }

    fn tournament(
        &self,
        family_draws: usize,
        feature_draws: usize,
        random: &mut Stream,
    ) -> Option<EntryId> {
        let [first, others] = &self.families;
        let takes_others =
            first.is_empty() || (!others.is_empty() && random.one_in(OTHER_TABLES_ODDS));
        let families = if takes_others { others } else { first };
        if families.is_empty() {
            return None;
        }
        let mut drawn = Vec::new();
        for _ in 0..family_draws {
            let family = &families[random.below(families.len())];
            drawn.extend((0..feature_draws).map(|_| random.pick(&family.owners)));
        }
        // Cost counts twice: a small parent runs sooner, and an edit is likelier to hit what matters.
        let score = |&(feature, id): &(Feature, EntryId)| {
            let entry = &self.entries[id.0];
            (u64::from(self.hits[feature.0]) + entry.turns) * entry.cost.pow(2)
        };
        drawn.into_iter().min_by_key(score).map(|(_, id)| id)
    }
}

/// Compiling a node takes as long as running several statements on every call.
fn cost(input: &TreeInput) -> u64 {
    const STATEMENTS_PER_NODE: usize = 8;
    (FIXED_COST + input.sketch.work() + STATEMENTS_PER_NODE * input.sketch.size()) as u64
}
