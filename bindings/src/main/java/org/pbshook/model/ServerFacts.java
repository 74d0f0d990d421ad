package org.pbshook.model;

import java.util.Map;

/**
 * What hooks know about their server without sending it a request.
 *
 * @param conf {@code pbs.pbs_conf}
 * @param host the short name of the server's host
 */
public record ServerFacts(Map<String, String> conf, String host, ResourceTable resources) {
    public String serverName() {
        return conf.getOrDefault("PBS_SERVER", host);
    }
}
