import type { DetectApp } from "forge-agent/kit";

const detectApp: DetectApp = (read) =>
  read("main.go") === undefined ? undefined : { name: "go", command: "go run ." };

export default detectApp;
