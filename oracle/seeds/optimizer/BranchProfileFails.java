/** Branches that a long warm-up never takes are then taken, one by one, with values on the stack. */
public class BranchProfileFails {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static int effects;

    static long step(int x, long carried, double real, String text) {
        effects++;
        long result = carried * 3 + (x > 3000 ? -x : x);
        if (real != real) result ^= 0xff;
        effects += 2;
        result += (long) real + (text == null ? 7 : text.length());
        switch (x / 1700) {
            case 0, 1: return result;
            case 2: return ~result;
            default: return 0;
        }
    }

    static long longLoop(int trips) {
        long total = 0;
        for (int i = 0; i < trips; i++) total += i == 9000 ? total : i;
        return total;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 5200; i++) mix(step(i, sum, i == 4000 ? 0 / 0.0 : i / 2.0, i == 5000 ? null : "text") + effects);
        mix(longLoop(9100));
        System.out.println("##DIFFTEST-CHECKSUM## BranchProfileFails " + sum);
    }
}
