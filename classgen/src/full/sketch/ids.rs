//! The stable ids of the tree format, and its limits.
//!
//! An item's id is its position in its table, so a table only ever grows at its end. An id is one
//! byte, and those past the end of a table are reserved.

use std::sync::LazyLock;

use jitfuzz_classfile::Opcode;

use crate::full::tree::library::*;
use crate::full::tree::{
    Class, ClassKind, Encoding, Function, Inlining, Layout, Purpose, Role, Selector, Tier, Ty,
};
use crate::input::TreeFormat;
use crate::number::{Num, Prim};

/// The statements and expressions that a sketch may have. With more, a method could outgrow a
/// 16-bit jump.
pub(super) const MAX_NODES: usize = 1000;
/// What a classic snippet, and a switch's table, count as.
pub(super) const LARGE_NODE: usize = 40;
/// How deep statements and expressions may nest, together.
pub(super) const MAX_DEPTH: usize = 40;
pub(super) const MAX_METHODS: usize = 32;
pub(super) const MAX_PARAMETERS: usize = 16;
pub(in crate::full) const MAX_CLASSES: usize = 16;
pub(in crate::full) const MAX_SELECTORS: usize = 8;
pub(super) const MAX_INTERFACES: usize = 3;
pub(super) const MAX_BLOCK: usize = 63;
pub(super) const MAX_ARMS: usize = 16;
pub(super) const MAX_HANDLERS: usize = 4;
pub(super) const MAX_CARRIED: usize = 4;
pub(super) const MAX_GRAPH_NODES: usize = 16;
pub(super) const MAX_TARGETS: usize = 4;

/// Defines an enum, and the table of its ids.
macro_rules! tags {
    ($(#[$doc:meta])* $name:ident in $table:ident: $($tag:ident)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(super) enum $name {
            $($tag,)*
        }

        pub(super) const $table: &[$name] = &[$($name::$tag,)*];
    };
}

tags! {
    /// The sort of a statement.
    StmtTag in STATEMENTS:
    Observe Let Eval Idiom Snippet If Loop Switch Try Finally Synchronized Break Continue Return
    ReturnValue Throw Graph SnippetIdiom Endless Collect Construct
}

tags! {
    /// The sort of an expression.
    OpTag in OPERATIONS:
    Const Local Null Text WarmCalls Field Element Set Update PostAdd Arith Swapped Negate Cast
    Compare Mix Then Select Is And Or Not Length InstanceOf CheckCast NewArray CloneArray New Call
    Recurse Dispatch Super Lambda Library Entry NewValueArray CloneObject TypeSwitch Repeat Previous
}

/// A type, or the start of one that a second id completes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TypeTag {
    Whole(Ty),
    Array,
    Matrix,
    Object,
    Objects,
    Library,
}

pub(super) const TYPES: &[TypeTag] = &[
    TypeTag::Whole(Ty::Prim(Prim::Int)),
    TypeTag::Whole(Ty::Prim(Prim::Long)),
    TypeTag::Whole(Ty::Prim(Prim::Float)),
    TypeTag::Whole(Ty::Prim(Prim::Double)),
    TypeTag::Whole(Ty::Prim(Prim::Byte)),
    TypeTag::Whole(Ty::Prim(Prim::Char)),
    TypeTag::Whole(Ty::Prim(Prim::Short)),
    TypeTag::Whole(Ty::Prim(Prim::Boolean)),
    TypeTag::Whole(Ty::Void),
    TypeTag::Whole(Ty::Test),
    TypeTag::Array,
    TypeTag::Matrix,
    TypeTag::Object,
    TypeTag::Objects,
    TypeTag::Library,
];

#[rustfmt::skip]
/// The id after the last of these is followed by the number of a declared class.
pub(super) const CLASSES: &[Class] = {
    use Class::*;
    &[
        Main, I, J, K, A, B, C, D, E, X, L0, L1, L2, L3, Object, String, StringBuilder, Integer,
        Long, Mirror, Throwable, RuntimeException, ArithmeticException, IndexOutOfBoundsException,
        NullPointerException, CastException,
    ]
};

pub(super) const CLASS_KINDS: &[ClassKind] = {
    use ClassKind::*;
    &[Class, Interface, Record, Enum, Missing, Inaccessible]
};

