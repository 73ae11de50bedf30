//! For each opcode, Java that makes javac write it. `Self` stands for the program's class.

use jitfuzz_classfile::Opcode::{self, *};
use jitfuzz_classfile::{Format, Primitive};

use super::source::Parts;
use crate::number::Num;

/// The parts of an opcode's program, or `None` if javac never writes it.
pub(super) fn of(op: Opcode) -> Option<Parts> {
    // Most mnemonics start with the letter of their type.
    let letter = &op.mnemonic()[..1];
    let num = Num::ALL
        .into_iter()
        .find(|num| num.name().starts_with(letter))
        .unwrap_or(Num::Int);
    let ty = num.name();
    let plain = |body: &str| Parts::new(Num::Int, body);
    let value = |expression: &str| Parts::new(num, format!("mix({expression});"));
    // A variable keeps javac from folding a literal into its use.
    let constant =
        |literal: &str| Parts::new(num, format!("{ty} k = {literal};\nmix(k);\nmix(x + k);"));
    // javac branches on the opposite of the condition.
    let unless =
        |condition: &str| Parts::new(num, format!("if ({condition}) mix(i); else mix(~i);"));
    let with_references =
        |condition| unless(condition).locals("int[][] r = {null, {1}, {1}, null};");
    let within = |first: Opcode, last: Opcode| (first..=last).contains(&op);

    Some(match op {
        Nop | Swap | Jsr | Ret | JsrW => return None,

        AconstNull => plain("int[] r = null;\nif (x < 0) r = EDGES;\nmix(r);"),
        IconstM1 => constant("-1"),
        Iconst0 | Iconst1 | Iconst2 | Iconst3 | Iconst4 | Iconst5 | Lconst0 | Lconst1 | Fconst0 | Fconst1 | Fconst2
        | Dconst0 | Dconst1 => constant(&op.mnemonic()["iconst_".len()..]),
        Bipush => plain("mix(x ^ -128);\nmix(x + 127);"),
        Sipush => plain("mix(x ^ -32768);\nmix(x + 32767);"),
        Ldc => plain(LOAD_CONSTANTS),
        LdcW => plain(LOAD_CONSTANTS).members(pool_padding()),
        Ldc2W => plain("mix(x + 0x7edcba9876543210L);\nmix(x * 0.1);"),

        Iaload | Laload | Faload | Daload | Baload | Caload | Saload => array_access(letter, num, false),
        Iastore | Lastore | Fastore | Dastore | Bastore | Castore | Sastore => array_access(letter, num, true),
        Aaload => plain("mix(rows[last ? 3 : i % 3]);").locals("int[][] rows = {{1}, null, {2, 3}};"),
        Aastore => plain("rows[i & 1] = last ? \"wrong\" : x == 0 ? null : new int[i];\nmix((int[]) rows[0]);")
            .locals("Object[] rows = new int[2][];"),
        _ if within(Iload, Aload3) || within(Istore, Astore3) => local_access(op, letter, num),

        Pop => plain("next(x);").members("static int next(int x) { mix(x); return x + 1; }"),
        Pop2 => plain("next(x);").members("static long next(int x) { mix(x); return x + 1L; }"),
        Dup => plain("mix(y = x + 1);\nmix(y);"),
        DupX1 => plain("mix(box.v = x);\nmix(box.v);").locals("Self box = new Self();").members("int v;"),
        DupX2 => plain("mix(cells[i & 1] = x);\nmix(cells[0]);").locals("int[] cells = new int[2];"),
        Dup2 => plain("cells[i & 1] += x;\nmix(v = cells[0]);\nmix(v);").locals("int[] cells = new int[2];\nlong v;"),
        Dup2X1 => plain("mix(box.v = x);\nmix(box.v);").locals("Self box = new Self();").members("long v;"),
        Dup2X2 => plain("mix(cells[i & 1] = x);\nmix(cells[0]);").locals("long[] cells = new long[2];"),

        Iadd | Ladd | Fadd | Dadd => value("x + y"),
        Isub | Lsub | Fsub | Dsub => value("x - y"),
        Imul | Lmul | Fmul | Dmul => value("x * y"),
        Idiv | Ldiv => value("x / (last ? 0 : y == 0 ? 7 : y)"),
        Irem | Lrem => value("x % (last ? 0 : y == 0 ? 7 : y)"),
        Fdiv | Ddiv => value("x / y"),
        Frem | Drem => value("x % y"),
        Ineg | Lneg | Fneg | Dneg => value("-x"),
        Ishl | Lshl => value("x << (int) y"),
        Ishr | Lshr => value("x >> (int) y"),
        Iushr | Lushr => value("x >>> (int) y"),
        Iand | Land => value("x & y"),
        Ior | Lor => value("x | y"),
        Ixor | Lxor => value("x ^ y"),
        Iinc => plain("x += 127;\nmix(x);\nx -= 128;\nmix(x);"),

        L2i | F2i | D2i => value("(int) x"),
        I2l | F2l | D2l => value("(long) x"),
        I2f | L2f | D2f => value("(float) x"),
        I2d | L2d | F2d => value("(double) x"),
        I2b => value("(byte) x"),
        I2c => value("(char) x"),
        I2s => value("(short) x"),

        Lcmp | Fcmpg | Dcmpg => unless("x < y"),
        Fcmpl | Dcmpl => unless("x > y"),
        Ifeq => unless("x != 0"),
        Ifne => unless("x == 0"),
        Iflt => unless("x >= 0"),
        Ifge => unless("x < 0"),
        Ifgt => unless("x <= 0"),
        Ifle => unless("x > 0"),
        IfIcmpeq => unless("x != y"),
        IfIcmpne => unless("x == y"),
        IfIcmplt => unless("x >= y"),
        IfIcmpge => unless("x < y"),
        IfIcmpgt => unless("x <= y"),
        IfIcmple => unless("x > y"),
        IfAcmpeq => with_references("r[x & 3] != r[y & 3]"),
        IfAcmpne => with_references("r[x & 3] == r[y & 3]"),
        Ifnull => with_references("r[x & 3] != null"),
        Ifnonnull => with_references("r[x & 3] == null"),
        Goto => unless("x < y"),
        GotoW => plain(&format!("if (x == 33) {{\n{}}}\nmix(y);", far_stretch())),
        Tableswitch => plain(&switch(["-1", "0", "1", "2"])),
        Lookupswitch => plain(&switch(["Integer.MIN_VALUE", "-129", "33", "Integer.MAX_VALUE"])),

        Ireturn | Lreturn | Freturn | Dreturn => Parts::new(num, "if (last) return x;\nmix(x);").returning(ty, "0"),
        Areturn => plain("if (last) return x < 0 ? null : new int[i];\nmix(x);").returning("int[]", "EDGES"),
        Return => plain("if (last) return;\nmix(x);"),

        Getstatic | Putstatic => field_access("static ", "Self"),
        Getfield => field_access("", "box").locals("Self box = new Self();").then("if (last) box = null;\nmix(box.i);"),
        Putfield => field_access("", "box").locals("Self box = new Self();").then("if (last) box = null;\nbox.i = y;"),
        Invokevirtual => plain("mix(shapes[last ? 2 : i & 1].area(x));")
            .locals("Square[] shapes = {new Square(), new Frame(), null};")
            .members(SHAPES),
        Invokeinterface => plain("Shape shape = shapes[last ? 2 : i & 1];\nmix(shape.area(x));\nmix(shape.twice(y));")
            .locals("Shape[] shapes = {new Square(), new Frame(), null};")
            .members(SHAPES),
        Invokespecial | New => plain("mix(new Frame().area(x));").members(SHAPES),
        Invokestatic => plain("mix(blend(x, y, i, 0.5, last));").members(
            "static long blend(int a, long b, float c, double d, boolean fails) {\n    \
             if (fails) throw new IllegalStateException();\n    return a + b * (long) (c * d);\n}",
        ),
        Invokedynamic => {
            plain("Shape shape = side -> (long) side * y;\nmix(shape.twice(x));\nmix((x + \":\" + y).hashCode());")
                .members(SHAPES)
        }

        Newarray => {
            let each = Primitive::ALL.map(|element| format!("mix(new {}[i & 7].length);\n", element.name()));
            plain(&format!("{}mix(new int[last ? -1 : i]);", each.concat()))
        }
        Anewarray => plain("mix(new String[i & 7].length);\nmix(new int[last ? -1 : i][].length);"),
        Multianewarray => plain(
            "mix((new int[2][i & 3])[1]);\nmix(new String[1][i & 1][2].length);\nmix(new long[i & 1][2][].length);\n\
             mix(new byte[1][2][1][i & 3].length);\nmix(new int[1][last ? -1 : 1].length);",
        ),
        Arraylength => plain("int[] r = last ? null : new int[x & 7];\nmix(r.length);"),
        Athrow => plain(
            "try {\n    if (x < 0) throw new IllegalArgumentException();\n    mix(x);\n\
             } catch (IllegalArgumentException e) {\n    mix(i);\n}\nif (last) throw null;",
        ),
        Checkcast => {
            plain("mix((int[]) things[last ? 2 : i & 1]);\nShape shape = (Shape) things[3];\nmix(shape.area(x));")
                .locals(THINGS)
                .members(SHAPES)
        }
        Instanceof => plain(
            "Object thing = things[i & 3];\nmix(thing instanceof int[] ? 1 : 0);\n\
             mix(thing instanceof Square ? 1 : 0);\nmix(thing instanceof Shape ? 1 : 0);",
        )
        .locals(THINGS)
        .members(SHAPES),
        Monitorenter => plain("synchronized (last ? null : EDGES) {\n    synchronized (EDGES) { mix(x); }\n}"),
        Monitorexit => plain("synchronized (EDGES) {\n    mix(x / (last ? 0 : 3));\n}"),
        Wide => wide_access(),
        _ => unreachable!("the guard above takes the loads and stores of locals"),
    })
}

