import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  // The app is read from disk, so the size of a chunk costs no download.
  build: { target: "safari16", chunkSizeWarningLimit: 1000 },
});
