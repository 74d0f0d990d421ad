package org.pbshook.offline.sandbox.client;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Turns qalter's arguments into a request. */
public record Qalter(Map<String, String> request, List<String> jobs) {
    public static Qalter parse(List<String> arguments, ClientEnvironment client) {
        Options options = Options.parse("a:A:c:e:h:j:k:l:m:M:N:o:p:r:R:S:u:W:P:", arguments);
        Map<String, String> request = new LinkedHashMap<>();
        for (Options.Option option : options.given()) {
            JobOptions.settings(option, client).forEach(setting -> request.put(setting.getKey(), setting.getValue()));
        }
        return new Qalter(request, options.operands(1, "qalter [options] job_identifier..."));
    }

    /** The request as it is sent. The client library checks it anew for each job. */
    public Map<String, String> verified(ClientEnvironment client) {
        Map<String, String> verified = new LinkedHashMap<>(request);
        JobOptions.verify(verified, client);
        return verified;
    }
}
