package java.util.function;

public interface BiFunction<T, U, R> {
    R apply(T a, U b);

    default <V> BiFunction<T, U, V> andThen(Function<R, V> after) {
        java.util.Objects.requireNonNull(after);
        BiFunction<T, U, R> self = this;
        return new BiFunction<T, U, V>() {
            public V apply(T a, U b) { return after.apply(self.apply(a, b)); }
        };
    }
}
