package java.lang;

import java.util.Arrays;

/** The buffer behind StringBuilder and StringBuffer, which add only the methods that return their own type. */
abstract class AbstractStringBuilder implements CharSequence, java.io.Serializable {
    char[] value;
    int count;

    AbstractStringBuilder(int capacity) { value = new char[capacity]; }

    public int length() { return count; }
    public int capacity() { return value.length; }
    public String toString() { return new String(value, 0, count); }
    public char charAt(int index) { return value[checkIndex(index)]; }
    public void setCharAt(int index, char c) { value[checkIndex(index)] = c; }
    public int indexOf(String part) { return toString().indexOf(part); }
    public int indexOf(String part, int from) { return toString().indexOf(part, from); }
    public int lastIndexOf(String part) { return toString().lastIndexOf(part); }
    public String substring(int begin) { return substring(begin, count); }
    public CharSequence subSequence(int begin, int end) { return substring(begin, end); }
    public void trimToSize() { value = Arrays.copyOf(value, count); }

    public String substring(int begin, int end) {
        checkRange(begin, end);
        return new String(value, begin, end - begin);
    }

    public void ensureCapacity(int capacity) {
        if (capacity > value.length) value = Arrays.copyOf(value, Math.max(capacity, 2 * value.length + 2));
    }

    public void setLength(int length) {
        if (length < 0) throw new StringIndexOutOfBoundsException(length);
        ensureCapacity(length);
        while (count < length) value[count++] = 0;
        count = length;
    }

    final void add(char c) {
        ensureCapacity(count + 1);
        value[count++] = c;
    }

    final void add(String text) {
        char[] chars = (text == null ? "null" : text).value;
        ensureCapacity(count + chars.length);
        System.arraycopy(chars, 0, value, count, chars.length);
        count += chars.length;
    }

    final void add(CharSequence text, int begin, int end) {
        if (text == null) text = "null";
        checkSource(begin, end, text.length());
        for (int i = begin; i < end; i++) add(text.charAt(i));
    }

    final void add(char[] chars, int offset, int length) {
        checkSource(offset, offset + length, chars.length);
        add(new String(chars, offset, length));
    }

    private static void checkSource(int begin, int end, int length) {
        if (begin < 0 || begin > end || end > length) {
            throw new IndexOutOfBoundsException("start " + begin + ", end " + end + ", length " + length);
        }
    }

    final void addAt(int offset, String text) {
        if (offset < 0 || offset > count) {
            throw new StringIndexOutOfBoundsException("offset " + offset + ", length " + count);
        }
        splice(offset, offset, text == null ? "null" : text);
    }

    final void splice(int begin, int end, String text) {
        end = Math.min(end, count);
        checkRange(begin, end);
        int growth = text.length() - (end - begin);
        ensureCapacity(count + growth);
        System.arraycopy(value, end, value, end + growth, count - end);
        System.arraycopy(text.value, 0, value, begin, text.length());
        count += growth;
    }

    /** Reverses by code point: a surrogate pair keeps its order. */
    final void flip() {
        for (int i = 0, j = count - 1; i < j; i++, j--) swap(i, j);
        for (int i = 0; i + 1 < count; i++) {
            if (Character.isLowSurrogate(value[i]) && Character.isHighSurrogate(value[i + 1])) swap(i, ++i);
        }
    }

    final int checkIndex(int index) {
        if (index >= 0 && index < count) return index;
        throw new StringIndexOutOfBoundsException("index " + index + ", length " + count);
    }

    private void checkRange(int begin, int end) {
        if (begin < 0 || begin > end || end > count) {
            throw new StringIndexOutOfBoundsException("start " + begin + ", end " + end + ", length " + count);
        }
    }

    private void swap(int i, int j) {
        char c = value[i];
        value[i] = value[j];
        value[j] = c;
    }
}
