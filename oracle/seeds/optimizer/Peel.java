/** Loops whose first trip settles their checks, run for no trip, one trip and more, and left from every exit. */
public class Peel {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static int progress;

    int weight = 5;

    static int checked(Object item, int divisor, int trips) {
        int total = 0;
        for (int i = 0; i < trips; i++) {
            progress++;
            total += ((Peel) item).weight + (i + 50) / divisor;
        }
        return total;
    }

    static long firstIsSpecial(int[] cells, int stop, int trips) {
        boolean first = true;
        long previous = -1, current = 0;
        for (int i = 0; i < trips; i++) {
            if (!first) current += previous * cells.length;
            if (i == stop) break;
            if (cells[i] == stop) return -previous;
            previous = current + cells[i];
            first = false;
        }
        return previous * 31 + current + (first ? 1 : 0);
    }

    public static void main(String[] args) {
        Object[] items = {new Peel(), new Peel(), new Peel(), null, "text"};
        int[] cells = {6, 4, 9, 5, -2, 8};
        for (int i = 0; i < 2000; i++) {
            try {
                mix(checked(items[i % 5], i % 7 - 1, i % 4));
            } catch (RuntimeException e) {
                mix(progress + e.getClass().getName().length());
            }
            mix(firstIsSpecial(cells, i % 8, i % 7));
        }
        System.out.println("##DIFFTEST-CHECKSUM## Peel " + sum);
    }
}
