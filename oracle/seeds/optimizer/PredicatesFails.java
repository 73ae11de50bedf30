/** Loops stay in bounds for a long warm-up, and then do not. Every trip before the bad one has to happen. */
public class PredicatesFails {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static void pastTheEnd(int[] cells, int to) {
        for (int i = 0; i < to; i++) cells[i] += i + 1;
    }

    static void beforeTheStart(int[] cells, int to) {
        for (int i = 5; i >= to; i--) cells[i] ^= i + 9;
    }

    static void wrapping(int[] cells, int offset) {
        for (int i = 1; i < 5; i++) cells[i + offset] -= i;
    }

    /** Its bound is past the end, but it leaves in time. */
    static int leavesEarly(int[] cells, int to, int stop) {
        int total = 0;
        for (int i = 0; i < to; i++) {
            total += cells[i];
            if (i == stop) break;
        }
        return total;
    }

    static int neverRuns(int[] cells, int to) {
        int total = 0;
        for (int i = 0; i < to; i++) total += cells[i];
        return total;
    }

    public static void main(String[] args) {
        int[] cells = new int[6];
        for (int i = 0; i < 2200; i++) {
            int bad = i < 2000 ? -1 : i % 8;
            try {
                pastTheEnd(cells, bad == 0 ? 7 : 6);
                beforeTheStart(cells, bad == 1 ? -1 : 0);
                wrapping(cells, bad == 2 ? Integer.MAX_VALUE : bad == 3 ? 2 : 1);
                mix(leavesEarly(cells, bad == 4 ? Integer.MAX_VALUE : 6, i % 6));
                mix(bad == 5 ? neverRuns(null, 0) : neverRuns(cells, i % 4));
            } catch (ArrayIndexOutOfBoundsException e) {
                mix(-bad);
            }
            mix(cells[0] + 3 * cells[2] + 5 * cells[5]);
        }
        System.out.println("##DIFFTEST-CHECKSUM## PredicatesFails " + sum);
    }
}
