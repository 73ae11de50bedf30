package java.util;

import java.util.function.*;

/** Each operation's overloads stand together. The loops are plain, since tests call them in order to compile them. */
public final class Arrays {
    private Arrays() {}

    public static void fill(boolean[] a, boolean value) { fill(a, 0, a.length, value); }
    public static void fill(byte[] a, byte value) { fill(a, 0, a.length, value); }
    public static void fill(char[] a, char value) { fill(a, 0, a.length, value); }
    public static void fill(short[] a, short value) { fill(a, 0, a.length, value); }
    public static void fill(int[] a, int value) { fill(a, 0, a.length, value); }
    public static void fill(long[] a, long value) { fill(a, 0, a.length, value); }
    public static void fill(float[] a, float value) { fill(a, 0, a.length, value); }
    public static void fill(double[] a, double value) { fill(a, 0, a.length, value); }
    public static void fill(Object[] a, Object value) { fill(a, 0, a.length, value); }

    public static void fill(boolean[] a, int from, int to, boolean value) {
        for (int i = checkRange(a.length, from, to); i < to; i++) a[i] = value;
    }

    public static void fill(byte[] a, int from, int to, byte value) {
        for (int i = checkRange(a.length, from, to); i < to; i++) a[i] = value;
    }

    public static void fill(char[] a, int from, int to, char value) {
        for (int i = checkRange(a.length, from, to); i < to; i++) a[i] = value;
    }

    public static void fill(short[] a, int from, int to, short value) {
        for (int i = checkRange(a.length, from, to); i < to; i++) a[i] = value;
    }

    public static void fill(int[] a, int from, int to, int value) {
        for (int i = checkRange(a.length, from, to); i < to; i++) a[i] = value;
    }

    public static void fill(long[] a, int from, int to, long value) {
        for (int i = checkRange(a.length, from, to); i < to; i++) a[i] = value;
    }

    public static void fill(float[] a, int from, int to, float value) {
        for (int i = checkRange(a.length, from, to); i < to; i++) a[i] = value;
    }

    public static void fill(double[] a, int from, int to, double value) {
        for (int i = checkRange(a.length, from, to); i < to; i++) a[i] = value;
    }

    public static void fill(Object[] a, int from, int to, Object value) {
        for (int i = checkRange(a.length, from, to); i < to; i++) a[i] = value;
    }

    public static boolean[] copyOf(boolean[] a, int length) {
        return copy(a, a.length, 0, new boolean[length], length);
    }

    public static byte[] copyOf(byte[] a, int length) { return copy(a, a.length, 0, new byte[length], length); }
    public static char[] copyOf(char[] a, int length) { return copy(a, a.length, 0, new char[length], length); }
    public static short[] copyOf(short[] a, int length) { return copy(a, a.length, 0, new short[length], length); }
    public static int[] copyOf(int[] a, int length) { return copy(a, a.length, 0, new int[length], length); }
    public static long[] copyOf(long[] a, int length) { return copy(a, a.length, 0, new long[length], length); }
    public static float[] copyOf(float[] a, int length) { return copy(a, a.length, 0, new float[length], length); }
    public static double[] copyOf(double[] a, int length) { return copy(a, a.length, 0, new double[length], length); }
    public static <T> T[] copyOf(T[] a, int length) { return copy(a, a.length, 0, like(a, length), length); }

    public static boolean[] copyOfRange(boolean[] a, int from, int to) {
        return copy(a, a.length, from, new boolean[span(from, to)], to - from);
    }

    public static byte[] copyOfRange(byte[] a, int from, int to) {
        return copy(a, a.length, from, new byte[span(from, to)], to - from);
    }

    public static char[] copyOfRange(char[] a, int from, int to) {
        return copy(a, a.length, from, new char[span(from, to)], to - from);
    }

    public static short[] copyOfRange(short[] a, int from, int to) {
        return copy(a, a.length, from, new short[span(from, to)], to - from);
    }

    public static int[] copyOfRange(int[] a, int from, int to) {
        return copy(a, a.length, from, new int[span(from, to)], to - from);
    }

    public static long[] copyOfRange(long[] a, int from, int to) {
        return copy(a, a.length, from, new long[span(from, to)], to - from);
    }

    public static float[] copyOfRange(float[] a, int from, int to) {
        return copy(a, a.length, from, new float[span(from, to)], to - from);
    }

    public static double[] copyOfRange(double[] a, int from, int to) {
        return copy(a, a.length, from, new double[span(from, to)], to - from);
    }

    public static <T> T[] copyOfRange(T[] a, int from, int to) {
        return copy(a, a.length, from, like(a, span(from, to)), to - from);
    }

