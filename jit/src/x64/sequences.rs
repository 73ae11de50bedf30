//! Frames, dispatch, type tests and allocation.

use super::{Assembler, Label, asm};
use crate::abi::{ClassId, InterfaceEntry, MethodId, Selector, object, offset};
use crate::linker::{Dispatch, Storage};

/// An OSR entry does not check the stack, so a frame must fit well within the room that the VM
/// keeps below its limit.
pub(crate) const MAX_FRAME_SLOTS: usize = 1 << 15;

/// A frame slot's displacement from `rbp`.
pub(crate) fn slot_offset(slot: u32) -> i32 {
    -8 * (slot as i32 + 1)
}

impl Assembler {
    /// Opens a frame of this many words. A call, unlike an OSR entry, checks the stack and pays its
    /// fuel.
    pub fn prologue(&mut self, words: usize, is_call: bool, out_of_fuel: Label) {
        let size = (8 * words).next_multiple_of(16) as i32;
        if is_call {
            let fits = self.label();
            asm!(self
                ; lea rax, [rsp - size]
                ; cmp rax, [r15 + offset::STACK_LIMIT]
                ; jae =>fits
                ; jmp QWORD [r15 + offset::STACK_OVERFLOW]
                ; =>fits
            );
            self.charge_fuel(1, out_of_fuel);
        }
        asm!(self; push rbp; mov rbp, rsp; sub rsp, size);
    }

    pub fn charge_fuel(&mut self, units: i8, out_of_fuel: Label) {
        asm!(self; sub r14, BYTE units; js =>out_of_fuel);
    }

    /// Binds the label that `charge_fuel` jumps to.
    pub fn out_of_fuel(&mut self, label: Label) {
        asm!(self; =>label; jmp QWORD [r15 + offset::OUT_OF_FUEL]);
    }

    /// Sets bits in a byte of the coverage map.
    pub fn mark_coverage(&mut self, index: u32, bits: u8) {
        asm!(self; mov rax, [r15 + offset::COVERAGE]; or BYTE [rax + index as i32], bits as i8);
    }

    /// Calls a method whose arguments are in place. A receiver is not null.
    pub fn invoke(&mut self, dispatch: Dispatch) {
        let table = |a: &mut Self, table: i32| {
            asm!(a
                ; mov rax, [rsp]
                ; imul eax, [rax + object::CLASS], offset::CLASS_SIZE
                ; mov rdx, [r15 + rax + offset::CLASSES + table]
            );
        };
        match dispatch {
            Dispatch::Direct(method) => {
                asm!(self; mov eax, method.0 as i32; call QWORD [r15 + offset::method(method) + offset::CODE]);
                return;
            }
            Dispatch::Virtual(index) => {
                table(self, offset::VIRTUAL_TABLE);
                asm!(self; mov eax, [rdx + (index as usize * size_of::<MethodId>()) as i32]);
            }
            Dispatch::Interface(selector) => {
                const ROW: i32 = size_of::<InterfaceEntry>() as i32;
                const METHOD: i32 = std::mem::offset_of!(InterfaceEntry, method) as i32;
                let (next, found) = (self.label(), self.label());
                table(self, offset::INTERFACE_TABLE);
                asm!(self
                    ; =>next
                    ; mov eax, [rdx]
                    ; add rdx, ROW
                    ; cmp eax, selector.0 as i32
                    ; je =>found
                    ; cmp eax, Selector::END.0 as i32
                    ; jne =>next
                    ; =>found
                    ; mov eax, [rdx + METHOD - ROW]
                );
            }
        }
        asm!(self; imul edx, eax, offset::METHOD_SIZE; call QWORD [r15 + rdx + offset::METHODS + offset::CODE]);
    }

    /// Jumps to `yes` if the object in a register, which is not null, is an instance of `class`.
    pub fn jump_if_instance(&mut self, object: u8, class: ClassId, yes: Label) {
        self.search_supertypes(object, yes, |a| asm!(a; cmp edx, class.0 as i32));
    }

    /// Jumps to `yes` if `value` may be stored in `array`. Destroys `scratch`, which may be
    /// `array`.
    pub fn jump_if_storable(&mut self, array: u8, value: u8, scratch: u8, yes: Label) {
        asm!(self
            ; test Rq(value), Rq(value)
            ; jz =>yes
            ; imul edx, [Rq(array) + object::CLASS], offset::CLASS_SIZE
            ; mov Rd(scratch), [r15 + rdx + offset::CLASSES + offset::COMPONENT]
        );
        self.search_supertypes(value, yes, |a| asm!(a; cmp edx, Rd(scratch)));
    }

    fn search_supertypes(&mut self, object: u8, yes: Label, compare_edx: impl FnOnce(&mut Self)) {
        let next = self.label();
        asm!(self
            ; imul eax, [Rq(object) + object::CLASS], offset::CLASS_SIZE
            ; mov rax, [r15 + rax + offset::CLASSES + offset::SUPERTYPES]
            ; =>next
            ; mov edx, [rax]
        );
        compare_edx(self);
        asm!(self; je =>yes; add rax, size_of::<ClassId>() as i32; cmp edx, ClassId::NONE.0 as i32; jne =>next);
    }

    /// Allocates an instance into `rax`, or jumps to `slow`.
    pub fn allocate(&mut self, class: ClassId, size: u32, slow: Label) {
        asm!(self; mov edx, size as i32);
        self.bump(class, slow);
    }

    /// Allocates an array into `rax`, or jumps to `slow`. The register holds a length that is not
    /// negative.
    pub fn allocate_array(&mut self, class: ClassId, element: Storage, length: u8, slow: Label) {
        asm!(self
            ; mov edx, Rd(length)
            ; shl rdx, element.size().ilog2() as i8
            ; add rdx, object::DATA + object::ALIGNMENT - 1
            ; and rdx, -object::ALIGNMENT
        );
        self.bump(class, slow);
        asm!(self; mov [rax + object::LENGTH], Rd(length));
    }

    /// Takes `rdx` bytes of heap.
    fn bump(&mut self, class: ClassId, slow: Label) {
        asm!(self
            ; mov rax, [r15 + offset::HEAP_TOP]
            ; add rdx, rax
            ; cmp rdx, [r15 + offset::HEAP_LIMIT]
            ; ja =>slow
            ; mov [r15 + offset::HEAP_TOP], rdx
            ; mov DWORD [rax + object::CLASS], class.0 as i32
        );
    }

    /// Sends the `int` in `eax` to `cases[eax - low]` through a table of jumps, or to `default`.
    pub fn jump_table(
        &mut self,
        low: i32,
        cases: impl ExactSizeIterator<Item = Label>,
        default: Label,
    ) {
        let table = self.label();
        asm!(self
            ; sub eax, low
            ; cmp eax, cases.len() as i32
            ; jae =>default
            ; lea rdx, [=>table]
            ; lea rax, [rax + rax * 4]
            ; add rax, rdx
            ; jmp rax
            ; =>table
        );
        // Each of these jumps takes five bytes.
        for case in cases {
            asm!(self; jmp =>case);
        }
    }
}
