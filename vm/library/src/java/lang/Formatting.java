package java.lang;

/** The part of String.format that tests use. Whatever else a format asks for makes the program unsupported. */
final class Formatting {
    private final String format;
    private int at;
    private String flags;
    private int width, precision;

    private Formatting(String format) { this.format = format; }

    static String format(String format, Object[] arguments) { return new Formatting(format).apply(arguments); }

    private String apply(Object[] arguments) {
        StringBuilder out = new StringBuilder();
        for (int next = 0; at < format.length(); ) {
            char c = format.charAt(at++);
            if (c != '%') {
                out.append(c);
                continue;
            }
            int start = at;
            while ("-0+, ".indexOf(peek()) >= 0) at++;
            flags = format.substring(start, at);
            width = number();
            precision = -1;
            if (peek() == '.') {
                at++;
                precision = number();
            }
            char conversion = peek();
            at++;
            if (conversion == 'n' || conversion == '%') out.append(conversion == 'n' ? "\n" : padded("%"));
            else if (arguments == null || next == arguments.length) throw unsupported();
            else out.append(padded(convert(conversion, arguments[next++])));
        }
        return out.toString();
    }

    private String convert(char conversion, Object value) {
        if (conversion == 'X' || conversion == 'S') {
            return convert(Character.toLowerCase(conversion), value).toUpperCase();
        }
        if (conversion == 'b') return String.valueOf(value != null && !Boolean.FALSE.equals(value));
        if (conversion == 's' || value == null || conversion == 'c' && value instanceof Character) {
            String text = String.valueOf(value);
            return precision >= 0 && precision < text.length() ? text.substring(0, precision) : text;
        }
        if (conversion == 'f' && (value instanceof Double || value instanceof Float)) {
            return fixed(((Number) value).doubleValue());
        }
        int bits = value instanceof Long ? 64 : value instanceof Integer ? 32
            : value instanceof Short ? 16 : value instanceof Byte ? 8 : 0;
        if (bits == 0 || "dxo".indexOf(conversion) < 0) throw unsupported();
        long number = ((Number) value).longValue();
        if (conversion == 'd') return signed(number < 0, Long.toUnsignedString(Math.abs(number)), "");
        return signed(false, Long.toUnsignedString(number & -1L >>> -bits, conversion == 'x' ? 16 : 8), "");
    }

    /** Java rounds the shortest decimal digits half up, and not the exact binary value. */
    private String fixed(double value) {
        if (value != value) return "NaN";
        boolean negative = Double.doubleToLongBits(value) < 0;
        if (Double.isInfinite(value)) return sign(negative) + "Infinity";
        String text = Double.toString(Math.abs(value));
        int places = precision < 0 ? 6 : precision, e = text.indexOf('E');
        int point = text.indexOf('.') + (e < 0 ? 0 : Integer.parseInt(text.substring(e + 1)));
        // The first zero takes a carry, and the others bring a small number's digits behind the point.
        int lead = Math.max(1, 1 - point);
        point += lead;
        StringBuilder digits = new StringBuilder("0".repeat(lead));
        digits.append((e < 0 ? text : text.substring(0, e)).replace(".", "")).append("0".repeat(point + places));
        int last = point + places;
        if (digits.value[last] >= '5') {
            while (digits.value[--last] == '9') digits.value[last] = '0';
            digits.value[last]++;
        }
        int first = 0;
        while (first < point - 1 && digits.value[first] == '0') first++;
        String fraction = places == 0 ? "" : "." + digits.substring(point, point + places);
        return signed(negative, digits.substring(first, point), fraction);
    }

    private String signed(boolean negative, String whole, String fraction) {
        StringBuilder out = new StringBuilder(whole);
        for (int i = whole.length() - 3; has(',') && i > 0; i -= 3) out.insert(i, ',');
        out.append(fraction);
        String sign = sign(negative);
        return sign + "0".repeat(has('0') ? Math.max(0, width - sign.length() - out.length()) : 0) + out;
    }

    private String padded(String text) {
        String spaces = " ".repeat(Math.max(0, width - text.length()));
        return has('-') ? text + spaces : spaces + text;
    }

    private int number() {
        int number = 0;
        while (peek() >= '0' && peek() <= '9') number = number * 10 + format.charAt(at++) - '0';
        return number;
    }

    private char peek() {
        if (at == format.length()) throw unsupported();
        return format.charAt(at);
    }

    private String sign(boolean negative) { return negative ? "-" : has('+') ? "+" : has(' ') ? " " : ""; }
    private boolean has(char flag) { return flags.indexOf(flag) >= 0; }
    private Error unsupported() { return System.unsupported("the format \"" + format + "\" with these arguments"); }
}
