//! Resolves the classes, fields and constants that instructions name (JVMS 5.4.3).

use super::access::{Member, check_class};
use super::define::malformed;
use super::{
    CallSite, Class, Handle, LinkError, LinkResult, Linkage, Metadata, Method, OBJECT, Origin, Site,
};
use jitfuzz_classfile::{self as classfile, Access, ConstantPool, CpIndex, Kind, Opcode};
use jitfuzz_jit::abi::StaticSlot;
use jitfuzz_jit::{Constant, Place, Storage};
use std::rc::Rc;

/// From this version on, a final field may be set only in an initializer.
const STRICT_FINALS: u16 = 53;

/// What a pool entry has been resolved to.
#[derive(Clone, Copy)]
pub(super) enum Resolved {
    Class(Handle<Class>),
    /// The class of an `anewarray`, whose component is the entry's own.
    Array(Handle<Class>),
    Field(Field),
    /// One entry may serve several kinds of invoke, so this is the latest.
    Call(Opcode, CallSite),
    String(StaticSlot),
}

#[derive(Clone, Copy)]
pub struct Field {
    /// The class that declares it.
    pub class: Handle<Class>,
    pub place: Place,
    pub storage: Storage,
    is_final: bool,
}

/// What belongs in the slot of a [`Constant::Object`].
#[derive(Clone)]
pub enum ObjectConstant {
    String(Rc<[u16]>),
    Class(Handle<Class>),
}

impl Class {
    pub(super) fn pool(&self) -> &ConstantPool {
        &self
            .file
            .as_ref()
            .expect("a class with code has a file")
            .pool
    }

    #[inline]
    pub(super) fn cached(&self, index: CpIndex) -> Option<Resolved> {
        self.resolved.borrow().get(index.index()).copied().flatten()
    }

    pub(super) fn cache(&self, index: CpIndex, resolved: Resolved) {
        let mut entries = self.resolved.borrow_mut();
        entries.resize(self.pool().entries().len(), None);
        entries[index.index()] = Some(resolved);
    }
}

impl Metadata {
    /// The class that `from` means by `name`.
    pub(super) fn resolve_name(
        &mut self,
        from: Handle<Class>,
        name: &str,
    ) -> LinkResult<Handle<Class>> {
        let class = match self.load_unless_own(from, name) {
            Err(LinkError::Missing(missing))
                if name.starts_with('[') && name.contains(&format!("L{missing};")) =>
            {
                Err(LinkError::Missing(name.into()))
            }
            other => other,
        }?;
        check_class(from, class)?;
        Ok(class)
    }

    /// A hidden class can be found only by itself.
    fn load_unless_own(&mut self, from: Handle<Class>, name: &str) -> LinkResult<Handle<Class>> {
        if name == from.name {
            Ok(from)
        } else {
            self.load(name)
        }
    }

    fn resolve_class(&mut self, from: Handle<Class>, index: CpIndex) -> LinkResult<Handle<Class>> {
        match from.cached(index) {
            Some(Resolved::Class(class)) => Ok(class),
            Some(Resolved::Array(array)) => Ok(array.component.expect("an array has a component")),
            _ => {
                let class =
                    self.resolve_name(from, from.pool().class_name(index).map_err(malformed)?)?;
                from.cache(index, Resolved::Class(class));
                Ok(class)
            }
        }
    }

    /// The class that a `new`, `anewarray` or `multianewarray` makes, or that a `checkcast` or `instanceof` tests.
    pub fn class_at(&mut self, site: Site) -> LinkResult<Handle<Class>> {
        let from = site.method.class;
        let index = site.pool_index();
        let opcode = site.opcode();
        if let (Opcode::Anewarray, Some(Resolved::Array(array))) = (opcode, from.cached(index)) {
            return Ok(array);
        }
        let class = self.resolve_class(from, index)?;
        match opcode {
            Opcode::Anewarray => self
                .array_of(class)
                .inspect(|&array| from.cache(index, Resolved::Array(array))),
            Opcode::New if !class.is_concrete() => {
                Err(Linkage::Instantiation.with(class.java_name()))
            }
            _ => Ok(class),
        }
    }

    /// The class that a handler of `method` catches. One that does not resolve catches nothing.
    pub fn catch_type(&mut self, method: Handle<Method>, index: CpIndex) -> Option<Handle<Class>> {
        self.resolve_class(method.class, index).ok()
    }

    /// The operand of an `ldc`, `ldc_w` or `ldc2_w`.
    pub fn constant_at(&mut self, site: Site) -> LinkResult<Constant> {
        self.constant(site.method.class, site.pool_index())
    }

    pub fn constant(&mut self, from: Handle<Class>, index: CpIndex) -> LinkResult<Constant> {
        use classfile::Constant as Entry;
        Ok(match *from.pool().get(index) {
            Entry::Integer(value) => Constant::Number(Kind::Int, (value as u32).into()),
            Entry::Float(bits) => Constant::Number(Kind::Float, bits.into()),
            Entry::Long(value) => Constant::Number(Kind::Long, value as u64),
            Entry::Double(bits) => Constant::Number(Kind::Double, bits),
            Entry::Class(_) => Constant::Object(self.resolve_class(from, index)?.mirror),
            Entry::String(_) => Constant::Object(self.resolve_string(from, index)?),
            Entry::MethodHandle(..) | Entry::MethodType(_) | Entry::Dynamic(..) => {
                let what = format!(
                    "a method handle, method type or dynamic constant in {}",
                    from.java_name()
                );
                return Err(LinkError::Unsupported(what));
            }
            _ => {
                return Err(malformed(format!(
                    "constant {index} of {} cannot be loaded",
                    from.name
                )));
            }
        })
    }

