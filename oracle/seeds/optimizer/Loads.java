/** Reads of what was just read or written, across aliases, narrowing stores, merges, calls and loops. */
public class Loads {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static int shared;

    int value, other;
    byte small;

    static int fields(Loads a, Loads b, int x) {
        a.value = x;
        a.other = 1;
        int before = a.value + a.value;
        b.value = ~x;
        a.small = (byte) x;
        if ((x & 1) != 0) b.other = 2;
        return before + 3 * a.value + a.small + a.other;
    }

    static long cells(int[] a, int[] b, char[] letters, int i, int j) {
        a[i] = 5;
        letters[i] = (char) -j;
        int before = a[i];
        b[j] = 6;
        return before + 10 * a[i] + 100L * letters[i];
    }

    static void bump(int depth) {
        if (depth > 0) bump(depth - 1);
        else shared++;
    }

    static int acrossCalls(Loads a, Loads b, int trips) {
        int total = shared + a.value;
        bump(trips);
        for (int i = 0; i < trips; i++) {
            total += a.value;
            b.value += i;
        }
        return total * 31 + shared + a.value;
    }

    public static void main(String[] args) {
        Loads[] objects = {new Loads(), new Loads()};
        int[][] arrays = {new int[3], new int[3]};
        char[] letters = new char[3];
        for (int i = 0; i < 2000; i++) {
            mix(fields(objects[0], objects[i / 2 % 2], i * 77));
            mix(cells(arrays[0], arrays[i % 2], letters, i % 3, i / 3 % 3));
            mix(acrossCalls(objects[0], objects[i % 2], i % 5));
        }
        System.out.println("##DIFFTEST-CHECKSUM## Loads " + sum);
    }
}
