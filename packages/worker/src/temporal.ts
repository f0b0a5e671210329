import { Client, Connection, defaultGrpcRetryOptions, makeGrpcRetryInterceptor } from '@temporalio/client';
import { loadClientConfigProfile, toClientOptions } from '@temporalio/envconfig';
import { pause } from '../../../src/system/clock.ts';
import { messageOf, UsageError } from '../../../src/system/errors.ts';

const RETRY_MS = 500;
const CREDENTIALS = /^TEMPORAL_(API_KEY|TLS_CLIENT_KEY_.*|CODEC_AUTH|GRPC_META_.*)$/;

let profile: ReturnType<typeof loadClientConfigProfile> | undefined;

/** From Temporal's environment variables and its configuration file. */
export function optionsFor(address: string) {
  profile ??= loadClientConfigProfile();
  // Agents and tests inherit the environment.
  for (const name of Object.keys(process.env)) if (CREDENTIALS.test(name)) delete process.env[name];
  const { connectionOptions, namespace = 'default' } = toClientOptions({ ...profile, address });
  const { tls, apiKey, metadata } = connectionOptions;
  return { connection: { address, tls, apiKey, metadata }, namespace };
}

export interface Server {
  client: Client;
  /** Makes requests, which outlast a restart of the server and end with the signal. */
  request<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

export async function connectTo(address: string): Promise<Server> {
  const endless = defaultGrpcRetryOptions({ maxAttempts: Infinity });
  let isOpen = false;
  let lastRetryAt = 0;
  const retries = makeGrpcRetryInterceptor({
    retryableDecider: (attempt, status) => isOpen && endless.retryableDecider(attempt, status),
    delayFunction() {
      lastRetryAt = Date.now();
      return RETRY_MS;
    },
  });
  let connection: Connection | undefined;
  try {
    const options = optionsFor(address);
    const channelArgs = { 'grpc.max_reconnect_backoff_ms': 2000 };
    connection = await Connection.connect({ ...options.connection, interceptors: [retries], channelArgs });
    await connection.workflowService.describeNamespace({ namespace: options.namespace });
    isOpen = true;
    const client = new Client({ connection, namespace: options.namespace });
    return {
      client,
      request: (signal, work) => untilAborted(signal, () => client.withAbortSignal(signal, work)),
      async close() {
        isOpen = false;
        // The SDK's retry throws if it finds the connection closed.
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

/** The SDK's own abort does not reach a request that it is retrying. */
function untilAborted<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    signal.addEventListener('abort', abort);
    work()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', abort));
  });
}
