import { setMaxListeners } from 'node:events';
import { Client, Connection, defaultGrpcRetryOptions, makeGrpcRetryInterceptor } from '@temporalio/client';
import { loadClientConfigProfile, toClientOptions } from '@temporalio/envconfig';
import { pause } from '../../../src/system/clock.ts';
import { messageOf, UsageError } from '../../../src/system/errors.ts';

const RETRY_MS = 500;
const CREDENTIALS = /^TEMPORAL_(API_KEY|TLS_CLIENT_KEY_.*|CODEC_AUTH|GRPC_META_.*)$/;

let profile: ReturnType<typeof loadClientConfigProfile> | undefined;

/** Reads Temporal's environment variables and configuration file. */
export function connectionSettings(address: string) {
  profile ??= loadClientConfigProfile();
  // Agents and tests inherit the environment, and must not get the credentials.
  for (const name of Object.keys(process.env)) {
    if (CREDENTIALS.test(name)) delete process.env[name];
  }
  const { connectionOptions, namespace = 'default' } = toClientOptions({ ...profile, address });
  const { tls, apiKey, metadata } = connectionOptions;
  return { connectionOptions: { address, tls, apiKey, metadata }, namespace };
}

export interface Server {
  client: Client;
  /** Runs `work` until the signal aborts. Its requests are retried for as long as the server is down. */
  request<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

export async function connectTo(address: string): Promise<Server> {
  const retryForever = defaultGrpcRetryOptions({ maxAttempts: Infinity });
  // Nothing is retried while connecting, so that a wrong address fails at once.
  let isOpen = false;
  let lastRetryAt = 0;
  const retries = makeGrpcRetryInterceptor({
    retryableDecider: (attempt, status) => isOpen && retryForever.retryableDecider(attempt, status),
    delayFunction() {
      lastRetryAt = Date.now();
      return RETRY_MS;
    },
  });
  let connection: Connection | undefined;
  try {
    const { connectionOptions, namespace } = connectionSettings(address);
    const channelArgs = { 'grpc.max_reconnect_backoff_ms': 2000 };
    connection = await Connection.connect({ ...connectionOptions, interceptors: [retries], channelArgs });
    await connection.workflowService.describeNamespace({ namespace });
    isOpen = true;
    const client = new Client({ connection, namespace });
    return {
      client,
      request: (signal, work) => requestUntilAborted(client, signal, work),
      async close() {
        isOpen = false;
        // Let a pending retry finish, because the SDK throws if it finds the connection closed.
        await pause(Math.max(0, lastRetryAt + 2 * RETRY_MS - Date.now()));
        await client.connection.close();
      },
    };
  } catch (error) {
    await connection?.close();
    throw new UsageError(
      `The Temporal server at ${address} cannot be used: ${messageOf(error)}`,
      'Start it, or correct --temporal. For TLS, a key or a namespace, set TEMPORAL_TLS, TEMPORAL_API_KEY or TEMPORAL_NAMESPACE.',
    );
  }
}

function requestUntilAborted<T>(client: Client, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  // The SDK adds a listener for each gRPC call and never removes it, so it gets a short-lived signal.
  const request = new AbortController();
  setMaxListeners(Infinity, request.signal);
  return new Promise((resolve, reject) => {
    const abort = () => {
      // The SDK ignores its signal while it retries, so do not wait for it.
      reject(signal.reason);
      request.abort();
    };
    signal.addEventListener('abort', abort);
    client
      .withAbortSignal(request.signal, work)
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', abort));
  });
}
