<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.pbshook</groupId>
    <artifactId>pbshook</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>bindings</artifactId>
  <description>The object model that hooks see, and its Python and JavaScript bindings</description>

  <dependencies>
    <dependency>
      <groupId>org.graalvm.polyglot</groupId>
      <artifactId>polyglot</artifactId>
      <version>${graalvm.version}</version>
    </dependency>
  </dependencies>
</project>
