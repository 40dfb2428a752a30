import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import type { Environment, Site } from "forge-agent";
import type { Tool } from "forge-agent/api";
import { z } from "zod";
import { anySignal, CappedOutput, messageOf } from "#kernel";
import { tool } from "../toolbox.js";

const DEFAULT_SECONDS = 120;
/** Long enough for a server to say that it is up, or to fail. */
const SETTLE_SECONDS = 1;
const MAX_WAIT_SECONDS = 600;

/**
 * Models write bash, and a small image may have only sh. Without --norc, bash takes the socket on its input for a
 * remote login, and runs the user's ~/.bashrc with whatever keys that exports.
 */
const BASH_OR_SH = 'command -v bash >/dev/null && exec bash --norc -c "$0"; exec /bin/sh -c "$0"';
const inBash = (command: string) => ["/bin/sh", "-c", BASH_OR_SH, command];

interface BackgroundJob {
  unread: CappedOutput;
  state: string;
  stopping: AbortController;
  ended: Promise<unknown>;
}

/** `signal` ends every command, and whatever any of them left running. */
export function shellTools(
  site: Pick<Site, "run">,
  { signal, limit, env }: { signal: AbortSignal; limit: number; env?: Environment },
): Tool[] {
  const jobs: BackgroundJob[] = [];
  const formatOutput = (output: string) => {
    const advice = output.length > limit ? "[Output was cut. Send it to a file in $TMPDIR, and grep that.]\n" : "";
    return `${stripVTControlCharacters(output).trimEnd()}\n${advice}`.replace(/^\n/, "");
  };

  const start = (command: string) => {
    const stopping = new AbortController();
    const until = anySignal(signal, stopping.signal);
    const onOutput = (text: string) => job.unread.add(text);
    const ended = site.run(inBash(command), { env, signal: until, lingerUntil: until, outputLimit: 2, onOutput }).then(
      ({ exitCode }) => `ended with exit code ${exitCode}`,
      (error: unknown) => (until.aborted ? "stopped" : `failed: ${messageOf(error)}`),
    );
    const job: BackgroundJob = {
      unread: new CappedOutput(limit),
      state: "running",
      stopping,
      ended: ended.then((state) => Object.assign(job, { state })),
    };
    return jobs.push(job);
  };
  const report = async (id: number, stop = false, wait = SETTLE_SECONDS) => {
    const job = jobs[id - 1];
    if (!job) throw new Error(`There is no job ${id}. Start one with bash and background: true.`);
    if (stop) job.stopping.abort();
    const waited = () => sleep(Math.min(wait, MAX_WAIT_SECONDS) * 1000, undefined, { ref: false });
    await (stop ? job.ended : Promise.race([job.ended, waited()]));
    const output = `${job.unread}`;
    job.unread = new CappedOutput(limit);
    return `${formatOutput(output)}[Job ${id}: ${job.state}]`;
  };

  return [
    tool({
      name: "bash",
      description:
        "Run a command in a new shell in the working folder, with no input. Start a server with background: true, on $PORT.",
      input: z.object({
        command: z.string().min(1),
        timeout: z.coerce.number().positive().optional().describe(`Seconds, default ${DEFAULT_SECONDS}`),
        background: z.boolean().optional(),
      }),
      async run({ command, timeout: seconds = DEFAULT_SECONDS, background }) {
        if (background) return report(start(command));
        const options = { env, seconds, signal, lingerUntil: signal, outputLimit: limit };
        const { output, exitCode, timedOut } = await site.run(inBash(command), options);
        const end = timedOut
          ? `Stopped after ${seconds} s. Give a longer timeout, or run it in the background.`
          : `Exit code ${exitCode ?? "none: a signal ended it"}`;
        return `${formatOutput(output)}[${end}]`;
      },
    }),
    tool({
      name: "job",
      description: "Get a background job's new output, or stop it.",
      input: z.object({
        id: z.coerce.number(),
        stop: z.boolean().optional(),
        // Quick polls of a slow, quiet job would count as making no progress.
        wait: z.coerce.number().optional().describe("Seconds to wait for its end"),
      }),
      run: ({ id, stop, wait }) => report(id, stop, wait),
    }),
  ];
}
