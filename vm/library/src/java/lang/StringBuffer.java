package java.lang;

/** With one thread, it needs no lock. */
public final class StringBuffer extends AbstractStringBuilder implements Comparable<StringBuffer> {
    public StringBuffer() { super(16); }
    public StringBuffer(int capacity) { super(capacity); }
    public StringBuffer(String text) { super(text.length() + 16); add(text); }
    public StringBuffer(CharSequence text) { this(text.toString()); }

    public int compareTo(StringBuffer other) { return toString().compareTo(other.toString()); }
    public StringBuffer append(String item) { add(item); return this; }
    public StringBuffer append(char item) { add(item); return this; }
    public StringBuffer append(Object item) { add(String.valueOf(item)); return this; }
    public StringBuffer append(CharSequence item) { add(String.valueOf(item)); return this; }
    public StringBuffer append(StringBuffer item) { add(String.valueOf(item)); return this; }
    public StringBuffer append(char[] item) { add(String.valueOf(item)); return this; }
    public StringBuffer append(boolean item) { add(String.valueOf(item)); return this; }
    public StringBuffer append(int item) { add(String.valueOf(item)); return this; }
    public StringBuffer append(long item) { add(String.valueOf(item)); return this; }
    public StringBuffer append(float item) { add(String.valueOf(item)); return this; }
    public StringBuffer append(double item) { add(String.valueOf(item)); return this; }
    public StringBuffer append(char[] chars, int offset, int count) { add(chars, offset, count); return this; }
    public StringBuffer append(CharSequence text, int begin, int end) { add(text, begin, end); return this; }
    public StringBuffer appendCodePoint(int codePoint) { add(Character.toString(codePoint)); return this; }
    public StringBuffer insert(int offset, String item) { addAt(offset, item); return this; }
    public StringBuffer insert(int offset, Object item) { addAt(offset, String.valueOf(item)); return this; }
    public StringBuffer insert(int offset, char[] item) { addAt(offset, String.valueOf(item)); return this; }
    public StringBuffer insert(int offset, boolean item) { addAt(offset, String.valueOf(item)); return this; }
    public StringBuffer insert(int offset, char item) { addAt(offset, String.valueOf(item)); return this; }
    public StringBuffer insert(int offset, int item) { addAt(offset, String.valueOf(item)); return this; }
    public StringBuffer insert(int offset, long item) { addAt(offset, String.valueOf(item)); return this; }
    public StringBuffer insert(int offset, float item) { addAt(offset, String.valueOf(item)); return this; }
    public StringBuffer insert(int offset, double item) { addAt(offset, String.valueOf(item)); return this; }
    public StringBuffer replace(int begin, int end, String text) { splice(begin, end, text); return this; }
    public StringBuffer delete(int begin, int end) { splice(begin, end, ""); return this; }
    public StringBuffer deleteCharAt(int index) { splice(checkIndex(index), index + 1, ""); return this; }
    public StringBuffer reverse() { flip(); return this; }
}
