import java.util.function.LongSupplier;

/** Times a kernel's round by the clock, so that an interpreter and a compiler each take about two seconds over it. */
final class Timer {
    private static final long WARM_UP = 700_000_000, WINDOW = 400_000_000;

    /** Prints the round's result, and its mean nanoseconds in the best of three windows. */
    static void report(LongSupplier round) {
        long checksum = round.getAsLong(), best = Long.MAX_VALUE;
        repeat(round, checksum, WARM_UP);
        for (int window = 0; window < 3; window++) best = Math.min(best, repeat(round, checksum, WINDOW));
        System.out.println(checksum + " " + best);
    }

    private static long repeat(LongSupplier round, long checksum, long duration) {
        long start = System.nanoTime(), rounds = 0, elapsed;
        do {
            if (round.getAsLong() != checksum) throw new AssertionError("two rounds gave different results");
            rounds++;
            elapsed = System.nanoTime() - start;
        } while (elapsed < duration);
        return elapsed / rounds;
    }
}
