import type { Forge, ProjectFiles, Recipe, Toolchain } from "forge-agent";
import { digest, type Project, type ProjectHandle } from "#kernel";
import { readCandidates } from "./candidates.js";
import { chooseRecipe, type Options, unlessFailed } from "./choose.js";
import type { Languages } from "./classify.js";
import { followMoves, listMissing, type Origin, readOrigin } from "./moved-files.js";
import { NOTHING } from "./probe.js";

type Request = { signal: AbortSignal; isolation?: string };

/** The last choice for a project. It holds while `key` is the same, or with `tree`, only for that tree. */
interface Stored {
  key: string;
  tree?: string;
  recipe?: Recipe;
  origin?: Origin;
}

const nameOf = ({ toolchain, path }: Project) => `${toolchain.name} ${digest(path)}`;

export const isConfigured = ({ overridden: { setup, build, test } }: Project): boolean =>
  Boolean(setup ?? build ?? test);

export async function loadLanguages(forge: Pick<Forge, "toolchains">, toolchain: Toolchain): Promise<Languages> {
  const own = (await toolchain.recipes?.()) ?? { readCommand: () => undefined };
  const others = await Promise.all(forge.toolchains.map((one) => (one === toolchain ? undefined : one.recipes?.())));
  return { own, all: [own, ...others.flatMap((rules) => rules ?? [])] };
}

/** Chooses each project's recipe, and remembers the choice. */
export class Recipes {
  constructor(private readonly forge: Forge) {}

  latest(project: Project, request: Pick<Request, "isolation">): Recipe | undefined {
    return isConfigured(project) ? undefined : this.choices.get(this.slotOf(project, request))?.recipe;
  }

  async choose(project: ProjectHandle, request: Request): Promise<Recipe | undefined> {
    // A project that the change brings has no recipe on the base.
    if (isConfigured(project) || project.tree.paths.length === 0) return undefined;
    const slot = this.slotOf(project, request);
    const options = await this.readOptions(project, request);
    if (!options.learned && options.candidates.length === 0 && !options.guessesBuild) {
      this.forget(project, request);
      return undefined;
    }
    const decide = async () => {
      const key = digest([
        options,
        project.commands,
        this.forge.config.project,
        listManifests(project),
        await project.tools(),
      ]);
      const known = this.choices.get(slot);
      if (known?.key === key && (known.tree ?? project.top.id) === project.top.id) return known.recipe;
      const { recipe, run } = await chooseRecipe(project, options);
      // If nothing works, or the build doesn't, the code may be at fault, and the next base is worth another try.
      const isLasting = run.state === "ran" && recipe?.commands.build !== NOTHING;
      const origin = recipe && readOrigin(recipe, options.candidates, project.top, project.path);
      this.choices.putSync(slot, { key, recipe, origin, tree: isLasting ? undefined : project.top.id });
      return recipe;
    };
    // If a tool is missing, the proof itself says so.
    return unlessFailed(this.forge.cache.locks.withLock(`recipe ${slot}`, request.signal, decide));
  }

  async follow(recipe: Recipe, head: Project & ProjectFiles, request: Pick<Request, "isolation">): Promise<Recipe> {
    const origin = this.choices.get(this.slotOf(head, request))?.origin;
    const missing = origin ? listMissing(origin, head.top) : [];
    if (!origin || missing.length === 0) return recipe;
    const candidates = await readCandidates(head, await loadLanguages(this.forge, head.toolchain));
    return followMoves(recipe, { origin, missing, project: head.path }, candidates);
  }

  /** Has the next `choose` try every recipe again. */
  forget(project: Project, request: Pick<Request, "isolation"> = {}): void {
    const slot = this.slotOf(project, request);
    if (this.choices.get(slot)) this.choices.removeSync(slot);
  }

  /** Adds a recipe that no file of the project gives. It must still win its trial. */
  learn(project: Project, recipe: Recipe): void {
    this.learned.putSync(`learned ${nameOf(project)}`, recipe);
  }

  /** A recipe is a repository's text, so it runs only in a sandbox. */
  isSandboxed({ isolation = this.forge.config.isolation }: Pick<Request, "isolation"> = {}): boolean {
    return isolation !== "none";
  }

  private async readOptions(project: ProjectHandle, request: Request): Promise<Options> {
    const rules = await project.toolchain.recipes?.();
    const guessesBuild = (await rules?.guessesBuild?.(project.tree, project.commands)) ?? false;
    if (!this.isSandboxed(request)) return { candidates: [], guessesBuild };
    const candidates = await readCandidates(project, await loadLanguages(this.forge, project.toolchain));
    return {
      learned: this.learned.get(`learned ${nameOf(project)}`),
      candidates,
      guessesBuild,
      guessesPackages: rules?.guessesPackages,
    };
  }

  private slotOf(project: Project, request: Pick<Request, "isolation">): string {
    return `${nameOf(project)} ${this.isSandboxed(request)}`;
  }

  private get choices() {
    return this.forge.cache.table<Stored>("recipes");
  }

  private get learned() {
    return this.forge.cache.table<Recipe>("recipes");
  }
}

/** The manifests, lock files and runner settings at the top of a project. */
const listManifests = ({ tree, toolchain }: ProjectHandle) =>
  tree.paths
    .filter((path) => !path.includes("/") && ["runner", "lock"].includes(toolchain.roleOf(path)))
    .map((path) => tree.blobId(path));
