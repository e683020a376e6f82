// A probe of one server.

export const GREET = ["get_greeting", "--args", '{"language":"zh","name":"小明"}'];

export const probe = async (box, args, options) =>
  (await box.json(["probe", ...args], options)).servers[0];
