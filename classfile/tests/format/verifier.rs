//! One small method for each rule, judged by both verifiers and, where there is a JDK, by HotSpot.

use jitfuzz_classfile::VerificationType::{Float, Int, Object, Uninitialized};
use jitfuzz_classfile::{
    Access, Bci, ClassFile, Code, ConstantPool, CpIndex, Field, FrameLocals, Handler, Method,
    VerificationType, VerifyError, verify,
};

use crate::hotspot::{hotspot_verdicts, named};
use crate::sample::{OBJECT, code_of, frame, small_hierarchy};

/// The reason of a method that passes.
const OK: &str = "";

/// A class with one method, and what the reasons of type checking and of type inference must hold.
struct Case {
    class: ClassFile,
    reasons: [&'static str; 2],
}

impl Case {
    fn frame(mut self, bci: u16, locals: &[VerificationType], stack: &[VerificationType]) -> Case {
        code_of(&mut self.class)
            .frames
            .push(frame(bci, FrameLocals::Full(locals.into()), stack));
        self
    }

    fn handler(mut self, [start, end, target]: [u16; 3], catch_type: CpIndex) -> Case {
        let handler = Handler {
            start: Bci(start),
            end: Bci(end),
            target: Bci(target),
            catch_type: Some(catch_type),
        };
        code_of(&mut self.class).handlers.push(handler);
        self
    }

    fn constructor(mut self) -> Case {
        self.class.methods[0].name = "<init>".into();
        self.class.methods[0].access = Access::PUBLIC;
        self
    }

    fn gives(self, reason: &'static str) -> Case {
        self.gives_each(reason, reason)
    }

    fn gives_each(self, checking: &'static str, inference: &'static str) -> Case {
        Case {
            reasons: [checking, inference],
            ..self
        }
    }

