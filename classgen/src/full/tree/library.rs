//! Members of the library, and the few that idioms and the scaffolding name directly. Those are all in
//! Java 8, and give the same result in every tier. The [table](crate::full::table) has the rest.
//!
//! That rules out raw NaN bits, `copySign` (the sign of a NaN), the transcendental functions and floats as text.

use super::{Class, Expr, Op, Term, Ty};
use crate::number::{Num, Prim};

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Function {
    pub(crate) class: &'static str,
    pub(crate) name: &'static str,
    pub(crate) descriptor: &'static str,
    pub(crate) form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// Static, and it never throws.
    Total,
    Static,
    Virtual,
    Constructor,
    Interface,
    /// A static method of an interface.
    InterfaceStatic,
    /// A static field.
    Field,
}

impl Form {
    pub(crate) fn has_receiver(self) -> bool {
        matches!(self, Self::Virtual | Self::Interface)
    }
}

impl Function {
    /// The primitive type of each operand, the receiver included, or `None` where that is a reference.
    pub(crate) fn operands(&self) -> impl Iterator<Item = Option<Prim>> {
        let mut rest = &self.descriptor[1..];
        let parameters = std::iter::from_fn(move || {
            let element = rest.trim_start_matches('[');
            let (letter, is_array) = (
                element.chars().next().filter(|&it| it != ')')?,
                element.len() < rest.len(),
            );
            rest = if letter == 'L' {
                element.split_once(';')?.1
            } else {
                &element[1..]
            };
            Some(Prim::from_letter(letter).filter(|_| !is_array))
        });
        (self.form.has_receiver())
            .then_some(None)
            .into_iter()
            .chain(parameters)
    }

    /// The declared type of each operand, the receiver included.
    pub(crate) fn operand_types(&self) -> impl Iterator<Item = Ty> {
        let mut rest = &self.descriptor[1..];
        let parameters = std::iter::from_fn(move || {
            let end = match rest.as_bytes()[0] {
                b')' => return None,
                b'L' => rest.find(';')? + 1,
                b'[' => 2,
                _ => 1,
            };
            let (parameter, others) = rest.split_at(end);
            rest = others;
            Some(type_named(parameter))
        });
        let receiver = (self.form == Form::Virtual).then(|| type_named(self.class));
        receiver.into_iter().chain(parameters)
    }

    /// Whether the call site makes its descriptor (JVMS 2.9.3).
    pub(crate) fn is_polymorphic(&self) -> bool {
        match self.class {
            "java/lang/invoke/VarHandle" => self.form == Form::Virtual,
            "java/lang/invoke/MethodHandle" => self.name.starts_with("invoke"),
            _ => false,
        }
    }

    /// Its declared result.
    pub(crate) fn result(&self) -> Ty {
        match self.form {
            Form::Constructor => type_named(self.class),
            _ => type_named(self.descriptor.rsplit(')').next().unwrap_or_default()),
        }
    }

    /// The call. Numbers are converted to the types of the parameters.
    pub(crate) fn of(&'static self, operands: impl IntoIterator<Item = Expr>) -> Expr {
        let convert = |(operand, prim): (Expr, Option<Prim>)| match prim {
            Some(prim) => operand.to(prim.num()),
            None => operand,
        };
        let operands: Vec<_> = operands
            .into_iter()
            .zip(self.operands())
            .map(convert)
            .collect();
        Expr::new(Op::Library(self), self.result().widened(), operands)
    }
}

/// The type of a descriptor, or of a class's internal name.
fn type_named(text: &str) -> Ty {
    let name = text.trim_matches(['L', ';']);
    match (name, name.chars().last().and_then(Prim::from_letter)) {
        ("V", _) => Ty::Void,
        (_, Some(prim)) if name.starts_with('[') => Ty::Array(prim),
        (_, Some(prim)) => Ty::Prim(prim),
        ("java/lang/Object", _) => Ty::OBJECT,
        ("java/lang/String", _) => Ty::Object(Class::String),
        ("java/lang/StringBuilder", _) => Ty::Object(Class::StringBuilder),
        ("java/lang/Integer", _) => Ty::Object(Class::Integer),
        ("java/lang/Long", _) => Ty::Object(Class::Long),
        ("java/lang/Class", _) => Ty::Object(Class::Mirror),
        _ => unreachable!("a tree has no type for {text}"),
    }
}

