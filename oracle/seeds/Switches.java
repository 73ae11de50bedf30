/** Dense, sparse, string and enum switches, with fall-through, colliding hashes and a state machine. */
public class Switches {
    static long sum;

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 1000003 + value; }

    enum Gear {
        PARK, REVERSE { int ratio() { return -3; } }, NEUTRAL, DRIVE { int ratio() { return 4; } };

        int ratio() { return 0; }
    }

    @SuppressWarnings("fallthrough")
    static int dense(int key) {
        int result = 0;
        switch (key) {
            case -2: result += 1;
            case -1: result += 2; break;
            case 1: result += 4;
            default: result += 8;
            case 2: case 3: result += 16;
        }
        return result;
    }

    static int edges(int key) {
        return switch (key) {
            case Integer.MAX_VALUE - 2 -> 1;
            case Integer.MAX_VALUE - 1 -> 2;
            case Integer.MAX_VALUE -> 3;
            default -> switch (key) {
                case Integer.MIN_VALUE -> 4;
                case -1000, 1000 -> 5;
                case 0 -> 6;
                default -> 7;
            };
        };
    }

    static int word(String word) {
        return switch (word) {
            case "Aa" -> 1;
            case "BB" -> 2;
            case "" -> 3;
            default -> word.length() + 10;
        };
    }

    static Gear shift(Gear gear, int i) {
        return switch (gear) {
            case PARK -> Gear.REVERSE;
            case REVERSE, DRIVE -> i % 3 == 0 ? gear : Gear.NEUTRAL;
            case NEUTRAL -> Gear.values()[i % 4];
        };
    }

    public static void main(String[] args) {
        String[] words = {"Aa", "BB", "C#", "", "DRIVE", null};
        Gear gear = Gear.PARK;
        for (int i = 0; i < 4000; i++) {
            mix(dense(i % 9 - 4) + 100 * edges(Integer.MAX_VALUE - 3 + i % 6) + 1000 * edges((i % 5 - 2) * 1000));
            gear = shift(gear, i);
            mix(gear.ratio() + gear.compareTo(Gear.NEUTRAL) + gear.name().length());
            try {
                mix(word(words[i % (i < 3000 ? 5 : 6)]));
                if (i % 499 == 0) System.out.println(Gear.valueOf(words[i % 5]).getDeclaringClass());
            } catch (IllegalArgumentException e) {
                System.out.println(e.getMessage());
            } catch (NullPointerException e) {
                mix(-1);
            }
        }
        assert gear == null : "assertions are disabled";
        System.out.println("##DIFFTEST-CHECKSUM## Switches " + sum);
    }
}
