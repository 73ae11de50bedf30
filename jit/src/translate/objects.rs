//! Fields, arrays, allocation, casts, monitors and `athrow`.

use super::Translator;
use crate::abi::{ClassId, StaticSlot};
use crate::code::{Check, Service};
use crate::ir::{Binary, Cell, Condition, Op, Type, ValueId, Work};
use crate::linker::{Constant, Place, Storage};
use crate::planted;
use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::{Operand, Primitive};

impl Translator<'_, '_> {
    pub(super) fn heap_bytecode(&mut self, opcode: Opcode) {
        if self.linked(opcode).is_none() {
            self.raise(Service::ThrowLinkageError, &[]);
        }
    }

    /// `None`, with nothing emitted, if the instruction does not link.
    fn linked(&mut self, opcode: Opcode) -> Option<()> {
        let value = match opcode {
            Ldc | LdcW | Ldc2W => Some(match self.cx.linker.constant(self.position())? {
                Constant::Number(kind, bits) => self.g.constant(kind.into(), bits),
                Constant::Object(slot) => self.constant_object(slot),
            }),
            Iaload | Laload | Faload | Daload | Aaload | Baload | Caload | Saload => {
                let address = self.pop_element();
                Some(self.load(Cell::Element(element(opcode)), &address))
            }
            Iastore | Lastore | Fastore | Dastore | Aastore | Bastore | Castore | Sastore => {
                self.array_store(element(opcode));
                None
            }
            Getstatic | Putstatic | Getfield | Putfield => self.field(opcode)?,
            Invokevirtual | Invokespecial | Invokestatic | Invokeinterface | Invokedynamic => {
                return self.invoke(!matches!(opcode, Invokestatic | Invokedynamic));
            }
            New | Newarray | Anewarray | Multianewarray => self.allocate()?,
            Checkcast | Instanceof => Some(self.type_test(opcode)),
            _ => self.use_object(opcode),
        };
        self.stack.extend(value);
        Some(())
    }

    fn pop_object(&mut self) -> ValueId {
        let object = self.pop();
        self.check_not_null(object);
        object
    }

    fn use_object(&mut self, opcode: Opcode) -> Option<ValueId> {
        let object = self.pop_object();
        match opcode {
            Arraylength => return Some(self.g.emit(Op::Length, Type::Int, &[object])),
            Athrow => self.throw(object),
            Monitorenter => self.count_monitor(object, 1),
            Monitorexit => {
                let count = self.load(Cell::MONITOR, &[object]);
                let held = self.g.compare_with(Condition::Ne, count, 0);
                self.check(held, Check::Monitor, &[]);
                self.count_monitor(object, -1);
            }
            _ => unreachable!("{opcode} does not touch the heap"),
        }
        None
    }

    pub(super) fn constant_object(&mut self, slot: StaticSlot) -> ValueId {
        self.safepoint(
            Work::Service(Service::MakeConstant(slot)),
            &[],
            Some(Type::Ref),
        )
        .expect("a result was asked for")
    }

    pub(super) fn initialize(&mut self, class: Option<ClassId>) {
        if let Some(class) = class {
            self.safepoint(Work::Service(Service::Initialize(class)), &[], None);
        }
    }

    /// The outer `None` means that the instruction does not link. The inner option is what it
    /// pushes.
    fn field(&mut self, opcode: Opcode) -> Option<Option<ValueId>> {
        let field = self.cx.linker.field(self.position())?;
        self.initialize(field.initialize);
        let value = matches!(opcode, Putstatic | Putfield).then(|| self.pop());
        let (cell, object) = match field.place {
            Place::Instance(offset) => {
                (Cell::Field(offset, field.storage), Some(self.pop_object()))
            }
            Place::Static(slot) => (Cell::Static(slot, field.storage), None),
        };
        let Some(mut value) = value else {
            return Some(Some(self.load(cell, object.as_slice())));
        };
        if field.storage == Storage::Boolean {
            value = self.g.binary_with(Binary::And, value, 1);
        }
        self.store(cell, object.as_slice(), value);
        Some(None)
    }

