/** Library methods that become instructions, at zero, the extremes, NaN and overlapping copies. */
public class Intrinsics {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static void ints(int a, int b) {
        mix(Integer.bitCount(a) + 64 * Integer.numberOfLeadingZeros(a) + 4096 * Integer.numberOfTrailingZeros(a));
        mix(Integer.reverseBytes(a) + 3L * Integer.rotateLeft(a, b) + 5L * Integer.rotateRight(a, b));
        mix(Math.min(a, b) + 3L * Math.max(a, b) + 5L * Math.abs(a));
    }

    static void longs(long a, long b) {
        mix(Long.bitCount(a) + 128 * Long.numberOfLeadingZeros(a) + 16384 * Long.numberOfTrailingZeros(a));
        mix(Long.reverseBytes(a) + 3 * Long.rotateLeft(a, (int) b) + 5 * Long.rotateRight(a, (int) b));
        mix(Math.min(a, b) + 3 * Math.max(a, b) + 5 * Math.abs(a));
    }

    static void reals(double x, double y, float f, float g) {
        mix(Double.doubleToLongBits(Math.min(x, y)) / 3 + Double.doubleToLongBits(Math.max(x, y)) / 5);
        mix(Double.doubleToLongBits(Math.abs(x)) / 3 + Double.doubleToLongBits(Math.sqrt(x)) / 5);
        mix(Float.floatToIntBits(Math.min(f, g)) + 3L * Float.floatToIntBits(Math.max(f, g)));
        mix(Float.floatToIntBits(Math.abs(f)) + (f == f ? Float.floatToRawIntBits(f) : 0));
    }

    static void bits(long a) {
        mix(Double.doubleToLongBits(Double.longBitsToDouble(a)) + Float.floatToIntBits(Float.intBitsToFloat((int) a)));
    }

    static int copy(short[] cells, int from, int to, int count) {
        try {
            System.arraycopy(cells, from, cells, to, count);
            return cells[to];
        } catch (IndexOutOfBoundsException e) {
            return -1;
        }
    }

    public static void main(String[] args) {
        long[] whole = {0, 1, -1, 33, 0x1ffffff, Integer.MIN_VALUE, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE};
        double[] real = {0.0, -0.0, 2, -1.5, Double.MIN_VALUE, -1 / 0.0, 0 / 0.0};
        short[] cells = new short[12];
        for (int i = 0; i < 1200; i++) {
            long a = whole[i % 9], b = whole[i / 9 % 9];
            double x = real[i % 7], y = real[i / 7 % 7];
            ints((int) a, (int) b);
            longs(a, b);
            reals(x, y, (float) x, (float) y);
            bits(a);
            cells[i % 12] = (short) (i * 99);
            mix(copy(cells, i % 5, i % 7, i % 50 == 0 ? Integer.MAX_VALUE : i % 11 - 1));
        }
        System.out.println("##DIFFTEST-CHECKSUM## Intrinsics " + sum);
    }
}
