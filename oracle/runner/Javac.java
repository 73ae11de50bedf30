package jitfuzz;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import javax.tools.JavaCompiler;
import javax.tools.ToolProvider;

/**
 * Runs javac again and again in one JVM, where it takes a tenth of the time.
 *
 * <p>A message is a count of parts, then each part's length and bytes. A request holds javac's arguments. The answer is
 * empty if they compile, and else has one part, which is javac's complaint.
 *
 * <p>The oracle embeds the compiled class, so this file must stay one class. Run ./build after changing it.
 */
public final class Javac {
    public static void main(String[] unused) throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        DataInputStream in = new DataInputStream(new BufferedInputStream(System.in));
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(System.out));
        System.setOut(System.err);
        // The first message is empty, and says that the JVM has started.
        out.writeInt(0);
        while (true) {
            out.flush();
            String[] arguments = new String[in.readInt()];
            for (int i = 0; i < arguments.length; i++) {
                byte[] bytes = new byte[in.readInt()];
                in.readFully(bytes);
                arguments[i] = new String(bytes, StandardCharsets.UTF_8);
            }
            ByteArrayOutputStream said = new ByteArrayOutputStream();
            if (javac.run(null, said, said, arguments) == 0) {
                out.writeInt(0);
            } else {
                out.writeInt(1);
                out.writeInt(said.size());
                said.writeTo(out);
            }
        }
    }
}
