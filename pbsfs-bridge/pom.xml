<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.pbshook</groupId>
    <artifactId>pbshook</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>pbsfs-bridge</artifactId>
  <description>PBS's own files, read and written without a script engine</description>

  <dependencies>
    <dependency>
      <groupId>org.pbshook</groupId>
      <artifactId>bindings</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
      <version>3.54.1.0</version>
    </dependency>
  </dependencies>
</project>
