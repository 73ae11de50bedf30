//! Calls: resolution (JVMS 5.4.3.3 and 5.4.3.4), overriding (5.4.5) and selection (5.4.6).

use super::access::{Member, same_package};
use super::class::{Members, Virtual};
use super::define::malformed;
use super::error::signature;
use super::resolve::Resolved;
use super::{Class, Handle, LinkResult, Linkage, Metadata, Method, OBJECT, Origin, Site, too_many};
use jitfuzz_classfile::{Access, CpIndex, MemberKind, Opcode};
use jitfuzz_jit::abi::{InterfaceEntry, MethodId, Selector};

/// The members of `Object` that a VM with one thread leaves out.
const THREAD_METHODS: [&str; 4] = ["wait", "notify", "notifyAll", "finalize"];

/// A linked invoke.
#[derive(Clone, Copy)]
pub struct CallSite {
    pub target: Target,
    /// The class that the instruction names.
    pub named: Handle<Class>,
    /// The method that the reference resolves to. Every target has its descriptor.
    pub resolved: Handle<Method>,
}

/// How a call finds its method.
#[derive(Clone, Copy)]
pub enum Target {
    /// This one, once its class is initialized.
    Static(Handle<Method>),
    /// This one, on a receiver that is not null.
    Direct(Handle<Method>),
    /// This row of the receiver's virtual table.
    Virtual(u32),
    /// Under this key in the receiver's interface table.
    Interface(Selector),
}

/// Gives a new class its virtual table.
pub(super) fn members(class: Handle<Class>, methods: Box<[Handle<Method>]>) -> LinkResult<Members> {
    let mut virtuals = class
        .superclass
        .as_ref()
        .map_or(Vec::new(), |parent| parent.virtuals().to_vec());
    let inherited = virtuals.len();
    let is_open =
        |method: Handle<Method>| method.access.intersects(Access::PUBLIC | Access::PROTECTED);
    for &method in methods
        .iter()
        .filter(|method| method.is_virtual() && !class.is_interface())
    {
        let can_override =
            |other: Handle<Method>| is_open(other) || same_package(class, other.class);
        for (index, row) in virtuals[..inherited].iter_mut().enumerate() {
            if !row.first.is(method.name(), method.descriptor())
                || !(can_override(row.selected) || can_override(row.first))
            {
                continue;
            }
            if row.selected.access.contains(Access::FINAL) {
                let class = class.java_name();
                let owner = row.selected.class.java_name();
                let message = format!(
                    "class {class} overrides final method {owner}.{}{}",
                    method.name(),
                    method.descriptor()
                );
                return Err(Linkage::IncompatibleClassChange.with(message));
            }
            row.selected = method;
            // A method that any class may override cannot share a row that only one package may override.
            if is_open(row.first) && is_open(method) {
                method.virtual_index.set(Some(index as u32));
            }
        }
        if method.virtual_index.get().is_none() {
            method.virtual_index.set(Some(virtuals.len() as u32));
            virtuals.push(Virtual {
                first: method,
                selected: method,
            });
        }
    }
    let id = |row: &Virtual| {
        if row.selected.is_abstract() {
            MethodId::UNLINKED
        } else {
            row.selected.id
        }
    };
    Ok(Members {
        methods,
        virtual_ids: virtuals.iter().map(id).collect(),
        virtuals,
    })
}

impl Class {
    /// The method in a row of its virtual table. It may be abstract.
    #[inline]
    pub fn virtual_method(&self, index: u32) -> Handle<Method> {
        self.virtuals()[index as usize].selected
    }

    /// The method that an earlier interface call selected.
    #[inline]
    pub fn interface_method(&self, selector: Selector) -> Option<MethodId> {
        self.interface_table
            .borrow()
            .iter()
            .find(|entry| entry.selector == selector)
            .map(|entry| entry.method)
    }
}

impl Metadata {
    /// Links any invoke.
    pub fn call_at(&mut self, site: Site) -> LinkResult<CallSite> {
        let from = site.method.class;
        let index = site.pool_index();
        let opcode = site.opcode();
        match from.cached(index) {
            Some(Resolved::Call(cached, call)) if cached == opcode => Ok(call),
            _ if opcode == Opcode::Invokedynamic => self.link_dynamic(site),
            _ => self
                .link_call(from, index, opcode)
                .inspect(|&call| from.cache(index, Resolved::Call(opcode, call))),
        }
    }

