export async function seconds(work) {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The median time of each way, taken in turns so that both meet the same machine. */
export async function sideBySide(rounds, ...ways) {
  const times = ways.map(() => []);
  for (let round = 0; round < rounds; round++)
    for (const [index, way] of ways.entries()) times[index].push(await seconds(() => way(round)));
  return times.map(median);
}

export const tell = (what, ours, theirs, target, unit = "s") =>
  console.log(
    `${what}: ${ours.toPrecision(3)} ${unit} against ${theirs.toPrecision(3)} ${unit} = ${(ours / theirs).toFixed(2)} (target: ${target})`,
  );
