import { describe, expect, test } from "vitest";
import { digestOutputs } from "../../../toolchains/java/class-cache.ts";
import { diagnosticsIn } from "../../../toolchains/java/inspect.ts";
import { callIn } from "../../../toolchains/java/launcher.ts";
import { commands, roleOf } from "../../../toolchains/java/layout.ts";
import { watchSurefire } from "../../../toolchains/java/maven.ts";
import { collectResults, selectClasses } from "../../../toolchains/java/results.ts";
import { treeOf } from "../../support/graph.ts";
import { describeWith, Project, SLOW, testWith } from "../../support/project.ts";

test.each([
  ["core/src/test/resources/pom.xml", "test"],
  ["src/integrationTest/java/A.java", "test"],
  ["src/main/resources/junit-platform.properties", "test"],
  ["src/main/java/a/test/A.java", "code"],
  [".mvn/maven.config", "runner"],
  ["app/build.gradle.kts", "runner"],
  ["gradle/libs.versions.toml", "lock"],
  ["README.md", "other"],
])("%s is %s", (path, role) => expect(roleOf(path)).toBe(role));

test("the project's wrapper is used", async () => {
  expect(await commands(treeOf({ "pom.xml": "", mvnw: "" }))).toEqual({ test: "./mvnw test" });
  expect(await commands(treeOf({ "build.gradle": "" }))).toEqual({ test: "gradle test" });
});

test("arguments are added only to a lone call of the tool", () => {
  expect(callIn("./mvnw -Pci verify")).toEqual({ tool: "mvn", program: "./mvnw", args: "-Pci verify" });
  for (const command of ["mvn test | tee log", "cd a && mvn test", "make test", "constructor"])
    expect(callIn(command)).toBeUndefined();
});

test("Surefire's totals are read however the output is cut", () => {
  const saw = (...chunks) => {
    const { seen, onOutput } = watchSurefire();
    for (const chunk of chunks) onOutput(chunk, "stdout");
    return seen.failures;
  };
  expect(saw("[ERROR] Tests run: 3, Failures: 0, Err", "ors: 1, Skipped: 0\r\n")).toBe(true);
  expect(saw("Tests run: 3, Failures: 0, Errors: 0, Skipped: 1\n")).toBe(false);
  expect(saw("[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 1 s\n")).toBe(false);
});

describe("tests and their files", () => {
  const tree = treeOf({
    "pom.xml": "",
    "a/pom.xml": "",
    "a/src/test/java/p/OneTest.java": "class OneTest extends Base {} class Second {}",
    "a/src/test/java/p/Base.java": "abstract class Base {}",
  });
  const file = "a/src/test/java/p/OneTest.java";

  test("ids hold no parameter types, and a class that fails as a whole stands for its tests", async () => {
    const cases = [
      {
        classname: "p.OneTest$In",
        name: "b(int, int[])[2]",
        status: "failed",
        message: "at p.OneTest.b(OneTest.java:7)",
      },
      { classname: "p.Second", name: "", status: "failed" },
    ];
    expect(
      await collectResults(
        tree,
        cases.map((one) => ({ ...one, module: "a" })),
      ),
    ).toMatchObject([
      { id: "a:p.OneTest.In#b[2]", file, line: 7 },
      { id: "a:p.Second", file, cause: "load" },
    ]);
  });

  test("a file selects each of its classes, and one that others use selects all", async () => {
    expect(await selectClasses(tree, { files: [file] })).toEqual(["OneTest", "Second"]);
    expect(await selectClasses(tree, { files: ["a/src/test/java/p/Base.java"] })).toBeUndefined();
    expect(await selectClasses(tree, { files: ["a/src/test/resources/data.csv"] })).toBeUndefined();
  });
});

test("a module's classes are kept only while all that they are made from is the same", async () => {
  const pom = (name, needs = "") =>
    `<project><artifactId>${name}</artifactId><dependencies><dependency><artifactId>${needs}</artifactId></dependency></dependencies></project>`;
  const files = { "pom.xml": pom("top"), "a/pom.xml": pom("a"), "b/pom.xml": pom("b", "a"), "c/pom.xml": pom("c") };
  const before = await digestOutputs(treeOf(files));
  const stale = async (path) =>
    Object.entries(await digestOutputs(treeOf({ ...files, [path]: "new" })))
      .filter(([folder, key]) => folder.endsWith("classes") && before[folder] !== key)
      .map(([folder]) => folder);
  expect(await stale("b/src/test/java/T.java")).toEqual(["b/target/test-classes"]);
  expect(await stale("a/src/main/resources/x")).toEqual([
    "a/target/classes",
    "a/target/test-classes",
    "b/target/classes",
    "b/target/test-classes",
  ]);
});

