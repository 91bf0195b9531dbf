// The reference at /docs: Swagger UI, below a guide that is already in the page.

import SwaggerUI from "swagger-ui-dist/swagger-ui-bundle.js";

interface Schema {
  title?: string;
  discriminator?: { mapping: Record<string, string> };
}

const SOCKET = { ClientFrame: "Client frame", ControlFrame: "Control frame", Event: "Event" };

/** OpenAPI has no sockets, so frames are only schemas. They go first, each titled with the `type` that it is sent with. */
function framesFirst(schemas: Record<string, Schema>): Record<string, Schema> {
  const frames = Object.entries(SOCKET).flatMap(([union, kind]) =>
    Object.entries(schemas[union]?.discriminator?.mapping ?? {}).map(([type, reference]) => {
      const name = reference.slice(reference.lastIndexOf("/") + 1);
      return [name, { ...schemas[name], title: `${kind}: ${type}` }] as const;
    }),
  );
  const titled = Object.fromEntries(frames);
  return { ...titled, ...schemas, ...titled };
}

for (const code of document.querySelectorAll("pre code")) {
  code.textContent = code.textContent.replace("http://127.0.0.1:3000", location.origin);
}

const spec = await (await fetch("/api/openapi.json")).json();
spec.components.schemas = framesFirst(spec.components.schemas);
SwaggerUI({
  spec,
  dom_id: "#viewer",
  validatorUrl: null, // By default, it asks another host to check the document.
});