    public static boolean equals(boolean[] a, boolean[] b) {
        if (a == null || b == null || a.length != b.length) return a == b;
        for (int i = 0; i < a.length; i++) if (a[i] != b[i]) return false;
        return true;
    }

    public static boolean equals(byte[] a, byte[] b) {
        if (a == null || b == null || a.length != b.length) return a == b;
        for (int i = 0; i < a.length; i++) if (a[i] != b[i]) return false;
        return true;
    }

    public static boolean equals(char[] a, char[] b) {
        if (a == null || b == null || a.length != b.length) return a == b;
        for (int i = 0; i < a.length; i++) if (a[i] != b[i]) return false;
        return true;
    }

    public static boolean equals(short[] a, short[] b) {
        if (a == null || b == null || a.length != b.length) return a == b;
        for (int i = 0; i < a.length; i++) if (a[i] != b[i]) return false;
        return true;
    }

    public static boolean equals(int[] a, int[] b) {
        if (a == null || b == null || a.length != b.length) return a == b;
        for (int i = 0; i < a.length; i++) if (a[i] != b[i]) return false;
        return true;
    }

    public static boolean equals(long[] a, long[] b) {
        if (a == null || b == null || a.length != b.length) return a == b;
        for (int i = 0; i < a.length; i++) if (a[i] != b[i]) return false;
        return true;
    }

    public static boolean equals(float[] a, float[] b) {
        if (a == null || b == null || a.length != b.length) return a == b;
        for (int i = 0; i < a.length; i++) if (Float.compare(a[i], b[i]) != 0) return false;
        return true;
    }

    public static boolean equals(double[] a, double[] b) {
        if (a == null || b == null || a.length != b.length) return a == b;
        for (int i = 0; i < a.length; i++) if (Double.compare(a[i], b[i]) != 0) return false;
        return true;
    }

    public static boolean equals(Object[] a, Object[] b) {
        if (a == null || b == null || a.length != b.length) return a == b;
        for (int i = 0; i < a.length; i++) if (!Objects.equals(a[i], b[i])) return false;
        return true;
    }

    public static boolean equals(boolean[] a, int aFrom, int aTo, boolean[] b, int bFrom, int bTo) {
        return equals(copyOfRange(a, checkRange(a.length, aFrom, aTo), aTo),
            copyOfRange(b, checkRange(b.length, bFrom, bTo), bTo));
    }

    public static boolean equals(byte[] a, int aFrom, int aTo, byte[] b, int bFrom, int bTo) {
        return equals(copyOfRange(a, checkRange(a.length, aFrom, aTo), aTo),
            copyOfRange(b, checkRange(b.length, bFrom, bTo), bTo));
    }

    public static boolean equals(char[] a, int aFrom, int aTo, char[] b, int bFrom, int bTo) {
        return equals(copyOfRange(a, checkRange(a.length, aFrom, aTo), aTo),
            copyOfRange(b, checkRange(b.length, bFrom, bTo), bTo));
    }

    public static boolean equals(short[] a, int aFrom, int aTo, short[] b, int bFrom, int bTo) {
        return equals(copyOfRange(a, checkRange(a.length, aFrom, aTo), aTo),
            copyOfRange(b, checkRange(b.length, bFrom, bTo), bTo));
    }

    public static boolean equals(int[] a, int aFrom, int aTo, int[] b, int bFrom, int bTo) {
        return equals(copyOfRange(a, checkRange(a.length, aFrom, aTo), aTo),
            copyOfRange(b, checkRange(b.length, bFrom, bTo), bTo));
    }

    public static boolean equals(long[] a, int aFrom, int aTo, long[] b, int bFrom, int bTo) {
        return equals(copyOfRange(a, checkRange(a.length, aFrom, aTo), aTo),
            copyOfRange(b, checkRange(b.length, bFrom, bTo), bTo));
    }

    public static boolean equals(float[] a, int aFrom, int aTo, float[] b, int bFrom, int bTo) {
        return equals(copyOfRange(a, checkRange(a.length, aFrom, aTo), aTo),
            copyOfRange(b, checkRange(b.length, bFrom, bTo), bTo));
    }

    public static boolean equals(double[] a, int aFrom, int aTo, double[] b, int bFrom, int bTo) {
        return equals(copyOfRange(a, checkRange(a.length, aFrom, aTo), aTo),
            copyOfRange(b, checkRange(b.length, bFrom, bTo), bTo));
    }

