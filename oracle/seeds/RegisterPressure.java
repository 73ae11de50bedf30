/** More live values of every kind than there are registers, across calls, allocations, handlers and rotations. */
public class RegisterPressure {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static double many(int a, double b, long c, float d, int[] e, double f, long g, float h, int i, double j, long k,
            float l, String m, double n, byte o, float p, char q, double r) {
        return a - b + c - d + e[0] - f + g - h + i - j + k - l + m.length() - n + o - p + q - r;
    }

    static void churn(int seed, int trips) {
        int i0 = seed, i1 = seed * 3, i2 = ~seed, i3 = seed << 9, i4 = 5, i5 = -seed, i6 = 77, i7 = seed ^ 99;
        long l0 = seed, l1 = 1L << 40, l2 = -3, l3 = seed * 0x100000001L, l4 = 9, l5 = Long.MIN_VALUE;
        double d0 = 1, d1 = seed, d2 = -0.0, d3 = 0.1, d4 = 1e9, d5 = -7, d6 = 2.5, d7 = 3, d8 = 1e-3, d9 = 11;
        float f0 = 1, f1 = seed, f2 = 0.3f, f3 = -2, f4 = 8, f5 = 1e5f, f6 = 0, f7 = 6;
        int[] r0 = {1}, r1 = {2}, r2 = {3}, r3 = {4};
        for (int t = 0; t < trips; t++) {
            int i = i0;
            i0 = i1; i1 = i2 + t; i2 = i3; i3 = i4 << i; i4 = i5; i5 = i6 / (i | 1); i6 = i7; i7 = i;
            long l = l0;
            l0 = l1; l1 = l2 * 31; l2 = l3 >>> i1; l3 = l4; l4 = l5 % (l | 1); l5 = l + i2;
            double d = d0;
            d0 = d1; d1 = d2 + f0; d2 = d3; d3 = d4 % 97; d4 = d5; d5 = d6 * 0.75; d6 = d7; d7 = d8; d8 = d9; d9 = d;
            float f = f0;
            f0 = f1; f1 = f2; f2 = f3 - (byte) i3; f3 = f4; f4 = f5 / 3; f5 = f6; f6 = f7; f7 = f;
            int[] r = r0;
            r0 = r1; r1 = r2; r2 = r3; r3 = t % 3 == 0 ? new int[] {r[0] + i4} : r;
            try {
                d9 += many(i0, d0, (int) l0, f0, r0, d1, 100 / (t % 11), f1, i1, d2, t, f2, "m", d3, (byte) i2, f3,
                    (char) i3, d4) % 1000;
            } catch (ArithmeticException e) {
                l3 ^= i5 + r2[0];
            }
        }
        mix(i0 + 2 * i1 + 3 * i2 + 4 * i3 + 5 * i4 + 6 * i5 + 7 * i6 + 8 * i7);
        mix(l0 + 2 * l1 + 3 * l2 + 4 * l3 + 5 * l4 + 6 * l5 + r0[0] - r1[0] + 2 * r2[0] - 3 * r3[0]);
        mix(Double.doubleToLongBits(d0 - d1 + d2 - d3 + d4 - d5 + d6 - d7 + d8 - d9));
        mix(Float.floatToIntBits(f0 - f1 + f2 - f3 + f4 - f5 + f6 - f7));
    }

    public static void main(String[] args) {
        churn(1, 1500);
        for (int seed = 0; seed < 300; seed++) churn(seed, seed % 14);
        System.out.println("##DIFFTEST-CHECKSUM## RegisterPressure " + sum);
    }
}
