//! What HotSpot's compilers did, read from the XML of `-XX:+LogCompilation`, which has one element a line.
//!
//! An event keeps only words from a fixed vocabulary, and never a name, an index or an address. So the
//! same optimization in two programs is the same event.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use html_escape::decode_html_entities;
use jitfuzz_classfile::Opcode;

use super::graal;
use super::log::attribute;
use crate::model::Feature;

/// Each element that is an event: its name, the event's first words, and the attributes whose values follow.
pub(super) const ELEMENTS: [(&str, &str, &[&str]); 22] = [
    ("intrinsic", "intrinsic", &[" id='"]),
    ("predicate_intrinsic", "intrinsic predicated", &[" id='"]),
    ("inline_success", "inline", &[" reason='"]),
    ("inline_fail", "no-inline", &[" reason='"]),
    ("late_inline", "inline late", &[]),
    ("direct_call", "call direct", &[]),
    ("virtual_call", "call virtual", &[]),
    ("predicted_call", "call predicted", &[" exact='"]),
    ("dependency", "assumption", &[" type='"]),
    ("cast_up", "assumption", &[" reason='"]),
    ("assert_null", "assumption null", &[" reason='"]),
    ("observe", "assumption", &[" that='"]),
    ("eliminate_allocation", "removed allocation", &[]),
    ("eliminate_boxing", "removed boxing", &[]),
    (
        "eliminate_lock",
        "removed lock",
        &[" kind='", " class_id='"],
    ),
    (
        "replace_string_concat",
        "removed string-builder",
        &[" arguments='", " multiple='"],
    ),
    ("connectionGraph_bailout", "escape-analysis gave up", &[]),
    ("hot_throw", "hot-throw", &[" reason='", " preallocated='"]),
    ("phase", "phase", &[" name='"]),
    ("regalloc", "phase regalloc attempts", &[" attempts='"]),
    ("make_not_entrant", "discarded", &[" reason='"]),
    ("task", "compiled", &[" compile_kind='", " level='"]),
];

/// The parser puts a trap of each of these reasons before every loop, in case an optimization wants it. So they say
/// nothing until they are taken.
pub(super) const PLACEHOLDERS: [&str; 5] = [
    "predicate",
    "profile_predicate",
    "loop_limit_check",
    "auto_vectorization_check",
    "short_running_loop",
];

/// What a `loop` element may say of its loop.
pub(super) const LOOP_KINDS: [&str; 6] = [
    "irreducible",
    "inner_loop",
    "partial_peel_loop",
    "pre_loop",
    "main_loop",
    "post_loop",
];

/// The events, and features for the shape of each compiled method.
pub(super) fn events(log: &str) -> (Vec<String>, Vec<Feature>) {
    let mut events = BTreeSet::new();
    let (mut shape, mut features) = (Shape::default(), Vec::new());
    // The instruction that the parser is at, the depth in a tree of loops, and how many trees there have been.
    let mut opcode = None;
    let mut depth = 0u32;
    let mut trees = 0u32;
    for line in log.lines() {
        if line.starts_with('{') {
            let distinct = BTreeSet::from_iter(graal::optimizations(line));
            events.extend(
                distinct
                    .iter()
                    .map(|(phase, what)| format!("graal {phase} {what}")),
            );
            // Single optimizations run out within minutes, and their pairs do not.
            let pairs = distinct.iter().zip(distinct.iter().skip(1));
            features.extend(
                pairs.map(|(first, next)| Feature::of("graal pairs").word(first.1).word(next.1)),
            );
        }
        let Some(name) = line
            .strip_prefix('<')
            .and_then(|it| it.split([' ', '>']).next())
        else {
            continue;
        };
        let name = name.trim_end_matches('/');
        let value = |opening| attribute(line, opening).unwrap_or_default();
        match name {
            "bc" => opcode = Opcode::ALL.get(value(" code='").parse().unwrap_or(usize::MAX)),
            // Only a trap that was taken names a thread.
            "uncommon_trap" if line.contains(" thread='") => {
                events.insert(format!(
                    "trap-taken {} {}",
                    value(" reason='"),
                    value(" action='")
                ));
            }
            "uncommon_trap" if PLACEHOLDERS.contains(&value(" reason='")) => {}
            "uncommon_trap" => {
                shape.traps.insert(value(" reason='"));
                let at = opcode.map_or("entry", |it| it.mnemonic());
                events.insert(format!("trap {} at {at}", value(" reason='")));
            }
            "intrinsic" => shape.intrinsics.push(value(" id='")),
            "loop_tree" => {
                trees += 1;
                shape.loops.clear();
            }
            "loop" => {
                depth += 1;
                let kinds = LOOP_KINDS.iter().filter(|kind| line.contains(*kind));
                let kinds: String = kinds.flat_map(|kind| [" ", kind]).collect();
                events.insert(format!(
                    "loop depth {}{kinds} in round {}",
                    depth.min(4),
                    rounded(trees)
                ));
                shape.loops.push((depth, kinds));
            }
            "/loop" => depth = depth.saturating_sub(1),
            "task_done" => {
                events.insert(format!(
                    "size {} bytes",
                    rounded(value(" nmsize='").parse().unwrap_or(0))
                ));
                features.extend(std::mem::take(&mut shape).features());
                opcode = None;
                trees = 0;
            }
            _ => {}
        }
        if let Some((_, words, attributes)) = ELEMENTS.iter().find(|row| row.0 == name) {
            let values = attributes
                .iter()
                .filter_map(|opening| attribute(line, opening));
            events.insert(values.fold((*words).to_owned(), |event, value| {
                event + " " + &decode_html_entities(value)
            }));
        }
    }
    (events.into_iter().collect(), features)
}

