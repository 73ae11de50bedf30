//! Access control (JVMS 5.4.4), and what a class may extend (JVMS 5.3.5).

use super::{Class, Handle, LinkResult, Linkage, Metadata, Method, Origin, whereabouts};
use jitfuzz_classfile::Access;

/// The class whose access rights `class` has: its host if it is hidden, and otherwise itself.
fn principal(class: Handle<Class>) -> Handle<Class> {
    if let Origin::Hidden(host) = class.origin {
        host
    } else {
        class
    }
}

pub(super) fn same_package(first: Handle<Class>, second: Handle<Class>) -> bool {
    fn package(class: &Class) -> &str {
        class.name.rsplit_once('/').map_or("", |parts| parts.0)
    }
    package(&first) == package(&second)
}

fn can_see(from: Handle<Class>, class: Handle<Class>) -> bool {
    let element = class.element();
    element.access.contains(Access::PUBLIC) || same_package(from, element)
}

pub(super) fn check_class(from: Handle<Class>, class: Handle<Class>) -> LinkResult<()> {
    if can_see(from, class) {
        return Ok(());
    }
    let remark = whereabouts(class.element(), from);
    let class = class.element().java_name();
    Err(Linkage::IllegalAccess.with(format!(
        "failed to access class {class} from class {} {remark}",
        from.java_name()
    )))
}

pub(super) fn check_supertypes(class: Handle<Class>) -> LinkResult<()> {
    let parents = class
        .superclass
        .iter()
        .map(|&it| (it, false))
        .chain(class.interfaces.iter().map(|&it| (it, true)));
    for (parent, implemented) in parents {
        let names = || (class.java_name(), parent.java_name());
        let incompatible = |verb: &str, remark: &str| {
            let (class, parent) = names();
            Err(Linkage::IncompatibleClassChange
                .with(format!("class {class} {verb} {parent}{remark}")))
        };
        let permitted = parent
            .file
            .as_ref()
            .and_then(|file| file.permitted_subclasses.as_ref());
        let is_shut_out = permitted.is_some_and(|names| !names.contains(&class.name));
        match (implemented, parent.is_interface()) {
            (false, true) => return incompatible("has interface", " as super class"),
            (true, false) => {
                return incompatible("can not implement", ", because it is not an interface");
            }
            _ if parent.access.contains(Access::FINAL) => {
                return incompatible("cannot inherit from final class", "");
            }
            (false, _) if is_shut_out => {
                return incompatible("cannot inherit from sealed class", "");
            }
            (true, _) if is_shut_out => {
                return incompatible("cannot implement sealed interface", "");
            }
            _ => {}
        }
        if !can_see(class, parent) {
            let (name, parent_name) = names();
            let remark = whereabouts(class, parent);
            let role = if implemented {
                "superinterface"
            } else {
                "superclass"
            };
            let message = format!("class {name} cannot access its {role} {parent_name} {remark}");
            return Err(Linkage::IllegalAccess.with(message));
        }
    }
    Ok(())
}

/// A field or method that is being resolved.
pub(super) struct Member {
    pub access: Access,
    pub declared_in: Handle<Class>,
    /// The class that the reference names.
    pub named_in: Handle<Class>,
}

impl Metadata {
    /// `describe` gives the member's sort and name, for the message.
    pub(super) fn check_member(
        &mut self,
        from: Handle<Class>,
        member: Member,
        describe: impl FnOnce() -> String,
    ) -> LinkResult<()> {
        let Member {
            access,
            declared_in,
            named_in,
        } = member;
        let principal = principal(from);
        let (allowed, modifier) = if access.contains(Access::PUBLIC) || from == declared_in {
            (true, "")
        } else if access.contains(Access::PRIVATE) {
            (
                principal == declared_in
                    || self.nest_host(principal) == self.nest_host(declared_in),
                "private ",
            )
        } else if access.contains(Access::PROTECTED) {
            let related =
                named_in.is_subtype_of(principal.id) || principal.is_subtype_of(named_in.id);
            let inherits = principal.is_subtype_of(declared_in.id)
                && (access.contains(Access::STATIC) || related);
            (
                inherits || same_package(principal, declared_in),
                "protected ",
            )
        } else {
            (same_package(principal, declared_in), "")
        };
        if allowed {
            return Ok(());
        }
        let name = from.java_name();
        let remark = whereabouts(from, declared_in);
        Err(Linkage::IllegalAccess.with(format!(
            "class {name} tried to access {modifier}{} {remark}",
            describe()
        )))
    }

    /// Whether `from` may call a constructor by reflection.
    pub fn may_construct(&mut self, from: Handle<Class>, constructor: Handle<Method>) -> bool {
        let member = Member {
            access: constructor.access,
            declared_in: constructor.class,
            named_in: constructor.class,
        };
        can_see(from, constructor.class) && self.check_member(from, member, String::new).is_ok()
    }

    /// The host of a class's nest. If the host that it names does not list it as a member, it is its own host.
    fn nest_host(&mut self, class: Handle<Class>) -> Handle<Class> {
        let claimed = class.file.as_ref().and_then(|file| file.nest_host.as_ref());
        let admits = |host: &Handle<Class>| {
            same_package(*host, class)
                && host
                    .file
                    .as_ref()
                    .is_some_and(|it| it.nest_members.contains(&class.name))
        };
        claimed
            .and_then(|name| self.load(name).ok())
            .filter(admits)
            .unwrap_or(class)
    }
}
