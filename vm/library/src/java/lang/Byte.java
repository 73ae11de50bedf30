package java.lang;

public final class Byte extends Number implements Comparable<Byte> {
    public static final byte MIN_VALUE = -128, MAX_VALUE = 127;
    public static final int SIZE = 8, BYTES = 1;
    public static final Class<Byte> TYPE = Class.primitive('B');

    private final byte value;

    /** Filled on demand, which keeps start-up free. */
    private static final class Cache {
        static final Byte[] BOXES = new Byte[256];
    }

    public Byte(byte value) { this.value = value; }

    public static Byte valueOf(byte value) {
        int slot = value + 128;
        return Cache.BOXES[slot] != null ? Cache.BOXES[slot] : (Cache.BOXES[slot] = new Byte(value));
    }

    public static Byte valueOf(String text, int radix) { return valueOf(parseByte(text, radix)); }
    public static byte parseByte(String text) { return parseByte(text, 10); }
    public static Byte valueOf(String text) { return valueOf(parseByte(text)); }
    public static byte parseByte(String text, int radix) { return (byte) Numerals.parseNarrow(text, radix, MAX_VALUE); }
    public static String toString(byte value) { return Numerals.signed(value, 10); }
    public static int hashCode(byte value) { return value; }
    public static int compare(byte a, byte b) { return a - b; }
    public static int compareUnsigned(byte a, byte b) { return (a & 0xff) - (b & 0xff); }
    public static int toUnsignedInt(byte value) { return value & 0xff; }
    public static long toUnsignedLong(byte value) { return value & 0xff; }

    public int intValue() { return value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public String toString() { return toString(value); }
    public int hashCode() { return hashCode(value); }
    public int compareTo(Byte other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Byte && compareTo((Byte) other) == 0; }
}
