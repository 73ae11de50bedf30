//! Turns names into classes (JVMS 5.3): finds the file, loads the supertypes, and lays out the fields.

use super::class::FieldLayout;
use super::resolve::ObjectConstant;
use super::{
    Class, Handle, InitState, Layout, LinkError, LinkResult, Linkage, Metadata, Method, OBJECT,
    Origin, Owner,
};
use super::{library, too_many};
use crate::{ClassPathError, natives};
use jitfuzz_classfile::{
    Access, ClassFile, FieldType, Kind, MethodDescriptor, ParseError, Primitive,
};
use jitfuzz_jit::abi::{ClassEntry, ClassId, InterfaceEntry, MethodId, Selector, object};
use jitfuzz_jit::{Place, Storage};
use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

/// Loading, verification and initialization recurse over supertypes.
const MAX_SUPERTYPES: usize = 512;
const MAX_DIMENSIONS: usize = 255;
/// Array classes of library types belong to the library up to this many dimensions, which is all that its own code
/// uses. Deeper ones belong to the program, so that no series of programs can use up the library's ids.
const LIBRARY_DIMENSIONS: usize = 3;

/// A class before it has an id.
struct Outline {
    name: String,
    origin: Origin,
    access: Access,
    file: Option<Arc<ClassFile>>,
    superclass: Option<Handle<Class>>,
    interfaces: Vec<Handle<Class>>,
    component: Option<Handle<Class>>,
    /// Without itself.
    supertypes: Vec<ClassId>,
    layout: Layout,
    fields: Box<[FieldLayout]>,
}

impl Metadata {
    /// The class of an internal name or an array descriptor.
    pub fn load(&mut self, name: &str) -> LinkResult<Handle<Class>> {
        if name.starts_with('[') {
            return self.load_type(&FieldType::parse(name).map_err(malformed)?);
        }
        if let Some(known) = self
            .library
            .classes
            .get(name)
            .or_else(|| self.program.classes.get(name))
        {
            return known.clone();
        }
        if self.defining.iter().any(|it| it == name) {
            return Err(Linkage::ClassCircularity.with(name));
        }
        let built_in = library::find(name);
        if built_in.is_none() && self.defining.len() >= MAX_SUPERTYPES {
            return Err(too_many("supertypes"));
        }
        self.defining.push(name.into());
        let (owner, class) = match built_in {
            Some(file) => (Owner::Library, self.define(file, Origin::Library)),
            None => (
                Owner::Program,
                self.read(name)
                    .and_then(|file| self.define(file, Origin::Program)),
            ),
        };
        let name = self.defining.pop().expect("pushed above");
        // Do not remember that a supertype hit a limit: it may load well on its own, without its subclasses' depth.
        if self.defining.is_empty() || !matches!(class, Err(LinkError::Unsupported(_))) {
            self.scope(owner).classes.insert(name, class.clone());
        }
        class
    }

    fn load_type(&mut self, of: &FieldType) -> LinkResult<Handle<Class>> {
        match of {
            FieldType::Primitive(primitive) => Ok(self.primitive(Some(*primitive))),
            FieldType::Object(name) => self.load(name),
            FieldType::Array(component) => self
                .load_type(component)
                .and_then(|class| self.array_of(class)),
        }
    }

    /// Finds a class of the program, and checks its format.
    fn read(&self, name: &str) -> LinkResult<Arc<ClassFile>> {
        // As in a JDK, no program may add to `java.*`. That also keeps it out of the library's packages.
        let found = if name.starts_with("java/") {
            Ok(None)
        } else {
            self.class_path.find(name)
        };
        match found {
            Ok(Some(file)) if file.name == name => admit(file),
            Ok(Some(file)) => {
                Err(Linkage::NoClassDefFound.with(format!("{name} (wrong name: {})", file.name)))
            }
            Ok(None) if library::is_platform_name(name) => {
                Err(Linkage::NoClassDefFound.in_library(name))
            }
            Ok(None) => Err(LinkError::Missing(name.into())),
            Err(ref error @ ClassPathError::Class { ref cause, .. }) => {
                Err(linkage_of(cause).with(error.to_string()))
            }
            Err(error) => Err(Linkage::NoClassDefFound.with(error.to_string())),
        }
    }