    fn resolve_string(&mut self, from: Handle<Class>, index: CpIndex) -> LinkResult<StaticSlot> {
        if let Some(Resolved::String(slot)) = from.cached(index) {
            return Ok(slot);
        }
        let text = from.pool().string(index).map_err(malformed)?;
        let slot = self.new_static(from.owner())?;
        self.scope(from.owner())
            .constants
            .insert(slot, ObjectConstant::String(text.into()));
        from.cache(index, Resolved::String(slot));
        Ok(slot)
    }

    pub fn object_constant(&self, slot: StaticSlot) -> ObjectConstant {
        let constant = self
            .program
            .constants
            .get(&slot)
            .or_else(|| self.library.constants.get(&slot));
        constant.expect("the slot was made for a constant").clone()
    }

    /// The field of a `getfield`, `putfield`, `getstatic` or `putstatic`. It is static if and only if the opcode is.
    pub fn field_at(&mut self, site: Site) -> LinkResult<Field> {
        let from = site.method.class;
        let index = site.pool_index();
        let opcode = site.opcode();
        let field = match from.cached(index) {
            Some(Resolved::Field(field)) => field,
            _ => self.resolve_field(from, index)?,
        };
        let wants_static = matches!(opcode, Opcode::Getstatic | Opcode::Putstatic);
        let (sort, initializer) = if wants_static {
            ("static", "<clinit>")
        } else {
            ("non-static", "<init>")
        };
        let name = || {
            let name = from.pool().member(index).map_or("", |member| member.name);
            format!("field {}.{name}", field.class.java_name())
        };
        if wants_static != matches!(field.place, Place::Static(_)) {
            return Err(
                Linkage::IncompatibleClassChange.with(format!("Expected {sort} {}", name()))
            );
        }
        if field.is_final && matches!(opcode, Opcode::Putfield | Opcode::Putstatic) {
            let refuse = |place| {
                let message = format!(
                    "Update to {sort} final {} attempted from a different {place}",
                    name()
                );
                Err(Linkage::IllegalAccess.with(message))
            };
            if field.class != from {
                return refuse(format!(
                    "class ({}) than the field's declaring class",
                    from.java_name()
                ));
            }
            if site.method.file.version.major >= STRICT_FINALS && site.method.name() != initializer
            {
                return refuse(format!(
                    "method ({}) than the initializer method {initializer} ",
                    site.method.name()
                ));
            }
        }
        Ok(field)
    }

    fn resolve_field(&mut self, from: Handle<Class>, index: CpIndex) -> LinkResult<Field> {
        let wanted = from.pool().member(index).map_err(malformed)?;
        let named_in = self.resolve_name(from, wanted.class)?;
        let Some((class, position, access)) = find_field(named_in, wanted.name, wanted.descriptor)
        else {
            return Err(if self.has_library_members(named_in) {
                Linkage::NoSuchField.in_library(&format!(
                    "{}.{}",
                    named_in.java_name(),
                    wanted.name
                ))
            } else {
                Linkage::NoSuchField.with(wanted.name)
            });
        };
        let describe = || format!("field {}.{}", class.java_name(), wanted.name);
        self.check_member(
            from,
            Member {
                access,
                declared_in: class,
                named_in,
            },
            describe,
        )?;
        let layout = class.fields[position];
        let is_final = access.contains(Access::FINAL);
        let field = Field {
            class,
            place: layout.place,
            storage: layout.storage,
            is_final,
        };
        from.cache(index, Resolved::Field(field));
        Ok(field)
    }

    /// Whether a member that `class` lacks may be one that the library leaves out of a supertype other than `Object`.
    pub(super) fn has_library_members(&self, class: Handle<Class>) -> bool {
        let mut supertypes = class
            .supertypes
            .iter()
            .filter_map(|&id| self.find_class(id));
        supertypes.any(|it| it.origin == Origin::Library && it.name != OBJECT)
    }
}

/// The declaring class, with the field's position and flags (JVMS 5.4.3.2).
fn find_field(
    class: Handle<Class>,
    name: &str,
    descriptor: &str,
) -> Option<(Handle<Class>, usize, Access)> {
    // Interfaces can be reached along many paths. Without `seen`, the walk could take exponential time.
    let mut pending = vec![class];
    let mut seen = Vec::new();
    while let Some(class) = pending.pop() {
        if seen.contains(&class.id) {
            continue;
        }
        seen.push(class.id);
        let fields = class.file.as_ref().map_or(&[][..], |file| &file.fields);
        if let Some(position) = fields
            .iter()
            .position(|it| it.name == name && it.descriptor == descriptor)
        {
            return Some((class, position, fields[position].access));
        }
        pending.extend(class.superclass.iter().chain(class.interfaces.iter().rev()));
    }
    None
}