macro_rules! function {
    ($form:ident Arrays.$name:ident $descriptor:expr) => {
        Function { class: "java/util/Arrays", name: stringify!($name), descriptor: $descriptor, form: Form::$form }
    };
    (Constructor $class:ident $descriptor:expr) => {
        Function { name: "<init>", ..function!(Constructor $class.new $descriptor) }
    };
    ($form:ident $class:ident.$name:ident $descriptor:expr) => {
        Function {
            class: concat!("java/lang/", stringify!($class)),
            name: stringify!($name),
            descriptor: $descriptor,
            form: Form::$form,
        }
    };
}

/// One for each of the four numeric types, or of the seven primitive ones that are numbers.
macro_rules! overloads {
    (nums $($rest:tt)*) => { overloads!(["I" "J" "F" "D"] $($rest)*) };
    (prims $($rest:tt)*) => { overloads!(["I" "J" "F" "D" "B" "C" "S"] $($rest)*) };
    ([$($t:literal)*] $form:ident $class:ident.$name:ident $a:literal $b:literal $c:literal) => {
        [$(function!($form $class.$name concat!($a, $t, $b, $t, $c))),*]
    };
    ([$($t:literal)*] $form:ident $class:ident.$name:ident twice) => {
        [$(function!($form $class.$name concat!("(", $t, $t, ")", $t))),*]
    };
}

macro_rules! bit_functions {
    ($class:ident $t:literal $($more:expr),*) => {
        &[
            function!(Total $class.numberOfLeadingZeros concat!("(", $t, ")I")),
            function!(Total $class.numberOfTrailingZeros concat!("(", $t, ")I")),
            function!(Total $class.bitCount concat!("(", $t, ")I")),
            function!(Total $class.reverseBytes concat!("(", $t, ")", $t)),
            function!(Total $class.reverse concat!("(", $t, ")", $t)),
            function!(Total $class.rotateLeft concat!("(", $t, "I)", $t)),
            function!(Total $class.rotateRight concat!("(", $t, "I)", $t)),
            function!(Total $class.highestOneBit concat!("(", $t, ")", $t)),
            function!(Total $class.lowestOneBit concat!("(", $t, ")", $t)),
            function!(Total $class.signum concat!("(", $t, ")I")),
            function!(Total $class.compare concat!("(", $t, $t, ")I")),
            $($more),*
        ]
    };
}

macro_rules! partial_functions {
    ($class:ident $t:literal) => {
        &[
            function!(Static Math.addExact concat!("(", $t, $t, ")", $t)),
            function!(Static Math.subtractExact concat!("(", $t, $t, ")", $t)),
            function!(Static Math.multiplyExact concat!("(", $t, $t, ")", $t)),
            function!(Static Math.negateExact concat!("(", $t, ")", $t)),
            function!(Static Math.incrementExact concat!("(", $t, ")", $t)),
            function!(Static Math.floorDiv concat!("(", $t, $t, ")", $t)),
            function!(Static Math.floorMod concat!("(", $t, $t, ")", $t)),
            function!(Static $class.divideUnsigned concat!("(", $t, $t, ")", $t)),
            function!(Static $class.remainderUnsigned concat!("(", $t, $t, ")", $t)),
        ]
    };
}

// Indexed by `Num` or by `Prim`.
pub(crate) static MIN: [Function; 4] = overloads!(nums Total Math.min twice);
pub(crate) static MAX: [Function; 4] = overloads!(nums Total Math.max twice);
pub(crate) static ABS: [Function; 4] = overloads!(nums Total Math.abs "(" ")" "");
pub(crate) static FILL: [Function; 7] = overloads!(prims Static Arrays.fill "([" "II" ")V");
pub(crate) static COPY_OF: [Function; 7] = overloads!(prims Static Arrays.copyOf "([" "I)[" "");
pub(crate) static EQUALS: [Function; 7] = overloads!(prims Static Arrays.equals "([" "[" ")Z");
pub(crate) static REINTERPRET: [Function; 4] = [
    function!(Total Float.intBitsToFloat "(I)F"),
    function!(Total Double.longBitsToDouble "(J)D"),
    function!(Total Float.floatToIntBits "(F)I"),
    function!(Total Double.doubleToLongBits "(D)J"),
];
pub(crate) static COMPARE_UNSIGNED: [Function; 2] = [
    function!(Total Integer.compareUnsigned "(II)I"),
    function!(Total Long.compareUnsigned "(JJ)I"),
];
pub(crate) static BOX: [Function; 2] = [
    function!(Total Integer.valueOf "(I)Ljava/lang/Integer;"),
    function!(Total Long.valueOf "(J)Ljava/lang/Long;"),
];
pub(crate) static UNBOX: [Function; 2] = [
    function!(Virtual Integer.intValue "()I"),
    function!(Virtual Long.longValue "()J"),
];

