/** Small callees with several returns, handlers, locks and recursion, and the traces thrown through them. */
public class Inline {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    int calls;

    static int clamp(int x) {
        if (x < -100) return -100;
        return x > 100 ? 100 : x;
    }

    static byte narrow(long x, double bias) { return (byte) (x + (long) bias); }

    static int divide(int a, int b) { return a / b; }

    static int orElse(int a, int b) {
        try {
            return divide(a, b);
        } catch (ArithmeticException e) {
            return a;
        }
    }

    static int pick(int[] cells, int index) { return cells[index]; }

    static int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

    private int constant() { return 4; }

    final synchronized int locked(int divisor) { return divide(++calls, divisor); }

    static long caller(Inline receiver, int[] cells, int x) {
        long result = clamp(x * x * x) + narrow(x, 0.5) + orElse(x, x % 3) + factorial(x % 5);
        return result + receiver.constant() + receiver.locked(x % 31) + pick(cells, x % 29);
    }

    public static void main(String[] args) {
        Inline receiver = new Inline();
        int[] cells = new int[28];
        for (int i = 0; i < 2000; i++) {
            try {
                mix(caller(i % 37 == 0 ? null : receiver, cells, i));
            } catch (RuntimeException e) {
                for (StackTraceElement frame : e.getStackTrace()) {
                    mix(frame.getMethodName().hashCode() + frame.getLineNumber());
                }
                mix(Thread.holdsLock(receiver) ? 1 : 0);
            }
        }
        System.out.println("##DIFFTEST-CHECKSUM## Inline " + sum);
    }
}
