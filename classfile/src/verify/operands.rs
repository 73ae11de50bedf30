//! The static constraints of JVMS 4.9.1: what must hold of every instruction, reachable or not.

use super::types::Type;
use super::{Checked, Dialect, UnplacedError, Verifier, ensure};
use crate::descriptor::walk_method;
use crate::{Bci, Constant, CpIndex, Instruction, MemberKind, Opcode, Operand, decode};

/// A method's instructions.
pub(super) struct Listing {
    pub(super) instructions: Vec<Instruction>,
    /// For each byte of code, the position of the instruction that starts there.
    positions: Vec<Option<u16>>,
}

impl Listing {
    pub(super) fn position(&self, bci: Bci) -> Option<usize> {
        self.positions
            .get(bci.index())
            .copied()
            .flatten()
            .map(usize::from)
    }

    pub(super) fn at(&self, bci: Bci) -> Option<&Instruction> {
        self.instructions.get(self.position(bci)?)
    }
}

/// The first local that an instruction reads or writes, and how many slots.
pub(super) fn locals_used(instruction: &Instruction) -> Option<(usize, usize)> {
    let (Operand::Local(local) | Operand::Iinc { local, .. }) = instruction.operand else {
        return None;
    };
    let (popped, pushed) = instruction.opcode.effect()?;
    Some((
        local.into(),
        popped
            .first()
            .copied()
            .or(pushed)
            .map_or(1, |kind| kind.slots().into()),
    ))
}

impl Verifier<'_, '_> {
    pub(super) fn list(&mut self) -> Checked<Listing> {
        let bytes = &self.code.bytes;
        ensure!(
            (1..=usize::from(u16::MAX)).contains(&bytes.len()),
            "the code is empty or too long"
        );
        let mut listing = Listing {
            instructions: Vec::with_capacity(bytes.len() / 2),
            positions: vec![None; bytes.len()],
        };
        while self.at.index() < bytes.len() {
            let instruction = decode(bytes, self.at)?;
            self.check_operand(&instruction)?;
            listing.positions[self.at.index()] = Some(listing.instructions.len() as u16);
            self.at = instruction.next();
            listing.instructions.push(instruction);
        }
        for instruction in &listing.instructions {
            self.at = instruction.bci;
            for target in instruction.targets() {
                ensure!(
                    listing.position(target).is_some(),
                    "the target {target} is inside an instruction"
                );
            }
        }
        Ok(listing)
    }

    fn check_operand(&mut self, instruction: &Instruction) -> Checked {
        use Opcode::*;
        let opcode = instruction.opcode;
        let has_subroutines = self.classes.dialect == Dialect::Inference;
        ensure!(
            has_subroutines || !matches!(opcode, Jsr | JsrW | Ret),
            "{opcode} is illegal at this version"
        );
        if let Some((local, slots)) = locals_used(instruction) {
            ensure!(
                local + slots <= self.code.max_locals.into(),
                "local {local} is past max_locals"
            );
        }
        match instruction.operand {
            Operand::Switch(_) if self.class.version.major < 51 => {
                let start = instruction.bci.index() + 1;
                let padding = &self.code.bytes[start..start.next_multiple_of(4)];
                ensure!(
                    padding.iter().all(|&byte| byte == 0),
                    "a switch's padding is not zero"
                );
            }
            Operand::MultiArray { class, dimensions } => {
                let most = self.classes.constant(class)?.dimensions();
                ensure!(
                    (1..=most).contains(&dimensions),
                    "illegal count of dimensions {dimensions}"
                );
            }
            Operand::Pool(index) => match opcode {
                Ldc | LdcW | Ldc2W => {
                    ensure!(
                        self.constant_type(index)?.is_wide() == (opcode == Ldc2W),
                        "{opcode} cannot load {index}"
                    );
                }
                New => ensure!(
                    self.classes.constant(index)?.dimensions() == 0,
                    "new cannot make an array"
                ),
                Anewarray => ensure!(
                    self.classes.constant(index)?.dimensions() < u8::MAX,
                    "too many dimensions"
                ),
                Checkcast | Instanceof => _ = self.class.pool.class_name(index)?,
                Getstatic | Putstatic | Getfield | Putfield => {
                    let field = self.class.pool.member(index)?;
                    ensure!(
                        field.kind == MemberKind::Field,
                        "constant {index} is not a field"
                    );
                    // Elsewhere HotSpot leaves an array's field to fail when it is resolved.
                    let is_strict = self.classes.dialect == Dialect::Checking
                        && matches!(opcode, Getfield | Putfield);
                    ensure!(
                        !is_strict || !field.class.starts_with('['),
                        "an array has no fields"
                    );
                }
                _ => self.check_call(instruction, index)?,
            },
            _ => {}
        }
        Ok(())
    }

