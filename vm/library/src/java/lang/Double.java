package java.lang;

public final class Double extends Number implements Comparable<Double> {
    public static final double POSITIVE_INFINITY = 1 / 0d, NEGATIVE_INFINITY = -1 / 0d, NaN = 0 / 0d;
    public static final double MAX_VALUE = 0x1.fffffffffffffp1023, MIN_VALUE = 0x1p-1074, MIN_NORMAL = 0x1p-1022;
    public static final int SIZE = 64, BYTES = 8, MAX_EXPONENT = 1023, MIN_EXPONENT = -1022;
    public static final Class<Double> TYPE = Class.primitive('D');

    private final double value;

    public Double(double value) { this.value = value; }

    public static Double valueOf(double value) { return new Double(value); }
    public static Double valueOf(String text) { return valueOf(parseDouble(text)); }
    public static double parseDouble(String text) { return parseDecimal(Numerals.decimal(text)); }

    public static native long doubleToLongBits(double value);
    public static native long doubleToRawLongBits(double value);
    public static native double longBitsToDouble(long bits);
    public static native String toString(double value);
    private static native double parseDecimal(String text);

    public static boolean isNaN(double value) { return value != value; }
    public static boolean isInfinite(double value) { return Math.abs(value) == POSITIVE_INFINITY; }
    public static boolean isFinite(double value) { return Math.abs(value) < POSITIVE_INFINITY; }
    public static int hashCode(double value) { return Long.hashCode(doubleToLongBits(value)); }

    /** Where the values give no order, the bits put -0.0 below 0.0 and NaN above all. */
    public static int compare(double a, double b) {
        return a < b ? -1 : a > b ? 1 : Long.compare(doubleToLongBits(a), doubleToLongBits(b));
    }

    public static double sum(double a, double b) { return a + b; }
    public static double min(double a, double b) { return Math.min(a, b); }
    public static double max(double a, double b) { return Math.max(a, b); }

    public int intValue() { return (int) value; }
    public long longValue() { return (long) value; }
    public float floatValue() { return (float) value; }
    public double doubleValue() { return value; }
    public boolean isNaN() { return isNaN(value); }
    public boolean isInfinite() { return isInfinite(value); }
    public String toString() { return toString(value); }
    public int hashCode() { return hashCode(value); }
    public int compareTo(Double other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Double && compareTo((Double) other) == 0; }
}
