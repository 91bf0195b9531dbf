/**
 * tests/webui/store drives this script with lines of JSON. In each round, the script reads the viewers and queries, and
 * prints "watching". The test then acts and sends any line, and the script prints the outcomes.
 */
import { createInterface } from "node:readline";
import type { Query } from "../src/store/queries";
import { type Credentials, Viewer } from "./viewer";

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();

for (let line = await lines.next(); !line.done; line = await lines.next()) {
  const request: { viewers: Credentials[]; queries: Query[] } = JSON.parse(line.value);
  const viewers = request.viewers.map((credentials) => new Viewer(credentials, request.queries));
  const comparisons = await Promise.all(viewers.map((viewer) => viewer.watch()));
  console.log(JSON.stringify("watching"));
  await lines.next();
  const outcomes = await Promise.all(comparisons.map((compare) => compare()));
  for (const viewer of viewers) viewer.close();
  console.log(JSON.stringify(outcomes));
}
