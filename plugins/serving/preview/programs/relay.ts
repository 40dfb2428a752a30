// Runs beside an app whose network is private, and leads a socket in the temp folder to the app's port.
import { connect, createServer } from "node:net";
import { splice } from "../splice.js";

const [socket, port] = process.argv.slice(2);

createServer({ allowHalfOpen: true }, (client) =>
  splice(client, connect({ host: "localhost", port: Number(port), autoSelectFamily: true, allowHalfOpen: true })),
).listen(socket, () => console.log("listening"));