    pub(super) fn define(
        &mut self,
        file: Arc<ClassFile>,
        origin: Origin,
    ) -> LinkResult<Handle<Class>> {
        let interfaces = file
            .interfaces
            .iter()
            .map(|name| self.load(name))
            .collect::<LinkResult<Vec<_>>>()?;
        let superclass = file
            .super_name
            .as_ref()
            .map(|name| self.load(name))
            .transpose()?;
        if superclass.is_none() && file.name != OBJECT {
            return Err(malformed(format!("{} has no superclass", file.name)));
        }
        let mut supertypes = Vec::new();
        for &id in superclass
            .iter()
            .chain(&interfaces)
            .flat_map(|parent| &parent.supertypes)
        {
            if id != ClassId::NONE && !supertypes.contains(&id) {
                supertypes.push(id);
            }
        }
        if supertypes.len() >= MAX_SUPERTYPES {
            return Err(too_many("supertypes"));
        }
        let owner = origin.owner();
        let (layout, fields) = self.lay_out(&file, superclass, owner)?;
        let class = self.add_class(Outline {
            name: file.name.clone(),
            origin,
            access: file.access,
            file: Some(file.clone()),
            superclass,
            interfaces,
            component: None,
            supertypes,
            layout,
            fields,
        })?;
        super::access::check_supertypes(class)?;
        let methods = (0..file.methods.len()).map(|index| self.add_method(class, &file, index));
        let methods = methods.collect::<LinkResult<_>>()?;
        self.publish(class, methods)
    }

    /// The class of a primitive type, or of `void`.
    pub fn primitive(&mut self, primitive: Option<Primitive>) -> Handle<Class> {
        let name = primitive.map_or("void", Primitive::name);
        // A program may have a class called `int`. No class name has a semicolon, so this key cannot clash.
        let key = format!("{name};");
        if let Some(Ok(class)) = self.library.classes.get(&key) {
            return *class;
        }
        let class = self.add_class(Outline {
            name: name.into(),
            origin: Origin::Library,
            access: Access::PUBLIC | Access::FINAL | Access::ABSTRACT,
            file: None,
            superclass: None,
            interfaces: Vec::new(),
            component: None,
            supertypes: Vec::new(),
            layout: Layout::Instance {
                end: object::DATA as u32,
                references: Box::default(),
            },
            fields: Box::default(),
        });
        self.library.classes.insert(key, class.clone());
        class.expect("there is room for the primitive types")
    }

    /// The class of arrays of `component`.
    pub fn array_of(&mut self, component: Handle<Class>) -> LinkResult<Handle<Class>> {
        let dimensions = 1 + component
            .name
            .bytes()
            .take_while(|&byte| byte == b'[')
            .count();
        let in_library = component.origin == Origin::Library && dimensions <= LIBRARY_DIMENSIONS;
        let (owner, origin) = if in_library {
            (Owner::Library, Origin::Library)
        } else {
            (Owner::Program, Origin::Program)
        };
        if let Some(&array) = self.scope(owner).arrays.get(&component.id) {
            return Ok(array);
        }
        if dimensions > MAX_DIMENSIONS {
            return Err(too_many("array dimensions"));
        }
        let is_named =
            |primitive: &Primitive| component.file.is_none() && component.name == primitive.name();
        let (name, element) = match Primitive::ALL.into_iter().find(is_named) {
            Some(primitive) => (format!("[{}", primitive.letter()), primitive.into()),
            None if dimensions > 1 => (format!("[{}", component.name), Storage::Ref),
            None => (format!("[L{};", component.name), Storage::Ref),
        };
        // Arrays are covariant, so each supertype of the component gives one of the array.
        let mut supertypes = Vec::new();
        for &id in &component.supertypes[1..component.supertypes.len() - 1] {
            supertypes.push(self.array_of(self.class(id))?.id);
        }
        let object = self.load(OBJECT)?;
        let interfaces = vec![
            self.load("java/lang/Cloneable")?,
            self.load("java/io/Serializable")?,
        ];
        supertypes.extend([object.id, interfaces[0].id, interfaces[1].id]);
        let array = self.add_class(Outline {
            name,
            origin,
            access: Access::PUBLIC | Access::FINAL | Access::ABSTRACT,
            file: None,
            superclass: Some(object),
            interfaces,
            component: Some(component),
            supertypes,
            layout: Layout::Array(element),
            fields: Box::default(),
        })?;
        self.scope(owner).arrays.insert(component.id, array);
        self.publish(array, Box::default())
    }

