package java.lang;

/** Integers to text and back, and the grammar of floats, for all the boxes. */
final class Numerals {
    private Numerals() {}

    static String signed(long value, int radix) { return text(value < 0, Math.abs(value), radix); }
    static String unsigned(long value, int radix) { return text(false, value, radix); }

    private static String text(boolean negative, long magnitude, int radix) {
        if (radix < 2 || radix > 36) radix = 10;
        char[] chars = new char[radix < 10 ? 65 : 21];
        int at = chars.length;
        do {
            long rest = magnitude >= 0 ? magnitude / radix : Long.divideUnsigned(magnitude, radix);
            int digit = (int) (magnitude - rest * radix);
            chars[--at] = (char) (digit < 10 ? '0' + digit : 'a' - 10 + digit);
            magnitude = rest;
        } while (magnitude != 0);
        if (negative) chars[--at] = '-';
        return new String(chars, at, chars.length - at);
    }

    /** Reads a number from -max-1 to max. */
    static long parse(String text, int radix, long max) {
        checkArguments(text, radix);
        boolean negative = text.startsWith("-");
        long magnitude = magnitude(text, radix, negative ? max + 1 : max, false);
        return negative ? -magnitude : magnitude;
    }

    static long parseUnsigned(String text, int radix, long max) {
        checkArguments(text, radix);
        if (text.startsWith("-")) {
            throw new NumberFormatException("Illegal leading minus sign on unsigned string " + text + ".");
        }
        return magnitude(text, radix, max, true);
    }

    static int parseNarrow(String text, int radix, int max) {
        int value = Integer.parseInt(text, radix);
        if (value >= ~max && value <= max) return value;
        throw new NumberFormatException("Value out of range. Value:\"" + text + "\" Radix:" + radix);
    }

    private static void checkArguments(String text, int radix) {
        if (text == null) throw new NumberFormatException("Cannot parse null string");
        if (radix < 2) throw new NumberFormatException("radix " + radix + " less than Character.MIN_RADIX");
        if (radix > 36) throw new NumberFormatException("radix " + radix + " greater than Character.MAX_RADIX");
    }

    private static long magnitude(String text, int radix, long max, boolean unsigned) {
        int at = skipSign(text, 0);
        if (at == text.length()) throw malformed(text, radix);
        long value = 0;
        while (at < text.length()) {
            int digit = Character.digit(text.charAt(at++), radix);
            if (digit < 0) throw malformed(text, radix);
            if (Long.compareUnsigned(value, Long.divideUnsigned(max - digit, radix)) > 0) {
                if (!unsigned) throw malformed(text, radix);
                String type = max == -1 ? "long" : "int";
                throw new NumberFormatException("String value " + text + " exceeds range of unsigned " + type + ".");
            }
            value = value * radix + digit;
        }
        return value;
    }

    /** Checks the text of a float, and gives it without its spaces and its type suffix. */
    static String decimal(String input) {
        String text = input.trim();
        if (text.isEmpty()) throw new NumberFormatException("empty String");
        int start = skipSign(text, 0);
        String rest = text.substring(start);
        if (rest.equals("NaN")) return rest;
        if (rest.equals("Infinity")) return text;
        if (rest.startsWith("0x") || rest.startsWith("0X")) throw System.unsupported("parsing a hexadecimal float");
        int at = skipDigits(text, start), digits = at - start;
        if (text.startsWith(".", at)) {
            at = skipDigits(text, at + 1);
            digits = at - start - 1;
            if (text.startsWith(".", at)) throw new NumberFormatException("multiple points");
        }
        if (text.startsWith("e", at) || text.startsWith("E", at)) {
            int exponent = skipSign(text, at + 1);
            at = skipDigits(text, exponent);
            if (at == exponent) throw malformed(text, 10);
        }
        boolean suffixed = at == text.length() - 1 && "fFdD".indexOf(text.charAt(at)) >= 0;
        if (digits == 0 || at < text.length() && !suffixed) throw malformed(text, 10);
        return text.substring(0, at);
    }

    private static int skipSign(String text, int at) {
        return text.startsWith("-", at) || text.startsWith("+", at) ? at + 1 : at;
    }

    private static int skipDigits(String text, int at) {
        while (at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9') at++;
        return at;
    }

    private static NumberFormatException malformed(String text, int radix) {
        String base = radix == 10 ? "" : " under radix " + radix;
        return new NumberFormatException("For input string: \"" + text + "\"" + base);
    }
}
