import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Repository } from "forge-agent";
import { git, readReceipt } from "#kernel";
import { FILES } from "../../demo/project.js";
import { SCRIPT } from "../../demo/script.js";
import { scriptedModel } from "../../testing/index.js";
import type { Call } from "../call.js";
import { runAndPrint } from "../engine.js";
import { formatReceipt } from "../reports/text.js";

export async function run(call: Call): Promise<number> {
  const log = (text: string) => (call.options.json ? call.log(text) : call.write(`${text}\n`));
  const cwd = await mkdtemp(join(tmpdir(), "forge-demo-"));
  const model = await scriptedModel(SCRIPT);
  // Keep the user's own model and git settings out of the demo.
  Object.assign(process.env, model.env, { FORGE_STRICT_OUTCOMES: "", GIT_CONFIG_GLOBAL: "/dev/null" });
  try {
    const repository = await makeProject(cwd);
    log("The model in this demo is scripted: it lies once, then tells the truth. Forge, git and the tests are real.\n");
    const session = await call.open({ cwd });
    const { ok } = await runAndPrint(call, session, { once: true });
    const receipt = await readReceipt(repository, await repository.resolve("main"));
    const { folder } = session.forge.cache;
    await session.close();
    await rm(folder, { recursive: true, force: true });
    if (receipt && !call.options.json)
      call.printStyled(receipt, `\nThe receipt on the landed commit:\n\n${formatReceipt(receipt)}`);
    log(`\nThe sample project is kept. To run its proof again: forge -C ${cwd} receipt CSV-1 --check`);
    return ok && receipt ? 0 : 1;
  } finally {
    await model.close();
  }
}

async function makeProject(cwd: string): Promise<Repository> {
  for (const [path, text] of Object.entries(FILES)) {
    await mkdir(dirname(join(cwd, path)), { recursive: true });
    await writeFile(join(cwd, path), text);
  }
  await git(["init", "--quiet", "--initial-branch=main"], { cwd });
  const repository = await Repository.open(cwd);
  await repository.git(["add", "--all"]);
  await repository.git(["commit", "--quiet", "--message=Split lines of CSV"], {
    env: await repository.identityEnvironment(),
  });
  return repository;
}
