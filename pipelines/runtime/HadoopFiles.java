package factmill;

import java.io.IOException;
import java.io.InputStream;
import java.util.Iterator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.EtagSource;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.util.SerializableConfiguration;

/** See hadoop.py. Janino compiles this, so it has no generics and no lambdas. */
public class HadoopFiles implements FlatMapFunction {
    private final SerializableConfiguration conf;
    private final String[] shares;

    /** Paths are separated by one NUL and shares by two. */
    public HadoopFiles(Configuration conf, String shares) {
        this.conf = new SerializableConfiguration(conf);
        this.shares = shares.split("\0\0");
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

    /** Takes a share's number, and gives rows of that number, a file's number, a block of bytes and an error. */
    public Iterator call(Object number) {
        int share = ((Long) number).intValue();
        return new Blocks(conf.value(), share, shares[share].split("\0"));
    }

    static class Blocks implements Iterator {
        private final Configuration conf;
        private final int share;
        private final String[] paths;
        private int file = 0;
        private InputStream stream;

        Blocks(Configuration conf, int share, String[] paths) {
            this.conf = conf;
            this.share = share;
            this.paths = paths;
        }

        public boolean hasNext() {
            return file < paths.length;
        }

        public Object next() {
            Object[] row = {Integer.valueOf(share), Integer.valueOf(file), null, null};
            try {
                if (stream == null) {
                    Path path = new Path(paths[file]);
                    stream = path.getFileSystem(conf).open(path);
                }
                // Small blocks, because Spark puts thousands of rows in one Arrow batch.
                byte[] block = stream.readNBytes(4096);
                row[2] = block;
                if (block.length > 0) {
                    return RowFactory.create(row);
                }
            } catch (Exception error) {
                row[3] = error.toString();
            }
            org.apache.hadoop.io.IOUtils.closeStream(stream);
            stream = null;
            file++;
            return RowFactory.create(row);
        }
    }
}
