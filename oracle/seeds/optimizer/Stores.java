/** Stores that are overwritten, unless an alias, an exception or a branch sees them first. */
public class Stores {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static long shared;

    int value;

    static void overwritten(Stores a, int[] cells, int x) {
        a.value = 1;
        a.value = x;
        shared = x;
        shared = -x;
        cells[0] = 2;
        cells[0] = x + 1;
    }

    static int seenByAlias(Stores a, Stores b, int[] cells, int i, int j) {
        a.value = 3;
        int seen = b.value;
        a.value = 4;
        cells[i] = 5;
        cells[j] = 6;
        return seen;
    }

    static void seenByException(Stores a, int[] cells, int divisor) {
        a.value = 7;
        shared = 8;
        cells[0] = 100 / divisor;
        a.value = 9;
        cells[divisor] = 10;
        shared = 11;
        if (divisor == 1) a.value = 12;
    }

    static void restored(Stores a, Stores b) {
        int old = a.value;
        b.value = 13;
        a.value = old;
    }

    public static void main(String[] args) {
        Stores[] objects = {new Stores(), new Stores()};
        int[] cells = new int[3];
        for (int i = 0; i < 2000; i++) {
            overwritten(objects[0], cells, i);
            mix(objects[0].value + 3 * shared + cells[0]);
            mix(seenByAlias(objects[0], objects[i % 2], cells, i % 3, i / 3 % 3) + 10 * cells[i % 3]);
            try {
                seenByException(objects[0], cells, i % 5);
            } catch (ArithmeticException | ArrayIndexOutOfBoundsException e) {
                mix(cells[0]);
            }
            restored(objects[0], objects[i % 2]);
            mix(objects[0].value + 100 * shared);
        }
        System.out.println("##DIFFTEST-CHECKSUM## Stores " + sum);
    }
}