    fn check_call(&mut self, instruction: &Instruction, index: CpIndex) -> Checked {
        use Opcode::*;
        let opcode = instruction.opcode;
        let pool = &self.class.pool;
        let trailer = &self.code.bytes[instruction.bci.index() + 3..instruction.next().index()];
        if opcode == Invokedynamic {
            ensure!(
                matches!(pool.get(index), Constant::InvokeDynamic(..)),
                "constant {index} is not a call site"
            );
            ensure!(trailer == [0, 0], "invokedynamic does not end in two zeros");
            ensure!(
                !pool.dynamic(index)?.name.starts_with('<'),
                "a call site is named as an initializer"
            );
            return Ok(());
        }
        let method = pool.member(index)?;
        let fits = match method.kind {
            MemberKind::Field => false,
            MemberKind::Method => opcode != Invokeinterface,
            MemberKind::InterfaceMethod => {
                opcode == Invokeinterface
                    || (opcode != Invokevirtual && self.class.version.major >= 52)
            }
        };
        ensure!(fits, "{opcode} cannot call constant {index}");
        if method.name.starts_with('<') {
            ensure!(
                opcode == Invokespecial && method.name == "<init>",
                "{opcode} cannot call {}",
                method.name
            );
        } else if opcode == Invokeinterface {
            let slots = walk_method(method.descriptor, |_| ())
                .and_then(|(_, slots)| u8::try_from(slots + 1).ok());
            ensure!(
                slots.is_some_and(|slots| trailer == [slots, 0]),
                "invokeinterface has the wrong count"
            );
        } else if opcode == Invokespecial {
            let class = self.classes.named(method.class)?;
            let is_near =
                class == Type::THIS || self.class.super_name.as_deref() == Some(method.class);
            let legal = is_near
                || match self.classes.dialect {
                    // Interfaces have had code since version 52.
                    Dialect::Inference if self.class.version.major < 52 => {
                        self.classes.is_superclass(class)?
                    }
                    _ => {
                        self.class
                            .interfaces
                            .iter()
                            .any(|name| name == method.class)
                            || (self.classes.is_assignable(Type::THIS, class)?
                                && method.kind == MemberKind::Method)
                    }
                };
            ensure!(
                legal,
                "invokespecial names {}, which is no superclass or direct superinterface",
                method.class
            );
        }
        Ok(())
    }

    /// What an `ldc` of this constant pushes.
    pub(super) fn constant_type(&mut self, index: CpIndex) -> Checked<Type> {
        match self.class.pool.get(index) {
            Constant::Integer(_) => Ok(Type::Int),
            Constant::Float(_) => Ok(Type::Float),
            Constant::Long(_) => Ok(Type::Long),
            Constant::Double(_) => Ok(Type::Double),
            Constant::String(_) => self.classes.named("java/lang/String"),
            Constant::Class(_) if self.class.version.major >= 49 => {
                self.classes.named("java/lang/Class")
            }
            Constant::MethodHandle(..) => self.classes.named("java/lang/invoke/MethodHandle"),
            Constant::MethodType(_) => self.classes.named("java/lang/invoke/MethodType"),
            Constant::Dynamic(..) => self
                .classes
                .described(self.class.pool.dynamic(index)?.descriptor),
            _ => Err(UnplacedError::rejected(format_args!(
                "constant {index} is not loadable"
            ))),
        }
    }
}
