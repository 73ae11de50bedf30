/** Operations on constants at their edges. The constants sit in plain locals, so javac leaves them to the JIT. */
public class Fold {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static long whole(int x) {
        int min = Integer.MIN_VALUE, minusOne = -1, far = 33, wide = 0x18081;
        long least = Long.MIN_VALUE, big = 0x180000001L;
        long narrow = min / minusOne + min % minusOne + (minusOne >>> far) + (min >> minusOne) + (wide << far) + -min;
        long casts = (byte) wide + 3 * (short) wide + 5 * (char) minusOne + 7L * (int) big;
        return x + narrow + casts + least / minusOne + (big << far) + (least >>> minusOne) + big * big + -big % wide;
    }

    static long real(int x) {
        double zero = 0, nan = zero / zero, huge = 1e300, odd = -7.5;
        float small = Float.MIN_VALUE;
        long halfway = (1L << 60) + (1L << 36) + 1;
        int order = (nan < zero ? 1 : 0) | (nan > zero ? 2 : 0) | (nan != nan ? 4 : 0) | (-zero == zero ? 8 : 0);
        long casts = (int) nan + (int) huge + 3 * (long) -huge + (int) odd + Float.floatToIntBits((float) halfway);
        return x + order + casts + Double.doubleToLongBits(odd % 2.5) / 3 + Float.floatToIntBits(-small / 2);
    }

    static int byZero(int x) {
        int zero = 0, one = 1;
        try {
            return (x & 1) == 0 ? one / zero : (int) (one % (long) zero);
        } catch (ArithmeticException e) {
            return x;
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 2000; i++) {
            mix(whole(i));
            mix(real(i));
            mix(byZero(i));
        }
        System.out.println("##DIFFTEST-CHECKSUM## Fold " + sum);
    }
}
