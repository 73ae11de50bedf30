//! Fields, arrays, calls, allocation, casts, monitors and `athrow`.

use super::Baseline;
use crate::abi::{ClassId, StaticSlot, object, offset};
use crate::code::{Action, Check, Service};
use crate::linker::{Constant, Place, Storage};
use crate::planted;
use crate::x64::{Label, RAX, RCX, asm, slot_offset};
use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::{Operand, Primitive};

const RSI: u8 = 6;

impl Baseline<'_> {
    pub(super) fn heap_bytecode(&mut self, opcode: Opcode) {
        let depth = self.stack.len();
        if self.linked(opcode).is_none() {
            debug_assert_eq!(
                depth,
                self.stack.len(),
                "an instruction is linked before it touches the stack"
            );
            self.call_service(Service::ThrowLinkageError);
            self.propagate_exception();
            // The rest of the block never runs, but is compiled all the same.
            for _ in self.signature().pops() {
                self.pop();
            }
            self.push_result();
        }
    }

    /// `None`, with nothing emitted, if the instruction does not link.
    fn linked(&mut self, opcode: Opcode) -> Option<()> {
        let at = self.position();
        match opcode {
            Ldc | LdcW | Ldc2W => match self.linker.constant(at)? {
                Constant::Number(kind, bits) => self.push_bits(kind, bits),
                Constant::Object(slot) => {
                    let catch = self.catch();
                    self.constant_object(slot, catch);
                    self.push_result();
                }
            },
            Iaload | Laload | Faload | Daload | Aaload | Baload | Caload | Saload => {
                self.array_load(opcode)
            }
            Iastore | Lastore | Fastore | Dastore | Aastore | Bastore | Castore | Sastore => {
                self.array_store(opcode)
            }
            Getstatic | Putstatic | Getfield | Putfield => self.field(opcode)?,
            Invokevirtual | Invokespecial | Invokestatic | Invokeinterface | Invokedynamic => {
                self.invoke(opcode)?
            }
            New | Newarray | Anewarray | Multianewarray => self.allocate()?,
            Checkcast | Instanceof => self.type_test(opcode),
            Arraylength => {
                self.pop_object();
                asm!(self.a; mov eax, [rsi + object::LENGTH]);
                self.push_result();
            }
            Athrow => {
                self.pop_object();
                let catch = self.catch();
                asm!(self.a; mov [r15 + offset::EXCEPTION], rsi; jmp =>catch);
            }
            Monitorenter => {
                self.pop_object();
                asm!(self.a; add DWORD [rsi + object::MONITOR], 1);
            }
            Monitorexit => {
                self.pop_object();
                let free = self.throw(Check::Monitor, &[]);
                asm!(self.a; cmp DWORD [rsi + object::MONITOR], 0; je =>free; sub DWORD [rsi + object::MONITOR], 1);
            }
            _ => unreachable!("{opcode} does not touch the heap"),
        }
        Some(())
    }

    /// Pops a reference into `rsi`, and throws if it is null.
    fn pop_object(&mut self) {
        let object = self.pop();
        let null = self.throw(Check::Null, &[]);
        asm!(self.a; mov rsi, [rbp + object]; test rsi, rsi; jz =>null);
    }

    /// Loads a string or class into `rax`.
    pub(super) fn constant_object(&mut self, slot: StaticSlot, failed: Label) {
        let (slow, done) = self.slow_service(Service::MakeConstant(slot), &[], failed);
        asm!(self.a; mov rax, [r15 + offset::static_slot(slot)]; test rax, rax; jz =>slow; =>done);
    }

    fn initialize(&mut self, class: Option<ClassId>) {
        if let Some(class) = class {
            let catch = self.catch();
            let (slow, done) = self.slow_service(Service::Initialize(class), &[], catch);
            asm!(self.a; cmp BYTE [r15 + offset::class(class) + offset::READY], 0; je =>slow; =>done);
        }
    }

    /// Pushes what is at `rsi + displacement`.
    fn push_from_memory(&mut self, storage: Storage, displacement: i32) {
        match storage {
            Storage::Boolean | Storage::Byte => asm!(self.a; movsx eax, BYTE [rsi + displacement]),
            Storage::Char => asm!(self.a; movzx eax, WORD [rsi + displacement]),
            Storage::Short => asm!(self.a; movsx eax, WORD [rsi + displacement]),
            Storage::Int | Storage::Float => asm!(self.a; mov eax, [rsi + displacement]),
            Storage::Long | Storage::Double | Storage::Ref => {
                asm!(self.a; mov rax, [rsi + displacement])
            }
        }
        self.push_result();
    }

    /// Copies an operand to `rsi + displacement`.
    fn store_to_memory(&mut self, storage: Storage, displacement: i32, operand: i32) {
        asm!(self.a; mov rax, [rbp + operand]);
        match storage {
            Storage::Boolean => asm!(self.a; and eax, 1; mov [rsi + displacement], al),
            Storage::Byte => asm!(self.a; mov [rsi + displacement], al),
            Storage::Char | Storage::Short => asm!(self.a; mov [rsi + displacement], ax),
            Storage::Int | Storage::Float => asm!(self.a; mov [rsi + displacement], eax),
            Storage::Long | Storage::Double | Storage::Ref => {
                asm!(self.a; mov [rsi + displacement], rax)
            }
        }
    }

    fn field(&mut self, opcode: Opcode) -> Option<()> {
        let field = self.linker.field(self.position())?;
        self.initialize(field.initialize);
        let value = matches!(opcode, Putstatic | Putfield).then(|| self.pop());
        let displacement = match field.place {
            Place::Instance(displacement) => {
                self.pop_object();
                displacement as i32
            }
            Place::Static(slot) => {
                asm!(self.a; mov rsi, r15);
                offset::static_slot(slot)
            }
        };
        match value {
            Some(value) => self.store_to_memory(field.storage, displacement, value),
            None => self.push_from_memory(field.storage, displacement),
        }
        Some(())
    }

    /// Pops an index and an array. Leaves the array in `rcx`, and the element at `rsi + DATA`.
    fn pop_element(&mut self, element: Storage) {
        let index = self.pop();
        self.pop_object();
        let outside = self.throw(Check::Bounds, &[RAX, RCX]);
        asm!(self.a
            ; mov eax, [rbp + index]
            ; mov ecx, [rsi + object::LENGTH]
            ; cmp eax, ecx
        );
        self.jump_if_outside(outside);
        asm!(self.a
            ; mov rcx, rsi
            ; shl rax, element.size().ilog2() as i8
            ; add rsi, rax
        );
    }

    /// Follows the comparison of an index with a length. Unsigned, a negative index is too large.
    fn jump_if_outside(&mut self, outside: Label) {
        if planted!(self.options.plant, BaselineBoundsSigned) {
            return asm!(self.a; jge =>outside);
        }
        asm!(self.a; jae =>outside);
    }

    fn array_load(&mut self, opcode: Opcode) {
        let element = ELEMENTS[opcode as usize - Iaload as usize];
        self.pop_element(element);
        self.push_from_memory(element, object::DATA);
    }

    fn array_store(&mut self, opcode: Opcode) {
        const RDI: u8 = 7;
        let element = ELEMENTS[opcode as usize - Iastore as usize];
        let value = self.pop();
        self.pop_element(element);
        let proceed = self.a.label();
        if opcode == Aastore {
            let refused = self.throw(Check::ArrayStore, &[RDI]);
            asm!(self.a; mov rdi, [rbp + value]);
            self.a.jump_if_storable(RCX, RDI, RCX, proceed);
            asm!(self.a; jmp =>refused);
        } else if opcode == Bastore {
            let booleans = self.linker.primitive_array(Primitive::Boolean);
            asm!(self.a; cmp DWORD [rcx + object::CLASS], booleans.0 as i32; jne =>proceed; and QWORD [rbp + value], 1);
        }
        asm!(self.a; =>proceed);
        self.store_to_memory(element, object::DATA, value);
    }

    fn invoke(&mut self, opcode: Opcode) -> Option<()> {
        let call = self.linker.call(self.position())?;
        self.initialize(call.initialize);
        self.pass_operands();
        if !matches!(opcode, Invokestatic | Invokedynamic) {
            let null = self.throw(Check::Null, &[]);
            asm!(self.a; cmp QWORD [rsp], 0; je =>null);
        }
        self.a.invoke(call.dispatch);
        self.record(Action::Invoke);
        self.propagate_exception();
        self.push_result();
        Some(())
    }

    fn allocate(&mut self) -> Option<()> {
        let at = self.position();
        let instruction = self.instruction();
        match instruction.operand {
            Operand::MultiArray { dimensions, .. } => {
                let class = self.linker.class(at)?;
                self.pass_operands();
                self.call_service(Service::AllocateMultiArray(class, dimensions));
                self.propagate_exception();
            }
            Operand::NewArray(element) => {
                let class = self.linker.primitive_array(element);
                self.allocate_array(class, element.into());
            }
            _ if instruction.opcode == Anewarray => {
                let class = self.linker.class(at)?;
                self.allocate_array(class, Storage::Ref);
            }
            _ => {
                let instance = self.linker.instance(at)?;
                self.initialize((!instance.initialized).then_some(instance.class));
                let catch = self.catch();
                let (slow, done) = self.slow_service(Service::Allocate(instance.class), &[], catch);
                self.a.allocate(instance.class, instance.size, slow);
                asm!(self.a; =>done);
            }
        }
        self.push_result();
        Some(())
    }

    fn allocate_array(&mut self, class: ClassId, element: Storage) {
        let length = self.pop();
        let negative = self.throw(Check::ArraySize, &[RCX]);
        let catch = self.catch();
        let (slow, done) = self.slow_service(Service::AllocateArray(class), &[RCX], catch);
        asm!(self.a; mov ecx, [rbp + length]; test ecx, ecx; js =>negative);
        self.a.allocate_array(class, element, RCX, slow);
        asm!(self.a; =>done);
    }

    /// Null passes without the class being resolved (JVMS 6.5).
    fn type_test(&mut self, opcode: Opcode) {
        let value = slot_offset(self.operand_slot(self.stack.len() - 1));
        let (yes, done) = (self.a.label(), self.a.label());
        asm!(self.a; mov rsi, [rbp + value]; test rsi, rsi; jz =>done);
        match self.linker.class(self.position()) {
            None => {
                self.call_service(Service::ThrowLinkageError);
                self.propagate_exception();
            }
            Some(class) if opcode == Checkcast => {
                let refused = self.throw(Check::Cast(class), &[RSI]);
                self.a.jump_if_instance(RSI, class, done);
                asm!(self.a; jmp =>refused);
            }
            Some(class) => {
                self.a.jump_if_instance(RSI, class, yes);
                asm!(self.a; xor esi, esi; jmp =>done; =>yes; mov esi, 1);
            }
        }
        asm!(self.a; =>done; mov rax, rsi);
        self.pop();
        self.push_result();
    }
}

/// In the order of the array opcodes.
const ELEMENTS: [Storage; 8] = {
    use Storage::*;
    [Int, Long, Float, Double, Ref, Byte, Char, Short]
};
