import java.io.Serializable;
import java.util.function.*;

/** Every kind of method reference, captures of every width, adapted types, bridges and markers. */
public class Lambdas {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    interface Marker {}
    interface Loose<T> { Object apply(T value); }
    interface Tight { String apply(String value); }
    interface Both extends Loose<String>, Tight {}

    static class Counter {
        long count;

        Counter(long start) { count = start; }

        long add(long amount) { return count += amount; }
        private int low() { return (int) count; }
        IntSupplier reader() { return () -> low() + 1; }
    }

    static class Doubler extends Counter {
        Doubler(int start) { super(start); }

        long add(long amount) { return ((LongUnaryOperator) super::add).applyAsLong(2 * amount); }
    }

    static IntUnaryOperator constant() { return x -> x + 1; }

    static DoubleSupplier capture(byte b, long l, float f, String s, double d, char c) {
        return () -> b + l * f - s.length() * d + c;
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    public static void main(String[] args) {
        Function<Integer, Counter> make = Counter::new;
        IntFunction<Counter> makeDoubler = Doubler::new;
        BiFunction<Counter, Short, Object> unbound = Counter::add;
        ObjIntConsumer<Counter> dropping = Counter::add;
        ToDoubleFunction<CharSequence> widening = CharSequence::length;
        ToLongFunction<Character> unboxing = Long::valueOf;
        IntFunction<long[]> array = long[]::new;
        Supplier<Integer> boxed = () -> 7;
        LongSupplier generic = boxed::get;
        Both both = text -> text + "!";
        IntPredicate odd = x -> (x & 1) != 0;
        IntUnaryOperator chain = constant().andThen(x -> x * 3).compose(Math::abs);
        for (int i = 0; i < 1200; i++) {
            Counter counter = odd.negate().or(x -> x % 7 == 0).test(i) ? make.apply(i) : makeDoubler.apply(i);
            LongUnaryOperator bound = counter::add;
            dropping.accept(counter, i);
            mix(bound.applyAsLong(5) + (Long) unbound.apply(counter, (short) -i) + counter.reader().getAsInt());
            mix((long) capture((byte) i, i, 0.5f, "abc", i, (char) i).getAsDouble() + chain.applyAsInt(600 - i));
            mix((long) widening.applyAsDouble("four") + unboxing.applyAsLong((char) i) + generic.getAsLong());
            try {
                mix(array.apply(i % 9).length + ((Function) make).apply(i % 100 == 99 ? "no" : i).getClass().getName().length());
                mix(unboxing.applyAsLong(i % 101 == 100 ? null : (Character) 'x'));
            } catch (ClassCastException | NullPointerException e) {
                mix(e.getClass().getName().hashCode());
            }
        }
        Runnable marked = (Runnable & Marker & Serializable) () -> new Error("trace").printStackTrace(System.out);
        marked.run();
        System.out.println((marked instanceof Marker) + " " + (marked instanceof Serializable));
        System.out.println((constant() == constant()) + " " + ((Loose<String>) both).apply("a") + ((Tight) both).apply("b"));
        System.out.println("##DIFFTEST-CHECKSUM## Lambdas " + sum);
    }
}
