package java.util.function;

public interface Consumer<T> {
    void accept(T a);

    default Consumer<T> andThen(Consumer<T> after) {
        java.util.Objects.requireNonNull(after);
        Consumer<T> self = this;
        return new Consumer<T>() {
            public void accept(T a) { self.accept(a); after.accept(a); }
        };
    }
}
