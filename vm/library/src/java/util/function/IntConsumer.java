package java.util.function;

public interface IntConsumer {
    void accept(int a);

    default IntConsumer andThen(IntConsumer after) {
        java.util.Objects.requireNonNull(after);
        IntConsumer self = this;
        return new IntConsumer() {
            public void accept(int a) { self.accept(a); after.accept(a); }
        };
    }
}
