package java.util;

/** The 48-bit linear congruential generator that the API documents, so a seed gives the JDK's values. */
public class Random implements java.io.Serializable {
    private static final long MULTIPLIER = 0x5deece66dL, MASK = (1L << 48) - 1;
    private static long unseeded;

    private long state;
    private double spareGaussian;

    public Random() { this(System.nanoTime() + ++unseeded * 0x9e3779b97f4a7c15L); }
    public Random(long seed) { setSeed(seed); }

    public void setSeed(long seed) {
        state = (seed ^ MULTIPLIER) & MASK;
        spareGaussian = Double.NaN;
    }

    protected int next(int bits) {
        state = state * MULTIPLIER + 11 & MASK;
        return (int) (state >>> 48 - bits);
    }

    public int nextInt() { return next(32); }
    public long nextLong() { return ((long) next(32) << 32) + next(32); }
    public boolean nextBoolean() { return next(1) != 0; }
    public float nextFloat() { return next(24) * 0x1p-24f; }
    public double nextDouble() { return (((long) next(26) << 27) + next(27)) * 0x1p-53; }

    public int nextInt(int bound) {
        if (bound <= 0) throw new IllegalArgumentException("bound must be positive");
        if ((bound & bound - 1) == 0) return (int) ((long) bound * next(31) >> 31);
        while (true) {
            // A draw from the last, partial run of `bound` values would favour small results.
            int draw = next(31), result = draw % bound;
            if (draw - result <= Integer.MAX_VALUE - (bound - 1)) return result;
        }
    }

    public int nextInt(int origin, int bound) {
        if (origin >= bound) throw new IllegalArgumentException("bound must be greater than origin");
        int span = bound - origin;
        while (true) {
            int draw = nextInt(), half = draw >>> 1;
            if ((span & span - 1) == 0) return origin + (draw & span - 1);
            if (span > 0 && half - half % span <= Integer.MAX_VALUE - (span - 1)) return origin + half % span;
            if (span < 0 && draw >= origin && draw < bound) return draw;
        }
    }

    public void nextBytes(byte[] bytes) {
        for (int i = 0, draw = 0; i < bytes.length; i++) {
            draw = i % 4 == 0 ? nextInt() : draw >> 8;
            bytes[i] = (byte) draw;
        }
    }

    /** The polar method gives two values at a time. */
    public double nextGaussian() {
        double result = spareGaussian;
        spareGaussian = Double.NaN;
        while (result != result) {
            double x = 2 * nextDouble() - 1, y = 2 * nextDouble() - 1, square = x * x + y * y;
            if (square >= 1 || square == 0) continue;
            double scale = Math.sqrt(-2 * Math.log(square) / square);
            result = x * scale;
            spareGaussian = y * scale;
        }
        return result;
    }
}
