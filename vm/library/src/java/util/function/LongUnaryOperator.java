package java.util.function;

public interface LongUnaryOperator {
    long applyAsLong(long a);

    default LongUnaryOperator andThen(LongUnaryOperator after) {
        java.util.Objects.requireNonNull(after);
        LongUnaryOperator self = this;
        return new LongUnaryOperator() {
            public long applyAsLong(long a) { return after.applyAsLong(self.applyAsLong(a)); }
        };
    }

    default LongUnaryOperator compose(LongUnaryOperator before) { return before.andThen(this); }

    static LongUnaryOperator identity() {
        return new LongUnaryOperator() {
            public long applyAsLong(long a) { return a; }
        };
    }
}
