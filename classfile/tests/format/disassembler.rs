//! The text of listings.

use crate::sample::{code_of, sample};

#[test]
fn a_class_is_listed_with_its_constants_spelled_out() {
    let expected = r#"public class demo/Sample extends java/lang/Object implements java/lang/Cloneable  // version 61.0
  static final LIMIT:J = -5L
  private static count:I

  public static run(I)V
    stack=2, locals=1
        0: iload_0
        1: ifeq 12
        4: ldc "a\0é€�"
        6: ldc 0.5f
        8: pop2
        9: iinc 0, -3
       12: ldc2_w NaN(0x7ff0000000000001)d
       15: pop2
       16: invokedynamic make:()I from bootstrap 0
       21: putstatic demo/Sample.count:I
       24: return
       25: athrow
    catch java/lang/Error in 4..24 at 25

  static native link()V
"#;
    assert_eq!(sample().disassemble().to_string(), expected);
}

#[test]
fn damaged_code_is_shown_as_far_as_it_goes() {
    let mut class = sample();
    let switch = code![
        Tableswitch,
        0,
        0,
        0,
        0,
        0,
        0,
        20,
        0,
        0,
        0,
        7,
        0,
        0,
        0,
        7,
        0,
        0,
        0,
        24
    ];
    code_of(&mut class).bytes = [
        switch,
        code![Wide, Iload, 1, 0, Newarray, 4, New, 9, 9, 0xff, Return],
    ]
    .concat();
    code_of(&mut class).handlers[0].catch_type = None;
    let expected = "  public static run(I)V
    stack=2, locals=1
        0: tableswitch { 7: 24, default: 20 }
       20: wide iload 256
       24: newarray boolean
       26: new <constant #2313 is not an operand>
    <the instruction at 29 has the illegal opcode 255>
    catch any in 4..24 at 25
";
    assert_eq!(
        class.methods[0].disassemble(&class.pool).to_string(),
        expected
    );
}
