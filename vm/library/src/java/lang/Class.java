package java.lang;

/** Made by the VM alone, once for each class, and without a constructor. */
public final class Class<T> implements java.io.Serializable {
    private int id;
    /** The last constant made of this enum, which links to the earlier ones. */
    Enum<?> lastConstant;

    private Class() {}

    public native String getName();
    public native Class<? super T> getSuperclass();
    public native Class<?> getComponentType();
    public native boolean isInterface();
    public native boolean isAssignableFrom(Class<?> other);
    public native T newInstance() throws InstantiationException, IllegalAccessException;
    static native <T> Class<T> primitive(char letter);
    private native String innerName();
    native void initialize();
    /** Public for the sake of java.util.Arrays. */
    public native Object newArray(int length);

    public boolean desiredAssertionStatus() { return false; }
    public boolean isArray() { return getComponentType() != null; }
    public boolean isPrimitive() { return !Object.class.isAssignableFrom(this); }
    public boolean isEnum() { return (Object) getSuperclass() == Enum.class; }
    public boolean isRecord() { return (Object) getSuperclass() == Record.class; }
    public boolean isAnonymousClass() { return "".equals(innerName()); }
    public boolean isInstance(Object object) { return object != null && isAssignableFrom(object.getClass()); }
    public Class<?> componentType() { return getComponentType(); }
    public String getTypeName() { return isArray() ? getComponentType().getTypeName() + "[]" : getName(); }
    public String toString() { return (isInterface() ? "interface " : isPrimitive() ? "" : "class ") + getName(); }

    public String getSimpleName() {
        if (isArray()) return getComponentType().getSimpleName() + "[]";
        String inner = innerName();
        return inner != null ? inner : getName().substring(getName().lastIndexOf('.') + 1);
    }

    public T cast(Object object) {
        if (object == null || isInstance(object)) return (T) object;
        throw new ClassCastException("Cannot cast " + object.getClass().getName() + " to " + getName());
    }

    public T[] getEnumConstants() {
        if (!isEnum()) return null;
        initialize();
        Object[] all = (Object[]) newArray(lastConstant == null ? 0 : lastConstant.ordinal() + 1);
        for (Enum<?> constant = lastConstant; constant != null; constant = constant.previous) {
            all[constant.ordinal()] = constant;
        }
        return (T[]) all;
    }
}
