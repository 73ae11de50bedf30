/** Shifts, products, divisions and an unpredictable choice, on ints and longs. */
public class IntegerArithmetic {
    static long round(int steps) {
        long total = 0;
        int state = 0x2545f491;
        for (int i = 1; i <= steps; i++) {
            state ^= state << 13;
            state ^= state >>> 17;
            state ^= state << 5;
            total = total * 31 + state / 7 + state % (i | 1);
            total += (state & 1) == 0 ? i : total >> 9;
        }
        return total;
    }

    public static void main(String[] args) { Timer.report(() -> round(200_000 + args.length)); }
}
