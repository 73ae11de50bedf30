//! The interpreter, which runs the optimizer's code too.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::{
    Bci, ClassFile, Code, Constant, CpIndex, Instruction, MemberRef, MethodDescriptor, Operand,
    instructions,
};

use crate::arithmetic::{binary, condition, constant, gives_wide, unary};
use crate::optimizer::optimize;
use crate::{Outcome, Stop};

const MAX_DEPTH: usize = 100;
const MAX_ARRAY_LENGTH: i64 = 1 << 20;

/// The opcodes that [`Interpreter::step`] names.
const NAMED: [Opcode; 24] = [
    Bipush,
    Sipush,
    Ldc,
    Ldc2W,
    Iinc,
    Pop,
    Dup,
    Dup2,
    Pop2,
    Goto,
    Getstatic,
    Putstatic,
    Invokestatic,
    Invokevirtual,
    Newarray,
    Arraylength,
    Iaload,
    Laload,
    Iastore,
    Lastore,
    Ireturn,
    Lreturn,
    Return,
    Nop,
];

pub fn has(opcode: Opcode) -> bool {
    NAMED.contains(&opcode)
        || is_load(opcode)
        || is_store(opcode)
        || constant(opcode).is_some()
        || unary(opcode).is_some()
        || binary(opcode).is_some()
        || condition(opcode).is_some()
}

fn is_load(opcode: Opcode) -> bool {
    (Iload as u8..=Aload3 as u8).contains(&(opcode as u8))
}

fn is_store(opcode: Opcode) -> bool {
    (Istore as u8..=Astore3 as u8).contains(&(opcode as u8))
}

#[derive(Clone)]
enum Value {
    Int(i32),
    Long(i64),
    Array(Rc<RefCell<Vec<Value>>>),
    /// A string, or an exception or its class by the class's name.
    Text(Rc<str>),
    Null,
}

impl Value {
    fn number(value: i64, is_wide: bool) -> Self {
        if is_wide {
            Self::Long(value)
        } else {
            Self::Int(value as i32)
        }
    }

    /// As a field or a method with this descriptor keeps it.
    fn narrowed(self, descriptor: &str) -> Self {
        match (self, descriptor.chars().last()) {
            (Self::Int(value), Some('Z')) => Self::Int(value & 1),
            (Self::Int(value), Some('B')) => Self::Int((value as i8).into()),
            (Self::Int(value), Some('C')) => Self::Int((value as u16).into()),
            (Self::Int(value), Some('S')) => Self::Int((value as i16).into()),
            (other, _) => other,
        }
    }
}

struct Frame {
    locals: Vec<Value>,
    stack: Vec<Value>,
}

impl Frame {
    fn pop(&mut self) -> Value {
        self.stack.pop().expect("the code is verified")
    }

    fn pop_number(&mut self) -> i64 {
        match self.pop() {
            Value::Int(value) => value.into(),
            Value::Long(value) => value,
            _ => unreachable!("the code is verified"),
        }
    }

    fn pop_array(&mut self) -> Result<Rc<RefCell<Vec<Value>>>, Stop> {
        match self.pop() {
            Value::Array(elements) => Ok(elements),
            _ => Err(Stop::Threw("java/lang/NullPointerException")),
        }
    }

    /// Takes the two top slots, which are one long or two other values.
    fn pop_two_slots(&mut self) -> Vec<Value> {
        let count = if matches!(self.stack.last(), Some(Value::Long(_))) {
            1
        } else {
            2
        };
        self.stack.split_off(self.stack.len() - count)
    }
}

enum Next {
    FallThrough,
    Jump(Bci),
    Return(Option<Value>),
}

pub struct Interpreter<'c> {
    class: &'c ClassFile,
    /// The instructions of each method.
    bodies: Vec<Rc<[Instruction]>>,
    statics: HashMap<&'c str, Value>,
    fuel: Option<u64>,
    depth: usize,
    outcome: Outcome,
}

impl<'c> Interpreter<'c> {
    pub fn run(class: &'c ClassFile, is_optimized: bool, fuel: Option<u64>) -> Outcome {
        let mut outcome = Outcome::default();
        let mut bodies = Vec::new();
        for method in &class.methods {
            let bytes = method.code.as_ref().map_or(&[][..], |code| &code.bytes);
            let mut body: Vec<_> = instructions(bytes).flatten().collect();
            if is_optimized {
                optimize(&mut body, &mut outcome.rules);
                outcome.optimized_methods += 1;
            }
            bodies.push(body.into());
        }
        let mut vm = Self {
            class,
            bodies,
            statics: HashMap::new(),
            fuel,
            depth: 0,
            outcome,
        };
        vm.outcome.stop = vm.launch().err();
        vm.outcome
    }

    fn launch(&mut self) -> Result<(), Stop> {
        if self.class.method("<clinit>", "()V").is_some() {
            self.call("<clinit>", "()V", Vec::new())?;
        }
        self.call("main", "([Ljava/lang/String;)V", vec![Value::Null])
            .map(drop)
    }

