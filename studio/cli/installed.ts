import { runProcess } from "forge-agent";

export const isInstalled = async (program: string): Promise<boolean> =>
  (await runProcess(["sh", "-c", 'command -v "$0"', program])).exitCode === 0;
