import { Project } from "./project.ts";

/** A test runner in the shell, for tests of the loop: each tests/*.sh is one test, and exit 77 skips it. */
const RUNNER = `status=0
echo '<testsuite name="tiny">' > "$FORGE_REPORT_DIR/report.xml"
for file in tests/*.sh; do
  sh "$file"
  case $? in 0) body= ;; 77) body='<skipped/>' ;; *) body='<failure/>'; status=1 ;; esac
  echo "<testcase classname=\\"tests\\" name=\\"$(basename "$file" .sh)\\" file=\\"$file\\">$body</testcase>"
done >> "$FORGE_REPORT_DIR/report.xml"
echo '</testsuite>' >> "$FORGE_REPORT_DIR/report.xml"
exit $status
`;

/** Shell for a worker that adds `NAME.txt`, and the test that shows it. */
export const adds = (name) => `echo yes > ${name}.txt; echo "grep -q yes ${name}.txt" > tests/${name}.sh`;

/** The cheapest project on which the whole loop really runs. `worker` is the shell of its `command` worker. */
export function tinyProject({
  worker = adds("$FORGE_SUBTASK"),
  epics = [{ id: "E1", title: "Add it" }],
  config = {},
  files = {},
  ...options
} = {}) {
  const project = { commands: { test: "sh run-tests.sh" }, ...config.project };
  return new Project(
    {
      "run-tests.sh": RUNNER,
      "greeting.txt": "hello\n",
      "tests/greeting.sh": "grep -q hello greeting.txt\n",
      "studio/config.yaml": {
        worker_runtime: "command",
        worker_command: worker,
        isolation: "none",
        approval: { mode: "auto" },
        ...config,
        project,
      },
      "studio/backlog.yaml": { epics },
      ...files,
    },
    options,
  );
}
