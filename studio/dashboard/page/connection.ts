import { createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import type { Pulse } from "../pulse.js";
import { callApi, token } from "./api.js";

const POLL_MS = 1000;
const PULSE_TIMEOUT_MS = 10_000;
/** Containers start and stop without an event, so the data is also read again this often. */
const MAX_AGE_MS = 10_000;
const OLD_TOKEN = "This page's token is out of date, so it is read-only. Open the URL that Forge printed last.";
const NO_TOKEN = "This page is read-only. To make changes, open the URL that Forge printed, with its token.";

export interface Connection {
  /** It changes whenever the server's data may have. */
  version: string;
  /** A fault that the person must know of before they act. */
  problem?: string;
  /** Why nothing can be changed from this page. */
  readOnly?: string;
  /** Asks for the pulse now, as after an action. */
  poll(): Promise<void>;
}

export const ConnectionContext = createContext<Connection>({ version: "", poll: async () => {} });

/** Polls the server for as long as the page is open. */
export function useConnection(): Connection {
  const [seen, setSeen] = useState<Omit<Connection, "poll">>({ version: "" });
  const poll = async () => {
    const next = await readConnection();
    setSeen((last) => (last.version === next.version ? last : next));
  };
  useEffect(() => {
    const pollForever = () => poll().then(() => setTimeout(pollForever, POLL_MS));
    pollForever();
    // A hidden tab's timers run rarely.
    document.addEventListener("visibilitychange", poll);
  }, []);
  return { ...seen, poll };
}

async function readConnection(): Promise<Omit<Connection, "poll">> {
  try {
    const pulse = await callApi<Pulse>("pulse", undefined, AbortSignal.timeout(PULSE_TIMEOUT_MS));
    const version = JSON.stringify([pulse, Math.floor(Date.now() / MAX_AGE_MS)]);
    if (pulse.authorized) return { version };
    return token
      ? { version, problem: OLD_TOKEN, readOnly: "The token is out of date." }
      : { version, readOnly: NO_TOKEN };
  } catch (error) {
    const { message } = error as Error;
    return { version: message, problem: message, readOnly: "Forge isn't answering." };
  }
}

interface Loaded<Data> {
  /** The last data that arrived. It stays through an error. */
  data?: Data;
  error?: string;
}

/** Reads a path, and reads it again when it or the server's data changes. One request runs at a time. */
export function useResource<Data>(path: string): Loaded<Data> {
  const { version } = useContext(ConnectionContext);
  const [loaded, setLoaded] = useState<Loaded<Data> & { path?: string; version: string }>({ version: "" });
  const isLoading = useRef(false);
  useEffect(() => {
    if (!version || isLoading.current || (loaded.path === path && loaded.version === version)) return;
    isLoading.current = true;
    const finish = (result: Loaded<Data>) => {
      isLoading.current = false;
      setLoaded(({ data }) => ({ data, ...result, path, version }));
    };
    callApi<Data>(path).then(
      (data) => finish({ data }),
      (error: Error) => finish({ error: error.message }),
    );
  });
  return loaded;
}