/// Functions that never throw and whose first operand is a `num`. Compilers know most of them as intrinsics.
pub(crate) fn intrinsics(num: Num) -> &'static [Function] {
    static ALL: [&[Function]; 4] = [
        bit_functions!(Integer "I"
            function!(Total Short.reverseBytes "(S)S"), function!(Total Character.reverseBytes "(C)C")),
        bit_functions!(Long "J"),
        &[
            function!(Total Math.signum "(F)F"),
            function!(Total Math.round "(F)I"),
            function!(Total Float.compare "(FF)I"),
            function!(Total Float.isNaN "(F)Z"),
            function!(Total Float.isInfinite "(F)Z"),
            function!(Total Float.isFinite "(F)Z"),
        ],
        &[
            function!(Total Math.sqrt "(D)D"),
            function!(Total Math.floor "(D)D"),
            function!(Total Math.ceil "(D)D"),
            function!(Total Math.rint "(D)D"),
            function!(Total Math.signum "(D)D"),
            function!(Total Math.round "(D)J"),
            function!(Total Double.compare "(DD)I"),
            function!(Total Double.isNaN "(D)Z"),
            function!(Total Double.isInfinite "(D)Z"),
        ],
    ];
    num.select(ALL)
}

/// Functions on ints, and on longs, that may throw `ArithmeticException`.
pub(crate) static PARTIAL: [&[Function]; 2] = [
    partial_functions!(Integer "I"),
    partial_functions!(Long "J"),
];

pub(crate) static ARRAYCOPY: Function =
    function!(Static System.arraycopy "(Ljava/lang/Object;ILjava/lang/Object;II)V");
pub(crate) static HOLDS_LOCK: Function = function!(Static Thread.holdsLock "(Ljava/lang/Object;)Z");
pub(crate) static OBJECT_EQUALS: Function =
    function!(Virtual Object.equals "(Ljava/lang/Object;)Z");
pub(crate) static GC: Function = function!(Total System.gc "()V");
pub(crate) static GET_CLASS: Function = function!(Virtual Object.getClass "()Ljava/lang/Class;");
pub(crate) static GET_NAME: Function = function!(Virtual Class.getName "()Ljava/lang/String;");

pub(crate) static NEW_RUNTIME_EXCEPTION: Function =
    function!(Constructor RuntimeException "(Ljava/lang/Throwable;)V");

pub(crate) static HASH_CODE: Function = function!(Virtual String.hashCode "()I");
pub(crate) static STRING_LENGTH: Function = function!(Virtual String.length "()I");
pub(crate) static CHAR_AT: Function = function!(Virtual String.charAt "(I)C");
pub(crate) static INDEX_OF: Function = function!(Virtual String.indexOf "(Ljava/lang/String;)I");
pub(crate) static COMPARE_TO: Function =
    function!(Virtual String.compareTo "(Ljava/lang/String;)I");
pub(crate) static STRING_EQUALS: Function =
    function!(Virtual String.equals "(Ljava/lang/Object;)Z");
pub(crate) static INT_TO_STRING: Function =
    function!(Total Integer.toString "(I)Ljava/lang/String;");

pub(crate) static NEW_BUILDER: Function = function!(Constructor StringBuilder "()V");
pub(crate) static NEW_SIZED_BUILDER: Function = function!(Constructor StringBuilder "(I)V");
pub(crate) static NEW_FILLED_BUILDER: Function =
    function!(Constructor StringBuilder "(Ljava/lang/String;)V");
pub(crate) static APPEND_STRING: Function =
    function!(Virtual StringBuilder.append "(Ljava/lang/String;)Ljava/lang/StringBuilder;");
pub(crate) static APPEND_INT: Function =
    function!(Virtual StringBuilder.append "(I)Ljava/lang/StringBuilder;");
pub(crate) static APPEND_LONG: Function =
    function!(Virtual StringBuilder.append "(J)Ljava/lang/StringBuilder;");
pub(crate) static APPEND_CHAR: Function =
    function!(Virtual StringBuilder.append "(C)Ljava/lang/StringBuilder;");
pub(crate) static BUILDER_LENGTH: Function = function!(Virtual StringBuilder.length "()I");
pub(crate) static TO_STRING: Function =
    function!(Virtual StringBuilder.toString "()Ljava/lang/String;");
