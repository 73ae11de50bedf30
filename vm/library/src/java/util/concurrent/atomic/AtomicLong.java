package java.util.concurrent.atomic;

import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;

/** With one thread, plain reads and writes are atomic. */
public class AtomicLong extends Number {
    private volatile long value;

    public AtomicLong() {}
    public AtomicLong(long initial) { value = initial; }

    public final long get() { return value; }
    public final void set(long next) { value = next; }
    public final void lazySet(long next) { value = next; }
    public final long getAndAdd(long delta) { return getAndSet(value + delta); }
    public final long getAndIncrement() { return value++; }
    public final long getAndDecrement() { return value--; }
    public final long addAndGet(long delta) { return value += delta; }
    public final long incrementAndGet() { return ++value; }
    public final long decrementAndGet() { return --value; }
    public final long getAndUpdate(LongUnaryOperator f) { return getAndSet(f.applyAsLong(value)); }
    public final long updateAndGet(LongUnaryOperator f) { return value = f.applyAsLong(value); }
    public final long getAndAccumulate(long x, LongBinaryOperator f) { return getAndSet(f.applyAsLong(value, x)); }
    public final long accumulateAndGet(long x, LongBinaryOperator f) { return value = f.applyAsLong(value, x); }

    public final long compareAndExchange(long expected, long next) {
        return value == expected ? getAndSet(next) : value;
    }

    public final boolean compareAndSet(long expected, long next) {
        return compareAndExchange(expected, next) == expected;
    }

    public final long getAndSet(long next) {
        long previous = value;
        value = next;
        return previous;
    }

    public int intValue() { return (int) value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public String toString() { return String.valueOf(value); }
}
