package java.lang;

public final class StringBuilder extends AbstractStringBuilder implements Comparable<StringBuilder> {
    public StringBuilder() { super(16); }
    public StringBuilder(int capacity) { super(capacity); }
    public StringBuilder(String text) { super(text.length() + 16); add(text); }
    public StringBuilder(CharSequence text) { this(text.toString()); }

    /** javac's concatenation calls this through the class that declares it, so that class has to be public. */
    public String toString() { return new String(value, 0, count); }

    public int compareTo(StringBuilder other) { return toString().compareTo(other.toString()); }
    public StringBuilder append(String item) { add(item); return this; }
    public StringBuilder append(char item) { add(item); return this; }
    public StringBuilder append(Object item) { add(String.valueOf(item)); return this; }
    public StringBuilder append(CharSequence item) { add(String.valueOf(item)); return this; }
    public StringBuilder append(StringBuffer item) { add(String.valueOf(item)); return this; }
    public StringBuilder append(char[] item) { add(String.valueOf(item)); return this; }
    public StringBuilder append(boolean item) { add(String.valueOf(item)); return this; }
    public StringBuilder append(int item) { add(String.valueOf(item)); return this; }
    public StringBuilder append(long item) { add(String.valueOf(item)); return this; }
    public StringBuilder append(float item) { add(String.valueOf(item)); return this; }
    public StringBuilder append(double item) { add(String.valueOf(item)); return this; }
    public StringBuilder append(char[] chars, int offset, int count) { add(chars, offset, count); return this; }
    public StringBuilder append(CharSequence text, int begin, int end) { add(text, begin, end); return this; }
    public StringBuilder appendCodePoint(int codePoint) { add(Character.toString(codePoint)); return this; }
    public StringBuilder insert(int offset, String item) { addAt(offset, item); return this; }
    public StringBuilder insert(int offset, Object item) { addAt(offset, String.valueOf(item)); return this; }
    public StringBuilder insert(int offset, char[] item) { addAt(offset, String.valueOf(item)); return this; }
    public StringBuilder insert(int offset, boolean item) { addAt(offset, String.valueOf(item)); return this; }
    public StringBuilder insert(int offset, char item) { addAt(offset, String.valueOf(item)); return this; }
    public StringBuilder insert(int offset, int item) { addAt(offset, String.valueOf(item)); return this; }
    public StringBuilder insert(int offset, long item) { addAt(offset, String.valueOf(item)); return this; }
    public StringBuilder insert(int offset, float item) { addAt(offset, String.valueOf(item)); return this; }
    public StringBuilder insert(int offset, double item) { addAt(offset, String.valueOf(item)); return this; }
    public StringBuilder replace(int begin, int end, String text) { splice(begin, end, text); return this; }
    public StringBuilder delete(int begin, int end) { splice(begin, end, ""); return this; }
    public StringBuilder deleteCharAt(int index) { splice(checkIndex(index), index + 1, ""); return this; }
    public StringBuilder reverse() { flip(); return this; }
}
