package jitfuzz;

/**
 * Stands in for the methods of Float and Double that give raw bits, and ends the JVM if one gets a NaN.
 *
 * <p>The oracle embeds the compiled class. Run ./build after changing it.
 */
public final class NanWatch {
    public static int floatToRawIntBits(float value) {
        watch(value);
        return Float.floatToRawIntBits(value);
    }

    public static long doubleToRawLongBits(double value) {
        watch(value);
        return Double.doubleToRawLongBits(value);
    }

    private static void watch(double value) {
        if (Double.isNaN(value)) {
            System.err.println("jitfuzz: the raw bits of a NaN");
            Runtime.getRuntime().halt(0);
        }
    }
}
