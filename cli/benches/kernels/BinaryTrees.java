/** Short-lived trees beside one that survives every collection: allocation and pointer chasing. */
public class BinaryTrees {
    final BinaryTrees left, right;

    BinaryTrees(BinaryTrees left, BinaryTrees right) {
        this.left = left;
        this.right = right;
    }

    static BinaryTrees grow(int depth) {
        return depth == 0 ? new BinaryTrees(null, null) : new BinaryTrees(grow(depth - 1), grow(depth - 1));
    }

    int count() { return left == null ? 1 : 1 + left.count() + right.count(); }

    static long round(BinaryTrees survivor) {
        long nodes = survivor.count();
        for (int depth = 4; depth <= 12; depth += 4) {
            for (int i = 0; i < 1 << 14 - depth; i++) nodes += grow(depth).count();
        }
        return nodes;
    }

    public static void main(String[] args) {
        BinaryTrees survivor = grow(14);
        Timer.report(() -> round(survivor));
    }
}
