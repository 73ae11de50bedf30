/** Call sites that go from one receiver to many, with super calls, bridges and hidden fields. */
public class VirtualDispatch {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    abstract static class Shape {
        int size = 3;
        abstract int area();
        long weigh(long scale, double bias) { return area() * scale + (long) bias; }
        Shape grown() { size++; return this; }
        static int kind() { return 1; }
    }

    static class Square extends Shape {
        int area() { return size * size; }
        Square grown() { size += 2; return this; }
    }

    static class Frame extends Square {
        int size = 100;
        int area() { return super.area() - size; }
        static int kind() { return 2; }
    }

    static final class Line extends Shape implements Comparable<Line> {
        int area() { return 0; }
        long weigh(long scale, double bias) { return super.weigh(scale, -bias) - scale; }
        public int compareTo(Line other) { return size - other.size; }
    }

    static class Late extends Frame {
        int area() { return ~super.area(); }
    }

    static long visit(Shape shape, int i) { return shape.weigh(i, i / 3.0) + shape.grown().size; }

    @SuppressWarnings({"unchecked", "rawtypes"})
    public static void main(String[] args) {
        Shape[] shapes = {new Square(), new Frame(), new Line(), null, null};
        for (int kinds = 1; kinds <= shapes.length; kinds++) {
            if (kinds == 4) shapes[3] = new Late();
            for (int i = 0; i < 1500; i++) {
                try {
                    mix(visit(shapes[i % kinds], i));
                } catch (NullPointerException e) {
                    mix(-i);
                }
            }
            System.out.println(kinds + " receivers: " + sum);
        }
        Comparable raw = new Line();
        for (int i = 0; i < 300; i++) {
            try {
                mix(raw.compareTo(shapes[i < 250 ? 2 : i % 4]));
            } catch (ClassCastException e) {
                mix(Shape.kind() + 10 * Late.kind());
            }
        }
        System.out.println("##DIFFTEST-CHECKSUM## VirtualDispatch " + sum);
    }
}
