package java.util;

import java.util.function.*;

public interface Comparator<T> {
    int compare(T a, T b);

    default Comparator<T> reversed() {
        Comparator<T> order = this;
        return new Comparator<T>() {
            public int compare(T a, T b) { return order.compare(b, a); }
        };
    }

    default Comparator<T> thenComparing(Comparator<? super T> second) {
        Comparator<T> first = this;
        Objects.requireNonNull(second);
        return new Comparator<T>() {
            public int compare(T a, T b) {
                int result = first.compare(a, b);
                return result != 0 ? result : second.compare(a, b);
            }
        };
    }

    default <U extends Comparable<? super U>> Comparator<T> thenComparing(Function<? super T, ? extends U> key) {
        return thenComparing(comparing(key));
    }

    default Comparator<T> thenComparingInt(ToIntFunction<? super T> key) { return thenComparing(comparingInt(key)); }
    default Comparator<T> thenComparingLong(ToLongFunction<? super T> key) { return thenComparing(comparingLong(key)); }

    default Comparator<T> thenComparingDouble(ToDoubleFunction<? super T> key) {
        return thenComparing(comparingDouble(key));
    }

    default <U> Comparator<T> thenComparing(Function<? super T, ? extends U> key, Comparator<? super U> order) {
        return thenComparing(comparing(key, order));
    }

    static <T> Comparator<T> nullsFirst(Comparator<? super T> order) { return new NullOrder<T>(-1, order); }
    static <T> Comparator<T> nullsLast(Comparator<? super T> order) { return new NullOrder<T>(1, order); }

    static <T extends Comparable<? super T>> Comparator<T> naturalOrder() {
        return new Comparator<T>() {
            public int compare(T a, T b) { return a.compareTo(b); }
        };
    }

    static <T extends Comparable<? super T>> Comparator<T> reverseOrder() {
        return Comparator.<T>naturalOrder().reversed();
    }

    static <T, U extends Comparable<? super U>> Comparator<T> comparing(Function<? super T, ? extends U> key) {
        return comparing(key, Comparator.<U>naturalOrder());
    }

    static <T, U> Comparator<T> comparing(Function<? super T, ? extends U> key, Comparator<? super U> order) {
        return new Comparator<T>() {
            public int compare(T a, T b) { return order.compare(key.apply(a), key.apply(b)); }
        };
    }

    static <T> Comparator<T> comparingInt(ToIntFunction<? super T> key) {
        return new Comparator<T>() {
            public int compare(T a, T b) { return Integer.compare(key.applyAsInt(a), key.applyAsInt(b)); }
        };
    }

    static <T> Comparator<T> comparingLong(ToLongFunction<? super T> key) {
        return new Comparator<T>() {
            public int compare(T a, T b) { return Long.compare(key.applyAsLong(a), key.applyAsLong(b)); }
        };
    }

    static <T> Comparator<T> comparingDouble(ToDoubleFunction<? super T> key) {
        return new Comparator<T>() {
            public int compare(T a, T b) { return Double.compare(key.applyAsDouble(a), key.applyAsDouble(b)); }
        };
    }
}
