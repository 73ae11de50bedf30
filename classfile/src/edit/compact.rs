//! Drops the constants and bootstrap methods that nothing refers to.
//!
//! It marks the constants that fields and code name, and all that those refer to. It moves the
//! marked ones down in their order, and rewrites each index in place. No index grows, so each fits
//! its old operand: the code keeps its length, and no bci changes.
//!
//! An attribute that is kept as bytes may hold an index anywhere, and cannot be rewritten. So any two
//! of its bytes mark a constant, and nothing up to the last of those moves.

use crate::{
    Attribute, BootstrapMethod, ClassFile, Code, Constant, ConstantPool, CpIndex, DecodeError,
    FrameLocals,
};
use crate::{Opcode, Operand, VerificationType, instructions};

impl ClassFile {
    /// Keeps only the constants that are used, in their order. The class must be one that [`ClassFile::parse`] accepts.
    pub fn compact_pool(&mut self) -> Result<(), DecodeError> {
        let mut used = vec![false; self.pool.entries().len()];
        let bytes = self.other_attributes().flat_map(|it| it.bytes.windows(2));
        let mut pending: Vec<_> = bytes
            .map(|pair| CpIndex(u16::from_be_bytes([pair[0], pair[1]])))
            .filter(|&index| *self.pool.get(index) != Constant::Unusable)
            .collect();
        let last_pinned = pending.iter().map(|it| it.index()).max().unwrap_or(0);
        self.each_root(|index| pending.push(*index))?;
        let mut bootstraps = Vec::new();
        while let Some(index) = pending.pop() {
            if used.get(index.index()) != Some(&false)
                || *self.pool.get(index) == Constant::Unusable
            {
                continue;
            }
            used[index.index()] = true;
            let mut constant = self.pool.get(index).clone();
            pending.extend(
                references(&mut constant)
                    .into_iter()
                    .flatten()
                    .map(|index| *index),
            );
            if let Constant::Dynamic(bootstrap, _) | Constant::InvokeDynamic(bootstrap, _) =
                constant
            {
                let method = &self.bootstrap_methods[usize::from(bootstrap)];
                pending.extend(method.arguments.iter().chain([&method.handle]));
                bootstraps.push(bootstrap);
            }
        }
        bootstraps.sort_unstable();
        bootstraps.dedup();

        // An index never grows, so the operand of an `ldc` still fits its byte.
        let mut entries = vec![Constant::Unusable];
        let mut moved = vec![CpIndex(0); used.len()];
        for (old, constant) in self
            .pool
            .entries()
            .iter()
            .enumerate()
            .filter(|&(old, _)| used[old])
        {
            if old <= last_pinned {
                entries.resize(old, Constant::Utf8(String::new()));
            }
            moved[old] = CpIndex(entries.len() as u16);
            entries.push(constant.clone());
            if matches!(constant, Constant::Long(_) | Constant::Double(_)) {
                entries.push(Constant::Unusable);
            }
        }
        let new = |index: &CpIndex| moved.get(index.index()).copied().unwrap_or(CpIndex(0));
        for constant in &mut entries {
            references(constant)
                .into_iter()
                .flatten()
                .for_each(|index| *index = new(index));
            if let Constant::Dynamic(bootstrap, _) | Constant::InvokeDynamic(bootstrap, _) =
                constant
            {
                *bootstrap = bootstraps.partition_point(|kept| kept < bootstrap) as u16;
            }
        }
        let kept = bootstraps
            .iter()
            .map(|&old| &self.bootstrap_methods[usize::from(old)]);
        self.bootstrap_methods = kept
            .map(|it| BootstrapMethod {
                handle: new(&it.handle),
                arguments: it.arguments.iter().map(new).collect(),
            })
            .collect();
        self.pool = ConstantPool::from_entries(entries);
        self.each_root(|index| *index = new(index))
    }

    /// The lists of attributes that are kept as bytes: those of the class, its components, its members and their code.
    pub fn attribute_lists(&mut self) -> impl Iterator<Item = &mut Vec<Attribute>> {
        let of_methods = self.methods.iter_mut().flat_map(|method| {
            let of_code = method.code.as_mut().map(|code| &mut code.attributes);
            of_code.into_iter().chain([&mut method.attributes])
        });
        (self.fields.iter_mut().map(|it| &mut it.attributes))
            .chain(
                self.record_components
                    .iter_mut()
                    .map(|it| &mut it.attributes),
            )
            .chain(of_methods)
            .chain([&mut self.attributes])
    }

    /// All that those lists hold.
    pub fn other_attributes(&self) -> impl Iterator<Item = &Attribute> {
        let of_methods = self.methods.iter().flat_map(|method| {
            let of_code = method.code.iter().flat_map(|code| &code.attributes);
            of_code.chain(&method.attributes)
        });
        (self.fields.iter().flat_map(|it| &it.attributes))
            .chain(self.record_components.iter().flat_map(|it| &it.attributes))
            .chain(of_methods)
            .chain(&self.attributes)
    }

    /// Calls `visit` with each pool index that the fields and the methods hold.
    fn each_root(&mut self, mut visit: impl FnMut(&mut CpIndex)) -> Result<(), DecodeError> {
        self.fields
            .iter_mut()
            .filter_map(|field| field.constant.as_mut())
            .for_each(&mut visit);
        self.methods
            .iter_mut()
            .filter_map(|it| it.code.as_mut())
            .try_for_each(|code| each_in_code(code, &mut visit))
    }
}

fn each_in_code(code: &mut Code, visit: &mut impl FnMut(&mut CpIndex)) -> Result<(), DecodeError> {
    for instruction in instructions(&code.bytes).collect::<Result<Vec<_>, _>>()? {
        if let Operand::Pool(mut index)
        | Operand::MultiArray {
            class: mut index, ..
        } = instruction.operand
        {
            visit(&mut index);
            let operand = &mut code.bytes[instruction.bci.index() + 1..];
            if instruction.opcode == Opcode::Ldc {
                operand[0] = index.0 as u8;
            } else {
                operand[..2].copy_from_slice(&index.0.to_be_bytes());
            }
        }
    }
    code.handlers
        .iter_mut()
        .filter_map(|handler| handler.catch_type.as_mut())
        .for_each(&mut *visit);
    code.unset_fields
        .values_mut()
        .flatten()
        .for_each(&mut *visit);
    for frame in &mut code.frames {
        let locals = match &mut frame.locals {
            FrameLocals::Append(types) | FrameLocals::Full(types) => &mut types[..],
            FrameLocals::Same | FrameLocals::Chop(_) => &mut [],
        };
        for entry in locals.iter_mut().chain(&mut frame.stack) {
            if let VerificationType::Object(class) = entry {
                visit(class);
            }
        }
    }
    Ok(())
}

fn references(constant: &mut Constant) -> [Option<&mut CpIndex>; 2] {
    use Constant::*;
    match constant {
        Member(_, first, second) | NameAndType(first, second) => [Some(first), Some(second)],
        Class(only) | String(only) | MethodType(only) | Module(only) | Package(only) => {
            [Some(only), None]
        }
        MethodHandle(_, only) | Dynamic(_, only) | InvokeDynamic(_, only) => [Some(only), None],
        Unusable | Utf8(_) | Utf16(_) | Integer(_) | Float(_) | Long(_) | Double(_) => [None, None],
    }
}
