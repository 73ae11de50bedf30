//! Each classic category, alone, writes the instructions that it exists for.

use jitfuzz_classfile::{ClassFile, Constant, Instruction, Opcode, Operand};
use jitfuzz_classgen::Program;

use crate::seeds::section;
use crate::{built, instructions_of, noise};

pub const NAMES: [&str; 16] = [
    "div-rem-overflow",
    "div-by-zero-caught",
    "shift-counts",
    "fp-compare",
    "fp-to-int",
    "fp-rem",
    "int-narrowing",
    "switches",
    "loop-bounds",
    "array-long-sum",
    "double-sum-order",
    "array-alias",
    "ternary",
    "handler-null-join",
    "stack-shuffles",
    "wide-locals",
];

/// A constant as its value, a switch with its outer keys, and anything else as its mnemonic.
fn word(class: &ClassFile, instruction: &Instruction) -> String {
    let mnemonic = instruction.opcode.mnemonic();
    match &instruction.operand {
        Operand::Int(value) => value.to_string(),
        Operand::Pool(index) => match *class.pool.get(*index) {
            Constant::Integer(value) => value.to_string(),
            Constant::Long(value) => value.to_string(),
            Constant::Float(bits) => format!("{:?}", f32::from_bits(bits)),
            Constant::Double(bits) => format!("{:?}", f64::from_bits(bits)),
            _ => mnemonic.to_owned(),
        },
        Operand::Switch(switch) if !switch.cases.is_empty() => {
            format!(
                "to:{} {mnemonic} from:{}",
                switch.cases[switch.cases.len() - 1].0,
                switch.cases[0].0
            )
        }
        Operand::Local(slot) | Operand::Iinc { local: slot, .. } if instruction.wide => {
            format!(
                "wide:{mnemonic}:{}",
                if *slot < 256 {
                    "low".to_owned()
                } else {
                    slot.to_string()
                }
            )
        }
        _ if instruction.opcode == Opcode::AconstNull => "null".to_owned(),
        _ => mnemonic
            .split_once("const_")
            .map_or(mnemonic, |(_, value)| value)
            .replace("m1", "-1"),
    }
}

/// The program of one snippet of a category.
fn alone(name: &str, fields: &[u8]) -> Program {
    let kind = NAMES
        .iter()
        .position(|candidate| *candidate == name)
        .unwrap() as u8;
    let with_two_fillers = Program::from_bytes(&[&[0; 48][..], &[kind], fields].concat());
    (0..2).fold(with_two_fillers, |program, _| {
        program.shrink_steps().nth(1).unwrap()
    })
}

/// Builds many programs of one snippet of a category. Each pattern must occur in the code or the listing of one.
fn assert_reaches<P: AsRef<str>>(name: &str, patterns: impl IntoIterator<Item = P>) {
    let mut text = String::new();
    for seed in 0..2000 {
        // Small bytes make the plain choices, such as a constant operand, meet often.
        let fields: Vec<_> = noise(seed, 31)
            .iter()
            .map(|byte| byte % [255, 13, 5][seed as usize % 3])
            .collect();
        let program = alone(name, &fields);
        let class = built(&program).remove(0);
        text.extend(
            instructions_of(&class, "t")
                .iter()
                .map(|instruction| format!(" {}", word(&class, instruction))),
        );
        let snippets = section(&program, "snippets");
        assert!(snippets.len() == 1 && snippets[0].starts_with(name));
        text += &format!(" {} ", snippets[0].replace([',', '(', ')'], ""));
    }
    for pattern in patterns {
        assert!(
            text.contains(&format!(" {} ", pattern.as_ref())),
            "{name} never writes `{}`",
            pattern.as_ref()
        );
    }
}

/// Every phrase with one word from each list.
fn product(lists: &[&[&str]]) -> Vec<String> {
    lists.iter().fold(vec![String::new()], |phrases, words| {
        phrases
            .iter()
            .flat_map(|phrase| {
                words
                    .iter()
                    .map(move |word| format!("{phrase} {word}").trim().to_owned())
            })
            .collect()
    })
}

#[test]
fn div_rem_overflow() {
    let int = product(&[&["-2147483648 -1", "ixor", "ior"], &["idiv", "irem"]]);
    let long = product(&[
        &["-9223372036854775808 -1", "lxor", "lor"],
        &["ldiv", "lrem"],
    ]);
    assert_reaches("div-rem-overflow", [int, long].concat());
}

#[test]
fn div_by_zero_caught() {
    let divisions = [
        product(&[&["0", "iload_0"], &["idiv", "irem"]]),
        product(&[&["0", "lload_1"], &["ldiv", "lrem"]]),
    ];
    let handlers = product(&[
        &["catches:"],
        &["None", "Some\"java/lang/ArithmeticException\""],
    ]);
    assert_reaches(
        "div-by-zero-caught",
        [divisions.concat(), handlers].concat(),
    );
}

#[test]
fn shift_counts() {
    let counts = ["-1", "0", "31", "32", "33", "63", "64", "iload_0"];
    assert_reaches(
        "shift-counts",
        product(&[&counts, &["ishl", "ishr", "iushr", "lshl", "lshr", "lushr"]]),
    );
}