    fn lay_out(
        &mut self,
        file: &ClassFile,
        superclass: Option<Handle<Class>>,
        owner: Owner,
    ) -> LinkResult<(Layout, Box<[FieldLayout]>)> {
        let (mut end, mut references) = match superclass.as_ref().map(|class| &class.layout) {
            Some(Layout::Instance { end, references }) => (*end, references.to_vec()),
            _ => (object::DATA as u32, Vec::new()),
        };
        let mut fields = Vec::with_capacity(file.fields.len());
        for field in &file.fields {
            let storage = storage(&FieldType::parse(&field.descriptor).map_err(malformed)?);
            let place = if field.access.contains(Access::STATIC) {
                Place::Static(self.new_static(owner)?)
            } else {
                let offset = end.next_multiple_of(storage.size().into());
                end = offset + u32::from(storage.size());
                if storage == Storage::Ref {
                    references.push(offset);
                }
                Place::Instance(offset)
            };
            fields.push(FieldLayout { place, storage });
        }
        Ok((
            Layout::Instance {
                end,
                references: references.into(),
            },
            fields.into(),
        ))
    }

    fn add_class(&mut self, outline: Outline) -> LinkResult<Handle<Class>> {
        let Outline {
            name,
            origin,
            access,
            file,
            superclass,
            interfaces,
            component,
            supertypes,
            layout,
            fields,
        } = outline;
        let owner = origin.owner();
        let mirror = self.new_static(owner)?;
        let class = self.classes.add(owner, |id| Class {
            id: ClassId(id),
            name,
            origin,
            access,
            state: Cell::new(if file.is_some() {
                InitState::Waiting
            } else {
                InitState::Done
            }),
            file,
            superclass,
            interfaces,
            component,
            supertypes: [ClassId(id)]
                .into_iter()
                .chain(supertypes)
                .chain([ClassId::NONE])
                .collect(),
            layout,
            fields,
            mirror,
            members: OnceCell::new(),
            interface_table: RefCell::new(vec![InterfaceEntry {
                selector: Selector::END,
                method: MethodId::UNLINKED,
            }]),
            resolved: RefCell::default(),
            strict_verdict: OnceCell::new(),
            lenient_verdict: OnceCell::new(),
        });
        let class = class.ok_or_else(|| too_many("classes"))?;
        self.scope(owner)
            .constants
            .insert(mirror, ObjectConstant::Class(class));
        Ok(class)
    }

