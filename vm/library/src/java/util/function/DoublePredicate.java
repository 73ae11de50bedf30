package java.util.function;

public interface DoublePredicate {
    boolean test(double a);

    default DoublePredicate and(DoublePredicate other) {
        java.util.Objects.requireNonNull(other);
        DoublePredicate self = this;
        return new DoublePredicate() {
            public boolean test(double a) { return self.test(a) && other.test(a); }
        };
    }

    default DoublePredicate or(DoublePredicate other) {
        java.util.Objects.requireNonNull(other);
        DoublePredicate self = this;
        return new DoublePredicate() {
            public boolean test(double a) { return self.test(a) || other.test(a); }
        };
    }

    default DoublePredicate negate() {
        DoublePredicate self = this;
        return new DoublePredicate() {
            public boolean test(double a) { return !self.test(a); }
        };
    }
}
