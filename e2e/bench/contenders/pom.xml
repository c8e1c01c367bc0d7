<?xml version="1.0" encoding="UTF-8"?>
<!-- Names the jars of Kroxylicious and its validation filter. kroxylicious.ts copies them. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.kafka-gatekeeper</groupId>
  <artifactId>kroxylicious-jars</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>io.kroxylicious</groupId>
      <artifactId>kroxylicious-runtime</artifactId>
      <version>${kroxylicious.version}</version>
    </dependency>
    <dependency>
      <groupId>io.kroxylicious</groupId>
      <artifactId>kroxylicious-record-validation</artifactId>
      <version>${kroxylicious.version}</version>
    </dependency>
  </dependencies>
</project>
