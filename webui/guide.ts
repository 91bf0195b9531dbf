// Puts pages of the manual into /docs when it is built, so that there is one copy of their text.

import { readFileSync } from "node:fs";
import { Marked, type Token } from "marked";
import { getHeadingList, gfmHeadingId } from "marked-gfm-heading-id";
import type { Plugin } from "vite";

const PAGES = ["first-bot", "api", "webhooks"];

/** A link to one of these pages stays on /docs. Hearth doesn't serve the others, so their files are named. */
function relink(token: Token, page: string): void {
  if (token.type !== "link" || token.href.includes("://")) return;
  const [file = "", heading] = token.href.split("#");
  const target = file.replace(/\.md$/, "") || page;
  if (PAGES.includes(target)) token.href = heading ? `#${target}-${heading}` : `#${target}`;
  else if (file === "openapi.json") token.href = "/api/openapi.json";
  else {
    const path = new URL(file, "file:///docs/").pathname.slice(1);
    Object.assign(token, { type: "text", tokens: [...(token.tokens ?? []), { type: "text", text: ` (${path})` }] });
  }
}

function render(page: string): { html: string; contents: string } {
  const marked = new Marked(gfmHeadingId({ prefix: `${page}-` }), { walkTokens: (token) => relink(token, page) });
  const html = marked.parse(readFileSync(new URL(`../docs/${page}.md`, import.meta.url), "utf8"), { async: false });
  const links = getHeadingList().map(({ level, id, text }) =>
    level === 1 ? `<a class="page" href="#${page}">${text}</a>` : `<a class="level-${level}" href="#${id}">${text}</a>`,
  );
  return { html: `<section id="${page}">${html}</section>`, contents: links.join("") };
}

export const guide: Plugin = {
  name: "guide",
  transformIndexHtml(html, { path }) {
    if (path !== "/docs.html") return;
    const pages = PAGES.map(render);
    return html
      .replace("<!-- guide -->", () => pages.map((page) => page.html).join(""))
      .replace("<!-- contents -->", () => pages.map((page) => page.contents).join(""));
  },
};
