package org.pbshook.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

class RemoteClusterTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 499, 500, 501, 1500})
    void aListArrivesWholeAndInOrder(int size, @TempDir Path directory) throws IOException {
        Random random = new Random(size);
        List<PbsObject> jobs = IntStream.range(0, size)
                .mapToObj(i -> {
                    Map<String, String> attributes = new LinkedHashMap<>();
                    random.ints(random.nextInt(6), 0, 20).forEach(n -> attributes.put("Variable_List.V" + n, "v" + i));
                    return new PbsObject(ObjectKind.JOB, i + ".head", attributes);
                })
                .toList();
        Path socket = directory.resolve("socket");
        try (var listener =
                        ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket));
                Connection near = Connection.to(socket);
                Connection far = new Connection(listener.accept())) {
            Thread.ofPlatform().daemon().start(() -> serve(far, jobs));
            List<PbsObject> received = new RemoteCluster(near, null).list(ObjectKind.JOB, "");
            // As text, so that the order of attributes counts too.
            assertThat(received).isEqualTo(jobs).hasToString(jobs.toString());
        }
    }

    private static void serve(Connection connection, List<PbsObject> jobs) {
        LookupPages pages = new LookupPages();
        Cluster cluster = mock(Cluster.class);
        when(cluster.list(ObjectKind.JOB, "")).thenReturn(jobs);
        try {
            while (true) {
                connection.send(
                        connection.receive() instanceof Message.Lookup lookup
                                ? pages.first(lookup, cluster)
                                : pages.next());
            }
        } catch (IOException _) {
            // The test is over.
        }
    }
}
