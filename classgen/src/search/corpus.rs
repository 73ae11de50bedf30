//! The inputs that the search mutates, and how often each feature has been seen.

use crate::input::{Stream, TreeInput};

/// How many entries are drawn, of which the one with the rarest feature becomes the parent.
const TOURNAMENT: usize = 8;
/// A parent that does this much work a call is chosen half as often as one that does none.
const WORK_OF_HALF_SHARE: usize = 600;

/// A counter, by its position in all tables together.
#[derive(Clone, Copy)]
pub(super) struct Feature(u32);

impl Feature {
    pub(super) fn is_in(self, counters: &[&[u8]]) -> bool {
        let mut index = self.0 as usize;
        for table in counters {
            match table.get(index) {
                Some(&counter) => return counter != 0,
                None => index -= table.len(),
            }
        }
        false
    }
}

#[derive(Default)]
pub(super) struct Corpus {
    entries: Vec<Entry>,
    /// By feature, how many inputs have shown it.
    hits: Vec<u32>,
    features: usize,
}

struct Entry {
    /// Encoded, which takes a twentieth of the tree's memory.
    input: Box<[u8]>,
    /// The features that it was the first to show.
    features: Vec<Feature>,
    /// How often it has been a parent.
    turns: u32,
    /// What a run of it costs, in no unit.
    cost: u32,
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
        // Most counters are zero, and a word of them is tested at once.
        const WORD: usize = size_of::<u128>();
        self.hits
            .resize(counters.iter().map(|table| table.len()).sum(), 0);
        let mut new = Vec::new();
        let mut start = 0;
        for word in counters.iter().flat_map(|table| table.chunks(WORD)) {
            if word.try_into().map(u128::from_ne_bytes).ok() != Some(0) {
                for (index, _) in (start..).zip(word).filter(|(_, counter)| **counter != 0) {
                    if self.hits[index] == 0 {
                        new.push(Feature(index as u32));
                    }
                    self.hits[index] = self.hits[index].saturating_add(1);
                }
            }
            start += word.len();
        }
        self.features += new.len();
        new
    }

    /// Keeps an input as a parent, unless it is past a limit of the format.
    pub(super) fn add(&mut self, input: TreeInput, features: Vec<Feature>) {
        let cost = (WORK_OF_HALF_SHARE + input.sketch.work() + 4 * input.sketch.size()) as u32;
        if let Some(bytes) = input.encode() {
            self.entries.push(Entry {
                input: bytes.into(),
                features,
                turns: 0,
                cost,
            });
        }
    }

    /// Favours an entry whose features few inputs have shown, which has had few turns, and which is cheap.
    ///
    /// Its mutants tend to show the same features, so the favour moves on by itself.
    pub(super) fn choose_parent(&mut self, random: &mut Stream) -> Option<TreeInput> {
        let position = self.tournament(TOURNAMENT, random)?;
        let entry = &mut self.entries[position];
        entry.turns += 1;
        Some(TreeInput::decode(&entry.input))
    }

    pub(super) fn choose_donor(&self, random: &mut Stream) -> Option<TreeInput> {
        let position = self.tournament(2, random)?;
        Some(TreeInput::decode(&self.entries[position].input))
    }

    fn tournament(&self, size: usize, random: &mut Stream) -> Option<usize> {
        if self.entries.is_empty() {
            return None;
        }
        let wear = |&position: &usize| {
            let entry = &self.entries[position];
            let rarest = entry
                .features
                .iter()
                .map(|feature| self.hits[feature.0 as usize])
                .min();
            (u64::from(rarest.unwrap_or(0)) + u64::from(entry.turns)) * u64::from(entry.cost)
        };
        (0..size)
            .map(|_| random.below(self.entries.len()))
            .min_by_key(wear)
    }
}
