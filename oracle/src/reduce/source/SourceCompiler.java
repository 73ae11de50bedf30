import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/**
 * Compiles one version of a source file after another. The arguments are the file, and then javac's options.
 *
 * <p>A message is a count of parts, then each part's length and bytes. A request is the text. An answer is the class
 * files, or nothing if the text does not compile. It ends when its stdin does.
 */
public final class SourceCompiler {
    public static void main(String[] args) throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        StandardJavaFileManager disk = javac.getStandardFileManager(null, null, StandardCharsets.UTF_8);
        List<String> options = Arrays.asList(args).subList(1, args.length);
        List<ByteArrayOutputStream> classes = new ArrayList<>();
        JavaFileManager memory = new ForwardingJavaFileManager<JavaFileManager>(disk) {
            @Override
            public JavaFileObject getJavaFileForOutput(Location to, String name, JavaFileObject.Kind kind, FileObject from) {
                return new SimpleJavaFileObject(URI.create("memory:///class"), kind) {
                    @Override
                    public OutputStream openOutputStream() {
                        classes.add(new ByteArrayOutputStream());
                        return classes.get(classes.size() - 1);
                    }
                };
            }
        };
        DataInputStream in = new DataInputStream(new BufferedInputStream(System.in));
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(System.out));
        while (true) {
            // The first answer is empty, and says that the JVM has started.
            out.writeInt(classes.size());
            for (ByteArrayOutputStream bytes : classes) {
                out.writeInt(bytes.size());
                bytes.writeTo(out);
            }
            out.flush();
            classes.clear();

            in.readInt();
            byte[] text = new byte[in.readInt()];
            in.readFully(text);
            JavaFileObject source = new SimpleJavaFileObject(new File(args[0]).toURI(), JavaFileObject.Kind.SOURCE) {
                @Override
                public CharSequence getCharContent(boolean ignoreErrors) {
                    return new String(text, StandardCharsets.UTF_8);
                }
            };
            try {
                if (!javac.getTask(new StringWriter(), memory, null, options, null, Arrays.asList(source)).call()) {
                    classes.clear();
                }
            } catch (RuntimeException javacDied) {
                classes.clear();
            }
        }
    }
}
