import { expect, test } from "vitest";
import { matchRandomTestIds } from "#kit";
import { changeOf } from "../python/trees.ts";

const UUIDS = ["abcdefab-1a2b-4c3d-8e9f-0123456789ab", "01234567-abcd-4eee-abcd-ffffffffffff"];
const RANDOM = "import random";

test.each([
  [true, "", UUIDS],
  [true, "", ["2031-01-09T23:59:59.999Z", "2031-01-10T00:00:00.001Z"]],
  [true, "", ["1925000000123", "1925000004567"]],
  [true, RANDOM, ["7", "4213"]],
  [true, "from datetime import date\nDAY = date.today()", ["Fri Jan 31", "Sat Feb 01"]],
  [false, "", ["7", "8"]],
  [false, RANDOM, ["red", "blue"]],
  [false, RANDOM, ["10", "30"], "SIZES = [%]"],
  [false, "", UUIDS, "ADMIN = '%'"],
  [false, "", UUIDS, "", "failed"],
])(
  "it is %s that in a file with %j, %j are one test",
  async (isSame, text, values, product = "", status = "passed") => {
    const [before, after] = values.map((value) => product.replace("%", value));
    const [old, now] = values.map((value) => ({
      id: `test_a.py::test_a[${value}]`,
      file: "test_a.py",
      status: "passed",
    }));
    const change = changeOf({ "test_a.py": text, "a.py": before }, { "a.py": after });
    expect(await matchRandomTestIds(change, [{ ...old, status }], [now])).toEqual(isSame ? { [old.id]: now.id } : {});
  },
);
