//! Bytes to the model, with the format checks of JVMS 4.8.
//!
//! In a class that was read, every pool entry refers to entries of the right sort, every name and descriptor is well
//! formed, and the flags are a legal set. The bytecode itself is left to the verifier. The flags of a preview, or of a
//! version after Java 25, are left to the JVM that loads the class.

mod attributes;
mod code;
mod constants;
mod format;
mod members;

pub(crate) use code::EARLY_LARVAL;
use rustc_hash::FxHashSet;

use crate::{Access, ClassFile, ConstantPool, CpIndex, PoolError, Version};

/// The size of the largest class file that is read.
pub const MAX_CLASS_BYTES: usize = 16 << 20;

pub(crate) const MAGIC: [u8; 4] = [0xca, 0xfe, 0xba, 0xbe];

/// Why some bytes are not a class that can be loaded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseError {
    /// There are more than [`MAX_CLASS_BYTES`].
    #[error("the class file is larger than the limit of 16 MiB")]
    TooLarge,
    /// The magic number is missing.
    #[error("not a class file: it does not start with 0xCAFEBABE")]
    NotAClass,
    /// No JVM loads this version.
    #[error("class file version {}.{} is not supported by any JVM", .0.major, .0.minor)]
    UnsupportedVersion(Version),
    /// The file, or an attribute in it, ends too soon.
    #[error("the class file is truncated")]
    Truncated,
    /// An index leads to the wrong sort of constant.
    #[error("malformed class file: {0}")]
    Pool(#[from] PoolError),
    /// Another rule of the format is broken.
    #[error("malformed class file: {0}")]
    Malformed(String),
}

type Parsed<T> = Result<T, ParseError>;

/// Refuses the class with a formatted reason unless the condition holds.
macro_rules! require {
    ($condition:expr, $($reason:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::ParseError::Malformed(format!($($reason)+)));
        }
    }};
}
use require;

/// The bytes that are yet to be read.
struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn bytes(&mut self, count: usize) -> Parsed<&'a [u8]> {
        self.0.split_off(..count).ok_or(ParseError::Truncated)
    }

    fn array<const N: usize>(&mut self) -> Parsed<[u8; N]> {
        let (first, rest) = self.0.split_first_chunk().ok_or(ParseError::Truncated)?;
        self.0 = rest;
        Ok(*first)
    }

    fn u8(&mut self) -> Parsed<u8> {
        self.array().map(u8::from_be_bytes)
    }

    fn u16(&mut self) -> Parsed<u16> {
        self.array().map(u16::from_be_bytes)
    }

    fn u32(&mut self) -> Parsed<u32> {
        self.array().map(u32::from_be_bytes)
    }

    fn index(&mut self) -> Parsed<CpIndex> {
        self.u16().map(CpIndex)
    }

    fn optional_index(&mut self) -> Parsed<Option<CpIndex>> {
        Ok(Some(self.index()?).filter(|index| index.0 != 0))
    }

    /// A 16-bit count, and that many items.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let count = usize::from(self.u16()?);
        let mut items = Vec::with_capacity(count.min(self.0.len()));
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn class_names(&mut self, pool: &ConstantPool) -> Parsed<Vec<String>> {
        self.list(|input| Ok(pool.class_name(input.index()?)?.into()))
    }
}

impl ClassFile {
    /// Reads a class and checks its format. Its code is not verified.
    pub fn parse(bytes: &[u8]) -> Result<ClassFile, ParseError> {
        if bytes.len() > MAX_CLASS_BYTES {
            return Err(ParseError::TooLarge);
        }
        let input = &mut Input(bytes);
        if input.array()? != MAGIC {
            return Err(ParseError::NotAClass);
        }
        let version = Version {
            minor: input.u16()?,
            major: input.u16()?,
        };
        if !version.is_legal() {
            return Err(ParseError::UnsupportedVersion(version));
        }
        let pool = constants::read(input, version)?;
        let mut class = ClassFile {
            version,
            access: members::class_flags(Access(input.u16()?), version)?,
            name: pool.class_name(input.index()?)?.into(),
            super_name: input
                .optional_index()?
                .map(|index| pool.class_name(index))
                .transpose()?
                .map(String::from),
            interfaces: input.class_names(&pool)?,
            ..ClassFile::default()
        };
        check_supertypes(&class)?;
        class.fields = input.list(|input| members::field(input, &pool, &class))?;
        class.methods = input.list(|input| members::method(input, &pool, &class))?;
        check_distinct(
            "field",
            class
                .fields
                .iter()
                .map(|field| (&*field.name, &*field.descriptor)),
        )?;
        check_distinct(
            "method",
            class
                .methods
                .iter()
                .map(|method| (&*method.name, &*method.descriptor)),
        )?;
        class.attributes = attributes::of_class(input, &pool, &mut class)?;
        require!(
            input.0.is_empty(),
            "{} bytes follow the end of the class",
            input.0.len()
        );
        class.pool = pool;
        constants::check(&class)?;
        Ok(class)
    }
}

fn check_supertypes(class: &ClassFile) -> Parsed<()> {
    const OBJECT: &str = "java/lang/Object";
    for name in [&class.name]
        .into_iter()
        .chain(&class.super_name)
        .chain(&class.interfaces)
    {
        require!(
            !name.starts_with('['),
            "the array type {name} stands where a class must"
        );
    }
    let is_root = class.name == OBJECT || class.access.contains(Access::MODULE);
    require!(
        class.super_name.is_some() || is_root,
        "{} has no superclass",
        class.name
    );
    require!(
        !class.is_interface() || class.super_name.as_deref() == Some(OBJECT),
        "the superclass of an interface must be {OBJECT}"
    );
    check_distinct(
        "interface",
        class.interfaces.iter().map(|name| (&**name, "")),
    )
}

fn check_distinct<'a>(
    what: &str,
    members: impl ExactSizeIterator<Item = (&'a str, &'a str)>,
) -> Parsed<()> {
    if members.len() > 1 {
        let mut seen = FxHashSet::with_capacity_and_hasher(members.len(), Default::default());
        for (name, descriptor) in members {
            require!(
                seen.insert((name, descriptor)),
                "the {what} {name}{descriptor} is declared twice"
            );
        }
    }
    Ok(())
}