    /// The method that a call runs on an instance of `receiver`. It is not abstract.
    pub fn select(
        &mut self,
        call: CallSite,
        receiver: Handle<Class>,
    ) -> LinkResult<Handle<Method>> {
        let CallSite {
            target,
            named,
            resolved,
        } = call;
        // No tier checks the receiver's class in a direct call, so this function must not check it either.
        if !matches!(target, Target::Static(_) | Target::Direct(_))
            && !receiver.is_subtype_of(named.id)
        {
            let receiver = receiver.java_name();
            let named = named.java_name();
            let message =
                format!("Class {receiver} does not implement the requested interface {named}");
            return Err(Linkage::IncompatibleClassChange.with(message));
        }
        let selector = match target {
            Target::Static(method) | Target::Direct(method) => return Ok(method),
            Target::Virtual(index) => {
                return concrete(Some(receiver.virtual_method(index)), resolved, receiver);
            }
            Target::Interface(selector) => selector,
        };
        if let Some(method) = receiver.interface_method(selector) {
            return Ok(self.method(method));
        }
        let name = resolved.name();
        let descriptor = resolved.descriptor();
        let overrides = |class: Handle<Class>| {
            class
                .method(name, descriptor)
                .filter(|method| method.is_virtual())
        };
        let method = match receiver.ancestry().find_map(overrides) {
            _ if !resolved.is_virtual() => Some(resolved),
            None => self.default_method(receiver, name, descriptor)?,
            found => found,
        };
        let method = concrete(method, resolved, receiver)?;
        if named.is_interface() && !method.access.intersects(Access::PUBLIC | Access::PRIVATE) {
            return Err(Linkage::IllegalAccess.with(method.signature()));
        }
        // A library class implements only library interfaces, so its table never holds a program's selector.
        let mut table = receiver.interface_table.borrow_mut();
        let end = table.len() - 1;
        table.insert(
            end,
            InterfaceEntry {
                selector,
                method: method.id,
            },
        );
        self.machine.context_mut().classes[receiver.id.index()].interface_table = table.as_ptr();
        Ok(method)
    }

    fn link_call(
        &mut self,
        from: Handle<Class>,
        index: CpIndex,
        opcode: Opcode,
    ) -> LinkResult<CallSite> {
        let (named, resolved) = self.resolve_method(from, index)?;
        if resolved.is_static() != (opcode == Opcode::Invokestatic) {
            let expectation = match opcode {
                Opcode::Invokestatic => "Expected static",
                Opcode::Invokevirtual => "Expecting non-static",
                _ => "Expected instance not static",
            };
            let message = format!("{expectation} method {}", resolved.signature());
            return Err(Linkage::IncompatibleClassChange.with(message));
        }
        let target = match (opcode, resolved.virtual_index.get()) {
            (Opcode::Invokestatic, _) => Target::Static(resolved),
            (Opcode::Invokespecial, _) => {
                Target::Direct(self.special_method(from, named, resolved)?)
            }
            // The verifier does not check that a receiver implements an interface, so the table must.
            _ if named.is_interface() || resolved.class.is_interface() => {
                self.selector(named, resolved)?
            }
            (_, Some(row)) => {
                let method = named.virtual_method(row);
                let is_final =
                    method.access.contains(Access::FINAL) || named.access.contains(Access::FINAL);
                if is_final && !method.is_abstract() {
                    Target::Direct(method)
                } else {
                    Target::Virtual(row)
                }
            }
            (_, None) => Target::Direct(resolved),
        };
        Ok(CallSite {
            target,
            named,
            resolved,
        })
    }

    fn selector(&mut self, named: Handle<Class>, resolved: Handle<Method>) -> LinkResult<Target> {
        let owner = named.owner();
        let key = (named.id, resolved.id);
        if let Some(&selector) = self.scope(owner).selectors.get(&key) {
            return Ok(Target::Interface(selector));
        }
        let selector = Selector(
            self.selector_ids
                .take(owner)
                .ok_or_else(|| too_many("interface methods"))?,
        );
        self.scope(owner).selectors.insert(key, selector);
        Ok(Target::Interface(selector))
    }

