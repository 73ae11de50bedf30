//! The state that the fast interpreter keeps in machine registers, and unchecked access to the frame through it.
//!
//! What must hold for each `unsafe fn` here: the registers describe the innermost frame, and the access is one that the
//! bytecode at `word` makes. Verification then keeps it within the frame and the code.

use super::word::Word;

/// A type of value in a frame.
pub(super) trait Slots: Copy {
    const COUNT: usize = 1;
    fn from_bits(bits: u64) -> Self;
    fn bits(self) -> u64;
}

macro_rules! slots {
    ($($type:ty: $count:literal, |$bits:ident| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl Slots for $type {
            const COUNT: usize = $count;

            #[inline(always)]
            fn from_bits($bits: u64) -> Self {
                $from
            }

            #[inline(always)]
            fn bits(self) -> u64 {
                let $value = self;
                $to
            }
        }
    )*};
}

// A `u64` is any one slot, and so also a reference.
slots! {
    u64: 1, |bits| bits, |value| value;
    i32: 1, |bits| bits as i32, |value| u64::from(value as u32);
    f32: 1, |bits| f32::from_bits(bits as u32), |value| value.to_bits().into();
    i64: 2, |bits| bits as i64, |value| value as u64;
    f64: 2, |bits| f64::from_bits(bits), |value| value.to_bits();
}

pub(super) struct Registers {
    pub word: *const Word,
    /// The first free slot.
    pub top: *mut u64,
    pub locals: *mut u64,
}

#[inline(always)]
unsafe fn read<T: Slots>(at: *const u64) -> T {
    // SAFETY: see the top of the file.
    T::from_bits(unsafe {
        if T::COUNT == 2 {
            *at | *at.add(1) << 32
        } else {
            *at
        }
    })
}

#[inline(always)]
unsafe fn write<T: Slots>(at: *mut u64, value: T) {
    let bits = value.bits();
    // SAFETY: see the top of the file. Volatile keeps two slots from becoming one wide store, which the loads of single
    // slots that follow would have to wait for.
    unsafe {
        at.write_volatile(if T::COUNT == 2 {
            bits & u64::from(u32::MAX)
        } else {
            bits
        });
        if T::COUNT == 2 {
            at.add(1).write_volatile(bits >> 32);
        }
    }
}

impl Registers {
    #[inline(always)]
    pub fn advance(&mut self, bytes: u8) {
        self.word = self.word.wrapping_add(bytes.into());
    }

    #[inline(always)]
    pub unsafe fn push<T: Slots>(&mut self, value: T) {
        // SAFETY: see the top of the file.
        unsafe { write(self.top, value) };
        self.top = self.top.wrapping_add(T::COUNT);
    }

    #[inline(always)]
    pub unsafe fn pop<T: Slots>(&mut self) -> T {
        self.top = self.top.wrapping_sub(T::COUNT);
        // SAFETY: see the top of the file.
        unsafe { read(self.top) }
    }

    /// The operand of an `ldc2_w`, which takes two words.
    #[inline(always)]
    pub unsafe fn long_constant(&self) -> i64 {
        // SAFETY: see the top of the file.
        unsafe { i64::from((*self.word.add(1)).c) << 32 | i64::from((*self.word).c as u32) }
    }

    /// The slot `depth` places below the top one.
    #[inline(always)]
    pub unsafe fn peek(&self, depth: usize) -> u64 {
        // SAFETY: see the top of the file.
        unsafe { *self.top.sub(depth + 1) }
    }

    #[inline(always)]
    pub unsafe fn local<T: Slots>(&self, slot: impl Into<usize>) -> T {
        // SAFETY: see the top of the file.
        unsafe { read(self.locals.add(slot.into())) }
    }

    #[inline(always)]
    pub unsafe fn set_local<T: Slots>(&mut self, slot: impl Into<usize>, value: T) {
        // SAFETY: see the top of the file.
        unsafe { write(self.locals.add(slot.into()), value) }
    }

    /// Pops `N` slots, and pushes those that `order` names, counted from the deepest.
    #[inline(always)]
    pub unsafe fn shuffle<const N: usize, const M: usize>(&mut self, order: [usize; M]) {
        // SAFETY: see the top of the file.
        unsafe {
            let popped: [u64; N] =
                std::array::from_fn(|index| self.top.sub(N - index).read_volatile());
            self.top = self.top.sub(N);
            for index in order {
                self.push(popped[index]);
            }
        }
        self.advance(1);
    }

    /// Replaces the top operand, and steps over `bytes` of code.
    #[inline(always)]
    pub unsafe fn unary<A: Slots, R: Slots>(&mut self, bytes: u8, operation: impl FnOnce(A) -> R) {
        // SAFETY: see the top of the file.
        unsafe {
            let operand = self.pop();
            self.push(operation(operand));
        }
        self.advance(bytes);
    }

    /// Replaces the top two operands, and steps over one byte of code.
    #[inline(always)]
    pub unsafe fn binary<A: Slots, B: Slots, R: Slots>(
        &mut self,
        operation: impl FnOnce(A, B) -> R,
    ) {
        // SAFETY: see the top of the file.
        unsafe {
            let right = self.pop();
            self.unary(1, |left| operation(left, right));
        }
    }
}