    fn burn_fuel(&mut self) -> Result<(), Stop> {
        self.outcome.fuel_used += 1;
        match self.fuel {
            Some(fuel) if self.outcome.fuel_used > fuel => Err(Stop::OutOfFuel),
            _ => Ok(()),
        }
    }

    fn call(
        &mut self,
        name: &str,
        descriptor: &str,
        arguments: Vec<Value>,
    ) -> Result<Option<Value>, Stop> {
        self.burn_fuel()?;
        let class = self.class;
        let mut methods = class.methods.iter().zip(&self.bodies);
        let found =
            methods.find(|(method, _)| method.name == name && method.descriptor == descriptor);
        let Some((code, body)) =
            found.and_then(|(method, body)| Some((method.code.as_ref()?, body.clone())))
        else {
            return Err(Stop::Lacks(name.into()));
        };
        if self.depth == MAX_DEPTH {
            return Err(Stop::Lacks("a deeper stack".into()));
        }
        let mut locals = Vec::new();
        for argument in arguments {
            let is_wide = matches!(argument, Value::Long(_));
            locals.push(argument);
            locals.extend(is_wide.then_some(Value::Null));
        }
        locals.resize(code.max_locals.into(), Value::Null);
        self.depth += 1;
        let result = self.execute(
            code,
            &body,
            Frame {
                locals,
                stack: Vec::new(),
            },
        );
        self.depth -= 1;
        Ok(result?.map(|it| it.narrowed(descriptor)))
    }

    fn execute(
        &mut self,
        code: &Code,
        body: &[Instruction],
        mut frame: Frame,
    ) -> Result<Option<Value>, Stop> {
        let mut at = 0;
        loop {
            let target = match self.step(&body[at], &mut frame) {
                Ok(Next::FallThrough) => {
                    at += 1;
                    continue;
                }
                Ok(Next::Jump(target)) => target,
                Ok(Next::Return(value)) => return Ok(value),
                Err(Stop::Threw(class)) => {
                    frame.stack = vec![Value::Text(class.into())];
                    self.handler(code, body[at].bci, class)
                        .ok_or(Stop::Threw(class))?
                }
                Err(stop) => return Err(stop),
            };
            self.burn_fuel()?;
            at = body.partition_point(|instruction| instruction.bci < target);
        }
    }

    fn handler(&self, code: &Code, bci: Bci, thrown: &str) -> Option<Bci> {
        let catchers = [
            thrown,
            &thrown.replace("ArrayIndex", "Index"),
            "java/lang/RuntimeException",
            "java/lang/Exception",
            "java/lang/Throwable",
        ];
        let catches = |index| {
            self.class
                .pool
                .class_name(index)
                .is_ok_and(|name| catchers.contains(&name))
        };
        let mut handlers = code.handlers.iter();
        let handler = handlers.find(|it| it.covers(bci) && it.catch_type.is_none_or(catches))?;
        Some(handler.target)
    }

