package jitfuzz;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileInputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * Runs one program after another in a single JVM, each in a class loader of its own.
 *
 * <p>A message is a count of parts, then each part's length and bytes. A request holds the main class's name, the
 * number of its arguments, those, and a name and a class file for each class.
 * An answer holds the exit code, stdout and stderr. The oracle starts the JVM
 * with its own output turned away from stdout, which carries the answers.
 *
 * <p>The oracle embeds the compiled class, so this file must stay one class. Run ./build after changing it.
 */
public final class Runner extends ClassLoader implements Runnable {
    private static final BlockingQueue<byte[][]> REQUESTS = new LinkedBlockingQueue<>();

    private final Map<String, byte[]> classes = new HashMap<>();

    private Runner() {
        // The JDK's own classes, and not this one.
        super(getSystemClassLoader().getParent());
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        DataOutputStream answers =
                new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
        Thread reader = new Thread(new Runner());
        reader.setDaemon(true);
        reader.start();
        // The first message is empty, and says that the JVM has started.
        answer(answers);
        while (true) {
            answer(answers, new Runner().execute(REQUESTS.take()));
        }
    }

    /** Reads requests on a thread of its own, so that the JVM ends with the oracle even while a program hangs. */
    @Override
    public void run() {
        DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(FileDescriptor.in)));
        try {
            while (true) {
                byte[][] parts = new byte[in.readInt()][];
                for (int i = 0; i < parts.length; i++) {
                    parts[i] = new byte[in.readInt()];
                    in.readFully(parts[i]);
                }
                REQUESTS.add(parts);
            }
        } catch (IOException closed) {
            Runtime.getRuntime().halt(0);
        }
    }

    private static void answer(DataOutputStream out, byte[]... parts) throws IOException {
        out.writeInt(parts.length);
        for (byte[] part : parts) {
            out.writeInt(part.length);
            out.write(part);
        }
        out.flush();
    }

    private byte[][] execute(byte[][] request) throws IOException {
        String[] arguments = new String[Integer.parseInt(text(request[1]))];
        for (int i = 0; i < arguments.length; i++) {
            arguments[i] = text(request[2 + i]);
        }
        for (int i = 2 + arguments.length; i < request.length; i += 2) {
            classes.put(binaryName(request[i]), request[i + 1]);
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        PrintStream diagnostics = System.err;
        System.setOut(new PrintStream(out, true, "UTF-8"));
        System.setErr(new PrintStream(err, true, "UTF-8"));
        byte exitCode = 0;
        try {
            launch(loadClass(binaryName(request[0])), arguments);
        } catch (ReflectiveOperationException | LinkageError thrown) {
            System.err.print("Exception in thread \"main\" ");
            (thrown instanceof InvocationTargetException ? thrown.getCause() : thrown).printStackTrace();
            exitCode = 1;
        } finally {
            System.setErr(diagnostics);
        }
        return new byte[][] {{exitCode}, out.toByteArray(), err.toByteArray()};
    }

    /** As the launcher of Java 25, which asks for no public class, no static method and no parameter. */
    private static void launch(Class<?> program, String[] arguments) throws ReflectiveOperationException {
        Method main = findMain(program, String[].class);
        if (main == null) {
            main = findMain(program);
        }
        if (main == null) {
            throw new NoSuchMethodException("main");
        }
        Object receiver = null;
        if (!Modifier.isStatic(main.getModifiers())) {
            Constructor<?> constructor = program.getDeclaredConstructor();
            constructor.setAccessible(true);
            receiver = constructor.newInstance();
        }
        main.setAccessible(true);
        main.invoke(receiver, main.getParameterCount() == 0 ? new Object[0] : new Object[] {arguments});
    }

    private static Method findMain(Class<?> owner, Class<?>... parameters) {
        if (owner == null) {
            return null;
        }
        try {
            Method main = owner.getDeclaredMethod("main", parameters);
            return Modifier.isPrivate(main.getModifiers()) ? null : main;
        } catch (NoSuchMethodException inherited) {
            return findMain(owner.getSuperclass(), parameters);
        }
    }

    private static String text(byte[] bytes) {
        return new String(bytes, StandardCharsets.UTF_8);
    }

    private static String binaryName(byte[] internalName) {
        return text(internalName).replace('/', '.');
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes = classes.get(name);
        if (bytes == null) {
            throw new ClassNotFoundException(name);
        }
        return defineClass(name, bytes, 0, bytes.length);
    }
}
