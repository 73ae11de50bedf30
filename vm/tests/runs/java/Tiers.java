import java.util.function.IntSupplier;

/** Small methods whose way through the tiers is known. The argument picks one. */
public class Tiers {
    static class Base { int value() { return 1; } }

    static class Late extends Base { int value() { return 100; } }

    static class Cell { int value; }

    static long sum(int trips) {
        long total = 1;
        for (int i = 0; i < trips; i++) total += i * i;
        return trips < 0 ? -trips : total;
    }

    static int branch(int i) { return i < 30 ? i : -i; }

    static int receiver(IntSupplier supplier) { return supplier.getAsInt(); }

    static Base next(Base base, int i) { return i == 5 ? new Late() : base; }

    static int hierarchy(Base base) {
        int total = 0;
        for (int i = 0; i < 10; i++) {
            base = next(base, i);
            total += base.value();
        }
        return total;
    }

    static int removed(int i) {
        Cell cell = new Cell();
        synchronized (cell) {
            cell.value = i;
            if (i == 49) System.out.println("locked " + Thread.holdsLock(cell));
            return cell.value;
        }
    }

    static int allocate() {
        int[] first = {7};
        Object[] chain = {first};
        for (int i = 0; i < 200; i++) chain = new Object[] {chain};
        System.out.println(chain.length + System.identityHashCode(first));
        return first[0];
    }

    public static void main(String[] args) {
        long total = 0;
        switch (args[0]) {
            case "sums" -> { for (int i = 0; i < 10; i++) total += sum(20); }
            case "branch" -> { for (int i = 0; i < 50; i++) total += branch(i); }
            case "receiver" -> { for (int i = 0; i < 50; i++) total += receiver(i < 30 ? () -> 1 : () -> 2); }
            case "removed" -> { for (int i = 0; i < 50; i++) total += removed(i); }
            case "hierarchy" -> total = hierarchy(new Base());
            default -> total = allocate();
        }
        System.out.println(total);
    }
}
