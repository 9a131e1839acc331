// Shortest paths on a grid, with a binary heap in fields.
using System;

sealed class Routes
{
    const int Side = 150;
    static readonly int[] Across = { 1, -1, 0, 0 }, Down = { 0, 0, 1, -1 };

    readonly long[] heap = new long[4 * Side * Side];
    int count;

    void Push(long item)
    {
        int at = count++;
        while (at > 0 && heap[(at - 1) / 2] > item)
        {
            heap[at] = heap[(at - 1) / 2];
            at = (at - 1) / 2;
        }
        heap[at] = item;
    }

    long Pop()
    {
        long least = heap[0], item = heap[--count];
        int at = 0;
        for (int child = 1; child < count; child = 2 * at + 1)
        {
            if (child + 1 < count && heap[child + 1] < heap[child]) child++;
            if (heap[child] >= item) break;
            heap[at] = heap[child];
            at = child;
        }
        heap[at] = item;
        return least;
    }

    int Cheapest(byte[] costs, int[] best)
    {
        for (int i = 1; i < best.Length; i++) best[i] = int.MaxValue;
        Push(0);
        while (count > 0)
        {
            long item = Pop();
            int cell = (int)item, cost = (int)(item >> 32);
            if (cost > best[cell]) continue;
            for (int way = 0; way < 4; way++)
            {
                int x = cell % Side + Across[way], y = cell / Side + Down[way];
                if (x < 0 || y < 0 || x >= Side || y >= Side) continue;
                int next = y * Side + x, total = cost + costs[next];
                if (total >= best[next]) continue;
                best[next] = total;
                Push((long)total << 32 | (uint)next);
            }
        }
        return best[best.Length - 1];
    }

    static void Main(string[] args)
    {
        var routes = new Routes();
        var costs = new byte[Side * Side];
        var best = new int[Side * Side];
        int sum = 0;
        for (int round = int.Parse(args[0]) * 4; round > 0; round--)
        {
            for (int i = 0; i < costs.Length; i++) costs[i] = (byte)(1 + (i * 7919 + round) % 23 * (i % 5));
            sum += routes.Cheapest(costs, best);
        }
        Console.WriteLine(sum);
    }
}
