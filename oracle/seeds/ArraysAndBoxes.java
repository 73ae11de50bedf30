import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/** Arrays, Random, the atomics, iteration, and which boxes are shared. */
public class ArraysAndBoxes {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static Iterable<Integer> upTo(int limit) {
        AtomicInteger next = new AtomicInteger(-limit);
        return () -> new Iterator<>() {
            public boolean hasNext() { return next.get() < limit; }
            public Integer next() { return next.getAndIncrement(); }
        };
    }

    public static void main(String[] args) {
        Random random = new Random(2024);
        AtomicLong total = new AtomicLong();
        for (Integer boxed : upTo(200)) {
            int i = boxed;
            Long wide = (long) i;
            Character letter = (char) (i & 127);
            if (i == (byte) i) {
                mix(boxed == (Integer) i && wide == (Long) (long) i && letter == (Character) (char) letter ? 1 : 0);
            }
            mix(Objects.hash(boxed, wide, letter, (short) i, i / 2f, i > 0) + (wide.equals(boxed) ? 1 : 0));
            mix(random.nextInt() + random.nextInt(i + 201) + random.nextLong() + random.nextInt(i, 1 << 30));
            mix(random.nextInt(-2000000000, 2000000000) + (long) (random.nextDouble() * 1e9 + random.nextFloat() * 99));
            total.accumulateAndGet(i, (a, b) -> a * 3 + b);
            mix(total.compareAndSet(i, 0) ? 0 : total.getAndAdd(2));
        }
        for (int length = 0; length < 24; length++) {
            int[] ints = new int[length];
            Arrays.setAll(ints, i -> random.nextInt(50));
            int[] longer = Arrays.copyOf(ints, length + 3);
            Arrays.fill(longer, length / 2, length, -4);
            Arrays.sort(longer);
            byte[] bytes = new byte[length];
            random.nextBytes(bytes);
            mix(Arrays.hashCode(longer) + Arrays.binarySearch(longer, 25) + Arrays.hashCode(bytes));
            mix(Arrays.equals(ints, Arrays.copyOfRange(longer, 3, length + 3)) ? 1 : 0);
            mix(Arrays.equals(longer, 0, length / 4, longer, 2, length / 4 + 2) ? 1 : 0);
        }
        double[] reals = {0.0, 0 / 0.0, -0.0, -1.5, 1 / 0.0};
        Arrays.sort(reals);
        String[] words = Arrays.copyOf(new String[] {"pear", "fig", "plum", "date", "kiwi", "yam"}, 5);
        Arrays.sort(words, Comparator.comparingInt(String::length).reversed());
        String[] gaps = {"b", null, "a", Objects.requireNonNullElseGet(null, () -> "cc")};
        Comparator<String> byLength = Comparator.comparingInt(String::length);
        Arrays.sort(gaps, Comparator.nullsLast(byLength.thenComparingDouble(String::hashCode)));
        mix(Comparator.nullsFirst(byLength).compare(null, "") + (Predicate.isEqual("a").test(gaps[0]) ? 2 : 0));
        Object[] nest = {reals, words, gaps, new char[][] {{'a'}, null}, new boolean[1], null};
        mix(Arrays.deepHashCode(nest) + (Arrays.deepEquals(nest, nest.clone()) ? 1 : 0));
        nest[5] = nest;
        System.out.println(Arrays.deepToString(nest) + " " + Math.round(random.nextGaussian() * 1e6));
        System.out.println(words.getClass() + " " + int[][].class.getSimpleName() + " " + int.class + " "
            + Iterable.class);
        System.out.println("##DIFFTEST-CHECKSUM## ArraysAndBoxes " + sum);
    }
}
