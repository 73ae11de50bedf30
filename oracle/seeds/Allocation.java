/** Object graphs that stay live among garbage, so that a collector has to move them under running code. */
public class Allocation {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static final class Node implements Cloneable {
        byte tag;
        Node left;
        long key;
        Node right;
        char[] payload;

        Node copy() throws CloneNotSupportedException { return (Node) clone(); }
    }

    static Node build(int depth, long key) {
        Node node = new Node();
        node.key = key;
        node.tag = (byte) key;
        if (depth > 0) node.left = build(depth - 1, key * 2);
        node.payload = new char[(int) (key % 23) + 1];
        if (depth > 0) node.right = build(depth - 1, key * 2 + 1);
        node.payload[0] = (char) -key;
        return node;
    }

    static long fold(Node node) {
        return node == null ? 1 : fold(node.left) * 3 + node.key + node.tag + node.payload[0] - fold(node.right);
    }

    public static void main(String[] args) throws CloneNotSupportedException {
        Node[] kept = new Node[7];
        Object pinned = new Object();
        int identity = pinned.hashCode();
        for (int i = 0; i < 250; i++) {
            Node tree = build(4, i + 1), old = kept[i % 7];
            if (old != null) old.left.right = tree.right.copy();
            kept[i * 3 % 7] = tree;
            double[][][] cube = new double[3][i % 5][i % 40];
            if (i % 5 > 0 && i % 40 > 0) cube[2][0][i % 40 - 1] = i;
            for (double[] row : cube.clone()[2]) mix(row.length == 0 ? -1 : (long) row[row.length - 1]);
            mix(fold(old) + new long[i * 16].length);
            try {
                if (i % 50 == 49) mix(new long[Integer.MAX_VALUE].length);
            } catch (OutOfMemoryError e) {
                mix(fold(tree));
            }
        }
        System.out.println("identity kept: " + (identity == System.identityHashCode(pinned)));
        System.out.println("##DIFFTEST-CHECKSUM## Allocation " + sum);
    }
}
