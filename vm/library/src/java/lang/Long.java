package java.lang;

public final class Long extends Number implements Comparable<Long> {
    public static final long MIN_VALUE = -9223372036854775808L, MAX_VALUE = 9223372036854775807L;
    public static final int SIZE = 64, BYTES = 8;
    public static final Class<Long> TYPE = Class.primitive('J');

    private final long value;

    /** Filled on demand, which keeps start-up free. */
    private static final class Cache {
        static final Long[] BOXES = new Long[256];
    }

    public Long(long value) { this.value = value; }

    public static Long valueOf(long value) {
        if (value != (byte) value) return new Long(value);
        int slot = (int) value + 128;
        return Cache.BOXES[slot] != null ? Cache.BOXES[slot] : (Cache.BOXES[slot] = new Long(value));
    }

    public static Long valueOf(String text, int radix) { return valueOf(parseLong(text, radix)); }
    public static long parseLong(String text) { return parseLong(text, 10); }
    public static Long valueOf(String text) { return valueOf(parseLong(text)); }
    public static long parseLong(String text, int radix) { return Numerals.parse(text, radix, MAX_VALUE); }
    public static long parseUnsignedLong(String text) { return parseUnsignedLong(text, 10); }
    public static long parseUnsignedLong(String text, int radix) { return Numerals.parseUnsigned(text, radix, -1); }
    public static String toString(long value) { return Numerals.signed(value, 10); }
    public static String toString(long value, int radix) { return Numerals.signed(value, radix); }
    public static String toUnsignedString(long value, int radix) { return Numerals.unsigned(value, radix); }
    public static String toUnsignedString(long value) { return toUnsignedString(value, 10); }
    public static String toHexString(long value) { return toUnsignedString(value, 16); }
    public static String toOctalString(long value) { return toUnsignedString(value, 8); }
    public static String toBinaryString(long value) { return toUnsignedString(value, 2); }

    public static int compare(long a, long b) { return a < b ? -1 : a > b ? 1 : 0; }
    public static int compareUnsigned(long a, long b) { return compare(a ^ MIN_VALUE, b ^ MIN_VALUE); }
    public static int signum(long value) { return compare(value, 0); }
    public static long rotateLeft(long value, int distance) { return value << distance | value >>> -distance; }
    public static long rotateRight(long value, int distance) { return value >>> distance | value << -distance; }
    public static long lowestOneBit(long value) { return value & -value; }
    public static long highestOneBit(long value) { return value == 0 ? 0 : MIN_VALUE >>> numberOfLeadingZeros(value); }
    public static int numberOfTrailingZeros(long value) { return bitCount(lowestOneBit(value) - 1); }
    public static int hashCode(long value) { return (int) value ^ high(value); }
    public static int bitCount(long value) { return Integer.bitCount((int) value) + Integer.bitCount(high(value)); }
    public static long reverse(long value) { return join(Integer.reverse((int) value), Integer.reverse(high(value))); }
    public static long remainderUnsigned(long a, long b) { return a - divideUnsigned(a, b) * b; }

    public static long reverseBytes(long value) {
        return join(Integer.reverseBytes((int) value), Integer.reverseBytes(high(value)));
    }

    public static int numberOfLeadingZeros(long value) {
        int high = high(value);
        return high != 0 ? Integer.numberOfLeadingZeros(high) : 32 + Integer.numberOfLeadingZeros((int) value);
    }

    /** Half of the dividend fits a signed division, and twice that quotient is at most one short. */
    public static long divideUnsigned(long a, long b) {
        long quotient = b < 0 ? 0 : (a >>> 1) / b * 2;
        return compareUnsigned(a - quotient * b, b) >= 0 ? quotient + 1 : quotient;
    }

    public static long compress(long value, long mask) {
        long result = 0;
        for (long bit = 1; mask != 0; mask &= mask - 1, bit <<= 1) {
            if ((value & lowestOneBit(mask)) != 0) result |= bit;
        }
        return result;
    }

    public static long expand(long value, long mask) {
        long result = 0;
        for (; mask != 0; mask &= mask - 1, value >>>= 1) result |= lowestOneBit(mask) * (value & 1);
        return result;
    }

    private static int high(long value) { return (int) (value >>> 32); }
    private static long join(int high, int low) { return (long) high << 32 | low & 0xffffffffL; }

    public static long sum(long a, long b) { return a + b; }
    public static long min(long a, long b) { return Math.min(a, b); }
    public static long max(long a, long b) { return Math.max(a, b); }

    public int intValue() { return (int) value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public String toString() { return toString(value); }
    public int hashCode() { return hashCode(value); }
    public int compareTo(Long other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Long && compareTo((Long) other) == 0; }
}
