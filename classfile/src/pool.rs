//! The constant pool (JVMS 4.4): typed access by index, and adders that reuse an equal entry.

use std::fmt;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

/// An index into the constant pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CpIndex(pub u16);

impl CpIndex {
    /// The position, for indexing.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for CpIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

/// One entry of the pool.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// Index 0, and the index after a `Long` or a `Double`.
    Unusable,
    /// Text.
    Utf8(String),
    /// A `Utf8` entry with an unpaired surrogate, which only a string constant may use here.
    Utf16(Vec<u16>),
    /// An `int`.
    Integer(i32),
    /// The bits of a `float`.
    Float(u32),
    /// A `long`.
    Long(i64),
    /// The bits of a `double`.
    Double(u64),
    /// A class, by its name.
    Class(CpIndex),
    /// A string, by its text.
    String(CpIndex),
    /// A field or a method: its sort, its `Class` and its `NameAndType`.
    Member(MemberKind, CpIndex, CpIndex),
    /// A name and a descriptor.
    NameAndType(CpIndex, CpIndex),
    /// What to do with which `Member`.
    MethodHandle(HandleKind, CpIndex),
    /// A method descriptor.
    MethodType(CpIndex),
    /// A computed constant: its position among the bootstrap methods, and its `NameAndType`.
    Dynamic(u16, CpIndex),
    /// A call site: its position among the bootstrap methods, and its `NameAndType`.
    InvokeDynamic(u16, CpIndex),
    /// A module, by its name.
    Module(CpIndex),
    /// A package, by its name.
    Package(CpIndex),
}

/// The three sorts of member reference. The value is the pool tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum MemberKind {
    /// A `Fieldref`.
    Field = 9,
    /// A `Methodref`.
    Method,
    /// An `InterfaceMethodref`.
    InterfaceMethod,
}

/// What a method handle does (JVMS 5.4.3.5). The value is its `reference_kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum HandleKind {
    /// `getfield`
    GetField = 1,
    /// `getstatic`
    GetStatic,
    /// `putfield`
    PutField,
    /// `putstatic`
    PutStatic,
    /// `invokevirtual`
    InvokeVirtual,
    /// `invokestatic`
    InvokeStatic,
    /// `invokespecial`
    InvokeSpecial,
    /// `new`, then `invokespecial` of a constructor.
    NewInvokeSpecial,
    /// `invokeinterface`
    InvokeInterface,
}

/// A reference to a field or a method, with its names looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemberRef<'a> {
    /// Its sort.
    pub kind: MemberKind,
    /// The class to look in.
    pub class: &'a str,
    /// The member's name.
    pub name: &'a str,
    /// The member's descriptor.
    pub descriptor: &'a str,
}

/// A call site or a computed constant, with its names looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DynamicRef<'a> {
    /// Its position in [`ClassFile::bootstrap_methods`](crate::ClassFile::bootstrap_methods).
    pub bootstrap: u16,
    /// The name passed to the bootstrap method.
    pub name: &'a str,
    /// A call site's method descriptor, or a constant's field descriptor.
    pub descriptor: &'a str,
}

/// An index that is out of range, or whose entry is of the wrong sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("constant {index} is not {expected}")]
pub struct PoolError {
    pub(crate) index: CpIndex,
    pub(crate) expected: &'static str,
}

/// A class's constants.
///
/// The adders never fail. A pool that has outgrown the format is refused when its class is written.
#[derive(Clone, Debug)]
pub struct ConstantPool {
    entries: Vec<Constant>,
    /// The first `hashed` entries by their hash. Only adders fill it, so reading a class never pays for it.
    by_hash: FxHashMap<u64, CpIndex>,
    hashed: usize,
}

impl Default for ConstantPool {
    fn default() -> ConstantPool {
        ConstantPool::from_entries(vec![Constant::Unusable])
    }
}

impl ConstantPool {
    /// An empty pool.
    pub fn new() -> ConstantPool {
        ConstantPool::default()
    }

    pub(crate) fn from_entries(entries: Vec<Constant>) -> ConstantPool {
        ConstantPool {
            entries,
            by_hash: FxHashMap::default(),
            hashed: 0,
        }
    }

