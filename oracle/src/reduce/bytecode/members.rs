//! Removes classes, methods, fields, interfaces, flags, attributes and line numbers. No reference is left without its target.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::look_up;
use jitfuzz_classfile::{Access, ClassFile, Constant, CpIndex, MemberRef, Method};

use super::Search;
use crate::model::{Error, Testcase};

fn references(testcase: &Testcase) -> impl Iterator<Item = MemberRef<'_>> {
    testcase.classes.iter().flat_map(|class| {
        let entries = class
            .pool
            .entries()
            .iter()
            .zip(0..)
            .filter(|(entry, _)| matches!(entry, Constant::Member(..)));
        entries.filter_map(|(_, index)| class.pool.member(CpIndex(index)).ok())
    })
}

/// Whether a class names another: as its supertype or its nest's host, in a descriptor, or in a constant.
fn mentions(class: &ClassFile, name: &str) -> bool {
    let (described, dotted) = (format!("L{name};"), name.replace('/', "."));
    let texts = class.pool.entries().iter().filter_map(|it| {
        if let Constant::Utf8(text) = it {
            Some(text)
        } else {
            None
        }
    });
    let descriptors = class
        .fields
        .iter()
        .map(|it| &it.descriptor)
        .chain(class.methods.iter().map(|it| &it.descriptor));
    let mut all = texts
        .chain(descriptors)
        .chain(&class.super_name)
        .chain(&class.interfaces)
        .chain(&class.nest_host);
    all.any(|text| text == name || *text == dotted || text.contains(&described))
}

/// Whether only a reference to it can make a method run. The VM or the library may call any other.
fn is_called_by_name(testcase: &Testcase, class: &ClassFile, method: &Method) -> bool {
    let is_direct =
        method.name == "<init>" || method.access.intersects(Access::STATIC | Access::PRIVATE);
    is_direct && method.name != "<clinit>" && !testcase.is_main(class, method)
}

/// Without the members and classes that nothing refers to.
fn swept(testcase: &Testcase) -> Testcase {
    // Constructors are not inherited, so theirs are the only references whose class must match.
    let key =
        |class, name, descriptor| (if name == "<init>" { class } else { "" }, name, descriptor);
    let used: HashSet<_> = references(testcase)
        .map(|it| key(it.class, it.name, it.descriptor))
        .collect();
    let mut kept = vec![testcase.main_class.as_str()];
    let mut visited = 0;
    while let Some(&name) = kept.get(visited) {
        let class = look_up(testcase, name);
        let others = testcase.classes.iter().map(|other| other.name.as_str());
        kept.extend(
            others
                .filter(|other| !kept.contains(other) && mentions(&class, other))
                .collect::<Vec<_>>(),
        );
        visited += 1;
    }
    let is_gone = |name: &String| {
        !kept.contains(&name.as_str()) && testcase.classes.iter().any(|it| it.name == *name)
    };
    let sweep = |class: &'_ Arc<ClassFile>| {
        let is_used = |name: &str, descriptor: &str| {
            used.contains(&(
                if name == "<init>" {
                    class.name.as_str()
                } else {
                    ""
                },
                name,
                descriptor,
            ))
        };
        let mut lean = ClassFile::clone(class);
        lean.fields.retain(|it| is_used(&it.name, &it.descriptor));
        lean.methods.retain(|it| {
            is_used(&it.name, &it.descriptor) || !is_called_by_name(testcase, class, it)
        });
        lean.record_components
            .retain(|it| is_used(&it.name, &it.descriptor));
        lean.nest_members.retain(|name| !is_gone(name));
        lean.inner_classes
            .retain(|it| !is_gone(&it.name) && !it.outer.as_ref().is_some_and(is_gone));
        lean
    };
    let left = testcase.classes.iter().filter(|it| !is_gone(&it.name));
    testcase.with_classes(left.map(sweep).collect())
}

/// An attribute that is kept as bytes may name any constant, and so keeps members alive that no code uses.
pub(super) fn drop_attributes(search: &mut Search<'_>) -> Result<(), Error> {
    let classes = search.best.classes.iter();
    let attributes = classes.flat_map(|class| class.other_attributes());
    let names: BTreeSet<_> = attributes.map(|it| it.name.clone()).collect();
    let mut drop = |is_dropped: &dyn Fn(&str) -> bool| {
        let mut candidate = search.best.clone();
        for class in candidate.classes.iter_mut().map(Arc::make_mut) {
            for list in class.attribute_lists() {
                list.retain(|it| !is_dropped(&it.name));
            }
        }
        search.attempt(Some(candidate))
    };
    if !drop(&|_| true)? {
        for name in names {
            drop(&|it| it == name)?;
        }
    }
    Ok(())
}

pub(super) fn drop_unused(search: &mut Search<'_>) -> Result<(), Error> {
    while search.attempt(Some(swept(search.best)))? {}
    Ok(())
}

/// Tries each member alone, with those that run without being named: initializers and overrides.
pub(super) fn drop_each(search: &mut Search<'_>) -> Result<(), Error> {
    for position in 0..search.best.classes.len() {
        let class = search.best.classes[position].clone();
        let mut attempt = |change: &dyn Fn(&mut ClassFile), allowed: &dyn Fn(&Testcase) -> bool| {
            let mut candidate = search.best.clone();
            change(Arc::make_mut(&mut candidate.classes[position]));
            search.attempt(Some(candidate).filter(allowed)).map(drop)
        };
        for (index, method) in class.methods.iter().enumerate().rev() {
            attempt(
                &|it| it.methods[index].access.0 &= !Access::SYNCHRONIZED.0,
                &|_| true,
            )?;
            attempt(&|it| _ = it.methods.remove(index), &|rest| {
                can_do_without(rest, &class, method)
            })?;
        }
        for (index, field) in class.fields.iter().enumerate().rev() {
            attempt(
                &|it| it.fields[index].access.0 &= !Access::VOLATILE.0,
                &|_| true,
            )?;
            attempt(&|it| _ = it.fields.remove(index), &|rest| {
                references(rest).all(|it| it.name != field.name)
            })?;
        }
        for index in (0..class.interfaces.len()).rev() {
            attempt(&|it| _ = it.interfaces.remove(index), &|_| true)?;
        }
        let strip = |class: &mut ClassFile| {
            class
                .methods
                .iter_mut()
                .flat_map(|method| &mut method.code)
                .for_each(|code| code.lines.clear());
        };
        attempt(&strip, &|_| true)?;
    }
    Ok(())
}

fn can_do_without(rest: &Testcase, class: &ClassFile, method: &Method) -> bool {
    let mut callers =
        references(rest).filter(|it| it.name == method.name && it.descriptor == method.descriptor);
    let is_inherited = || {
        let mut supertypes = rest
            .classes
            .iter()
            .filter(|it| it.name != class.name && mentions(class, &it.name));
        supertypes.any(|it| it.method(&method.name, &method.descriptor).is_some())
    };
    match method.name.as_str() {
        // `Object`'s own would show an identity hash, on which no two VMs agree.
        "hashCode" | "toString" => false,
        "<init>" => callers.all(|it| it.class != class.name),
        _ => !rest.is_main(class, method) && (callers.next().is_none() || is_inherited()),
    }
}
