package org.pbshook.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.pbshook.fairshare.DamagedUsageException;
import org.pbshook.fairshare.FairshareSettings;
import org.pbshook.fairshare.ResourceGroup;
import org.pbshook.fairshare.ShareNode;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.fairshare.UsageFile;
import org.pbshook.model.SafeText;
import org.pbshook.prime.Holidays;

/** The scheduler's files, in any layout and with any damage. */
class SchedulerFilesPropertyTest {
    private static final int ROUNDS = 1000;
    private static final String GROUPS = "# site\ng1 1 root 40\na 2 g1 50\nb 3 g1 50\ng2 4 root 60\nc 5 g2 60\n";
    private static final String HOLIDAYS =
            "* site\nYEAR 2027\nweekday 0600 1730\nsaturday none all\nsunday none all\n1 Jan 1 New Year\n185 Jul 4\n";
    private static final ZonedDateTime NEW_YEAR = LocalDate.of(2027, 1, 1).atStartOfDay(ZoneId.of("Europe/Berlin"));
    private static final String[] DAMAGE = {
        " ",
        "\t",
        "\n",
        "\r",
        "\r\n",
        "\0",
        "#",
        "*",
        "-",
        "0",
        "99",
        "99999999999999999999",
        "all",
        "root",
        "g1",
        ":",
        "\"",
        "\u001b[2J",
        "\u00ff",
        SafeText.BYTE_ORDER_MARK,
        "x".repeat(300)
    };

    private final Random random = new Random(8);

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private String damaged(String text) {
        StringBuilder damaged = new StringBuilder(text);
        for (int left = random.nextInt(1, 4); left > 0; left--) {
            int at = random.nextInt(damaged.length());
            damaged.replace(at, at + random.nextInt(5), pick(DAMAGE));
        }
        return damaged.toString();
    }

    /** The same fields, with other blanks, comments and empty lines between them. */
    private String laidOutAnew(String text) {
        return text.lines()
                .map(line -> pick("", "\n", "# note\n", " \t* note\n")
                        + pick("", " ", "\t")
                        + line.replace(" ", pick(" ", "\t", "  \t "))
                        + pick("", " ", "\t"))
                .collect(Collectors.joining("\n", "", pick("", "\n")));
    }

    private static ShareTree tree(ResourceGroup group, UsageFile usage) {
        return new ShareTree(FairshareSettings.parse(""), group, usage);
    }

    @Test
    void anyTreeOfGroupsReadsBackAndSharesOutTheWhole() {
        for (int round = 0; round < ROUNDS / 5; round++) {
            List<ResourceGroup.Declaration> declared = new ArrayList<>();
            StringBuilder text = new StringBuilder();
            for (int i = 0, count = random.nextInt(1, 30); i < count; i++) {
                int parent = random.nextInt(-1, i);
                var line = new ResourceGroup.Declaration(
                        pick("u", "g:u", "0", "A.b-") + i,
                        random.nextInt(600),
                        parent < 0 ? ResourceGroup.ROOT : declared.get(parent).name(),
                        random.nextInt(1, 1000));
                declared.add(line);
                text.append("%s %d %s %d\n"
                        .formatted(line.name(), line.id(), parent < 0 ? "root" : line.parent(), line.shares()));
            }
            ResourceGroup group = ResourceGroup.parse(laidOutAnew(text.toString()));
            assertThat(group).isEqualTo(new ResourceGroup(declared, List.of()));
            assertThat(tree(group, UsageFile.EMPTY).all().stream()
                            .filter(share -> !share.isGroup())
                            .mapToDouble(ShareNode::target)
                            .sum())
                    .isCloseTo(1, within(1e-5));
        }
    }

    @Test
    void eachLineOfADamagedResourceGroupIsTakenOrNamed() {
        for (int round = 0; round < ROUNDS; round++) {
            String text = damaged(GROUPS);
            ResourceGroup group = ResourceGroup.parse(text);
            long lines = List.of(text.split("\n")).stream()
                    .filter(line -> !line.matches("(?s)\\s*([#*].*)?"))
                    .count();
            assertThat((long) group.declarations().size() + group.problems().size())
                    .as(text)
                    .isGreaterThanOrEqualTo(lines);
            assertThat(group.problems()).allMatch(problem -> problem.matches("resource_group:[0-9]+: \\P{Cc}+"));
            assertThat(tree(group, UsageFile.EMPTY).all())
                    .hasSize(group.declarations().size() + 2);
        }
    }

