package java.util;

/** One stable merge sort. Primitives go through their boxes, whose order is the one that Arrays.sort promises. */
final class Sorting {
    private Sorting() {}

    static void sortPrimitives(Object array, int from, int to) {
        Object[] items = Boxing.elements(array);
        sort(items, items.clone(), from, to, (Comparator) Comparator.naturalOrder());
        for (int i = from; i < to; i++) Boxing.set(array, i, items[i]);
    }

    /** Sorts a range of `into`. `spare` starts with the same items there, and the two swap roles at each level. */
    static <T> void sort(T[] into, T[] spare, int from, int to, Comparator<? super T> order) {
        if (to - from < 2) return;
        int middle = from + to >>> 1;
        sort(spare, into, from, middle, order);
        sort(spare, into, middle, to, order);
        for (int i = from, left = from, right = middle; i < to; i++) {
            boolean takeLeft = right == to || left < middle && order.compare(spare[left], spare[right]) <= 0;
            into[i] = spare[takeLeft ? left++ : right++];
        }
    }
}
