package java.lang;

public final class Float extends Number implements Comparable<Float> {
    public static final float POSITIVE_INFINITY = 1 / 0f, NEGATIVE_INFINITY = -1 / 0f, NaN = 0 / 0f;
    public static final float MAX_VALUE = 0x1.fffffep127f, MIN_VALUE = 0x1p-149f, MIN_NORMAL = 0x1p-126f;
    public static final int SIZE = 32, BYTES = 4, MAX_EXPONENT = 127, MIN_EXPONENT = -126;
    public static final Class<Float> TYPE = Class.primitive('F');

    private final float value;

    public Float(float value) { this.value = value; }
    public Float(double value) { this.value = (float) value; }

    public static Float valueOf(float value) { return new Float(value); }
    public static Float valueOf(String text) { return valueOf(parseFloat(text)); }
    public static float parseFloat(String text) { return parseDecimal(Numerals.decimal(text)); }

    public static native int floatToIntBits(float value);
    public static native int floatToRawIntBits(float value);
    public static native float intBitsToFloat(int bits);
    public static native String toString(float value);
    private static native float parseDecimal(String text);

    public static boolean isNaN(float value) { return value != value; }
    public static boolean isInfinite(float value) { return Math.abs(value) == POSITIVE_INFINITY; }
    public static boolean isFinite(float value) { return Math.abs(value) < POSITIVE_INFINITY; }
    public static int hashCode(float value) { return Integer.hashCode(floatToIntBits(value)); }

    /** Where the values give no order, the bits put -0.0 below 0.0 and NaN above all. */
    public static int compare(float a, float b) {
        return a < b ? -1 : a > b ? 1 : Integer.compare(floatToIntBits(a), floatToIntBits(b));
    }

    public static float sum(float a, float b) { return a + b; }
    public static float min(float a, float b) { return Math.min(a, b); }
    public static float max(float a, float b) { return Math.max(a, b); }

    public int intValue() { return (int) value; }
    public long longValue() { return (long) value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public boolean isNaN() { return isNaN(value); }
    public boolean isInfinite() { return isInfinite(value); }
    public String toString() { return toString(value); }
    public int hashCode() { return hashCode(value); }
    public int compareTo(Float other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Float && compareTo((Float) other) == 0; }
}
