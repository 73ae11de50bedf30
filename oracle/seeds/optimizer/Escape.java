/** Objects that never leave their method: merged, nested, carried round loops, compared, or leaving on one path. */
public class Escape {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static final class Pair {
        long wide;
        byte small;
        double unset;
        Pair link;

        Pair(long wide, int small) {
            this.wide = wide;
            this.small = (byte) small;
        }
    }

    static Pair leaked;

    static long local(int x) {
        Pair a = new Pair(x, x), b = new Pair(-1, 200), alias = a;
        b.link = a;
        if ((x & 1) != 0) alias.wide <<= 33;
        b.link.small++;
        return a.wide + a.small + b.small + (long) a.unset + (a == b ? 1 : 0) + (a.link == null ? 2 : 0);
    }

    static long looping(int trips) {
        Pair total = new Pair(0, 0), last = total;
        for (int i = 0; i < trips; i++) {
            Pair step = new Pair(last.wide + i, i * 100);
            total.wide += step.small + last.small;
            last = step;
        }
        return total.wide * 31 + last.wide;
    }

    static int array(int x) {
        int[] cells = new int[3];
        cells[0] = x;
        cells[2] = cells[0] + cells[1];
        return cells[2] + cells.length;
    }

    static long sometimes(int x) {
        Pair pair = new Pair(x, 1);
        if (x % 4 == 0) leaked = pair;
        pair.wide++;
        return pair.wide + leaked.wide;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 2000; i++) {
            mix(local(i));
            mix(looping(i % 5));
            mix(array(i) + sometimes(i));
        }
        System.out.println("##DIFFTEST-CHECKSUM## Escape " + sum);
    }
}
