//! The fast interpreter's loop. It stops whenever something must be collected, linked or compiled.
//!
//! The operations are macros and not functions, because they leave the loop with `break 'run` and must keep `r` in
//! machine registers. A macro's `$bytes` is the length of the code that the operation steps over.

use super::registers::Registers;
use super::translate::{lookup_distance, next, table_distance};
use super::word::Op::*;
use super::{FusedCode, Stop};
use crate::coverage;
use crate::heap::Object;
use crate::metadata::Site;
use crate::runtime::{InterpreterFrame, Runtime};
use jitfuzz_classfile::{Bci, Primitive};
use jitfuzz_jit::FailedCheck;
use jitfuzz_jit::abi::{ClassId, MethodId, Selector, StaticSlot, object};

/// Runs the innermost frame, whose words are `code`. If it is `WATCHED`, it keeps profiles, back edges and coverage.
///
/// # Safety
/// As for [`interpreter::run`](crate::interpreter::run), and `code` must be that of the innermost frame's method.
pub(super) unsafe fn execute<const WATCHED: bool>(
    runtime: &mut Runtime,
    code: &FusedCode,
    floor: usize,
) -> Stop {
    let bottom = runtime.stack.bottom();
    let frame = *runtime.stack.frame();
    let context = runtime.metadata.machine.context_pointer();
    let mut first = code.0.as_ptr();
    let mut r = Registers {
        word: first.wrapping_add(frame.bci.index()),
        top: bottom.wrapping_add(runtime.stack.top),
        locals: bottom.wrapping_add(frame.base as usize),
    };

    // SAFETY: the registers follow the innermost frame, and each operation makes only the accesses of its bytecode,
    // which is verified. Nothing in the loop collects, so each object that it reads from a slot is live.
    unsafe {
        macro_rules! bci {
            () => {
                Bci(r.word.offset_from(first) as u16)
            };
        }
        let stop = 'run: loop {
            let word = &*r.word;
            if WATCHED && runtime.options.compile.coverage {
                cover(runtime, bci!(), word.length);
            }

            macro_rules! then {
                ($bytes:expr, $action:expr) => {{
                    $action;
                    r.advance($bytes);
                }};
            }
            macro_rules! push {
                ($bytes:expr, $value:expr) => {{
                    let value = $value;
                    then!($bytes, r.push(value))
                }};
            }
            macro_rules! store {
                ($bytes:expr, $type:ty) => {{
                    let value: $type = r.pop();
                    then!($bytes, r.set_local(word.a, value))
                }};
            }
            macro_rules! combine_and_store {
                ($operation:expr) => {{
                    let right = r.pop();
                    let left = r.pop();
                    then!(word.length, r.set_local(word.a, $operation(left, right)))
                }};
            }
            // In a superinstruction, the instruction that throws is the last, which has `$last` bytes.
            macro_rules! throw {
                ($last:expr, $check:expr) => {{
                    r.advance(word.length - $last);
                    break 'run Stop::Throw($check);
                }};
            }
            macro_rules! object {
                ($last:expr, $reference:expr) => {
                    match Object::at($reference) {
                        Some(object) => object,
                        None => throw!($last, FailedCheck::NullPointer),
                    }
                };
            }
            macro_rules! out_of_bounds {
                ($array:expr, $index:expr) => {
                    throw!(
                        1,
                        FailedCheck::IndexOutOfBounds {
                            index: $index,
                            length: $array.length() as i32
                        }
                    )
                };
            }
            macro_rules! load_element {
                ($bytes:expr, $element:ty => $type:ty, $index:expr, $array:expr) => {{
                    let index: i32 = $index;
                    let array = object!(1, $array);
                    match array.element::<$element>(index) {
                        Some(element) => push!($bytes, element as $type),
                        None => out_of_bounds!(array, index),
                    }
                }};
            }
            macro_rules! store_element {
                ($type:ty, |$array:ident, $value:ident| $stored:expr) => {{
                    let $value: $type = r.pop();
                    let index: i32 = r.pop();
                    let $array = object!(1, r.pop());
                    if index as u32 >= $array.length() {
                        out_of_bounds!($array, index);
                    }
                    then!(1, $array.set_element(index, $stored))
                }};
            }
            macro_rules! divide {
                ($type:ty, $operation:ident) => {{
                    let divisor: $type = r.pop();
                    if divisor == 0 {
                        throw!(1, FailedCheck::DivideByZero);
                    }
                    r.unary(1, |dividend: $type| dividend.$operation(divisor))
                }};
            }
            // The access of a field. Its operand is popped before `$holder` is evaluated.
            macro_rules! field {
                ($op:expr, $holder:expr, $offset:expr) => {{
                    let offset = $offset as u32;
                    macro_rules! put {
                        ($value:expr) => {{
                            let value = $value;
                            then!(3, $holder.set(offset, value))
                        }};
                    }
                    match $op {
                        GetByte => push!(3, i32::from($holder.get::<i8>(offset))),
                        GetChar => push!(3, i32::from($holder.get::<u16>(offset))),
                        GetShort => push!(3, i32::from($holder.get::<i16>(offset))),
                        GetInt => push!(3, $holder.get::<i32>(offset)),
                        GetPair => push!(3, $holder.get::<u64>(offset) as i64),
                        GetRef => push!(3, $holder.get::<u64>(offset)),
                        PutBoolean => put!(r.pop::<i32>() as u8 & 1),
                        PutByte => put!(r.pop::<i32>() as u8),
                        PutShort => put!(r.pop::<i32>() as u16),
                        PutInt => put!(r.pop::<i32>()),
                        PutPair => put!(r.pop::<i64>() as u64),
                        _ => put!(r.pop::<u64>()),
                    }
                }};
            }
            macro_rules! instance_field {
                ($op:ident) => {
                    field!($op, object!(3, r.pop()), word.c)
                };
            }
            macro_rules! burn {
                () => {
                    (*context).fuel -= 1;
                    if (*context).fuel < 0 {
                        break 'run Stop::OutOfFuel;
                    }
                };
            }
            macro_rules! jump {
                ($distance:expr) => {{
                    let distance: i32 = $distance;
                    r.word = r.word.offset(distance as isize);
                    // The branch is the last instruction of the word, so a target before the word's end is backward.
                    if distance < word.length.into() {
                        burn!();
                        if WATCHED && {
                            let method = runtime.stack.frame().method;
                            runtime.count_back_edge(method)
                        } {
                            break 'run Stop::HotLoop;
                        }
                    }
                }};
            }
            macro_rules! branch {
                ($bytes:expr, $taken:expr, $distance:expr) => {{
                    let taken = $taken;
                    if WATCHED {
                        // The branch is the last three bytes of the word.
                        let bci = Bci(bci!().0 + u16::from(word.length) - 3);
                        runtime.tiers.record_branch(
                            Site {
                                method: runtime.stack.frame().method,
                                bci,
                            },
                            taken,
                        );
                    }
                    if taken {
                        jump!($distance)
                    } else {
                        r.advance($bytes)
                    }
                }};
            }
            // Equality looks at whole slots, so it serves references too.
            macro_rules! if_zero {
                ($type:ty, $test:tt) => { branch!(3, r.pop::<$type>() $test 0, word.c) };
            }
            macro_rules! if_operands {
                ($type:ty, $test:tt) => {{
                    let right: $type = r.pop();
                    branch!(3, r.pop::<$type>() $test right, word.c)
                }};
            }
            macro_rules! if_locals {
                ($type:ty, $test:tt) => { branch!(word.length, r.local::<$type>(word.a) $test r.local(word.b), word.c) };
            }
            macro_rules! if_local {
                ($type:ty, $test:tt) => {
                    branch!(word.length, r.local::<$type>(word.a) $test (word.c >> 16) as u32 as $type, (word.c as i16).into())
                };
            }
            macro_rules! switch {
                ($distance:ident) => {
                    jump!($distance(
                        runtime.stack.frame().method.bytes(),
                        bci!().index(),
                        r.pop()
                    ))
                };
            }
            macro_rules! or_slow {
                ($option:expr) => {
                    match $option {
                        Some(value) => value,
                        None => break 'run Stop::Slow,
                    }
                };
            }
            macro_rules! receiver {
                () => {
                    or_slow!(Object::at(r.peek(word.pair() - 1)))
                };
            }
            // Opens the callee's frame and goes on in it, unless the call needs the runtime.
            macro_rules! call {
                ($method:expr) => {{
                    let method = $method;
                    let locals = r.top.sub(word.pair());
                    let base = locals.offset_from(bottom) as usize;
                    let is_plain =
                        method.plain_entry.get() && runtime.stack.has_room(&method, base);
                    let code = or_slow!(method.fused.get().filter(|_| is_plain));
                    burn!();
                    runtime.stack.frame().bci = bci!();
                    runtime.stack.frames.push(InterpreterFrame {
                        method,
                        base: base as u32,
                        bci: Bci(0),
                        rebuilt: false,
                    });
                    let operands = locals.add(method.local_slots as usize + 1);
                    // Zero the other locals and the lock, two slots at a time. One slot too many does no harm.
                    while r.top < operands {
                        r.top.cast::<[u64; 2]>().write_volatile([0; 2]);
                        r.top = r.top.add(2);
                    }
                    first = code.0.as_ptr();
                    r = Registers {
                        word: first,
                        top: operands,
                        locals,
                    };
                }};
            }
            // Returns to the instruction after the caller's invoke, with a result of this type if there is one.
            macro_rules! leave {
                ($($type:ty)?) => {{
                    $(let result: $type = r.pop();)?
                    r.top = r.locals;
                    $(r.push::<$type>(result);)?
                    let frames = &mut runtime.stack.frames;
                    frames.pop();
                    let caller = frames.last().filter(|_| frames.len() > floor);
                    let Some((caller, code)) = caller.and_then(|caller| Some((caller, caller.method.fused.get()?))) else {
                        runtime.stack.top = r.top.offset_from(bottom) as usize;
                        return Stop::Returned;
                    };
                    first = code.0.as_ptr();
                    r.word = first.add(caller.bci.index());
                    r.locals = bottom.add(caller.base as usize);
                    r.advance((*r.word).length);
                }};
            }
            macro_rules! is_instance {
                ($object:expr, $class:expr) => {
                    runtime.metadata.class_of($object).is_subtype_of($class)
                };
            }

            match word.op {
                Slow => break 'run Stop::Slow,
                Nop => r.advance(1),
                Const1 => push!(1, word.c),
                Const2 => push!(2, word.c),
                Const3 => push!(3, word.c),
                ConstPair1 => push!(1, i64::from(word.c) << 32 | i64::from(word.a)),
                ConstPair3 => push!(3, r.long_constant()),
                ConstObject => {
                    push!(
                        word.length,
                        or_slow!(Object::at(runtime.context().statics[word.c as usize]))
                            .reference()
                    )
                }

                Load1 => push!(1, r.local::<u64>(word.a)),
                Load2 => push!(2, r.local::<u64>(word.a)),
                LoadPair1 => push!(1, r.local::<i64>(word.a)),
                LoadPair2 => push!(2, r.local::<i64>(word.a)),
                Store1 => store!(1, u64),
                Store2 => store!(2, u64),
                StorePair1 => store!(1, i64),
                StorePair2 => store!(2, i64),
                WideLoad => {
                    for half in 0..word.c as usize {
                        r.push(r.local::<u64>(word.pair() + half));
                    }
                    r.advance(4);
                }
                WideStore => {
                    for half in (0..word.c as usize).rev() {
                        let slot: u64 = r.pop();
                        r.set_local(word.pair() + half, slot);
                    }
                    r.advance(4);
                }
                Increment3 => then!(
                    3,
                    r.set_local(word.a, r.local::<i32>(word.a).wrapping_add(word.c))
                ),
                Increment6 => then!(
                    6,
                    r.set_local(
                        word.pair(),
                        r.local::<i32>(word.pair()).wrapping_add(word.c)
                    )
                ),

                Pop => r.shuffle::<1, 0>([]),
                Pop2 => r.shuffle::<2, 0>([]),
                Dup => push!(1, r.peek(0)),
                DupX1 => r.shuffle::<2, 3>([1, 0, 1]),
                DupX2 => r.shuffle::<3, 4>([2, 0, 1, 2]),
                Dup2 => r.shuffle::<2, 4>([0, 1, 0, 1]),
                Dup2X1 => r.shuffle::<3, 5>([1, 2, 0, 1, 2]),
                Dup2X2 => r.shuffle::<4, 6>([2, 3, 0, 1, 2, 3]),
                Swap => r.shuffle::<2, 2>([1, 0]),

                Iadd => r.binary(i32::wrapping_add),
                Isub => r.binary(i32::wrapping_sub),
                Imul => r.binary(i32::wrapping_mul),
                Idiv => divide!(i32, wrapping_div),
                Irem => divide!(i32, wrapping_rem),
                Ineg => r.unary(1, i32::wrapping_neg),
                Ishl => r.binary(|x: i32, by: i32| x.wrapping_shl(by as u32)),
                Ishr => r.binary(|x: i32, by: i32| x.wrapping_shr(by as u32)),
                Iushr => r.binary(|x: i32, by: i32| (x as u32).wrapping_shr(by as u32) as i32),
                Iand => r.binary(|x: i32, y: i32| x & y),
                Ior => r.binary(|x: i32, y: i32| x | y),
                Ixor => r.binary(|x: i32, y: i32| x ^ y),
                Ladd => r.binary(i64::wrapping_add),
                Lsub => r.binary(i64::wrapping_sub),
                Lmul => r.binary(i64::wrapping_mul),
                Ldiv => divide!(i64, wrapping_div),
                Lrem => divide!(i64, wrapping_rem),
                Lneg => r.unary(1, i64::wrapping_neg),
                Lshl => r.binary(|x: i64, by: i32| x.wrapping_shl(by as u32)),
                Lshr => r.binary(|x: i64, by: i32| x.wrapping_shr(by as u32)),
                Lushr => r.binary(|x: i64, by: i32| (x as u64).wrapping_shr(by as u32) as i64),
                Land => r.binary(|x: i64, y: i64| x & y),
                Lor => r.binary(|x: i64, y: i64| x | y),
                Lxor => r.binary(|x: i64, y: i64| x ^ y),
                Fadd => r.binary(|x: f32, y: f32| x + y),
                Fsub => r.binary(|x: f32, y: f32| x - y),
                Fmul => r.binary(|x: f32, y: f32| x * y),
                Fdiv => r.binary(|x: f32, y: f32| x / y),
                Frem => r.binary(|x: f32, y: f32| x % y),
                Fneg => r.unary(1, |x: f32| -x),
                Dadd => r.binary(|x: f64, y: f64| x + y),
                Dsub => r.binary(|x: f64, y: f64| x - y),
                Dmul => r.binary(|x: f64, y: f64| x * y),
                Ddiv => r.binary(|x: f64, y: f64| x / y),
                Drem => r.binary(|x: f64, y: f64| x % y),
                Dneg => r.unary(1, |x: f64| -x),

                // Rust's casts round, saturate and treat NaN just as Java's do.
                I2l => r.unary(1, |x: i32| i64::from(x)),
                I2f => r.unary(1, |x: i32| x as f32),
                I2d => r.unary(1, |x: i32| f64::from(x)),
                L2i => r.unary(1, |x: i64| x as i32),
                L2f => r.unary(1, |x: i64| x as f32),
                L2d => r.unary(1, |x: i64| x as f64),
                F2i => r.unary(1, |x: f32| x as i32),
                F2l => r.unary(1, |x: f32| x as i64),
                F2d => r.unary(1, |x: f32| f64::from(x)),
                D2i => r.unary(1, |x: f64| x as i32),
                D2l => r.unary(1, |x: f64| x as i64),
                D2f => r.unary(1, |x: f64| x as f32),
                I2b => r.unary(1, |x: i32| i32::from(x as i8)),
                I2c => r.unary(1, |x: i32| i32::from(x as u16)),
                I2s => r.unary(1, |x: i32| i32::from(x as i16)),
                Lcmp => r.binary(|x: i64, y: i64| x.cmp(&y) as i32),
                Fcmpl => {
                    r.binary(|x: f32, y: f32| x.partial_cmp(&y).map_or(-1, |order| order as i32))
                }
                Fcmpg => {
                    r.binary(|x: f32, y: f32| x.partial_cmp(&y).map_or(1, |order| order as i32))
                }
                Dcmpl => {
                    r.binary(|x: f64, y: f64| x.partial_cmp(&y).map_or(-1, |order| order as i32))
                }
                Dcmpg => {
                    r.binary(|x: f64, y: f64| x.partial_cmp(&y).map_or(1, |order| order as i32))
                }

                Ifeq => if_zero!(u64, ==),
                Ifne => if_zero!(u64, !=),
                Iflt => if_zero!(i32, <),
                Ifge => if_zero!(i32, >=),
                Ifgt => if_zero!(i32, >),
                Ifle => if_zero!(i32, <=),
                IfIcmpeq => if_operands!(u64, ==),
                IfIcmpne => if_operands!(u64, !=),
                IfIcmplt => if_operands!(i32, <),
                IfIcmpge => if_operands!(i32, >=),
                IfIcmpgt => if_operands!(i32, >),
                IfIcmple => if_operands!(i32, <=),
                Goto => jump!(word.c),
                Tableswitch => switch!(table_distance),
                Lookupswitch => switch!(lookup_distance),
                Jsr => {
                    r.push(i32::from(bci!().0) + i32::from(word.length));
                    r.word = r.word.offset(word.c as isize);
                    if word.c <= 0 {
                        burn!();
                    }
                }
                Ret => r.word = first.add(r.local::<u64>(word.pair()) as usize),

                Iaload => load_element!(1, i32 => i32, r.pop(), r.pop()),
                Laload => load_element!(1, u64 => i64, r.pop(), r.pop()),
                Aaload => load_element!(1, u64 => u64, r.pop(), r.pop()),
                Baload => load_element!(1, i8 => i32, r.pop(), r.pop()),
                Caload => load_element!(1, u16 => i32, r.pop(), r.pop()),
                Saload => load_element!(1, i16 => i32, r.pop(), r.pop()),
                Iastore => store_element!(i32, |array, value| value),
                Lastore => store_element!(i64, |array, value| value as u64),
                Castore => store_element!(i32, |array, value| value as u16),
                Bastore => store_element!(i32, |array, value| {
                    let holds_booleans =
                        array.class() == runtime.metadata.primitive_array(Primitive::Boolean).id;
                    value as u8 & if holds_booleans { 1 } else { 0xff }
                }),
                Aastore => store_element!(u64, |array, value| {
                    let component = runtime.context().classes[array.class().index()].component;
                    match Object::at(value) {
                        Some(object) if !is_instance!(object, component) => {
                            throw!(1, FailedCheck::ArrayStore(object.class()))
                        }
                        _ => value,
                    }
                }),
                Arraylength => push!(1, object!(1, r.pop()).length() as i32),

                GetByte => instance_field!(GetByte),
                GetChar => instance_field!(GetChar),
                GetShort => instance_field!(GetShort),
                GetInt => instance_field!(GetInt),
                GetPair => instance_field!(GetPair),
                GetRef => instance_field!(GetRef),
                PutBoolean => instance_field!(PutBoolean),
                PutByte => instance_field!(PutByte),
                PutShort => instance_field!(PutShort),
                PutInt => instance_field!(PutInt),
                PutPair => instance_field!(PutPair),
                PutRef => instance_field!(PutRef),
                Static => {
                    if !runtime.context().classes[word.pair()].ready {
                        break 'run Stop::Slow;
                    }
                    let holder = Object::of_static(runtime.context(), StaticSlot(word.c as u32));
                    field!((*r.word.add(1)).op, holder, 0)
                }

                CallStatic => call!(runtime.metadata.method(MethodId(word.c as u32))),
                CallDirect => {
                    receiver!();
                    call!(runtime.metadata.method(MethodId(word.c as u32)))
                }
                CallVirtual => call!(
                    runtime
                        .metadata
                        .class_of(receiver!())
                        .virtual_method(word.c as u32)
                ),
                CallInterface => {
                    let selected = runtime
                        .metadata
                        .class_of(receiver!())
                        .interface_method(Selector(word.c as u32));
                    call!(runtime.metadata.method(or_slow!(selected)))
                }
                ReturnVoid => leave!(),
                ReturnSlot => leave!(u64),
                ReturnPair => leave!(i64),

                New => {
                    let context = runtime.context();
                    let class = ClassId(word.c as u32);
                    if !context.classes[class.index()].ready {
                        break 'run Stop::Slow;
                    }
                    push!(
                        3,
                        or_slow!(Object::bump(context, class, 8 * word.pair() as u64, 0))
                            .reference()
                    )
                }
                NewArray => {
                    let length = or_slow!(u32::try_from(r.peek(0) as i32).ok());
                    let size = (object::DATA as u64 + u64::from(length) * u64::from(word.a))
                        .next_multiple_of(8);
                    let array = or_slow!(Object::bump(
                        runtime.context(),
                        ClassId(word.c as u32),
                        size,
                        length
                    ));
                    r.unary(word.length, |_: i32| array.reference());
                }
                Checkcast => match (Object::at(r.peek(0)), ClassId(word.c as u32)) {
                    (Some(it), to) if !is_instance!(it, to) => throw!(
                        3,
                        FailedCheck::ClassCast {
                            from: it.class(),
                            to
                        }
                    ),
                    _ => r.advance(3),
                },
                Instanceof => r.unary(3, |reference: u64| {
                    i32::from(
                        Object::at(reference)
                            .is_some_and(|it| is_instance!(it, ClassId(word.c as u32))),
                    )
                }),
                Monitorenter => then!(1, object!(1, r.pop()).add_to_monitor(1)),
                Monitorexit => match object!(1, r.pop()) {
                    free if free.monitor() == 0 => throw!(1, FailedCheck::IllegalMonitorState),
                    held => then!(1, held.add_to_monitor(-1)),
                },

                LoadLoad => {
                    r.push(r.local::<u64>(word.a));
                    push!(word.length, r.local::<u64>(word.b));
                }
                LoadConst => {
                    r.push(r.local::<u64>(word.a));
                    push!(word.length, word.c);
                }
                StoreLoad => {
                    store!(0, u64);
                    push!(word.length, r.local::<u64>(word.b));
                }
                LoadGetInt => push!(
                    word.length,
                    object!(3, r.local(word.a)).get::<i32>(word.c as u32)
                ),
                LoadGetRef => push!(
                    word.length,
                    object!(3, r.local(word.a)).get::<u64>(word.c as u32)
                ),
                LoadAddConst => push!(word.length, r.local::<i32>(word.a).wrapping_add(word.c)),
                LoadShlConst => push!(
                    word.length,
                    r.local::<i32>(word.a).wrapping_shl(word.c as u32)
                ),
                LoadShrConst => push!(
                    word.length,
                    r.local::<i32>(word.a).wrapping_shr(word.c as u32)
                ),
                LoadUshrConst => push!(
                    word.length,
                    (r.local::<i32>(word.a) as u32).wrapping_shr(word.c as u32) as i32
                ),
                LoadAndConst => push!(word.length, r.local::<i32>(word.a) & word.c),
                LoadOrConst => push!(word.length, r.local::<i32>(word.a) | word.c),
                AddLocals => push!(
                    word.length,
                    r.local::<i32>(word.a).wrapping_add(r.local(word.b))
                ),
                LoadI2l => push!(word.length, i64::from(r.local::<i32>(word.a))),
                AddIntToLong => push!(2, i64::from(r.pop::<i32>()).wrapping_add(r.pop())),
                LmulConst => push!(4, r.pop::<i64>().wrapping_mul(r.long_constant())),
                LaddStore => combine_and_store!(i64::wrapping_add),
                DaddStore => combine_and_store!(|x: f64, y: f64| x + y),
                StoreGoto => {
                    store!(0, u64);
                    jump!(word.c)
                }
                AddConst => r.unary(word.length, |x: i32| x.wrapping_add(word.c)),
                MulConst => r.unary(word.length, |x: i32| x.wrapping_mul(word.c)),
                DivConst => r.unary(word.length, |x: i32| x.wrapping_div(word.c)),
                RemConst => r.unary(word.length, |x: i32| x.wrapping_rem(word.c)),
                AndConst => r.unary(word.length, |x: i32| x & word.c),
                XorConst => r.unary(word.length, |x: i32| x ^ word.c),
                ShlConst => r.unary(word.length, |x: i32| x.wrapping_shl(word.c as u32)),
                ShrConst => r.unary(word.length, |x: i32| x.wrapping_shr(word.c as u32)),
                UshrConst => r.unary(word.length, |x: i32| {
                    (x as u32).wrapping_shr(word.c as u32) as i32
                }),
                AddLocal => push!(word.length, r.pop::<i32>().wrapping_add(r.local(word.a))),
                SubLocal => push!(word.length, r.pop::<i32>().wrapping_sub(r.local(word.a))),
                MulLocal => push!(word.length, r.pop::<i32>().wrapping_mul(r.local(word.a))),
                XorLocal => push!(word.length, r.pop::<i32>() ^ r.local::<i32>(word.a)),
                AddStore => combine_and_store!(i32::wrapping_add),
                XorStore => combine_and_store!(|x: i32, y: i32| x ^ y),
                LocalsIaload => {
                    load_element!(word.length, i32 => i32, r.local(word.b), r.local(word.a))
                }
                LocalsLaload => {
                    load_element!(word.length, u64 => i64, r.local(word.b), r.local(word.a))
                }
                LocalsAaload => {
                    load_element!(word.length, u64 => u64, r.local(word.b), r.local(word.a))
                }
                LocalsBaload => {
                    load_element!(word.length, i8 => i32, r.local(word.b), r.local(word.a))
                }
                IndexIaload => load_element!(word.length, i32 => i32, r.local(word.a), r.pop()),
                IndexLaload => load_element!(word.length, u64 => i64, r.local(word.a), r.pop()),
                IndexAaload => load_element!(word.length, u64 => u64, r.local(word.a), r.pop()),
                LocalsEq => if_locals!(u64, ==),
                LocalsNe => if_locals!(u64, !=),
                LocalsLt => if_locals!(i32, <),
                LocalsGe => if_locals!(i32, >=),
                LocalsGt => if_locals!(i32, >),
                LocalsLe => if_locals!(i32, <=),
                LocalEq => if_local!(u64, ==),
                LocalNe => if_local!(u64, !=),
                LocalLt => if_local!(i32, <),
                LocalGe => if_local!(i32, >=),
                LocalGt => if_local!(i32, >),
                LocalLe => if_local!(i32, <=),
                IncrementGoto => {
                    r.set_local(
                        word.a,
                        r.local::<i32>(word.a).wrapping_add((word.b as i8).into()),
                    );
                    jump!(word.c)
                }
            }
        };
        runtime.stack.frame().bci = bci!();
        runtime.stack.top = r.top.offset_from(bottom) as usize;
        stop
    }
}

/// Marks the instructions of a word. All of them start, since only the last can throw.
#[cold]
fn cover(runtime: &mut Runtime, start: Bci, length: u8) {
    let frame = *runtime.stack.frame();
    let mut at = start.index();
    let end = frame.method.bytes().len().min(at + usize::from(length));
    while at < end {
        runtime.tiers.cover(frame, Bci(at as u16), coverage::FAST);
        at = next(frame.method.bytes(), at);
    }
}
