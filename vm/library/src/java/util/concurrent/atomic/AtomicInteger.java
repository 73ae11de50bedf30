package java.util.concurrent.atomic;

import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;

/** With one thread, plain reads and writes are atomic. */
public class AtomicInteger extends Number {
    private volatile int value;

    public AtomicInteger() {}
    public AtomicInteger(int initial) { value = initial; }

    public final int get() { return value; }
    public final void set(int next) { value = next; }
    public final void lazySet(int next) { value = next; }
    public final int getAndAdd(int delta) { return getAndSet(value + delta); }
    public final int getAndIncrement() { return value++; }
    public final int getAndDecrement() { return value--; }
    public final int addAndGet(int delta) { return value += delta; }
    public final int incrementAndGet() { return ++value; }
    public final int decrementAndGet() { return --value; }
    public final int getAndUpdate(IntUnaryOperator f) { return getAndSet(f.applyAsInt(value)); }
    public final int updateAndGet(IntUnaryOperator f) { return value = f.applyAsInt(value); }
    public final int getAndAccumulate(int x, IntBinaryOperator f) { return getAndSet(f.applyAsInt(value, x)); }
    public final int accumulateAndGet(int x, IntBinaryOperator f) { return value = f.applyAsInt(value, x); }
    public final int compareAndExchange(int expected, int next) { return value == expected ? getAndSet(next) : value; }

    public final boolean compareAndSet(int expected, int next) {
        return compareAndExchange(expected, next) == expected;
    }

    public final int getAndSet(int next) {
        int previous = value;
        value = next;
        return previous;
    }

    public int intValue() { return value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public String toString() { return String.valueOf(value); }
}
