package org.pbshook.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.pbshook.model.Deadline;

class SqliteTest {
    /** With this lock timeout, a wait that ignored its deadline would never end. */
    private static final Sqlite.Format FORMAT = new Sqlite.Format(
            1, "CREATE TABLE note (text TEXT)", List.of("journal_mode = WAL"), Duration.ofDays(1), "notes are lost.");

    @TempDir
    Path directory;

    private Path file;
    private DatabaseHolder<Sqlite> holder;

    @BeforeEach
    void prepare() {
        file = directory.resolve("notes.db");
        holder = new DatabaseHolder<>(file, FORMAT.lockTimeout(), () -> new Sqlite(Sqlite.createPrivate(file), FORMAT));
    }

    @AfterEach
    void close() throws IOException {
        holder.close();
    }

    private static int add(Sqlite database, String text) throws IOException {
        return database.transaction(() -> database.update("INSERT INTO note VALUES (?)", text));
    }

    private static List<String> notes(Sqlite database) throws IOException {
        return database.list("SELECT text FROM note", row -> row.getString(1));
    }

    private Path backup(String text) throws IOException {
        Path backup = directory.resolve("backup");
        try (Sqlite other = new Sqlite(backup, FORMAT)) {
            add(other, text);
        }
        return backup;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWaitForAnotherThreadOrConnectionEndsAtTheDeadline(boolean sameConnection) throws IOException {
        Sqlite owner = holder.get();
        try (Sqlite second = new Sqlite(file, FORMAT)) {
            owner.transaction(() -> CompletableFuture.supplyAsync(() -> assertThatIOException()
                            .isThrownBy(() -> Deadline.after(Duration.ofMillis(30))
                                    .apply(() -> add(sameConnection ? owner : second, "late"))))
                    .join());
            add(second, "next");
        }
        assertThat(notes(owner)).containsExactly("next");
    }

    @Test
    void aTransactionThatOutlastsItsDeadlineIsNotCommitted() throws IOException {
        Sqlite database = holder.get();
        Deadline deadline = Deadline.after(Duration.ofMillis(100));
        assertThatIOException()
                .isThrownBy(() -> deadline.apply(() -> database.transaction(() -> {
                    add(database, "late");
                    while (!deadline.hasPassed()) {
                        LockSupport.parkNanos(deadline.left().toNanos());
                    }
                    return true;
                })))
                .withMessageContaining("has run out");
        add(database, "next");
        assertThat(notes(database)).containsExactly("next");
    }

    @Test
    void aFileThatIsReplacedOrRemovedWhileOpenIsOpenedAfresh() throws IOException {
        add(holder.get(), "old");
        Path moved = Files.move(file, directory.resolve("moved"));
        Files.move(backup("saved"), file);
        assertThat(notes(holder.get())).containsExactly("saved");
        try (Sqlite old = new Sqlite(moved, FORMAT)) {
            assertThat(notes(old)).containsExactly("old");
        }
        add(holder.get(), "more");
        Files.delete(file);
        assertThat(notes(holder.get())).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"header", "page", "table", "directory"})
    void damageIsNamedWithItsFixUntilTheFileIsRepaired(String kind) throws IOException {
        try (Sqlite first = new Sqlite(file, FORMAT)) {
            first.update(kind.equals("table") ? "DROP TABLE note" : "INSERT INTO note VALUES ('old')");
        }
        byte[] bytes = Files.readAllBytes(file);
        if (kind.equals("directory")) {
            Files.delete(file);
            Files.createDirectory(file);
        } else if (!kind.equals("table")) {
            Arrays.fill(bytes, kind.equals("page") ? bytes.length / 2 : 0, bytes.length, (byte) 0x77);
            Files.write(file, bytes);
        }
        assertThatThrownBy(() -> notes(holder.get()))
                .isInstanceOf(DamagedDatabaseException.class)
                .hasMessageContainingAll(file + ": the file is damaged", "Move notes.db away", "notes are lost.");
        for (int i = 0; i < 3; i++) {
            assertThatThrownBy(holder::get).isInstanceOf(DamagedDatabaseException.class);
        }
        Files.move(backup("saved"), file, StandardCopyOption.REPLACE_EXISTING);
        assertThat(notes(holder.get())).containsExactly("saved");
    }
}
