package org.pbshook.offline.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.pbshook.chain.Decider;
import org.pbshook.chunks.JobRequest;
import org.pbshook.model.Select;
import org.pbshook.offline.sandbox.client.Assignments;
import org.pbshook.offline.sandbox.site.QmgrOutput;

/** The chunks that hooks are told to expect are those that the server makes. */
class CompletedRequestTest {
    private static final String SITE = """
            create resource ssd type=boolean,flag=h
            create node n1 resources_available.ncpus=8
            create node n2 resources_available.ncpus=8
            create queue workq queue_type=execution,enabled=true
            create queue pairs queue_type=execution,enabled=true,default_chunk.nchunk=2,default_chunk.ncpus=4
            set server default_queue=workq
            """;

    /** The rows for workq are a real server's, from {@code commands.jsonl}. Those for pairs follow PBS's source. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            workq | nodes=2:ppn=4,mem=3gb  | 2:ncpus=4:mem=1572864KB:mpiprocs=4
            workq | nodes=2,ncpus=8        | 2:ncpus=4
            workq | nodes=n1+n2:ppn=2      | 1:ncpus=1:host=n1+1:ncpus=2:host=n2:mpiprocs=2
            workq | nodes=2:ssd:ppn=2#excl | 2:ncpus=2:ssd=True:mpiprocs=2
            workq | nodes=2+1#ssd          | 2:ncpus=1:ssd=True+1:ncpus=1:ssd=True
            workq | nodes=2:n1:ssd         | 2:ncpus=1:ssd=True:host=n1
            pairs | ''                     | 2:ncpus=1
            pairs | walltime=10            | 1:ncpus=4
            pairs | select=mem=1gb         | 2:mem=1gb:ncpus=4
            """)
    void thePredictionAndTheSandboxGiveTheServersSchedselect(String queue, String resources, String schedselect) {
        Sandbox sandbox = new Sandbox(new QmgrOutput().add("site", SITE).toSite(), Decider.NONE);
        Map<String, String> asked = Assignments.resources(resources).stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));

        Select predicted = new Select(new JobRequest(queue, asked, true)
                .completedRequests(sandbox.cluster()).getFirst().chunks().stream()
                        .map(chunk -> new Select.Chunk(
                                Long.toString(chunk.count()),
                                List.copyOf(chunk.resources().entrySet())))
                        .toList());
        CommandResult result = sandbox.run(
                sandbox.user("alice"), "qsub -q " + queue + (resources.isEmpty() ? "" : " -l " + resources));

        assertThat(predicted).hasToString(schedselect);
        assertThat(result.status()).containsEntry("schedselect", schedselect);
    }
}
