package java.lang;

import java.util.Arrays;

public final class String implements java.io.Serializable, Comparable<String>, CharSequence {
    final char[] value;

    public String() { value = new char[0]; }
    public String(String other) { value = other.value; }
    public String(char[] chars) { value = chars.clone(); }
    public String(StringBuilder builder) { this(builder.toString()); }
    public String(StringBuffer buffer) { this(buffer.toString()); }

    public String(char[] chars, int offset, int count) {
        if (offset < 0 || count < 0 || offset > chars.length - count) {
            throw new StringIndexOutOfBoundsException(
                "offset " + offset + ", count " + count + ", length " + chars.length);
        }
        value = new char[count];
        System.arraycopy(chars, offset, value, 0, count);
    }

    /** Takes over an array that nobody else holds. */
    private String(char[] owned, boolean shared) { value = owned; }

    public native int hashCode();
    public native String intern();

    public static String valueOf(Object object) { return object == null ? "null" : object.toString(); }
    public static String valueOf(boolean value) { return value ? "true" : "false"; }
    public static String valueOf(char value) { return new String(new char[] {value}, true); }
    public static String valueOf(int value) { return Integer.toString(value); }
    public static String valueOf(long value) { return Long.toString(value); }
    public static String valueOf(float value) { return Float.toString(value); }
    public static String valueOf(double value) { return Double.toString(value); }
    public static String valueOf(char[] chars) { return new String(chars); }
    public static String valueOf(char[] chars, int offset, int count) { return new String(chars, offset, count); }
    public static String copyValueOf(char[] chars) { return new String(chars); }
    public static String format(String format, Object... arguments) { return Formatting.format(format, arguments); }

    public static String join(CharSequence separator, CharSequence... parts) {
        String between = separator.toString();
        StringBuilder out = new StringBuilder();
        for (int i = 0; i < parts.length; i++) out.append(i == 0 ? "" : between).append(parts[i]);
        return out.toString();
    }

    public int length() { return value.length; }
    public boolean isEmpty() { return value.length == 0; }
    public boolean isBlank() { return strip().isEmpty(); }
    public String toString() { return this; }
    public char[] toCharArray() { return value.clone(); }
    public String formatted(Object... arguments) { return format(this, arguments); }
    public boolean contentEquals(CharSequence other) { return equals(other.toString()); }
    public boolean equalsIgnoreCase(String other) { return other != null && compareToIgnoreCase(other) == 0; }
    public int compareToIgnoreCase(String other) { return toLowerCase().compareTo(other.toLowerCase()); }
    public boolean contains(CharSequence part) { return indexOf(part.toString()) >= 0; }
    public boolean startsWith(String prefix) { return startsWith(prefix, 0); }
    public boolean endsWith(String suffix) { return startsWith(suffix, value.length - suffix.value.length); }
    public boolean startsWith(String prefix, int at) { return regionMatches(at, prefix, 0, prefix.value.length); }
    public int indexOf(int c) { return indexOf(c, 0); }
    public int indexOf(String part) { return indexOf(part, 0); }
    public int lastIndexOf(int c) { return lastIndexOf(c, value.length); }
    public int lastIndexOf(String part) { return lastIndexOf(part, value.length); }

    public int indexOf(int c, int from) {
        return Character.isValidCodePoint(c) ? indexOf(Character.toString(c), from) : -1;
    }

    public String substring(int begin) { return substring(begin, value.length); }
    public CharSequence subSequence(int begin, int end) { return substring(begin, end); }

    public int lastIndexOf(int c, int from) {
        return Character.isValidCodePoint(c) ? lastIndexOf(Character.toString(c), from) : -1;
    }

    public boolean equals(Object other) {
        return this == other || other instanceof String && Arrays.equals(value, ((String) other).value);
    }

    public char charAt(int index) {
        if (index < 0 || index >= value.length) throw new StringIndexOutOfBoundsException(index);
        return value[index];
    }

