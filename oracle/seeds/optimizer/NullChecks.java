/** Null checks and type tests that are already answered, beside those that a merge or a cast leaves open. */
public class NullChecks {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static class Cell {
        int value = 3;
        Cell next;

        int twice() { return value + value; }
    }

    static final class Leaf extends Cell {}

    static Object kept;

    static int answered(Object item, Cell cell) {
        Cell fresh = new Leaf();
        kept = fresh;
        int result = fresh.value + (fresh instanceof Leaf ? 1 : 0) + (fresh == null ? 2 : 0);
        if (item instanceof Leaf) result += ((Cell) item).value + ((Leaf) item).twice();
        result += cell.value;
        return cell == null ? -1 : result + cell.twice();
    }

    static int open(Object item, Cell cell, boolean swap) {
        Cell cast = (Cell) item, either = swap ? cell : new Cell();
        int result = (cast instanceof Cell ? 1 : 0) + (cast instanceof Leaf ? 2 : 0) + either.value;
        for (int i = 0; i < 2 && swap; i++) {
            result += either.value;
            either = either.next;
        }
        return result + cast.value;
    }

    public static void main(String[] args) {
        Cell[] cells = {new Cell(), new Leaf(), null};
        cells[0].next = cells[1];
        Object[] items = {cells[0], cells[1], null, "text", cells[1]};
        for (int i = 0; i < 4000; i++) {
            try {
                int k = i / 2;
                mix(i % 2 == 0 ? answered(items[k % 5], cells[k % 3]) : open(items[k % 5], cells[k % 3], k % 2 == 0));
            } catch (NullPointerException | ClassCastException e) {
                mix(e instanceof NullPointerException ? -1 : -2);
            }
        }
        System.out.println("##DIFFTEST-CHECKSUM## NullChecks " + sum);
    }
}
