package java.lang;

public class Thread {
    private Thread() {}

    public static native boolean holdsLock(Object object);
}
