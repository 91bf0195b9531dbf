import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import { compression } from "vite-plugin-compression2";
import { guide } from "./guide";

// The Host header is kept, so that Hearth's origin check passes.
const hearth = { target: process.env.HEARTH_URL ?? "http://127.0.0.1:3000", changeOrigin: false };

export default defineConfig({
  plugins: [react(), guide, compression({ algorithms: ["gzip", "brotliCompress"], skipIfLargerOrEqual: false })],
  // The Content-Security-Policy allows no inlined fonts.
  build: {
    outDir: "../hearth/api/static",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    chunkSizeWarningLimit: 2000, // Swagger UI, which only /docs loads.
    rolldownOptions: { input: ["index.html", "ops.html", "docs.html"] },
  },
  server: {
    host: "127.0.0.1",
    port: Number(process.env.PORT ?? 5173),
    strictPort: true,
    proxy: { "/api": hearth, "/ws": { ...hearth, ws: true } },
  },
});