    public static boolean equals(Object[] a, int aFrom, int aTo, Object[] b, int bFrom, int bTo) {
        return equals(copyOfRange(a, checkRange(a.length, aFrom, aTo), aTo),
            copyOfRange(b, checkRange(b.length, bFrom, bTo), bTo));
    }

    public static int mismatch(boolean[] a, boolean[] b) {
        int shared = Math.min(a.length, b.length);
        for (int i = 0; i < shared; i++) if (a[i] != b[i]) return i;
        return a.length == b.length ? -1 : shared;
    }

    public static int mismatch(byte[] a, byte[] b) {
        int shared = Math.min(a.length, b.length);
        for (int i = 0; i < shared; i++) if (a[i] != b[i]) return i;
        return a.length == b.length ? -1 : shared;
    }

    public static int mismatch(char[] a, char[] b) {
        int shared = Math.min(a.length, b.length);
        for (int i = 0; i < shared; i++) if (a[i] != b[i]) return i;
        return a.length == b.length ? -1 : shared;
    }

    public static int mismatch(short[] a, short[] b) {
        int shared = Math.min(a.length, b.length);
        for (int i = 0; i < shared; i++) if (a[i] != b[i]) return i;
        return a.length == b.length ? -1 : shared;
    }

    public static int mismatch(int[] a, int[] b) {
        int shared = Math.min(a.length, b.length);
        for (int i = 0; i < shared; i++) if (a[i] != b[i]) return i;
        return a.length == b.length ? -1 : shared;
    }

    public static int mismatch(long[] a, long[] b) {
        int shared = Math.min(a.length, b.length);
        for (int i = 0; i < shared; i++) if (a[i] != b[i]) return i;
        return a.length == b.length ? -1 : shared;
    }

    public static int mismatch(float[] a, float[] b) {
        int shared = Math.min(a.length, b.length);
        for (int i = 0; i < shared; i++) if (Float.floatToIntBits(a[i]) != Float.floatToIntBits(b[i])) return i;
        return a.length == b.length ? -1 : shared;
    }

    public static int mismatch(double[] a, double[] b) {
        int shared = Math.min(a.length, b.length);
        for (int i = 0; i < shared; i++) if (Double.doubleToLongBits(a[i]) != Double.doubleToLongBits(b[i])) return i;
        return a.length == b.length ? -1 : shared;
    }

    public static int hashCode(boolean[] a) {
        if (a == null) return 0;
        int hash = 1;
        for (boolean item : a) hash = 31 * hash + Boolean.hashCode(item);
        return hash;
    }

    public static int hashCode(byte[] a) {
        if (a == null) return 0;
        int hash = 1;
        for (byte item : a) hash = 31 * hash + item;
        return hash;
    }

    public static int hashCode(char[] a) {
        if (a == null) return 0;
        int hash = 1;
        for (char item : a) hash = 31 * hash + item;
        return hash;
    }

    public static int hashCode(short[] a) {
        if (a == null) return 0;
        int hash = 1;
        for (short item : a) hash = 31 * hash + item;
        return hash;
    }

    public static int hashCode(int[] a) {
        if (a == null) return 0;
        int hash = 1;
        for (int item : a) hash = 31 * hash + item;
        return hash;
    }

    public static int hashCode(long[] a) {
        if (a == null) return 0;
        int hash = 1;
        for (long item : a) hash = 31 * hash + Long.hashCode(item);
        return hash;
    }

    public static int hashCode(float[] a) {
        if (a == null) return 0;
        int hash = 1;
        for (float item : a) hash = 31 * hash + Float.hashCode(item);
        return hash;
    }

    public static int hashCode(double[] a) {
        if (a == null) return 0;
        int hash = 1;
        for (double item : a) hash = 31 * hash + Double.hashCode(item);
        return hash;
    }

    public static int hashCode(Object[] a) {
        if (a == null) return 0;
        int hash = 1;
        for (Object item : a) hash = 31 * hash + Objects.hashCode(item);
        return hash;
    }

    public static String toString(boolean[] a) { return text(a, null); }
    public static String toString(byte[] a) { return text(a, null); }
    public static String toString(char[] a) { return text(a, null); }
    public static String toString(short[] a) { return text(a, null); }
    public static String toString(int[] a) { return text(a, null); }
    public static String toString(long[] a) { return text(a, null); }
    public static String toString(float[] a) { return text(a, null); }
    public static String toString(double[] a) { return text(a, null); }
    public static String toString(Object[] a) { return text(a, null); }
    public static String deepToString(Object[] a) { return text(a, new Object[0]); }

    public static void setAll(int[] a, IntUnaryOperator f) {
        for (int i = 0; i < a.length; i++) a[i] = f.applyAsInt(i);
    }

