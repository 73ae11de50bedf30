//! Makes a test fit to be judged, before any edit.
//!
//! | step | what it does |
//! |---|---|
//! | [`confine`] | Takes out each call that could leave the JVM or differ between runs, and sends prints to the hash |
//! | [`checks`] | Lets the test go on after one of its own checks fails |
//! | [`observe`] | Shows the hash what the test computes |
//! | [`shorten`] | Cuts long loops short, for a test that an interpreter would not finish |
//!
//! Only the first must succeed. The others leave a method as it is if their change does not verify.

mod checks;
mod confine;
mod observe;
mod rules;
mod shorten;

use std::sync::Arc;

use jitfuzz_classfile::{Access, ClassFile, Constant};

use super::classes::Classes;
pub(super) use observe::reports;
pub use shorten::SHORTENINGS;
pub(super) use shorten::shorten;

/// A test with more bytes of code takes too long to edit and to compile.
const MOST_CODE: usize = 200_000;

/// The classes that the test still needs, the one with `main` first.
pub(super) fn prepare<'l>(mut all: Classes<'l>, main_class: &str) -> Result<Classes<'l>, String> {
    let main = all.position(main_class);
    let main = main.filter(|&it| all.own[it].main_method().is_some());
    let mut needed = vec![main.ok_or(format!("{main_class} declares no `main`"))?];
    let mut code = 0;
    let mut next = 0;
    while let Some(&class) = needed.get(next) {
        next += 1;
        let bodies = all.own[class].methods.iter().flat_map(|it| &it.code);
        code += bodies.map(|it| it.bytes.len()).sum::<usize>();
        if code > MOST_CODE {
            return Err(format!("it has over {MOST_CODE} bytes of code"));
        }
        confine::confine(&mut all, class)?;
        // An edit names a class by its position, so only what code needs may decide the order.
        let mut bare = ClassFile::clone(&all.own[class]);
        bare.attribute_lists().for_each(Vec::clear);
        bare.compact_pool().map_err(|cause| cause.to_string())?;
        for other in 0..all.own.len() {
            if !needed.contains(&other) && names(&bare, &all.own[other].name) {
                needed.push(other);
            }
        }
    }
    let mut program = Classes {
        own: needed.iter().map(|&it| all.own[it].clone()).collect(),
        ..all
    };
    for class in &mut program.own {
        open_up(Arc::make_mut(class));
    }
    let mut kept = 0;
    for at in program.methods() {
        program.change(at, |_, body| checks::defuse(body));
        program.change(at, |program, body| {
            observe::observe(program, body, &mut kept)
        });
    }
    Ok(program)
}

/// Whether a class mentions another, in a string too.
fn names(class: &ClassFile, other: &str) -> bool {
    let constants = class.pool.entries().iter().filter_map(|it| match it {
        Constant::Utf8(text) => Some(text),
        _ => None,
    });
    let dotted = other.replace('/', ".");
    let described = format!("L{other};");
    constants
        .chain(&class.super_name)
        .chain(&class.interfaces)
        .chain(&class.nest_host)
        .chain(&class.nest_members)
        .chain(class.fields.iter().map(|it| &it.descriptor))
        .chain(class.methods.iter().map(|it| &it.descriptor))
        .any(|text| text == other || *text == dotted || text.contains(&described))
}

/// Lets the variant's main class, which is in another package, read the fields and call `main`.
fn open_up(class: &mut ClassFile) {
    let public = |access: &mut Access| {
        access.0 &= !(Access::PRIVATE | Access::PROTECTED).0;
        *access = *access | Access::PUBLIC;
    };
    public(&mut class.access);
    for field in &mut class.fields {
        public(&mut field.access);
    }
    if class.main_method().is_some() {
        for method in &mut class.methods {
            if method.name == "main" || method.name == "<init>" && method.descriptor == "()V" {
                public(&mut method.access);
            }
        }
    }
}