    /// The class and its reason at versions 52 and 49, and at 50, which passes if either does.
    fn versions(&self) -> [(ClassFile, &'static str); 3] {
        let [checking, inference] = self.reasons;
        [
            (52, checking),
            (49, inference),
            (50, if checking == OK { OK } else { inference }),
        ]
        .map(|(major, reason)| {
            let mut class = self.class.clone();
            class.version.major = major;
            (class, reason)
        })
    }
}

/// A static method with room for three slots on the stack and three locals. It passes unless told otherwise.
fn case(pool: &ConstantPool, descriptor: &str, bytes: Vec<u8>) -> Case {
    let mut class = ClassFile::new(52, "Case", OBJECT);
    class.pool = pool.clone();
    class.fields.push(Field::new(Access::default(), "own", "I"));
    class.methods.push(Method::new(
        Access::STATIC,
        "run",
        descriptor,
        Some(Code::new(3, 3, bytes)),
    ));
    Case {
        class,
        reasons: [OK; 2],
    }
}

fn values() -> Vec<Case> {
    let mut pool = ConstantPool::new();
    let long = pool.add_long(1).0;
    let matrix = pool.add_class("[[I").0;
    let case = |descriptor, bytes| case(&pool, descriptor, bytes);
    vec![
        case("(J)J", code![Iconst0, Lload0, Dup2X1, Lreturn]).gives("past max_stack"),
        case("(J)J", code![Iconst0, Lload0, Lreturn]),
        case("()V", code![Pop, Return]).gives("too shallow"),
        case("()V", code![Lconst0, Pop, Pop, Return]).gives("is split"),
        case("()I", code![Iconst0, Fconst0, Iadd, Ireturn])
            .gives("found float where int is needed"),
        case("()I", code![Iload1, Ireturn]).gives("found an unusable value"),
        case("(J)J", code![Iconst0, Istore1, Lload0, Lreturn]).gives("found an unusable value"),
        case("()V", code![Lconst0, Lstore2, Return]).gives("local 2 is past max_locals"),
        case("(F)V", code![Iinc, 0, 1, Return]).gives("found float"),
        case("()I", code![Return]).gives("return does not fit"),
        case("()V", code![Ldc, long, Return]).gives("ldc cannot load #1"),
        case("([Z)I", code![Aload0, Iconst0, Baload, Ireturn]),
        case("([C)I", code![Aload0, Iconst0, Saload, Ireturn])
            .gives("saload cannot be used on char[]"),
        case("([I)V", code![Aload0, Iconst0, Aaload, Return]).gives("found int[]"),
        case("()J", code![AconstNull, Iconst0, Laload, Lreturn]),
        case(
            "()V",
            code![Iconst0, Dup, Dup, Multianewarray, 0, matrix, 3, Return],
        )
        .gives("count of dimensions 3"),
        case("()V", code![New, 0, matrix, Return]).gives("new cannot make an array"),
    ]
}

fn subtypes() -> Vec<Case> {
    let returning = |descriptor| case(&ConstantPool::new(), descriptor, code![Aload0, Areturn]);
    vec![
        returning("(Ljava/lang/Integer;)Ljava/lang/Number;"),
        returning("(Ljava/lang/Number;)Ljava/lang/Integer;")
            .gives("java/lang/Number where java/lang/Integer"),
        returning("(Ljava/lang/String;)Ljava/lang/Runnable;"),
        returning("([[Ljava/lang/Long;)[[Ljava/lang/Number;"),
        returning("([[I)[Ljava/lang/Cloneable;"),
        returning("([I)[Ljava/lang/Object;").gives("found int[]"),
        returning("([I)[J").gives("found int[]"),
        returning("([I)Ljava/lang/Runnable;").gives_each("found int[]", OK),
        returning("([Ljava/lang/String;)Ljava/lang/Runnable;").gives("found java/lang/String[]"),
        returning("(LAbsent;)LAbsent;"),
        returning("(LAbsent;)Ljava/lang/Number;").gives("the missing class Absent"),
    ]
}

fn control_flow() -> Vec<Case> {
    let mut pool = ConstantPool::new();
    let [number, string, error] =
        ["java/lang/Number", "java/lang/String", "java/lang/Error"].map(|n| pool.add_class(n));
    let case = |descriptor, bytes| case(&pool, descriptor, bytes);
    let either = |descriptor| {
        case(
            descriptor,
            code![Aload1, Iload0, Ifeq, 0, 5, Pop, Aload2, Areturn],
        )
    };
    let storing = |last: Vec<u8>| {
        case(
            "(I)V",
            [code![Fconst0, Fstore0, Nop, Return], last, code![Return]].concat(),
        )
    };
    vec![
        case("()V", code![Nop]).gives("falls off the end"),
        case("()V", code![Goto, 0, 1, Return]).gives("the target 1 is inside an instruction"),
        case("()V", code![Goto, 0, 3, Return]).gives_each("no stack map frame at 3", OK),
        case("()V", code![Goto, 0, 3, Return]).frame(3, &[], &[]),
        case("()V", code![Goto, 0, 3, Return])
            .frame(2, &[], &[])
            .gives_each("not on an instruction", OK),
        case("(I)V", code![Goto, 0, 3, Return])
            .frame(3, &[Float], &[])
            .gives_each("the frame at 3 has float", OK),
        case("()V", code![Return, Iadd, Return]).gives_each("no stack map frame after a jump", OK),
        case("()V", code![Iconst0, Goto, 0xff, 0xff])
            .frame(0, &[], &[])
            .gives("depth"),
        either("(ILjava/lang/Integer;Ljava/lang/Long;)Ljava/lang/Number;").frame(
            7,
            &[],
            &[Object(number)],
        ),
        either("(ILjava/lang/Integer;Ljava/lang/String;)Ljava/lang/Number;")
            .frame(7, &[], &[Object(number)])
            .gives_each("found java/lang/String", "found java/lang/Object"),
        storing(code![Iload0])
            .handler([0, 2, 4], error)
            .frame(4, &[Int], &[Object(error)]),
        storing(code![Iload0])
            .handler([0, 3, 4], error)
            .frame(4, &[Int], &[Object(error)])
            .gives_each("found float", "found an unusable value"),
        storing(code![Pop])
            .handler([0, 3, 4], string)
            .frame(4, &[], &[Object(string)])
            .gives("java/lang/Throwable"),
    ]
}

fn objects() -> Vec<Case> {
    let mut pool = ConstantPool::new();
    let object = pool.add_class(OBJECT).0;
    let string = pool.add_class("java/lang/String").0;
    let init = pool.add_method(OBJECT, "<init>", "()V").0;
    let clone = pool.add_method(OBJECT, "clone", "()Ljava/lang/Object;").0;
    let own = pool.add_field("Case", "own", "I").0;
    let inherited = pool.add_field("Case", "inherited", "I").0;
    let of_array = pool.add_field("[I", "length", "I").0;
    let run = pool
        .add_interface_method("java/lang/Runnable", "run", "()V")
        .0;
    let foreign = pool.add_method("java/lang/String", "notify", "()V").0;
    let case = |descriptor, bytes| case(&pool, descriptor, bytes);
    let early_write = |field| {
        case(
            "()V",
            code![
                Aload0,
                Iconst0,
                Putfield,
                0,
                field,
                Aload0,
                Invokespecial,
                0,
                init,
                Return
            ],
        )
    };
    let cloning = |descriptor| case(descriptor, code![Aload0, Invokevirtual, 0, clone, Return]);
    let result = "()Ljava/lang/Object;";
    vec![
        case(
            result,
            code![
                New,
                0,
                object,
                Dup,
                Astore0,
                Invokespecial,
                0,
                init,
                Aload0,
                Areturn
            ],
        ),
        case(result, code![New, 0, object, Areturn]).gives("found the unconstructed object from 0"),
        case("()V", code![New, 0, string, Invokespecial, 0, init, Return])
            .gives("is no java/lang/Object"),
        case(
            "()V",
            code![
                New,
                0,
                object,
                Dup,
                Invokespecial,
                0,
                init,
                Invokespecial,
                0,
                init,
                Return
            ],
        )
        .gives("a constructor is called on java/lang/Object"),
        case(
            "()V",
            code![New, 0, object, Goto, 0, 3, Invokespecial, 0, init, Return],
        )
        .frame(6, &[], &[Uninitialized(Bci(0))]),
        case("()V", code![Return])
            .constructor()
            .gives("returns before it calls another"),
        early_write(own).constructor(),
        early_write(inherited)
            .constructor()
            .gives("found the unconstructed this"),
        case("()V", code![Getstatic, 0, of_array, Return]),
        case("([I)V", code![Aload0, Getfield, 0, of_array, Return])
            .gives_each("an array has no fields", OK),
        cloning("([I)V"),
        cloning("(LCase;)V"),
        cloning("(Ljava/lang/String;)V")
            .gives("the protected member clone is used on java/lang/String"),
        case(
            "()V",
            code![AconstNull, Invokeinterface, 0, run, 1, 0, Return],
        ),
        case(
            "()V",
            code![AconstNull, Invokeinterface, 0, run, 2, 0, Return],
        )
        .gives("wrong count"),
        case("()V", code![AconstNull, Invokevirtual, 0, run, Return])
            .gives("invokevirtual cannot call"),
        case("()V", code![AconstNull, Invokevirtual, 0, init, Return]).gives("cannot call <init>"),
        case("()V", code![AconstNull, Invokespecial, 0, foreign, Return])
            .gives("which is no superclass"),
    ]
}

fn subroutines() -> Vec<Case> {
    let old = |descriptor, bytes, reason| {
        case(&ConstantPool::new(), descriptor, bytes).gives_each("illegal at this version", reason)
    };
    let twice = |body: Vec<u8>| {
        let callers = code![Jsr, 0, 11, Iload0, I2f, Fstore0, Jsr, 0, 5, Fload0, Freturn];
        [callers, code![Astore1], body, code![Ret, 1]].concat()
    };
    vec![
        old("(I)F", twice(vec![]), OK),
        old(
            "(I)F",
            twice(code![Iconst0, Istore0]),
            "found int where float is needed",
        ),
        old(
            "()V",
            code![
                Jsr, 0, 4, Return, Astore0, Jsr, 0, 4, Return, Astore1, Ret, 0
            ],
            OK,
        ),
        old(
            "()V",
            code![Jsr, 0, 4, Return, Astore0, Jsr, 0xff, 0xff, Ret, 0],
            "calls itself",
        ),
        old(
            "()V",
            code![Jsr, 0, 4, Return, Astore0, Aload0, Return],
            "found a return address",
        ),
        old("(I)V", code![Ret, 0], "local 0 holds no return address"),
        old(
            "()V",
            code![Jsr, 0, 5, Ret, 0, Astore0, Ret, 0],
            "outside the subroutine",
        ),
        old(
            "(I)V",
            code![
                Jsr, 0, 4, Return, Astore1, Iload0, Ifeq, 0, 5, Ret, 1, Ret, 1
            ],
            "two rets",
        ),
    ]
}

fn all_cases() -> Vec<(ClassFile, &'static str)> {
    [
        values(),
        subtypes(),
        control_flow(),
        objects(),
        subroutines(),
    ]
    .iter()
    .flatten()
    .flat_map(Case::versions)
    .collect()
}

#[test]
fn each_rule_gives_its_reason() {
    for (class, reason) in all_cases() {
        let verdict = verify(&class, &mut small_hierarchy).map_err(|error| error.to_string());
        let as_expected = verdict.as_ref().map_or_else(
            |error| reason != OK && error.contains(reason),
            |()| reason == OK,
        );
        assert!(
            as_expected,
            "expected {reason:?}, found {verdict:?} for\n{}",
            class.disassemble()
        );
    }
}

#[test]
fn hotspot_agrees_on_each_rule() {
    let cases = all_cases();
    let files: Vec<_> = cases.iter().map(|(class, _)| named(class)).collect();
    let Some(verdicts) = hotspot_verdicts(&[], &files) else {
        return;
    };
    for ((class, reason), verdict) in cases.iter().zip(verdicts) {
        assert_eq!(
            verdict.is_ok(),
            *reason == OK,
            "HotSpot gives {verdict:?} for\n{}",
            class.disassemble()
        );
    }
}

#[test]
fn a_rejection_names_the_method_and_the_instruction() {
    let class = case(&ConstantPool::new(), "()I", code![Nop, Fconst0, Ireturn]).class;
    let error = verify(&class, &mut small_hierarchy).unwrap_err();
    assert!(matches!(error, VerifyError::Rejected { bci: Bci(2), .. }));
    assert_eq!(
        error.to_string(),
        "Case.run()I at 2: found float where int is needed"
    );
}

#[test]
fn a_circular_hierarchy_is_rejected() {
    let class = case(
        &ConstantPool::new(),
        "(LEgg;)LOther;",
        code![Aload0, Areturn],
    )
    .class;
    let mut circular = |name: &str| {
        Some(ClassFile::new(52, name, if name == "Egg" { "Hen" } else { "Egg" }).into())
    };
    assert!(
        verify(&class, &mut circular)
            .unwrap_err()
            .to_string()
            .ends_with("Egg is its own superclass")
    );
}
