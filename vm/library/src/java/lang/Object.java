package java.lang;

public class Object {
    public Object() {}

    public final native Class<?> getClass();
    public native int hashCode();
    protected native Object clone() throws CloneNotSupportedException;

    public boolean equals(Object other) { return this == other; }
    public String toString() { return getClass().getName() + "@" + Integer.toHexString(hashCode()); }
    protected void finalize() throws Throwable {}

    /** With one thread there is nobody to wake, so only the check of ownership is left. */
    public final void notify() {
        if (!Thread.holdsLock(this)) throw new IllegalMonitorStateException("current thread is not owner");
    }

    public final void notifyAll() { notify(); }
}
