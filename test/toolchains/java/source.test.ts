import { parse } from "forge-agent/kit";
import { describe, expect, test } from "vitest";
import { splice } from "#kit";
import dialect from "../../../toolchains/java/dialect.ts";
import { mergeGradleScript, mergeProperties } from "../../../toolchains/java/gradle-script.ts";
import { checkGoals, mergePom } from "../../../toolchains/java/pom.ts";

function wrong(body, annotation = "@Test") {
  const text = `class T { ${annotation} void t() { ${body} } }`;
  const root = parse("T.java", text);
  return dialect
    .expectations(dialect.tests(root)[0], root)
    .map((edit) => splice(text, [edit]).split("t() { ")[1].slice(0, -4));
}

describe("the tripwire's wrong value", () => {
  test.each([
    ["assertEquals(5, f());", "assertEquals(42, f());"],
    ['assertEquals("why", 5, f());', 'assertEquals("why", 42, f());'],
    ['assertEquals(5L, f(), "why");', 'assertEquals(42L, f(), "why");'],
    ["assertEquals(a, f());", "assertEquals(new Object(), f());"],
    ['Assert.assertTrue("why", f());', 'Assert.assertTrue("why", false);'],
    ['assertThat(f()).isEqualTo("é");', 'assertThat(f()).isEqualTo("é~wrong~");'],
    ["assertThat(f(), is(5));", "assertThat(f(), is(42));"],
    ["assert f();", "assert Boolean.FALSE;"],
  ])("%s", (body, edited) => expect(wrong(body)).toEqual([edited]));

  test.each([
    ["if (a) assertEquals(5, f());"],
    ["if (a) return; assertEquals(5, f());"],
    ["try { assertEquals(5, f()); } catch (Error e) {}"],
    ["assertEquals(5.0, f(), 100.0);"],
    ["softly.assertThat(f()).isEqualTo(5);"],
    ["thrown.expect(E.class); g(); assertEquals(5, f());"],
    ["g(); assertEquals(5, f());", "@Test(expected = E.class)"],
    ["assertEquals(5, f());", "@ParameterizedTest @MethodSource"],
  ])("is not put where the test could still pass: %s", (body, annotation = "@Test") =>
    expect(wrong(body, annotation)).toEqual([]),
  );
});

test("a nested test is found by its id", () => {
  const [nested] = dialect.tests(parse("T.java", "class T { @Nested class In { @RepeatedTest(2) void a() {} } }"));
  expect(dialect.restOf(nested, "core:shop.T.In#a[2]")).toBe("[2]");
  expect(dialect.restOf(nested, "shop.T#a")).toBeUndefined();
  expect(dialect.restOf(nested, "shop.T.In#ab")).toBeUndefined();
});

describe("the POM under the original tests", () => {
  const pom = ({ properties = "", dependencies = "", plugins = "" }) =>
    `\uFEFF<project>\r\n<properties>${properties}</properties><dependencies>${dependencies}</dependencies><build><plugins>${plugins}</plugins></build></project>`;
  const plugin = (name, rest) => `<plugin><artifactId>${name}</artifactId>${rest}</plugin>`;
  const surefire = (rest) => plugin("maven-surefire-plugin", rest);
  const library = (name, scope) => `<dependency><artifactId>${name}</artifactId><scope>${scope}</scope></dependency>`;

  test("is the head's where only dependencies and versions changed", () => {
    const after = pom({
      properties: "<testng.version>7</testng.version>",
      dependencies: library("gson", "compile"),
      plugins: surefire("<version>3</version>"),
    });
    expect(mergePom(pom({ plugins: surefire("<version>2</version>") }), after)).toBeUndefined();
  });

  test("loses what the head added to steer the tests, and keeps its dependencies", () => {
    const rewrite = plugin(
      "maven-antrun-plugin",
      "<executions><execution><phase>process-test-classes</phase></execution></executions>",
    );
    const after = pom({
      properties: "<skipTests>true</skipTests><name>a &amp; b</name>",
      dependencies: library("gson", "compile"),
      plugins: surefire("<configuration><argLine>-da</argLine></configuration>") + rewrite,
    });
    const merged = mergePom(pom({}), after);
    expect(merged).not.toMatch(/skipTests|argLine|process-test/);
    expect(merged).toMatch(/a &amp; b.*gson/);
  });

  test("gets back the base's settings, the properties that they use, and its test libraries", () => {
    const plugins = surefire(`<configuration><groups>\${wanted}</groups></configuration>`);
    const before = pom({
      properties: "<wanted>all</wanted>",
      dependencies: library("junit", "test") + library("gone", "compile"),
      plugins,
    });
    const merged = mergePom(before, pom({ properties: "<wanted>none</wanted>" }));
    expect(merged).toMatch(/<wanted>all<.*junit.*<groups>/);
    expect(merged).not.toContain("gone");
  });

  test("names the execution that holds Checkstyle's configuration", () => {
    const execution =
      "<executions><execution><id>style</id><goals><goal>check</goal></goals><configuration/></execution></executions>";
    const goals = (plugins) => checkGoals(pom({ plugins }), "maven-checkstyle-plugin", "checkstyle");
    expect(goals(plugin("maven-checkstyle-plugin", execution))).toEqual(["checkstyle:check@style"]);
    expect(goals(plugin("maven-checkstyle-plugin", ""))).toEqual(["checkstyle:check"]);
    expect(goals("")).toEqual([]);
  });
});

describe("a Gradle script under the original tests", () => {
  const base =
    "plugins { id 'java' }\n// test {\ndependencies {\n  testImplementation 'a:b:1'\n}\ntest {\n  useJUnitPlatform()\n}\n";
  const withLibrary = base.replace("'a:b:1'", "'a:b:1'\n  implementation 'c:d:{1}'");

  test("is the head's where only dependencies changed", () =>
    expect(mergeGradleScript(base, withLibrary)).toBe(withLibrary));

  test.each([
    "test.systemProperty 'lenient', 'true'",
    'tasks.withType<Test>()\n  .configureEach { systemProperty("lenient", true) }',
    "allprojects { afterEvaluate { tasks.named('test') { jvmArgs '-Dlenient' } } }",
    "if (true) {\n  compileTestJava.exclude 'lenient'\n}",
  ])("loses %s", (added) => {
    const merged = mergeGradleScript(base, withLibrary + added);
    expect(merged).not.toContain("lenient");
    expect(merged).toMatch(/c:d:\{1\}.*useJUnitPlatform/s);
  });

  test("keeps the versions in gradle.properties", () =>
    expect(mergeProperties("junitVersion=5", "junitVersion=6\nsystemProp.lenient=1")).toBe("junitVersion=6"));
});
