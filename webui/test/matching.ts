/** Reads a JSON list of messages, each with a word search, and prints whether the web app takes each for a match. */
import { json } from "node:stream/consumers";
import { asWords, contains } from "../src/store/matching";

const pairs = (await json(process.stdin)) as [body: string, search: string][];
console.log(JSON.stringify(pairs.map(([body, search]) => contains(body, asWords(search)))));
