import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { BIN, tempFolder, until } from "../support/project.ts";

/** The real command in a real terminal of 80 by 24, on a tmux server of its own that ends with the test. */
export function inTerminal(args, { cwd, env = {} }) {
  const socket = join(tempFolder("tmux"), "s");
  const tmux = (...words) =>
    execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", socket, ...words], {
      encoding: "utf8",
      env: { ...process.env, CI: "", ...env },
    });
  const command = ["sh", "-c", '"$@"; echo "exit $?"; read _', "sh", process.execPath, BIN, ...args];
  tmux("new-session", "-d", "-x", "80", "-y", "24", "-c", cwd, ...command);
  onTestFinished(() => tmux("kill-server"));
  const screen = (...flags) => tmux("capture-pane", "-p", ...flags);
  const sees = (text) =>
    until(() => {
      const shown = screen();
      if (shown.includes(text)) return shown;
      if (/^exit \d/m.test(shown)) throw new Error(`It ended without showing "${text}":\n${shown}`);
    }, text);
  return {
    screen,
    sees,
    press: (...keys) => tmux("send-keys", ...keys),
    enter: (text) => tmux("send-keys", "-l", `${text}\r`),
    resize: (columns, rows) => tmux("resize-window", "-x", `${columns}`, "-y", `${rows}`),
  };
}
