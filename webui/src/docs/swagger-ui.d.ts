// The package's own entry point also loads Node's `path` and a top bar that isn't used.
declare module "swagger-ui-dist/swagger-ui-bundle.js" {
  export { SwaggerUIBundle as default } from "swagger-ui-dist";
}