    /// Changes the text of each string constant. No name changes with it.
    #[doc(hidden)]
    pub fn change_strings(&mut self, change: impl Fn(&str) -> String) {
        let mut entries = self.entries.clone();
        for index in 0..entries.len() {
            if let Constant::String(text) = entries[index]
                && let Ok(old) = self.utf8(text)
                && change(old) != old
            {
                entries[index] = Constant::String(CpIndex(entries.len() as u16));
                entries.push(Constant::Utf8(change(old)));
            }
        }
        *self = Self::from_entries(entries);
    }

    /// Every entry at its index, from the unusable entry 0.
    pub fn entries(&self) -> &[Constant] {
        &self.entries
    }

    /// The entry at `index`, which is `Unusable` when out of range.
    #[inline]
    pub fn get(&self, index: CpIndex) -> &Constant {
        self.entries
            .get(index.index())
            .unwrap_or(&Constant::Unusable)
    }

    /// The text of a `Utf8` entry.
    pub fn utf8(&self, index: CpIndex) -> Result<&str, PoolError> {
        match self.get(index) {
            Constant::Utf8(text) => Ok(text),
            _ => Err(PoolError {
                index,
                expected: "Unicode text",
            }),
        }
    }

    /// The name in a `Class` entry: an internal name, or an array's descriptor.
    pub fn class_name(&self, index: CpIndex) -> Result<&str, PoolError> {
        match self.get(index) {
            Constant::Class(name) => self.utf8(*name),
            _ => Err(PoolError {
                index,
                expected: "a class",
            }),
        }
    }

    /// The UTF-16 units of a `String` entry.
    pub fn string(&self, index: CpIndex) -> Result<Vec<u16>, PoolError> {
        match self.get(index) {
            Constant::String(text) => match self.get(*text) {
                Constant::Utf16(units) => Ok(units.clone()),
                _ => Ok(self.utf8(*text)?.encode_utf16().collect()),
            },
            _ => Err(PoolError {
                index,
                expected: "a string",
            }),
        }
    }

    /// The name and the descriptor of a `NameAndType` entry.
    pub fn name_and_type(&self, index: CpIndex) -> Result<(&str, &str), PoolError> {
        match self.get(index) {
            Constant::NameAndType(name, descriptor) => {
                Ok((self.utf8(*name)?, self.utf8(*descriptor)?))
            }
            _ => Err(PoolError {
                index,
                expected: "a name and type",
            }),
        }
    }

