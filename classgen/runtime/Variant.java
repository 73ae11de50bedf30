package jitfuzz;

import java.util.Random;

/**
 * The main class of every variant. It runs the test for some rounds, and prints one hash of all that it was shown.
 *
 * <p>The generator embeds the compiled class, and writes the bodies of its native methods. It uses only what the
 * embedded VM's library has. Run ./build after changing it.
 */
public final class Variant {
    /** Of a longer array it sees this many elements at each end. */
    private static final int ELEMENTS = 1024;
    /** The same for an array of references. */
    private static final int REFERENCES = 16;
    private static final int DEEPEST = 3;

    private static long hash;
    private static int depth;
    private static long clock;
    private static Random random;
    /** The first call that the test may not make, once it has tried. */
    static String refused;

    private static native int rounds();

    /** Calls the test's main. */
    private static native void test(String[] arguments);

    /** Sees the test's static fields, and the objects that it has kept here. */
    private static native void statics();

    /** Sees the fields of an instance of one of the test's classes. */
    private static native void fields(Object value);

    public static void main(String[] arguments) {
        for (int round = 0; round < rounds(); round++) {
            try {
                test(arguments);
            } catch (Throwable thrown) {
                thrown(thrown);
            }
        }
        try {
            statics();
        } catch (Throwable thrown) {
            thrown(thrown);
        }
        System.out.println(hash);
    }

    public static void thrown(Throwable thrown) {
        if (thrown instanceof VerifyError) {
            // All modes would agree on it, and prove nothing.
            throw (VerifyError) thrown;
        }
        see(thrown.getClass().getName().length());
    }

    public static void see(long value) {
        hash = (hash + value + 1) * 0x9e3779b97f4a7c15L;
    }

    public static void see(int value) {
        see((long) value);
    }

    public static void see(float value) {
        see(Float.floatToIntBits(value));
    }

    public static void see(double value) {
        see(Double.doubleToLongBits(value));
    }

    public static void see(Object value) {
        if (value == null || depth == DEEPEST) {
            see(0);
            return;
        }
        depth++;
        if (value instanceof String || value instanceof Integer || value instanceof Long || value instanceof Float
                || value instanceof Double || value instanceof Short || value instanceof Byte
                || value instanceof Character || value instanceof Boolean) {
            see(value.hashCode());
        } else if (value instanceof Object[]) {
            Object[] a = (Object[]) value;
            for (int i = 0; i < a.length; i = next(i, a.length, REFERENCES)) see(a[i]);
        } else if (!elements(value)) {
            fields(value);
        }
        depth--;
    }

    /** Sees an array of primitives, and says whether it is one. */
    private static boolean elements(Object value) {
        if (value instanceof int[]) {
            int[] a = (int[]) value;
            for (int i = 0; i < a.length; i = next(i, a.length, ELEMENTS)) see((long) a[i]);
        } else if (value instanceof long[]) {
            long[] a = (long[]) value;
            for (int i = 0; i < a.length; i = next(i, a.length, ELEMENTS)) see(a[i]);
        } else if (value instanceof float[]) {
            float[] a = (float[]) value;
            for (int i = 0; i < a.length; i = next(i, a.length, ELEMENTS)) see(a[i]);
        } else if (value instanceof double[]) {
            double[] a = (double[]) value;
            for (int i = 0; i < a.length; i = next(i, a.length, ELEMENTS)) see(a[i]);
        } else if (value instanceof byte[]) {
            byte[] a = (byte[]) value;
            for (int i = 0; i < a.length; i = next(i, a.length, ELEMENTS)) see((long) a[i]);
        } else if (value instanceof short[]) {
            short[] a = (short[]) value;
            for (int i = 0; i < a.length; i = next(i, a.length, ELEMENTS)) see((long) a[i]);
        } else if (value instanceof char[]) {
            char[] a = (char[]) value;
            for (int i = 0; i < a.length; i = next(i, a.length, ELEMENTS)) see((long) a[i]);
        } else if (value instanceof boolean[]) {
            boolean[] a = (boolean[]) value;
            for (int i = 0; i < a.length; i = next(i, a.length, ELEMENTS)) see(a[i] ? 1L : 0L);
        } else {
            return false;
        }
        return true;
    }

    private static int next(int index, int length, int atEachEnd) {
        return index + 1 == atEachEnd && length > 2 * atEachEnd ? length - atEachEnd : index + 1;
    }

    /** What is thrown in place of a call that the test may not make. */
    public static Error refuse(String call) {
        if (refused == null) {
            refused = call;
        }
        return new Error(call);
    }

    // What stands in for the methods of these names.

    public static long nanoTime() {
        return currentTimeMillis() * 1000000;
    }

    public static long currentTimeMillis() {
        return clock += 10;
    }

    public static Random getRandomInstance() {
        if (random == null) {
            random = new Random(1);
        }
        return random;
    }

    public static double random() {
        return getRandomInstance().nextDouble();
    }

    /** Reflection on a class of the JDK could reach anything. */
    public static String ownClassName(String name) {
        if (name.startsWith("java") || name.startsWith("jdk.") || name.startsWith("sun.") || name.startsWith("com.sun.")) {
            throw refuse(name);
        }
        return name;
    }
}
