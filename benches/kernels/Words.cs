// Cutting text into words and counting them. Each runtime brings its own strings.
using System;
using System.Collections.Generic;
using System.Text;

static class Words
{
    static int Count(string text)
    {
        var counts = new Dictionary<string, int>();
        for (int start = 0, end = 0; end < text.Length; end++)
        {
            if (char.IsLetter(text[end])) continue;
            string word = text.Substring(start, end - start);
            int seen;
            counts.TryGetValue(word, out seen);
            counts[word] = seen + 1;
            start = end + 1;
        }
        return counts.Count + counts["words"];
    }

    static void Main(string[] args)
    {
        var text = new StringBuilder();
        for (int i = 0; i < 5000; i++) text.Append("some words and ").Append((char)('a' + i % 26), 1 + i % 9).Append(' ');
        int rounds = int.Parse(args[0]), sum = 0;
        for (int round = 0; round < rounds * 4; round++) sum += Count(text.ToString());
        Console.WriteLine(sum);
    }
}
