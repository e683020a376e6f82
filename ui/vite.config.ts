import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  // A page's window is served under a token.
  base: "./",
  build: {
    target: "safari16",
    // The app is read from disk, so the size of a chunk costs no download.
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      input: { main: "index.html", page: "page.html", prelude: "src/page/prelude.ts" },
      output: {
        entryFileNames: ({ name }) => (name === "prelude" ? "prelude.js" : "assets/[name].js"),
      },
    },
  },
});
