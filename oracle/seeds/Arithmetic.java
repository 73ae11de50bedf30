import java.util.function.LongSupplier;

/** The library's bit operations and exact, unsigned and floating arithmetic, on every pair of edge values. */
public class Arithmetic {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static final long[] WHOLE = {
        0, 1, -1, 7, -33, 0x1ffffff, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 32, 0x123456789abcdefL,
        Long.MAX_VALUE, Long.MIN_VALUE,
    };
    static final double[] REAL = {
        0.0, -0.0, 0.5, -0.5, 0.49999999999999994, 2.5, -1.5, -0.2, 0x1p52 - 0.5, 0x1p52 + 1, -3e9, 1e19,
        Double.MIN_VALUE, Float.MAX_VALUE, Double.MAX_VALUE, 1 / 0.0, -1 / 0.0, 0 / 0.0,
    };

    static void exact(LongSupplier operation) {
        try {
            mix(operation.getAsLong());
        } catch (ArithmeticException e) {
            mix(e.getMessage().hashCode());
        }
    }

    static void real(double... values) {
        for (double value : values) mix(Double.hashCode(value));
    }

    static void whole(long... values) {
        for (long value : values) mix(value);
    }

    static void pair(long a, long b, int i, int j) {
        whole(Long.rotateLeft(a, j), Long.rotateRight(a, j), Integer.rotateLeft(i, j), Integer.rotateRight(i, j));
        whole(Long.compareUnsigned(a, b), Integer.compareUnsigned(i, j), Long.compare(a, b), Integer.compare(i, j));
        whole(Math.min(a, b), Math.max(a, b), Math.min(i, j), Math.max(i, j), Math.multiplyHigh(a, b));
        exact(() -> Math.addExact(a, b));
        exact(() -> Math.subtractExact(a, b));
        exact(() -> Math.multiplyExact(a, b));
        exact(() -> Math.addExact(i, j) + Math.multiplyExact(i, j));
        exact(() -> Math.floorDiv(a, b) * 31 + Math.floorMod(a, b));
        exact(() -> Math.floorDiv(i, j) * 31 + Math.floorMod(i, j));
        exact(() -> Long.divideUnsigned(a, b | 1) * 31 + Long.remainderUnsigned(a, b | 2));
        exact(() -> Integer.divideUnsigned(i, j) * 31 + Integer.remainderUnsigned(i, j));
    }

    public static void main(String[] args) {
        for (long a : WHOLE) {
            int i = (int) a;
            whole(Long.bitCount(a), Long.numberOfLeadingZeros(a), Long.numberOfTrailingZeros(a), Long.reverse(a));
            whole(Long.reverseBytes(a), Long.highestOneBit(a), Long.lowestOneBit(a), Long.signum(a), Math.abs(a));
            whole(Integer.bitCount(i), Integer.numberOfLeadingZeros(i), Integer.numberOfTrailingZeros(i), Math.abs(i));
            whole(Integer.reverse(i), Integer.reverseBytes(i), Integer.highestOneBit(i), Long.hashCode(a));
            whole(Short.reverseBytes((short) i), Character.reverseBytes((char) i), Byte.toUnsignedInt((byte) i));
            exact(() -> Math.negateExact(a) + Math.toIntExact(a) + Math.absExact(i));
            for (long b : WHOLE) pair(a, b, i, (int) b);
            System.out.println(Long.toHexString(a) + " " + Integer.toBinaryString(i) + " " + Long.toString(a, 36) + " "
                + Long.toUnsignedString(a) + " " + Integer.toOctalString(i) + " " + sum);
        }
        for (double x : REAL) {
            float f = (float) x;
            real(Math.floor(x), Math.ceil(x), Math.rint(x), Math.abs(x), Math.abs(f), Math.signum(x), Math.sqrt(x));
            real(Math.ulp(x), Math.ulp(f), Math.nextUp(x), Math.nextDown(f), Math.toRadians(x), Math.toDegrees(x));
            whole(Math.round(x), Math.round(f), Math.getExponent(x), Math.getExponent(f), Double.isFinite(x) ? 1 : 0);
            for (double y : REAL) {
                float g = (float) y;
                real(Math.min(x, y), Math.max(x, y), Math.min(f, g), StrictMath.max(f, g), Math.fma(x, y, -1));
                whole(Double.compare(x, y), Float.compare(f, g));
                if (y == y) real(Math.copySign(x, y));
            }
            System.out.println(Long.toHexString(Double.doubleToLongBits(x)) + " " + sum);
        }
        System.out.println("##DIFFTEST-CHECKSUM## Arithmetic " + sum);
    }
}
