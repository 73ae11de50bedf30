package jitfuzz;

/**
 * Sees the values whose raw bits a program reads. It ends the JVM at the first NaN, or with the property
 * jitfuzz.canonical puts the canonical NaN in its place.
 *
 * <p>The oracle embeds the compiled class. Run ./build after changing it.
 */
public final class NanWatch {
    private static final boolean REPLACES = Boolean.getBoolean("jitfuzz.canonical");

    public static float see(float value) {
        if (value != value && !REPLACES) stop();
        return value != value ? Float.NaN : value;
    }

    public static double see(double value) {
        if (value != value && !REPLACES) stop();
        return value != value ? Double.NaN : value;
    }

    /** A vector's lanes cannot be replaced without its module. One with a NaN does not equal itself. */
    public static void bits(Object vector) {
        if (vector != null && !vector.equals(vector)) stop();
    }

    /** The order in which floating-point lanes are summed is not specified. */
    public static void order(Object vector) {
        if (vector != null && vector.getClass().getSimpleName().matches("(Float|Double).*")) stop();
    }

    private static void stop() {
        System.err.println("jitfuzz: floating-point bits that may differ");
        Runtime.getRuntime().halt(0);
    }
}
