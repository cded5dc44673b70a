import java.net.URI;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.ReentrantLock;

/** The jobs of jobs.py. "lock" has a ReentrantLock and "mutex" a monitor; each runs beside an idle pool. */
public class Jobs {
    static final long NANOSECONDS = 1_500_000_000L, END = System.nanoTime() + NANOSECONDS;
    static final ReentrantLock guard = new ReentrantLock();
    static long sink;

    static void heavy() {
        for (int n = 0; n < 600_000; n++) sink = (sink * 31 + n) % 1000003;
    }

    static void light() {
        for (int n = 0; n < 200_000; n++) sink = (sink * 31 + n) % 1000003;
    }

    static void hot() {
        long spent = 0;
        for (long start; (start = System.nanoTime()) < END; light()) {
            heavy();
            spent += System.nanoTime() - start;
        }
        System.out.println((double) spent / NANOSECONDS);
    }

    static void update() {
        while (System.nanoTime() < END) {
            guard.lock();
            light();
            guard.unlock();
        }
    }

    static void updateInMonitor() {
        while (System.nanoTime() < END) synchronized (guard) { light(); }
    }

    static void inThreads(Runnable work) {
        for (int n = 0; n < 4; n++) new Thread(work).start();
    }

    static void fetchPrice(String url) throws Exception {
        while (System.nanoTime() < END) try (var reply = URI.create(url).toURL().openStream()) { reply.readAllBytes(); }
    }

    static void pause() throws Exception {
        while (System.nanoTime() < END) Thread.sleep(20);
    }

    static void build() {
        Object[] kept = new Object[1_000_000];
        for (long round = 0; System.nanoTime() < END; round++)
            for (int n = 0; n < 10_000; n++) kept[(int) ((round * 10_000 + n) * 7919 % kept.length)] = new Object[] {new int[4], new int[4]};
    }

    public static void main(String[] arguments) throws Exception {
        var pool = (ThreadPoolExecutor) Executors.newFixedThreadPool(4, work -> {
            Thread thread = new Thread(work);
            thread.setDaemon(true);
            return thread;
        });
        pool.prestartAllCoreThreads();
        switch (arguments[0]) {
            case "hot" -> hot();
            case "lock" -> inThreads(Jobs::update);
            case "mutex" -> inThreads(Jobs::updateInMonitor);
            case "downstream" -> fetchPrice(arguments[1]);
            case "sleep" -> pause();
            default -> build();
        }
    }
}
