import { moveCursor } from "node:readline";
import { type Instance, render } from "ink";
import type { ReactNode } from "react";

/** Ink wipes the user's scrollback when a frame is taller than the window, so it is never told the height. */
const stdout = new Proxy(process.stdout, {
  get(stream, name) {
    const value = name === "rows" ? Infinity : Reflect.get(stream, name);
    return typeof value === "function" ? value.bind(stream) : value;
  },
});

export const mount = (node: ReactNode): Instance => render(node, { stdout, exitOnCtrlC: false });

/** Unmounts an Ink instance, and erases its output. */
export function dismiss(instance: Instance): void {
  instance.rerender(null);
  instance.unmount();
  // Even an empty frame ends with a newline.
  moveCursor(process.stdout, 0, -1);
}

/** Ctrl-C reaches a raw terminal as a key. As with the signal, the first stops cleanly and the second at once. */
export function interruptible(outer: AbortSignal): { signal: AbortSignal; interrupt(): void } {
  const controller = new AbortController();
  const signal = AbortSignal.any([outer, controller.signal]);
  return { signal, interrupt: () => (signal.aborted ? process.exit(130) : controller.abort(new Error("Interrupted"))) };
}