    fn member(&self, index: CpIndex) -> MemberRef<'c> {
        self.class.pool.member(index).expect("the code is verified")
    }

    /// It links only what its one class declares, and `System.out`.
    fn static_member(&self, index: CpIndex) -> Result<MemberRef<'c>, Stop> {
        let it = self.member(index);
        let is_declared = self.class.method(it.name, it.descriptor).is_some()
            || self.class.fields.iter().any(|field| field.name == it.name);
        match it.class == self.class.name && is_declared || it.class == "java/lang/System" {
            true => Ok(it),
            false => Err(Stop::Lacks(format!("{}.{}", it.class, it.name))),
        }
    }

    fn step(&mut self, instruction: &Instruction, frame: &mut Frame) -> Result<Next, Stop> {
        let opcode = instruction.opcode;
        let out_of_bounds = Stop::Threw("java/lang/ArrayIndexOutOfBoundsException");
        match (opcode, &instruction.operand) {
            (Nop, _) => {}
            (Bipush | Sipush, &Operand::Int(value)) => frame.stack.push(Value::Int(value)),
            (Ldc | Ldc2W, &Operand::Pool(index)) => frame.stack.push(self.load_constant(index)?),
            (_, &Operand::Local(slot)) if is_load(opcode) => {
                frame.stack.push(frame.locals[usize::from(slot)].clone())
            }
            (_, &Operand::Local(slot)) if is_store(opcode) => {
                frame.locals[usize::from(slot)] = frame.pop()
            }
            (Iinc, &Operand::Iinc { local, delta }) => {
                if let Value::Int(value) = &mut frame.locals[usize::from(local)] {
                    *value = value.wrapping_add(delta.into());
                }
            }
            (Pop, _) => drop(frame.pop()),
            (Pop2, _) => drop(frame.pop_two_slots()),
            (Dup, _) => frame.stack.extend_from_within(frame.stack.len() - 1..),
            (Dup2, _) => {
                let top = frame.pop_two_slots();
                frame.stack.extend([top.clone(), top].concat());
            }
            (Goto, &Operand::Target(target)) => return Ok(Next::Jump(target)),
            (_, &Operand::Target(target)) => {
                let has_two = opcode.mnemonic().contains("cmp");
                let right = if has_two { frame.pop_number() } else { 0 };
                if condition(opcode).ok_or_else(|| lacks(opcode))?(&frame.pop_number(), &right) {
                    return Ok(Next::Jump(target));
                }
            }
            (Getstatic, &Operand::Pool(index)) => {
                let field = self.static_member(index)?;
                let default = match field.descriptor {
                    "J" | "D" => Value::Long(0),
                    primitive if primitive.len() == 1 => Value::Int(0),
                    _ => Value::Null,
                };
                frame
                    .stack
                    .push(self.statics.get(field.name).cloned().unwrap_or(default));
            }
            (Putstatic, &Operand::Pool(index)) => {
                let field = self.static_member(index)?;
                self.statics
                    .insert(field.name, frame.pop().narrowed(field.descriptor));
            }
            (Invokestatic, &Operand::Pool(index)) => {
                let method = self.static_member(index)?;
                let count =
                    MethodDescriptor::parse(method.descriptor).map_or(0, |it| it.params.len());
                let arguments = frame.stack.split_off(frame.stack.len() - count);
                frame
                    .stack
                    .extend(self.call(method.name, method.descriptor, arguments)?);
            }
            (Invokevirtual, &Operand::Pool(index)) => {
                self.call_library(self.member(index).name, frame)?
            }
            (Newarray, &Operand::NewArray(element)) => {
                let length = match frame.pop_number() {
                    ..0 => return Err(Stop::Threw("java/lang/NegativeArraySizeException")),
                    MAX_ARRAY_LENGTH.. => return Err(Stop::Lacks("a larger heap".into())),
                    length => length as usize,
                };
                let zero = Value::number(0, element.size() == 8);
                frame
                    .stack
                    .push(Value::Array(Rc::new(vec![zero; length].into())));
            }
            (Arraylength, _) => {
                let length = frame.pop_array()?.borrow().len();
                frame.stack.push(Value::Int(length as i32));
            }
            (Iaload | Laload, _) => {
                let index = frame.pop_number() as usize;
                let element = frame.pop_array()?.borrow().get(index).cloned();
                frame.stack.push(element.ok_or(out_of_bounds)?);
            }
            (Iastore | Lastore, _) => {
                let value = frame.pop();
                let index = frame.pop_number() as usize;
                *frame
                    .pop_array()?
                    .borrow_mut()
                    .get_mut(index)
                    .ok_or(out_of_bounds)? = value;
            }
            (Ireturn | Lreturn, _) => return Ok(Next::Return(Some(frame.pop()))),
            (Return, _) => return Ok(Next::Return(None)),
            _ => {
                let result = compute(opcode, frame)?;
                frame.stack.push(Value::number(result, gives_wide(opcode)));
            }
        }
        Ok(Next::FallThrough)
    }

    fn load_constant(&self, index: CpIndex) -> Result<Value, Stop> {
        let pool = &self.class.pool;
        Ok(match *pool.get(index) {
            Constant::Integer(value) => Value::Int(value),
            Constant::Float(bits) => Value::Int(bits as i32),
            Constant::Long(value) => Value::Long(value),
            Constant::Double(bits) => Value::Long(bits as i64),
            Constant::String(text) => Value::Text(pool.utf8(text).unwrap_or_default().into()),
            _ => return Err(Stop::Lacks("this kind of constant".into())),
        })
    }

    fn call_library(&mut self, name: &str, frame: &mut Frame) -> Result<(), Stop> {
        match (name, frame.pop()) {
            ("getClass" | "getName", Value::Text(class)) => frame
                .stack
                .push(Value::Text(class.replace('/', ".").into())),
            ("hashCode", Value::Text(text)) => {
                let step = |hash: i32, unit| hash.wrapping_mul(31).wrapping_add(i32::from(unit));
                frame
                    .stack
                    .push(Value::Int(text.encode_utf16().fold(0, step)));
            }
            ("print" | "println", value) => {
                frame.pop();
                self.outcome.stdout += &match value {
                    Value::Int(number) => number.to_string(),
                    Value::Long(number) => number.to_string(),
                    Value::Text(text) => text.to_string(),
                    Value::Array(_) | Value::Null => "null".into(),
                };
                self.outcome.stdout += if name == "println" { "\n" } else { "" };
            }
            _ => return Err(Stop::Lacks(name.into())),
        }
        Ok(())
    }
}

fn compute(opcode: Opcode, frame: &mut Frame) -> Result<i64, Stop> {
    if let Some(value) = constant(opcode) {
        return Ok(value);
    }
    if let Some(operation) = unary(opcode) {
        return Ok(operation(frame.pop_number()));
    }
    let operation = binary(opcode).ok_or_else(|| lacks(opcode))?;
    let right = frame.pop_number();
    if right == 0 && matches!(opcode, Idiv | Ldiv | Irem | Lrem) {
        return Err(Stop::Threw("java/lang/ArithmeticException"));
    }
    Ok(operation(frame.pop_number(), right))
}

fn lacks(opcode: Opcode) -> Stop {
    Stop::Lacks(opcode.to_string())
}