    @Test
    void resourceGroupIsMeasuredInBytesAndNamesAByteOrderMark() {
        String comment = "# " + "é".repeat(130);
        assertThat(ResourceGroup.parse(comment).problems())
                .singleElement()
                .asString()
                .endsWith("after 255 bytes)");
        for (String text : List.of(GROUPS, "a 2 root 1")) {
            assertThat(ResourceGroup.parse("\uFEFF" + text).problems())
                    .singleElement()
                    .asString()
                    .startsWith("resource_group:1: PBS takes the byte-order mark");
        }
    }

    @Test
    void aUsageFileWithChangedBytesIsDamagedOrKeepsWhatItLoads() throws DamagedUsageException {
        byte[] whole = UsageFile.of(1_800_000_000, Map.of("a", 2.5, "g1", 7.0, "stranger", 1e9))
                .encode();
        int loaded = 0;
        for (int round = 0; round < ROUNDS; round++) {
            byte[] bytes = whole.clone();
            random.ints(random.nextInt(1, 6), 0, bytes.length).forEach(at -> bytes[at] = (byte) random.nextInt());
            UsageFile file;
            try {
                file = UsageFile.parse(bytes, Path.of("usage"));
            } catch (DamagedUsageException e) {
                assertThat(e).hasMessageContaining("usage");
                continue;
            }
            loaded++;
            assertThat(UsageFile.parse(file.encode(), Path.of("usage")).byEntity())
                    .isEqualTo(file.byEntity());
            assertThat(tree(ResourceGroup.parse(GROUPS), file).problems())
                    .hasSize(file.entries().size() - file.byEntity().size());
        }
        assertThat(loaded).isBetween(ROUNDS / 2, ROUNDS - 1);
    }

    @Test
    void theLayoutOfHolidaysDoesNotMatter() {
        Holidays clean = Holidays.parse(HOLIDAYS);
        for (int round = 0; round < ROUNDS / 5; round++) {
            Holidays read = Holidays.parse(laidOutAnew(HOLIDAYS));
            assertThat(read.misreadings()).isEmpty();
            for (int day : List.of(1, 2, 3, 4, 185, random.nextInt(1, 365))) {
                ZonedDateTime now = NEW_YEAR.withDayOfYear(day).plusHours(random.nextInt(24));
                assertThat(read.calendar().nextChange(now))
                        .isEqualTo(clean.calendar().nextChange(now));
            }
        }
    }

    @Test
    void damagedHolidaysStillGiveACalendar() {
        for (int round = 0; round < ROUNDS; round++) {
            String text = damaged(HOLIDAYS);
            Holidays holidays = Holidays.parse(text);
            assertThat(holidays.misreadings(NEW_YEAR.toLocalDate()))
                    .as(text)
                    .allMatch(found -> found.line() <= text.split("\n").length
                            && (found.cause() + found.fix()).matches("\\P{Cc}+"));
            ZonedDateTime now = NEW_YEAR.plusMinutes(random.nextInt(365 * 1440));
            holidays.calendar()
                    .nextChange(now)
                    .ifPresent(next -> assertThat(holidays.calendar().isPrime(next))
                            .as(text)
                            .isNotEqualTo(holidays.calendar().isPrime(now)));
        }
    }

    @Test
    void schedConfigReadsTheSameInAnyLayoutAndSurvivesDamage() {
        String text = "fair_share: true ALL\nfairshare_usage_res: \"ncpus*walltime\"\nfairshare_decay_time: 06:00:00\n"
                + "fairshare_decay_factor: 0.9\nunknown_shares: 10\n";
        FairshareSettings clean = FairshareSettings.parse(text);
        for (int round = 0; round < ROUNDS; round++) {
            assertThat(FairshareSettings.parse(laidOutAnew(text).replace("\n", pick("\n", "\r\n"))))
                    .isEqualTo(clean);
            assertThat(FairshareSettings.parse(damaged(text)).decay().factor()).isStrictlyBetween(0f, 1f);
        }
    }
}
