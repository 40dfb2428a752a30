import { execSync } from "node:child_process";
import { expect, test } from "vitest";
import { sideBySide, tell } from "../support/measure.ts";
import { Project } from "../support/project.ts";

const FILES = 12;

/** Each file's test keeps a core busy for a second. The change mends `clamp`, and adds a test to one file. */
const LANGUAGES = {
  python: {
    plain: "python3 -m pytest -q",
    files: { "pyproject.toml": '[project]\nname = "m"\nversion = "1"\n', ".gitignore": "__pycache__\n.pytest_cache\n" },
    code: (mended, round) => ({
      "m.py": `# ${round}\ndef clamp(n):\n    return ${mended ? "max(0, min(n, 9))" : "min(n, 9)"}\n`,
    }),
    test: (index, added) => ({
      [`test_m${index}.py`]: `import time\n\nfrom m import clamp\n\n\ndef test_slow():\n    end = time.process_time() + 1\n    while time.process_time() < end:\n        pass\n    assert clamp(12) == 9\n${added ? "\n\ndef test_low():\n    assert clamp(-4) == 0\n" : ""}`,
    }),
  },
  go: {
    plain: "go test -count=1 ./...",
    files: { "go.mod": "module m\n\ngo 1.21\n" },
    code: (mended, round) => ({
      "m.go": `package m\n\n// Clamp is in round ${round}.\nfunc Clamp(n int) int { return ${mended ? "max(0, min(n, 9))" : "min(n, 9)"} }\n`,
    }),
    test: (index, added) => ({
      [`m${index}_test.go`]: `package m\n\nimport (\n\t"testing"\n\t"time"\n)\n\nfunc TestSlow${index}(t *testing.T) {\n\tfor end := time.Now().Add(time.Second); time.Now().Before(end); {\n\t}\n\tif Clamp(12) != 9 {\n\t\tt.Fatal("high")\n\t}\n}\n${added ? '\nfunc TestLow(t *testing.T) {\n\tif Clamp(-4) != 0 {\n\t\tt.Fatal("low")\n\t}\n}\n' : ""}`,
    }),
  },
};

test.each(Object.keys(LANGUAGES))("verify against one plain run: %s", async (language) => {
  const { plain, files, code, test: testFile } = LANGUAGES[language];
  const project = new Project(
    Object.assign(
      { ...files, ...code(false, 0) },
      ...Array.from({ length: FILES }, (_, index) => testFile(index, false)),
    ),
  );
  const verify = async (round) =>
    expect(
      (await project.write({ ...code(true, round), ...testFile(0, true) }).verify(["--kind", "fix"])).codes,
    ).toEqual([]);
  await verify(-1);
  const [ours, theirs] = await sideBySide(3, verify, () => execSync(plain, { cwd: project.root }));
  tell(`forge verify, ${language}, baseline cached`, ours, theirs, "at most 1.3");
});
