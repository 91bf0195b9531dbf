/** A long feed is drawn in blocks, so that a change costs one block's work and those far off screen can be left out. */
import type { Message } from "../api/types";

const BLOCK_SIZE = 25;

export interface Block {
  /** The id that it first began with. */
  key: number;
  messages: Message[];
}

/** Messages stay in the blocks that they had, and a block that hasn't changed is the same object. */
export function toBlocks(messages: Message[], previous: Block[]): Block[] {
  const blocks: Block[] = [];
  let next = 0;
  for (const message of messages) {
    let key: number | undefined;
    while ((previous[next]?.key ?? Number.POSITIVE_INFINITY) <= message.id) key = previous[next++]?.key;
    const current = blocks.at(-1);
    if (key === undefined && current && current.messages.length < BLOCK_SIZE) current.messages.push(message);
    else blocks.push({ key: key ?? message.id, messages: [message] });
  }
  const known = new Map(previous.map((block) => [block.key, block]));
  return blocks.map((block) => {
    const old = known.get(block.key);
    const same =
      old?.messages.length === block.messages.length && old.messages.every((m, i) => m === block.messages[i]);
    return same ? old : block;
  });
}
