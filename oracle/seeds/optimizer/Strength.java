/** Multiplication, division and remainder by constants, on negative and extreme values. */
public class Strength {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static void ints(int x) {
        mix(x * 8 + 3L * (x * 9) + 5L * (x * 31) + 7L * (x * -4) + x * Integer.MIN_VALUE);
        mix(x / 2 + 3L * (x / 16) + 5L * (x / -8) + 7L * (x / -1) + x / Integer.MIN_VALUE);
        mix(x / 3 + 3L * (x / 7) + 5L * (x / -7) + 7L * (x / 641) + x / Integer.MAX_VALUE);
        mix(x % 2 + 3L * (x % -16) + 5L * (x % 7) + 7L * (x % -1) + x % Integer.MIN_VALUE);
    }

    static void longs(long x) {
        mix(x * 5 ^ x * (1L << 40) ^ x * -1 ^ x * 0xffffffffL);
        mix(x / 4 + 3 * (x / (1L << 32)) + 5 * (x / -2) + 7 * (x / -1) + x / Long.MIN_VALUE);
        mix(x / 3 + 3 * (x / 15) + 5 * (x / -7) + 7 * (x / 10000000019L) + x / Long.MAX_VALUE);
        mix(x % 8 + 3 * (x % (1L << 31)) + 5 * (x % 10) + 7 * (x % -1) + x % Long.MIN_VALUE);
    }

    static void reals(double x) {
        mix(Double.doubleToLongBits(x / 4) + 3 * Double.doubleToLongBits(x / 10) + Float.floatToIntBits((float) x / 3));
    }

    public static void main(String[] args) {
        long[] centres = {0, 641, Integer.MAX_VALUE, Integer.MIN_VALUE, -10000000019L, Long.MAX_VALUE, 0x5555555555555555L};
        for (int i = 0; i < 2000; i++) {
            long x = centres[i % 7] + i / 7 % 35 - 17;
            ints((int) x);
            longs(x);
            reals(x);
        }
        System.out.println("##DIFFTEST-CHECKSUM## Strength " + sum);
    }
}
