import { stripVTControlCharacters } from "node:util";
import Docker from "dockerode";
import { type Forge, StepFailed, UsageError } from "forge-agent";
import type { DockerEngine } from "forge-agent/api";
import { CappedOutput, messageOf } from "#kernel";
import { DOCKER } from "./settings.js";

type Progress = { stream?: string; error?: string; aux?: { ID?: string } };

const MEGABYTE = 2 ** 20;
const ANSWER_MS = 20_000;

export async function connect(forge: Forge): Promise<DockerEngine> {
  const { docker, processors } = await reach().catch((error: unknown) => {
    throw new UsageError(
      `No Docker engine answers (${messageOf(error)}). Start one, or point DOCKER_HOST at it; \`docker context ls\` shows where it is.`,
    );
  });
  const { memory_mb, cpus, pids } = forge.setting(DOCKER);
  return {
    docker,
    hardened: {
      ReadonlyRootfs: true,
      CapDrop: ["ALL"],
      SecurityOpt: ["no-new-privileges"],
      Memory: memory_mb * MEGABYTE,
      MemorySwap: memory_mb * MEGABYTE,
      NanoCpus: Math.round(Math.min(cpus, processors) * 1e9),
      PidsLimit: pids,
      Init: true,
    },
    async build(context, { onText, ...options }) {
      const output = new CappedOutput(4000);
      const show = ({ stream = "" }: Progress) => {
        output.add(stripVTControlCharacters(stream));
        onText(stripVTControlCharacters(stream));
      };
      const steps = await docker.buildImage(context, { forcerm: true, ...options }).then(
        (progress) =>
          new Promise<Progress[]>((resolve, reject) =>
            docker.modem.followProgress(progress, (error, all) => (error ? reject(error) : resolve(all)), show),
          ),
        (error: unknown): Progress[] => [{ error: messageOf(error) }],
      );
      options.abortSignal?.throwIfAborted();
      const error = steps.find((step) => step.error)?.error;
      const id = steps.findLast((step) => step.aux?.ID)?.aux?.ID;
      if (error || !id) throw new StepFailed(`The image did not build: ${error ?? "the build broke off"}\n${output}`);
      return id;
    },
  };
}

async function reach(): Promise<{ docker: Docker; processors: number }> {
  const { NCPU } = await new Docker({ timeout: ANSWER_MS }).info();
  return { docker: new Docker(), processors: NCPU };
}
