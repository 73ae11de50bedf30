package java.util;

import java.util.function.Supplier;

public final class Objects {
    private Objects() {}

    public static boolean equals(Object a, Object b) { return a == b || a != null && a.equals(b); }

    public static boolean deepEquals(Object a, Object b) {
        return Arrays.deepEquals(new Object[] {a}, new Object[] {b});
    }

    public static int hashCode(Object object) { return object == null ? 0 : object.hashCode(); }
    public static int hash(Object... values) { return Arrays.hashCode(values); }
    public static String toString(Object object) { return String.valueOf(object); }
    public static String toString(Object object, String ifNull) { return object == null ? ifNull : object.toString(); }
    public static boolean isNull(Object object) { return object == null; }
    public static boolean nonNull(Object object) { return object != null; }
    public static <T> int compare(T a, T b, Comparator<? super T> order) { return a == b ? 0 : order.compare(a, b); }
    public static <T> T requireNonNull(T object) { return requireNonNull(object, (String) null); }

    public static <T> T requireNonNullElse(T object, T other) {
        return object != null ? object : requireNonNull(other, "defaultObj");
    }

    public static <T> T requireNonNullElseGet(T object, Supplier<? extends T> other) {
        return object != null ? object : requireNonNull(requireNonNull(other, "supplier").get(), "supplier.get()");
    }

    public static int checkIndex(int index, int length) { return (int) checkIndex((long) index, (long) length); }

    public static <T> T requireNonNull(T object, String message) {
        if (object == null) throw new NullPointerException(message);
        return object;
    }

    public static <T> T requireNonNull(T object, Supplier<String> message) {
        if (object == null) throw new NullPointerException(message == null ? null : message.get());
        return object;
    }

    public static long checkIndex(long index, long length) {
        if (index < 0 || index >= length) throw outOfBounds("Index " + index, length);
        return index;
    }

    public static int checkFromToIndex(int from, int to, int length) {
        if (from < 0 || from > to || to > length) throw outOfBounds("Range [" + from + ", " + to + ")", length);
        return from;
    }

    public static int checkFromIndexSize(int from, int size, int length) {
        if (from >= 0 && size >= 0 && (long) from + size <= length) return from;
        throw outOfBounds("Range [" + from + ", " + from + " + " + size + ")", length);
    }

    private static IndexOutOfBoundsException outOfBounds(String what, long length) {
        return new IndexOutOfBoundsException(what + " out of bounds for length " + length);
    }
}
