//! Generating, verifying and compiling a method of the usual size, one ten times that, and the largest that there can be.

use std::sync::Arc;

use jitfuzz_classfile::Opcode::*;
use jitfuzz_classfile::{Access, ClassFile, instructions};
use jitfuzz_classgen::asm::{Assembler, Type};
use jitfuzz_classgen::{ClassVersion, Program, Shape, seed_bytes};
use jitfuzz_oracle::private::ModeDefinition;
use jitfuzz_vm::{ClassPath, Ending, Lanes, Vm};

use crate::{Outcome, timed};

/// This many sections have about as many instructions as a full program has outside `main`.
const USUAL_SECTIONS: usize = 10;
const MAX_CODE_BYTES: usize = 65_535;
/// Of an input.
const HEADER_BYTES: usize = 48;
const RECORD_BYTES: usize = 32;
/// A busy moment of the machine outlasts the runs of one small method, so each time is the least of this many rounds.
const ROUNDS: usize = 5;
/// Each with its mode and allocator. Every run includes the first step.
const STEPS: [(&str, &str, &str); 4] = [
    ("verifying and linking", "nojit", "fast"),
    ("baseline compiler", "direct-emit", "fast"),
    ("optimizer, single-pass allocator", "ir-jit", "fast"),
    ("optimizer, backtracking allocator", "ir-jit", "ion"),
];

/// A class whose `main` returns at once, before sections that each have a loop, array accesses, a branch and a handler.
fn class_of(sections: usize) -> Outcome<ClassFile> {
    let mut class = Assembler::new(ClassVersion::V52, "Large", "java/lang/Object");
    class.field(Access::STATIC, "total", "I");
    class.method(
        Access::PUBLIC | Access::STATIC,
        "main",
        "([Ljava/lang/String;)V",
        |code| {
            let sum = code
                .load(code.parameter(0))
                .op(Arraylength)
                .define(Type::Int);
            let array = code
                .load(sum)
                .new_array("[I")
                .define(Type::of("[I").expect("it is a descriptor"));
            let (index, body) = (code.int(0).define(Type::Int), code.label());
            code.load(sum).jump(Ifne, body).op(Return).bind(body);
            for section in (200..).take(sections) {
                let (head, odd, done, after) =
                    (code.label(), code.label(), code.label(), code.label());
                let handler = code.handler(Some("java/lang/ArithmeticException"));
                code.int(0)
                    .store(index)
                    .bind(head)
                    .load(index)
                    .load(array)
                    .op(Arraylength)
                    .jump(IfIcmpge, done);
                code.load(array)
                    .load(index)
                    .op(Iaload)
                    .int(section)
                    .op(Imul)
                    .load(sum)
                    .op(Ixor)
                    .store(sum);
                code.load(sum)
                    .int(1)
                    .op(Iand)
                    .jump(Ifne, odd)
                    .load(array)
                    .load(index)
                    .load(sum)
                    .op(Iastore);
                code.bind(odd)
                    .iinc(index, 1)
                    .jump(Goto, head)
                    .bind(done)
                    .begin_try(handler);
                code.field(Getstatic, "Large", "total", "I")
                    .load(sum)
                    .op(Idiv)
                    .int(section)
                    .op(Iadd);
                code.field(Putstatic, "Large", "total", "I")
                    .end_try()
                    .jump(Goto, after);
                code.bind(handler.label()).op(Pop).iinc(sum, 7).bind(after);
            }
            code.op(Return);
        },
    )?;
    Ok(class.finish())
}

fn code(class: &ClassFile) -> impl Iterator<Item = &[u8]> {
    class
        .methods
        .iter()
        .flat_map(|method| &method.code)
        .map(|code| &code.bytes[..])
}

/// The least time of a few runs from a fresh load.
fn run(vm: &mut Vm, class: &Arc<ClassFile>, mode: &str, allocator: &str) -> Outcome<f64> {
    let mut options = ModeDefinition::named(mode)?.options();
    options.set("JIT_ALLOCATOR", allocator)?;
    (options.compile.verify, options.bailout_fatal) = (Lanes::ALL, true);
    (0..5).try_fold(f64::MAX, |least, _| {
        let mut class_path = ClassPath::new();
        class_path.add_class(class.clone());
        vm.load(class_path);
        let (outcome, time) = timed(|| vm.run(&options, &class.name, &[]));
        if outcome.ending == Ending::Exit(0) {
            Ok(least.min(time))
        } else {
            Err(outcome.ending.to_string().into())
        }
    })
}

/// The time for each instruction of programs that have this many idioms, all in `t`.
fn generating(idioms: u64) -> Outcome<f64> {
    let (mut time, mut size) = (0.0, 0);
    for seed in 0..300 {
        let record = |index: u64| {
            let mut record = seed_bytes(seed * idioms + index, Shape::Classic)[HEADER_BYTES..]
                [..RECORD_BYTES]
                .to_vec();
            record[0] = record[1] % 0xa0;
            record
        };
        let mut bytes = seed_bytes(seed, Shape::Classic)[..HEADER_BYTES].to_vec();
        // That makes it of the full shape.
        bytes[0] |= 1;
        bytes.extend((0..idioms).flat_map(record));
        let (classes, spent) = timed(|| Program::from_bytes(&bytes).build());
        size += classes?
            .iter()
            .flat_map(code)
            .map(|bytes| instructions(bytes).count())
            .sum::<usize>();
        time += spent;
    }
    Ok(time / size as f64)
}

pub fn report() -> Outcome {
    let bytes = |sections| {
        Ok::<usize, Box<dyn std::error::Error>>(code(&class_of(sections)?).map(<[u8]>::len).sum())
    };
    let most = (MAX_CODE_BYTES - bytes(0)?) / (bytes(1)? - bytes(0)?);
    let sections = [USUAL_SECTIONS, 10 * USUAL_SECTIONS, most];
    let (mut vm, mut least, mut per_instruction) =
        (Vm::new()?, [[f64::MAX; 3]; STEPS.len()], [f64::MAX; 2]);
    for _ in 0..ROUNDS {
        for (column, sections) in sections.into_iter().enumerate() {
            let class = Arc::new(class_of(sections)?);
            for (row, (_, mode, allocator)) in least.iter_mut().zip(STEPS) {
                row[column] = row[column].min(run(&mut vm, &class, mode, allocator)?);
            }
        }
        for (least, idioms) in per_instruction.iter_mut().zip([2, 20]) {
            *least = least.min(generating(idioms)?);
        }
    }

    let sizes = [bytes(sections[0])?, bytes(sections[1])?, bytes(most)?];
    println!(
        "| ms for a method of | {} bytes | {} bytes | ratio | {} bytes |",
        sizes[0], sizes[1], sizes[2]
    );
    println!("|---|---|---|---|---|");
    for (row, (step, ..)) in STEPS.iter().enumerate() {
        let verifying = if row == 0 { [0.0; 3] } else { least[0] };
        let [usual, tenfold, largest] =
            [0, 1, 2].map(|column| (least[row][column] - verifying[column]) * 1e3);
        println!(
            "| {step} | {usual:.2} | {tenfold:.2} | {:.1} | {largest:.0} |",
            tenfold / usual
        );
    }
    let ratio = 10.0 * per_instruction[1] / per_instruction[0];
    println!(
        "\nGenerating ten times as many instructions takes {ratio:.1} times as long, by 2 idioms against 20."
    );
    Ok(())
}
