package java.util.function;

public interface Predicate<T> {
    boolean test(T a);

    static <T> Predicate<T> not(Predicate<T> other) { return other.negate(); }

    static <T> Predicate<T> isEqual(Object target) {
        return new Predicate<T>() {
            public boolean test(T a) { return target == null ? a == null : target.equals(a); }
        };
    }

    default Predicate<T> and(Predicate<T> other) {
        java.util.Objects.requireNonNull(other);
        Predicate<T> self = this;
        return new Predicate<T>() {
            public boolean test(T a) { return self.test(a) && other.test(a); }
        };
    }

    default Predicate<T> or(Predicate<T> other) {
        java.util.Objects.requireNonNull(other);
        Predicate<T> self = this;
        return new Predicate<T>() {
            public boolean test(T a) { return self.test(a) || other.test(a); }
        };
    }

    default Predicate<T> negate() {
        Predicate<T> self = this;
        return new Predicate<T>() {
            public boolean test(T a) { return !self.test(a); }
        };
    }
}
