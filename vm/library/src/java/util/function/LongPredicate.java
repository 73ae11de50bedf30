package java.util.function;

public interface LongPredicate {
    boolean test(long a);

    default LongPredicate and(LongPredicate other) {
        java.util.Objects.requireNonNull(other);
        LongPredicate self = this;
        return new LongPredicate() {
            public boolean test(long a) { return self.test(a) && other.test(a); }
        };
    }

    default LongPredicate or(LongPredicate other) {
        java.util.Objects.requireNonNull(other);
        LongPredicate self = this;
        return new LongPredicate() {
            public boolean test(long a) { return self.test(a) || other.test(a); }
        };
    }

    default LongPredicate negate() {
        LongPredicate self = this;
        return new LongPredicate() {
            public boolean test(long a) { return !self.test(a); }
        };
    }
}
