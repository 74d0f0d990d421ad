package org.pbshook.daemon.report;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecentRunsTest {
    @ParameterizedTest
    @CsvSource({
        "'', false",
        "F, true",
        "....F, false",
        "FFFFFFFFFF., false",
        "FFFFFFFFFF.F, true",
        "FF.FF.FF., true",
        "F.F.F.F., false",
        "..............................FFFFFFFFFFF, true",
        "FF.FFFFFFFFFFFFFFFFFFFFFF.........., false"
    })
    void aHookIsFailingWhileMostOfItsLastRunsFailAndItHasNotRecovered(String runs, boolean failing) {
        RecentRuns recent = new RecentRuns();
        runs.chars().forEach(run -> recent.add(run == 'F'));

        assertThat(recent.isFailing()).isEqualTo(failing);
    }
}
