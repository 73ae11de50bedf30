package java.util;

/** Any array as an array of objects, so that one routine serves every element type. */
final class Boxing {
    private Boxing() {}

    /** The elements, or null if this is no array. */
    static Object[] elements(Object a) {
        if (a instanceof Object[]) return (Object[]) a;
        int length = length(a);
        if (length < 0) return null;
        Object[] items = new Object[length];
        for (int i = 0; i < length; i++) items[i] = get(a, i);
        return items;
    }

    static Object get(Object a, int i) {
        if (a instanceof boolean[]) return ((boolean[]) a)[i];
        if (a instanceof byte[]) return ((byte[]) a)[i];
        if (a instanceof char[]) return ((char[]) a)[i];
        if (a instanceof short[]) return ((short[]) a)[i];
        if (a instanceof int[]) return ((int[]) a)[i];
        if (a instanceof long[]) return ((long[]) a)[i];
        if (a instanceof float[]) return ((float[]) a)[i];
        return ((double[]) a)[i];
    }

    static void set(Object a, int i, Object item) {
        if (a instanceof boolean[]) ((boolean[]) a)[i] = (Boolean) item;
        if (a instanceof byte[]) ((byte[]) a)[i] = (Byte) item;
        if (a instanceof char[]) ((char[]) a)[i] = (Character) item;
        if (a instanceof short[]) ((short[]) a)[i] = (Short) item;
        if (a instanceof int[]) ((int[]) a)[i] = (Integer) item;
        if (a instanceof long[]) ((long[]) a)[i] = (Long) item;
        if (a instanceof float[]) ((float[]) a)[i] = (Float) item;
        if (a instanceof double[]) ((double[]) a)[i] = (Double) item;
    }

    private static int length(Object a) {
        if (a instanceof boolean[]) return ((boolean[]) a).length;
        if (a instanceof byte[]) return ((byte[]) a).length;
        if (a instanceof char[]) return ((char[]) a).length;
        if (a instanceof short[]) return ((short[]) a).length;
        if (a instanceof int[]) return ((int[]) a).length;
        if (a instanceof long[]) return ((long[]) a).length;
        if (a instanceof float[]) return ((float[]) a).length;
        if (a instanceof double[]) return ((double[]) a).length;
        return -1;
    }
}