    /// A reference to a field, a method or an interface method.
    pub fn member(&self, index: CpIndex) -> Result<MemberRef<'_>, PoolError> {
        let &Constant::Member(kind, class, name_and_type) = self.get(index) else {
            return Err(PoolError {
                index,
                expected: "a field or a method",
            });
        };
        let (name, descriptor) = self.name_and_type(name_and_type)?;
        Ok(MemberRef {
            kind,
            class: self.class_name(class)?,
            name,
            descriptor,
        })
    }

    /// A `MethodHandle` entry.
    pub fn method_handle(&self, index: CpIndex) -> Result<(HandleKind, MemberRef<'_>), PoolError> {
        match self.get(index) {
            Constant::MethodHandle(kind, member) => Ok((*kind, self.member(*member)?)),
            _ => Err(PoolError {
                index,
                expected: "a method handle",
            }),
        }
    }

    /// The descriptor of a `MethodType` entry.
    pub fn method_type(&self, index: CpIndex) -> Result<&str, PoolError> {
        match self.get(index) {
            Constant::MethodType(descriptor) => self.utf8(*descriptor),
            _ => Err(PoolError {
                index,
                expected: "a method type",
            }),
        }
    }

    /// An `InvokeDynamic` or a `Dynamic` entry.
    pub fn dynamic(&self, index: CpIndex) -> Result<DynamicRef<'_>, PoolError> {
        let (&Constant::InvokeDynamic(bootstrap, name_and_type)
        | &Constant::Dynamic(bootstrap, name_and_type)) = self.get(index)
        else {
            return Err(PoolError {
                index,
                expected: "a call site or a computed constant",
            });
        };
        let (name, descriptor) = self.name_and_type(name_and_type)?;
        Ok(DynamicRef {
            bootstrap,
            name,
            descriptor,
        })
    }

    /// Adds an entry, unless an equal one is there.
    pub fn add(&mut self, constant: Constant) -> CpIndex {
        if let Constant::Utf8(text) = &constant {
            return self.add_utf8(text);
        }
        let hash = hash_of(&constant);
        self.find(hash)
            .filter(|&index| *self.get(index) == constant)
            .unwrap_or_else(|| self.push(hash, constant))
    }

    /// Adds text.
    pub fn add_utf8(&mut self, text: &str) -> CpIndex {
        let hash = FxBuildHasher.hash_one(text);
        let found = self
            .find(hash)
            .filter(|&index| self.utf8(index) == Ok(text));
        found.unwrap_or_else(|| self.push(hash, Constant::Utf8(text.into())))
    }

    /// Adds an `int`.
    pub fn add_int(&mut self, value: i32) -> CpIndex {
        self.add(Constant::Integer(value))
    }

    /// Adds a `long`.
    pub fn add_long(&mut self, value: i64) -> CpIndex {
        self.add(Constant::Long(value))
    }

    /// Adds a `float`, bit for bit.
    pub fn add_float(&mut self, value: f32) -> CpIndex {
        self.add(Constant::Float(value.to_bits()))
    }

    /// Adds a `double`, bit for bit.
    pub fn add_double(&mut self, value: f64) -> CpIndex {
        self.add(Constant::Double(value.to_bits()))
    }

    /// Adds a class, by its internal name or an array's descriptor.
    pub fn add_class(&mut self, name: &str) -> CpIndex {
        let name = self.add_utf8(name);
        self.add(Constant::Class(name))
    }

    /// Adds a string.
    pub fn add_string(&mut self, text: &str) -> CpIndex {
        let text = self.add_utf8(text);
        self.add(Constant::String(text))
    }

    /// Adds a string that may hold unpaired surrogates.
    pub fn add_string_utf16(&mut self, units: &[u16]) -> CpIndex {
        let text = self.add(
            String::from_utf16(units)
                .map_or_else(|_| Constant::Utf16(units.into()), Constant::Utf8),
        );
        self.add(Constant::String(text))
    }

    /// Adds a name and a descriptor.
    pub fn add_name_and_type(&mut self, name: &str, descriptor: &str) -> CpIndex {
        let constant = Constant::NameAndType(self.add_utf8(name), self.add_utf8(descriptor));
        self.add(constant)
    }

    /// Adds a reference to a member of any sort.
    pub fn add_member(&mut self, member: MemberRef<'_>) -> CpIndex {
        let class = self.add_class(member.class);
        let name_and_type = self.add_name_and_type(member.name, member.descriptor);
        self.add(Constant::Member(member.kind, class, name_and_type))
    }

    /// Adds a reference to a field.
    pub fn add_field(&mut self, class: &str, name: &str, descriptor: &str) -> CpIndex {
        self.add_member(MemberRef {
            kind: MemberKind::Field,
            class,
            name,
            descriptor,
        })
    }

    /// Adds a reference to a class's method.
    pub fn add_method(&mut self, class: &str, name: &str, descriptor: &str) -> CpIndex {
        self.add_member(MemberRef {
            kind: MemberKind::Method,
            class,
            name,
            descriptor,
        })
    }

    /// Adds a reference to an interface's method.
    pub fn add_interface_method(&mut self, class: &str, name: &str, descriptor: &str) -> CpIndex {
        self.add_member(MemberRef {
            kind: MemberKind::InterfaceMethod,
            class,
            name,
            descriptor,
        })
    }

    fn find(&mut self, hash: u64) -> Option<CpIndex> {
        for (index, entry) in self.entries.iter().enumerate().skip(self.hashed) {
            self.by_hash
                .entry(hash_of(entry))
                .or_insert(CpIndex(index as u16));
        }
        self.hashed = self.entries.len();
        self.by_hash.get(&hash).copied()
    }

    fn push(&mut self, hash: u64, constant: Constant) -> CpIndex {
        let index = CpIndex(u16::try_from(self.entries.len()).unwrap_or(u16::MAX));
        let takes_two = matches!(constant, Constant::Long(_) | Constant::Double(_));
        self.entries.push(constant);
        if takes_two {
            self.entries.push(Constant::Unusable);
        }
        self.by_hash.insert(hash, index);
        self.hashed = self.entries.len();
        index
    }
}

fn hash_of(constant: &Constant) -> u64 {
    match constant {
        Constant::Utf8(text) => FxBuildHasher.hash_one(text.as_str()),
        other => FxBuildHasher.hash_one(other),
    }
}
