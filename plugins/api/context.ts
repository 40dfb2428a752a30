import type { Prompt, Site, TapContext } from "forge-agent";
import type { CodeGraph } from "./code-graph.js";

/** The `graph` service. */
export interface CodeGraphs {
  /** The code graph of a commit or a tree, given its id. */
  at(treeish: string): Promise<CodeGraph>;
  /** The source files that a task is about: those that it lists, or else those that its text names. */
  focusOf(graph: CodeGraph, task: Pick<Prompt, "epic" | "subtask">): string[];
}

/** The `search` service. */
export interface CodeSearch {
  /** Finds up to `limit` passages in a commit or a tree, best match first. */
  find(treeish: string, query: string, limit: number, context: TapContext): Promise<SearchResult>;
}

/** The passages that a code search found. */
export interface SearchResult {
  hits: { path: string; line: number; text: string }[];
  /** What the search could not do. */
  caveat?: string;
}

/** The `memory` service. */
export interface Memory {
  /** Past changes that resemble a task, best match first. */
  similar(task: string): PastChange[];
  /** The lessons that match a task, best first, followed by the newest general ones. */
  lessons(task: string): Lesson[];
  /** Stores a lesson. Without `about`, it applies to every task. */
  addLesson(lesson: Pick<Lesson, "text" | "source"> & Partial<Lesson> & { epic?: string }): void;
}

/** A commit that the memory holds. */
export interface PastChange {
  commit: string;
  title: string;
  summary: string;
  files: string[];
  /** Lines added plus lines deleted. */
  lines: number;
  /** Set only if Forge built the change. */
  attempts?: number;
}

/** Advice for later tasks. */
export interface Lesson {
  /** What to do next time. */
  text: string;
  /** The task that it came from, which later tasks are matched against. If empty, it applies to every task. */
  about: string;
  files: string[];
  /** The name of the plugin that added it. */
  source: string;
}

/** The `mcp` service. */
export interface McpContextServer {
  /** Starts an MCP server on loopback that answers about one worktree. It stops when that worktree is closed. */
  serve(site: Site, emit?: TapContext["emit"]): Promise<{ name: string; url: string; headers: Record<string, string> }>;
}
