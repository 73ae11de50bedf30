/** Results that nothing uses. Their exceptions stay, and so do the values that only a handler reads. */
public class DeadCode {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    int field;

    static int unused(int x, int divisor, int[] cells, Object item, DeadCode holder) {
        int stage = 0, forHandler = x * 17;
        try {
            long product = (long) x * x + 5;
            double root = product / 3.0;
            int quotient = x / divisor;
            stage = 1;
            int cell = cells[divisor];
            stage = 2;
            String text = (String) item;
            stage = 3;
            int read = holder.field;
            stage = 4;
            int[] never = new int[x % 13 - 1];
            return x;
        } catch (RuntimeException e) {
            return forHandler + stage;
        }
    }

    static int idleCycle(int trips) {
        int a = 1, b = 2, live = 0;
        for (int i = 0; i < trips; i++) {
            a += b;
            b ^= a;
            live += i;
        }
        return live;
    }

    public static void main(String[] args) {
        int[] cells = new int[6];
        DeadCode holder = new DeadCode();
        for (int i = 0; i < 2000; i++) {
            mix(unused(i, i % 7, cells, i % 5 == 0 ? cells : "text", i % 11 == 0 ? null : holder));
            mix(idleCycle(i % 6));
        }
        System.out.println("##DIFFTEST-CHECKSUM## DeadCode " + sum);
    }
}
