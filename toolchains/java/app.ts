import type { DetectApp } from "forge-agent/kit";

const ADDRESS = 'SERVER_ADDRESS="$HOST" SERVER_PORT="$PORT"';

const detectApp: DetectApp = (read) => {
  if (read("pom.xml")?.includes("spring-boot")) return { name: "spring", command: `${ADDRESS} mvn -q spring-boot:run` };
  const usesGradle = ["build.gradle", "build.gradle.kts"].some((file) =>
    read(file)?.includes("org.springframework.boot"),
  );
  return usesGradle ? { name: "spring", command: `${ADDRESS} gradle bootRun` } : undefined;
};

export default detectApp;