const LOAD_CONSTANTS: &str = "mix(x + 7654321);\nmix(x * 0.3f);\nmix(\"text\".charAt(i & 3));\nmix(String.class.getName().length());";

const THINGS: &str = "Object[] things = {EDGES, null, \"text\", new Frame()};";

const SHAPES: &str = "interface Shape {
    long area(int side);
    default long twice(int side) { return 2 * area(side); }
}
static class Square implements Shape {
    public long area(int side) { return (long) side * side; }
}
static class Frame extends Square {
    int hole = step;
    public long area(int side) { return super.area(side) - hole; }
}";

fn local_access(op: Opcode, letter: &str, num: Num) -> Parts {
    let slot = if let Format::ImplicitLocal(slot) = op.format() {
        slot
    } else {
        4
    };
    if letter == "a" {
        Parts::new(num, "mix(v);\nv = x == 0 ? null : new int[i];")
            .v_in_slot(slot, "int[]", "EDGES")
    } else {
        Parts::new(num, "mix(v);\nv = x - y;").v_in_slot(slot, num.name(), "3")
    }
}

/// A store and a load, of which the one under test goes out of bounds on the last trip.
fn array_access(letter: &str, num: Num, is_store: bool) -> Parts {
    let mut elements = Primitive::ALL.map(Primitive::name).into_iter();
    let element = elements
        .rfind(|name| name.starts_with(letter))
        .unwrap_or("int");
    let (store, load) = if is_store {
        ("last ? 4 : i & 3", "i >> 1 & 3")
    } else {
        ("i & 3", "last ? -1 : i >> 1 & 3")
    };
    // Booleans share their two opcodes with bytes.
    let booleans = if element == "byte" {
        "flags[i & 1] = x < y;\nmix(flags[0] ? 1 : 0);\n"
    } else {
        ""
    };
    let flags = if element == "byte" {
        "\nboolean[] flags = new boolean[2];"
    } else {
        ""
    };
    Parts::new(
        num,
        format!("{booleans}cells[{store}] = ({element}) x;\nmix(cells[{load}]);"),
    )
    .locals(format!("{element}[] cells = new {element}[4];{flags}"))
}