test("Checkstyle and Spotless are read by file", () => {
  const output = [
    "[WARNING] src/main/java/A.java:[3,1] (imports) AvoidStarImport: No star.",
    "[ant:checkstyle] [ERROR] /w/core/src/main/java/A.java:4:2: No tab. [FileTabCharacter]",
    "[ERROR]     src/main/java/A.java",
    "[ERROR]         -import·a.b",
  ].join("\n");
  const file = "core/src/main/java/A.java";
  expect(diagnosticsIn(output, "/w", [file])).toEqual([
    { file, line: 3, message: "(imports) AvoidStarImport: No star." },
    { file, line: 4, message: "No tab. [FileTabCharacter]" },
    { file, message: "the file is not formatted" },
  ]);
});

test("a missing JDK is unknown, not a failure", async () => {
  const project = new Project({ "pom.xml": "<project/>" }).write({ "src/main/java/A.java": "class A {}\n" });
  const receipt = await project.verify(["--base", "HEAD"], { env: { JAVA_HOME: project.root } });
  expect(receipt.verdict).toBe("unknown");
  expect(receipt.findings[0].message).toContain("Install a JDK");
});

describeWith(SLOW)("other build layouts", () => {
  const pom = (name, rest) =>
    `<project><modelVersion>4.0.0</modelVersion><groupId>example</groupId><artifactId>${name}</artifactId><version>1</version>${rest}</project>`;
  const parent = "<parent><groupId>example</groupId><artifactId>top</artifactId><version>1</version></parent>";
  const needs = (group, name, version) =>
    `<dependencies><dependency><groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version></dependency></dependencies>`;
  const junit4 = (name, value) =>
    `public class ${name} { @org.junit.Test public void holds() { org.junit.Assert.assertEquals(${value}, Rate.PERCENT); } }\n`;
  const modules = {
    "pom.xml": pom(
      "top",
      `<packaging>pom</packaging><modules><module>core</module><module>app</module></modules><properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>${needs("junit", "junit", "4.13.2")}`,
    ),
    "core/pom.xml": pom("core", parent),
    "app/pom.xml": pom("app", parent + needs("example", "core", "1")),
    "core/src/main/java/Rate.java": "public class Rate { public static final int PERCENT = 20; }\n",
    "core/src/test/java/OldTest.java": junit4("OldTest", 5),
    "app/src/test/java/AppTest.java": junit4("AppTest", 20),
  };
  testWith("mvn")(
    "a style check that the POM binds to the build judges the change, and not the proof's edits",
    async () => {
      const rules =
        '<module name="Checker"><module name="LineLength"><property name="max" value="60"/></module></module>';
      const checkstyle = `<plugin><artifactId>maven-checkstyle-plugin</artifactId><version>3.3.1</version><configuration><includeTestSourceDirectory>true</includeTestSourceDirectory><checkstyleRules>${rules}</checkstyleRules></configuration><executions><execution><phase>validate</phase><goals><goal>check</goal></goals></execution></executions></plugin>`;
      const code = (body) => `class Rate {\n  static int of(int net) {\n    return ${body};\n  }\n}\n`;
      const one = (name, net, rate) =>
        `  @org.junit.Test\n  public void ${name}() {\n    org.junit.Assert.assertEquals(${rate}, Rate.of(${net}));\n  }\n`;
      const suite = (more = "") => `public class RateTest {\n${one("isAFifth", 10, 2)}${more}}\n`;
      const project = new Project({
        "pom.xml": modules["pom.xml"].replace(
          /<packaging>.*<\/modules>/,
          `<build><plugins>${checkstyle}</plugins></build>`,
        ),
        "src/main/java/Rate.java": code("net / 5"),
        "src/test/java/RateTest.java": suite(),
      });
      project.write({
        "src/main/java/Rate.java": code("Math.max(0, net / 5)"),
        "src/test/java/RateTest.java": suite(one("isNeverNegativeWhateverTheAmountMayBe", -10, 0)),
      });
      const receipt = await project.verify(["--base", "HEAD", "--kind", "fix"]);
      expect(receipt.verdict).toBe("pass");
      expect(receipt.not_checked.filter(({ what }) => /tripwire|execution/.test(what))).toEqual([]);
      project.write({ "src/main/java/Rate.java": code(`Math.max(0, net / 5) /* ${"long ".repeat(9)}*/`) });
      expect((await project.verify(["--base", "HEAD"])).codes).toContain("build_fails");
    },
  );

  for (const command of [undefined, "echo start && mvn -q test"])
    testWith("mvn")(
      `a module is tested after one with an old failure, under ${command ?? "the default command"}`,
      async () => {
        const project = new Project(
          { ...modules, "studio/config.yaml": { project: { commands: { test: command } } } },
          { name: "é dir" },
        );
        project.write({ "core/src/main/java/Rate.java": modules["core/src/main/java/Rate.java"].replace("20", "21") });
        const receipt = await project.verify(["--base", "HEAD"]);
        expect(receipt.tests.preexisting_failures).toEqual(["core:OldTest#holds"]);
        expect(receipt.findings).toContainEqual(
          expect.objectContaining({ code: "regression", file: "app/src/test/java/AppTest.java" }),
        );
      },
    );
});
