package java.util.function;

public interface BiConsumer<T, U> {
    void accept(T a, U b);

    default BiConsumer<T, U> andThen(BiConsumer<T, U> after) {
        java.util.Objects.requireNonNull(after);
        BiConsumer<T, U> self = this;
        return new BiConsumer<T, U>() {
            public void accept(T a, U b) { self.accept(a, b); after.accept(a, b); }
        };
    }
}