/// Writes and reads a field of every type.
fn field_access(modifier: &str, holder: &str) -> Parts {
    let numeric = Primitive::ALL
        .map(Primitive::name)
        .into_iter()
        .filter(|&ty| ty != "boolean");
    let fields = numeric.map(|ty| (ty, &ty[..1], format!("({ty}) x"), ""));
    let others = [
        ("boolean", "z", "x < y".to_owned(), " ? 1 : 0"),
        ("int[]", "r", "new int[i]".to_owned(), ""),
    ];
    let (members, body): (String, String) = fields
        .chain(others)
        .map(|(ty, name, value, test)| {
            (
                format!("{modifier}{ty} {name};\n"),
                format!("mix({holder}.{name}{test});\n{holder}.{name} = {value};\n"),
            )
        })
        .unzip();
    Parts::new(Num::Int, body).members(members)
}

fn switch([first, second, third, fourth]: [&str; 4]) -> String {
    format!(
        "switch (x) {{\n    case {first}: mix(10); break;\n    case {second}: mix(20);\n    \
         case {third}: mix(30); break;\n    case {fourth}: mix(40); break;\n    default: mix(i);\n}}"
    )
}

/// A method that javac compiles first, and that fills the part of the pool which `ldc` can reach.
fn pool_padding() -> String {
    let row = |row: i32| {
        format!(
            "        {}\n",
            (0..10)
                .map(|column| format!("{}, ", 100_000 + 10 * row + column))
                .collect::<String>()
                .trim_end()
        )
    };
    format!(
        "static int[] padding() {{\n    return new int[] {{\n{}    }};\n}}",
        (0..26).map(row).collect::<String>()
    )
}

/// Over 32 KiB of code: each statement is a `wide iinc` of six bytes.
fn far_stretch() -> String {
    format!("   {}\n", " y += 1000;".repeat(10)).repeat(550)
}

/// Locals of every type past slot 255, each loaded and stored, and both reasons for a `wide iinc`.
fn wide_access() -> Parts {
    let padding: String = (0..128)
        .map(|index| format!("long pad{index} = {index};\n"))
        .collect();
    let body = "mix(n);\nmix(l);\nmix(f);\nmix(d);\nmix(r);\n\
                n = x;\nl += x;\nf = y;\nd -= y;\nr = new int[i];\nn++;\nn -= 1000;";
    Parts::new(Num::Int, body)
        .locals(padding + "int n = 1;\nlong l = 2;\nfloat f = 3;\ndouble d = 4;\nint[] r = null;")
}
