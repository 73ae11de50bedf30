//! Classes and methods: loading, layout, verification, resolution and selection (JVMS 5.3 and 5.4).
//!
//! All of it is a cache that only grows, shared by every run of one class path. Nothing here runs Java code, touches
//! the heap or depends on the order of the questions, so a compiler may ask early. A failure is a value, which the
//! runtime throws when execution gets there.

mod access;
mod class;
mod define;
mod dispatch;
mod dynamic;
mod error;
pub mod library;
mod method;
mod resolve;
mod table;
mod verify;

pub use class::{Class, InitState, Layout, Origin};
pub use dispatch::{CallSite, Target};
pub use error::{LinkError, LinkResult, Linkage, whereabouts};
pub use method::{Method, Site};
pub use resolve::ObjectConstant;
pub use table::Handle;
pub use verify::Verification;

use crate::ClassPath;
use crate::heap::Object;
use jitfuzz_classfile::Primitive;
use jitfuzz_jit::Machine;
use jitfuzz_jit::abi::{
    ClassId, MAX_CLASSES, MAX_METHODS, MAX_STATICS, MethodId, Position, Selector, StaticSlot,
};
use rustc_hash::FxHashMap;
use table::{Ids, Owner, Table};

pub const OBJECT: &str = "java/lang/Object";

/// The ids that are set aside for the library and its array classes.
const LIBRARY_CLASSES: u32 = 1 << 11;
const LIBRARY_MEMBERS: u32 = 1 << 13;

pub struct Metadata {
    /// Its context mirrors the tables here for compiled code.
    pub machine: Machine,
    class_path: ClassPath,
    classes: Table<Class>,
    methods: Table<Method>,
    statics: Ids,
    selector_ids: Ids,
    library: Scope,
    program: Scope,
    /// The classes whose supertypes are being loaded.
    defining: Vec<String>,
    /// By their order in [`Primitive::ALL`].
    primitive_arrays: Vec<Handle<Class>>,
}

/// A way to find a class by its id.
pub trait FindClass: Fn(ClassId) -> Option<Handle<Class>> {}

impl<F: Fn(ClassId) -> Option<Handle<Class>>> FindClass for F {}

/// What is known by name or by key, for one [`Owner`].
#[derive(Default)]
struct Scope {
    classes: FxHashMap<String, LinkResult<Handle<Class>>>,
    /// Array classes by their component.
    arrays: FxHashMap<ClassId, Handle<Class>>,
    constants: FxHashMap<StaticSlot, ObjectConstant>,
    selectors: FxHashMap<(ClassId, MethodId), Selector>,
    dynamic_sites: FxHashMap<Position, LinkResult<CallSite>>,
}

impl Metadata {
    /// # Safety
    /// No [`Handle`] that it gives out may be used after it has been dropped.
    pub unsafe fn new(machine: Machine) -> Self {
        // SAFETY: the tables are dropped with the metadata, so this is the caller's promise.
        let (classes, methods) = unsafe {
            (
                Table::new(LIBRARY_CLASSES, MAX_CLASSES),
                Table::new(LIBRARY_MEMBERS, MAX_METHODS),
            )
        };
        let mut metadata = Self {
            machine,
            class_path: ClassPath::new(),
            classes,
            methods,
            statics: Ids::new(LIBRARY_MEMBERS, MAX_STATICS),
            selector_ids: Ids::new(LIBRARY_MEMBERS, i32::MAX as usize),
            library: Scope::default(),
            program: Scope::default(),
            defining: Vec::new(),
            primitive_arrays: Vec::new(),
        };
        metadata.primitive_arrays = Vec::from(Primitive::ALL.map(|primitive| {
            let element = metadata.primitive(Some(primitive));
            metadata
                .array_of(element)
                .expect("there is room for the first classes")
        }));
        metadata
    }

    pub fn class_path(&self) -> &ClassPath {
        &self.class_path
    }

    /// Frees the program's classes and methods, and takes another class path.
    ///
    /// # Safety
    /// No [`Handle`] to a class or method of the old program may be used again, so no run may be under way.
    pub unsafe fn set_class_path(&mut self, class_path: ClassPath) {
        self.class_path = class_path;
        self.program.classes.clear();
        self.program.arrays.clear();
        self.program.constants.clear();
        self.program.selectors.clear();
        self.program.dynamic_sites.clear();
        // SAFETY: the caller holds no handle to the program's entries, and `self.program` has just lost its own. The
        // library's entries never refer to a program's.
        unsafe {
            self.classes.drop_program();
            self.methods.drop_program();
        }
        self.statics.drop_program();
        self.selector_ids.drop_program();
    }

    #[inline(always)]
    pub fn class(&self, id: ClassId) -> Handle<Class> {
        self.find_class(id)
            .expect("an object's header names a class; is the reference stale?")
    }

    #[inline(always)]
    pub fn find_class(&self, id: ClassId) -> Option<Handle<Class>> {
        self.classes.get(id.0)
    }

    #[inline(always)]
    pub fn method(&self, id: MethodId) -> Handle<Method> {
        self.methods.get(id.0).expect("a method id names a method")
    }

    /// Borrows the machine mutably, together with lookups of classes and methods by id. The collector needs all three.
    pub fn split(
        &mut self,
    ) -> (
        &mut Machine,
        impl FindClass,
        impl Fn(MethodId) -> Handle<Method>,
    ) {
        let classes = &self.classes;
        let methods = &self.methods;
        let method = |id: MethodId| methods.get(id.0).expect("a method id names a method");
        (&mut self.machine, |id: ClassId| classes.get(id.0), method)
    }

    #[inline(always)]
    pub fn class_of(&self, object: Object) -> Handle<Class> {
        self.class(object.class())
    }

    pub fn site(&self, at: Position) -> Site {
        Site {
            method: self.method(at.method),
            bci: at.bci,
        }
    }

    #[inline]
    pub fn primitive_array(&self, element: Primitive) -> Handle<Class> {
        self.primitive_arrays[usize::from(element.code() - Primitive::Boolean.code())]
    }

    /// A class that the library is known to have.
    pub fn library_class(&mut self, name: &str) -> Handle<Class> {
        self.load(name)
            .unwrap_or_else(|error| panic!("the library is incomplete: {error}"))
    }

    fn scope(&mut self, owner: Owner) -> &mut Scope {
        match owner {
            Owner::Library => &mut self.library,
            Owner::Program => &mut self.program,
        }
    }

    fn new_static(&mut self, owner: Owner) -> LinkResult<StaticSlot> {
        self.statics
            .take(owner)
            .map(StaticSlot)
            .ok_or_else(|| too_many("static fields and constants"))
    }
}

fn too_many(what: &str) -> LinkError {
    LinkError::Unsupported(format!("this many {what}"))
}