/// The id after the last of these is followed by the number of a declared selector.
pub(super) const PURPOSES: &[Purpose] = &[
    Purpose::Helper,
    Purpose::Test,
    Purpose::Initializer,
    Purpose::Virtual(Selector::F),
    Purpose::Virtual(Selector::G),
    Purpose::Virtual(Selector::H),
    Purpose::Constructor,
];

/// So is the id after the last of these.
pub(super) const SELECTORS: &[Selector] = &[Selector::F, Selector::G, Selector::H];
pub(super) const INLININGS: &[Inlining] = &[Inlining::Default, Inlining::Always, Inlining::Never];
pub(super) const TIERS: &[Tier] = &[Tier::Default, Tier::Late, Tier::Baseline, Tier::Interpreter];
/// The ids from here on cut a loop's counter down by a cast, and those between 0 and here by a mask of so many bits.
pub(super) const FIRST_CAST: u8 = 32;
pub(super) const CASTS: &[Prim] = &[Prim::Byte, Prim::Char, Prim::Short];
pub(super) const ROLES: &[Role] = &[Role::Static, Role::Instance, Role::Calls];
pub(super) const LAYOUTS: &[Layout] = &[Layout::TestAtTop, Layout::TestAtBottom, Layout::DoWhile];
pub(super) const ENCODINGS: &[Encoding] = &[
    Encoding::Shortest,
    Encoding::WideLocals,
    Encoding::WideOperands,
    Encoding::Padded,
];
pub(super) const COMPARES: &[Opcode] = &[
    Opcode::Lcmp,
    Opcode::Fcmpl,
    Opcode::Fcmpg,
    Opcode::Dcmpl,
    Opcode::Dcmpg,
];
pub(super) const TEXTS: &[&str] = &[
    "",
    "x",
    "row-",
    "1",
    "\u{e9}",
    "\u{20ac}",
    "-2147483648",
    "null",
    "Aa",
    "BB",
    "AaAa",
    "AaBB",
    "BBBB",
];

/// The library's methods. Their ids are not limited to a byte.
pub(in crate::full) fn functions() -> &'static [&'static Function] {
    static ALL: LazyLock<Vec<&'static Function>> = LazyLock::new(|| {
        let families: [&[Function]; 12] = [
            &MIN,
            &MAX,
            &ABS,
            &FILL,
            &COPY_OF,
            &EQUALS,
            &REINTERPRET,
            &COMPARE_UNSIGNED,
            &BOX,
            &UNBOX,
            PARTIAL[0],
            PARTIAL[1],
        ];
        let singles = [
            &ARRAYCOPY,
            &GET_CLASS,
            &GET_NAME,
            &HASH_CODE,
            &STRING_LENGTH,
            &CHAR_AT,
            &INDEX_OF,
            &COMPARE_TO,
            &STRING_EQUALS,
            &INT_TO_STRING,
            &NEW_BUILDER,
            &NEW_SIZED_BUILDER,
            &NEW_FILLED_BUILDER,
            &APPEND_STRING,
            &APPEND_INT,
            &APPEND_LONG,
            &APPEND_CHAR,
            &BUILDER_LENGTH,
            &TO_STRING,
            &HOLDS_LOCK,
            &OBJECT_EQUALS,
        ];
        let families = families.into_iter().chain(Num::ALL.map(intrinsics));
        families.flatten().chain(singles).collect()
    });
    &ALL
}

/// How many operands an expression has, unless its encoding says.
pub(super) fn fixed_arity(tag: OpTag, format: TreeFormat) -> Option<usize> {
    use OpTag::*;
    match tag {
        New if format == TreeFormat::Standard => Some(1),
        Dispatch | Super if format == TreeFormat::Standard => Some(2),
        Const | Local | Null | Text | WarmCalls | Previous => Some(0),
        PostAdd | Negate | Cast | Not | Length | InstanceOf | CheckCast | CloneArray
        | CloneObject => Some(1),
        Element | Set | Update | Arith | Swapped | Compare | Mix | Then | Is | And | Or
        | TypeSwitch | Repeat => Some(2),
        Select => Some(3),
        Field | NewArray | NewValueArray | New | Call | Recurse | Dispatch | Super | Lambda
        | Library | Entry => None,
    }
}
