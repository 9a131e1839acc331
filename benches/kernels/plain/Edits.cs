// A table of jagged arrays, filled from its neighbours with a small helper.
using System;

static class Edits
{
    static int Least(int a, int b) => a < b ? a : b;

    static int Distance(char[] from, char[] to, int[][] table)
    {
        for (int i = 0; i <= from.Length; i++) table[i][0] = i;
        for (int j = 0; j <= to.Length; j++) table[0][j] = j;
        for (int i = 1; i <= from.Length; i++)
            for (int j = 1; j <= to.Length; j++)
            {
                int changed = table[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
                table[i][j] = Least(changed, Least(table[i - 1][j], table[i][j - 1]) + 1);
            }
        return table[from.Length][to.Length];
    }

    static void Main(string[] args)
    {
        const int Length = 300;
        char[] from = new char[Length], to = new char[Length];
        var table = new int[Length + 1][];
        for (int i = 0; i < table.Length; i++) table[i] = new int[Length + 1];
        int sum = 0;
        for (int round = int.Parse(args[0]) * 10; round > 0; round--)
        {
            for (int i = 0; i < Length; i++)
            {
                from[i] = (char)('a' + i * i % 7);
                to[i] = (char)('a' + (i * 3 + round) % 5);
            }
            sum += Distance(from, to, table);
        }
        Console.WriteLine(sum);
    }
}
