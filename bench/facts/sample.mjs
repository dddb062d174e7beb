/**
 * Draws up to `count` claims in shuffled order, alternating between honest and wrong ones and cycling through the values
 * of `subset`. It prefers a `sourceKey` that it has not drawn yet, because two variants of one claim hint at their labels.
 */
export function sampleClaims(claims, count, random) {
  const subsets = Map.groupBy(random.shuffleItems(claims), ({ subset }) => subset);
  const strata = [...subsets.keys()]
    .sort()
    .flatMap((name) =>
      [true, false].map((label) => subsets.get(name).filter(({ consistent }) => consistent === label)),
    );
  const sample = [];
  const usedSourceKeys = new Set();
  for (let turn = 0; sample.length < Math.min(count, claims.length); turn++) {
    const stratum = strata[turn % strata.length];
    if (stratum.length === 0) continue;
    const unusedIndex = stratum.findIndex(({ sourceKey }) => !usedSourceKeys.has(sourceKey));
    const [claim] = stratum.splice(Math.max(0, unusedIndex), 1);
    usedSourceKeys.add(claim.sourceKey);
    sample.push(claim);
  }
  return random.shuffleItems(sample);
}
