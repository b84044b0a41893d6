import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import weka.classifiers.trees.J48;
import weka.core.Instances;
import weka.core.converters.ConverterUtils.DataSource;

/** Prints the median seconds of a warm, in-process J48 fit on the ARFF file given. */
public class J48Timer {
    public static void main(String[] arguments) throws Exception {
        Instances data = DataSource.read(arguments[0]);
        data.setClassIndex(data.numAttributes() - 1);
        List<Double> warmUp = fits(data, 3.0, 1);
        // A fit this long has warmed itself up.
        List<Double> times = warmUp.get(0) > 20 ? warmUp : fits(data, 2.0, 3);
        Collections.sort(times);
        System.out.println(times.get(times.size() / 2));
    }

    private static List<Double> fits(Instances data, double seconds, int least) throws Exception {
        List<Double> times = new ArrayList<>();
        for (double spent = 0; spent < seconds || times.size() < least; ) {
            long start = System.nanoTime();
            new J48().buildClassifier(data);
            times.add((System.nanoTime() - start) / 1e9);
            spent += times.get(times.size() - 1);
        }
        return times;
    }
}
