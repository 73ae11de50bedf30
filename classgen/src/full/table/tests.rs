//! What must hold of every entry.

#[path = "../../../../classfile/tests/format/jdk.rs"]
mod jdk;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use jitfuzz_classfile::{ClassFile, Opcode, Operand, instructions};

use super::*;
use crate::driver::Driver;
use crate::full::tree::{Class, Method, MethodId, Purpose, Signature, Stmt, Unit, VarId};
use crate::full::{Setting, Source, lower};
use crate::number::Num;

fn all() -> impl Iterator<Item = &'static Entry> {
    Topic::ALL.into_iter().flat_map(Topic::entries)
}

#[test]
fn each_id_names_one_entry() {
    let mut ids = BTreeSet::new();
    for entry in all() {
        assert!(
            ids.insert(entry.id),
            "{entry:?} is there twice: {:?}",
            entry.value
        );
    }
    for entry in all().step_by(50) {
        assert_eq!(Entry::with_id(entry.id.into()), Some(entry));
    }
}

/// After a failure here, undo the change of a row. Only new rows may raise the count, with a new hash.
#[test]
fn stored_inputs_find_every_entry_that_there_has_been() {
    let hash = all().fold(0u32, |hash, entry| hash.wrapping_add(entry.id));
    assert_eq!((all().count(), hash), (5081, 2_410_859_295));
}

#[test]
fn each_name_of_a_constant_has_one_recipe() {
    let mut recipes = BTreeMap::new();
    for entry in all() {
        entry.as_method().walk_exprs(|expr| {
            if let Op::Constant(constant) = expr.op {
                let id = *recipes.entry(constant.name).or_insert(constant.recipe.id);
                assert_eq!(id, constant.recipe.id, "{constant:?}");
            }
        });
    }
    assert!(recipes.len() > 50);
}

#[test]
fn every_reference_has_a_maker_and_an_observer_in_its_topic() {
    for topic in Topic::ALL {
        let entries = topic.entries();
        let is_plain = |ty| matches!(ty, Ty::Prim(_) | Ty::Array(_) | Ty::A | Ty::OBJECT);
        let leaves = entries
            .iter()
            .filter(|it| it.holes.iter().all(|hole| is_plain(hole.ty)));
        let made: BTreeSet<_> = leaves.map(|it| it.result).collect();
        let observers = entries.iter().filter(|it| it.traits.observes);
        let observed: BTreeSet<_> = observers.map(|it| it.holes[0].ty).collect();
        for entry in entries {
            let is_made = |hole: &Hole| is_plain(hole.ty) || made.contains(&hole.ty);
            assert!(entry.holes.iter().all(is_made), "{:?}", entry.value);
            assert!(
                !entry.result.is_reference() || observed.contains(&entry.result),
                "{:?}",
                entry.value
            );
        }
    }
}

/// A program with a method for each entry, which only passes its parameters on.
fn unit_of(entries: &[&'static Entry]) -> Unit {
    let mut test = Vec::new();
    let mut methods = BTreeMap::new();
    for (id, &entry) in (1..).map(MethodId).zip(entries) {
        let call = entry.of(entry.variables().map(Expr::from));
        let nothing = |var: Var| var.ty.num().map_or(Expr::null(var.ty), |num| 0.to(num));
        test.push(Stmt::Eval(Expr::new(
            Op::Call(id),
            Ty::Void,
            Vec::from_iter(entry.variables().map(nothing)),
        )));
        let body = match call.ty {
            Ty::Void => Stmt::Eval(call),
            ty => Stmt::Let(parse::variable(16, ty), call),
        };
        let method = Method {
            signature: Signature::helper(Ty::Void),
            parameters: entry.variables().collect(),
            body: vec![body],
        };
        methods.insert(id, method);
    }
    test.push(Stmt::Return(Some(0.to(Num::Long))));
    let parameter = |num: Num| Var {
        id: VarId(num as u16),
        ty: num.into(),
        is_final: false,
    };
    let signature = Signature::new(Class::Main, Purpose::Test, Ty::LONG);
    methods.insert(
        MethodId::T,
        Method {
            signature,
            parameters: Num::ALL.map(parameter).into(),
            body: test,
        },
    );
    Unit::link(methods, Default::default(), 16)
}

/// The library's members that each method names, with the instruction but without the class. Of an
/// inherited member javac may name another class.
fn members(class: &ClassFile) -> BTreeMap<&str, Vec<String>> {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for method in class.methods.iter().filter(|it| it.name != "main") {
        for instruction in method
            .code
            .iter()
            .flat_map(|code| instructions(&code.bytes).flatten())
        {
            let Operand::Pool(index) = instruction.operand else {
                continue;
            };
            if let Ok(member) = class.pool.member(index)
                && member.class != class.name
            {
                let opcode: Opcode = instruction.opcode;
                members
                    .entry(&*method.name)
                    .or_default()
                    .push(format!("{opcode:?} {}{}", member.name, member.descriptor));
            }
        }
    }
    members
}

/// That shows the descriptors, the first releases and the Java form to be right. Run it on several JDKs
/// after a change of the table.
#[test]
fn javac_makes_the_same_calls_of_every_entry() {
    let Some(mut javac) = jdk::jdk_tool("javac") else {
        return;
    };
    let release = jdk::jdk_release().unwrap();
    let library = Library::of_jdk(release, ["jdk.unsupported", "jdk.incubator.vector"]);
    let entries: Vec<_> = all()
        .filter(|it| library.has(it.traits.requirement))
        .collect();
    let folder = tempfile::tempdir().unwrap();
    let mut ours = Vec::new();
    for (index, entries) in entries.chunks(500).enumerate() {
        let unit = &unit_of(entries);
        let name = format!("Entries{index}");
        let driver = Driver {
            class: &name,
            inputs: &[],
            rounds: 0,
            is_stepping: true,
        };
        let file = folder.path().join(format!("{name}.java"));
        fs::write(&file, Source { unit, driver }.java().unwrap()).unwrap();
        javac.arg(file);
        ours.push(
            lower(
                unit,
                Setting {
                    keeps_slots: false,
                    release: 0,
                    driver,
                    version: ClassVersion::V52,
                },
            )
            .unwrap()
            .remove(0),
        );
    }
    javac.args(
        library
            .has_vectors()
            .then_some("--add-modules=jdk.incubator.vector"),
    );
    let compiled = javac
        .args(["-nowarn", "-XDsuppressNotes", "-XDignore.symbol.file"])
        .output()
        .unwrap();
    assert!(
        compiled.status.success(),
        "{}",
        String::from_utf8_lossy(&compiled.stderr)
    );
    let mut differences = BTreeSet::new();
    for class in &ours {
        let theirs = fs::read(folder.path().join(format!("{}.class", class.name))).unwrap();
        let theirs = ClassFile::parse(&theirs).unwrap();
        let theirs = members(&theirs);
        assert!(!theirs.is_empty());
        for (method, calls) in members(class) {
            if theirs.get(method) != Some(&calls) {
                differences.insert(format!("{calls:?}, but javac {:?}", theirs.get(method)));
            }
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
}
