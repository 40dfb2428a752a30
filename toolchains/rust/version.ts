import type { Environment, Workspace } from "forge-agent";
import { readVersion, requireTool } from "forge-agent/kit";
import { describeUnmet, filesAbove, type Pin, readPin, withVariables } from "#kit";

async function readRustPin(workspace: Workspace): Promise<Pin | undefined> {
  const [source] = filesAbove(workspace, /^rust-toolchain(\.toml)?$/);
  if (!source) return readPin(workspace, [], ["rust"]);
  const text = (await workspace.top.read(source)) ?? "";
  const range = (text.match(/^\s*channel\s*=\s*["']([\w.-]+)/m) ?? text.trim().match(/^([\w.-]+)$/))?.[1];
  return range ? { range, source } : undefined;
}

/** rustup supplies the pinned toolchain. If it can't, its default one serves. */
export async function selectRust(workspace: Workspace): Promise<{ env: Environment; unmet?: { needs: string } }> {
  const pin = await readRustPin(workspace);
  if (!pin || workspace.env.RUSTUP_TOOLCHAIN) return { env: {} };
  const env = { RUSTUP_TOOLCHAIN: pin.range };
  const version = await readVersion(withVariables(workspace, env), ["rustc", "--version"]);
  // Without rustup, the variable selects nothing.
  if (version && (!/^\d/.test(pin.range) || version.includes(` ${pin.range}`))) return { env };
  const usual = (await readVersion(workspace, "cd / && rustup default"))?.split(" ")[0];
  return { env: usual ? { RUSTUP_TOOLCHAIN: usual } : {}, unmet: describeUnmet("Rust", pin) };
}

export async function tools(workspace: Workspace): Promise<Record<string, string>> {
  const { env, unmet } = await selectRust(workspace);
  const [cargo, rustc] = await Promise.all([
    requireTool(withVariables(workspace, env), ["cargo", "--version"]),
    requireTool(withVariables(workspace, env), ["rustc", "--version"]),
  ]);
  return { cargo, rustc, ...unmet };
}
