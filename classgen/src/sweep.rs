//! One tiny method for each opcode, and a class that calls it on edge values.

use std::ops::Range;

use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::{Access, BootstrapMethod, ClassFile, Constant, Format, HandleKind};

use crate::asm::{Assembler, Code, Type};
use crate::driver::{MAIN_DESCRIPTOR, print};
use crate::full::METAFACTORY;
use crate::number::{Num, Number, Prim};
use crate::subset::general_form;
use crate::{BuildError, CONFIG, ClassVersion};

const OBJECT: &str = "java/lang/Object";
const INTERFACE: &str = "JitFuzz_Interface";
const OBJECTS: &str = "[Ljava/lang/Object;";

/// Of two arguments, each takes so many edge values. All their pairs must fit into `main`.
const PAIRED_VALUES: usize = 24;
/// `main` calls the method at least so often before the calls that it prints, so that a VM compiles it.
const WARM_CALLS: usize = 256;

/// The test of one opcode. Its method is `t`, and `main` prints a line for each case: the bits of the result, or the
/// class of the exception.
#[derive(Clone, Debug)]
pub struct OpcodeTest {
    opcode: Opcode,
    name: String,
    parameters: Vec<Num>,
    result: Num,
    /// The arguments of each call, the plainest first.
    cases: Vec<Vec<Number>>,
}

/// The position of an opcode among those that start with `first`, up to `last`.
fn rank(opcode: Opcode, first: Opcode, last: Opcode) -> Option<usize> {
    (first..=last)
        .contains(&opcode)
        .then(|| opcode as usize - first as usize)
}

/// For a load, a store or a return: the position of its type among int, long, float, double and reference, and its slot.
fn local_of(opcode: Opcode) -> Option<(usize, usize)> {
    let general = general_form(opcode);
    let family = rank(general, Iload, Aload).or(rank(general, Istore, Astore));
    match opcode.format() {
        Format::ImplicitLocal(slot) => Some((family?, slot.into())),
        _ => family
            .map(|it| (it, 4))
            .or(rank(opcode, Ireturn, Dreturn).map(|it| (it, 0))),
    }
}

/// The type of the elements that an opcode loads or stores, unless they are references.
fn element_of(opcode: Opcode) -> Option<Prim> {
    Prim::ALL
        .into_iter()
        .find(|it| [it.load_op(), it.store_op()].contains(&opcode))
}

/// The types of the parameters and of the result.
fn signature(opcode: Opcode) -> (Vec<Num>, Num) {
    use Num::*;
    if let Some((family, slot)) = local_of(opcode) {
        let num = Num::ALL.get(family).copied().unwrap_or(Int);
        return ([vec![Int; slot], vec![num]].concat(), num);
    } else if let Some(prim) = element_of(opcode) {
        return (vec![Int, prim.num()], prim.num());
    }
    match (opcode, opcode.effect()) {
        (Ldc2W, _) => (Vec::new(), Long),
        (Bipush | Sipush | Ldc | LdcW, _) => (Vec::new(), Int),
        (_, Some((popped, Some(pushed))))
            if (IconstM1..=Dcmpg).contains(&opcode) && opcode != Aaload =>
        {
            (
                popped.iter().map(|&it| Num::ALL[it as usize]).collect(),
                Num::ALL[pushed as usize],
            )
        }
        _ if (Pop..=Swap).contains(&opcode) => (vec![Int; 4], Int),
        _ if (IfIcmpeq..=IfIcmple).contains(&opcode) => (vec![Int; 2], Int),
        _ => (vec![Int], Int),
    }
}

fn edge_values(num: Num) -> Vec<Number> {
    let mut values = Vec::new();
    for value in (0..CONFIG.first_raw_index).map(|index| Number::edge_or_raw(num, index, 0)) {
        if !values.contains(&value) {
            values.push(value);
        }
    }
    values
}

fn cases(parameters: &[Num]) -> Vec<Vec<Number>> {
    let pools = Vec::from_iter(parameters.iter().map(|&it| edge_values(it)));
    if let [left, right] = &pools[..] {
        let mut pairs = Vec::from_iter(
            (0..PAIRED_VALUES).flat_map(|a| (0..PAIRED_VALUES).map(move |b| (a, b))),
        );
        pairs.sort_by_key(|&(a, b)| (a.max(b), a + b));
        return pairs
            .into_iter()
            .map(|(a, b)| vec![left[a], right[b]])
            .collect();
    }
    let count = pools.iter().map(Vec::len).max().unwrap_or(1);
    let case = |first: usize| {
        (first..)
            .zip(&pools)
            .map(|(index, pool)| pool[index % pool.len()])
            .collect()
    };
    (0..count).map(case).collect()
}

