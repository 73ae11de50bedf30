package java.util.function;

public interface BiPredicate<T, U> {
    boolean test(T a, U b);

    default BiPredicate<T, U> and(BiPredicate<T, U> other) {
        java.util.Objects.requireNonNull(other);
        BiPredicate<T, U> self = this;
        return new BiPredicate<T, U>() {
            public boolean test(T a, U b) { return self.test(a, b) && other.test(a, b); }
        };
    }

    default BiPredicate<T, U> or(BiPredicate<T, U> other) {
        java.util.Objects.requireNonNull(other);
        BiPredicate<T, U> self = this;
        return new BiPredicate<T, U>() {
            public boolean test(T a, U b) { return self.test(a, b) || other.test(a, b); }
        };
    }

    default BiPredicate<T, U> negate() {
        BiPredicate<T, U> self = this;
        return new BiPredicate<T, U>() {
            public boolean test(T a, U b) { return !self.test(a, b); }
        };
    }
}
