/** The test takes the casts and the calls of `bit` out of `Raw`, which leaves the narrowing to the JVM. */
public class Narrowing {
    static boolean bit(int x) { return (x & 1) != 0; }

    static class Raw {
        static boolean sharedFlag;
        static byte sharedByte;
        boolean flag;
        char letter;
        short half;
        boolean[] flags = new boolean[1];
        byte[] bytes = new byte[1];

        static boolean asBoolean(int x) { return bit(x); }
        static byte asByte(int x) { return (byte) x; }
        static char asChar(int x) { return (char) x; }
        synchronized short asShort(int x) { return (short) x; }

        void store(int x) {
            sharedFlag = bit(x);
            sharedByte = (byte) x;
            flag = bit(x);
            letter = (char) x;
            half = (short) x;
            flags[0] = bit(x);
            bytes[0] = (byte) x;
        }
    }

    public static void main(String[] args) {
        Raw raw = new Raw();
        for (int x : new int[] {2, 0x18081, -2, 0x7fff7f7f}) {
            raw.store(x);
            System.out.println(Raw.asBoolean(x) + " " + (Raw.asByte(x) + 0) + " " + (Raw.asChar(x) + 0) + " "
                + (raw.asShort(x) + 0) + " " + Raw.sharedFlag + " " + (Raw.sharedByte + 0) + " " + raw.flag + " "
                + (raw.letter + 0) + " " + (raw.half + 0) + " " + raw.flags[0] + " " + (raw.bytes[0] + 0));
        }
    }
}
