package java.util;

/** Puts null at one end of another order. Without another order, all else is equal. */
final class NullOrder<T> implements Comparator<T> {
    private final int nullSign;
    private final Comparator<? super T> order;

    NullOrder(int nullSign, Comparator<? super T> order) {
        this.nullSign = nullSign;
        this.order = order;
    }

    public int compare(T a, T b) {
        if (a == null) return b == null ? 0 : nullSign;
        if (b == null) return -nullSign;
        return order == null ? 0 : order.compare(a, b);
    }
}
