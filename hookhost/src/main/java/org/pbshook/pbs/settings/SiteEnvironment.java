package org.pbshook.pbs.settings;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import org.pbshook.files.ParsedFile;
import org.pbshook.files.PbsConf;
import org.pbshook.prime.Holidays;
import org.pbshook.zone.LocalZone;

/** What the policies must know of a site that its server does not tell. */
public sealed interface SiteEnvironment {
    /** The sandbox's calendar, unless it is given another. */
    Holidays OFFICE_HOURS = Holidays.parse("YEAR 9999\nweekday 0600 1730\nsaturday none all\nsunday none all\n");

    Holidays holidays() throws IOException;

    /** The scheduler's time zone. */
    ZoneId zone();

    /** Whether a job is killed when it uses more memory than it asked for. */
    boolean enforcesMemory() throws IOException;

    /** The fixed environment of a sandbox. */
    record Fixed(Holidays holidays, ZoneId zone, boolean enforcesMemory) implements SiteEnvironment {
        public static Fixed builtIn() {
            return new Fixed(OFFICE_HOURS, LocalZone.ofProcess().id(), false);
        }
    }

    /** Read from PBS's files, since the server may be waiting for the hook that asks. */
    record Live(PbsConf conf, ParsedFile<Holidays> file, ZoneId zone) implements SiteEnvironment {
        public static Live of(PbsConf conf) throws IOException {
            return new Live(
                    conf,
                    new ParsedFile<>(holidaysIn(conf), Holidays::read),
                    conf.zone().id());
        }

        public static Path holidaysIn(PbsConf conf) {
            return conf.schedPriv().resolve(Holidays.FILE);
        }

        /** To the scheduler, a missing file is an empty one. */
        @Override
        public Holidays holidays() throws IOException {
            try {
                return file.get();
            } catch (NoSuchFileException _) {
                return Holidays.parse("");
            }
        }

        @Override
        public boolean enforcesMemory() throws IOException {
            return Cgroups.enforceMemory(conf);
        }
    }

    default boolean isPrime(Instant time) throws IOException {
        return holidays().calendar().isPrime(time.atZone(zone()));
    }
}
