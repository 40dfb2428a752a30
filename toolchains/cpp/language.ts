import type { Language } from "forge-agent/kit";

export default {
  name: "cpp",
  extensions: [".cpp", ".cc", ".cxx", ".c++", ".c", ".h", ".hh", ".hpp", ".hxx", ".ipp", ".inl", ".tpp"],
  grammar: import.meta.resolve("@ast-grep/lang-cpp"),
  graph: new URL("./graph.js", import.meta.url).href,
  references: new URL("./references.js", import.meta.url).href,
  checks: new URL("./checks.js", import.meta.url).href,
  syntaxCheck: new URL("./syntax-check.js", import.meta.url).href,
  program: "cmake",
  manifests: ["CMakeLists.txt"],
  nestsManifests: true,
  testLibraries: ["gtest"],
  platformVariantExtensions: [".h"],
  hostPaths: {
    tools: [".vcpkg"],
  },
} satisfies Language;
