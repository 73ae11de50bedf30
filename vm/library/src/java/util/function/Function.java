package java.util.function;

public interface Function<T, R> {
    R apply(T a);

    default <V> Function<T, V> andThen(Function<R, V> after) {
        java.util.Objects.requireNonNull(after);
        Function<T, R> self = this;
        return new Function<T, V>() {
            public V apply(T a) { return after.apply(self.apply(a)); }
        };
    }

    default <V> Function<V, R> compose(Function<V, T> before) { return before.andThen(this); }

    static <T> Function<T, T> identity() { return UnaryOperator.identity(); }
}
