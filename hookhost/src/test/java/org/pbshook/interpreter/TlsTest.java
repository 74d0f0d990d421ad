package org.pbshook.interpreter;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsTest {
    private static final String CERTIFICATES = """
            set -e
            openssl req -x509 -newkey rsa:2048 -nodes -keyout ca.key -out ca.pem -subj /CN=site -addext keyUsage=keyCertSign
            openssl req -newkey rsa:2048 -nodes -keyout server.key -out request -subj /CN=db.example.org
            sign() { echo "$2" | openssl x509 -req -in request -CA ca.pem -CAkey ca.key -set_serial 1 -extfile /dev/stdin -out "$1"; }
            sign named.pem subjectAltName=DNS:db.example.org,IP:192.0.2.1
            sign plain.pem basicConstraints=CA:FALSE
            """;

    @Test
    void aSitesOwnAuthorityIsTrustedAndNamesAreCheckedAsOpenSslDoes(@TempDir Path directory) throws Exception {
        Process openssl = new ProcessBuilder("bash", "-c", CERTIFICATES)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(openssl.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(openssl.waitFor()).as(output).isZero();
        String script = "import os\nos.environ['DIRECTORY'] = '%s'\n".formatted(directory)
                + Files.readString(Path.of("src/test/resources/script/tls.py"));
        assertThat(ScriptFixture.logged(new ScriptFixture().python(script)))
                .containsExactly(
                        "right name: hello",
                        "wrong name: refused",
                        "unknown authority: refused",
                        "right address: hello",
                        "wrong address: refused",
                        "common name: hello",
                        "common name forbidden: refused");
    }
}
