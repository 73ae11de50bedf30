/** Identities that hold for integers, beside those that overflow, signed zeros or NaN break. */
public class Algebra {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static long hold(int a, int b, long c) {
        int neutral = (a + 0) * 1 + (b & -1) + (a | 0) + (b ^ 0) + (a << 32) + (a - a) + (b ^ b) + (a & a) + b * 0;
        int cancelled = (a + b) - b + -(-a) + ~~b + (a + 5) + Integer.MAX_VALUE + (0 - (a - b));
        return neutral + 3L * cancelled + (c << 64) + (c - c) + (c + 1) + Long.MAX_VALUE + (int) (long) a;
    }

    static long nearlyHold(int a, int b, long c) {
        int shifts = (a << 20 << 20) + 3 * (a >> 20 >> 20) + 5 * (a >>> 16 >>> 16) + 7 * (a << 24 >> 24) + (a >> 3 << 3);
        int order = (a + 1 > a ? 1 : 0) | (a - b < 0 ? 2 : 0) | (-a < -b ? 4 : 0) | (a * 2 / 2 == a ? 8 : 0);
        return shifts + order + (c << 32) + (long) (int) c + (long) (a + b) + (char) (byte) a + (int) (float) a;
    }

    static void real(double x, float f) {
        mix(Double.doubleToLongBits(x + 0.0) / 3 + Double.doubleToLongBits(x - x) / 5);
        mix(Double.doubleToLongBits(0.0 - x) / 3 + Double.doubleToLongBits(x * 0.0) / 5);
        mix(Double.doubleToLongBits((x + 1e16) - 1e16) / 3 + Double.doubleToLongBits((float) x));
        mix(Float.floatToIntBits(f * 1f) + 3L * Float.floatToIntBits(f / f) + (f == f ? 1 : 0));
    }

    public static void main(String[] args) {
        int[] ints = {0, 1, -1, 0x1000081, 1 << 30, Integer.MAX_VALUE, Integer.MIN_VALUE};
        double[] reals = {0.0, -0.0, 0.1, -1 / 0.0, 0 / 0.0};
        for (int i = 0; i < 2000; i++) {
            int a = ints[i % 7], b = ints[i / 7 % 7];
            mix(hold(a, b, a * 0x100000003L));
            mix(nearlyHold(a, b, b * 0x100000003L));
            real(reals[i % 5], (float) reals[i / 5 % 5]);
        }
        System.out.println("##DIFFTEST-CHECKSUM## Algebra " + sum);
    }
}
