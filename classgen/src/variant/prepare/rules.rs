//! Which parts of the library a variant may use. What no row names is refused, so a new API is too.

use Treatment::*;

use crate::variant::MAIN_CLASS as MAIN;

/// What becomes of a use of a member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Treatment {
    Allow,
    /// The code throws instead, and a run that gets there is not judged.
    Refuse,
    /// The call is not made, and its arguments go into the hash.
    Observe,
    /// The member of the same type with this class and name is used. An empty one stays as it is.
    Redirect(&'static str, &'static str),
    /// A constructor without a seed gets one.
    Seed,
    /// The last argument is a class's name, which must be one of the test's.
    OwnClass,
}

/// Classes, members and their treatment. A name that ends in `*` stands for all that start so. The first row that fits holds.
#[rustfmt::skip]
const RULES: &[(&str, &str, Treatment)] = &[
    // Output, and the ends of a failed check.
    ("java/io/PrintStream", "print println printf format flush", Observe),
    ("java/lang/System", "exit", Observe),
    ("*", "printStackTrace", Observe),
    ("jdk/test/lib/Asserts", "assertThrows", Allow),
    ("jdk/test/lib/Asserts", "assert* fail", Observe),
    ("compiler/lib/verify/Verify", "check*", Observe),

    // What differs from run to run.
    ("java/lang/System", "nanoTime currentTimeMillis", Redirect(MAIN, "")),
    ("java/lang/Math java/lang/StrictMath", "random", Redirect(MAIN, "")),
    ("jdk/test/lib/Utils jdk/test/lib/RandomFactory", "getRandomInstance getRandom", Redirect(MAIN, "getRandomInstance")),
    ("java/util/Random java/util/SplittableRandom", "<init>", Seed),
    ("java/util/Set java/util/Map", "of* copyOf", Refuse),
    ("java/util/*", "parallel*", Refuse),

    // What may differ from tier to tier: the last bit of a function, the bits of a NaN, the order of a sum.
    ("java/lang/Math", "sin* cos* tan* asin acos atan* exp* log* pow cbrt hypot copySign", Redirect("java/lang/StrictMath", "")),
    ("java/lang/Float", "floatToRawIntBits", Redirect("", "floatToIntBits")),
    ("java/lang/Double", "doubleToRawLongBits", Redirect("", "doubleToLongBits")),
    ("java/lang/Float", "floatToFloat16", Refuse),
    ("java/nio/ByteBuffer", "putFloat putDouble asFloatBuffer asDoubleBuffer", Refuse),
    ("java/lang/foreign/ValueLayout", "JAVA_FLOAT* JAVA_DOUBLE*", Refuse),
    ("jdk/incubator/vector/Float16", "*", Refuse),
    ("jdk/incubator/vector/FloatVector jdk/incubator/vector/DoubleVector", "reduceLanes* reinterpret* viewAs* intoMemorySegment intoByte* pow", Refuse),
    ("jdk/incubator/vector/VectorOperators", "SIN* COS* TAN* ASIN ACOS ATAN* EXPM1 EXP LOG* POW CBRT HYPOT REINTERPRET* IS_NEGATIVE", Refuse),
    ("jdk/incubator/vector/*", "SPECIES_PREFERRED SPECIES_MAX", Redirect("", "SPECIES_256")),
    ("jdk/incubator/vector/*", "ofPreferred ofLargestShape preferredShape S_Max_BIT", Refuse),
    ("java/lang/invoke/VarHandle", "weak*", Refuse),
    ("java/util/concurrent/atomic/*", "weak*", Refuse),

    // The classes that are allowed only in part.
    ("java/lang/System", "out err arraycopy identityHashCode gc getProperty lineSeparator", Allow),
    ("java/lang/Thread", "currentThread holdsLock onSpinWait yield", Allow),
    ("java/lang/Class", "forName", OwnClass),
    ("java/lang/Class", "getResource* getProtectionDomain", Refuse),
    ("java/lang/Object", "wait", Refuse),
    ("java/lang/invoke/MethodHandles$Lookup", "define* findClass", Refuse),
    ("java/lang/invoke/MethodType", "fromMethodDescriptorString", Refuse),
    ("java/lang/foreign/MemorySegment", "address ofAddress reinterpret maxByteAlignment", Refuse),
    ("java/lang/foreign/ValueLayout", "ADDRESS*", Refuse),
    ("java/nio/ByteBuffer", "alignedSlice alignmentOffset", Refuse),
    ("java/lang/ref/Reference", "reachabilityFence", Allow),
    ("java/util/Collections", "shuffle", Refuse),

    // Those that are refused, in packages that are allowed.
    ("java/lang/System* java/lang/Runtime java/lang/Process* java/lang/Thread java/lang/Thread$* java/lang/ThreadGroup \
      java/lang/ClassLoader java/lang/Module* java/lang/StackWalker* java/lang/StackTraceElement java/lang/Security* java/lang/IO \
      java/lang/ref/* java/lang/management/* java/lang/instrument/* java/lang/module/* java/lang/classfile/* \
      java/lang/constant/* java/lang/foreign/Linker* java/lang/foreign/SymbolLookup", "*", Refuse),

    ("java/lang/* java/math/* jdk/incubator/vector/* [*", "*", Allow),
    ("java/util/Arrays java/util/Objects java/util/Optional* java/util/Random java/util/SplittableRandom \
      java/util/random/RandomGenerator java/util/BitSet java/util/Base64* java/util/HexFormat java/util/StringJoiner \
      java/util/Collection* java/util/Comparator java/util/Iterator java/util/List* java/util/Set java/util/Map* \
      java/util/Queue java/util/Deque java/util/Abstract* java/util/Array* java/util/Hash* java/util/Linked* \
      java/util/Tree* java/util/Navigable* java/util/Sorted* java/util/Enum* java/util/Vector java/util/Stack java/util/Locale java/util/function/* \
      java/util/stream/* java/util/regex/* java/util/concurrent/atomic/* java/util/concurrent/Callable \
      java/util/concurrent/ConcurrentHashMap java/util/zip/CRC32* java/util/zip/Adler32 java/util/zip/Checksum", "*", Allow),
    ("java/nio/Buffer java/nio/Byte* java/nio/CharBuffer java/nio/ShortBuffer java/nio/IntBuffer java/nio/LongBuffer \
      java/nio/FloatBuffer java/nio/DoubleBuffer java/nio/charset/* java/io/ByteArray* java/io/IOException \
      java/io/Serializable java/security/MessageDigest", "*", Allow),
];

fn fits(patterns: &str, name: &str) -> bool {
    patterns
        .split_whitespace()
        .any(|pattern| match pattern.strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None => name == pattern,
        })
}

/// `None` if no row names it.
pub(super) fn treatment(class: &str, member: &str) -> Option<Treatment> {
    let mut rows = RULES.iter();
    rows.find(|(classes, members, _)| fits(classes, class) && fits(members, member))
        .map(|&(_, _, treatment)| treatment)
}

/// Whether reflection on a class of the library is safe, by what holds for a member that no row names.
pub(super) fn is_open(class: &str) -> bool {
    treatment(class, "") == Some(Allow)
}
