/** When static initializers run, also from a cold branch of a hot loop, and what they see half done. */
public class InitializationOrder {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static int shared = 1;

    static int note(String name) {
        System.out.println("init " + name + " at " + shared);
        return shared += name.length();
    }

    interface Quiet { int Q = note("Quiet"); }

    interface Loud {
        int L = note("Loud");

        default void speak() {}
    }

    static class Parent { static int p = note("Parent"); }
    static class Child extends Parent implements Quiet, Loud { static int c = note("Child"); }
    static class Bystander extends Parent { static int b = note("Bystander"); }
    static class Element { static final int FOLDED = 9; static int e = note("Element"); }
    static class Written { static int w = note("Written"); }
    static class Egg { static int weight = Hen.weight + note("Egg"); }
    static class Hen { static int weight = Egg.weight + note("Hen"); }

    static class Busy {
        static int total;

        static {
            for (int i = 0; i < 3000; i++) add(i);
            note("Busy");
        }

        static int add(int i) { return total += i; }
    }

    static int step(int i) {
        int before = shared;
        switch (i) {
            case 500 -> mix(Bystander.p);
            case 1000 -> new Child().speak();
            case 1500 -> mix(new Element[2][2].length + Element.FOLDED);
            case 2000 -> Written.w = shared;
            case 2500 -> mix(Egg.weight * 1000 + Hen.weight);
            case 3000 -> mix(Busy.add(shared));
            case 3500 -> mix(Child.Q + Written.w);
            default -> shared ^= i & 1;
        }
        return before * 1000 + shared;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 4000; i++) mix(step(i));
        System.out.println("##DIFFTEST-CHECKSUM## InitializationOrder " + sum);
    }
}
