package java.util.function;

public interface DoubleUnaryOperator {
    double applyAsDouble(double a);

    default DoubleUnaryOperator andThen(DoubleUnaryOperator after) {
        java.util.Objects.requireNonNull(after);
        DoubleUnaryOperator self = this;
        return new DoubleUnaryOperator() {
            public double applyAsDouble(double a) { return after.applyAsDouble(self.applyAsDouble(a)); }
        };
    }

    default DoubleUnaryOperator compose(DoubleUnaryOperator before) { return before.andThen(this); }

    static DoubleUnaryOperator identity() {
        return new DoubleUnaryOperator() {
            public double applyAsDouble(double a) { return a; }
        };
    }
}
