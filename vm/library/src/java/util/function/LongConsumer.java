package java.util.function;

public interface LongConsumer {
    void accept(long a);

    default LongConsumer andThen(LongConsumer after) {
        java.util.Objects.requireNonNull(after);
        LongConsumer self = this;
        return new LongConsumer() {
            public void accept(long a) { self.accept(a); after.accept(a); }
        };
    }
}
