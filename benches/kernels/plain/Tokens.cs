// Two switches for each character: a scanner's states.
using System;

static class Tokens
{
    enum Kind { Space, Digit, Letter, Quote, Sign }

    static Kind KindOf(char character)
    {
        switch (character)
        {
            case ' ': case '\t': case '\n': return Kind.Space;
            case '"': return Kind.Quote;
            case '(': case ')': case '*': case '+': case ',': case '-': case '/': case ';': case '=': return Kind.Sign;
            default: return character >= '0' && character <= '9' ? Kind.Digit : Kind.Letter;
        }
    }

    static int Scan(char[] text, int[] counts)
    {
        Kind state = Kind.Space;
        int number = 0, sum = 0;
        for (int i = 0; i < text.Length; i++)
        {
            Kind kind = KindOf(text[i]);
            switch (state)
            {
                case Kind.Quote:
                    if (kind == Kind.Quote) state = Kind.Space;
                    continue;
                case Kind.Letter:
                    if (kind == Kind.Letter || kind == Kind.Digit) continue;
                    break;
                case Kind.Digit:
                    if (kind == Kind.Digit) { number = number * 10 + text[i] - '0'; continue; }
                    sum += number;
                    break;
            }
            counts[(int)kind]++;
            number = text[i] - '0';
            state = kind;
        }
        return sum;
    }

    static void Main(string[] args)
    {
        const string Line = "total2 = (price * 1250 + tax) / 100; print(\"sum: \", total2 - 7);\n\tif (x1) y = 42;\n";
        var text = new char[20000];
        for (int i = 0; i < text.Length; i++) text[i] = Line[i % Line.Length];
        var counts = new int[5];
        int sum = 0;
        for (int round = int.Parse(args[0]) * 60; round > 0; round--) sum += Scan(text, counts);
        Console.WriteLine(sum + counts[2]);
    }
}
