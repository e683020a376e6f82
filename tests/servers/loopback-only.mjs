// Preloaded into servers that would listen on every interface.
import { Server } from "node:net";

const listen = Server.prototype.listen;
Server.prototype.listen = function (port, ...rest) {
  return listen.call(
    this,
    Number(port),
    "127.0.0.1",
    ...rest.filter((argument) => typeof argument === "function"),
  );
};
