/** Small diamonds of every type, and some whose idle arm would throw or store if it ran. */
public class IfConversion {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static int stores;

    static long whole(int a, int b, long c) {
        int least = a < b ? a : b, size = a < 0 ? -a : a;
        long wide = c > a ? c : b;
        if (a > b) {
            int kept = a;
            a = b;
            b = kept;
        }
        return least + 3L * size + 5 * wide + 7L * a + b;
    }

    static long real(double x, double y) {
        double least = x < y ? x : y, other = !(x >= y) ? x : y;
        return Double.doubleToLongBits(least) / 3 + Double.doubleToLongBits(other) / 5 + (x == y ? 1 : 2)
            + (x != y ? 10 : 20) + ((float) x <= (float) y ? 100 : 200);
    }

    static int unsafeArms(int a, int b, int[] cells, int[] spare) {
        int[] chosen = cells != null ? cells : spare;
        if (a == b) stores++;
        return (b != 0 ? a / b : 0) + (cells == null ? -1 : cells.length) + chosen[0] + stores;
    }

    public static void main(String[] args) {
        int[] ints = {0, 1, -1, Integer.MAX_VALUE, Integer.MIN_VALUE}, spare = {77};
        double[] reals = {0.0, -0.0, 1.5, -1 / 0.0, 0 / 0.0};
        for (int i = 0; i < 2000; i++) {
            int a = ints[i % 5], b = ints[i / 5 % 5];
            mix(whole(a, b, (i % 3 - 1L) << 32));
            mix(real(reals[i % 5], reals[i / 5 % 5]));
            mix(unsafeArms(a, b, i % 3 == 0 ? null : ints, spare));
        }
        System.out.println("##DIFFTEST-CHECKSUM## IfConversion " + sum);
    }
}
