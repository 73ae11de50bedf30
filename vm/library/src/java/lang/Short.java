package java.lang;

public final class Short extends Number implements Comparable<Short> {
    public static final short MIN_VALUE = -32768, MAX_VALUE = 32767;
    public static final int SIZE = 16, BYTES = 2;
    public static final Class<Short> TYPE = Class.primitive('S');

    private final short value;

    /** Filled on demand, which keeps start-up free. */
    private static final class Cache {
        static final Short[] BOXES = new Short[256];
    }

    public Short(short value) { this.value = value; }

    public static Short valueOf(short value) {
        if (value != (byte) value) return new Short(value);
        int slot = value + 128;
        return Cache.BOXES[slot] != null ? Cache.BOXES[slot] : (Cache.BOXES[slot] = new Short(value));
    }

    public static Short valueOf(String text, int radix) { return valueOf(parseShort(text, radix)); }
    public static short parseShort(String text) { return parseShort(text, 10); }
    public static Short valueOf(String text) { return valueOf(parseShort(text)); }

    public static short parseShort(String text, int radix) {
        return (short) Numerals.parseNarrow(text, radix, MAX_VALUE);
    }

    public static String toString(short value) { return Numerals.signed(value, 10); }
    public static int hashCode(short value) { return value; }
    public static int compare(short a, short b) { return a - b; }
    public static int compareUnsigned(short a, short b) { return (a & 0xffff) - (b & 0xffff); }
    public static int toUnsignedInt(short value) { return value & 0xffff; }
    public static long toUnsignedLong(short value) { return value & 0xffff; }
    public static short reverseBytes(short value) { return (short) (value << 8 | value >> 8 & 0xff); }

    public int intValue() { return value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public String toString() { return toString(value); }
    public int hashCode() { return hashCode(value); }
    public int compareTo(Short other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Short && compareTo((Short) other) == 0; }
}
