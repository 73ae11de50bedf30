//! A loaded class, interface, array class or primitive type.

use super::resolve::Resolved;
use super::{Handle, LinkResult, Method, Owner};
use jitfuzz_classfile::{Access, ClassFile};
use jitfuzz_jit::abi::{ClassId, InterfaceEntry, MethodId, StaticSlot, object};
use jitfuzz_jit::{Place, Storage};
use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

pub struct Class {
    pub id: ClassId,
    /// Its internal name: an array's descriptor, a primitive's keyword.
    pub name: String,
    pub origin: Origin,
    pub access: Access,
    /// Arrays and primitives have none.
    pub file: Option<Arc<ClassFile>>,
    /// `Object` for an interface or an array.
    pub superclass: Option<Handle<Class>>,
    pub interfaces: Vec<Handle<Class>>,
    /// The component of an array, primitive or not.
    pub component: Option<Handle<Class>>,
    /// Itself, every other type that it is assignable to, then [`ClassId::NONE`].
    pub supertypes: Box<[ClassId]>,
    pub layout: Layout,
    /// In the order of the class file.
    pub fields: Box<[FieldLayout]>,
    /// Where its `Class` object is kept.
    pub mirror: StaticSlot,
    /// How far initialization has come in this run.
    pub state: Cell<InitState>,
    pub(super) members: OnceCell<Members>,
    /// The interface calls that have been selected so far, then the end marker.
    pub(super) interface_table: RefCell<Vec<InterfaceEntry>>,
    /// By pool index. It is empty until something is resolved.
    pub(super) resolved: RefCell<Vec<Option<Resolved>>>,
    /// The result of each sort of [`Verification`](super::Verification), once it has been asked for.
    pub(super) strict_verdict: OnceCell<LinkResult<()>>,
    pub(super) lenient_verdict: OnceCell<LinkResult<()>>,
}

/// The parts of a class that refer back to it.
#[derive(Default)]
pub(super) struct Members {
    /// In the order of the class file.
    pub methods: Box<[Handle<Method>]>,
    pub virtuals: Vec<Virtual>,
    /// The selected methods as compiled code reads them, with abstract ones unlinked.
    pub virtual_ids: Box<[MethodId]>,
}

/// A row of a virtual table.
#[derive(Clone, Copy)]
pub(super) struct Virtual {
    /// The method that opened the row.
    pub first: Handle<Method>,
    pub selected: Handle<Method>,
}

/// Where a class came from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Library,
    Program,
    /// It was made for an `invokedynamic` of this class, whose rights it has.
    Hidden(Handle<Class>),
}

impl Origin {
    pub(super) fn owner(self) -> Owner {
        if self == Self::Library {
            Owner::Library
        } else {
            Owner::Program
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InitState {
    Waiting,
    Running,
    Done,
    Failed,
}

/// The shape of an instance.
pub enum Layout {
    Instance {
        /// Where the last field ends, before alignment.
        end: u32,
        references: Box<[u32]>,
    },
    Array(Storage),
}

#[derive(Clone, Copy)]
pub struct FieldLayout {
    pub place: Place,
    pub storage: Storage,
}

impl Layout {
    /// The aligned size of an instance. Only an array uses `length`.
    #[inline]
    pub fn size(&self, length: u32) -> u64 {
        let end = match *self {
            Self::Instance { end, .. } => u64::from(end),
            Self::Array(element) => {
                object::DATA as u64 + u64::from(length) * u64::from(element.size())
            }
        };
        end.next_multiple_of(object::ALIGNMENT as u64)
    }
}

impl Class {
    pub fn is_interface(&self) -> bool {
        self.access.contains(Access::INTERFACE)
    }

    /// Whether `new` can make one.
    pub fn is_concrete(&self) -> bool {
        !self.access.intersects(Access::INTERFACE | Access::ABSTRACT)
    }

    #[inline]
    pub fn is_subtype_of(&self, other: ClassId) -> bool {
        self.supertypes.contains(&other)
    }

    /// The name that `Class.getName` gives.
    pub fn java_name(&self) -> String {
        self.name.replace('/', ".")
    }

    pub fn methods(&self) -> &[Handle<Method>] {
        self.members.get().map_or(&[], |members| &members.methods)
    }

    /// The method that it declares with this name and descriptor.
    pub fn method(&self, name: &str, descriptor: &str) -> Option<Handle<Method>> {
        self.methods()
            .iter()
            .copied()
            .find(|method| method.is(name, descriptor))
    }

    /// The offset of an instance field that the library is known to declare.
    pub fn field_offset(&self, name: &str) -> u32 {
        let index = self
            .file
            .as_ref()
            .and_then(|file| file.fields.iter().position(|field| field.name == name));
        match index.map(|index| self.fields[index].place) {
            Some(Place::Instance(offset)) => offset,
            _ => panic!("the library's {} has no field {name}", self.name),
        }
    }

    pub(super) fn virtuals(&self) -> &[Virtual] {
        self.members.get().map_or(&[], |members| &members.virtuals)
    }

    pub(super) fn owner(&self) -> Owner {
        self.origin.owner()
    }
}

impl Handle<Class> {
    /// Itself, then its superclasses.
    pub fn ancestry(self) -> impl Iterator<Item = Handle<Class>> {
        std::iter::successors(Some(self), |class| class.superclass)
    }

    /// What is left with all array dimensions taken off.
    pub fn element(self) -> Handle<Class> {
        std::iter::successors(Some(self), |class| class.component)
            .last()
            .unwrap_or(self)
    }
}
