/** Concatenation, builders, searching, parsing and formatting, with the messages of their refusals. */
public class Strings {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    static void show(java.util.function.Supplier<Object> action) {
        try {
            System.out.println(action.get());
        } catch (RuntimeException e) {
            System.out.println(e.getClass().getName() + (e instanceof NumberFormatException ? e.getMessage() : ""));
        }
    }

    static String label(int i, Object extra) {
        return "<" + i + (char) ('a' + i % 26) + (i * 0x100000001L) + '\1' + (i % 2 == 0) + extra + (byte) i + "\2>";
    }

    public static void main(String[] args) {
        StringBuilder rolling = new StringBuilder(1);
        for (int i = 0; i < 250; i++) {
            String text = label(i, i % 3 == 0 ? null : i % 3 == 1 ? i / 4.0 : "caf\u00e9\ud83d\ude00\ud800");
            mix(text.hashCode() + text.indexOf("true") + text.lastIndexOf('1') + text.compareTo("<2"));
            rolling.append(text, 1, 4).insert(i % 3, i % 10).reverse();
            if (rolling.length() > 24) rolling.delete(3, 15).deleteCharAt(0).replace(1, 2, "\ud83d\ude00");
            mix(rolling.toString().hashCode() + rolling.capacity());
        }
        String text = " Mixed, mixed text\t";
        show(() -> text.trim().toUpperCase() + text.strip().toLowerCase() + text.replace("ixe", "-").replace('t', 'T'));
        show(() -> "ab".replace("", "|") + "xy".repeat(3) + String.join("/", "a", "b") + text.contains("d t"));
        show(() -> (("a" + args.length).intern() == "a0") + " " + ("a" + args.length == "a0")
            + "A".equalsIgnoreCase("a"));
        show(() -> new StringBuffer("x").append(1.5f).append(new char[] {'y'}).append((Object) null).insert(0, -2L));
        show(() -> text.charAt(40));
        show(() -> java.util.Objects.checkIndex(3, 3));
        show(() -> new StringBuilder().append(new char[2], 1, 2));
        show(() -> text.substring(5, 2));
        show(() -> new StringBuilder(-1));
        show(() -> new StringBuilder("a").insert(2, "b"));
        for (String number : new String[] {"-2147483648", "2147483648", "+7", "-", "", "1x", "18446744073709551615"}) {
            show(() -> Integer.parseInt(number));
            show(() -> Long.parseLong(number, 16));
            show(() -> Long.parseUnsignedLong(number));
            show(() -> Byte.valueOf(number));
        }
        for (String number : new String[] {" 1.5e3f", "-.25", "7.", "-Infinity", "NaN", "1e", ".", "1.2.3", "1e-400"}) {
            show(() -> Double.parseDouble(number) + " " + Float.parseFloat(number));
        }
        System.out.printf("%5d|%-5d|%05d|%,d|%+d|%x|%08X|%o%n", 42, 42, -42, Long.MIN_VALUE, 1, -1, 48879L, (byte) -1);
        System.out.printf("%s|%6s|%-6s|%.2s|%c|%b|%b|%%%n", null, "ab", 1.0, "xyz", 'q', null, "");
        for (double value : new double[] {0, -0.0, 0.125, 9.9996, 1e-5, -1234567.891, 1e20, 1 / 0.0, 0 / 0.0}) {
            System.out.printf("%f|%.2f|%.0f|%,14.3f|%s%n", value, value, value, value, value);
        }
        System.out.println("##DIFFTEST-CHECKSUM## Strings " + sum);
    }
}
