//! The opcode corpus as files, and the check that javac made of it what its recipes claim.

use std::collections::HashSet;
use std::path::Path;

use jitfuzz_classfile::{ClassFile, Opcode};
use jitfuzz_classgen::corpus::{Body, Recipe};

use crate::backend::{Row, sites};
use crate::model::Error;
use crate::process::files;
use crate::run::corpus::FoundClass;

/// One program of the opcode corpus.
#[derive(Clone, Debug)]
pub struct OpcodeFile {
    name: String,
    bytes: Vec<u8>,
}

impl OpcodeFile {
    /// The source or the class of a recipe.
    pub fn of(recipe: &Recipe) -> Result<Self, Error> {
        let class = recipe.class_name();
        let broken =
            |cause: &dyn ToString| Error::Unavailable(format!("{class}: {}", cause.to_string()));
        Ok(match recipe.program().map_err(|cause| broken(&cause))? {
            Body::Java(source) => Self {
                name: format!("{class}.java"),
                bytes: source.into_bytes(),
            },
            Body::Class(it) => Self {
                name: format!("{class}.class"),
                bytes: it.to_bytes().map_err(|it| broken(&it))?,
            },
        })
    }

    /// Its file's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Writes it into a folder, which is made if need be.
    pub fn write(&self, folder: &Path) -> Result<(), Error> {
        files::write_whole(&folder.join(&self.name), &self.bytes)
    }
}

/// Why no Java source yields a row.
pub(super) fn unreachable_reason(row: Row, recipes: &[Recipe]) -> Option<&'static str> {
    let opcode = match row {
        Row::MultiArray(1) => {
            return Some("javac makes an array of one dimension with newarray or anewarray");
        }
        Row::Wide(widened) => widened,
        _ => row.opcode(),
    };
    recipes
        .iter()
        .find(|recipe| recipe.opcode() == opcode)?
        .unreachable_reason()
}

fn rows_of(class: &ClassFile) -> impl Iterator<Item = Row> {
    class
        .methods
        .iter()
        .flat_map(|method| &method.code)
        .flat_map(sites)
        .map(|(row, _)| row)
}

/// Each recipe whose class lacks its opcode, and each row that javac wrote though it is declared unreachable.
pub(super) fn reconcile(classes: &[FoundClass], recipes: &[Recipe]) -> Vec<String> {
    let mut lines = Vec::new();
    for recipe in recipes {
        let name = recipe.class_name();
        let own = classes
            .iter()
            .filter(|it| it.class.name.split('$').next() == Some(&name));
        let opcodes: HashSet<Opcode> = own
            .flat_map(|it| rows_of(&it.class))
            .map(Row::opcode)
            .collect();
        if !opcodes.is_empty() && !opcodes.contains(&recipe.opcode()) {
            lines.push(format!("{name} holds no {}", recipe.opcode()));
        }
    }
    let unreachable: Vec<_> = Row::all()
        .filter(|&row| unreachable_reason(row, recipes).is_some())
        .collect();
    for FoundClass { class, .. } in classes.iter().filter(|it| it.from_javac) {
        let rows: HashSet<_> = rows_of(class).collect();
        let written = unreachable.iter().filter(|row| rows.contains(row));
        lines.extend(written.map(|row| {
            format!(
                "javac wrote {row} in {}, though it is declared unreachable",
                class.name
            )
        }));
    }
    lines
}

#[cfg(test)]
mod tests {
    use jitfuzz_classgen::corpus::recipes;

    use super::*;

    #[test]
    fn a_false_claim_of_either_kind_is_reported() {
        let recipes = recipes();
        let Ok(Body::Class(class)) = recipes[Opcode::Swap as usize].program() else {
            panic!("swap is assembled")
        };
        let lines = |name: &str, from_javac| {
            let mut class = (*class).clone();
            class.name = name.into();
            reconcile(
                &[FoundClass {
                    class: class.into(),
                    from_javac,
                }],
                &recipes,
            )
        };
        assert_eq!(lines("Op095_swap", false), [""; 0]);
        assert_eq!(lines("Op114_frem", false), ["Op114_frem holds no frem"]);
        assert_eq!(
            lines("Any", true),
            ["javac wrote swap in Any, though it is declared unreachable"]
        );
    }
}
