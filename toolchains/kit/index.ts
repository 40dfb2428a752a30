// What plugins share: syntax queries, report parsers, and the parts of the proof that read source.

export * from "./backlog-file.js";
export * from "./completion.js";
export * from "./documentation.js";
export * from "./fast-forward.js";
export * from "./graph/index.js";
export * from "./json.js";
export * from "./linters/index.js";
export * from "./package-settings.js";
export * from "./places.js";
export * from "./plans.js";
export * from "./remote-job.js";
export * from "./reports/facts.js";
export * from "./reports/markdown.js";
export * from "./reports/plain-text.js";
export * from "./runners/index.js";
export * from "./secret.js";
export * from "./source/index.js";
export * from "./syntax.js";
export * from "./toml.js";
export * from "./yaml-list.js";
