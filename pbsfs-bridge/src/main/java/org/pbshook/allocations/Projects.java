package org.pbshook.allocations;

import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.pbshook.files.Sqlite;

/** The tables of projects and grants. */
public final class Projects {
    private final Sqlite database;

    Projects(Sqlite database) {
        this.database = database;
    }

    /** Empty for a project that has never had a grant. */
    public Optional<Project> find(String name) throws IOException {
        return database.first("SELECT * FROM project WHERE name = ?", this::readProject, name);
    }

    /** @throws IllegalArgumentException if the project has never had a grant */
    public Project require(String name) throws IOException {
        return find(name)
                .orElseThrow(() -> new IllegalArgumentException(
                        "project %s has no grant; pbshook allocation list shows the projects that have"
                                .formatted(name)));
    }

    public List<Project> all() throws IOException {
        return database.list("SELECT * FROM project ORDER BY name", this::readProject);
    }

    public Set<String> names() throws IOException {
        return Set.copyOf(database.list("SELECT name FROM project", row -> row.getString(1)));
    }

    List<String> namesInDebt() throws IOException {
        return database.list("SELECT name FROM project WHERE debt > 0", row -> row.getString(1));
    }

    /** Empty for a project that has never had a grant. */
    public Optional<Members> membersOf(String name) throws IOException {
        return database.first("SELECT members FROM project WHERE name = ?", row -> members(row.getString(1)), name);
    }

    boolean exists(String name) throws IOException {
        return database.first("SELECT 1 FROM project WHERE name = ?", _ -> true, name)
                .isPresent();
    }

    public Optional<Grant> grant(long id) throws IOException {
        return database.first("SELECT * FROM project_grant WHERE id = ?", Projects::readGrant, id);
    }

    /** Takes over another store's members and grants. What is known here already keeps its own spending. */
    public void copy(List<Project> projects) throws IOException {
        database.transaction(() -> {
            for (Project project : projects) {
                database.update(
                        "INSERT OR IGNORE INTO project (name, debt) VALUES (?, ?)", project.name(), project.debt());
                setMembers(project.name(), project.members());
                for (Grant grant : project.grants()) {
                    put(grant);
                }
            }
            return projects;
        });
    }

    /** Makes the project if it is new. */
    void setMembers(String project, Members members) throws IOException {
        database.update(
                "INSERT INTO project (name, members) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET members = ?2",
                project,
                String.join(",", members.names()));
    }

    long nextGrantId() throws IOException {
        return database.first("SELECT coalesce(max(id), 0) + 1 FROM project_grant", row -> row.getLong(1))
                .orElseThrow();
    }

    /** Adds a grant, or changes its amount and its days. */
    void put(Grant grant) throws IOException {
        database.update(
                """
                INSERT INTO project_grant VALUES (?1, ?2, ?3, ?4, ?5, ?6)
                ON CONFLICT DO UPDATE SET amount = ?3, first_day = ?5, last_day = ?6""",
                grant.id(),
                grant.project(),
                grant.amount(),
                grant.spent(),
                grant.validity().from().toString(),
                grant.validity().until().map(LocalDate::toString).orElse(null));
    }

    private Project readProject(ResultSet row) throws SQLException, IOException {
        String name = row.getString(1);
        List<Grant> grants = database.list("SELECT * FROM project_grant WHERE project = ?", Projects::readGrant, name);
        grants.sort(Grant.SPENDING_ORDER);
        return new Project(name, members(row.getString(2)), row.getLong(3), row.getLong(4), row.getLong(5), grants);
    }

    private static Members members(String stored) {
        return stored.isEmpty() ? Members.ANYONE : new Members(List.of(stored.split(",")));
    }

    private static Grant readGrant(ResultSet row) throws SQLException {
        Validity validity = new Validity(
                LocalDate.parse(row.getString(5)),
                Optional.ofNullable(row.getString(6)).map(LocalDate::parse));
        return new Grant(row.getLong(1), row.getString(2), row.getLong(3), row.getLong(4), validity);
    }
}