    fn add_method(
        &mut self,
        class: Handle<Class>,
        file: &Arc<ClassFile>,
        index: usize,
    ) -> LinkResult<Handle<Method>> {
        let declared = &file.methods[index];
        let descriptor = MethodDescriptor::parse(&declared.descriptor).map_err(malformed)?;
        // An initializer's flags are ignored (JVMS 4.6).
        let access = if declared.name == "<clinit>" {
            Access::STATIC
        } else {
            declared.access
        };
        let receiver = (!access.contains(Access::STATIC)).then_some(Kind::Ref);
        let arguments: Box<[Kind]> = receiver
            .into_iter()
            .chain(descriptor.params.iter().map(FieldType::kind))
            .collect();
        let argument_slots = arguments.iter().map(|kind| u32::from(kind.slots())).sum();
        let (locals, operands) = declared
            .code
            .as_ref()
            .map_or((0, 0), |code| (code.max_locals, code.max_stack));
        let local_slots = u32::from(locals).max(argument_slots);
        let is_built_in_native = class.origin == Origin::Library && access.contains(Access::NATIVE);
        let method = self.methods.add(class.owner(), |id| Method {
            id: MethodId(id),
            class,
            file: file.clone(),
            index,
            access,
            arguments,
            result: descriptor.result.as_ref().map(storage),
            argument_slots,
            local_slots,
            frame_slots: local_slots + 1 + u32::from(operands),
            virtual_index: Cell::new(None),
            native: is_built_in_native
                .then(|| natives::find(&file.name, &declared.name, &declared.descriptor))
                .flatten(),
            fused: OnceCell::new(),
            decoded: OnceCell::new(),
            body: OnceCell::new(),
            #[cfg(feature = "planted-bugs")]
            planted_body: OnceCell::new(),
            activity: Cell::new(None),
            plain_entry: Cell::new(false),
        });
        let method = method.ok_or_else(|| too_many("methods"))?;
        self.machine.reset_method(method.id);
        Ok(method)
    }

    /// Builds the virtual table, and shows the class to compiled code.
    fn publish(
        &mut self,
        class: Handle<Class>,
        methods: Box<[Handle<Method>]>,
    ) -> LinkResult<Handle<Class>> {
        let members = super::dispatch::members(class, methods)?;
        let members = class.members.get_or_init(|| members);
        let has_references = matches!(class.layout, Layout::Array(Storage::Ref));
        self.machine.context_mut().classes[class.id.index()] = ClassEntry {
            supertypes: class.supertypes.as_ptr(),
            virtual_table: members.virtual_ids.as_ptr(),
            interface_table: class.interface_table.borrow().as_ptr(),
            component: class
                .component
                .filter(|_| has_references)
                .map_or(ClassId::NONE, |component| component.id),
            ready: class.state.get() == InitState::Done,
        };
        Ok(class)
    }
}

/// Gives a class the guarantees of one that was parsed, on which the verifier and every tier rely. A class path may
/// hold classes that were built in memory, whose fields can hold anything.
fn admit(mut file: Arc<ClassFile>) -> LinkResult<Arc<ClassFile>> {
    if let Err(cause) = file.check_format() {
        return Err(linkage_of(&cause).with(format!("{}: {cause}", file.name)));
    }
    if file.version.is_preview() || file.is_value_class() || file.strict_fields().next().is_some() {
        let cause = "the embedded VM has no preview features, value classes or strict fields; use --vm hotspot";
        return Err(Linkage::UnsupportedClassVersion.with(format!("{}: {cause}", file.name)));
    }
    // The VM ignores an initializer's flags (JVMS 4.6), but the verifier and the compilers read these two from the
    // file. The parser resets them for the same reason.
    let has_misleading_flags = |method: &jitfuzz_classfile::Method| {
        method.name == "<clinit>"
            && (!method.is_static() || method.access.contains(Access::SYNCHRONIZED))
    };
    while let Some(index) = file.methods.iter().position(has_misleading_flags) {
        Arc::make_mut(&mut file).methods[index].access = Access::STATIC;
    }
    Ok(file)
}

/// The error that a program gets for a class that is malformed in this way.
fn linkage_of(cause: &ParseError) -> Linkage {
    match cause {
        ParseError::UnsupportedVersion(_) => Linkage::UnsupportedClassVersion,
        _ => Linkage::ClassFormat,
    }
}

fn storage(of: &FieldType) -> Storage {
    match of {
        FieldType::Primitive(primitive) => (*primitive).into(),
        FieldType::Object(_) | FieldType::Array(_) => Storage::Ref,
    }
}

pub(super) fn malformed(cause: impl ToString) -> LinkError {
    Linkage::ClassFormat.with(cause.to_string())
}
