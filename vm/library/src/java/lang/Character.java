package java.lang;

public final class Character implements java.io.Serializable, Comparable<Character> {
    public static final char MIN_VALUE = 0, MAX_VALUE = 0xffff;
    public static final int SIZE = 16, BYTES = 2, MIN_RADIX = 2, MAX_RADIX = 36;
    public static final Class<Character> TYPE = Class.primitive('C');

    private final char value;

    private static final class Cache {
        static final Character[] BOXES = new Character[128];
    }

    public Character(char value) { this.value = value; }

    public static Character valueOf(char c) {
        if (c > 127) return new Character(c);
        return Cache.BOXES[c] != null ? Cache.BOXES[c] : (Cache.BOXES[c] = new Character(c));
    }

    public static String toString(char c) { return String.valueOf(c); }
    public static String toString(int codePoint) { return new String(toChars(codePoint)); }
    public static int hashCode(char c) { return c; }
    public static int compare(char a, char b) { return a - b; }
    public static char reverseBytes(char c) { return (char) (c << 8 | c >> 8); }

    public static boolean isHighSurrogate(char c) { return c >> 10 == 0xd800 >> 10; }
    public static boolean isLowSurrogate(char c) { return c >> 10 == 0xdc00 >> 10; }
    public static boolean isSurrogate(char c) { return c >> 11 == 0xd800 >> 11; }
    public static boolean isValidCodePoint(int codePoint) { return codePoint >= 0 && codePoint <= 0x10ffff; }
    public static int charCount(int codePoint) { return codePoint > 0xffff ? 2 : 1; }
    public static int toCodePoint(char high, char low) { return 0x10000 + (high - 0xd800 << 10) + low - 0xdc00; }

    public static char[] toChars(int codePoint) {
        if (!isValidCodePoint(codePoint)) {
            throw new IllegalArgumentException(String.format("Not a valid Unicode code point: 0x%X", codePoint));
        }
        if (codePoint <= 0xffff) return new char[] {(char) codePoint};
        return new char[] {(char) (0xd800 + (codePoint - 0x10000 >> 10)), (char) (0xdc00 + (codePoint & 0x3ff))};
    }

    public static boolean isDigit(int c) { return within(c, '0', '9'); }
    public static boolean isUpperCase(int c) { return within(c, 'A', 'Z'); }
    public static boolean isLowerCase(int c) { return within(c, 'a', 'z'); }
    public static boolean isLetter(int c) { return isLowerCase(c) || isUpperCase(c); }
    public static boolean isAlphabetic(int c) { return isLetter(c); }
    public static boolean isLetterOrDigit(int c) { return isLetter(c) || isDigit(c); }
    public static boolean isWhitespace(int c) { return within(c, 9, 13) || within(c, 28, 32); }
    public static int toUpperCase(int c) { return isLowerCase(c) ? c - 32 : c; }
    public static int toLowerCase(int c) { return isUpperCase(c) ? c + 32 : c; }

    public static boolean isDigit(char c) { return isDigit((int) c); }
    public static boolean isUpperCase(char c) { return isUpperCase((int) c); }
    public static boolean isLowerCase(char c) { return isLowerCase((int) c); }
    public static boolean isLetter(char c) { return isLetter((int) c); }
    public static boolean isLetterOrDigit(char c) { return isLetterOrDigit((int) c); }
    public static boolean isWhitespace(char c) { return isWhitespace((int) c); }
    public static char toUpperCase(char c) { return (char) toUpperCase((int) c); }
    public static char toLowerCase(char c) { return (char) toLowerCase((int) c); }
    public static int getNumericValue(char c) { return digit(c, MAX_RADIX); }

    public static int digit(char c, int radix) {
        int digit = isDigit(c) ? c - '0' : isLetter(c) ? toLowerCase(c) - 'a' + 10 : -1;
        return radix >= MIN_RADIX && radix <= MAX_RADIX && digit < radix ? digit : -1;
    }

    public static char forDigit(int digit, int radix) {
        if (radix < MIN_RADIX || radix > MAX_RADIX || digit < 0 || digit >= radix) return 0;
        return (char) (digit < 10 ? '0' + digit : 'a' - 10 + digit);
    }

    private static boolean within(int c, int first, int last) {
        if (c > 127) throw System.unsupported("the class and case of characters beyond ASCII");
        return c >= first && c <= last;
    }

    public char charValue() { return value; }
    public String toString() { return toString(value); }
    public int hashCode() { return value; }
    public int compareTo(Character other) { return value - other.value; }
    public boolean equals(Object other) { return other instanceof Character && ((Character) other).value == value; }
}
