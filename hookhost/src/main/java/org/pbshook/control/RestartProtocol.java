package org.pbshook.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.pbshook.files.PbsConf;
import org.pbshook.format.Json;
import org.pbshook.process.Alarm;
import org.pbshook.protocol.Message;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has the running daemon start its own successor, which so keeps its service, environment and log. The two ends can be
 * of different versions: one sends a line with the launcher and its options as a JSON array, the other a process id.
 */
public final class RestartProtocol {
    private static final String REPLACE = "--replace";
    private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);
    private static final Logger LOG = LoggerFactory.getLogger(RestartProtocol.class);

    private RestartProtocol() {}

    /**
     * @param options for {@code serve}; empty to keep the running daemon's
     * @return the successor's process id, once it has taken over
     */
    public static long request(PbsConf conf, Path launcher, List<String> options)
            throws IOException, InterruptedException {
        StateDirectory state = StateDirectory.of(conf);
        Failover failover = Failover.of(conf);
        Path lock = failover.fileOfThisHost(state.lock());
        state.requireAccess();
        if (DaemonLock.holder(lock).isEmpty()) {
            throw new IOException("no daemon is running; start one with pbshook serve --hooks DIR");
        }
        List<String> words = new ArrayList<>(List.of(launcher.toString()));
        words.addAll(options);
        long pid = ask(failover.fileOfThisHost(state.controlSocket()), words);
        while (DaemonLock.holder(lock)
                .filter(holder -> holder.process().pid() == pid)
                .isEmpty()) {
            if (ProcessHandle.of(pid).isEmpty()) {
                throw new IOException("the new daemon did not start, so the old one goes on; its log says why");
            }
            Thread.sleep(POLL_INTERVAL);
        }
        return pid;
    }

    /** Whether this host's daemon would not understand this version's forwarder. */
    public static boolean isNeeded(PbsConf conf) throws IOException {
        Optional<DaemonLock.Holder> daemon = DaemonLock.holder(
                Failover.of(conf).fileOfThisHost(StateDirectory.of(conf).lock()));
        return daemon.filter(holder -> holder.protocol() != Message.PROTOCOL).isPresent();
    }

    /** @param currentOptions the options that this daemon was started with */
    public static void serve(SocketChannel channel, List<String> currentOptions) throws IOException {
        List<String> words = List.of(Json.MAPPER.readValue(readLine(channel), String[].class));
        List<String> command = new ArrayList<>(words.size() > 1 ? words.subList(1, words.size()) : currentOptions);
        command.remove(REPLACE);
        command.addAll(0, List.of(words.getFirst(), "serve", REPLACE));
        LOG.info("starting a successor: {}", String.join(" ", command));
        writeLine(
                channel,
                Long.toString(new ProcessBuilder(command).inheritIO().start().pid()));
    }

    private static long ask(Path socket, List<String> words) throws IOException {
        try (Alarm alarm = new Alarm("restart");
                SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            alarm.set(ANSWER_TIMEOUT, Thread.currentThread()::interrupt);
            writeLine(channel, Json.MAPPER.writeValueAsString(words));
            return Long.parseLong(readLine(channel));
        } catch (IOException e) {
            throw new IOException("the daemon did not start a successor; is it frozen, or still starting? " + e, e);
        }
    }

    private static String readLine(SocketChannel channel) throws IOException {
        return Optional.ofNullable(new BufferedReader(Channels.newReader(channel, UTF_8)).readLine())
                .orElseThrow(() -> new IOException("the connection ended"));
    }

    private static void writeLine(SocketChannel channel, String line) throws IOException {
        Channels.newOutputStream(channel).write((line + "\n").getBytes(UTF_8));
    }
}