/// What one compilation made. Single events run out within minutes, and their combinations do not.
#[derive(Default)]
struct Shape<'l> {
    /// The depth and the kinds of each loop after the last round of loop optimization.
    loops: Vec<(u32, String)>,
    /// The reasons of its traps.
    traps: BTreeSet<&'l str>,
    intrinsics: Vec<&'l str>,
}

impl Shape<'_> {
    /// More loops than this only repeat a pattern.
    const LOOPS: usize = 6;

    fn features(self) -> Vec<Feature> {
        let loops = self.loops.iter().take(Self::LOOPS);
        let nest = loops.fold(Feature::of("nest"), |it, (depth, kinds)| {
            it.number(*depth as u8).word(kinds)
        });
        let is_unrolled = self.loops.iter().any(|it| it.1.contains("main_loop"));
        let start = |family| Feature::of(family).number(is_unrolled.into()).into_family();
        let traps = self
            .traps
            .iter()
            .fold(start("traps"), |it, reason| it.word(reason));
        let in_loop = self
            .intrinsics
            .iter()
            .map(|it| start("intrinsics").word(it));
        let pairs = self.intrinsics.windows(2).map(|pair| {
            let family = Feature::of("pair").number(pair[0].len() as u8 % 4);
            family.into_family().word(pair[0]).word(pair[1])
        });
        [nest, traps]
            .into_iter()
            .chain(in_loop)
            .chain(pairs)
            .collect()
    }
}

/// The power of two at or below a count.
fn rounded(count: u32) -> u32 {
    count.checked_ilog2().map_or(0, |log| 1 << log)
}

/// On Linux, HotSpot does not read `TMPDIR`.
const THREAD_LOG_FOLDER: &str = "/tmp";

/// The logs of a running JVM's compiler threads.
///
/// Each thread writes to a file of its own in the system's temporary folder, and HotSpot joins them only
/// when it exits. A JVM that is killed would leave them there, so each is removed as soon as it is open here.
pub(super) struct ThreadLogs {
    pub(super) process: u32,
    /// Each with what has been read of a compilation that has not ended.
    files: Vec<(File, Vec<u8>)>,
}

impl ThreadLogs {
    /// `head` is the start of the JVM's main log. That names the process, which a wrapper's child may be.
    pub(super) fn of(head: &str) -> Option<Self> {
        let process = attribute(head, " process='")?.parse().ok()?;
        Some(Self {
            process,
            files: Vec::new(),
        })
    }

    /// The compilations that have ended since the last call.
    pub(super) fn read(&mut self) -> String {
        const END: &[u8] = b"</task>";
        self.open_new();
        let mut text = String::new();
        for (file, pending) in &mut self.files {
            // Events only guide, so a log that cannot be read loses nothing but those.
            _ = file.read_to_end(pending);
            if let Some(last) = pending.windows(END.len()).rposition(|it| it == END) {
                let ended: Vec<_> = pending.drain(..last + END.len()).collect();
                text += &String::from_utf8_lossy(&ended);
            }
        }
        text
    }

    /// Removes those that a JVM has left, because it was killed while nothing read them.
    pub(super) fn remove_left(&self) {
        let files = fs::read_dir(THREAD_LOG_FOLDER).into_iter().flatten();
        for path in files.flatten().map(|it| it.path()) {
            if self.is_one(&path) {
                _ = fs::remove_file(path);
            }
        }
    }

    fn is_one(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("hs_c") && name.ends_with(&format!("_pid{}.log", self.process))
    }

    /// The JVM may start another compiler thread at any time.
    fn open_new(&mut self) {
        let descriptors = fs::read_dir(format!("/proc/{}/fd", self.process))
            .into_iter()
            .flatten()
            .flatten();
        for path in descriptors.filter_map(|it| fs::read_link(it.path()).ok()) {
            if self.is_one(&path)
                && let Ok(file) = File::open(&path)
            {
                self.files.push((file, Vec::new()));
                _ = fs::remove_file(&path);
            }
        }
    }
}

impl Drop for ThreadLogs {
    fn drop(&mut self) {
        self.open_new();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_have_reasons_and_kinds_but_no_names_or_numbers() {
        let log = "<bc code='46' bci='7'/>\n<uncommon_trap bci='7' reason='range_check' action='none'/>\n\
                   <intrinsic id='_dsqrt' nodes='3'/>\n<uncommon_trap bci='9' reason='predicate' action='maybe_recompile'/>\n<klass id='9' name='T'/>\n<loop_tree>\n<loop idx='5' >\n\
                   <loop idx='8' inner_loop='1' main_loop='8' >\n</loop>\n</loop>\n<task_done success='1' nmsize='700'/>\n\
                   <uncommon_trap thread='4' reason='unstable_if' action='reinterpret' compile_id='7'>\n";
        let expected = [
            "intrinsic _dsqrt",
            "loop depth 1 in round 1",
            "loop depth 2 inner_loop main_loop in round 1",
            "size 512 bytes",
            "trap range_check at iaload",
            "trap-taken unstable_if reinterpret",
        ];
        assert_eq!(events(log).0, expected);
        let shape = |from, to| events(&log.replace(from, to)).1;
        assert_eq!(shape("idx='5'", "idx='6'"), events(log).1);
        assert_ne!(shape("idx='5'", "idx='5' irreducible='1'"), events(log).1);
    }
}
