package factmill;

import java.io.IOException;
import java.util.Iterator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.EtagSource;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.util.SerializableConfiguration;

/** See hadoop.py. Janino compiles this, so it has no generics and no lambdas. */
public class HadoopFiles implements FlatMapFunction {
    private final SerializableConfiguration conf;

    public HadoopFiles(Configuration conf) {
        this.conf = new SerializableConfiguration(conf);
    }

    /** Returns the path, size and stamp of each entry, separated by NUL. A folder's size is "/". */
    public static String list(FileSystem system, Path path) throws IOException {
        FileStatus[] found = system.listStatus(path);
        StringBuilder text = new StringBuilder();
        for (int at = 0; at < found.length; at++) {
            text.append(found[at].getPath().toString()).append('\0');
            text.append(found[at].isDirectory() ? "/" : String.valueOf(found[at].getLen())).append('\0');
            text.append(found[at].isDirectory() ? "" : stamp(system, found[at])).append('\0');
        }
        return text.toString();
    }

    /** Returns a file's ETag, or else its checksum, or else nothing: a program can set a modification time. */
    public static String stamp(FileSystem system, FileStatus file) {
        try {
            Object mark = null;
            if (file instanceof EtagSource) {
                mark = ((EtagSource) file).getEtag();
            } else {
                mark = system.getFileChecksum(file.getPath());
            }
            return mark == null || mark.toString().isEmpty() ? "" : file.getModificationTime() + " " + mark;
        } catch (IOException error) {
            return "";
        }
    }

    /** Takes a row of `hadoop.FILES`, and gives rows of its number, its description, a block of bytes and an error. */
    public Iterator call(Object file) {
        return new Blocks(conf.value(), (Row) file);
    }

    static class Blocks implements Iterator {
        private final Configuration conf;
        private final Row file;
        private long left;
        private boolean ended = false;
        private FSDataInputStream stream;

        Blocks(Configuration conf, Row file) {
            this.conf = conf;
            this.file = file;
            this.left = file.getLong(4);
        }

        public boolean hasNext() {
            return !ended;
        }

        public Object next() {
            Object[] row = {file.get(0), null, null, null};
            try {
                if (stream == null) {
                    row[1] = file.get(1);
                    Path path = new Path(file.getString(2));
                    stream = path.getFileSystem(conf).open(path);
                    if (file.getLong(3) > 0) {
                        stream.seek(file.getLong(3));
                    }
                }
                // Small blocks, because Spark puts thousands of rows in one Arrow batch.
                byte[] block = stream.readNBytes((int) Math.min(4096L, left));
                left -= block.length;
                row[2] = block;
                if (block.length > 0) {
                    return RowFactory.create(row);
                }
            } catch (Exception error) {
                row[3] = error.toString();
            }
            org.apache.hadoop.io.IOUtils.closeStream(stream);
            ended = true;
            return RowFactory.create(row);
        }
    }
}
