// List and Dictionary. Each runtime brings its own, so this also compares the libraries.
using System;
using System.Collections.Generic;

static class Tally
{
    static int Count(List<int> values, Dictionary<int, int> counts)
    {
        counts.Clear();
        foreach (int value in values)
        {
            int seen;
            counts.TryGetValue(value, out seen);
            counts[value] = seen + 1;
        }
        int sum = 0;
        for (int i = 0; i < values.Count; i++) sum += counts[values[i]];
        return sum;
    }

    static void Main(string[] args)
    {
        var values = new List<int>();
        var counts = new Dictionary<int, int>();
        int rounds = int.Parse(args[0]), sum = 0;
        for (int round = 0; round < rounds * 200; round++)
        {
            values.Clear();
            for (int i = 0; i < 1000; i++) values.Add((i * i + round) % 257);
            sum += Count(values, counts);
        }
        Console.WriteLine(sum);
    }
}
