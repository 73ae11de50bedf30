package java.lang;

public final class Integer extends Number implements Comparable<Integer> {
    public static final int MIN_VALUE = -2147483648, MAX_VALUE = 2147483647;
    public static final int SIZE = 32, BYTES = 4;
    public static final Class<Integer> TYPE = Class.primitive('I');

    private final int value;

    /** Filled on demand, which keeps start-up free. */
    private static final class Cache {
        static final Integer[] BOXES = new Integer[256];
    }

    public Integer(int value) { this.value = value; }

    public static Integer valueOf(int value) {
        if (value != (byte) value) return new Integer(value);
        int slot = value + 128;
        return Cache.BOXES[slot] != null ? Cache.BOXES[slot] : (Cache.BOXES[slot] = new Integer(value));
    }

    public static Integer valueOf(String text, int radix) { return valueOf(parseInt(text, radix)); }
    public static int parseInt(String text) { return parseInt(text, 10); }
    public static Integer valueOf(String text) { return valueOf(parseInt(text)); }
    public static int parseInt(String text, int radix) { return (int) Numerals.parse(text, radix, MAX_VALUE); }
    public static int parseUnsignedInt(String text) { return parseUnsignedInt(text, 10); }

    public static int parseUnsignedInt(String text, int radix) {
        return (int) Numerals.parseUnsigned(text, radix, 0xffffffffL);
    }

    public static String toString(int value) { return Numerals.signed(value, 10); }
    public static String toString(int value, int radix) { return Numerals.signed(value, radix); }

    public static String toUnsignedString(int value, int radix) {
        return Numerals.unsigned(toUnsignedLong(value), radix);
    }

    public static String toUnsignedString(int value) { return toUnsignedString(value, 10); }
    public static String toHexString(int value) { return toUnsignedString(value, 16); }
    public static String toOctalString(int value) { return toUnsignedString(value, 8); }
    public static String toBinaryString(int value) { return toUnsignedString(value, 2); }

    public static int compare(int a, int b) { return a < b ? -1 : a > b ? 1 : 0; }
    public static int compareUnsigned(int a, int b) { return compare(a ^ MIN_VALUE, b ^ MIN_VALUE); }
    public static int signum(int value) { return compare(value, 0); }
    public static int rotateLeft(int value, int distance) { return value << distance | value >>> -distance; }
    public static int rotateRight(int value, int distance) { return value >>> distance | value << -distance; }
    public static int lowestOneBit(int value) { return value & -value; }
    public static int highestOneBit(int value) { return value == 0 ? 0 : MIN_VALUE >>> numberOfLeadingZeros(value); }
    public static int numberOfTrailingZeros(int value) { return bitCount(lowestOneBit(value) - 1); }
    public static int hashCode(int value) { return value; }
    public static long toUnsignedLong(int value) { return value & 0xffffffffL; }
    public static int divideUnsigned(int a, int b) { return (int) (toUnsignedLong(a) / toUnsignedLong(b)); }
    public static int remainderUnsigned(int a, int b) { return (int) (toUnsignedLong(a) % toUnsignedLong(b)); }
    public static int reverseBytes(int value) { return swap(rotateLeft(value, 16), 0x00ff00ff, 8); }
    public static int compress(int value, int mask) { return (int) Long.compress(value, toUnsignedLong(mask)); }
    public static int expand(int value, int mask) { return (int) Long.expand(value, mask); }

    public static int reverse(int value) {
        return swap(swap(swap(reverseBytes(value), 0x0f0f0f0f, 4), 0x33333333, 2), 0x55555555, 1);
    }

    /** Adds neighbouring fields of one, two and four bits, and then all four bytes at once. */
    public static int bitCount(int value) {
        int pairs = (value & 0x55555555) + (value >>> 1 & 0x55555555);
        int nibbles = (pairs & 0x33333333) + (pairs >>> 2 & 0x33333333);
        return ((nibbles & 0x0f0f0f0f) + (nibbles >>> 4 & 0x0f0f0f0f)) * 0x01010101 >>> 24;
    }

    /** Copies the highest one into every lower bit, and counts what stays zero. */
    public static int numberOfLeadingZeros(int value) {
        value |= value >>> 1;
        value |= value >>> 2;
        value |= value >>> 4;
        value |= value >>> 8;
        return bitCount(~(value | value >>> 16));
    }

    private static int swap(int value, int mask, int distance) {
        return (value & mask) << distance | value >>> distance & mask;
    }

    public static int sum(int a, int b) { return a + b; }
    public static int min(int a, int b) { return Math.min(a, b); }
    public static int max(int a, int b) { return Math.max(a, b); }

    public int intValue() { return value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public String toString() { return toString(value); }
    public int hashCode() { return hashCode(value); }
    public int compareTo(Integer other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Integer && compareTo((Integer) other) == 0; }
}
