import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/**
 * A loopback proxy to a loopback port, which can cut, stall or delay what the server sends. Bytes are counted from
 * the call that sets a fault, over all connections, and a fault strikes once.
 */
export async function startProxy(target: { port: number }, { latency = 0 } = {}) {
  const clients = new Set<Socket>();
  let fault: { kind: 'cut' | 'stall'; at: number } | undefined;
  const counts = { bytes: 0, connections: 0, faults: 0 };
  const later = (action: () => void) => (latency ? setTimeout(action, latency) : action());

  const listener = createServer({ noDelay: true }, (client) => {
    const server = connect({ host: '127.0.0.1', port: target.port, noDelay: true });
    let struck: 'cut' | 'stall' | undefined;
    counts.connections++;
    clients.add(client);
    client.on('error', () => {}).pipe(server);
    client.on('close', () => (clients.delete(client), server.destroy()));
    server.on('error', () => {}).on('close', () => struck || later(() => client.end()));
    server.on('data', (data: Buffer) => {
      if (struck) return;
      const passed = fault ? data.subarray(0, fault.at - counts.bytes) : data;
      counts.bytes += passed.length;
      later(() => client.write(passed));
      if (!fault || passed.length === data.length) return;
      [struck, fault] = [fault.kind, undefined];
      counts.faults++;
      if (struck === 'cut') later(() => client.destroySoon());
    });
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');

  return {
    port: (listener.address() as AddressInfo).port,
    /** So far: the bytes passed to clients, the connections made, and the faults that struck. */
    counts,
    openConnections: () => clients.size,
    /** Closes the connection that would pass more than this many bytes from now. */
    cutAfter: (bytes: number) => void (fault = { kind: 'cut', at: counts.bytes + bytes }),
    /** The same, but the connection stays open and silent. */
    stallAfter: (bytes: number) => void (fault = { kind: 'stall', at: counts.bytes + bytes }),
    async stop() {
      for (const client of clients) client.destroy();
      await new Promise((resolve) => listener.close(resolve));
    },
  };
}
