//! Verification types and their order (JVMS 4.10.1.2). A class is loaded only when names alone do not give the answer.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Checked, Dialect, Hierarchy, UnplacedError, VerifyError, ensure};
use crate::descriptor::walk_method;
use crate::{Access, Bci, ClassFile, CpIndex, Kind, MemberKind, MemberRef, Primitive};

/// An interned class name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Name(u32);

impl Name {
    const THIS: Name = Name(0);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Element {
    Primitive(Primitive),
    /// `java/lang/Object`
    Object,
    Class(Name),
}

/// What one slot of the stack or the locals holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    Top,
    Int,
    Float,
    Long,
    Double,
    /// The second slot of a `Long` or a `Double`.
    High,
    Null,
    UninitializedThis,
    Uninitialized(Bci),
    /// What a `jsr` to this subroutine pushed.
    ReturnAddress(Bci),
    /// An element type and its number of array dimensions. A primitive has at least one.
    Ref(Element, u8),
}

impl Type {
    pub(super) const OBJECT: Type = Type::Ref(Element::Object, 0);
    /// The class being verified.
    pub(super) const THIS: Type = Type::Ref(Element::Class(Name::THIS), 0);

    pub(super) fn of_kind(kind: Kind) -> Type {
        match kind {
            Kind::Int => Type::Int,
            Kind::Long => Type::Long,
            Kind::Float => Type::Float,
            Kind::Double => Type::Double,
            Kind::Ref => Type::OBJECT,
        }
    }

    pub(super) fn is_wide(self) -> bool {
        matches!(self, Type::Long | Type::Double)
    }

    pub(super) fn is_uninitialized(self) -> bool {
        matches!(self, Type::UninitializedThis | Type::Uninitialized(_))
    }

    /// Whether it is a reference, constructed or not.
    pub(super) fn is_reference(self) -> bool {
        matches!(self, Type::Null | Type::Ref(..)) || self.is_uninitialized()
    }

    pub(super) fn dimensions(self) -> u8 {
        if let Type::Ref(_, dimensions) = self {
            dimensions
        } else {
            0
        }
    }

    pub(super) fn push_to(self, slots: &mut Vec<Type>) {
        slots.push(self);
        if self.is_wide() {
            slots.push(Type::High);
        }
    }
}

/// A class that was looked up.
#[derive(Clone)]
enum Loaded<'a> {
    Current(&'a ClassFile),
    Other(Arc<ClassFile>),
}

impl Deref for Loaded<'_> {
    type Target = ClassFile;

    fn deref(&self) -> &ClassFile {
        match self {
            Loaded::Current(class) => class,
            Loaded::Other(class) => class,
        }
    }
}

const OBJECT: &str = "java/lang/Object";

/// The classes that one verification has met.
pub(super) struct Classes<'a> {
    pub(super) current: &'a ClassFile,
    pub(super) dialect: Dialect,
    hierarchy: &'a mut dyn Hierarchy,
    known: Vec<(Cow<'a, str>, Option<Loaded<'a>>)>,
    by_name: FxHashMap<Cow<'a, str>, Name>,
    object: Option<Loaded<'a>>,
}

