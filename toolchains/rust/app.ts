import type { DetectApp } from "forge-agent/kit";

const detectApp: DetectApp = (read) =>
  read("src/main.rs") === undefined ? undefined : { name: "rust", command: "cargo run" };

export default detectApp;
