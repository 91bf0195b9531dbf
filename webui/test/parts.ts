/** Reads a JSON list of texts, and prints the messages that the composer would offer to send for each. */
import { json } from "node:stream/consumers";
import { toParts } from "../src/messages/parts";

const texts = (await json(process.stdin)) as string[];
console.log(JSON.stringify(texts.map((text) => toParts(text) ?? null)));