    fn pop_element(&mut self) -> [ValueId; 2] {
        let index = self.pop();
        let array = self.pop_object();
        let length = self.g.emit(Op::Length, Type::Int, &[array]);
        let inside = self.g.compare(Condition::Below, index, length);
        self.check(inside, Check::Bounds, &[index, length]);
        [array, index]
    }

    fn array_store(&mut self, element: Storage) {
        let mut value = self.pop();
        let address @ [array, _] = self.pop_element();
        if element == Storage::Ref {
            let storable = self.g.emit(Op::Storable, Type::Int, &[array, value]);
            self.check(storable, Check::ArrayStore, &[value]);
        } else if element == Storage::Byte {
            // `bastore` keeps only the lowest bit for an array of booleans (JVMS 6.5).
            let booleans = self.cx.linker.primitive_array(Primitive::Boolean);
            let class = self.g.emit(Op::ClassOf, Type::Int, &[array]);
            let holds_booleans = self.g.compare_with(Condition::Eq, class, booleans.0.into());
            let (lowest, all) = (self.g.int(1), self.g.int(-1));
            let mask = self.g.select(holds_booleans, lowest, all);
            value = self.g.binary(Binary::And, value, mask);
        }
        self.store(Cell::Element(element), &address, value);
    }

    /// Its result is like that of [`Self::field`].
    fn allocate(&mut self) -> Option<Option<ValueId>> {
        let at = self.position();
        let instruction = self.instruction();
        let work = match instruction.operand {
            Operand::MultiArray { dimensions, .. } => Work::Service(Service::AllocateMultiArray(
                self.cx.linker.class(at)?,
                dimensions,
            )),
            Operand::NewArray(primitive) => {
                // `baload` and `bastore` serve both.
                let element = if primitive == Primitive::Boolean {
                    Storage::Byte
                } else {
                    primitive.into()
                };
                Work::NewArray {
                    class: self.cx.linker.primitive_array(primitive),
                    element,
                }
            }
            _ if instruction.opcode == Anewarray => Work::NewArray {
                class: self.cx.linker.class(at)?,
                element: Storage::Ref,
            },
            _ => {
                let instance = self.cx.linker.instance(at)?;
                let mut uninitialized = (!instance.initialized).then_some(instance.class);
                if planted!(self.g.plant, NewSkipsInitialization) {
                    uninitialized = None;
                }
                self.initialize(uninitialized);
                Work::New {
                    class: instance.class,
                    size: instance.size,
                }
            }
        };
        let lengths = self.pop_operands();
        if let Work::NewArray { .. } = work {
            let mut test = Condition::Ge;
            if planted!(self.g.plant, ArraySizeZeroRefused) {
                test = Condition::Gt;
            }
            let not_negative = self.g.compare_with(test, lengths[0], 0);
            self.check(not_negative, Check::ArraySize, &lengths);
        }
        Some(self.safepoint(work, &lengths, Some(Type::Ref)))
    }

    /// Null passes without the class being resolved (JVMS 6.5).
    fn type_test(&mut self, opcode: Opcode) -> ValueId {
        let object = self.pop();
        let is_cast = opcode == Checkcast;
        let Some(class) = self.cx.linker.class(self.position()) else {
            let is_null = self.g.compare_with(Condition::Eq, object, 0);
            self.require(is_null, Service::ThrowLinkageError, &[]);
            return if is_cast { object } else { self.g.int(0) };
        };
        let passes = self.g.emit(
            Op::Instance {
                class,
                null_passes: is_cast,
            },
            Type::Int,
            &[object],
        );
        if !is_cast {
            return passes;
        }
        self.check(passes, Check::Cast(class), &[object]);
        object
    }
}

fn element(opcode: Opcode) -> Storage {
    match opcode {
        Iaload | Iastore => Storage::Int,
        Laload | Lastore => Storage::Long,
        Faload | Fastore => Storage::Float,
        Daload | Dastore => Storage::Double,
        Baload | Bastore => Storage::Byte,
        Caload | Castore => Storage::Char,
        Saload | Sastore => Storage::Short,
        _ => Storage::Ref,
    }
}