    /// The class that the reference names, and the method that it resolves to.
    fn resolve_method(
        &mut self,
        from: Handle<Class>,
        index: CpIndex,
    ) -> LinkResult<(Handle<Class>, Handle<Method>)> {
        let wanted = from.pool().member(index).map_err(malformed)?;
        let name = wanted.name;
        let descriptor = wanted.descriptor;
        let named = self.resolve_name(from, wanted.class)?;
        if named.is_interface() != (wanted.kind == MemberKind::InterfaceMethod) {
            let (found, expected) = if named.is_interface() {
                ("interface", "class")
            } else {
                ("class", "interface")
            };
            let message = format!(
                "Found {found} {}, but {expected} was expected",
                named.java_name()
            );
            return Err(Linkage::IncompatibleClassChange.with(message));
        }
        let found = if name == "<init>" {
            named.method(name, descriptor)
        } else {
            inherited_method(named, name, descriptor).or_else(|| {
                let candidates = self.most_specific(named, name, descriptor);
                candidates
                    .iter()
                    .find(|method| !method.is_abstract())
                    .or(candidates.first())
                    .copied()
            })
        };
        let Some(method) = found else {
            let what = signature("", &(named.java_name() + "."), name, descriptor);
            let inherits_from_library = name != "<init>" && self.has_library_members(named);
            return Err(
                if named.origin == Origin::Library
                    || inherits_from_library
                    || THREAD_METHODS.contains(&name)
                {
                    Linkage::NoSuchMethod.in_library(&what)
                } else {
                    Linkage::NoSuchMethod.with(what)
                },
            );
        };
        let is_array_clone = named.component.is_some() && name == "clone";
        let access = if is_array_clone {
            Access::PUBLIC
        } else {
            method.access
        };
        let member = Member {
            access,
            declared_in: method.class,
            named_in: named,
        };
        self.check_member(from, member, || format!("method {}", method.signature()))?;
        Ok((named, method))
    }

    /// The target of an `invokespecial` (JVMS 6.5).
    fn special_method(
        &self,
        from: Handle<Class>,
        named: Handle<Class>,
        resolved: Handle<Method>,
    ) -> LinkResult<Handle<Method>> {
        let name = resolved.name();
        let descriptor = resolved.descriptor();
        if name == "<init>" {
            return Ok(resolved);
        }
        let is_hidden = matches!(from.origin, Origin::Hidden(_));
        let is_super_call =
            !is_hidden && !named.is_interface() && named != from && from.is_subtype_of(named.id);
        let start = from.superclass.filter(|_| is_super_call).unwrap_or(named);
        let method =
            match inherited_method(start, name, descriptor).filter(|method| !method.is_static()) {
                None => self.default_method(start, name, descriptor)?,
                found => found,
            };
        method
            .filter(|method| !method.is_abstract())
            .ok_or_else(|| Linkage::AbstractMethod.with(resolved.signature()))
    }

    /// The maximally specific superinterface methods.
    fn most_specific(
        &self,
        class: Handle<Class>,
        name: &str,
        descriptor: &str,
    ) -> Vec<Handle<Method>> {
        let interfaces = class
            .supertypes
            .iter()
            .filter_map(|&id| self.find_class(id))
            .filter(|it| it.is_interface());
        let all: Vec<_> = interfaces
            .filter_map(|it| it.method(name, descriptor))
            .filter(|it| it.is_virtual())
            .collect();
        let is_hidden = |method: Handle<Method>| {
            all.iter()
                .any(|&it| it != method && it.class.is_subtype_of(method.class.id))
        };
        all.iter()
            .copied()
            .filter(|&method| !is_hidden(method))
            .collect()
    }

    fn default_method(
        &self,
        class: Handle<Class>,
        name: &str,
        descriptor: &str,
    ) -> LinkResult<Option<Handle<Method>>> {
        let mut defaults = self.most_specific(class, name, descriptor);
        defaults.retain(|method| !method.is_abstract());
        if defaults.len() > 1 {
            let names: Vec<_> = defaults
                .iter()
                .map(|method| format!("{}.{name}", method.class.name))
                .collect();
            let message = format!("Conflicting default methods: {}", names.join(" "));
            return Err(Linkage::IncompatibleClassChange.with(message));
        }
        Ok(defaults.pop())
    }
}

/// The first declaration in a class and its superclasses. An interface sees only `Object`'s public instance methods.
fn inherited_method(class: Handle<Class>, name: &str, descriptor: &str) -> Option<Handle<Method>> {
    let is_visible = |method: &Handle<Method>| {
        !class.is_interface()
            || method.class.name != OBJECT
            || (method.access.contains(Access::PUBLIC) && !method.is_static())
    };
    class
        .ancestry()
        .find_map(|it| it.method(name, descriptor))
        .filter(is_visible)
}

fn concrete(
    selected: Option<Handle<Method>>,
    resolved: Handle<Method>,
    receiver: Handle<Class>,
) -> LinkResult<Handle<Method>> {
    selected.filter(|method| !method.is_abstract()).ok_or_else(|| {
        let modifier = if resolved.is_abstract() { "abstract " } else { "" };
        let sort = match resolved.class {
            class if class.is_interface() => "interface",
            class if class.is_concrete() => "class",
            _ => "abstract class",
        };
        Linkage::AbstractMethod.with(format!(
            "Receiver class {} does not define or inherit an implementation of the resolved method {} of {sort} {}.",
            receiver.java_name(),
            signature(modifier, "", resolved.name(), resolved.descriptor()),
            resolved.class.java_name(),
        ))
    })
}
