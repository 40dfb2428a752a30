import type Docker from "dockerode";

/** The `docker` service. */
export interface DockerEngine {
  /** A connected dockerode client. */
  docker: Docker;
  /** The limits and security options that every container of Forge's gets. */
  hardened: Docker.HostConfig;
  /** Builds an image, and resolves to its id. Throws `StepFailed` with the build's output. */
  build(
    context: string | Docker.ImageBuildContext,
    options: Docker.ImageBuildOptions & { onText(text: string): void },
  ): Promise<string>;
}