impl OpcodeTest {
    /// That of an opcode.
    pub fn of(opcode: Opcode) -> Self {
        let (parameters, result) = signature(opcode);
        Self {
            opcode,
            name: format!("JitFuzz_{opcode}"),
            cases: cases(&parameters),
            parameters,
            result,
        }
    }

    /// The name of its main class.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many cases it has.
    pub fn cases(&self) -> usize {
        self.cases.len()
    }

    /// A case as Java writes its call.
    pub fn call(&self, case: usize) -> String {
        let arguments = Vec::from_iter(self.cases[case].iter().map(|it| format!("{it:?}")));
        format!("t({})", arguments.join(", "))
    }

    /// The result that `main` prints as these bits, as Java writes it.
    pub fn result(&self, bits: i64) -> String {
        format!("{:?}", Number::from_bits(self.result, bits))
    }

    /// The classes that run some of its cases, the main class first.
    pub fn build(&self, cases: Range<usize>) -> Result<Vec<ClassFile>, BuildError> {
        let letter = |num: &Num| num.select(['I', 'J', 'F', 'D']);
        let letters = String::from_iter(self.parameters.iter().map(letter));
        let (test, step) = (
            format!("({letters}){}", letter(&self.result)),
            format!("({letters}I)V"),
        );
        let version = match self.opcode {
            Jsr | JsrW | Ret => ClassVersion::V49,
            _ => ClassVersion::V52,
        };
        let (name, access) = (&*self.name, Access::PUBLIC | Access::STATIC);
        let mut class = Assembler::new(version, name, OBJECT);
        let others = self.add_members(&mut class)?;
        class.method(access, "t", &test, |code| self.body(code))?;
        // Its last parameter is 0 for a call that it prints.
        class.method(access, "step", &step, |code| {
            let (is_silent, done) = (code.parameter(self.parameters.len()), code.label());
            let handler = code.handler(Some("java/lang/Throwable"));
            code.begin_try(handler);
            (0..self.parameters.len()).for_each(|index| _ = code.load(code.parameter(index)));
            code.invoke(Invokestatic, name, "t", &test).end_try();
            let scope = code.scope();
            let bits = code.observe(self.result).define(Type::Long);
            code.load(is_silent).jump(Ifne, done);
            print(code, "println", "(J)V", |code| _ = code.load(bits));
            code.jump(Goto, done).end_scope(scope).bind(handler.label());
            let thrown = code.define(Type::Object("java/lang/Throwable"));
            code.load(is_silent).jump(Ifne, done);
            print(code, "println", "(Ljava/lang/String;)V", |code| {
                code.load(thrown)
                    .invoke(Invokevirtual, OBJECT, "getClass", "()Ljava/lang/Class;")
                    .invoke(
                        Invokevirtual,
                        "java/lang/Class",
                        "getName",
                        "()Ljava/lang/String;",
                    );
            });
            code.bind(done).op(Return);
        })?;
        class.method(access, "main", MAIN_DESCRIPTOR, |code| {
            code.count(
                WARM_CALLS.div_ceil(cases.len()) as i32,
                0,
                -1,
                |code, rounds_left| {
                    for arguments in &self.cases[cases] {
                        arguments.iter().for_each(|&it| _ = code.number(it));
                        code.load(rounds_left)
                            .invoke(Invokestatic, name, "step", &step);
                    }
                },
            );
            code.op(Return);
        })?;
        Ok([class.finish()].into_iter().chain(others).collect())
    }