    public static void setAll(long[] a, IntToLongFunction f) {
        for (int i = 0; i < a.length; i++) a[i] = f.applyAsLong(i);
    }

    public static void setAll(double[] a, IntToDoubleFunction f) {
        for (int i = 0; i < a.length; i++) a[i] = f.applyAsDouble(i);
    }

    public static <T> void setAll(T[] a, IntFunction<? extends T> f) {
        for (int i = 0; i < a.length; i++) a[i] = f.apply(i);
    }

    public static boolean deepEquals(Object[] a, Object[] b) { return same(a, b); }
    public static int deepHashCode(Object[] a) { return deepHash(a); }

    public static void sort(Object[] a) { sort(a, null); }

    public static <T> void sort(T[] a, Comparator<? super T> order) {
        Sorting.sort(a, a.clone(), 0, a.length, order != null ? order : (Comparator) Comparator.naturalOrder());
    }

    public static void sort(byte[] a) { Sorting.sortPrimitives(a, 0, a.length); }
    public static void sort(char[] a) { Sorting.sortPrimitives(a, 0, a.length); }
    public static void sort(short[] a) { Sorting.sortPrimitives(a, 0, a.length); }
    public static void sort(int[] a) { Sorting.sortPrimitives(a, 0, a.length); }
    public static void sort(long[] a) { Sorting.sortPrimitives(a, 0, a.length); }
    public static void sort(float[] a) { Sorting.sortPrimitives(a, 0, a.length); }
    public static void sort(double[] a) { Sorting.sortPrimitives(a, 0, a.length); }

    public static void sort(int[] a, int from, int to) {
        Sorting.sortPrimitives(a, checkRange(a.length, from, to), to);
    }

    public static int binarySearch(int[] a, int key) {
        int low = 0;
        for (int high = a.length - 1; low <= high; ) {
            int middle = low + high >>> 1;
            if (a[middle] == key) return middle;
            if (a[middle] < key) low = middle + 1;
            else high = middle - 1;
        }
        return ~low;
    }

    public static int binarySearch(long[] a, long key) {
        int low = 0;
        for (int high = a.length - 1; low <= high; ) {
            int middle = low + high >>> 1;
            if (a[middle] == key) return middle;
            if (a[middle] < key) low = middle + 1;
            else high = middle - 1;
        }
        return ~low;
    }

    private static int checkRange(int length, int from, int to) {
        if (from > to) throw new IllegalArgumentException("fromIndex(" + from + ") > toIndex(" + to + ")");
        if (from < 0 || to > length) throw new ArrayIndexOutOfBoundsException(from < 0 ? from : to);
        return from;
    }

    private static int span(int from, int to) {
        if (to - from < 0) throw new IllegalArgumentException(from + " > " + to);
        return to - from;
    }

    private static <A> A copy(A a, int length, int from, A into, int room) {
        System.arraycopy(a, from, into, 0, Math.min(length - from, room));
        return into;
    }

    private static <T> T[] like(T[] a, int length) {
        if (length < 0) throw new NegativeArraySizeException(String.valueOf(length));
        return (T[]) a.getClass().getComponentType().newArray(length);
    }

    /** The text of any array. `open` holds the arrays that enclose it, or is null if nested ones are not entered. */
    private static String text(Object array, Object[] open) {
        Object[] items = Boxing.elements(array);
        if (items == null) return String.valueOf(array);
        if (open != null) {
            for (Object outer : open) if (outer == array) return "[...]";
            open = copyOf(open, open.length + 1);
            open[open.length - 1] = array;
        }
        StringBuilder out = new StringBuilder("[");
        for (int i = 0; i < items.length; i++) {
            out.append(i == 0 ? "" : ", ").append(open == null ? items[i] : text(items[i], open));
        }
        return out.append(']').toString();
    }

    private static boolean same(Object a, Object b) {
        if (a == b) return true;
        Object[] left = Boxing.elements(a), right = Boxing.elements(b);
        if (left == null || right == null) return a != null && a.equals(b);
        boolean alike = a instanceof Object[] ? b instanceof Object[] : a.getClass() == b.getClass();
        if (!alike || left.length != right.length) return false;
        for (int i = 0; i < left.length; i++) if (!same(left[i], right[i])) return false;
        return true;
    }

    private static int deepHash(Object object) {
        Object[] items = Boxing.elements(object);
        if (items == null) return Objects.hashCode(object);
        int hash = 1;
        for (Object item : items) hash = 31 * hash + deepHash(item);
        return hash;
    }
}
