package java.util.function;

public interface IntUnaryOperator {
    int applyAsInt(int a);

    default IntUnaryOperator andThen(IntUnaryOperator after) {
        java.util.Objects.requireNonNull(after);
        IntUnaryOperator self = this;
        return new IntUnaryOperator() {
            public int applyAsInt(int a) { return after.applyAsInt(self.applyAsInt(a)); }
        };
    }

    default IntUnaryOperator compose(IntUnaryOperator before) { return before.andThen(this); }

    static IntUnaryOperator identity() {
        return new IntUnaryOperator() {
            public int applyAsInt(int a) { return a; }
        };
    }
}