impl<'a> Classes<'a> {
    pub(super) fn new(current: &'a ClassFile, hierarchy: &'a mut dyn Hierarchy) -> Classes<'a> {
        let known = vec![(Cow::from(&current.name), Some(Loaded::Current(current)))];
        let by_name = FxHashMap::from_iter([(Cow::from(&current.name), Name::THIS)]);
        Classes {
            current,
            dialect: Dialect::Checking,
            hierarchy,
            known,
            by_name,
            object: None,
        }
    }

    fn intern(&mut self, name: Cow<'a, str>) -> Element {
        if name == OBJECT && self.current.name != OBJECT {
            return Element::Object;
        }
        Element::Class(*self.by_name.entry(name).or_insert_with_key(|name| {
            self.known.push((name.clone(), None));
            Name(self.known.len() as u32 - 1)
        }))
    }

    /// The type of a `Class` constant.
    pub(super) fn constant(&mut self, index: CpIndex) -> Checked<Type> {
        self.named(self.current.pool.class_name(index)?)
    }

    /// The type of an internal name or an array's descriptor.
    pub(super) fn named(&mut self, name: &'a str) -> Checked<Type> {
        if name.starts_with('[') {
            self.described(name)
        } else {
            Ok(Type::Ref(self.intern(name.into()), 0))
        }
    }

    /// The type of a field descriptor.
    pub(super) fn described(&mut self, descriptor: &'a str) -> Checked<Type> {
        let illegal = || UnplacedError::rejected(format_args!("illegal descriptor {descriptor}"));
        let element = descriptor.trim_start_matches('[');
        let dimensions = u8::try_from(descriptor.len() - element.len()).map_err(|_| illegal())?;
        if let Some(name) = element
            .strip_prefix('L')
            .and_then(|name| name.strip_suffix(';'))
        {
            return Ok(Type::Ref(self.intern(name.into()), dimensions));
        }
        let primitive = element
            .chars()
            .next()
            .and_then(Primitive::from_letter)
            .ok_or_else(illegal)?;
        Ok(if dimensions == 0 {
            Type::of_kind(primitive.kind())
        } else {
            Type::Ref(Element::Primitive(primitive), dimensions)
        })
    }

    /// Calls `param` with the type of each parameter, and returns the type of the result.
    pub(super) fn method_types(
        &mut self,
        descriptor: &'a str,
        mut param: impl FnMut(Type),
    ) -> Checked<Option<Type>> {
        // `walk_method` passes only well-formed descriptors, so `described` cannot fail.
        let (result, _) = walk_method(descriptor, |text| {
            param(self.described(text).unwrap_or(Type::Top))
        })
        .ok_or_else(|| UnplacedError::rejected(format_args!("illegal descriptor {descriptor}")))?;
        result.map(|text| self.described(text)).transpose()
    }

    pub(super) fn name(&self, element: Element) -> &str {
        match element {
            Element::Primitive(primitive) => primitive.name(),
            Element::Object => OBJECT,
            Element::Class(name) => &self.known[name.0 as usize].0,
        }
    }

    fn load(&mut self, element: Element) -> Checked<Loaded<'a>> {
        let (name, slot) = match element {
            Element::Class(name) => {
                let (name, slot) = &mut self.known[name.0 as usize];
                (&**name, slot)
            }
            _ => (OBJECT, &mut self.object),
        };
        if slot.is_none() {
            *slot = self.hierarchy.class(name).map(Loaded::Other);
        }
        slot.clone()
            .ok_or_else(|| VerifyError::MissingClass(name.into()).into())
    }

    /// A class and its superclasses, ending with `Object`.
    fn ancestry(&mut self, mut class: Element) -> Checked<Vec<Element>> {
        let mut chain = vec![class];
        while class != Element::Object {
            class = match &self.load(class)?.super_name {
                Some(name) if name != OBJECT => self.intern(name.clone().into()),
                _ => Element::Object,
            };
            ensure!(
                !chain.contains(&class),
                "{} is its own superclass",
                self.name(class)
            );
            chain.push(class);
        }
        Ok(chain)
    }

    /// Whether `class` is a proper superclass of the current class.
    pub(super) fn is_superclass(&mut self, class: Type) -> Checked<bool> {
        Ok(match class {
            Type::Ref(Element::Object, 0) => true,
            Type::Ref(element, 0)
                if class != Type::THIS && self.current.super_name.as_deref() != Some(OBJECT) =>
            {
                self.ancestry(Element::Class(Name::THIS))?
                    .contains(&element)
            }
            _ => false,
        })
    }

    /// Whether a reference through `class` leads to a protected member that a superclass in another package declares.
    pub(super) fn is_protected(&mut self, class: Type, member: MemberRef<'_>) -> Checked<bool> {
        let (Type::Ref(element, 0), true) = (class, self.is_superclass(class)?) else {
            return Ok(false);
        };
        // `Object` has two protected members, so the commonest references need no lookup.
        if element == Element::Object && !matches!(member.name, "clone" | "finalize") {
            return Ok(false);
        }
        for ancestor in self.ancestry(element)? {
            let holder = self.load(ancestor)?;
            let access = match member.kind {
                MemberKind::Field => holder
                    .field(member.name, member.descriptor)
                    .map(|field| field.access),
                _ => holder
                    .method(member.name, member.descriptor)
                    .map(|method| method.access),
            };
            if let Some(access) = access {
                return Ok(access.contains(Access::PROTECTED)
                    && package(&holder.name) != package(&self.current.name));
            }
        }
        Ok(false)
    }

    /// Rejects the method unless a `from` may be used as a `to`.
    #[inline]
    pub(super) fn expect(&mut self, from: Type, to: Type) -> Checked {
        ensure!(
            self.is_assignable(from, to)?,
            "found {} where {} is needed",
            self.show(from),
            self.show(to)
        );
        Ok(())
    }

    #[inline]
    pub(super) fn is_assignable(&mut self, from: Type, to: Type) -> Checked<bool> {
        match (from, to) {
            _ if from == to => Ok(true),
            (_, Type::Top) | (Type::Null, Type::Ref(..)) => Ok(true),
            (Type::Ref(from, deep), Type::Ref(to, shallow)) if deep >= shallow => {
                self.is_subtype(from, deep - shallow, to)
            }
            _ => Ok(false),
        }
    }

    /// Whether `from`, with this many array dimensions, is assignable to `to` with none.
    fn is_subtype(&mut self, from: Element, dimensions: u8, to: Element) -> Checked<bool> {
        let is_primitive = matches!(from, Element::Primitive(_));
        if matches!(to, Element::Primitive(_)) || (is_primitive && dimensions == 0) {
            return Ok(false);
        }
        if self.name(to) == OBJECT {
            return Ok(true);
        }
        if self.load(to)?.is_interface() {
            // HotSpot's inference takes an array of primitives for a plain object here.
            let is_object =
                dimensions == u8::from(is_primitive && self.dialect == Dialect::Inference);
            return Ok(is_object || self.is_array_interface(to));
        }
        Ok(dimensions == 0 && self.ancestry(from)?.contains(&to))
    }

    fn is_array_interface(&self, element: Element) -> bool {
        matches!(
            self.name(element),
            "java/lang/Cloneable" | "java/io/Serializable"
        )
    }

    /// What a slot holds where a path with `new` in it joins the paths with `old`.
    pub(super) fn merge(&mut self, old: Type, new: Type) -> Checked<Type> {
        if self.is_assignable(new, old)? {
            return Ok(old);
        }
        let as_objects = |element, dimensions: u8| match element {
            Element::Primitive(_) => (Element::Object, dimensions - 1),
            _ => (element, dimensions),
        };
        let ((a, a_depth), (b, b_depth)) = match (old, new) {
            (Type::Null, Type::Ref(..)) => return Ok(new),
            (Type::Ref(a, a_depth), Type::Ref(b, b_depth)) => {
                (as_objects(a, a_depth), as_objects(b, b_depth))
            }
            _ => return Ok(Type::Top),
        };
        let element = if a_depth == b_depth {
            let ours = self.ancestry(a)?;
            let theirs = self.ancestry(b)?;
            ours.into_iter().find(|class| theirs.contains(class))
        } else {
            Some(if a_depth < b_depth { a } else { b })
                .filter(|&shallower| self.is_array_interface(shallower))
        };
        Ok(Type::Ref(
            element.unwrap_or(Element::Object),
            a_depth.min(b_depth),
        ))
    }

    pub(super) fn show(&self, shown: Type) -> String {
        match shown {
            Type::Top => "an unusable value".into(),
            Type::Int => "int".into(),
            Type::Float => "float".into(),
            Type::Long => "long".into(),
            Type::Double => "double".into(),
            Type::High => "half of a long or a double".into(),
            Type::Null => "null".into(),
            Type::UninitializedThis => "the unconstructed this".into(),
            Type::Uninitialized(bci) => format!("the unconstructed object from {bci}"),
            Type::ReturnAddress(_) => "a return address".into(),
            Type::Ref(element, dimensions) => {
                self.name(element).to_owned() + &"[]".repeat(dimensions.into())
            }
        }
    }
}

fn package(class: &str) -> &str {
    class.rsplit_once('/').map_or("", |(package, _)| package)
}
