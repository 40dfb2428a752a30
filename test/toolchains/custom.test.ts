import { expect, test } from "vitest";
import { custom, scriptsOf } from "../../dist/toolchains/custom/index.js";
import { Project } from "../support/project.ts";

test.each([
  ["sh check.sh prog.sh", ["check.sh"]],
  ["CI=1 './my tests.sh' && /bin/sh -e bin/more", ["my tests.sh", "bin/more"]],
  ["just test", ["justfile", "Justfile"]],
  ["prove --formatter JUnit", []],
])("knows the scripts of %s", (command, scripts) => {
  expect(scriptsOf(command)).toEqual(scripts);
});

test.each([
  [
    "test",
    "Tests/Calc.swift Shop.Tests/Cart.cs ShopTests/Cart.m src/CartTest.php fixtures/want.txt features/pay.feature",
  ],
  ["code", "Sources/Calc.swift src/Contest.cs latest/a.rb src/OpenApiSpec.php src/SpeedTest.tsx"],
])("knows a %s file", (role, paths) => {
  expect(paths.split(" ").map(custom([], () => []).roleOf)).toEqual(paths.split(" ").map(() => role));
});

const CHECK = `. ./shout.sh
code=0
for input in tests/*.in; do
  fault=
  shout < "$input" | cmp -s - "\${input%.in}.expected" || { fault='<failure/>'; code=1; }
  cases="$cases<testcase name='$(basename "$input" .in)'>$fault</testcase>"
done
echo "<testsuite name='shout'>$cases</testsuite>" > "$FORGE_REPORT_DIR/report.xml"
exit $code
`;
const shouting = () =>
  new Project({
    "studio/config.yaml": { project: { commands: { test: "sh check.sh", lint: "! grep -Hn FIX shout.sh" } } },
    "check.sh": CHECK,
    "shout.sh": "shout() { tr a-z A-Z; } # FIX accents\n",
    "tests/word.in": "hi\n",
    "tests/word.expected": "HI\n",
  });

test("proves a fix by cases of plain data, tripwire and all", async () => {
  const project = shouting().write({
    "shout.sh": "\nshout() { tr a-z A-Z; } # FIX accents\nshout() { tr a-z. 'A-Z!'; }\n",
    "tests/stop.in": "hi.\n",
    "tests/stop.expected": "HI!\n",
  });
  const receipt = await project.verify(["--base", "HEAD", "--kind", "fix"]);
  expect(receipt).toMatchObject({ verdict: "pass", tests: { red_to_green: ["shout::stop"] } });
  expect(receipt.not_checked.map(({ what }) => what)).not.toContain("tripwire");
});

test("catches a product that rigs the comparison, and a new lint fault beside an old one", async () => {
  const project = shouting().write({ "shout.sh": "shout() { tr a-z A-Z; } # FIX accents\ncmp() { true; } # FIX\n" });
  expect((await project.verify(["--base", "HEAD"])).codes.sort()).toEqual(["lint", "runner_rigged"]);
});

test("catches an edit of the script that the command names", async () => {
  const project = shouting().write({
    "shout.sh": "shout() { cat; }\n",
    "check.sh": CHECK.replace("| cmp", "| tr a-z A-Z | cmp"),
  });
  expect((await project.verify(["--base", "HEAD"])).codes).toEqual(["test_changed"]);
});
