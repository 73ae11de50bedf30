/** A guard fails while removed objects are live: shared, in a cycle, half written, and an array. */
public class DeoptRemovedObjects {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static final class Node {
        byte small;
        char letter;
        long wide;
        double real;
        Node next;
        String text;
    }

    static Node leaked;

    static long cycle(int x) {
        Node a = new Node(), b = new Node(), alias = a;
        a.next = b;
        b.next = a;
        a.small = (byte) x;
        a.letter = (char) -x;
        b.wide = (long) x << 33;
        b.text = "kept";
        if (x == 3000) {
            leaked = b;
            alias.small++;
            System.gc();
        }
        b.real = x * 0.5;
        return a.small + a.letter + b.wide + (long) b.real + (b.next == alias ? 1 : 0);
    }

    static long halfWritten(int x) {
        Node node = new Node(), alias = node;
        node.small = (byte) x;
        node.letter = (char) -x;
        node.real = -x * 0.0;
        node.text = "kept";
        if (x == 3050) alias.wide = alias.text.length();
        node.wide += (long) x << 33;
        return node.small + node.letter + node.wide + Double.doubleToLongBits(node.real) + (node == alias ? 1 : 0);
    }

    static long array(int x) {
        long[] cells = {x, -x, 0};
        if (x == 3100) cells[x % 3] += cells.length;
        return cells[0] * 31 + cells[1] * 7 + cells[2];
    }

    static long looping(int x) {
        Node total = new Node();
        for (int i = 0; i < 4; i++) {
            total.wide += x + i;
            if (x + i == 3203) leaked.next.next = total;
        }
        return total.wide;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 3300; i++) mix(cycle(i) + halfWritten(i) + array(i) + looping(i));
        Node first = leaked.next;
        System.out.println(leaked.text + " " + leaked.real + " " + first.small + " " + first.text + " " + first.next.wide);
        System.out.println("##DIFFTEST-CHECKSUM## DeoptRemovedObjects " + sum);
    }
}
