import type { Language } from "forge-agent/kit";

export default {
  name: "java",
  extensions: [".java"],
  grammar: import.meta.resolve("@ast-grep/lang-java"),
  graph: new URL("./graph.js", import.meta.url).href,
  references: new URL("./references.js", import.meta.url).href,
  checks: new URL("./checks.js", import.meta.url).href,
  program: "javac",
  manifests: ["pom.xml", "build.gradle", "build.gradle.kts"],
  hasOnlyClassConstants: true,
  app: new URL("./app.js", import.meta.url).href,
  hostPaths: {
    tools: [".sdkman", ".jenv", ".jdks", "Library/Java"],
    credentials: [".m2/settings.xml", ".gradle/gradle.properties"],
  },
} satisfies Language;