    public int codePointAt(int index) {
        char first = charAt(index);
        boolean pair = Character.isHighSurrogate(first) && index + 1 < value.length
            && Character.isLowSurrogate(value[index + 1]);
        return pair ? Character.toCodePoint(first, value[index + 1]) : first;
    }

    public int compareTo(String other) {
        for (int i = 0; i < value.length && i < other.value.length; i++) {
            if (value[i] != other.value[i]) return value[i] - other.value[i];
        }
        return value.length - other.value.length;
    }

    public boolean regionMatches(int at, String other, int otherAt, int count) {
        if (at < 0 || otherAt < 0 || (long) at + count > value.length || (long) otherAt + count > other.value.length) {
            return false;
        }
        for (int i = 0; i < count; i++) {
            if (value[at + i] != other.value[otherAt + i]) return false;
        }
        return true;
    }

    public int indexOf(String part, int from) {
        for (int at = Math.min(Math.max(from, 0), value.length); at <= value.length - part.value.length; at++) {
            if (startsWith(part, at)) return at;
        }
        return -1;
    }

    public int lastIndexOf(String part, int from) {
        for (int at = Math.min(from, value.length - part.value.length); at >= 0; at--) {
            if (startsWith(part, at)) return at;
        }
        return -1;
    }

    public void getChars(int begin, int end, char[] into, int at) {
        checkRange(begin, end, value.length);
        if (at < 0 || at > into.length - (end - begin)) {
            throw new StringIndexOutOfBoundsException(
                "offset " + at + ", count " + (end - begin) + ", length " + into.length);
        }
        System.arraycopy(value, begin, into, at, end - begin);
    }

    public String substring(int begin, int end) {
        checkRange(begin, end, value.length);
        return end - begin == value.length ? this : begin == end ? "" : new String(value, begin, end - begin);
    }

    public String concat(String other) {
        if (other.isEmpty()) return this;
        char[] both = Arrays.copyOf(value, value.length + other.value.length);
        System.arraycopy(other.value, 0, both, value.length, other.value.length);
        return new String(both, true);
    }

    public String repeat(int count) {
        if (count < 0) throw new IllegalArgumentException("count is negative: " + count);
        StringBuilder out = new StringBuilder();
        for (int i = 0; i < count; i++) out.append(this);
        return out.toString();
    }

    public String replace(char from, char to) {
        char[] chars = value.clone();
        for (int i = 0; i < chars.length; i++) {
            if (chars[i] == from) chars[i] = to;
        }
        return changedTo(chars);
    }

    public String replace(CharSequence from, CharSequence to) {
        String part = from.toString(), replacement = to.toString();
        StringBuilder out = new StringBuilder();
        for (int at = 0; at <= value.length; ) {
            boolean found = startsWith(part, at);
            if (found) out.append(replacement);
            if (found && !part.isEmpty()) at += part.length();
            else if (at++ < value.length) out.append(value[at - 1]);
        }
        return out.toString();
    }

    public String toLowerCase() {
        char[] chars = value.clone();
        for (int i = 0; i < chars.length; i++) chars[i] = Character.toLowerCase(chars[i]);
        return changedTo(chars);
    }

    public String toUpperCase() {
        char[] chars = value.clone();
        for (int i = 0; i < chars.length; i++) chars[i] = Character.toUpperCase(chars[i]);
        return changedTo(chars);
    }

    public String trim() { return trimmed(false); }
    public String strip() { return trimmed(true); }

    private String trimmed(boolean unicode) {
        int begin = 0, end = value.length;
        while (begin < end && isSpace(value[begin], unicode)) begin++;
        while (begin < end && isSpace(value[end - 1], unicode)) end--;
        return substring(begin, end);
    }

    private static boolean isSpace(char c, boolean unicode) { return unicode ? Character.isWhitespace(c) : c <= ' '; }
    private String changedTo(char[] chars) { return Arrays.equals(value, chars) ? this : new String(chars, true); }

    private static void checkRange(int begin, int end, int length) {
        if (begin < 0 || begin > end || end > length) {
            throw new StringIndexOutOfBoundsException("begin " + begin + ", end " + end + ", length " + length);
        }
    }
}
