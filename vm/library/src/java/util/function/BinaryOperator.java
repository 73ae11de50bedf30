package java.util.function;

import java.util.Comparator;

public interface BinaryOperator<T> extends BiFunction<T, T, T> {
    static <T> BinaryOperator<T> minBy(Comparator<T> order) {
        return new BinaryOperator<T>() {
            public T apply(T a, T b) { return order.compare(a, b) <= 0 ? a : b; }
        };
    }

    static <T> BinaryOperator<T> maxBy(Comparator<T> order) {
        return new BinaryOperator<T>() {
            public T apply(T a, T b) { return order.compare(a, b) >= 0 ? a : b; }
        };
    }
}
