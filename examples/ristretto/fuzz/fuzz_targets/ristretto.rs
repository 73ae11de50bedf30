//! All that it takes to fuzz a compiler: two methods, and one macro.
#![no_main]

use std::error::Error;

use jitfuzz_harness::{Compiler, CustomVm, Leaf, Value};
use ristretto_classfile::ClassFile;
use ristretto_jit as jit;

struct Ristretto(jit::Compiler);

impl Compiler for Ristretto {
    type Code = jit::Function;

    fn compile(&mut self, leaf: &Leaf) -> Result<jit::Function, Box<dyn Error>> {
        let class = ClassFile::from_bytes(leaf.class_bytes)?;
        Ok(self.0.compile(&class, &class.methods[leaf.index], &[])?)
    }

    fn call(&mut self, code: &jit::Function, arguments: &[Value]) -> Result<Value, Box<dyn Error>> {
        let arguments = Vec::from_iter(arguments.iter().map(|&argument| match argument {
            Value::Int(it) => it.into(),
            Value::Long(it) => it.into(),
            Value::Float(it) => it.into(),
            Value::Double(it) => it.into(),
        }));
        Ok(match code.execute(&arguments, std::ptr::null())? {
            Some(jit::Value::I32(it)) => Value::Int(it),
            Some(jit::Value::I64(it)) => Value::Long(it),
            Some(jit::Value::F32(it)) => Value::Float(it),
            Some(jit::Value::F64(it)) => Value::Double(it),
            // It gives no value after an exception, and a leaf can throw only this one.
            _ => Err("java.lang.ArithmeticException")?,
        })
    }
}

jitfuzz_harness::fuzz_target!(CustomVm::of_compiler("ristretto", || {
    Ok(Ristretto(jit::Compiler::new()?))
}));