    /// Adds what `t` names. It gives the interface, if `t` needs one.
    fn add_members<'a>(
        &'a self,
        class: &mut Assembler<'a>,
    ) -> Result<Option<ClassFile>, BuildError> {
        let opcode = self.opcode;
        match opcode {
            Getstatic | Putstatic => class.field(Access::STATIC, "value", "I"),
            Getfield | Putfield => class.field(Access::PUBLIC, "value", "I"),
            Invokestatic | Invokedynamic => class.method(Access::STATIC, "f", "(I)I", |code| {
                _ = code.load(code.parameter(0)).leave()
            })?,
            Invokevirtual | Invokeinterface => {
                class.method(Access::PUBLIC, "f", "(I)I", |code| {
                    _ = code.load(code.parameter(1)).leave()
                })?
            }
            Areturn => class.method(Access::STATIC, "f", "()[I", |code| {
                _ = code.int(3).new_array("[I").leave()
            })?,
            Return => class.method(Access::STATIC, "f", "()V", |code| _ = code.leave())?,
            _ => {}
        }
        if matches!(
            opcode,
            Getfield | Putfield | Invokevirtual | Invokeinterface | Invokespecial | New
        ) {
            class.method(Access::PUBLIC, "<init>", "()V", |code| {
                code.load(code.parameter(0))
                    .invoke(Invokespecial, OBJECT, "<init>", "()V")
                    .leave();
            })?;
        }
        Ok(matches!(opcode, Invokeinterface | Invokedynamic).then(|| {
            if opcode == Invokeinterface {
                class.implement(INTERFACE);
            }
            let mut interface = Assembler::new(ClassVersion::V52, INTERFACE, OBJECT);
            interface.access(Access::PUBLIC | Access::INTERFACE | Access::ABSTRACT);
            interface.abstract_method("f", "(I)I");
            interface.finish()
        }))
    }

    fn body<'a>(&'a self, code: &mut Code<'_, 'a>) {
        let opcode = self.opcode;
        let parameters =
            Vec::from_iter((0..self.parameters.len()).map(|index| code.parameter(index)));
        let load_all =
            |code: &mut Code<'_, 'a>| parameters.iter().for_each(|&it| _ = code.load(it));
        if let Some((family, _)) = local_of(opcode) {
            let last = parameters[parameters.len() - 1];
            if family == 4 {
                // The array takes the parameter's slot.
                code.int(3).new_array("[I").free(last);
                let array = code.define(Type::Object("[I"));
                code.load(array).op(Arraylength);
            } else if (Istore..=Astore3).contains(&opcode) {
                code.load(last)
                    .op(self.result.op(Ineg))
                    .store(last)
                    .load(last);
            } else {
                code.load(last);
            }
        } else if let Some(prim) = element_of(opcode) {
            let array = code
                .int(2)
                .new_array(prim.array_descriptor())
                .define(Type::Object(prim.array_descriptor()));
            if opcode == prim.load_op() {
                code.load(array)
                    .int(1)
                    .load(parameters[1])
                    .op(prim.store_op());
                code.load(array).load(parameters[0]).op(opcode);
            } else {
                load_all(code.load(array));
                code.op(opcode).load(array).int(1).op(prim.load_op());
            }
        } else if (Pop..=Swap).contains(&opcode) {
            load_all(code);
            code.op(opcode);
            // Each place gets a weight of its own.
            while code.stack().len() > 1 {
                code.int(3).op(Imul).op(Iadd);
            }
        } else if (Ifeq..=IfIcmple).contains(&opcode) {
            load_all(code);
            outcome_of(code, opcode);
        } else if opcode.format() == Format::None
            && (IconstM1..=Dcmpg).contains(&opcode)
            && !matches!(opcode, Aaload | Aastore)
        {
            load_all(code);
            code.op(opcode);
        } else {
            self.other_body(code);
        }
        code.leave();
    }

    /// Pushes the result of a method with an int parameter or none.
    fn other_body<'a>(&'a self, code: &mut Code<'_, 'a>) {
        let (opcode, name) = (self.opcode, &*self.name);
        let first = self.parameters.first().map(|_| code.parameter(0));
        let parameter = || first.expect("only a constant's method has none");
        let x = |code: &mut Code<'_, 'a>| _ = code.load(parameter());
        let new = |code: &mut Code<'_, 'a>| {
            _ = code
                .new_object(name)
                .op(Dup)
                .invoke(Invokespecial, name, "<init>", "()V")
        };
        // An array, or null for a negative argument.
        let reference = |code: &mut Code<'_, 'a>| {
            let held = code.op(AconstNull).define(Type::Object(OBJECT));
            let join = code.label();
            code.load(code.parameter(0))
                .jump(Iflt, join)
                .int(1)
                .new_array("[I")
                .store(held)
                .bind(join);
            held
        };
        match opcode {
            Bipush => _ = code.int(i8::MIN.into()),
            Sipush => _ = code.int(i16::MIN.into()),
            Ldc => _ = code.int(i32::MIN),
            LdcW => _ = code.int_wide(i32::MIN),
            Ldc2W => _ = code.long(i64::MIN),
            Nop => x(code.op(Nop)),
            Iinc => x(code.iinc(parameter(), -128)),
            Wide => _ = code.iinc_wide(parameter(), -32768).load_wide(parameter()),
            Goto | GotoW => {
                let next = code.label();
                x(code.jump(opcode, next).bind(next));
            }
            Tableswitch | Lookupswitch => {
                let labels = [(); 4].map(|()| code.label());
                x(code);
                match opcode {
                    Tableswitch => code.table_switch(-1, &labels[..3], labels[3]),
                    _ => code.lookup_switch(
                        &[(i32::MIN, labels[0]), (0, labels[1]), (i32::MAX, labels[2])],
                        labels[3],
                    ),
                };
                (0..3).for_each(|arm| _ = code.bind(labels[arm]).int(arm as i32).leave());
                code.bind(labels[3]).int(3);
            }
            Jsr | JsrW | Ret => {
                let (subroutine, done) = (code.subroutine(), code.label());
                code.call_subroutine(if opcode == JsrW { JsrW } else { Jsr }, subroutine)
                    .jump(Goto, done);
                let address = code.bind(subroutine).define(Type::ReturnAddress);
                x(code
                    .iinc(parameter(), 1)
                    .ret(subroutine, address)
                    .bind(done));
            }
            AconstNull | Ifnull | Ifnonnull | IfAcmpeq | IfAcmpne => {
                let held = reference(code);
                code.load(held);
                if matches!(opcode, IfAcmpeq | IfAcmpne) {
                    code.op(AconstNull);
                }
                outcome_of(code, if opcode == AconstNull { Ifnull } else { opcode });
            }
            Arraylength | Checkcast | Instanceof | Monitorenter | Monitorexit => {
                let held = reference(code);
                code.load(held);
                match opcode {
                    Arraylength => _ = code.check_cast("[I").op(Arraylength),
                    Checkcast => outcome_of(code.check_cast("[J"), Ifnull),
                    Instanceof => _ = code.instance_of("[I"),
                    _ => x(code.op(Monitorenter).load(held).op(Monitorexit)),
                }
            }
            Athrow => {
                let done = code.label();
                x(code
                    .load(code.parameter(0))
                    .jump(Ifge, done)
                    .op(AconstNull)
                    .op(Athrow)
                    .bind(done));
            }
            Newarray | Anewarray | Multianewarray => {
                code.load(code.parameter(0)).op(I2b);
                match opcode {
                    Newarray => code.new_array("[I"),
                    Anewarray => code.new_array(OBJECTS),
                    _ => code.int(2).new_multi_array("[[I", 2),
                }
                .op(Arraylength);
            }
            Aaload | Aastore => {
                let array = code.int(2).new_array(OBJECTS).define(Type::Object(OBJECTS));
                let [index, other] = [opcode == Aastore, opcode == Aaload].map(|is_free| {
                    move |code: &mut Code<'_, 'a>| if is_free { x(code) } else { _ = code.int(1) }
                });
                index(code.load(array));
                other(code.load(array).op(Aastore).load(array));
                outcome_of(code.op(Aaload), Ifnull);
            }
            Getstatic | Putstatic => {
                x(code);
                code.field(Putstatic, name, "value", "I")
                    .field(Getstatic, name, "value", "I");
            }
            Getfield | Putfield => {
                new(code);
                x(code.op(Dup));
                code.field(Putfield, name, "value", "I")
                    .field(Getfield, name, "value", "I");
            }
            New | Invokespecial => {
                new(code);
                outcome_of(code, Ifnull);
            }
            Invokestatic => {
                _ = code
                    .load(code.parameter(0))
                    .invoke(opcode, name, "f", "(I)I")
            }
            Invokevirtual | Invokeinterface => {
                new(code);
                x(code);
                code.invoke(
                    opcode,
                    if opcode == Invokevirtual {
                        name
                    } else {
                        INTERFACE
                    },
                    "f",
                    "(I)I",
                );
            }
            Invokedynamic => {
                code.invoke_dynamic("f", "()LJitFuzz_Interface;", |pool| {
                    let factory = pool.add_method(
                        "java/lang/invoke/LambdaMetafactory",
                        "metafactory",
                        METAFACTORY,
                    );
                    let members = [factory, pool.add_method(name, "f", "(I)I")];
                    let [handle, target] = members
                        .map(|it| pool.add(Constant::MethodHandle(HandleKind::InvokeStatic, it)));
                    let descriptor = pool.add_utf8("(I)I");
                    let ty = pool.add(Constant::MethodType(descriptor));
                    BootstrapMethod {
                        handle,
                        arguments: vec![ty, target, ty],
                    }
                });
                x(code);
                code.invoke(Invokeinterface, INTERFACE, "f", "(I)I");
            }
            Areturn => _ = code.invoke(Invokestatic, name, "f", "()[I").op(Arraylength),
            _ => x(code.invoke(Invokestatic, name, "f", "()V")),
        }
    }
}

/// Returns 0 unless a branch on what the stack holds is taken, and else pushes 1.
fn outcome_of(code: &mut Code<'_, '_>, branch: Opcode) {
    let taken = code.label_with(&[]);
    code.jump(branch, taken).int(0).leave().bind(taken).int(1);
}
