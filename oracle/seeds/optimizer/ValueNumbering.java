/** Expressions that repeat, beside ones that only look alike or that do not dominate their twin. */
public class ValueNumbering {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static long whole(int a, int b) {
        long same = (a * b + (a ^ b)) + 3L * (b * a + (b ^ a));
        long unlike = (a - b) + 5L * (b - a) + 7L * (a >> b) + 11L * (a >>> b) + (long) a * b;
        if (a > b) same += a * 31 + b;
        return same + unlike + (a * 31 + b);
    }

    static long real(double x, double y) {
        int order = (x < y ? 1 : 0) | (x >= y ? 2 : 0) | (x < y ? 4 : 0);
        return order + Double.doubleToLongBits(x * 0.0) / 3 + Double.doubleToLongBits(x * -0.0) / 5
            + Double.doubleToLongBits(x * y + x * y);
    }

    static int guarded(int[] cells, int index, int divisor) {
        try {
            int first = cells[index] / divisor;
            cells[index] += 3;
            return first + cells[index] / divisor + cells[index + 1] % divisor;
        } catch (ArithmeticException | ArrayIndexOutOfBoundsException e) {
            return e instanceof ArithmeticException ? -1 : -2;
        }
    }

    public static void main(String[] args) {
        int[] ints = {0, 1, -1, 33, 46341, Integer.MAX_VALUE, Integer.MIN_VALUE}, cells = {9, -9, 100};
        double[] reals = {0.0, -0.0, -2.5, 1 / 0.0, 0 / 0.0};
        for (int i = 0; i < 2000; i++) {
            mix(whole(ints[i % 7], ints[i / 7 % 7]));
            mix(real(reals[i % 5], reals[i / 5 % 5]));
            mix(guarded(cells, i % 3, ints[i % 7]));
        }
        System.out.println("##DIFFTEST-CHECKSUM## ValueNumbering " + sum);
    }
}
