// Runs next to an app in a private network, and forwards a socket in the temp folder to the app's port.
import { connect, createServer } from "node:net";

const [socket, port] = process.argv.slice(2);

createServer({ allowHalfOpen: true }, (client) => {
  const app = connect({ host: "localhost", port: Number(port), autoSelectFamily: true, allowHalfOpen: true });
  client.pipe(app).pipe(client);
  client.on("error", () => app.destroy());
  app.on("error", () => client.destroy());
}).listen(socket, () => console.log("listening"));
