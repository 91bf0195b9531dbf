/** A list is drawn in chunks, so that a change redraws only one chunk, and chunks far off screen can be left out. */
import type { Message } from "../api/types";

const CHUNK_SIZE = 25;

export interface Chunk {
  /** The id of the chunk's first message at the time that the chunk was made. */
  key: number;
  messages: Message[];
}

/** Splits messages into chunks. Each message stays in its previous chunk, and an unchanged chunk is the same object. */
export function toChunks(messages: Message[], previous: Chunk[]): Chunk[] {
  const chunks: Chunk[] = [];
  let next = 0;
  for (const message of messages) {
    let key: number | undefined;
    while ((previous[next]?.key ?? Number.POSITIVE_INFINITY) <= message.id) key = previous[next++]?.key;
    const current = chunks.at(-1);
    if (key === undefined && current && current.messages.length < CHUNK_SIZE) current.messages.push(message);
    else chunks.push({ key: key ?? message.id, messages: [message] });
  }
  const known = new Map(previous.map((chunk) => [chunk.key, chunk]));
  return chunks.map((chunk) => {
    const old = known.get(chunk.key);
    const same =
      old?.messages.length === chunk.messages.length && old.messages.every((m, i) => m === chunk.messages[i]);
    return same ? old : chunk;
  });
}
