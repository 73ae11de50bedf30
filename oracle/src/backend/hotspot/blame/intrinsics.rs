//! The intrinsics that C2 used for a program, and the calls in the program that led to each, from the XML of
//! `-XX:+LogCompilation`.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::backend::hotspot::log::attribute;
use crate::backend::hotspot::scope::Scope;

/// The starts of the names of intrinsics that carry data to and from a test, or that the library uses
/// everywhere. Without one of these a loop or an allocation is often not optimized at all, so a cure says little.
const PLUMBING: [&str; 23] = [
    "newNull",
    "newReferenceArray",
    "arraycopy",
    "clone",
    "copyOf",
    "getClass",
    "Preconditions",
    "checkIndex",
    "min",
    "max",
    "floatToIntBits",
    "doubleToLongBits",
    "allocateUninitializedArray",
    "getCharString",
    "putCharString",
    "isCompileConstant",
    "profileBoolean",
    "Class_cast",
    "isInstance",
    "VectorLoadOp",
    "VectorStoreOp",
    "VectorBroadcastCoerced",
    "VectorFromBitsCoerced",
];

/// Without it C2 of JDK 17 crashes on the Vector API, so nothing that was switched off with it would seem a cure.
const INDISPENSABLE: &str = "_loadFence";

/// The starts of the ids of `Unsafe`'s atomic updates. C2 expands them all in one routine, so they share their bugs.
const ATOMIC_UPDATES: [&str; 3] = ["_compareAnd", "_weakCompareAnd", "_getAnd"];

/// An intrinsic for all its types, as `_bitCount_i` and `_bitCount_l`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Intrinsic {
    pub(super) name: String,
    /// As `-XX:DisableIntrinsic` takes them.
    pub(super) ids: BTreeSet<String>,
    /// Such as `String.indexOf`.
    pub(super) calls: BTreeSet<String>,
}

impl Intrinsic {
    pub(super) fn is_plumbing(&self) -> bool {
        PLUMBING.iter().any(|start| self.name.starts_with(start))
    }
}

pub(super) fn disabling(ids: &BTreeSet<String>) -> String {
    let ids = Vec::from_iter(ids.iter().map(String::as_str));
    format!("-XX:DisableIntrinsic={}", ids.join(","))
}

/// An id without the letters that stand for a type or an encoding.
fn name_of(id: &str) -> String {
    if ATOMIC_UPDATES.iter().any(|start| id.starts_with(start)) {
        return "atomicUpdate".into();
    }
    let mut words: Vec<_> = id.split('_').filter(|word| word.len() > 1).collect();
    if let Some(first) = words.first_mut() {
        let bare = first.trim_end_matches(['B', 'C', 'D', 'F', 'I', 'L', 'U']);
        if bare.ends_with(|letter: char| letter.is_ascii_lowercase()) {
            *first = bare;
        }
    }
    words.join("_")
}

/// A call as its source has it. The log names a call of a handle by the adapter that the JVM links it to.
fn call_of(class: &str, method: &str) -> String {
    match class.rsplit('.').next().unwrap_or(class) {
        "VarHandleGuards" => "a VarHandle".into(),
        simple => format!("{simple}.{method}"),
    }
}

/// Those of a JVM's intrinsics that are operations of the Vector API, and are not among the `logged` ones. An intrinsic
/// is logged only once it is built, so one that crashes the compiler is not.
pub(super) fn unlogged_vector_operations(ids: Vec<String>, logged: &[Intrinsic]) -> Vec<Intrinsic> {
    let unlogged = ids
        .into_iter()
        .filter(|id| id.starts_with("_Vector") && logged.iter().all(|it| !it.ids.contains(id)));
    let all = unlogged.map(|id| Intrinsic {
        name: name_of(&id),
        ids: [id].into(),
        calls: BTreeSet::new(),
    });
    all.filter(|it| !it.is_plumbing()).collect()
}

/// In the order of their names.
pub(super) fn used(log: &str, scope: &Scope) -> Vec<Intrinsic> {
    let mut found = BTreeMap::<String, Intrinsic>::new();
    // An id stands for a class or a method until the next compilation.
    let mut classes = HashMap::new();
    let mut library_methods = HashMap::<&str, String>::new();
    // The methods that are being parsed, and the latest call from the program into the library.
    let mut parsing = Vec::new();
    let mut call = None;
    for line in log.lines() {
        let value = |opening| attribute(line, opening).unwrap_or_default();
        let named = || library_methods.get(value(" method='")).cloned();
        match line.split([' ', '>']).next().unwrap_or_default() {
            "<task" => {
                library_methods.clear();
                parsing.clear();
                call = None;
            }
            "<klass" => _ = classes.insert(value(" id='"), value(" name='").replace('/', ".")),
            "<method" => {
                if let Some(class) = classes
                    .get(value(" holder='"))
                    .filter(|it| !scope.holds(it))
                {
                    let name = html_escape::decode_html_entities(value(" name='"));
                    library_methods.insert(value(" id='"), call_of(class, &name));
                }
            }
            "<parse" => parsing.push(named()),
            "</parse" => _ = parsing.pop(),
            "<call" if parsing.last() == Some(&None) => call = named(),
            "<late_inline" => call = named(),
            // The frames of a late inlining, the outermost last.
            "<jvms" => call = named().or(call),
            "<intrinsic" if value(" id='") != INDISPENSABLE => {
                let id = value(" id='");
                let intrinsic = found.entry(name_of(id)).or_default();
                intrinsic.name = name_of(id);
                intrinsic.ids.insert(id.into());
                intrinsic.calls.extend(call.clone());
            }
            _ => {}
        }
    }
    found.into_values().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_intrinsic_has_one_name_for_all_its_types() {
        let ids = [
            "_compress_l",
            "_indexOfU_char",
            "_indexOfIUL",
            "_addExactI",
            "_updateCRC32",
            "_VectorExtract",
            "_getAndSetInt",
            "_compareAndExchangeLongAcquire",
        ];
        assert_eq!(
            ids.map(name_of),
            [
                "compress",
                "indexOf_char",
                "indexOf",
                "addExact",
                "updateCRC32",
                "VectorExtract",
                "atomicUpdate",
                "atomicUpdate"
            ]
        );
    }

    #[test]
    fn an_intrinsic_is_traced_to_the_call_in_the_program() {
        let log = "<task id='1'>\n<klass id='1' name='JitFuzz_1'/>\n<method id='2' holder='1' name='t'/>\n<parse method='2'>\n\
                   <klass id='3' name='java.lang.String'/>\n<method id='4' holder='3' name='indexOf'/>\n<call method='4'/>\n\
                   <parse method='4'>\n<method id='5' holder='3' name='indexOfChar'/>\n<call method='5'/>\n\
                   <intrinsic id='_indexOfU_char' nodes='9'/>\n<intrinsic id='_loadFence'/>\n</parse>\n</parse>\n";
        let found = used(log, &Scope::generated());
        assert_eq!(found.len(), 1);
        assert_eq!(
            disabling(&found[0].ids),
            "-XX:DisableIntrinsic=_indexOfU_char"
        );
        assert_eq!(Vec::from_iter(&found[0].calls), ["String.indexOf"]);
    }
}
