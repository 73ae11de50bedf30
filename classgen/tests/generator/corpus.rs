//! The opcode corpus: each program holds its opcode in a loop inside a `try`, and runs.

use std::collections::BTreeSet;
use std::fs;

use jitfuzz_classfile::{Bci, ClassFile, Instruction, Opcode, Operand, decode, instructions};
use jitfuzz_classgen::check_class_shape;
use jitfuzz_classgen::corpus::{Body, recipes};

use crate::hotspot::run_all;
use crate::jdk::jdk_tool;

/// The instructions that lie inside a loop, each with whether a handler covers it.
fn loop_sites(class: &ClassFile) -> Vec<(Instruction, bool)> {
    let mut sites = Vec::new();
    let methods = class
        .methods
        .iter()
        .filter(|method| method.name.starts_with('r'));
    for code in methods.filter_map(|method| method.code.as_ref()) {
        let all: Vec<_> = instructions(&code.bytes).map(Result::unwrap).collect();
        let in_loop = |bci| {
            all.iter()
                .any(|jump| jump.bci >= bci && jump.targets().any(|target| target <= bci))
        };
        let in_try = |bci| code.handlers.iter().any(|handler| handler.covers(bci));
        sites.extend(
            all.iter()
                .filter(|site| in_loop(site.bci))
                .map(|site| (site.clone(), in_try(site.bci))),
        );
    }
    sites
}

fn has_opcode(instruction: &Instruction, opcode: Opcode) -> bool {
    if opcode == Opcode::Wide {
        instruction.wide
    } else {
        instruction.opcode == opcode && !instruction.wide
    }
}

#[test]
fn every_encoding_decodes_to_its_opcode() {
    for (recipe, opcode) in recipes().iter().zip(Opcode::ALL) {
        let instruction = decode(recipe.encoding(), Bci(0)).unwrap();
        assert!(
            recipe.opcode() == opcode && has_opcode(&instruction, opcode),
            "{opcode}"
        );
        assert_eq!(
            usize::from(instruction.len),
            recipe.encoding().len(),
            "{opcode}"
        );
    }
}

#[test]
fn exactly_the_opcodes_that_javac_never_writes_are_assembled() {
    let mut assembled = Vec::new();
    for recipe in recipes() {
        let body = recipe.program().unwrap();
        assert_eq!(
            matches!(body, Body::Class(_)),
            recipe.unreachable_reason().is_some()
        );
        if let Body::Class(class) = body {
            check_class_shape(&class).unwrap();
            assembled.push((recipe.opcode().mnemonic(), class.version.major));
        }
    }
    assert_eq!(
        assembled,
        [
            ("nop", 52),
            ("swap", 52),
            ("jsr", 49),
            ("ret", 49),
            ("jsr_w", 49)
        ]
    );
}

#[test]
fn every_program_holds_its_opcode_in_a_loop_and_runs() {
    let Some(mut javac) = jdk_tool("javac") else {
        return;
    };
    let root = tempfile::tempdir().unwrap();
    let recipes = recipes();
    let path = |name: String, extension| root.path().join(name).with_extension(extension);
    for recipe in &recipes {
        match recipe.program().unwrap() {
            Body::Java(source) => {
                javac.arg(path(recipe.class_name(), "java"));
                fs::write(path(recipe.class_name(), "java"), source).unwrap();
            }
            Body::Class(class) => fs::write(
                path(recipe.class_name(), "class"),
                class.to_bytes().unwrap(),
            )
            .unwrap(),
        }
    }
    let output = javac.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );

    let mut covered = Vec::new();
    for recipe in &recipes {
        let class =
            ClassFile::parse(&fs::read(path(recipe.class_name(), "class")).unwrap()).unwrap();
        let opcode = recipe.opcode();
        let sites = loop_sites(&class);
        let site = sites
            .iter()
            .find(|(site, in_try)| has_opcode(site, opcode) && (*in_try || opcode.is_return()));
        let (site, _) = site.unwrap_or_else(|| panic!("no {opcode} in a loop inside a try"));
        if !matches!(site.operand, Operand::Switch(_)) {
            assert_eq!(usize::from(site.len), recipe.encoding().len(), "{opcode}");
        }
        let is_unreachable =
            |site: &Instruction| recipes[site.opcode as usize].unreachable_reason().is_some();
        assert_eq!(
            sites.iter().any(|(site, _)| is_unreachable(site)),
            recipe.unreachable_reason().is_some()
        );
        covered.extend(
            sites
                .into_iter()
                .filter(|(_, in_try)| *in_try)
                .map(|(site, _)| site),
        );
    }
    let distinct = |form: fn(&Instruction) -> Option<u8>| {
        covered
            .iter()
            .filter_map(form)
            .collect::<BTreeSet<_>>()
            .len()
    };
    assert_eq!(
        distinct(|site| site.opcode.is_return().then_some(site.opcode as u8)),
        6
    );
    assert_eq!(distinct(|site| site.wide.then_some(site.opcode as u8)), 12);
    assert_eq!(
        distinct(|site| if let Operand::NewArray(element) = site.operand {
            Some(element.code())
        } else {
            None
        }),
        8
    );
    assert_eq!(
        distinct(
            |site| if let Operand::MultiArray { dimensions, .. } = site.operand {
                Some(dimensions)
            } else {
                None
            }
        ),
        4
    );

    let list: String = recipes
        .iter()
        .map(|recipe| format!(". {}\n", recipe.class_name()))
        .collect();
    let outputs = run_all(root.path(), &list, &[]).unwrap();
    assert_eq!(outputs.len(), 202);
    for (output, recipe) in outputs.iter().zip(&recipes) {
        let hex = output
            .strip_prefix(&format!(
                "##DIFFTEST-CHECKSUM## {} ",
                recipe.checksum_name()
            ))
            .unwrap();
        assert_ne!(
            u64::from_str_radix(hex.trim_end(), 16).unwrap(),
            0xcbf2_9ce4_8422_2325,
            "nothing was hashed"
        );
    }
}
