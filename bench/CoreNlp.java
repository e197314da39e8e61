import edu.stanford.nlp.ling.CoreAnnotations;
import edu.stanford.nlp.naturalli.NaturalLogicAnnotations;
import edu.stanford.nlp.pipeline.Annotation;
import edu.stanford.nlp.pipeline.StanfordCoreNLP;
import edu.stanford.nlp.util.CoreMap;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Prints the seconds that a loaded and warm CoreNLP takes over some texts on every core, and the triples it found.
 *
 * <p>Arguments: the annotators, a file of texts to warm up on, and a file of texts to time. NUL parts the texts.
 */
class CoreNlp {
    public static void main(String[] arguments) throws Exception {
        Properties properties = new Properties();
        properties.setProperty("annotators", arguments[0]);
        StanfordCoreNLP pipeline = new StanfordCoreNLP(properties);
        triples(pipeline, arguments[1]);
        long began = System.nanoTime();
        long triples = triples(pipeline, arguments[2]);
        System.out.println((System.nanoTime() - began) / 1e9 + " " + triples);
    }

    static long triples(StanfordCoreNLP pipeline, String file) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());
        List<Future<Long>> counts = new ArrayList<>();
        for (String text : Files.readString(Path.of(file)).split("\0")) {
            counts.add(pool.submit(() -> triples(pipeline.process(text))));
        }
        pool.shutdown();
        long total = 0;
        for (Future<Long> count : counts) {
            total += count.get();
        }
        return total;
    }

    static long triples(Annotation document) {
        long count = 0;
        for (CoreMap sentence : document.get(CoreAnnotations.SentencesAnnotation.class)) {
            count += size(sentence.get(NaturalLogicAnnotations.RelationTriplesAnnotation.class));
            count += size(sentence.get(CoreAnnotations.KBPTriplesAnnotation.class));
        }
        return count;
    }

    static int size(Collection<?> triples) {
        return triples == null ? 0 : triples.size();
    }
}
