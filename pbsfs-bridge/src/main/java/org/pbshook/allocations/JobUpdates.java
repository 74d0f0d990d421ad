package org.pbshook.allocations;

/** Makes a job's reservations agree with what the server says of it. The caller holds a transaction. */
public record JobUpdates(AllocationStore store, Pricing pricing) {
    private static final Set<String> OVER = Set.of("F", "X", "M");

    /**
     * @param difference what the job has reserved now, less what it had
     * @param runsOver the runs that have ended, or that never began. They stay reserved, since a charge may be on its way.
     */
    public record Result(String project, long difference, List<Reservation> runsOver) {}

    /**
     * @param found empty if the server no longer has the job
     * @param asked when the server was asked, in seconds since 1970. What was reserved since then stays.
     */
    public Result update(String id, Optional<PbsObject> found, long asked) throws IOException {
        List<Reservation> old = store.reservations().ofJob(id);
        Optional<PbsObject> job = found.filter(each -> !OVER.contains(JobAttributes.state(each)));
        List<Reservation> wanted = job.isPresent() ? wantedFor(job.get(), old, asked) : List.of();
        List<Reservation> runsOver = new ArrayList<>();
        long difference = 0;
        for (Reservation held : old) {
            if (wanted.contains(held) || (held.kind() == Reservation.Kind.REQUEST && held.time() >= asked)) {
                continue;
            }
            if (held.kind() == Reservation.Kind.RUN && wanted.stream().noneMatch(each -> each.name().equals(held.name()))) {
                runsOver.add(held);
            } else {
                store.reservations().remove(held);
                difference -= held.amount();
            }
        }
        for (Reservation reservation : wanted) {
            if (!old.contains(reservation)) {
                store.reservations().put(reservation);
                difference += reservation.amount();
            }
        }
        String project = Stream.concat(wanted.stream(), old.stream()).map(Reservation::project).findFirst().orElse("");
        return new Result(project, difference, runsOver);
    }

    /** Notes in the history that an update found what no event or record had told. */
    public void recordRepair(String id, Result result, ZonedDateTime now) throws IOException {
        String detail = "%s %s hours".formatted(result.difference() > 0 ? "reserved" : "freed", Hours.format(Math.abs(result.difference())));
        store.history().add(
                new History.Change(result.project(), History.Kind.REPAIR, 0, 0, id, "", detail),
                new Origin(now, "periodic check", "the server's job differed from its reservation", ""));
    }

    /** Has the grants that have become valid pay their projects' debts. */
    public void payDebts(LocalDate day) throws IOException {
        for (Project project : store.projects().all()) {
            if (project.debt() > 0) {
                store.payments().payDebt(project.name(), day);
            }
        }
    }

    static long creationTime(PbsObject job) {
        return job.get("ctime").map(Long::parseLong).orElse(0L);
    }

    private List<Reservation> wantedFor(PbsObject job, List<Reservation> old, long asked) throws IOException {
        JobCost cost = pricing.of(job);
        if (!store.projects().exists(cost.project())) {
            return List.of();
        }
        List<Reservation> wanted = new ArrayList<>();
        boolean started = JobAttributes.hasStarted(job);
        // A subjob that waits is one of its array's remaining indices.
        if (!JobId.parse(job.name()).isSubjob()) {
            wanted.add(waiting(job, started ? cost.withRuns(0) : cost, old));
        }
        if (started) {
            String name = Reservation.runName(job, 0);
            Optional<Reservation> run = old.stream().filter(held -> held.name().equals(name)).findFirst();
            // The run keeps the rate that it started with, but an operator may change its walltime.
            JobCost present = new JobCost(cost.project(), cost.user(), run.map(Reservation::rate).orElse(cost.rate()), cost.walltime(), 1);
            long start = run.map(Reservation::time).or(() -> job.get("stime").map(Long::valueOf)).orElse(asked);
            if (run.isPresent() || store.history().withKey(Charges.keyOf(new JobRun(job))).isEmpty()) {
                wanted.add(Reservation.of(Reservation.Kind.RUN, name, job.name(), present, start));
            }
        }
        return wanted;
    }

    private Reservation waiting(PbsObject job, JobCost cost, List<Reservation> old) throws IOException {
        Optional<Reservation> known = old.stream().filter(held -> held.kind() == Reservation.Kind.JOB).findFirst();
        Reservation waiting = Reservation.of(Reservation.Kind.JOB, job.name(), job.name(), cost, 0);
        if (known.isEmpty()) {
            store.reservations().removeSubmission(cost, creationTime(job));
            return waiting;
        }
        // A log does not tell which of an array's subjobs remain, so in a replay they are counted down.
        boolean isUncounted = JobId.parse(job.name()).isArray() && job.get(Pricing.REMAINING).isEmpty();
        boolean isDeferred = JobAttributes.state(job).equals("W")
                && job.get("Execution_Time").equals(Optional.of(Long.toString(known.get().time())));
        return waiting.with(isUncounted ? known.get().runs() : cost.runs(), isDeferred ? known.get().time() : 0);
    }
}
