package org.pbshook;

import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

/** A class's package says in which process it runs, and what it may use. */
class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("org.pbshook");

    @Test
    void packagesHaveNoCycles() {
        slices().matching("org.pbshook.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    /** Every other package is shared, and may use none of these. */
    @Test
    void eachProcessKeepsToItsOwnCodeAndTheSharedCode() {
        layeredArchitecture()
                .consideringAllDependencies()
                .layer("training")
                .definedBy("org.pbshook.training..")
                .layer("commands")
                .definedBy("org.pbshook.cli..")
                .layer("daemon")
                .definedBy("org.pbshook.daemon..")
                .layer("worker")
                .definedBy("org.pbshook.worker..")
                .layer("offline")
                .definedBy("org.pbshook.offline..")
                .layer("interpreter")
                .definedBy("org.pbshook.interpreter..")
                .whereLayer("training")
                .mayNotBeAccessedByAnyLayer()
                .whereLayer("commands")
                .mayOnlyBeAccessedByLayers("training")
                .whereLayer("daemon")
                .mayOnlyBeAccessedByLayers("commands", "training")
                .whereLayer("worker")
                .mayOnlyBeAccessedByLayers("training")
                .whereLayer("offline")
                .mayOnlyBeAccessedByLayers("commands", "training")
                .whereLayer("interpreter")
                .mayOnlyBeAccessedByLayers("worker", "offline", "commands", "training")
                .check(CLASSES);
    }
}
