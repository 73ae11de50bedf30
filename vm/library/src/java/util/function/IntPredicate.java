package java.util.function;

public interface IntPredicate {
    boolean test(int a);

    default IntPredicate and(IntPredicate other) {
        java.util.Objects.requireNonNull(other);
        IntPredicate self = this;
        return new IntPredicate() {
            public boolean test(int a) { return self.test(a) && other.test(a); }
        };
    }

    default IntPredicate or(IntPredicate other) {
        java.util.Objects.requireNonNull(other);
        IntPredicate self = this;
        return new IntPredicate() {
            public boolean test(int a) { return self.test(a) || other.test(a); }
        };
    }

    default IntPredicate negate() {
        IntPredicate self = this;
        return new IntPredicate() {
            public boolean test(int a) { return !self.test(a); }
        };
    }
}
