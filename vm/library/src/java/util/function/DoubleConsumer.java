package java.util.function;

public interface DoubleConsumer {
    void accept(double a);

    default DoubleConsumer andThen(DoubleConsumer after) {
        java.util.Objects.requireNonNull(after);
        DoubleConsumer self = this;
        return new DoubleConsumer() {
            public void accept(double a) { self.accept(a); after.accept(a); }
        };
    }
}
