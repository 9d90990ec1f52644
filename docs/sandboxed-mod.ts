// A team balancer for a mod that can only print to a log and read whole files. Run beside the server:
//   matchlog watch console.log --session lobby --marker YOUR-MARKER --replies replies.json --apply

export interface Sandbox {
  print(line: string): void;
  readFile(path: string): string | undefined;
}

export interface Game {
  setTeam(player: string, team: string): boolean;
  say(text: string, player?: string): void;
}

type Command = { type: string; [field: string]: unknown };
type Reply = { id: string | null; ok: boolean; message?: string; view?: unknown };
type Order = { version: number } & (
  | { type: "move_ordered"; player: string; team: string }
  | { type: "warning_ordered"; message: string; players?: string[] }
  | { type: "reply_ordered"; message: string; player: string | null }
);
type Mailbox = { session: string; version: number; replies: Reply[]; orders: Order[] };

export class Balancer {
  private readonly waiting = new Map<string, (reply: Reply) => void>();
  // An id is never used twice in a session, not even after the mod is loaded again.
  private readonly run = Date.now().toString(36);
  private sent = 0;
  private handled?: { session: string; version: number };

  constructor(
    private readonly sandbox: Sandbox,
    private readonly game: Game,
    private readonly marker: string,
    private readonly repliesPath: string,
    settings: Record<string, unknown> = {},
  ) {
    // Whatever is in the file already was meant for an earlier run.
    this.handled = this.read();
    this.send({ type: "configure", system: "balancer", settings });
  }

  // Call it for each join, leave, move, kill and chat. JSON keeps a player's text on one line.
  send(command: Command, then?: (reply: Reply) => void): void {
    const id = then && `${this.run}-${++this.sent}`;
    if (id && then) this.waiting.set(id, then);
    this.sandbox.print(`${this.marker} ${JSON.stringify({ ...command, id })}`);
  }

  // Call it a few times a second.
  poll(): void {
    const mailbox = this.read();
    if (!mailbox) return;
    const done = this.handled?.session === mailbox.session ? this.handled.version : 0;
    this.handled = mailbox;
    for (const order of mailbox.orders) if (order.version > done) this.obey(order);
    for (const reply of mailbox.replies) {
      const then = this.waiting.get(reply.id ?? "");
      this.waiting.delete(reply.id ?? "");
      then?.(reply);
    }
  }

  private read(): Mailbox | undefined {
    const text = this.sandbox.readFile(this.repliesPath);
    return text ? JSON.parse(text) : undefined;
  }

  private obey(order: Order): void {
    switch (order.type) {
      case "move_ordered": {
        const { player, team } = order;
        this.send(this.game.setTeam(player, team) ? { type: "move", player, team } : { type: "fail_move", player });
        break;
      }
      case "warning_ordered":
        for (const player of order.players ?? [undefined]) this.game.say(order.message, player);
        break;
      case "reply_ordered":
        if (order.player) this.game.say(order.message, order.player);
    }
  }
}
