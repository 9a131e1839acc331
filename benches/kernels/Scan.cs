// String scanning: the indexer, Length, and comparisons of characters.
using System;
using System.Text;

static class Scan
{
    static bool IsLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

    static int HashWords(string text)
    {
        int words = 0, hash = 0;
        bool inWord = false;
        for (int i = 0; i < text.Length; i++)
        {
            bool letter = IsLetter(text[i]);
            if (letter) hash = hash * 31 + text[i];
            if (letter && !inWord) words++;
            inWord = letter;
        }
        return words ^ hash;
    }

    static void Main(string[] args)
    {
        var text = new StringBuilder();
        for (int i = 0; i < 200; i++) text.Append("Sphinx of black quartz, judge my vow ").Append(i).Append(". ");
        string page = text.ToString();
        int rounds = int.Parse(args[0]), sum = 0;
        for (int i = 0; i < rounds * 300; i++) sum += HashWords(page) + i;
        Console.WriteLine(sum);
    }
}