#[test]
fn fp_compare() {
    let compares = ["fcmpl", "fcmpg", "dcmpl", "dcmpg"];
    let edges = product(&[&["NaN", "0", "-0.0", "inf", "-inf"], &compares]);
    let uses = product(&[
        &compares,
        &["i2l", "ifeq", "ifne", "iflt", "ifge", "ifgt", "ifle"],
    ]);
    assert_reaches("fp-compare", [edges, uses].concat());
}

#[test]
fn fp_to_int() {
    let specials = product(&[&["NaN", "inf", "-inf"], &["f2i", "f2l", "d2i", "d2l"]]);
    let others = [
        "d2f f2i",
        "d2f f2l",
        "2147483648.0 d2i",
        "2147483647.9999998 d2i",
        "-1e30 f2l",
        "9.223372e18 f2l",
    ];
    assert_reaches(
        "fp-to-int",
        specials.iter().map(String::as_str).chain(others),
    );
}

#[test]
fn fp_rem() {
    let float = [
        "0.0f",
        "-0.0f",
        "Float.POSITIVE_INFINITY",
        "Float.intBitsToFloat0x7fc00000",
        "1e-44f",
    ];
    let double = [
        "0.0",
        "-0.0",
        "Double.NEGATIVE_INFINITY",
        "Double.longBitsToDouble0x7ff8000000000000L",
        "1e-320",
    ];
    let operands = product(&[&["dividend:", "divisor:"], &[float, double].concat()]);
    assert_reaches(
        "fp-rem",
        operands.iter().map(String::as_str).chain(["frem", "drem"]),
    );
}

#[test]
fn int_narrowing() {
    assert_reaches(
        "int-narrowing",
        product(&[
            &["i2b", "i2c", "i2s", "2147483647 iadd"],
            &["i2b", "i2c", "i2s"],
        ]),
    );
}

#[test]
fn switches() {
    let ends = ["tableswitch", "lookupswitch"].map(|op| {
        [
            format!("{op} from:-2147483648"),
            format!("to:2147483647 {op}"),
        ]
    });
    assert_reaches("switches", ends.concat());
}

#[test]
fn loop_bounds() {
    let patterns = [
        "start: 2 relation: Lt limit: 0",
        "start: 0 relation: Lt limit: 0",
        "relation: Le limit: 2147483647",
        "relation: Le limit: 9223372036854775807L",
        "relation: Ge limit: -2147483648",
        "relation: Lt limit: 0 step: -1",
        "layout: DoWhile",
        "layout: TestAtBottom",
    ];
    assert_reaches("loop-bounds", patterns);
}

#[test]
fn array_long_sum() {
    assert_reaches(
        "array-long-sum",
        ["2147483647 istore", "iaload i2l ladd", "iaload iadd istore"],
    );
}

#[test]
fn double_sum_order() {
    let orders = [
        "1e16 dadd 1 dadd -1e16 dadd 1 dadd",
        "1 dadd 1 dadd -1e16 dadd 1e16 dadd",
        "daload dadd",
    ];
    assert_reaches(
        "double-sum-order",
        orders
            .into_iter()
            .chain(["backwards: true", "backwards: false"]),
    );
}

#[test]
fn array_alias() {
    assert_reaches(
        "array-alias",
        [
            "alias_mask: 0",
            "iload_0 1 iand ifeq",
            "1 isub iaload iload iadd iastore",
        ],
    );
}

#[test]
fn ternary() {
    assert_reaches(
        "ternary",
        [
            "or_rest: true",
            "or_rest: false",
            "lcmp ifge",
            "dmul 0.5 dadd dstore iinc goto",
        ],
    );
}

#[test]
fn handler_null_join() {
    let tests = product(&[
        &["pop null astore aload"],
        &[
            "ifnull",
            "ifnonnull",
            "instanceof",
            "checkcast dup arraylength",
        ],
    ]);
    assert_reaches("handler-null-join", tests);
}

#[test]
fn stack_shuffles() {
    // With these fields each value is `a` or `b`, so its size shows. The first value only lies underneath.
    let form = |index| {
        let class = built(&alone("stack-shuffles", &[0, index, 0, 4, 4, 4, 4, 4])).remove(0);
        let t = instructions_of(&class, "t");
        let words = t
            .iter()
            .map(|instruction| instruction.opcode.mnemonic())
            .skip(5);
        let (values, rest): (Vec<_>, Vec<_>) = words
            .take(5)
            .partition(|word| word.ends_with("_0") || *word == "lload_1");
        format!(
            "{} {}",
            values.iter().map(|word| &word[..1]).collect::<String>(),
            rest[0]
        )
    };
    let forms = "i dup,ii dup_x1,iii dup_x2,li dup_x2,ii dup2,l dup2,iii dup2_x1,il dup2_x1,iiii dup2_x2,iil dup2_x2,\
                 lii dup2_x2,ll dup2_x2,i pop,ii pop2,l pop2,ii swap";
    assert_eq!((0..16).map(form).collect::<Vec<_>>().join(","), forms);
    assert_reaches(
        "stack-shuffles",
        [
            "fload_3 swap",
            "dload dup2",
            "newarray dup_x1",
            "crosses_blocks: true",
        ],
    );
}

#[test]
fn wide_locals() {
    let ops = ["i", "l", "f", "d", "a"]
        .map(|ty| [format!("wide:{ty}load:low"), format!("wide:{ty}store:low")]);
    let counter = ["wide:iinc:low", "wide:istore:300", "wide:iinc:300 goto"].map(str::to_owned);
    assert_reaches("wide-locals", [&ops.concat()[..], &counter].concat());
}
